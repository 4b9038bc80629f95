"""Tells a table from the other things that set text in rows and columns."""

import re
from itertools import pairwise
from typing import Literal

from markitai.document import CODE
from markitai.layout.boxes import area, overlap
from markitai.layout.patterns import PAGE_NUMBER
from markitai.layout.tables.charts import is_plotted, is_struck
from markitai.layout.tables.grid import Grid
from markitai.layout.tables.pieces import BULLET, MARKER, NUMBER, Piece
from markitai.layout.tables.screening import Setting, share
from markitai.layout.tables.tally import Tally

Lookalike = Literal["text", "chart", "figure", "contents", "list", "code", "form", "index"]

_SECTION_NUMBER = re.compile(r"(?:\w+ )?(?:[A-Za-z]|[\dIVX]+)(?:\.\d+)*[.:]?")
_INDEX_ENTRY = re.compile(r"[^\W\d].*[^\d,],? \d{1,4}(?:[-–,] ?\d+)*$")


def lookalike(grid: Grid, setting: Setting) -> Lookalike | None:
    """What the grid is if it is not a table. The fewer its rules, the more is asked of it."""
    tally = Tally(grid)
    if len(grid.cells) < 2 or not tally.full_rows:
        return None if _is_last_row(tally, setting) or _is_one_column(tally, setting) else "text"
    if not setting.captioned and _is_chart(tally, setting):
        return "chart"
    if not setting.announced and _is_prose(tally):
        return "text"
    if not setting.announced and _is_figure(tally, setting):
        return "figure"
    if grid.walls and tally.ruled:
        return "figure" if not setting.announced and _is_diagram(tally) else None
    headed = tally.has_bold_header or (tally.ruled > 2 and all(tally.rows[0]))
    if tally.full_rows < 2 and not setting.announced and not headed:
        return "text"
    if not setting.captioned and _is_contents(tally):
        return "contents"
    closed = tally.ruled and grid.drawing.across[-1][0] > grid.text_rows[-1][0].middle
    if not (setting.announced or closed or tally.ruled > 2):
        return _unruled_lookalike(tally)
    if tally.filled < 0.35 and tally.alignment < 0.8:
        return "figure"
    return "list" if not setting.captioned and tally.ruled < 3 and _is_list(tally) else None


def _unruled_lookalike(tally: Tally) -> Lookalike | None:
    pieces = tally.pieces
    figures = share(piece.is_number for piece in pieces if piece.first)
    width, framed = tally.grid.width, len(tally.grid.drawing.across) > 1
    if framed and tally.has_bold_header and len(tally.rows) > 2 * tally.full_rows:
        return None if all(row[0] for row in tally.rows[1:]) and tally.alignment > 0.8 else "text"
    suffices = tally.ruled or (figures > 0.3 and width > 2 and (framed or tally.has_bold_header))
    if tally.full_rows < (2 if suffices else 3):
        return "text"
    if tally.filled < 0.5 or tally.alignment < 0.7:
        return "figure"
    later_items = (
        MARKER.fullmatch(p.text.partition(" ")[0]) for p in pieces if p.first and not p.is_number
    )
    if _is_list(tally) or (figures < 0.5 and share(later_items) > 0.4 and not _has_labels(tally)):
        return "list"
    if figures < 0.6 and share(piece.runs[0].style & CODE for piece in pieces) > 0.9:
        return "code"
    if share(piece.text.endswith((":", "：")) for piece in pieces) > 0.3:
        return "form"
    if tally.ruled:
        return None
    if (
        share(_INDEX_ENTRY.match(p.text) for p in pieces) > 0.6
        or share(p.led for p in pieces) > 0.3
    ):
        return "index"
    return None if tally.has_bold_header else _headless_lookalike(tally, figures)


def _has_labels(tally: Tally) -> bool:
    """A marked header above plain row labels: then the lists are in cells, not in page columns."""
    stub = [piece for piece in tally.pieces if not piece.first]
    marked = any(MARKER.fullmatch(p.text.partition(" ")[0]) for p in stub + tally.text_rows[0])
    headed = tally.has_bold_header or bool(tally.grid.drawing.across)
    return (
        headed and all(tally.rows[0]) and not marked and share(len(p.text) < 30 for p in stub) > 0.8
    )


def _headless_lookalike(tally: Tally, figures: float) -> Lookalike | None:
    wordy = [_is_wordy(column) for column in tally.main_columns]
    if figures < 0.2 and all(wordy):
        return "text"
    if tally.grid.width == 2:
        brief = share(len(row) == 2 for row in tally.text_rows) > 0.85 and not any(wordy)
        tagged = share(text[0] in "[(" for text in tally.texts[1]) > 0.7  # as numbered equations
        if tally.full_rows < 4 or tagged or not (figures > 0.7 or brief):
            return "list"
    in_order = [text.lower() for column in tally.texts for text in column]
    if share(a < b and a[0].isalpha() for a, b in pairwise(in_order)) > 0.85:
        return "index"
    unlabelled = all(map(NUMBER.fullmatch, tally.texts[0]))
    return "figure" if unlabelled and tally.filled < 0.9 else None


