"""Fragments on one baseline become rows: a marker with its item, a label with its value."""

import re
from collections import Counter
from dataclasses import dataclass, replace

from markitai.document import BOLD, CODE, ITALIC, SUBSCRIPT, SUPERSCRIPT
from markitai.layout.page import Box, Line, Run
from markitai.layout.patterns import (
    BULLETS,
    ENTRY,
    FORMULA_NUMBER,
    LONE_MARKER,
    PAGE_NUMBER,
    is_right_to_left,
    is_unspaced,
)
from markitai.layout.pieces import Look, shared_look

# Fonts declare wild ascents, so every run gets the same share of its size on each side.
ASCENT, DESCENT = 0.8, 0.2
_PICTURE_FONT = re.compile(r"(?i)wingding|webding|dingbat|opensymbol")
SCRIPT = SUPERSCRIPT | SUBSCRIPT


@dataclass(slots=True)
class Row:
    box: Box
    runs: list[Run]
    text: str
    look: Look
    painted: int  # its last line's place among the page's lines
    hang: float | None = None  # where the text starts, if a marker was set apart from it
    is_entry: bool = False  # it ends in a page number, as in a table of contents
    entered: bool = False


def mark_scripts(runs: list[Run]) -> Run:
    """Flag the small runs that sit above or below the main run, which is returned."""
    weights = [len(run.text) * run.size**2.5 for run in runs]
    main = runs[weights.index(max(weights))]
    baseline = main.box[3] - DESCENT * main.size
    for run in runs:
        if run.size < 0.88 * main.size:
            rise = baseline - (run.box[3] - DESCENT * run.size)
            if rise > 0.18 * main.size:
                run.style |= SUPERSCRIPT
            elif rise < -0.08 * main.size:
                run.style |= SUBSCRIPT
    return main


def look_of(runs: list[Run]) -> Look:
    main = runs[0]
    style = main.style
    if len(runs) > 1:
        style, weight = BOLD | ITALIC | CODE, 0.0
        for run in runs:
            if (own := len(run.text) * run.size) > weight:
                main, weight = run, own
            if style & ~run.style and not run.style & SCRIPT and any(map(str.isalpha, run.text)):
                style &= run.style
        style &= main.style
    return shared_look(round(main.size, 1), main.font, main.color, style & ~SCRIPT)


def build_rows(lines: list[tuple[int, Line]]) -> list[Row]:
    """Rows from the top down, out of lines with their places in the file."""
    rows = [
        Row(line.box, line.runs, line.text, look_of(line.runs), place, entered=line.entered)
        for place, line in lines
    ]
    for row in rows:
        if row.text[1:2] in " " and row.runs[0].font:
            _normalise_bullet(row)
    rows = _with_drop_caps_joined(rows)
    bands = split_bands(rows)
    edges = Counter([round(row.box[0] / 2) for row in rows if len(row.text) > 14])
    number_edges = Counter(
        round(row.box[2] / 6)
        for band in bands
        for row in band[1:]
        if PAGE_NUMBER.fullmatch(row.text)
    )
    joined: list[Row] = []
    for band in bands:
        joined.append(band[0])
        for row in band[1:]:
            last = joined[-1]
            if _is_page_reference(last, row, number_edges):
                _extend(last, row)
                last.is_entry = True
            elif _belong_together(last, row, edges) or (
                row is band[-1] and (_numbers_formula(last, row) or _ticks_label(last, row))
            ):
                _extend(last, row)
            else:
                joined.append(row)
    for row in joined:
        if row.text[-1] in "0123456789ivxl" and ENTRY.search(row.text[-40:]):
            row.is_entry = True
    return joined


def split_bands(rows: list[Row]) -> list[list[Row]]:
    """Rows at one height, each band from left to right."""
    bands: list[list[Row]] = []
    middle = height = -1e9
    for row in sorted(rows, key=lambda row: row.box[1] + row.box[3]):
        _, top, _, bottom = row.box
        if (top + bottom) / 2 - middle < 0.5 * min(max(height, bottom - top), 1.5 * height):
            bands[-1].append(row)
            if len(row.text) <= len(bands[-1][-2].text):
                continue
        else:
            bands.append([row])
        middle, height = (top + bottom) / 2, bottom - top
    for band in bands:
        if len(band) > 1:
            band.sort(key=lambda row: row.box[0])
    return bands


def _normalise_bullet(row: Row) -> None:
    """A picture font may report its glyph as any letter."""
    first = row.runs[0]
    if (
        len(first.text.strip()) == 1
        and _PICTURE_FONT.search(first.font)
        and first.text[0] not in BULLETS
    ):
        row.runs = [replace(first, text="•" + first.text[1:]), *row.runs[1:]]
        row.text = "•" + row.text[1:]


