"""A region of a page as rows, columns and merged cells."""

import math
from dataclasses import dataclass, field
from itertools import pairwise, takewhile

from markitai.layout.page import Box
from markitai.layout.tables.columns import find_columns, find_walls
from markitai.layout.tables.drawing import Drawing, Rule
from markitai.layout.tables.pieces import YEAR, Piece, TextRow
from markitai.layout.tables.rows import Band, in_bands, split_bands

_MOST_HEADER_ROWS = 4


@dataclass(slots=True, eq=False)
class Area:
    """One cell; its bounds are inclusive."""

    top: int
    bottom: int
    first: int
    last: int
    pieces: list[Piece] = field(default_factory=list)

    @property
    def text(self) -> str:
        return " ".join(piece.text for piece in self.pieces)


@dataclass(slots=True)
class Grid:
    box: Box
    drawing: Drawing
    text_rows: list[TextRow]
    walls: list[float]
    edges: list[float]  # of the columns, the outer two included
    bands: list[Band]  # one for each row
    cells: list[list[Area]]  # a merged cell is at every place that it covers
    header_rows: int = 1

    @property
    def width(self) -> int:
        return len(self.edges) - 1

    def merge(self, top: int, bottom: int, first: int, last: int) -> None:
        """Make one cell of a block of places, unless that would cut another cell."""
        areas = dict.fromkeys(
            area for row in self.cells[top : bottom + 1] for area in row[first : last + 1]
        )
        if any(a.top < top or a.bottom > bottom or a.first < first or a.last > last for a in areas):
            return
        merged = Area(top, bottom, first, last, [piece for a in areas for piece in a.pieces])
        for row in self.cells[top : bottom + 1]:
            row[first : last + 1] = [merged] * (last - first + 1)


def build_grid(
    box: Box, rows: list[TextRow], drawing: Drawing, proposed_edges: list[float]
) -> Grid:
    walls = find_walls(rows, drawing.down, box[0], box[2])
    edges = [box[0], *find_columns(rows, walls), box[2]]
    width = len(edges) - 1
    blank_width = 0.9 * (box[2] - box[0]) if walls else math.inf
    bands = in_bands(rows, drawing.across, blank_width=blank_width)
    bands = split_bands(bands, edges, len(walls), proposed_edges)
    cells = [_row_of_cells(number, band, width) for number, band in enumerate(bands)]
    grid = Grid(box, drawing, rows, walls, edges, bands, cells)
    if walls:
        _merge_where_walls_stop(grid)
    _widen_group_headings(grid)
    _merge_where_rules_stop(grid)
    grid.header_rows = _count_header_rows(grid)
    _merge_header_lines(grid)
    return grid


def _row_of_cells(number: int, band: Band, width: int) -> list[Area]:
    cells = [Area(number, number, column, column) for column in range(width)]
    for row in band.rows:
        for piece in row:
            area = cells[piece.first]
            while area.last < piece.last:
                taken = cells[area.last + 1]
                area.pieces += taken.pieces
                cells[taken.first : taken.last + 1] = [area] * (taken.last - taken.first + 1)
                area.last = taken.last
            area.pieces.append(piece)
    return cells


def _covers(rules: list[Rule], place: float) -> bool:
    return any(start <= place <= end for _, start, end in rules)


def _merge_where_walls_stop(grid: Grid) -> None:
    walls = {
        column: [rule for rule in grid.drawing.down if -1 <= rule[0] - edge < 8]
        for column, edge in enumerate(grid.edges)
        if edge in grid.walls
    }
    top, bottom = grid.text_rows[0][0].middle, grid.text_rows[-1][0].middle
    broken = {
        column: rules
        for column, rules in walls.items()
        if not any(start <= top and bottom <= end for _, start, end in rules)
    }
    for number, band in enumerate(grid.bands):
        if not band.rows:
            continue
        level = (band.rows[0][0].middle + band.rows[-1][0].middle) / 2
        missing = {column for column, rules in broken.items() if not _covers(rules, level)}
        if not missing and (number >= _MOST_HEADER_ROWS or len(walls) == grid.width - 1):
            continue
        stops = [0, *(column for column in walls if column not in missing), grid.width]
        for first, stop in pairwise(stops):
            filled = {area for area in grid.cells[number][first:stop] if area.pieces}
            # Among unruled columns a lone value is just that, but a lone heading heads them all.
            open_wall = any(first < column < stop for column in missing)
            heading = number == 0 and first > 0
            if stop - first > 1 and len(filled) <= 1 and (open_wall or heading):
                grid.merge(number, number, first, stop - 1)


def _column_extents(grid: Grid, start: int) -> list[tuple[float, float]]:
    """How far the text of each column reaches in the rows from `start` on."""
    extents = []
    for column, (left, right) in enumerate(pairwise(grid.edges)):
        pieces = [
            piece
            for row in grid.cells[start : start + 12]
            for piece in row[column].pieces
            if piece.first == piece.last
        ]
        extents.append(
            (min(p.left for p in pieces), max(p.right for p in pieces)) if pieces else (left, right)
        )
    return extents


