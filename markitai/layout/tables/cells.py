"""A grid as the document's table."""

import re

from markitai.document import SUBSCRIPT, SUPERSCRIPT, Cell, Inline, Paragraph, Span, Table
from markitai.layout.tables.grid import Area, Grid
from markitai.layout.tables.pieces import BULLET, Piece, in_rows

_KEPT_STYLES = SUPERSCRIPT | SUBSCRIPT  # without them, 12 with a note 3 would read 123
_UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
_RIGHT_TO_LEFT = re.compile(r"[\u0590-\u08ff]")


def to_table(grid: Grid) -> Table:
    used = [
        column
        for column in range(grid.width)
        if any(row[column].pieces and row[column].first == column for row in grid.cells)
        or any(
            row[column].pieces and row[column].last == column == row[column].first
            for row in grid.cells
        )
    ]
    rows: list[list[str | Cell]] = [
        [
            _cell(area, used) if area.top == number and area.first == column and area.pieces else ""
            for column in used
            for area in (row[column],)
        ]
        for number, row in enumerate(grid.cells)
    ]
    return Table(rows, grid.header_rows)


def _cell(area: Area, used: list[int]) -> str | Cell:
    pieces = area.pieces
    if len(pieces) > 1:
        step = -1 if _RIGHT_TO_LEFT.search(area.text) else 1
        pieces = [piece for row in in_rows(pieces) for piece in row[::step]]
    inlines = _inlines(pieces)
    rowspan = area.bottom - area.top + 1
    colspan = 1 if area.first == area.last else sum(area.first <= c <= area.last for c in used)
    if rowspan == colspan == len(inlines) == 1 and isinstance(inlines[0], str):
        return inlines[0]
    return Cell([Paragraph(inlines)], rowspan, colspan)


def _inlines(pieces: list[Piece]) -> list[Inline]:
    inlines: list[Inline] = []
    plain = previous = ""
    for piece in pieces:
        if previous:
            plain = plain.rstrip("\xad ") + _joint(previous, piece.text)
        previous = piece.text
        for run in piece.runs:
            if run.link or run.style & _KEPT_STYLES:
                break
        else:
            plain += piece.text
            continue
        for run in piece.runs:
            if run.link or run.style & _KEPT_STYLES:
                inlines += filter(None, (plain, Span(run.text, run.style & _KEPT_STYLES, run.link)))
                plain = ""
            else:
                plain += run.text
    return [*inlines, plain] if plain else inlines


def _joint(before: str, after: str) -> str:
    if BULLET.match(after):
        return "\n"
    broken_word = before[-1] in "-\xad" and before[-2:-1].isalnum()
    return "" if broken_word or (_UNSPACED.match(before[-1]) and _UNSPACED.match(after)) else " "
