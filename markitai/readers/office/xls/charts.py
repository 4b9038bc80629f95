"""A chart as its titles and a table of what it plots."""

import struct
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import groupby, zip_longest

from markitai.document import BOLD, Block, Paragraph, Row, Span, Table
from markitai.readers.office.compound import u16
from markitai.readers.office.xls.workbook import Workbook
from markitai.readers.sheets import Area

# From a sheet's position and an area to the text of its cells, row by row.
type Lookup = Callable[[int, Area], list[list[str]]]

_SERIES, _TEXT, _LABEL, _LABEL_OWNER, _SOURCE = 0x1003, 0x100D, 0x1025, 0x1027, 0x1051
_TITLE, _VALUE_AXIS, _CATEGORY_AXIS, _DEPTH_AXIS = 1, 2, 3, 7
_VALUES, _CATEGORIES = 1, 2
_ONE_CELL, _SOME_CELLS = 0x1A, 0x1B  # formula tokens, less their class bits


@dataclass(slots=True)
class _Series:
    name: str = ""
    sources: dict[int, tuple[int, Area]] = field(default_factory=dict)


class Chart:
    def __init__(self, book: Workbook) -> None:
        self._book = book
        self._series: list[_Series] = []
        self._titles: dict[int, str] = {}
        self._label: str | None = None  # None while the records describe a series

    def add(self, kind: int, data: bytes) -> None:
        if kind == _SERIES:
            self._series.append(_Series())
            self._label = None
        elif kind == _LABEL:
            self._label = ""
        elif kind == _TEXT and self._label is None and self._series:
            self._series[-1].name = self._book.text(data, 2, 1)
        elif kind == _TEXT:
            self._label = self._book.text(data, 2, 1)
        elif kind == _LABEL_OWNER and self._label:
            self._titles[u16(data)] = " ".join(self._label.split())
        elif kind == _SOURCE and self._label is None and self._series:
            self._add_source(self._series[-1], data[0], data[8:])

    def _add_source(self, series: _Series, role: int, formula: bytes) -> None:
        if self._book.version < 8 or len(formula) < 7:
            return
        if formula[0] & 0x1F == _SOME_CELLS and len(formula) >= 11:
            link, top, bottom, left, right = struct.unpack_from("<5H", formula, 1)
        elif formula[0] & 0x1F == _ONE_CELL:
            link, top, left = struct.unpack_from("<3H", formula, 1)
            bottom, right = top, left
        else:
            return
        if link in self._book.linked_sheets:
            area = Area(top, left & 0xFF, bottom, right & 0xFF)
            series.sources[role] = self._book.linked_sheets[link], area

    def titles(self) -> list[Block]:
        titles = self._titles
        axes = ", ".join(
            titles[n] for n in (_CATEGORY_AXIS, _VALUE_AXIS, _DEPTH_AXIS) if n in titles
        )
        blocks: list[Block] = [Paragraph([Span(titles[_TITLE], BOLD)])] if _TITLE in titles else []
        return [*blocks, Paragraph([axes])] if axes else blocks

    def blocks(self, lookup: Lookup) -> list[Block]:
        def points(source: tuple[int, Area] | None) -> list[str]:
            grid = lookup(*source) if source else []
            return grid[0] if len(grid) == 1 else [" ".join(filter(None, row)) for row in grid]

        blocks = self.titles()
        plotted = [series for series in self._series if _VALUES in series.sources]
        for source, group in groupby(plotted, lambda series: series.sources.get(_CATEGORIES)):
            columns = [
                [series.name or f"Series {number}", *points(series.sources[_VALUES])]
                for number, series in enumerate(group, 1)
            ]
            if source:
                columns.insert(0, ["Category", *points(source)])
            rows: list[Row] = [list(row) for row in zip_longest(*columns, fillvalue="") if any(row)]
            blocks.append(Table(rows))
        return blocks