def _widen_group_headings(grid: Grid) -> None:
    """A heading covers the columns that its short rule does, or that it is centred above."""
    if len(grid.walls) == grid.width - 1:
        return
    sparse = takewhile(
        lambda row: not all(area.pieces and area.first == area.last for area in row[1:]),
        grid.cells[: min(_MOST_HEADER_ROWS - 1, len(grid.cells) - 2)],
    )
    for number, row in reversed(list(enumerate(sparse))):
        extents = _column_extents(grid, number + 1)
        for area in dict.fromkeys(row[1:]):
            if not area.pieces or area.first == 0 or (number and _holds_data(row)):
                continue
            first, last = area.first, area.last
            while first > 1 and not row[first - 1].pieces:
                first -= 1
            while last + 1 < grid.width and not row[last + 1].pieces:
                last += 1
            centre = (min(p.left for p in area.pieces) + max(p.right for p in area.pieces)) / 2
            reach = [
                column
                for _, start, end in grid.bands[number + 1].rules
                if start <= centre <= end
                for column, (left, right) in enumerate(extents)
                if start <= (left + right) / 2 <= end
            ]
            if reach and first <= reach[0] <= area.first and area.last <= reach[-1] <= last:
                grid.merge(number, number, reach[0], reach[-1])
                continue
            tolerance = area.pieces[0].size
            below = grid.cells[number + 1]
            centred = [
                (b - a, a, b)
                for a in range(first, area.first + 1)
                for b in range(area.last, last + 1)
                if abs((extents[a][0] + extents[b][1]) / 2 - centre) < tolerance
                and all(cell.pieces for cell in below[a : b + 1])
                and (area.last > area.first or _is_alone_above(row, area))
                and _leaves_room(row, area, a, b, first, last)
            ]
            if centred:
                grid.merge(number, number, *max(centred)[1:])


def _holds_data(row: list[Area]) -> bool:
    texts = [area.text for area in row[1:] if area.pieces and area.pieces[0].is_number]
    return bool(row[0].pieces) and any(not YEAR.match(text) for text in texts)


def _is_alone_above(row: list[Area], area: Area) -> bool:
    """Headings of groups leave most of their row empty; wrapped headings of columns need not."""
    return 2 * len({cell for cell in row[1:] if cell.pieces}) <= len(row) - 1


def _leaves_room(row: list[Area], area: Area, a: int, b: int, first: int, last: int) -> bool:
    """Empty places between this heading and the next are shared with it."""
    return last == len(row) - 1 or b - area.last <= (last - area.last + 1) // 2


def _merge_where_rules_stop(grid: Grid) -> None:
    for number, band in enumerate(grid.bands):
        rules = band.rules
        if not number or not rules:
            continue
        if any(start < grid.edges[0] + 8 and end > grid.edges[-1] - 8 for _, start, end in rules):
            continue
        for area in dict.fromkeys(grid.cells[number]):
            above = grid.cells[number - 1][area.first]
            left, right = grid.edges[area.first], grid.edges[area.last + 1]
            if (above.first, above.last) != (area.first, area.last) or any(
                min(end, right) - max(start, left) > 0.3 * (right - left) for _, start, end in rules
            ):
                continue
            if _is_one_cell(grid, above, area):
                grid.merge(above.top, number, area.first, area.last)


def _is_one_cell(grid: Grid, above: Area, below: Area) -> bool:
    if not above.pieces or not below.pieces:
        # The short rule above a sum merges nothing.
        labels = below.first == 0 or len(grid.walls) == grid.width - 1
        ruled = sum(1 for band in grid.bands if band.rules) > 0.7 * len(grid.bands)
        return labels and ruled and not any(piece.is_number for piece in below.pieces[1:])
    last, first = above.pieces[-1], below.pieces[0]
    if last.is_number and first.is_number:
        return False
    row_pitch = first.middle - last.middle
    beside = [p for row in grid.bands[below.top].rows for p in row if p.first > below.last]
    in_step = any(abs(p.middle - first.middle) < 1 for p in beside)
    return (
        not in_step
        or first.text[0].islower()
        or (bool(grid.walls) and row_pitch < 1.3 * first.size)
    )


def _count_header_rows(grid: Grid) -> int:
    count = 1
    while count < min(_MOST_HEADER_ROWS, len(grid.cells) - 1):
        row, below = grid.cells[count - 1], grid.cells[count]
        heads_group = any(
            area.pieces
            and len({cell for cell in below[area.first : area.last + 1] if cell.pieces}) > 1
            for area in row
            if area.last > area.first and area.last - area.first < grid.width - 1
        )
        if not heads_group:
            break
        count += 1
    return count


def _merge_header_lines(grid: Grid) -> None:
    """A heading beside those of a group runs through all rows of the header."""
    for number in range(1, grid.header_rows):
        for area in dict.fromkeys(grid.cells[number]):
            above = grid.cells[number - 1][area.first]
            centre = (grid.edges[area.first] + grid.edges[area.last + 1]) / 2
            if (
                above is not area
                and (above.first, above.last) == (area.first, area.last)
                and not _covers(grid.bands[number].rules, centre)
            ):
                grid.merge(above.top, area.bottom, area.first, area.last)
