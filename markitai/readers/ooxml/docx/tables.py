"""Word tables as grids."""

from collections.abc import Callable
from typing import NamedTuple

from markitai.document import Block, Cell, Paragraph
from markitai.readers.ooxml.docx.styles import UNKNOWN, VAL, Styles, shading_colour
from markitai.readers.ooxml.grids import grid_blocks
from markitai.readers.ooxml.names import FALSE, W, attribute, child, children, integer
from markitai.readers.ooxml.package import Element

_ROW, _CELL, _CELL_PROPERTIES = W + "tr", W + "tc", W + "tcPr"
_SPAN, _MERGE_DOWN, _MERGE_ACROSS, _SHADING = W + "gridSpan", W + "vMerge", W + "hMerge", W + "shd"
_ROW_PROPERTIES, _CELL_DELETED = W + "trPr", W + "cellDel"
_WRAPPERS = {W + "sdt", W + "sdtContent", W + "customXml", W + "ins", W + "moveTo"}
_WIDEST = 256  # columns for one cell; Word allows a table 63

type _Placed = tuple[list[str | Cell], int, Cell]  # a cell with its row and column


class _CellSettings(NamedTuple):
    span: int = 1
    merge_down: str = ""  # "restart", "continue" or none
    merge_across: str = ""  # the old way to span, cell by cell
    shading: str = ""
    is_deleted: bool = False


_PLAIN = _CellSettings()


class Tables:
    def __init__(
        self, styles: Styles, read_cell: Callable[[list[Element], str], list[Block]]
    ) -> None:
        self._styles, self._read_cell = styles, read_cell
        self._folded_settings: dict[str | None, _CellSettings] = {}

    def blocks(self, table: Element, background: str) -> list[Block]:
        background = self._background(child(table, W + "tblPr")) or background
        grid: list[list[str | Cell]] = []
        above: dict[int, Cell] = {}  # by column, the cells that the next row may continue
        merged: list[_Placed] = []
        repeated_rows = 0
        for row in _members(table, _ROW):
            cells: list[str | Cell] = []
            if settings := _row_settings(row):
                if W + "del" in settings:
                    continue
                if settings.get(W + "tblHeader", "0") not in FALSE and repeated_rows == len(grid):
                    repeated_rows += 1
                cells += [""] * min(integer(settings.get(W + "gridBefore")), _WIDEST)
            above = self._read_row(row, cells, above, merged, background)
            grid.append(cells)
        for cells, column, cell in merged:
            cells[column] = cell if cell.blocks else ""
        return grid_blocks(grid, repeated_rows)

    def _read_row(
        self,
        row: Element,
        cells: list[str | Cell],
        above: dict[int, Cell],
        merged: list[_Placed],
        background: str,
    ) -> dict[int, Cell]:
        merging: dict[int, Cell] = {}
        started: Cell | None = None
        for element in _members(row, _CELL):
            content, settings = children(element), _PLAIN
            if content and content[0].tag == _CELL_PROPERTIES:
                properties = content.pop(0)
                settings = self._folded_settings.get(properties.text) or self._settings(properties)
            if settings is _PLAIN:
                cells.append(_simplest(self._read_cell(content, background)))
                continue
            span, down, across, shading, is_deleted = settings
            blocks = [] if is_deleted else self._read_cell(content, shading or background)
            column = len(cells)
            cells += [""] * span
            if down == "continue" and column in above:
                cell = merging[column] = above[column]
                cell.rowspan += 1
                cell.blocks += blocks
            elif across == "continue" and started:
                started.colspan += span
                started.blocks += blocks
            elif span > 1 or down or across:
                merged.append((cells, column, cell := Cell(blocks, 1, span)))
                started = cell if across else None
                if down:
                    merging[column] = cell
            else:
                cells[column] = _simplest(blocks)
        return merging

    def _settings(self, properties: Element) -> _CellSettings:
        key, found = properties.text, _PLAIN
        for setting in children(self._styles.folded.get(key, properties)):
            tag = setting.tag
            if tag == _SPAN:
                found = found._replace(span=min(max(integer(setting.get(VAL)), 1), _WIDEST))
            elif tag == _MERGE_DOWN:
                found = found._replace(merge_down=setting.get(VAL) or "continue")
            elif tag == _MERGE_ACROSS:
                found = found._replace(merge_across=setting.get(VAL) or "continue")
            elif tag == _SHADING:
                found = found._replace(shading=shading_colour(setting))
            elif tag == _CELL_DELETED:
                found = found._replace(is_deleted=True)
        if key in self._styles.folded:
            self._folded_settings[key] = found
        return found

    def _background(self, properties: Element | None) -> str:
        # Which cells a style shades depends on many conditions, so its tables hide no colour.
        if self._styles.shades_table(attribute(child(properties, W + "tblStyle"), VAL, "\0")):
            return UNKNOWN
        return shading_colour(child(properties, _SHADING))


def _members(parent: Element, wanted: str) -> list[Element]:
    members = []
    for element in children(parent):
        if (tag := element.tag) == wanted:
            members.append(element)
        elif tag in _WRAPPERS:
            members += _members(element, wanted)
    return members


def _row_settings(row: Element) -> dict[str, str]:
    for element in children(row)[:2]:
        if element.tag == _ROW_PROPERTIES:
            return {setting.tag: setting.get(VAL, "") for setting in children(element)}
    return {}


def _simplest(blocks: list[Block]) -> str | Cell:
    if len(blocks) == 1 and type(only := blocks[0]) is Paragraph and len(only.inlines) == 1:
        text = only.inlines[0]
        if type(text) is str:
            return text
    return Cell(blocks) if blocks else ""
