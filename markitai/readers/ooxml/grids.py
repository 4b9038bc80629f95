"""How many rows head a table."""

from markitai.document import Cell

_MOST_HEADER_ROWS = 3


def header_row_count(grid: list[list[str | Cell]], declared: int = 0) -> int:
    """A label across some columns, beside one merged down, has more labels under it."""
    merged = [cell for cell in grid[0] if isinstance(cell, Cell)]
    groups_columns = any(cell.colspan > 1 and cell.rowspan == 1 for cell in merged)
    count = max(declared, max(cell.rowspan for cell in merged) if groups_columns else 1)
    return count if count <= min(_MOST_HEADER_ROWS, len(grid) - 1) else 1
