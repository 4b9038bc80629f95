"""Lines with right-to-left text are put in logical order, from where their glyphs lie.

Producers paint such text in either direction, and MuPDF's guess reverses ligatures (lam-alef) and
misplaces the spaces around Latin words.
"""

import unicodedata
from dataclasses import dataclass
from itertools import groupby

from markitai.layout.boxes import bounds, overlap
from markitai.layout.page import Box, Word
from markitai.layout.patterns import RIGHT_TO_LEFT, is_right_to_left
from markitai.readers.pdf.painting import Painting, Raw, line_text, visible_glyphs

_MIRRORED = str.maketrans("()[]{}", ")(][}{")


@dataclass(slots=True)
class _Glyph:
    box: Box
    text: str  # several characters for a ligature or a letter with marks
    span: Raw

    @property
    def direction(self) -> str:
        kind = unicodedata.bidirectional(self.text[0])
        return {"L": "left", "R": "right", "AL": "right", "EN": "digit", "AN": "digit"}.get(
            kind, ""
        )


def reorder_lines(painting: Painting) -> list[Word]:
    """Rewrite the spans of such lines, and return their words."""
    details = painting.details()
    words: list[Word] = []
    for block in painting.texts:
        from_right = is_right_to_left("".join(map(line_text, block["lines"])))
        lines: list[Raw] = []
        for fragments in _by_row(block["lines"], details[block["number"]]):
            line = fragments[0][0]
            text = "".join(line_text(fragment) for fragment, _ in fragments)
            if abs(line["dir"][0]) < 0.98 or not RIGHT_TO_LEFT.search(text):
                lines += (fragment for fragment, _ in fragments)
                continue
            glyphs = [glyph for fragment in fragments for glyph in _glyphs(*fragment)]
            glyphs = _logical(_visual(glyphs), from_right)
            lines.append(line | {"dir": (1, 0), "spans": _spans(glyphs)})
            for is_space, group in groupby(glyphs, lambda glyph: glyph.text == " "):
                if not is_space:
                    words.append(_word(list(group)))
        block["lines"] = lines
    return words


def _by_row(lines: list[Raw], details: list[Raw]) -> list[list[tuple[Raw, Raw]]]:
    """MuPDF may end a line wherever the direction changes."""
    rows: list[list[tuple[Raw, Raw]]] = []
    for line, detail in zip(lines, details, strict=True):
        left, top, right, bottom = line["bbox"]
        middle, reach = (top + bottom) / 2, 0.7 * (bottom - top)
        probe = (left - reach, middle - 1, right + reach, middle + 1)
        if rows and any(overlap(probe, other["bbox"]) for other, _ in rows[-1]):
            rows[-1].append((line, detail))
        else:
            rows.append([(line, detail)])
    return rows


def _glyphs(line: Raw, detail: Raw) -> list[_Glyph]:
    characters = [
        _Glyph(character["bbox"], character["c"], span)
        for span, detailed in zip(line["spans"], detail["spans"], strict=False)
        for character in visible_glyphs(span, detailed)
        if not character["synthetic"] and (span["text"] != " " or character["c"] == " ")
    ]
    glyphs = [glyph for glyph in characters if not _is_rider(glyph)]
    for rider in filter(_is_rider, characters) if glyphs else ():
        left, _, right, _ = rider.box
        if unicodedata.combining(rider.text):
            host = min(
                glyphs, key=lambda g: abs(g.box[0] + g.box[2] - left - right) + 99 * (g.text == " ")
            )
            host.text += rider.text
        elif rider.text != " ":  # a ligature's later letters have no width, and sit at its right
            host = min(glyphs, key=lambda glyph: abs(glyph.box[2] - left))
            is_reversed = characters.index(rider) < characters.index(host)
            rest = rider.text + host.text[1:] if is_reversed else host.text[1:] + rider.text
            host.text = host.text[0] + rest
    return glyphs


