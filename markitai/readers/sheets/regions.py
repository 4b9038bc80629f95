"""Tell a sheet's titles, notes and separate tables apart.

A cut in the wrong place parts values from their labels, while a missed cut loses nothing, so
every rule here asks for evidence before it cuts.
"""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import NamedTuple

from markitai.readers.sheets.model import (
    BOLD_ROW,
    Area,
    Chunk,
    Line,
    Sheet,
    column_mask,
    mask_columns,
)

_CELLS_IN_MEMORY = 300_000  # past this, blank rows on disk no longer part tables
_SENTENCE = 50  # characters; a lone cell this long is prose
_SAMPLE = 20  # rows that show what a table's body is like
_MOST_CUTS = 8  # side by side tables within side by side tables
_NUMBER = re.compile(r"[^\w]{0,4}\d[\d\s.,:/'%()+Ee-]*(?:[AP]M|[^\w]{1,2})?")
_YEAR = re.compile(r"(?:19|20)\d\d")


@dataclass(slots=True)
class GridRow:
    """A row that is not empty, or a chunk of them that is taken as a whole."""

    index: int
    last: int  # the lowest row that it reaches, through a merge or as a chunk
    cells: list[str]
    flags: int
    columns: int
    chunk: Chunk | None = None

    @property
    def is_lone(self) -> bool:
        return self.columns.bit_count() == 1 and not self.chunk

    @property
    def left(self) -> int:
        return _leftmost(self.columns)


class Region(NamedTuple):
    rows: list[GridRow]
    is_table: bool  # otherwise each row is one cell of running text


def find_regions(sheet: Sheet) -> list[Region]:
    return _Finder(sheet).regions(_grid_rows(sheet), _MOST_CUTS)


def used_columns(rows: list[GridRow]) -> int:
    return reduce(or_, (row.columns for row in rows), 0)


def is_all_labels(row: GridRow) -> bool:
    """It could be a header: words, or a series of years."""
    numbers = [cell for cell in row.cells if cell and _NUMBER.fullmatch(cell)]
    return not row.chunk and len(numbers) != 1 and all(map(_YEAR.fullmatch, numbers))


def _leftmost(mask: int) -> int:
    return (mask & -mask).bit_length() // 8


def _grid_rows(sheet: Sheet) -> list[GridRow]:
    rows: list[GridRow] = []
    budget = _CELLS_IN_MEMORY
    for position, entry in enumerate(sheet.lines):
        if not isinstance(entry, Chunk):
            rows += _as_rows([entry])
        elif not position or (entry.has_gaps and entry.cell_count <= budget):
            budget -= entry.cell_count
            rows += _as_rows(entry.lines())
        else:
            rows.append(GridRow(entry.first, entry.last, [], 0, entry.columns, entry))
    if sheet.merges:
        by_index = {row.index: row for row in rows if not row.chunk}
        for merge in sheet.merges:
            row = by_index.get(merge.top)
            if row and row.columns >> 8 * merge.left & 1:
                row.last = max(row.last, merge.bottom)
    return rows


def _as_rows(lines: list[Line]) -> Iterator[GridRow]:
    for index, cells, flags in lines:
        if columns := column_mask(cells):
            yield GridRow(index, index, cells, flags, columns)


