"""Tables of data, told apart from tables that only lay a page out."""

from collections.abc import Callable

from markitai.document import Block, Cell, Paragraph, Table
from markitai.readers.html.dom import Node, attribute, integer

_WIDEST_SPAN = 1000  # as in the HTML standard
_LONG_CELL = 1000  # characters


def rows_of(table: Node) -> list[list[Node]]:
    """The cells of each row in the order shown, which puts the head first and the foot last."""
    order = {"thead": 0, "tbody": 1, "tfoot": 2}
    groups = sorted((n for n in table.iter() if n.tag in order), key=lambda n: order[n.tag or ""])
    rows = (
        [cell for cell in row.iter() if cell.tag in ("td", "th")]
        for group in groups
        for row in group.iter()
    )
    return [row for row in rows if row]


def is_layout(table: Node, rows: list[list[Node]]) -> bool:
    if attribute(table, "role") in ("presentation", "none"):
        return True
    if any(cell.tag == "th" for row in rows[:3] for cell in row) or _is_in_head(rows[0]):
        return False
    if len(rows) == 1 or max(map(len, rows)) == 1:
        return True
    if table.css_first("h1, h2, h3, pre, blockquote") is not None:
        return True
    inner = table.css("table")[1:]
    is_regular = len({len(row) for row in rows}) == 1 and len(rows) > 2
    if inner and (not is_regular or len(inner) >= len(rows)):
        return True
    return not is_regular and any(len(c.text(strip=True)) > _LONG_CELL for r in rows for c in r)


def read_table(rows: list[list[Node]], read: Callable[[Node], list[Block]]) -> Table | None:
    grid: list[list[str | Cell]] = []
    covered_until: dict[int, int] = {}  # by column, the first row that is free again
    header_rows = 0
    for y, cells in enumerate(rows):
        row: list[str | Cell] = []
        for cell in cells:
            while covered_until.get(len(row), 0) > y:
                row.append("")
            attributes = cell.attributes
            across = min(integer(attributes.get("colspan"), 1), _WIDEST_SPAN) or 1
            down = min(integer(attributes.get("rowspan"), 1) or len(rows), len(rows) - y)
            if len(cells) == 1 and grid:  # "colspan=99" only means the whole width
                across = min(across, max(len(grid[0]) - len(row), 1))
            if down > 1:
                covered_until.update(dict.fromkeys(range(len(row), len(row) + across), y + down))
            row.append(_cell(read(cell), down, across))
            row += [""] * (across - 1)
        if any(row) or any(end > y for end in covered_until.values()):
            header_rows += header_rows == len(grid) and _is_header(cells)
            grid.append(row)
    if not grid:
        return None
    return Table(grid, header_rows if header_rows < len(grid) else 1)


def _cell(blocks: list[Block], down: int, across: int) -> str | Cell:
    if down == across == 1:
        match blocks:
            case []:
                return ""
            case [Paragraph([str(text)])]:
                return text
    return Cell(blocks, down, across)


def _is_in_head(cells: list[Node]) -> bool:
    row = cells[0].parent
    return row is not None and row.parent is not None and row.parent.tag == "thead"


def _is_header(cells: list[Node]) -> bool:
    if _is_in_head(cells):
        return True
    # The corner above a column of row headings is often an empty data cell.
    return cells[-1].tag == "th" and all(c.tag == "th" or not c.text(strip=True) for c in cells)
