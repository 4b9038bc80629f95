"""A grid as the rows of a GFM table, which has no merged cells and one header row."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice

from markitai.document import Cell, Row, Table
from markitai.writers.escaping import SPECIAL

# A merged cell's text is repeated in the rows below it unless that would multiply a long text.
_LONGEST_REPEATED = 300


def table_lines(
    table: Table, write_cell: Callable[[str | Cell], str], *, obsidian: bool
) -> Iterator[tuple[int, str]]:
    """Each line with the number of the row it starts at. The first has the header and its rule."""
    width = table.width or max(map(len, table.rows), default=0)
    rows = enumerate(table.rows)
    first = next((entry for entry in rows if any(entry[1])), None)
    if first is None:
        return
    needs_care = re.compile(f"[{SPECIAL}|\n{'#%=^' * obsidian}]").search
    grid = _Grid(width, write_cell, needs_care)
    stacked = chain([first], islice(rows, max(table.header_rows - first[0] - 1, 0)))
    header = _stack(grid.cells(row, across=True) for _, row in stacked)
    yield first[0], f"| {' | '.join(header)} |\n|{' --- |' * width}"
    hanging = grid.hanging
    for number, row in rows:
        try:
            joined = "".join(row)  # type: ignore[arg-type]
        except TypeError:  # it has a Cell; testing each value would double a big sheet's time
            joined = "|"
        if hanging or len(row) != width or needs_care(joined):
            row = grid.cells(row, across=False)
        yield number, f"| {' | '.join(row)} |"  # type: ignore[arg-type]


def join_cell_lines(markdown: str) -> str:
    if "\n" in markdown:
        return "<br>".join(filter(None, map(str.strip, markdown.split("\n"))))
    return markdown.strip()


class _Grid:
    def __init__(
        self,
        width: int,
        write_cell: Callable[[str | Cell], str],
        needs_care: Callable[[str], object],
    ) -> None:
        self._width, self._write_cell, self._needs_care = width, write_cell, needs_care
        self.hanging: dict[int, tuple[str, int]] = {}  # column -> merged text, rows left

    def cells(self, row: Row, *, across: bool) -> list[str]:
        texts = [
            cell if isinstance(cell, str) and not self._needs_care(cell) else self._text(cell)
            for cell in row
        ]
        texts += [""] * (self._width - len(texts))
        for column, (text, left) in list(self.hanging.items()):
            texts[column] = texts[column] or text
            if left > 1:
                self.hanging[column] = text, left - 1
            else:
                del self.hanging[column]
        for column, cell in enumerate(row):
            if isinstance(cell, Cell):
                text = texts[column]
                if across:
                    for covered in range(column + 1, min(column + cell.colspan, self._width)):
                        texts[covered] = texts[covered] or text
                if cell.rowspan > 1 and len(text) <= _LONGEST_REPEATED:
                    self.hanging[column] = text, cell.rowspan - 1
        return texts

    def _text(self, cell: str | Cell) -> str:
        return self._write_cell(cell).replace("|", "\\|")


def _stack(rows: Iterable[Sequence[str]]) -> list[str]:
    return ["<br>".join(dict.fromkeys(filter(None, column))) for column in zip(*rows, strict=False)]