def _is_rider(glyph: _Glyph) -> bool:
    return glyph.box[2] - glyph.box[0] < 0.01 or bool(unicodedata.combining(glyph.text[0]))


def _visual(glyphs: list[_Glyph]) -> list[_Glyph]:
    """From left to right, with a space wherever there is room for one."""
    spaces = [(glyph.box[0] + glyph.box[2]) / 2 for glyph in glyphs if glyph.text == " "]
    ordered: list[_Glyph] = []
    for glyph in sorted(glyphs, key=lambda glyph: glyph.box[0] + glyph.box[2]):
        if glyph.text == " ":
            continue
        if ordered:
            left, (right, top, _, bottom) = ordered[-1].box[2], glyph.box
            least = 0.05 if any(left < middle < right for middle in spaces) else 0.17
            if right - left > least * glyph.span["size"]:
                ordered.append(_Glyph((left, top, right, bottom), " ", glyph.span))
        ordered.append(glyph)
    return ordered


def _logical(visual: list[_Glyph], from_right: bool) -> list[_Glyph]:
    if from_right:
        glyphs = _with_islands_reversed(visual[::-1], "left")
    else:
        glyphs = _with_islands_reversed(visual, "right")
        glyphs = _with_islands_reversed(
            glyphs, "digit", among={id(g) for g in _moved(visual, glyphs)}
        )
    # Some producers name the glyph that they drew, others the character that was typed.
    brackets = [(index, glyph) for index, glyph in enumerate(glyphs) if glyph.text in "()[]{}"]
    if from_right and brackets and _faces_backwards(glyphs, brackets[0][0]):
        for _, glyph in brackets:
            glyph.text = glyph.text.translate(_MIRRORED)
    return glyphs


def _moved(before: list[_Glyph], after: list[_Glyph]) -> list[_Glyph]:
    return [glyph for glyph, other in zip(before, after, strict=True) if glyph is not other]


def _faces_backwards(glyphs: list[_Glyph], index: int) -> bool:
    """An opening bracket has a space before it and none after; a closing one the reverse."""
    before = index == 0 or glyphs[index - 1].text == " "
    after = index + 1 == len(glyphs) or not glyphs[index + 1].text[0].isalnum()
    return before and not after if glyphs[index].text in ")]}" else after and not before


def _with_islands_reversed(
    glyphs: list[_Glyph], direction: str, among: set[int] | None = None
) -> list[_Glyph]:
    """Turn round each stretch that runs against the line, with the punctuation inside it."""
    result = list(glyphs)
    kinds = [glyph.direction for glyph in glyphs]
    openers = {"right"} if direction == "right" else {direction, "digit"}
    start = 0
    while start < len(glyphs):
        if kinds[start] not in openers or (among is not None and id(glyphs[start]) not in among):
            start += 1
            continue
        end = start
        for index in range(start + 1, len(glyphs)):
            if kinds[index] in openers:
                end = index
            elif kinds[index] and kinds[index] != "digit":
                break
            elif glyphs[index].text == " " and _only_digits(kinds, start, end, index):
                break  # separate numbers follow the line's direction
        result[start : end + 1] = reversed(glyphs[start : end + 1])
        start = end + 1
    return result


def _only_digits(kinds: list[str], start: int, end: int, space: int) -> bool:
    following = next((kind for kind in kinds[space:] if kind), "")
    return following != "left" and set(kinds[start : end + 1]) <= {"digit", ""}


def _spans(glyphs: list[_Glyph]) -> list[Raw]:
    spans = []
    for _, group in groupby(glyphs, lambda g: (g.span["font"], g.span["size"], g.span["color"])):
        members = list(group)
        *box, text = _word(members)
        spans.append(members[0].span | {"text": text, "bbox": tuple(box)})
    return spans


def _word(glyphs: list[_Glyph]) -> Word:
    return (*bounds(glyph.box for glyph in glyphs), "".join(glyph.text for glyph in glyphs))
