"""Tells tables from what else sets text in rows and columns."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from markitai.document import BOLD, CODE
from markitai.layout.boxes import area, overlap
from markitai.layout.page import Box, Line
from markitai.layout.tables.charts import is_chart
from markitai.layout.tables.drawing import Drawing, length
from markitai.layout.tables.grid import Grid
from markitai.layout.tables.lines import (
    SPACED,
    TABLE_CAPTION,
    is_monospaced,
    is_parted,
    is_wordy,
    line_rows,
)
from markitai.layout.tables.pieces import BULLET, MARKER, NUMBER, Piece

_SAMPLED_ROWS = 60
_ITEM = re.compile(f"(?:{MARKER.pattern}) ")
_PAGE_NUMBER = re.compile(r"\d{1,4}|[ivxlc]{1,6}")
_SECTION_NUMBER = re.compile(r"(?i)(?:\w+ )?(?:[A-Z]|[\dIVX]+)(?:\.\d+)*[.:]?")
_INDEX_ENTRY = re.compile(r"[^\W\d].*[^\d,],? \d{1,4}(?:[-–,] ?\d+)*$")
_MATH_FONT = re.compile(r"(?i)CM(?:MI|SY|EX)|Math|MT(?:MI|SY|EX)|Symbol")


@dataclass(slots=True)
class Setting:
    """What is known of a region besides its text and its rules."""

    caption: str
    pictures: list[Box]
    vouched: bool  # a layout model takes it for a table
    in_chart: bool
    at_top: bool  # of the page
    typewritten: bool  # the page is, so monospaced text need not be code

    @property
    def captioned(self) -> bool:
        return TABLE_CAPTION.match(self.caption) is not None

    @property
    def announced(self) -> bool:
        return self.vouched or self.captioned


def is_plainly_no_table(
    lines: list[Line], drawing: Drawing, setting: Setting, width: float
) -> bool:
    """A quick test that spares most listings, formulas and lists of terms the cost of a grid."""
    ruled = sum(end - start > 0.5 * width for _, start, end in drawing.across)
    if setting.captioned or ruled > 2 or (ruled and drawing.down):
        return False
    if _share(line.entered for line in lines) > 0.25:  # the fields of a form
        return True
    if is_monospaced(lines) and not setting.typewritten:
        return True
    rows = [row for row in line_rows(lines) if is_parted(row)]
    if not ruled and _share(any(map(_is_formula, row)) for row in rows) > 0.6:
        return True
    if setting.vouched:
        return False
    pairs = _share(
        len(row) == 2 and not NUMBER.fullmatch(row[1].text) and not SPACED.search(row[1].text)
        for row in rows
    )
    if len(rows) < 2:
        return True
    brief = len(rows) > 3 and _share(not is_wordy(row[-1]) for row in rows) > 0.7
    return pairs > 0.8 and not (ruled or brief or rows[0][-1].runs[0].style & BOLD)


def _is_formula(line: Line) -> bool:
    if NUMBER.fullmatch(line.text):
        return False
    return "=" in line.text or (
        len(line.runs) > 2 and any(_MATH_FONT.search(run.font) for run in line.runs)
    )


def lookalike(grid: Grid, setting: Setting) -> str | None:
    """What the grid is, if it is not a table."""
    pieces = [piece for row in grid.text_rows[: 2 * _SAMPLED_ROWS] for piece in row]
    rows = [[cell.text for cell in dict.fromkeys(row)] for row in grid.cells[:_SAMPLED_ROWS]]
    rows = [row for row in rows if any(row)]
    full = [row for row in rows if sum(map(bool, row)) > 1]
    width = grid.box[2] - grid.box[0]
    ruled = sum(length(band.rules) > 0.6 * width for band in grid.bands[1:])
    if len(grid.cells) == 1 and len(grid.walls) > 1 and len(grid.drawing.across) == 2:
        # The last row of a table, alone on its page; a boxed page header has no bare figure.
        return (
            None
            if len(pieces) > 2
            and any(p.is_number for p in pieces)
            and not setting.in_chart
            and setting.at_top
            else "text"
        )
    if len(grid.cells) < 2 or not full:
        return "text"
    body = full if len(full) > len(rows) / 2 else rows  # without the labels of groups
    filled = _share(bool(text) for row in body for text in row)
    regular = len(full) > 2 and filled > 0.9 and (ruled or setting.announced)
    plotted = not setting.captioned and is_chart(grid, pieces, filled)
    if plotted or (setting.in_chart and not regular):
        return "chart"
    if not setting.announced and _is_prose(grid, pieces, ruled):
        return "prose"
    if setting.caption and not setting.announced and filled < 0.7:
        return "figure"
    covered = sum(overlap(box, grid.box) for box in setting.pictures)
    if covered > 0.2 * area(grid.box) and ruled < 2 and not setting.announced:
        return "figure"
    if grid.walls and ruled:
        if len({piece.first for piece in pieces}) < grid.width / 3:
            return "diagram"
        headed = sum(map(bool, rows[0])) >= len(rows[0]) - 1
        blank = len(rows) < len(grid.cells[:_SAMPLED_ROWS]) / 2
        drawn_in = blank and len(grid.drawing.curves) + len(grid.drawing.drawn) > 2 * len(
            grid.cells
        )
        return "diagram" if drawn_in or (filled < 0.3 and not headed) else None
    if len(full) < 2 and not setting.announced and not _has_bold_header(grid):
        return "text"
    if setting.caption and not setting.announced and (filled < 0.9 or not ruled):
        return "figure"
    if len(grid.drawing.down) > 3 and not ruled and filled < 0.85:
        return "diagram"
    if not setting.captioned and _is_contents(full, pieces):
        return "contents"
    if (
        setting.announced
        or (ruled and grid.drawing.across[-1][0] > grid.text_rows[-1][0].middle)
        or ruled > 2
    ):
        if filled < 0.35 and _alignment(grid) < 0.8:
            return "scattered labels"
        return "list" if not setting.caption and ruled < 3 and _is_list(grid) else None
    return _unruled_lookalike(grid, pieces, len(full), filled, ruled)


def _unruled_lookalike(
    grid: Grid, pieces: list[Piece], full_rows: int, filled: float, ruled: int
) -> str | None:
    figures = _share(piece.is_number for piece in pieces if piece.first)
    headed = ruled > 0 or _has_bold_header(grid)
    if full_rows < (2 if ruled else 3):
        return "text"
    if filled < 0.5 or _alignment(grid) < 0.7:
        return "scattered labels"
    if _is_list(grid) or _share(bool(_ITEM.match(p.text + " ")) for p in pieces if p.first) > 0.4:
        return "list"
    if _share(bool(piece.runs[0].style & CODE) for piece in pieces) > 0.9 and figures < 0.6:
        return "code"
    if _share(piece.text.endswith((":", "：")) for piece in pieces) > 0.3:
        return "form"
    if _share(bool(_INDEX_ENTRY.match(piece.text)) for piece in pieces) > 0.6:
        return "index"
    if not headed and figures < 0.2 and all(map(_is_wordy, _columns(grid, pieces))):
        return "prose"
    if grid.width == 2 and not headed and (full_rows < 4 or (figures < 0.7 and filled < 0.9)):
        return "list"
    if not headed and _is_alphabetical(grid):
        return "list"
    if (
        not headed
        and not any(row[0].pieces and not row[0].pieces[0].is_number for row in grid.cells)
        and filled < 0.9
    ):
        return "scattered labels"
    return None


def _share(flags: Iterable[bool]) -> float:
    listed = list(flags)
    return sum(listed) / len(listed) if listed else 0.0


def _has_bold_header(grid: Grid) -> bool:
    def bold(row: list[Piece]) -> bool:
        return all(piece.runs[0].style & BOLD for piece in row)

    body = [row for row in grid.text_rows[2:8] if len(row) > 1]
    return (
        bold(grid.text_rows[0])
        and grid.text_rows[0][-1].first > 0
        and _share(map(bold, body)) < 0.5
    )


def _is_contents(rows: list[list[str]], pieces: list[Piece]) -> bool:
    entries = [[text for text in row if text] for row in rows]
    paged = [entry for entry in entries if _PAGE_NUMBER.fullmatch(entry[-1])]
    if len(paged) < 0.7 * len(entries):
        return False
    titled = _share(
        (len(entry) == 2 or (len(entry) == 3 and bool(_SECTION_NUMBER.fullmatch(entry[0]))))
        and not NUMBER.fullmatch(entry[-2])
        for entry in paged
    )
    pages = [int(entry[-1]) for entry in paged if entry[-1].isdecimal()]
    heading = entries[0][-1].lower().rstrip("s.")
    headed = not _PAGE_NUMBER.fullmatch(heading) and heading not in ("page", "seite", "página")
    rising = _share(a <= b for a, b in pairwise(pages)) > 0.85
    return titled > 0.8 and rising and (not headed or any(piece.led for piece in pieces))


def _is_list(grid: Grid) -> bool:
    columns = [
        [row[column].text for row in grid.cells[:_SAMPLED_ROWS] if row[column].pieces]
        for column in range(grid.width)
    ]

    def are_marks(column: list[str]) -> bool:
        return (
            _share(bool(MARKER.fullmatch(t) or _SECTION_NUMBER.fullmatch(t)) for t in column) > 0.8
        )

    if _share(bool(BULLET.match(text)) and len(text) > 3 for text in columns[0]) > 0.6:
        return True
    worded = [column for column in columns if not are_marks(column)]
    if not are_marks(columns[0][:1]) or not are_marks(columns[0]):
        return False
    if len(worded) == 1:
        return worded[0] is columns[-1] and _share(not NUMBER.fullmatch(t) for t in worded[0]) > 0.7
    return len(columns) == 4 and _share(bool(MARKER.fullmatch(text)) for text in columns[2]) > 0.8


def _is_alphabetical(grid: Grid) -> bool:
    """A list of names or terms that runs down one column and on in the next."""
    texts = [
        row[column].text.lower()
        for column in range(grid.width)
        for row in grid.cells[:_SAMPLED_ROWS]
    ]
    return _share(a < b and a[0].isalpha() for a, b in pairwise(filter(None, texts))) > 0.85


def _columns(grid: Grid, pieces: list[Piece]) -> list[list[Piece]]:
    """Those that matter: not a stray label, nor the markers of a list."""
    columns: list[list[Piece]] = [[] for _ in range(grid.width)]
    for piece in pieces:
        if not MARKER.fullmatch(piece.text):
            columns[piece.first].append(piece)
    least = min(len(grid.cells), max(map(len, columns))) / 3
    return [column for column in columns if len(column) > least]


def _is_wordy(column: list[Piece]) -> bool:
    return (
        _share(len(p.text) > 20 or (len(p.text) > 10 and p.text[5] > "\u2e80") for p in column)
        > 0.55
    )


def _is_prose(grid: Grid, pieces: list[Piece], ruled: int) -> bool:
    """Columns of running text in a frame."""
    if len(grid.text_rows) < (16 if ruled else 5) or ruled > 2:
        return False
    return all(
        _share(len(piece.text) > 15 for piece in column) > 0.55
        and _share(piece.text[0].islower() for piece in column) > 0.3
        for column in _columns(grid, pieces)
    )


def _alignment(grid: Grid) -> float:
    """The share of pieces that line up with another in their column: left, right or centre."""
    flags = []
    for column in range(grid.width):
        cells = dict.fromkeys(row[column] for row in grid.cells[grid.header_rows : 30])
        pieces = [piece for cell in cells for piece in cell.pieces]
        for index, piece in enumerate(pieces):
            slack = 0.35 * piece.size
            flags.append(
                any(
                    abs(other.left - piece.left) < slack
                    or abs(other.right - piece.right) < slack
                    or abs(other.left + other.right - piece.left - piece.right) < 2 * slack
                    for other in pieces[max(0, index - 3) : index + 4]
                    if other is not piece
                )
            )
    return _share(flags)
