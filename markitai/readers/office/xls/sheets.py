"""A workbook's sheets, each read when first needed: a chart may plot the cells of any."""

import struct
from bisect import bisect_left
from functools import cache

from markitai.context import Context
from markitai.document import Block, Row, Table
from markitai.readers.office.compound import u16
from markitai.readers.office.xls.charts import Chart
from markitai.readers.office.xls.records import substream
from markitai.readers.office.xls.sheet import SheetReader
from markitai.readers.office.xls.workbook import Workbook
from markitai.readers.sheets import Area, Sheet, sheet_blocks
from markitai.readers.sheets.model import Line
from markitai.readers.sheets.number_formats import formatter

_MOST_PLOTTED_CELLS = 1_000_000  # in all charts; they only repeat what the sheets hold
_GRAPH_NUMBER, _GRAPH_TEXT, _GRAPH_SHEET = 0x0003, 0x0204, 0x8000
_GRAPH_SIDE = 4000


class Sheets:
    def __init__(self, book: Workbook, context: Context) -> None:
        self.book, self.context = book, context
        self._reader = cache(self._read)
        self._room = _MOST_PLOTTED_CELLS

    def _read(self, index: int) -> SheetReader:
        self.context.tick()
        name, offset, hidden = self.book.sheets[index]
        reader = SheetReader(self.book, Sheet(name, index + 1, hidden=hidden), self.context)
        reader.read(offset)
        return reader

    def blocks(self, index: int) -> list[Block]:
        reader = self._reader(index)
        reader.drawings.place(self._cells)
        return sheet_blocks(reader.sheet)

    def embedded_blocks(self) -> list[Block]:
        """What the workbook shows as an object in another document."""
        book = self.book
        index = book.active_sheet if book.active_sheet < len(book.sheets) else 0
        if u16(book.stream, book.sheets[index].offset + 6) == _GRAPH_SHEET:
            return self._graph(book.sheets[index].offset)
        reader = self._reader(index)
        if (shown := book.shown_area) and not reader.drawings.is_chart_sheet:
            reader.sheet.lines = [
                (row, [""] * shown.left + cells[shown.left : shown.right + 1], flags)
                for row, cells, flags in self._lines(index, shown)
            ]
        return self.blocks(index)[2:]

    def _lines(self, index: int, area: Area) -> list[Line]:
        lines = self._reader(index).lines if index < len(self.book.sheets) else []
        first, stop = (
            bisect_left(lines, n, key=lambda line: line[0]) for n in (area.top, area.bottom + 1)
        )
        return lines[first:stop]

    def _cells(self, index: int, area: Area) -> list[list[str]]:
        height, width = area.bottom - area.top + 1, area.right - area.left + 1
        if not 0 < height * width <= self._room or height < 0:
            return []
        self._room -= height * width
        filled = {row: cells for row, cells, _ in self._lines(index, area)}
        rows = (
            filled.get(row, [])[area.left : area.right + 1]
            for row in range(area.top, area.bottom + 1)
        )
        return [row + [""] * (width - len(row)) for row in rows]

    def _graph(self, offset: int) -> list[Block]:
        """Microsoft Graph keeps a bare grid of data with its chart: [MS-OGRAPH]."""
        chart, cells = Chart(self.book), {}
        for kind, data, _ in substream(self.book.stream, offset):
            if kind == _GRAPH_NUMBER:
                cells[u16(data), u16(data, 2)] = formatter("General")(
                    *struct.unpack_from("<d", data, 7)
                )
            elif kind == _GRAPH_TEXT:
                cells[u16(data), u16(data, 2)] = self.book.text(data, 7, 1)
            else:
                chart.add(kind, data)
        rows, columns = (sorted({place[axis] for place in cells})[:_GRAPH_SIDE] for axis in (0, 1))
        grid: list[Row] = [[cells.get((row, column), "") for column in columns] for row in rows]
        return [*chart.titles(), Table(grid)] if grid else chart.titles()
