"""Tables as doc and RTF store them: cells end one by one, and each row then states its shape."""

from bisect import bisect_left
from dataclasses import dataclass, field
from typing import NamedTuple

from markitai.document import Block, Cell
from markitai.readers.office.flow import Flow
from markitai.readers.ooxml.grids import grid_blocks

_SAME_EDGE = 100  # twips
_DEEPEST = 16
_MOST_COLUMNS = 128  # Word allows 63


class CellShape(NamedTuple):
    left: int
    right: int
    joins_left: bool = False
    joins_above: bool = False


class _Row(NamedTuple):
    cells: list[list[Block]]
    shapes: list[CellShape]
    is_header: bool


@dataclass(slots=True)
class _OpenTable:
    rows: list[_Row] = field(default_factory=list)
    cells: list[list[Block]] = field(default_factory=list)
    flow: Flow = field(default_factory=Flow)


class Story:
    """A run of paragraphs, such as the body or a footnote. Depth 0 is outside any table."""

    def __init__(self) -> None:
        self._body = Flow()
        self._open: list[_OpenTable] = []

    def flow(self, depth: int) -> Flow:
        if depth != len(self._open):
            depth = min(max(depth, 0), _DEEPEST)
            while len(self._open) > depth:
                self._close()
            self._open += (_OpenTable() for _ in range(depth - len(self._open)))
        return self._open[-1].flow if self._open else self._body

    def column(self) -> int:
        """The place in its row of the outermost table's next cell."""
        return len(self._open[0].cells) if self._open else 0

    def end_cell(self, depth: int) -> None:
        blocks = self.flow(max(depth, 1)).blocks
        self._open[-1].cells.append(blocks)
        self._open[-1].flow = Flow()

    def end_row(self, depth: int, shapes: list[CellShape], *, is_header: bool) -> None:
        if self.flow(max(depth, 1)).blocks:
            self.end_cell(depth)
        table = self._open[-1]
        if any(table.cells):
            table.rows.append(_Row(table.cells, shapes, is_header))
        table.cells = []

    def finish(self, *, is_body: bool) -> list[Block]:
        return self.flow(0).as_body() if is_body else self.flow(0).blocks

    def _close(self) -> None:
        table = self._open.pop()
        if any(table.cells):
            table.rows.append(_Row(table.cells, [], False))
        outer = self._open[-1].flow if self._open else self._body
        outer.blocks += _table(table.rows) + table.flow.blocks


def _table(rows: list[_Row]) -> list[Block]:
    edges = _column_edges(rows)
    grid: list[list[str | Cell]] = []
    above: dict[int, Cell] = {}
    for cells, shapes, _ in rows:
        line: list[str | Cell] = []
        current: dict[int, Cell] = {}
        previous = None
        for index, blocks in enumerate(cells):
            shape = shapes[index] if index < len(shapes) else CellShape(0, 0)
            start = max(bisect_left(edges, shape.left - _SAME_EDGE), len(line))
            span = max(bisect_left(edges, shape.right - _SAME_EDGE) - start, 1)
            line += [""] * (start + span - len(line))
            if shape.joins_left and previous:
                previous.blocks += blocks
                previous.colspan += span if previous.rowspan == 1 else 0
            elif shape.joins_above and start in above:
                previous = current[start] = above[start]
                previous.rowspan += 1
                previous.blocks += blocks
            else:
                previous = current[start] = line[start] = Cell(blocks, colspan=span)
        grid.append(line)
        above = current
    headers = next((index for index, row in enumerate(rows) if not row.is_header), 1)
    filled = [[cell if type(cell) is Cell and cell.blocks else "" for cell in row] for row in grid]
    return grid_blocks(filled, headers)


def _column_edges(rows: list[_Row]) -> list[int]:
    """Where columns start. None if rows have equally many cells, however uneven their edges."""
    if len({len(row.cells) for row in rows}) == 1:
        return []
    edges: list[int] = []
    for left in sorted({shape.left for row in rows for shape in row.shapes[: len(row.cells)]}):
        if not edges or left - edges[-1] > _SAME_EDGE:
            edges.append(left)
    return edges if len(edges) <= _MOST_COLUMNS else []
