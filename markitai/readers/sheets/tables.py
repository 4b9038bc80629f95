"""One region of a sheet as a table, in memory or streamed from disk."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

from markitai.document import Block, Cell, Inline, Paragraph, Row, Span, Table
from markitai.readers.sheets.model import HIDDEN_ROW, Area, Chunk, Line, Sheet, mask_columns
from markitai.readers.sheets.regions import GridRow, is_all_labels, used_columns

HIDDEN_MARK = "(hidden)"
_MOST_HEADER_ROWS = 3


def linked(text: str, link: str | None) -> list[Inline]:
    return [Span(text, link=link) if link else text]


class TableMaker:
    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.merges = sorted(sheet.merges)
        self.links = sorted(sheet.links)

    def table(self, rows: list[GridRow]) -> Table:
        columns = mask_columns(used_columns(rows))
        top, bottom = rows[0].index, rows[-1].last
        merges = self.merges[
            bisect_left(self.merges, (top,)) : bisect_left(self.merges, (bottom + 1,))
        ]
        links: dict[int, dict[int, str]] = {}
        for place in self.links[
            bisect_left(self.links, (top,)) : bisect_left(self.links, (bottom + 1,))
        ]:
            links.setdefault(place[0], {})[place[1]] = self.sheet.links[place]
        pieces: list[Line | Chunk] = [
            row.chunk or (row.index, row.cells, row.flags) for row in rows
        ]
        if hidden := self.sheet.hidden_columns.intersection(columns):
            pieces[0] = _with_hidden_marks(rows[0], hidden) or pieces[0]
        marks = any(row.flags & HIDDEN_ROW or (row.chunk and row.chunk.has_hidden) for row in rows)
        header_rows = _header_rows(rows, merges, columns)
        width = len(columns) + marks
        if any(row.chunk for row in rows):
            return Table(SpooledRows(pieces, columns, links, merges), header_rows, width)
        grid = [list(row) for row in SpooledRows(pieces, columns, links, [])]
        _merge(grid, [row.index for row in rows], columns, merges)
        return Table(grid, header_rows, width)


@dataclass(slots=True)
class SpooledRows:
    """Rows that can be pickled and read again and again, a chunk in memory at a time."""

    pieces: list[Line | Chunk]
    columns: list[int]
    links: dict[int, dict[int, str]]  # by row, then column
    merges: list[Area]  # with no way to look ahead, what is merged down is repeated

    def __iter__(self) -> Iterator[Row]:
        columns, links = self.columns, self.links
        left, stop = columns[0], columns[-1] + 1
        adjacent = stop - left == len(columns)
        whole = adjacent and not left and not links
        lines = chain.from_iterable(
            piece.lines() if isinstance(piece, Chunk) else (piece,) for piece in self.pieces
        )
        for index, cells, flags in _filled_down(lines, self.merges) if self.merges else lines:
            if whole and len(cells) == stop and not flags & HIDDEN_ROW:
                yield cells
                continue
            if len(cells) < stop:
                cells = cells + [""] * (stop - len(cells))
            texts = cells[left:stop] if adjacent else [cells[column] for column in columns]
            if flags & HIDDEN_ROW:
                texts.append(HIDDEN_MARK)
            if index in links:
                yield self._with_links(texts, links[index])
            else:
                yield texts

    def _with_links(self, texts: list[str], links: dict[int, str]) -> Row:
        row: list[str | Cell] = list(texts)
        for position, column in enumerate(self.columns):
            if texts[position] and column in links:
                row[position] = Cell([Paragraph(linked(texts[position], links[column]))])
        return row


def _filled_down(lines: Iterator[Line], merges: list[Area]) -> Iterator[Line]:
    starting: dict[int, list[Area]] = {}
    for merge in merges:
        starting.setdefault(merge.top, []).append(merge)
    running: list[tuple[Area, str]] = []
    for index, cells, flags in lines:
        if running := [(merge, text) for merge, text in running if merge.bottom >= index]:
            cells = cells + [""] * (max(merge.left for merge, _ in running) + 1 - len(cells))
            for merge, text in running:
                cells[merge.left] = text
        running += (
            (merge, cells[merge.left])
            for merge in starting.get(index, ())
            if merge.left < len(cells)
        )
        yield index, cells, flags


def _with_hidden_marks(header: GridRow, hidden: set[int]) -> Line | None:
    if header.chunk:
        return None
    cells = header.cells + [""] * (max(hidden) + 1 - len(header.cells))
    for column in hidden:
        cells[column] = f"{cells[column]} {HIDDEN_MARK}".lstrip()
    return header.index, cells, header.flags


def _header_rows(rows: list[GridRow], merges: list[Area], columns: list[int]) -> int:
    """A label merged across columns is followed by the labels of those columns."""
    count = 1
    body = next((row for row in rows[: _MOST_HEADER_ROWS + 1] if not is_all_labels(row)), None)
    while count < min(_MOST_HEADER_ROWS, len(rows) - 1) and is_all_labels(rows[count]):
        above, below = rows[count - 1], rows[count]
        # So is a first line of labels, if the next has none for the column that names the rows.
        runs_on = (
            body is not None
            and body.index > below.index
            and not body.chunk
            and below.left > body.left
        )
        if not runs_on and not any(
            merge.top == above.index
            and merge.bottom < below.index
            and above.columns >> 8 * merge.left & 1
            and sum(map(bool, below.cells[merge.left : merge.right + 1])) > 1
            for merge in merges[: _MOST_HEADER_ROWS * len(columns)]
        ):
            break
        count += 1
    return count


def _merge(
    grid: list[list[str | Cell]], rows: list[int], columns: list[int], merges: list[Area]
) -> None:
    """Spans count only the rows and columns that are shown."""
    room = len(rows) * len(columns)
    for merge in merges:
        top, bottom = bisect_left(rows, merge.top), bisect_right(rows, merge.bottom)
        left, right = bisect_left(columns, merge.left), bisect_right(columns, merge.right)
        area = (bottom - top) * (right - left)
        if area < 2 or (rows[top], columns[left]) != merge[:2] or not (first := grid[top][left]):
            continue
        if (room := room - area) < 0:
            return  # merges overlap, which no program allows
        for row in grid[top:bottom]:
            row[left:right] = [""] * (right - left)
        blocks: list[Block] = first.blocks if isinstance(first, Cell) else [Paragraph([first])]
        grid[top][left] = Cell(blocks, bottom - top, right - left)
