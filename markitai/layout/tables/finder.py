"""Tries the regions of a page that may be tables, the best marked first."""

from markitai.layout.page import Box, FoundTable, Line, Page
from markitai.layout.tables.aligned import aligned_regions, grown
from markitai.layout.tables.cells import to_table
from markitai.layout.tables.drawing import read_drawing
from markitai.layout.tables.grid import Grid, build_grid
from markitai.layout.tables.lookalikes import lookalike
from markitai.layout.tables.pieces import Cutter, lines_within
from markitai.layout.tables.ruled import lattices, stacks


class Finder:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.free = [line for line in page.lines if line.runs and line.text]
        self.found: list[tuple[Grid, list[Line]]] = []
        self._drawing = read_drawing(page)
        self._cutter = Cutter(page)

    def search(self) -> None:
        drawing = self._drawing
        if drawing.across:
            boxes = list(lattices(drawing, self.free)) if drawing.down else []
            for box in boxes:
                self._try_ruled(box, [other for other in boxes if other is not box], lattice=True)
            for box in stacks(drawing, self.free) if self.free else ():
                self._try_ruled(box, [], lattice=False)
        for box in aligned_regions(self.free, [grid.box for grid, _ in self.found]):
            self.take(box)

    def _try_ruled(self, box: Box, others: list[Box], *, lattice: bool) -> None:
        inside = lines_within(self.free, box)
        if len(inside) < 2:
            return
        if not (lattice and self._is_closed(box) and len(inside) > 8):
            claimed = {id(line) for other in others for line in lines_within(self.free, other)}
            wider = grown(box, inside, [line for line in self.free if id(line) not in claimed])
            if wider != box and self.take(wider, lattice=lattice):
                return
        self.take(box, lattice=lattice)

    def _is_closed(self, box: Box) -> bool:
        return any(
            abs(at - box[0]) < 3 and end - start > 0.5 * (box[3] - box[1])
            for at, start, end in self._drawing.down
        )

    def take(self, box: Box, *, lattice: bool = False) -> bool:
        """Read the free text in a box as a table, if it is one."""
        lines = lines_within(self.free, box)
        if any(_overlap(grid.box, box) for grid, _ in self.found):
            return False
        drawing = self._drawing.within(box)
        rows = self._cutter.rows(lines, drawing.down, ruled=lattice)
        if not rows:
            return False
        grid = build_grid(box, rows, drawing)
        if lookalike(grid):
            return False
        self.found.append((grid, lines))
        taken = set(map(id, lines))
        self.free = [line for line in self.free if id(line) not in taken]
        return True

    def tables(self) -> list[FoundTable]:
        tables = [FoundTable(g.box, to_table(g), g.edges, lines) for g, lines in self.found]
        return sorted(tables, key=lambda table: table.box[1])


def _overlap(a: Box, b: Box) -> bool:
    return min(a[2], b[2]) - max(a[0], b[0]) > 5 and min(a[3], b[3]) - max(a[1], b[1]) > 5
