"""A grid as the rows of a GFM table, which has no merged cells and one header row."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice

from markitai.document import Cell, Row, Table
from markitai.writers.escaping import CONTROLS, count_of

# A merged cell's text is repeated in the rows below it unless that would multiply a long text.
_LONGEST_REPEATED = 300
_ROWS_AT_ONCE = 250
_SPECIAL = CONTROLS + b"\n\\`*[]<~|"
# These are common in data, and harmless unless the pattern matches.
_SOMETIMES_SPECIAL = {"$": r"\$(?![0-9])", "&": r"&#?\w+;", "_": r"_(?!(?<=[^\W_]_)[^\W_])"}


def table_lines(
    table: Table, write_cell: Callable[[str | Cell], str], *, obsidian: bool
) -> Iterator[tuple[int, str]]:
    """Lines with the number of the row they start at. The first are the header and its rule."""
    width = table.width or max(map(len, table.rows), default=0)
    rows = iter(table.rows)
    number, first = next((entry for entry in enumerate(rows) if any(entry[1])), (0, None))
    if first is None:
        return
    grid = _Grid(width, write_cell, _SPECIAL + b"#%=^" * obsidian)
    header = list(chain([first], islice(rows, max(table.header_rows - number - 1, 0))))
    stacked = _stack(grid.cells(row, across=True) for row in header)
    yield number, f"| {' | '.join(stacked)} |\n|{' --- |' * width}"
    number += len(header)
    while some := list(islice(rows, 1 if table.page_starts else _ROWS_AT_ONCE)):
        yield number, grid.plain(some) or "\n".join(map(grid.line, some))
        number += len(some)


def join_cell_lines(markdown: str) -> str:
    if "\n" in markdown:
        return "<br>".join(filter(None, map(str.strip, markdown.split("\n"))))
    return markdown.strip()


class _Grid:
    def __init__(self, width: int, write_cell: Callable[[str | Cell], str], special: bytes) -> None:
        self._width, self._write_cell, self._special = width, write_cell, special
        self._hanging: dict[int, tuple[str, int]] = {}  # column -> merged text, rows left

    def plain(self, rows: Sequence[Row]) -> str | None:
        """The rows' lines if they need no escaping, found without looking at each cell."""
        if self._hanging or set(map(len, rows)) != {self._width}:
            return None
        try:
            text = " |\n| ".join(map(" | ".join, rows))  # type: ignore[arg-type]
        except TypeError:  # one has a `Cell`
            return None
        our_own = len(rows) * (self._width + 2) - 3  # bars and newlines
        if count_of(self._special, text) != our_own:
            return None
        for mark, pattern in _SOMETIMES_SPECIAL.items():
            if mark in text and re.search(pattern, text):
                return None
        return f"| {text} |"

    def line(self, row: Row) -> str:
        return self.plain([row]) or f"| {' | '.join(self.cells(row, across=False))} |"

    def cells(self, row: Row, *, across: bool) -> list[str]:
        texts = [self._write_cell(cell).replace("|", "\\|") if cell else "" for cell in row]
        texts += [""] * (self._width - len(texts))
        for column, (text, left) in list(self._hanging.items()):
            texts[column] = texts[column] or text
            if left > 1:
                self._hanging[column] = text, left - 1
            else:
                del self._hanging[column]
        for column, cell in enumerate(row):
            if isinstance(cell, Cell):
                text = texts[column]
                if across:
                    for covered in range(column + 1, min(column + cell.colspan, self._width)):
                        texts[covered] = texts[covered] or text
                if cell.rowspan > 1 and len(text) <= _LONGEST_REPEATED:
                    self._hanging[column] = text, cell.rowspan - 1
        return texts


def _stack(rows: Iterable[Sequence[str]]) -> list[str]:
    return ["<br>".join(dict.fromkeys(filter(None, column))) for column in zip(*rows, strict=False)]
