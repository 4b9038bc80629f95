"""From the grid that a document or slide draws to the table that it means."""

from itertools import accumulate, compress, zip_longest

from markitai.document import Block, Cell, Heading, Paragraph, Table

type Grid = list[list[str | Cell]]

_MOST_HEADER_ROWS = 3


def grid_blocks(grid: Grid, declared_header_rows: int = 0) -> list[Block]:
    """Empty cells are "". A grid that only frames other content gives that content."""
    grid = _without_empty_lines(grid)
    if not grid:
        return []
    if _is_frame(grid):
        cells = (cell for row in grid for cell in row if cell)
        contents = (
            cell.blocks if isinstance(cell, Cell) else [Paragraph([cell])] for cell in cells
        )
        return [block for blocks in contents for block in blocks]
    if caption := _caption(grid):
        return caption + grid_blocks(grid[1:], declared_header_rows - 1)
    return [Table(grid, _header_row_count(grid, declared_header_rows))]


def _without_empty_lines(grid: Grid) -> Grid:
    """Spacer rows, and the columns that exist only because rows are divided differently."""
    rows, columns = list(map(any, grid)), list(map(any, zip_longest(*grid)))
    if all(rows) and all(columns):
        return grid
    rows_before, columns_before = [0, *accumulate(rows)], [0, *accumulate(columns)]
    for y, row in enumerate(grid):
        for x, cell in enumerate(row):
            if isinstance(cell, Cell):
                cell.rowspan = rows_before[min(y + cell.rowspan, len(rows))] - rows_before[y]
                cell.colspan = (
                    columns_before[min(x + cell.colspan, len(columns))] - columns_before[x]
                )
    return [list(compress(row, columns)) for row in compress(grid, rows)]


def _is_frame(grid: Grid) -> bool:
    """One cell, or a page layout: its rows are no records, and it holds tables or headings."""
    filled = [sum(map(bool, row)) for row in grid[:50]]
    if filled == [1]:
        return True
    if sum(count > 1 for count in filled) > 1:
        return False
    inner = (
        block for row in grid for cell in row if isinstance(cell, Cell) for block in cell.blocks
    )
    return any(isinstance(block, Table | Heading) for block in inner)


def _caption(grid: Grid) -> list[Block]:
    """A first row across the whole table is its title, unless later rows head sections alike."""
    width = max(map(len, grid))
    banners = (
        isinstance(cell, Cell) and cell.colspan == width and cell.rowspan == 1
        for cell in (row[0] for row in grid[:-1])
    )
    first = grid[0][0]
    is_title = len(grid) > 2 and width > 1 and next(banners) and not any(banners)
    return first.blocks if is_title and isinstance(first, Cell) else []


def _header_row_count(grid: Grid, declared: int) -> int:
    """A label across some columns, beside one merged down, has more labels under it."""
    merged = [cell for cell in grid[0] if isinstance(cell, Cell)]
    groups_columns = any(cell.colspan > 1 and cell.rowspan == 1 for cell in merged)
    count = max(declared, max(cell.rowspan for cell in merged) if groups_columns else 1)
    return count if count <= min(_MOST_HEADER_ROWS, len(grid) - 1) else 1
