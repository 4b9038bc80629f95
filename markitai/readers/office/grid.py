"""What the xls, xlsb and ods readers share: cells as they arrive, gathered into a sheet's lines."""

import struct
from collections.abc import Callable
from typing import NamedTuple

from markitai.context import Context
from markitai.readers.nested import count_unpacked
from markitai.readers.ooxml.visibility import LARGEST_UNREADABLE, warn_invisible
from markitai.readers.sheets import BOLD_ROW, HIDDEN_ROW, Area, Sheet
from markitai.readers.sheets.model import Line, spool_lines, unpacked_size
from markitai.readers.sheets.number_formats import formatter

ERRORS = {
    0x00: "#NULL!", 0x07: "#DIV/0!", 0x0F: "#VALUE!", 0x17: "#REF!", 0x1D: "#NAME?",
    0x24: "#NUM!", 0x2A: "#N/A",
}  # fmt: skip
BOOLEANS = ("FALSE", "TRUE")
MOST_COLUMNS = 16_384
_CELLS_PER_CHUNK = 100_000
_MOST_LINKED_CELLS = 1000
_DOUBLE = struct.Struct("<d")


class CellStyle(NamedTuple):
    display: Callable[[float], str]
    bold: bool = False
    blends_in: bool = False  # white on white, unless something else paints the cell
    invisible: bool = False


def cell_style(code: str, from_1904: bool, font: tuple[int, int], *, blends_in: bool) -> CellStyle:
    """`font` is a height in twips and a weight."""
    shows_nothing = code == ";;;"
    is_tiny = 0 < font[0] <= 20 * LARGEST_UNREADABLE
    return CellStyle(formatter(code, from_1904), font[1] > 500, blends_in, shows_nothing or is_tiny)


def packed_number(packed: int) -> float:
    """An "RK" number: a signed 30-bit integer or the top of a double, perhaps times 100."""
    value: float
    if packed & 2:
        value = packed >> 2
    else:
        value = _DOUBLE.unpack((packed >> 2 << 34).to_bytes(8, "little", signed=True))[0]
    return value / 100 if packed & 1 else value


class Grid:
    def __init__(self, sheet: Sheet, context: Context) -> None:
        self.sheet, self.context = sheet, context
        self.hidden_rows: set[int] = set()
        # Conditional formats and table styles paint cells that their own style leaves white.
        self.is_painted = False
        self._rows: dict[int, list[str]] = {}
        self._plain_rows: set[int] = set()
        self._held = 0
        self._has_invisible = False

    def put(self, row: int, column: int, text: str, style: CellStyle) -> None:
        if not text or text.isspace() or column >= MOST_COLUMNS:
            return
        if style.invisible or (style.blends_in and not self.is_painted):
            self._has_invisible = True
            return
        if (cells := self._rows.get(row)) is None:
            cells = self._rows[row] = []
        if column == len(cells):
            cells.append(text)
        else:
            self._held += column
            cells += [""] * (column + 1 - len(cells))
            cells[column] = text
        self._held += 1
        if not style.bold:
            self._plain_rows.add(row)

    def put_row(self, row: int, cells: list[str], *, bold: bool) -> None:
        self._rows[row] = cells
        self._held += len(cells)
        if not bold:
            self._plain_rows.add(row)

    def link(self, area: Area, address: str) -> None:
        columns = range(area.left, area.right + 1)[:_MOST_LINKED_CELLS]
        rows = range(area.top, area.bottom + 1)[: _MOST_LINKED_CELLS // (len(columns) or 1)]
        if address:
            self.sheet.links |= {(row, column): address for row in rows for column in columns}

    def rows_are_complete(self) -> None:
        """No earlier row will get more cells, so those of a large sheet can go to disk."""
        if self._held > _CELLS_PER_CHUNK:
            self.context.tick()
            lines = self._take_lines()
            count_unpacked(f"Sheet {self.sheet.name}", unpacked_size(lines), self.context)
            self.sheet.lines.append(spool_lines(lines, self.context.scratch() / "grid"))

    def finish(self) -> Sheet:
        if self._has_invisible:
            warn_invisible(self.context, f"sheet {self.sheet.name}")
        self.sheet.lines += self._take_lines()
        return self.sheet

    def _take_lines(self) -> list[Line]:
        hidden, plain = self.hidden_rows, self._plain_rows
        lines = [
            (row, cells, HIDDEN_ROW * (row in hidden) | BOLD_ROW * (row not in plain))
            for row, cells in sorted(self._rows.items())
        ]
        self._rows, self._plain_rows, self._held = {}, set(), 0
        return lines
