"""Tables that run on from one page to the next."""

from itertools import pairwise
from typing import cast

from markitai.document import PageStart, Row, cell_text
from markitai.layout.page import FoundTable

_MOST_REPEATED_ROWS = 5


def join_across_pages(earlier: FoundTable, later: FoundTable, start: PageStart) -> bool:
    """Append `later` to `earlier` if it continues it, without the header if that is repeated."""
    rows, more = cast(list[Row], earlier.table.rows), cast(list[Row], later.table.rows)
    if len(rows[0]) != len(more[0]):
        return False
    repeated = 0
    for own, other in zip(rows[:_MOST_REPEATED_ROWS], more[:-1], strict=False):
        if _texts(own) != _texts(other):
            break
        repeated += 1
    if not repeated and not _same_columns(earlier.columns, later.columns):
        return False
    earlier.table.page_starts[len(rows)] = start
    rows += more[repeated:]
    return True


def _texts(row: Row) -> list[str]:
    return ["".join(cell_text(cell).split()) for cell in row]


def _same_columns(earlier: list[float], later: list[float]) -> bool:
    """By width, because facing pages have different margins."""
    return all(
        abs((b - a) - (d - c)) < max(6, 0.25 * (b - a))
        for (a, b), (c, d) in zip(pairwise(earlier), pairwise(later), strict=False)
    )