class _Finder:
    def __init__(self, sheet: Sheet) -> None:
        self.declared = sheet.tables
        self.declared_tops = {table.top for table in sheet.tables}
        self.merges = {(merge.top, merge.left): merge for merge in sheet.merges}

    def regions(self, rows: list[GridRow], cuts_left: int) -> list[Region]:
        found: list[Region] = []
        table: list[GridRow] = []  # the one that the next band may continue
        columns = 0
        labels: list[GridRow] = []  # lone cells since then: its sections, or the next one's title

        def close() -> None:
            if table:
                found.extend(self._with_notes(table))
            if labels:
                found.append(Region(labels, False))

        for band in self._bands(rows):
            if table and len(band) <= 3 and all(row.is_lone for row in band):
                if labels or not self._is_stray_value(band, columns):
                    labels += band
                else:
                    table += band
                continue
            if table and self._continues(table, columns, labels, band):
                table += labels + band
                labels = []
                columns |= used_columns(band)
                continue
            close()
            table, labels = [], []
            if cuts_left and (sides := self._side_by_side(band)):
                for side in sides:
                    found += self.regions(side, cuts_left - 1)
                continue
            titles = self._title_count(band, alone=len(band) == len(rows))
            if titles:
                found.append(Region(band[:titles], False))
            table = band[titles:]
            columns = used_columns(table)
        close()
        return found

    def _bands(self, rows: list[GridRow]) -> Iterator[list[GridRow]]:
        """Runs of rows with no blank row between them."""
        band: list[GridRow] = []
        reach = -1
        for row in rows:
            if band and (row.index > reach + 1 or self._starts_declared(row)):
                yield band
                band = []
            band.append(row)
            reach = max(reach, row.last)
        if band:
            yield band

    def _starts_declared(self, row: GridRow) -> bool:
        return row.index in self.declared_tops and any(
            table.top == row.index and table.left == row.left and len(row.cells) <= table.right + 1
            for table in self.declared
        )

    def _is_stray_value(self, band: list[GridRow], columns: int) -> bool:
        """Such as a total set off by a blank row: it needs its column to mean anything."""
        return all(row.columns & columns and not is_all_labels(row) for row in band)

    def _continues(
        self, table: list[GridRow], columns: int, labels: list[GridRow], band: list[GridRow]
    ) -> bool:
        body = [row for row in band if not row.is_lone]
        if not body:
            return columns.bit_count() == 1 and used_columns(band) == columns and not labels
        first, own = body[0], used_columns(body)
        if self._starts_declared(first):
            return False
        if any(area.top <= table[0].index and first.index <= area.bottom for area in self.declared):
            return True
        shared = (own & columns).bit_count()
        if 2 * shared < own.bit_count() or columns.bit_count() == 1:
            return False
        if _repeats_header(first, table[0]):
            return False
        if not is_all_labels(first):
            gap = band[0].index - (labels or table)[-1].last
            return gap <= 4 or own == columns
        if len(body) == 1:
            return own == columns or shared == own.bit_count()
        titled = bool(labels) or first is not band[0]
        stands_out = first.flags & BOLD_ROW and not body[1].flags & BOLD_ROW
        if stands_out:
            return False
        heads_numbers = not all(map(is_all_labels, body[1:_SAMPLE]))
        above_had_numbers = len(table) > 1 and not any(map(is_all_labels, table[1:_SAMPLE]))
        return own == columns and not (titled or heads_numbers or above_had_numbers)

    def _title_count(self, band: list[GridRow], *, alone: bool) -> int:
        body = [row for row in band if not row.is_lone]
        if not body:
            is_list = (
                used_columns(band).bit_count() == 1
                and len(band) > (1 if alone else 3)
                and sum(len(row.cells[row.left]) for row in band) < _SENTENCE * len(band)
            )
            return (
                0 if is_list or (len(band) > 3 and not all(map(is_all_labels, band))) else len(band)
            )
        left = _leftmost(used_columns(body))
        for count, row in enumerate(band):
            if not row.is_lone or not self._is_title(row, left, body[0]):
                return count
            if count >= 6 and len(row.cells[row.left]) < _SENTENCE:
                return 0  # a column whose neighbours start late
        return 0

    def _is_title(self, row: GridRow, left: int, below: GridRow) -> bool:
        if row.last >= below.index:
            return False
        if row.left <= left:
            return is_all_labels(row) or is_all_labels(below)
        # Further right it heads some of the columns, unless it is a sentence.
        return len(row.cells[row.left]) >= _SENTENCE

    def _with_notes(self, table: list[GridRow]) -> list[Region]:
        """Part the table from remarks written straight under it."""
        end = len(table)
        if not all(row.is_lone for row in table):
            left = _leftmost(used_columns(table))
            for position in reversed(range(1, len(table))):
                if not table[position].is_lone or table[position].left > left:
                    break
                end = position if self._is_note(table[position]) else end
        notes = [Region(table[end:], False)] if table[end:] else []
        return [Region(table[:end], True), *notes]

    def _is_note(self, row: GridRow) -> bool:
        merge = self.merges.get((row.index, row.left))
        return len(row.cells[row.left]) >= _SENTENCE or bool(merge and merge.right > merge.left + 1)

    def _side_by_side(self, band: list[GridRow]) -> list[list[GridRow]]:
        if len(band) < 2 or any(row.chunk for row in band):
            return []
        used = mask_columns(used_columns(band))
        gaps = [column for before, column in itertools.pairwise(used) if column > before + 1]
        for cut in gaps[:_MOST_CUTS]:
            left_mask = (1 << 8 * cut) - 1
            left = [row for row in band if row.columns & left_mask]
            right = [row for row in band if row.columns & ~left_mask]
            if self._are_apart(left, right, cut):
                return [_cropped(left, 0, cut), _cropped(right, cut, used[-1] + 1)]
        return []

    def _are_apart(self, left: list[GridRow], right: list[GridRow], cut: int) -> bool:
        top, bottom = right[0].index, right[-1].index
        beside = [area for area in self.declared if area.top <= bottom and area.bottom >= top]
        if any(_spans(area, cut) for area in beside):
            return False
        left_mask = (1 << 8 * cut) - 1
        edge = (used_columns(left) & left_mask).bit_length() // 8
        if any(area.left == cut or area.right == edge for area in beside):
            return True
        left_body = [row for row in left if (row.columns & left_mask).bit_count() > 1]
        right_body = [row for row in right if (row.columns & ~left_mask).bit_count() > 1]
        if min(len(left_body), len(right_body)) < 2:
            return False
        for row in right_body:
            for column in mask_columns(row.columns & left_mask)[-1:]:
                if (merge := self.merges.get((row.index, column))) and _spans(merge, cut):
                    return False
        has_own_labels = all(any(map(str.isalpha, row.cells[cut])) for row in right_body)
        ends = [(body[0].index, body[-1].index) for body in (left_body, right_body)]
        return has_own_labels and ends[0] != ends[1]


def _repeats_header(row: GridRow, header: GridRow) -> bool:
    """The same labels again, perhaps for another period."""
    alike = sum(one == other != "" for one, other in zip(row.cells, header.cells, strict=False))
    same_start = (
        row.columns == header.columns and row.cells[row.left :][:1] == header.cells[row.left :][:1]
    )
    return same_start and 2 * alike >= row.columns.bit_count()


def _spans(area: Area, cut: int) -> bool:
    return area.left < cut <= area.right


def _cropped(rows: list[GridRow], start: int, stop: int) -> list[GridRow]:
    kept = [[""] * start + row.cells[start:stop] for row in rows]
    return [
        GridRow(row.index, row.last, cells, row.flags, column_mask(cells))
        for row, cells in zip(rows, kept, strict=True)
    ]
