"""Rows become paragraphs and listings, by geometry alone: paint order may be anything."""

import re
from typing import Literal

from markitai.document import BOLD, CODE, SUPERSCRIPT
from markitai.layout.boxes import bounds
from markitai.layout.inlines import inlines_of
from markitai.layout.page import Box, Run
from markitai.layout.patterns import (
    BULLETS,
    CAPTION,
    DASHES,
    MARKER,
    SECTION_NUMBER,
    SOURCE_NOTE,
    SPACED_DOTS,
    ends_sentence,
    is_right_to_left,
    is_unspaced,
)
from markitai.layout.pieces import Kind, Piece, shared_look
from markitai.layout.rows import Row, character_width, look_of
from markitai.layout.stacks import least_edge, stack_rows, usual_leadings

type _Joint = Literal["wrap", "line", "paragraph"]

_WINDOW = 3  # rows on each side that show where a column's edge is


def build_paragraphs(rows: list[Row], note_marks: set[str], *, ocr: bool) -> list[Piece]:
    """`note_marks` are the page's superscripts: a row that starts with one may be a footnote."""
    stacks = stack_rows(rows)
    splitter = _Splitter(usual_leadings(stacks, ocr), note_marks, ocr)
    return [piece for stack in stacks for piece in splitter.split(stack, least_edge(stack, rows))]


