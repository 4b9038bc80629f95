"""Vertical CJK text that was set glyph by glyph, so that each glyph came as a line."""

from dataclasses import replace

from markitai.layout.boxes import bounds
from markitai.layout.page import Line
from markitai.layout.patterns import is_unspaced

_FEWEST_GLYPHS = 5


def with_vertical_text_joined(lines: list[Line]) -> list[Line]:
    if sum([len(line.text) == 1 for line in lines]) < _FEWEST_GLYPHS:
        return lines
    passages: list[list[Line]] = []
    for line in lines:
        if passages and _follows(passages[-1], line):
            passages[-1].append(line)
        else:
            passages.append([line])
    joined = []
    for glyphs in passages:
        text = "".join(glyph.text for glyph in glyphs)
        if len(glyphs) >= _FEWEST_GLYPHS and 2 * sum(map(is_unspaced, text)) > len(text):
            box = bounds(glyph.box for glyph in glyphs)
            joined.append(Line(box, [replace(glyphs[0].runs[0], box=box, text=text)], text, False))
        else:
            joined += glyphs
    return joined


def _follows(glyphs: list[Line], line: Line) -> bool:
    last, size = glyphs[-1], line.runs[0].size
    if len(line.text) > 1 or len(last.text) > 1:
        return False
    across, down = (line.box[0] - last.box[0]) / size, (line.box[1] - last.box[1]) / size
    if abs(across) < 0.7:  # punctuation sits off the axis
        return 0.2 < down < 1.7
    return -2.5 < across < 0 and down < -2 and last.text not in "。」"  # the next column
