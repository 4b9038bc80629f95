"""Tries the regions of a page that may be tables, the best marked first."""

from collections.abc import Sequence
from itertools import islice

from markitai.layout.boxes import area, bounds, grown, overlap
from markitai.layout.page import Box, FoundTable, Line, Page
from markitai.layout.tables.aligned import aligned_regions, with_cells_beside, with_further_rows
from markitai.layout.tables.cells import to_table, vocabulary_of
from markitai.layout.tables.charts import is_on_scale
from markitai.layout.tables.cutting import Cutter
from markitai.layout.tables.drawing import TOUCH, joined, read_drawing
from markitai.layout.tables.grid import Grid, build_grid
from markitai.layout.tables.lines import (
    caption_of,
    is_typed_rule,
    lines_within,
)
from markitai.layout.tables.lookalikes import lookalike
from markitai.layout.tables.pieces import NUMBER
from markitai.layout.tables.proposals import (
    Proposal,
    holds_several,
    row_edges_in,
    trimmed,
    with_proposed_rows,
)
from markitai.layout.tables.ruled import MOST_REGIONS, lattices, stacks
from markitai.layout.tables.screening import Setting, is_plainly_no_table
from markitai.layout.tables.stacking import stacked_tables
from markitai.layout.tables.typewriting import retyped, typed_rules

_MOST_STACKED = 12  # a region with more parts is scattered text, and each costs a pass


class Finder:
    def __init__(self, page: Page, proposed: Sequence[Proposal], pictures: Sequence[Box]) -> None:
        self._page, self._proposals = page, proposed
        self._charts = list(pictures)
        backdrop = 0.6 * page.width * page.height  # a scan, or a slide's background
        self._pictures = [figure.box for figure in page.figures if area(figure.box) < backdrop]
        self._found: list[tuple[Grid, list[Line]]] = []
        self._drawing = read_drawing(page)
        self._cutter = Cutter(page)
        self._free = [line for line in page.lines if line.upright and line.runs and line.text]
        self._origins: dict[int, Line] = {}  # of the cells of typewritten lines, by their ids
        self._cells = retyped(self._free, self._cutter)
        if self._cells:
            self._use_typed_cells()
        self._proposed = list(
            trimmed([box for box, _ in proposed], self._free, self._drawing.across)
        )

    def _use_typed_cells(self) -> None:
        typed = [line for line in self._free if id(line) in self._cells]
        self._origins = {id(cell): line for line in typed for cell in self._cells[id(line)]}
        self._free = [cell for line in self._free for cell in self._cells.get(id(line), [line])]
        self._drawing.across = joined(self._drawing.across + typed_rules(typed))
        self._drawing.drawn = joined(self._drawing.drawn + typed_rules(typed))

    def search(self) -> list[FoundTable]:
        drawing = self._drawing
        if drawing.across:
            boxes = lattices(drawing, self._free) if drawing.down else []
            for box in boxes:
                self._try_ruled(box, boxes, walled=True)
            text = self._free
            if self._cells:
                text = [line for line in text if not is_typed_rule(line.text)]
            for box in islice(stacks(drawing, text), MOST_REGIONS if text else 0):
                if not holds_several(box, self._proposed, self._free):
                    self._try_ruled(grown(box, 1) if self._cells else box, [], walled=False)
        for box in self._proposed:
            self._take(grown(box, 1))
        taken = [grid.box for grid, _ in self._found]
        for box in islice(
            aligned_regions(self._free, drawing.across, taken, self._cutter), MOST_REGIONS
        ):
            self._take(box)
        self._found.sort(key=lambda found: found[0].box[1])
        vocabulary = vocabulary_of(self._page.lines) if self._found else None
        return [to_table(grid, lines, vocabulary) for grid, lines in self._found]

    def _try_ruled(self, box: Box, all_boxes: list[Box], *, walled: bool) -> None:
        inside = lines_within(self._free, box)
        if len(inside) < 2:
            return
        if not (
            walled and len(inside) > 8 and self._has_left_border(box) and not _are_figures(inside)
        ):
            around = grown(box, 200)
            others = [other for other in all_boxes if other != box and overlap(other, around)]
            claimed = {id(line) for other in others for line in lines_within(self._free, other)}
            unclaimed = [line for line in self._free if id(line) not in claimed]
            longer = with_cells_beside(box, inside, unclaimed, self._drawing.across)
            longer = with_further_rows(longer, lines_within(unclaimed, longer), unclaimed)
            longer = with_proposed_rows(longer, self._proposed)
            if longer != box and self._take(longer, walled=walled):
                return
        self._take(box, walled=walled)

    def _has_left_border(self, box: Box) -> bool:
        return any(
            abs(at - box[0]) < TOUCH
            and min(end, box[3]) - max(start, box[1]) > (box[3] - box[1]) / 2
            for at, start, end in self._drawing.down
        )

    def _take(self, box: Box, *, walled: bool = False) -> bool:
        """Read the text in a box as a table, if it is one."""
        if any(overlap(grown(grid.box, -TOUCH), box) for grid, _ in self._found):
            return False
        lines = lines_within(self._free, box)
        if not lines:
            return False
        if self._cells:  # a typewritten line is taken whole or not at all
            lines = [
                cell for line in self._on_page(lines) for cell in self._cells.get(id(line), [line])
            ]
            box = bounds([box, *(line.box for line in lines if id(line) in self._origins)])
        drawing = self._drawing.within(box)
        if rules := typed_rules(lines):
            drawing.across = joined(drawing.across + rules)
        setting = Setting(
            caption_of(box, self._free),
            [picture for picture in self._pictures if overlap(picture, box)],
            vouched=_mostly_in(box, self._proposed),
            in_chart=_mostly_in(box, self._charts) or is_on_scale(box, self._free),
            at_top=box[1] < self._page.height / 6,
        )
        if is_plainly_no_table(box, lines, drawing, setting):
            return False
        lines += self._turned_lines(box)
        rows = self._cutter.rows(lines, drawing.down, walled=walled)
        if not rows:
            return False
        parts = [] if walled else stacked_tables(box, rows, drawing.across)
        if len(parts) <= _MOST_STACKED and sum(map(self._take, parts)):
            return True
        grid = build_grid(box, rows, drawing, row_edges_in(box, self._proposals))
        if verdict := lookalike(grid, setting):
            if verdict == "chart":
                self._charts.append(box)
            return False
        self._found.append((grid, self._on_page(lines)))
        taken = set(map(id, lines))
        self._free = [line for line in self._free if id(line) not in taken]
        return True

    def _on_page(self, lines: list[Line]) -> list[Line]:
        origins = [self._origins.get(id(line), line) for line in lines]
        return list({id(line): line for line in origins}.values())

    def _turned_lines(self, box: Box) -> list[Line]:
        """Headings set sideways, but not a watermark across the table."""
        return [
            line
            for line in lines_within([line for line in self._page.lines if not line.upright], box)
            if line.box[2] - line.box[0] < 2.5 * line.runs[0].size
        ]


def _are_figures(lines: list[Line]) -> bool:
    """Then the labels of their rows and columns may stand outside the rules."""
    return all(NUMBER.fullmatch(line.text) for line in lines[len(lines) // 2 :])


def _mostly_in(box: Box, others: Sequence[Box]) -> bool:
    return sum(overlap(box, other) for other in others) > area(box) / 2