class _Splitter:
    def __init__(self, leadings: dict[int, float], note_marks: set[str], ocr: bool) -> None:
        self._leadings = leadings
        self._note_marks = note_marks
        self._ocr = ocr

    def split(self, stack: list[Row], reach: float) -> list[Piece]:
        mirrored = is_right_to_left(stack[0].text) or is_right_to_left(stack[-1].text)
        boxes = [_mirror(row.box) if mirrored else row.box for row in stack]
        lefts, _, rights, _ = zip(*boxes, strict=True)
        pieces = []
        first = 0
        breaks: set[int] = set()
        in_code = _is_code(stack[0], after_code=False)
        for index, row in enumerate(stack, 1):
            start = index - 1 - _WINDOW if index > _WINDOW else 0
            edge = max(reach, *rights[start : index + _WINDOW])
            if edge - lefts[index - 1] < 16 * row.look.size and not _wraps_near(stack, index):
                edge = max(edge, *rights[max(index - 12, 0) : index + 12])
            room = (edge - rights[index - 1]) / row.look.size
            joint: _Joint = "paragraph"
            next_is_code = False
            if index < len(stack):
                next_is_code = _is_code(stack[index], after_code=in_code)
                if in_code:
                    # Terms with descriptions beside them are no listing.
                    is_next = stack[index].painted - row.painted == 1 or len(row.text) > 16
                    joint = "wrap" if next_is_code and is_next else "paragraph"
                else:
                    joint = self._joint(stack, boxes, first, index, room, next_is_code)
            if joint == "line":
                breaks.add(index - first)
            elif joint == "paragraph":
                rows = stack[first:index]
                piece = _listing(rows) if in_code else _paragraph(rows, breaks)
                piece.runs_on = room < 4 + 0.08 * len(row.text) and len(row.text) > 12
                end = index if len(rows) > 1 else first + _WINDOW
                piece.indent = lefts[first] - min(lefts[first:end])
                pieces.append(piece)
                first, breaks, in_code = index, set(), next_is_code
        return pieces

    def _joint(
        self, stack: list[Row], boxes: list[Box], first: int, index: int, room: float, code: bool
    ) -> _Joint:
        """How row `index` follows the paragraph that began at row `first`."""
        upper, lower = stack[index - 1], stack[index]
        size = upper.look.size
        if upper.is_entry or upper.entered or lower.entered or self._set_apart(upper, lower):
            return "paragraph"
        text = lower.text
        indent = (boxes[index][0] - boxes[index - 1][0]) / size
        is_full = room < 2 or room < 1.5 + _first_word_width(lower) / size
        if code:
            return "wrap" if is_full and abs(indent) < 0.3 and len(upper.text) > 25 else "paragraph"
        finished = ends_sentence(upper.text)
        if finished and lower.runs[0].style & CODE and indent < 0.3 and room > 1.5:
            return "paragraph"
        goes_on = text[0].islower() and not finished
        if self._starts_item(stack[first], lower, is_full and not finished, indent):
            return "paragraph"
        if upper.look != lower.look and _changes_type(upper, lower) and not (is_full and goes_on):
            return "paragraph"
        is_bold_pair = upper.look == lower.look and upper.look.style & BOLD and index - first == 1
        if (
            is_bold_pair
            and SECTION_NUMBER.match(upper.text)
            and 0.7 < indent < 5
            and not SECTION_NUMBER.match(text)
        ):
            return "wrap"  # a numbered heading in two rows
        if lower.is_entry:
            wraps = index - first < 3 and indent > -0.3 and len(upper.text) > 35
            return "wrap" if wraps and not SECTION_NUMBER.match(text) else "paragraph"
        if goes_on and (is_full or len(upper.text) > 25 or upper.text[-1] == "-"):
            return "wrap"
        shift = indent + (boxes[index][2] - boxes[index - 1][2]) / size
        if abs(shift) < 0.6 and abs(indent) > 0.3:  # centred
            return "paragraph" if finished and indent < 0 else "wrap"
        if not is_full:
            if finished or abs(indent) > 0.7 or _is_title_line(upper, lower):
                return "paragraph"
            return "wrap" if upper.look.style & BOLD and len(upper.text) > 25 else "line"
        if index - first > 1:
            return "paragraph" if abs(indent) > 0.7 and (finished or abs(indent) < 5) else "wrap"
        hangs = MARKER.match(upper.text) or upper.hang is not None
        if indent > 0.7 and finished and not hangs:
            returns = index + 1 < len(stack) and boxes[index + 1][0] < boxes[index][0] - 0.7 * size
            return "paragraph" if returns and not ends_sentence(text) else "wrap"
        return "paragraph" if _is_title_line(upper, lower) and room > 2 else "wrap"

    def _set_apart(self, upper: Row, lower: Row) -> bool:
        size, other = upper.look.size, lower.look.size
        if abs(size - other) > (0.25 if self._ocr else 0.06) * size:
            is_close = 0.85 < size / other < 1.18 and lower.text[0].islower()
            if not (lower.runs[0].size == upper.runs[-1].size or is_close):
                return True
            size = max(size, other)
        pitch = (lower.box[3] - upper.box[3]) / size
        leading = self._leadings.get(0 if self._ocr else round(size))
        if leading is None:
            return pitch > 1.62
        if self._ocr:
            return pitch > 1.35 * leading
        slack = 1.3 if lower.text[0].islower() and not ends_sentence(upper.text) else 1.13
        return pitch > max(slack * leading, 1.3)

    def _starts_item(self, opening: Row, row: Row, mid_sentence: bool, indent: float) -> bool:
        text = row.text
        if row.runs[0].style & SUPERSCRIPT and len(row.runs) > 1:
            return not mid_sentence or bool(opening.runs[0].style & SUPERSCRIPT)
        if match := MARKER.match(text):
            if match[1] or not mid_sentence or row.hang is not None:
                return True
            is_initial = text[0].isupper()  # of a name, as likely as not
            is_level = not is_initial and abs(row.box[0] - opening.box[0]) < 0.5 * row.look.size
            return bool(MARKER.match(opening.text)) and (
                is_level or indent < -0.3 or match[0][0] in DASHES
            )
        if row.hang is not None:
            return not mid_sentence or indent < -0.3
        if text[0].isdigit() and text.partition(" ")[0] in self._note_marks:
            return not mid_sentence or indent < -0.3 or opening.text[0].isdigit()
        return not mid_sentence and bool(SOURCE_NOTE.match(text))


def _wraps_near(stack: list[Row], index: int) -> bool:
    """Narrow rows are prose beside a picture if some start in mid-sentence."""
    return any(row.text[0].islower() for row in stack[max(index - 2, 0) : index + 2])


def _mirror(box: Box) -> Box:
    return -box[2], box[1], -box[0], box[3]


def _first_word_width(row: Row) -> float:
    if is_unspaced(row.text[0]):
        return 2 * row.look.size
    word = row.text.partition(" ")[0]
    return (row.box[2] - row.box[0]) * (len(word) + 1) / len(row.text)


def _changes_type(upper: Row, lower: Row) -> bool:
    """Whether a whole row stands out from its neighbour, as a heading does."""
    end, start = upper.runs[-1], lower.runs[0]
    if (upper.look.style ^ lower.look.style) & BOLD and (end.style ^ start.style) & BOLD:
        return True
    if upper.look.color != lower.look.color and end.color != start.color:
        return not (end.link or start.link) and (len(upper.runs) == 1 or len(lower.runs) == 1)
    is_other_font = len(upper.runs) == 1 and all(run.font != end.font for run in lower.runs)
    return (
        is_other_font
        and not lower.text[0].islower()
        and upper.text.isascii()
        and len(upper.text) < 60
    )