def _is_last_row(tally: Tally, setting: Setting) -> bool:
    """A table's last row may be alone on its page; a boxed page header has no bare figure."""
    grid = tally.grid
    boxed = len(grid.walls) > 1 and len(grid.drawing.across) == 2
    has_figure = len(tally.pieces) > 2 and any(piece.is_number for piece in tally.pieces)
    return boxed and has_figure and setting.at_top and not setting.in_chart


def _is_one_column(tally: Tally, setting: Setting) -> bool:
    """Short entries under a ruled heading, which a caption calls a table or rules part."""
    rows, parted = len(tally.rows), tally.ruled >= len(tally.rows) - 1
    return (
        rows > 2
        and tally.grid.width == 1
        and tally.ruled > 0
        and (
            (setting.captioned and len(tally.grid.drawing.across) > 2)
            or (setting.vouched and parted)
        )
        and len(tally.text_rows) < 3 * rows
    )


def _is_chart(tally: Tally, setting: Setting) -> bool:
    if is_struck(tally.grid, tally.pieces):
        return True
    suspect = setting.in_chart or is_plotted(tally.grid, tally.pieces, tally.filled)
    return suspect and not tally.is_solid


def _is_figure(tally: Tally, setting: Setting) -> bool:
    grid = tally.grid
    if setting.caption and (not tally.ruled or tally.filled < (0.7 if grid.walls else 0.9)):
        return True
    if len(grid.drawing.down) > 3 and not tally.ruled and tally.filled < 0.85:
        return True  # boxes and arrows
    covered = sum(overlap(box, grid.box) for box in setting.pictures)
    if covered < 0.2 * area(grid.box) or tally.ruled > (0 if tally.is_walled_through else 1):
        return False
    # Shading may be a picture too; text flows around a real one.
    behind = share(
        any(
            left < p.left < right and top < p.middle < bottom
            for left, top, right, bottom in setting.pictures
        )
        for p in tally.pieces
    )
    return not (behind > 0.1 and tally.is_solid)


def _is_diagram(tally: Tally) -> bool:
    """Rules that meet, but hold too little text to be a table, even one to fill in."""
    grid, drawing = tally.grid, tally.grid.drawing
    if len({piece.first for piece in tally.pieces}) < grid.width / 3:
        return True
    if not tally.is_walled_through and tally.filled < (0.5 if tally.ruled > 1 else 0.8):
        return True
    if tally.alignment < 0.7 and len(drawing.curves) > len(tally.pieces) / 2:
        return True
    mostly_blank = len(tally.rows) < len(tally.cells) / 2
    if mostly_blank and len(drawing.curves) + len(drawing.drawn) > 2 * len(grid.cells):
        return True
    return tally.filled < 0.3 and tally.rows[0].count(False) > 1


def _is_prose(tally: Tally) -> bool:
    """Columns of running text, perhaps in a frame."""
    if len(tally.text_rows) < (16 if tally.ruled else 5) or tally.ruled > 2:
        return False
    return all(
        share(len(piece.text) > 15 for piece in column) > 0.55
        and share(piece.text[0].islower() for piece in column) > 0.3
        for column in tally.main_columns
    )


def _is_wordy(column: list[Piece]) -> bool:
    texts = [piece.text for piece in column]
    return share(len(t) > 20 or (len(t) > 10 and t[5] > "\u2e80") for t in texts) > 0.55


def _is_contents(tally: Tally) -> bool:
    rows = ([cell.text for cell in dict.fromkeys(row) if cell.pieces] for row in tally.cells)
    entries = [row for row in rows if len(row) > 1]
    paged = [entry for entry in entries if PAGE_NUMBER.fullmatch(entry[-1])]
    if len(paged) < 0.7 * len(entries):
        return False
    titled = share(
        (len(entry) == 2 or (len(entry) == 3 and _SECTION_NUMBER.fullmatch(entry[0])))
        and not NUMBER.fullmatch(entry[-2])
        for entry in paged
    )
    pages = [int(entry[-1]) for entry in paged if entry[-1].isdecimal()]
    rising = share(a > b for a, b in pairwise(pages)) < 0.15
    heading = entries[0][-1].lower()
    headed = not PAGE_NUMBER.fullmatch(heading) and not heading.startswith(("pag", "pág", "seite"))
    return titled > 0.8 and rising and (not headed or any(piece.led for piece in tally.pieces))


def _is_list(tally: Tally) -> bool:
    def are_marks(texts: list[str]) -> bool:
        return share(MARKER.fullmatch(t) or _SECTION_NUMBER.fullmatch(t) for t in texts) > 0.8

    columns = tally.texts
    if share(BULLET.match(text) and len(text) > 3 for text in columns[0]) > 0.6:
        return True
    if not are_marks(columns[0][:1]) or not are_marks(columns[0]):
        return False
    if all(map(are_marks, columns[:-1])):
        return share(map(NUMBER.fullmatch, columns[-1])) < 0.3
    return len(columns) == 4 and share(map(MARKER.fullmatch, columns[2])) > 0.8
