"""Tells tables from what else sets text in rows and columns."""

import re
from itertools import pairwise

from markitai.document import BOLD, CODE
from markitai.layout.tables.grid import Grid
from markitai.layout.tables.pieces import BULLET, MARKER, NUMBER, Piece

_PAGE_NUMBER = re.compile(r"\d{1,4}|[ivxlc]{1,6}")
_SECTION_NUMBER = re.compile(r"(?i)(?:\w+ )?(?:[A-Z]|[\dIVX]+)(?:\.\d+)*[.:]?")
_MATH_FONT = re.compile(r"(?i)CM(?:MI|SY|EX)|Math|MT(?:MI|SY|EX)|Symbol")


def lookalike(grid: Grid) -> str | None:
    """What the grid is if it is not a table."""
    pieces = [piece for row in grid.text_rows for piece in row]
    rows = [
        [" " if len(a.pieces) > 30 else a.text for a in dict.fromkeys(row)]
        for row in grid.cells[:60]
    ]
    rows = [row for row in rows if any(row)]
    full = [row for row in rows if sum(map(bool, row)) > 1]
    ruled = sum(1 for band in grid.bands[1:] if band.rules)
    lattice = bool(grid.walls) and ruled > 0
    if grid.width < 2 or not full or len(grid.cells) < 2:
        return "text"
    if _is_chart(grid, pieces):
        return "chart"
    filled = sum(bool(text) for row in rows for text in row) / sum(map(len, rows))
    if lattice:
        headed = sum(map(bool, rows[0])) >= len(rows[0]) - 1
        return "diagram" if filled < 0.3 and not headed else None
    framed = len(grid.drawing.across) >= 2 and ruled > 0
    if len(full) < (1 if framed and len(rows) > 3 else 2 if framed else 3):
        return "text"
    if filled < (0.35 if framed else 0.5):
        return "scattered labels"
    if _is_contents(grid, full, pieces):
        return "contents"
    columns = [
        [row[column].text for row in grid.cells[:60] if row[column].pieces]
        for column in range(grid.width)
    ]
    if _is_list(columns) and ruled < 3:
        return "list"
    if framed:
        return None
    if (
        _share([all(run.style & CODE for run in piece.runs) for piece in pieces]) > 0.9
        and _share([piece.is_number for piece in pieces]) < 0.6
    ):
        return "code"
    if (
        _share(
            [any(_MATH_FONT.search(run.font) for run in p.runs) or "=" in p.text for p in pieces]
        )
        > 0.3
    ):
        return "formula"
    if _is_prose(grid, pieces):
        return "prose"
    if _share([piece.text.endswith((":", "：")) for piece in pieces]) > 0.3:
        return "form"
    if _alignment(grid) < 0.7:
        return "scattered labels"
    if grid.width == 2:
        figures = _share([NUMBER.fullmatch(text) is not None for text in columns[1]]) > 0.7
        if not (figures and len(full) > 3) and not _has_bold_header(grid):
            return "list"
    return None


def _share(flags: list[bool]) -> float:
    return sum(flags) / len(flags) if flags else 0.0


def _has_bold_header(grid: Grid) -> bool:
    def bold(row: list[Piece]) -> bool:
        return len(row) > 1 and all(piece.runs[0].style & BOLD for piece in row)

    return bold(grid.text_rows[0]) and not any(map(bold, grid.text_rows[2:4]))


def _is_chart(grid: Grid, pieces: list[Piece]) -> bool:
    left, top, right, bottom = grid.box
    size = pieces[0].size
    drawing = grid.drawing

    def holds_text(box: tuple[float, float, float, float]) -> bool:
        return any(
            box[0] - 2 < p.left and p.right < box[2] + 2 and box[1] < p.middle < box[3]
            for p in pieces
        )

    curves = [
        box
        for box in drawing.curves
        if min(box[2] - box[0], box[3] - box[1]) > 1.5 * size
        and max(box[2] - box[0], box[3] - box[1]) > 3 * size
        and box[2] - box[0] < 0.95 * (right - left)
        and box[1] > top + size
    ]
    if curves and (len(curves) > 2 or len(pieces) < 3 * len(grid.cells) * grid.width / 4):
        return True
    # Bars have one thickness and many lengths; shaded cells line up at both ends.
    for along, across in (0, 1), (1, 0):
        lengths: dict[int, set[int]] = {}
        for box in drawing.fills:
            thickness = round(box[across + 2] - box[across])
            lengths.setdefault(thickness, set()).add(round(box[along + 2] - box[along]))
        for thickness, found in lengths.items():
            if len(found) >= 3:
                bars = [
                    box
                    for box in drawing.fills
                    if round(box[across + 2] - box[across]) == thickness
                ][:40]
                levels = [r[0] for r in (drawing.down if along == 0 else [])]
                if (
                    along == 0
                    and _share([any(abs(b[2] - x) < 7 for x in [*levels, right]) for b in bars])
                    > 0.6
                ):
                    continue
                if _share([holds_text(bar) for bar in bars]) < 0.3 and (
                    not grid.walls or len(pieces) < len(grid.cells) * grid.width / 2
                ):
                    return True
    return False


def _is_contents(grid: Grid, rows: list[list[str]], pieces: list[Piece]) -> bool:
    entries = [[text for text in row if text] for row in rows]
    paged = [entry for entry in entries if _PAGE_NUMBER.fullmatch(entry[-1])]
    if (
        _share([piece.led for piece in pieces]) > 0.15
        and _share([piece.is_number for piece in pieces]) < 0.55
        and len(paged) > 0.4 * len(entries)
    ):
        return True
    if len(paged) < 0.7 * len(entries) or grid.width > 4:
        return False
    titled = [len(e) == 2 or (len(e) == 3 and bool(_SECTION_NUMBER.fullmatch(e[0]))) for e in paged]
    pages = [int(entry[-1]) for entry in paged if entry[-1].isdecimal()]
    headed = not _PAGE_NUMBER.fullmatch(entries[0][-1]) and entries[0][-1].lower() not in (
        "page",
        "seite",
    )
    return (
        not headed and _share(titled) > 0.8 and _share([a <= b for a, b in pairwise(pages)]) > 0.85
    )


def _is_list(columns: list[list[str]]) -> bool:
    def marks(column: list[str]) -> bool:
        return (
            _share([bool(MARKER.fullmatch(t)) or (t.isdecimal() and len(t) < 4) for t in column])
            > 0.8
        )

    def words(column: list[str]) -> bool:
        return _share([NUMBER.fullmatch(text) is None for text in column]) > 0.7

    if _share([bool(BULLET.match(text)) and len(text) > 3 for text in columns[0]]) > 0.6:
        return True
    return (
        len(columns) <= 3
        and all(map(marks, columns[:-1]))
        and words(columns[-1])
        and marks(columns[0][:1])
    )


def _is_prose(grid: Grid, pieces: list[Piece]) -> bool:
    """Columns of running text: no column is of short entries."""
    for column, (left, right) in enumerate(pairwise(grid.edges)):
        own = [piece for piece in pieces if piece.first == column]
        wordy = [len(p.text) > 20 and p.right - p.left > 0.6 * (right - left) for p in own]
        if len(own) > len(grid.cells) / 2 and _share(wordy) < 0.5:
            return False
    return True


def _alignment(grid: Grid) -> float:
    """The share of pieces that line up with another in their column: left, right or centre."""
    flags = []
    for column in range(grid.width):
        pieces = [p for row in grid.cells[grid.header_rows : 40] for p in row[column].pieces]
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
