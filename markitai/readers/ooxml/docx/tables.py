"""Word tables as grids."""

from collections.abc import Callable, Iterator
from typing import TypeAlias

from markitai.document import Block, Cell, Paragraph
from markitai.readers.ooxml.docx.styles import UNKNOWN, VAL, Styles, shading_colour
from markitai.readers.ooxml.grids import grid_blocks
from markitai.readers.ooxml.names import FALSE, W, attribute, child, integer
from markitai.readers.ooxml.package import Element

_ROW, _CELL, _CELL_PROPERTIES = W + "tr", W + "tc", W + "tcPr"
_SPAN, _MERGE_DOWN, _MERGE_ACROSS, _SHADING = W + "gridSpan", W + "vMerge", W + "hMerge", W + "shd"
_CELL_SETTINGS = {_SPAN, _MERGE_DOWN, _MERGE_ACROSS, _SHADING, W + "cellDel"}
_WRAPPERS = {W + "sdt", W + "sdtContent", W + "customXml", W + "ins", W + "moveTo"}
_WIDEST = 256  # columns for one cell; Word allows a table 63

_Placed: TypeAlias = tuple[list[str | Cell], int, Cell]  # a cell with its row and column


def table_blocks(
    table: Element,
    styles: Styles,
    background: str,
    read_cell: Callable[[list[Element], str], list[Block]],
) -> list[Block]:
    background = _table_background(child(table, W + "tblPr"), styles) or background
    grid: list[list[str | Cell]] = []
    above: dict[int, Cell] = {}  # by column, the cells that the next row may continue
    merged: list[_Placed] = []
    repeated_rows = 0
    for row in _members(table, _ROW):
        settings = _row_settings(row)
        if W + "del" in settings:
            continue
        if settings.get(W + "tblHeader", "0") not in FALSE and repeated_rows == len(grid):
            repeated_rows += 1
        cells: list[str | Cell] = [""] * min(integer(settings.get(W + "gridBefore")), _WIDEST)
        above = _read_row(row, cells, above, merged, background, read_cell)
        grid.append(cells)
    for cells, column, cell in merged:
        cells[column] = cell if cell.blocks else ""
    return grid_blocks(grid, repeated_rows)


def _members(parent: Element, tag: str) -> Iterator[Element]:
    for element in parent[:]:
        if element.tag == tag:
            yield element
        elif element.tag in _WRAPPERS:
            yield from _members(element, tag)


def _row_settings(row: Element) -> dict[str, str]:
    for element in row[:2]:
        if element.tag == W + "trPr":
            return {setting.tag: setting.get(VAL, "") for setting in element[:]}
    return {}


def _read_row(
    row: Element,
    cells: list[str | Cell],
    above: dict[int, Cell],
    merged: list[_Placed],
    background: str,
    read_cell: Callable[[list[Element], str], list[Block]],
) -> dict[int, Cell]:
    merging: dict[int, Cell] = {}
    started: Cell | None = None  # merged across in the old way, cell by cell
    for element in _members(row, _CELL):
        content = element[:]
        settings: dict[str, Element] = {}
        if content and content[0].tag == _CELL_PROPERTIES:
            for setting in content.pop(0)[:]:
                if (tag := setting.tag) in _CELL_SETTINGS:
                    settings[tag] = setting
        if not settings:
            cells.append(_simplest(read_cell(content, background)))
            continue
        shading = shading_colour(settings.get(_SHADING)) or background
        blocks = [] if W + "cellDel" in settings else read_cell(content, shading)
        span = min(max(integer(attribute(settings.get(_SPAN), VAL)), 1), _WIDEST)
        column = len(cells)
        cells += [""] * span
        if _continues(settings.get(_MERGE_DOWN)) and column in above:
            cell = merging[column] = above[column]
            cell.rowspan += 1
            cell.blocks += blocks
        elif _continues(settings.get(_MERGE_ACROSS)) and started:
            started.colspan += span
            started.blocks += blocks
        elif span > 1 or _MERGE_DOWN in settings or _MERGE_ACROSS in settings:
            merged.append((cells, column, cell := Cell(blocks, 1, span)))
            started = cell if _MERGE_ACROSS in settings else None
            if _MERGE_DOWN in settings:
                merging[column] = cell
        else:
            cells[column] = _simplest(blocks)
    return merging


def _continues(merge: Element | None) -> bool:
    return merge is not None and merge.get(VAL) != "restart"


def _simplest(blocks: list[Block]) -> str | Cell:
    if len(blocks) == 1 and type(only := blocks[0]) is Paragraph and len(only.inlines) == 1:
        text = only.inlines[0]
        if type(text) is str:
            return text
    return Cell(blocks) if blocks else ""


def _table_background(properties: Element | None, styles: Styles) -> str:
    if properties is None:
        return ""
    chain = styles.chain(attribute(child(properties, W + "tblStyle"), VAL, "\0"))
    # Which cells a style shades depends on many conditions, so its tables hide no colour.
    if any(shading_colour(shading) for style in chain for shading in style.iter(_SHADING)):
        return UNKNOWN
    return shading_colour(child(properties, _SHADING))