def _is_title_line(upper: Row, lower: Row) -> bool:
    if upper.text.isupper() and len(upper.text) > 5 and not lower.text.isupper():
        return True
    number = SECTION_NUMBER.match(lower.text)
    return bool(number and number[1]) or (
        bool(SECTION_NUMBER.match(upper.text)) and len(lower.text) > 1.3 * len(upper.text)
    )


def _is_code(row: Row, *, after_code: bool) -> bool:
    if row.look.style & CODE and not row.is_entry:  # signs may come from another font
        is_numbered = MARKER.match(row.text) or SECTION_NUMBER.match(row.text)
        is_item = (is_numbered and not row.runs[0].style & CODE) or (
            row.look.style & BOLD and not after_code
        )
        is_address = row.runs[0].link or row.text.startswith(("http", "www."))
        return not is_item and (after_code or not is_address)
    if not row.runs[0].style & CODE or row.is_entry:
        return False
    # A listing may set its comments, placeholders and CJK text in another font.
    code = "".join([run.text for run in row.runs if run.style & CODE])
    prose = [run.text for run in row.runs if not run.style & CODE]
    if "#" in code or "//" in code:
        return after_code or code.rstrip().endswith(("#", "//"))
    return after_code and len(code) > 0.7 * len(row.text) and not ends_sentence(prose[-1])


def _painted(rows: list[Row]) -> tuple[int, int] | None:
    places = [row.painted for row in rows if not row.entered]
    return (min(places), max(places)) if places else None


def _listing(rows: list[Row]) -> Piece:
    piece = _paragraph(rows, set(range(len(rows))))
    piece.kind, piece.marker = "code", ""
    piece.code = [(row.box[0], row.box[1], row.text) for row in rows]
    piece.hang = character_width(max(rows, key=lambda row: len(row.runs[0].text)).runs[0])
    return piece


def _paragraph(rows: list[Row], breaks: set[int]) -> Piece:
    opening = rows[0]
    runs = [run for row in rows for run in row.runs] if len(rows) > 1 else opening.runs
    if rows[-1].is_entry:
        _tidy_entry(rows[-1].runs)
    inlines, text = inlines_of([row.runs for row in rows], breaks)
    look = opening.look
    if len(rows) > 1:
        weights: dict[tuple[float, str, int], int] = {}
        style = look.style
        for row in rows:
            type_ = row.look[:3]
            weights[type_] = weights.get(type_, 0) + len(row.text)
            style &= row.look.style
        look = shared_look(*max(weights, key=weights.__getitem__), style)
    kind: Kind = "entry" if rows[-1].is_entry else "caption" if _is_caption(text, runs) else "text"
    box = bounds([row.box for row in rows]) if len(rows) > 1 else opening.box
    piece = Piece(kind, box, text, inlines, look, len(rows), _painted(rows))
    piece.uniform = len(text) < 250 and _is_uniform(runs)
    piece.hang = opening.hang or opening.box[0]
    if opening.runs[0].style & SUPERSCRIPT:
        return piece
    if match := MARKER.match(text):
        piece.marker = match[0].strip()
        piece.hang = opening.hang or opening.box[0] + 0.45 * look.size * len(match[0])
    elif opening.hang and text[:2] in ("o ", "§ ") and opening.runs[0].font != look.font:
        piece.marker = text[0]
    if piece.marker and piece.marker[0] in BULLETS:
        piece.look = look_of(runs[1:] or runs) if len(rows) == 1 else look
    return piece


def _tidy_entry(runs: list[Run]) -> None:
    """Close up the leader. A page number links to a page, which Markdown does not have."""
    for run in runs:
        run.text = SPACED_DOTS.sub(lambda match: match[0].replace(" ", ""), run.text)
        if run is not runs[0] and run.text.strip(", ").isdigit():
            run.link = None


def _is_uniform(runs: list[Run]) -> bool:
    if len(runs) == 1:
        return True
    return len({run.font for run in runs if len(run.text) > 3 and not run.style & CODE}) < 2


def _is_caption(text: str, runs: list[Run]) -> bool:
    """ "Figure 2 shows" opens a paragraph; "Figure 2: Sales" is a caption."""
    match = CAPTION.match(text)
    if not match:
        return bool(SOURCE_NOTE.match(text)) and text[0] in "SQF"
    rest = re.sub(r"^[\d.-]*(?:[a-z](?:[–-][a-z])?\b)?\s*", "", text[match.end() :])
    return not rest[:1].islower() or len(runs[0].text) < 16
