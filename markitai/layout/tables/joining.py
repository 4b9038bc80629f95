"""Tables that run on from one page to the next."""

from bisect import bisect
from itertools import pairwise
from typing import cast

from markitai.document import BOLD, Cell, PageStart, Paragraph, Row, cell_text
from markitai.layout.page import FoundTable
from markitai.layout.tables.lines import line_rows
from markitai.layout.tables.pieces import NUMBER, YEAR

_MOST_REPEATED_ROWS = 5


def join_across_pages(earlier: FoundTable, later: FoundTable, start: PageStart) -> bool:
    """Append `later` to `earlier` if it continues it, without the header if that is repeated."""
    rows, more = cast(list[Row], earlier.table.rows), cast(list[Row], later.table.rows)
    width = len(rows[0])
    repeated = 0
    for own, other in zip(rows[:_MOST_REPEATED_ROWS], more[:-1], strict=False):
        # Rows of data that happen to equal the first ones are not a header.
        if _letters(own) != _letters(other) or (repeated and _figures(own)):
            break
        repeated += 1
    if repeated:
        more = more[repeated:]
    else:
        places = _places(earlier, later)
        if places is None:
            return False
        if len(places) < width:
            cells = (dict(zip(places, row, strict=True)) for row in more)
            more = [[row.get(column, "") for column in range(width)] for row in cells]
        if _has_own_header(later, more[0], rows[-1]):
            return False
    if _runs_on(rows[-1], more[0]):
        rows[-1] = [_continued(*cells) for cells in zip(rows[-1], more[0], strict=True)]
        more = more[1:]
    earlier.table.page_starts[len(rows) - (not more)] = start
    rows += more
    return True


def _letters(row: Row) -> list[str]:
    return ["".join(cell_text(cell).split()) for cell in row]


def _figures(row: Row) -> set[int]:
    texts = enumerate(map(cell_text, row))
    return {column for column, text in texts if NUMBER.fullmatch(text) and not YEAR.match(text)}


def _places(earlier: FoundTable, later: FoundTable) -> list[int] | None:
    """The earlier table's column for each of the later one, which may lack those that are blank."""
    own, other = earlier.columns, later.columns
    # By width first, because facing pages have different margins.
    if len(own) == len(other) and all(
        abs((b - a) - (d - c)) < max(6, 0.1 * (b - a))
        for (a, b), (c, d) in zip(pairwise(own), pairwise(other), strict=True)
    ):
        return list(range(len(own) - 1))
    if len(other) > len(own):
        return None
    for shift in 0, own[0] - other[0]:
        found: list[list[int]] = [[] for _ in other[1:]]
        for line in later.lines:
            left, right = line.box[0] + 2, line.box[2] - 2
            column = bisect(other[1:-1], left)
            if column == bisect(other[1:-1], right):
                found[column] += (bisect(own[1:-1], edge + shift) for edge in (left, right))
        places = [max(set(column), key=column.count, default=-1) for column in found]
        agreed = sum(column.count(place) for column, place in zip(found, places, strict=True))
        if agreed > 0.9 * sum(map(len, found)) and all(a < b for a, b in pairwise([-1, *places])):
            return places
    return None


def _has_own_header(later: FoundTable, first: Row, last: Row) -> bool:
    """Whether `first` is words where the row before had figures, or bold above plain rows."""
    texts = _letters(first)
    figures = _figures(last)
    if figures and all(texts[column] for column in figures) and not _figures(first):
        return True
    bold = [all(line.runs[0].style & BOLD for line in row) for row in line_rows(later.lines)[:6]]
    return bold[0] and not all(bold) and all(texts[1:]) and not _figures(first)


def _runs_on(last: Row, first: Row) -> bool:
    """Whether the page ended in the middle of a row."""
    pairs = [(cell_text(a), cell_text(b)) for a, b in zip(last, first, strict=True) if b]
    return (
        not first[0]
        and not _figures(first)
        and all(before for before, _ in pairs)
        and any(after[:1].islower() and " " in before for before, after in pairs)
    )


def _continued(before: str | Cell, after: str | Cell) -> str | Cell:
    if not after:
        return before
    if isinstance(before, str) and isinstance(after, str):
        return f"{before} {after}"
    head, tail = (
        [cell] if isinstance(cell, str) else cast(Paragraph, cell.blocks[0]).inlines
        for cell in (before, after)
    )
    return Cell([Paragraph([*head, " ", *tail])])