def _with_drop_caps_joined(rows: list[Row]) -> list[Row]:
    for cap in [row for row in rows if len(row.text) == 1 and row.text.isupper()]:
        _, top, right, bottom = cap.box
        beside = [
            row
            for row in rows
            if row.look.size < 0.55 * cap.look.size
            and -0.2 * cap.look.size < row.box[0] - right < 1.2 * row.look.size
            and top < row.box[3] - 0.3 * row.look.size < bottom
        ]
        if len(beside) > 1:
            first = min(beside, key=lambda row: row.box[1])
            first.runs = [replace(first.runs[0], text=cap.text), *first.runs]
            first.text = cap.text + first.text
            for row in beside:
                row.box = (cap.box[0], *row.box[1:])
            rows = [row for row in rows if row is not cap]
    return rows


def _is_page_reference(title: Row, number: Row, number_edges: Counter[int]) -> bool:
    if len(number.text) > 7 or title.is_entry or not PAGE_NUMBER.fullmatch(number.text):
        return False
    edge = round(number.box[2] / 6)
    aligned = number_edges[edge - 1] + number_edges[edge] + number_edges[edge + 1]
    return aligned >= 4 and not title.look.style & CODE and sum(map(str.isalpha, title.text)) > 2


def _numbers_formula(formula: Row, number: Row) -> bool:
    return number.painted == formula.painted + 1 and bool(FORMULA_NUMBER.fullmatch(number.text))


def _ticks_label(label: Row, box: Row) -> bool:
    """A box that ends its row has no label but the one before it."""
    return box.entered and box.text in "☐☑" and label.text[0] not in "☐☑"


def _belong_together(left: Row, right: Row, edges: Counter[int]) -> bool:
    size = max(left.look.size, right.look.size)
    gap = (right.box[0] - left.box[2]) / size
    if right.entered or left.entered:
        is_tick = right.text in "☐☑"
        if is_tick and left.text[0] in "☐☑":
            return False
        return gap < 1.5 if is_tick or left.entered else gap < 25
    if gap < -1:
        return False
    if gap < 0.5:
        return gap * size < 1.5 * min(left.look.size, right.look.size)
    if len(left.text) < 11 and LONE_MARKER.fullmatch(left.text):
        return gap < 4.5 and (len(left.text) == 1 or size < 2 * right.look.size)
    if len(right.text) < 6 and LONE_MARKER.fullmatch(right.text) and is_right_to_left(left.text):
        return gap < 4.5
    in_sequence = abs(right.painted - left.painted) == 1
    if len(left.text) < 4 and (left.text.isdigit() or left.text in "†‡"):
        return gap < (3.5 if in_sequence else 1.5)
    if in_sequence and left.runs[-1].style & right.runs[0].style & CODE:
        return True
    if in_sequence and left.look.style & CODE and len(left.text) < 17 and gap < 6:
        return True  # a term and its description
    edge = round(right.box[0] / 2)
    starts_column = edges[edge - 1] + edges[edge] + edges[edge + 1] >= 3
    if starts_column and (len(left.text) > 14 or not in_sequence):
        return False
    return gap < (3 if in_sequence and size < 1.3 * min(left.look.size, right.look.size) else 0.9)


def _extend(row: Row, more: Row) -> None:
    gap = more.box[0] - row.box[2]
    size = max(row.look.size, more.look.size)
    if row.hang is None and len(row.text) < 11 and LONE_MARKER.fullmatch(row.text):
        row.hang = more.box[0]
    reverse = is_right_to_left(row.text + more.text)
    first, second = (more, row) if reverse else (row, more)
    if first.runs[-1].style & second.runs[0].style & CODE:
        space = " " * round(gap / character_width(second.runs[0]))
    elif is_unspaced(first.text[-1]) and is_unspaced(second.text[0]):
        space = " " * (gap > 0.8 * size)
    else:
        space = " " * (gap > 0.12 * size or more.entered)
    runs = [*first.runs[:-1], replace(first.runs[-1], text=first.runs[-1].text + space)]
    row.runs, row.text = runs + second.runs, first.text + space + second.text
    is_entered = row.entered or more.entered  # a value's size and baseline are its field's
    _, top, _, bottom = (
        (more if row.entered else row).box if is_entered else mark_scripts(row.runs).box
    )
    row.box = (row.box[0], top, max(row.box[2], more.box[2]), bottom)
    row.look = look_of(row.runs)
    row.painted = more.painted if not more.entered else row.painted
    row.entered = is_entered


def character_width(run: Run) -> float:
    """In a monospaced run."""
    width = (run.box[2] - run.box[0]) / max(len(run.text.rstrip()), 1)
    return width if 0.45 * run.size < width < 0.65 * run.size else 0.6 * run.size
