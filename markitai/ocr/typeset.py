"""A `Reading` as a page for layout: in points, with even font sizes and a guess at bold."""

import re
from bisect import bisect_right

from markitai.document import BOLD, CODE
from markitai.layout.page import Box, Figure, Line, Page, Run, Shape, Word
from markitai.ocr.listings import find_listings
from markitai.ocr.reading import ASCENT, DESCENT, Reading, TextLine
from markitai.ocr.regroup import regrouped
from markitai.ocr.rules import is_upright, table_rules
from markitai.ocr.scripts import logical_order

_USUAL_BODY_POINTS = 10.5
_BOLD_STROKE = 1.28  # against the body's
_TALL = re.compile(r"[^\Wacegijmnopqrstuvwxyz]")  # lines without such letters are harder to size
_TIGHT_BULLET = re.compile(r"^[•·●▪■◆◦○・]\s*(?=\S)")


def points_per_pixel(reading: Reading, dpi: float) -> float:
    """Trust a file's resolution only if it gives the text a usual size."""
    body = _commonest_size(reading.lines) if reading.lines else _USUAL_BODY_POINTS
    return 72 / dpi if 7 <= body * 72 / dpi <= 14 else _USUAL_BODY_POINTS / body


def typeset(
    reading: Reading, number: int, scale: float, origin: tuple[float, float] = (0, 0)
) -> Page:
    def placed(box: Box) -> Box:
        x, y = origin
        return x + box[0] * scale, y + box[1] * scale, x + box[2] * scale, y + box[3] * scale

    rules = table_rules(reading, _commonest_size(reading.lines)) if reading.lines else []
    parts = _with_even_sizes(regrouped(reading.lines, sorted(filter(is_upright, rules))))
    body_size = _commonest_size(parts) if parts else 1
    body_stroke = _commonest_stroke([part for part in parts if part.size == body_size])
    styles = [BOLD if _is_bold(part, body_size, body_stroke) else 0 for part in parts]
    for listing in find_listings(parts):
        size = _commonest_size([parts[index] for index in listing])
        for index in listing:
            parts[index], styles[index] = _resized(parts[index], size), CODE
    lines = []
    words: list[Word] = []
    for part, style in zip(parts, styles, strict=True):
        box, text = placed(part.box), _TIGHT_BULLET.sub("• ", logical_order(part.text))
        run = Run(box, text, round(part.size * scale * 2) / 2 or 0.5, style)
        lines.append(Line(box, [run], text, upright=not part.sideways))
        words += [(*placed(word[:4]), logical_order(word[4])) for word in part.words]
    shapes = [Shape(placed(rule), stroked=True, is_rectangle=True) for rule in rules]
    width, height = reading.width * scale, reading.height * scale
    figures = [Figure(placed(box), None) for box in reading.illustrations]
    # Layout takes lines that follow each other to belong together, so go down, not across.
    lines.sort(key=lambda line: (line.box[0] // 30, line.box[1]))
    return Page(number, width, height, lines, words.copy, shapes, figures, ocr=True)


def _is_bold(line: TextLine, body_size: float, body_stroke: float) -> bool:
    ratio = line.size / body_size
    plain_stroke = body_stroke * ratio ** (0.85 if ratio > 1 else 0.4)  # small type is cut heavy
    return line.stroke > _BOLD_STROKE * plain_stroke > 0 and any(map(str.isalnum, line.text))


def _resized(line: TextLine, size: float) -> TextLine:
    top, bottom = line.baseline - ASCENT * size, line.baseline + DESCENT * size
    words = [(word[0], top, word[2], bottom, word[4]) for word in line.words]
    return line._replace(size=size, words=line.words if line.sideways else words)


def _commonest_size(lines: list[TextLine]) -> float:
    """The size with the most text within a few percent of it."""
    ordered = sorted((line.size, len(line.text)) for line in lines)
    sizes = [size for size, _ in ordered]
    totals = [0]
    for _, length in ordered:
        totals.append(totals[-1] + length)
    windows = ((low, bisect_right(sizes, size * 1.1)) for low, size in enumerate(sizes))
    low, high = max(windows, key=lambda window: totals[window[1]] - totals[window[0]])
    return sizes[bisect_right(totals, (totals[low] + totals[high]) / 2) - 1]


def _commonest_stroke(lines: list[TextLine]) -> float:
    strokes = sorted(line.stroke for line in lines if line.stroke for _ in line.words)
    return strokes[len(strokes) * 2 // 5] if strokes else 0


def _with_even_sizes(lines: list[TextLine]) -> list[TextLine]:
    """Measured sizes scatter, the more so in short lines; layout expects a few exact ones."""
    even = list(lines)
    left = set(range(len(lines)))
    while left:
        size = _commonest_size([lines[index] for index in sorted(left)])
        for index in sorted(left):
            line = lines[index]
            tolerance = 1.11 if len(line.text) > 6 and _TALL.search(line.text) else 1.25
            if size / tolerance <= line.size <= size * tolerance:
                even[index] = _resized(line, size)
                left.remove(index)
    return even
