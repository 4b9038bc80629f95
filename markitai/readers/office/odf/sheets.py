"""An OpenDocument spreadsheet. Each cell stores the text that it displays."""

import re
from functools import cache, partial
from typing import cast

from markitai.document import BOLD, Block, Cell, Span, cell_text, plain_text
from markitai.readers.office.flow import UNKNOWN
from markitai.readers.office.grid import MOST_COLUMNS, Grid
from markitai.readers.office.odf.names import (
    CREATOR,
    DRAW,
    OFFICE,
    STYLE,
    TABLE,
    TEXT,
    all_text,
    count,
)
from markitai.readers.office.odf.styles import Look
from markitai.readers.office.odf.text import CELLS, P, TextReader, table_rows
from markitai.readers.ooxml.package import Element
from markitai.readers.sheets import (
    Area,
    Comment,
    Sheet,
    pick_sheets,
    sheet_blocks,
    warn_of_bare_formulas,
)

_VALUES = [OFFICE + f"{kind}value" for kind in ("string-", "date-", "time-", "boolean-", "")]
_REPEATED, _STYLE_NAME = TABLE + "number-columns-repeated", TABLE + "style-name"
_SPANS = (TABLE + "number-rows-spanned", TABLE + "number-columns-spanned")
_VALUE_TYPE, _FORMULA = OFFICE + "value-type", TABLE + "formula"
_REFERENCE = re.compile(r'"[^"]*"|\[([^][]+)\]')
_MERGED = "descendant::t:table-cell[@t:number-rows-spanned or @t:number-columns-spanned]"


def read_sheets(body: Element, shared: Element, reader: TextReader) -> tuple[list[Block], int]:
    tables = body.findall(TABLE + "table")
    names = [table.get(TABLE + "name", f"Sheet{n}") for n, table in enumerate(tables, 1)]
    pages = {page.get(STYLE + "name"): page for page in shared.iter(STYLE + "master-page")}
    blocks: list[Block] = []
    for index in pick_sheets(names, reader.context):
        table = tables[index]
        hidden = reader.styles.is_hidden_sheet(table.get(_STYLE_NAME))
        reader.place = (f"sheet {names[index]}",)
        sheet = Sheet(names[index], index + 1, hidden=hidden)
        style = reader.styles.get("table", table.get(_STYLE_NAME)).properties
        sheet.margins += _margins(pages.get(style.get(STYLE + "master-page-name")))
        blocks += sheet_blocks(_SheetReader(table, sheet, reader).read())
    return blocks, len(tables)


def _margins(page: Element | None) -> list[str]:
    """The printed header and footer, without the lines that give a page, date or name."""
    parts = () if page is None else page.iterchildren(STYLE + "header", STYLE + "footer")
    return [
        text
        for part in parts
        if part.get(STYLE + "display") != "false"
        for line in part.iter(P)
        if all(inner.tag in (P, TEXT + "span", TEXT + "s") for inner in line.iter())
        and (text := all_text(line).strip())
    ]


def _is_hidden(line: Element) -> bool:
    return line.get(TABLE + "visibility", "visible") != "visible"


class _SheetReader:
    def __init__(self, table: Element, sheet: Sheet, reader: TextReader) -> None:
        self.table, self.sheet, self.reader = table, sheet, reader
        self.grid = Grid(sheet, reader.context)
        is_painted = table.find("{*}conditional-formats") is not None
        self.look = Look(paper=UNKNOWN) if is_painted else Look()
        self._look = cache(partial(reader.styles.look, self.look, "table-cell"))
        # Asked once for the sheet, which costs a fraction of asking each cell.
        self._merged = set(cast(list[Element], table.xpath(_MERGED, namespaces={"t": TABLE[1:-1]})))
        self._covered = {
            cell for cell in table.iter(CELLS[1]) if len(cell) or cell.get(_VALUE_TYPE)
        }
        self.column_styles: dict[int, str | None] = {}

    def read(self) -> Sheet:
        index = 0
        for column in self.table.iter(TABLE + "table-column"):
            columns = range(index, min(index + count(column.get(_REPEATED)), MOST_COLUMNS))
            index += len(columns)
            if (style := column.get(TABLE + "default-cell-style-name")) != "Default":
                self.column_styles |= dict.fromkeys(columns, style)
            if _is_hidden(column):
                self.sheet.hidden_columns.update(columns)
        for shape in self.table.iterfind(TABLE + "shapes/*"):
            self.sheet.drawings.append((1 << 31, self.reader.shape(shape, self.look)))
        index = 0
        for row, _ in table_rows(self.table):
            repeats = count(row.get(TABLE + "number-rows-repeated"))
            cells, bold = self._row(row, index)
            if cells:
                self.reader.count_repeats(len(cells) * max(repeats - 1, 0))
                if _is_hidden(row):
                    self.grid.hidden_rows.update(range(index, index + repeats))
                for copy in range(index, index + repeats):
                    self.grid.put_row(copy, cells, bold=bold)
                    self.grid.rows_are_complete()
            index += repeats
        return self.grid.finish()

    def _row(self, row: Element, index: int) -> tuple[list[str], bool]:
        """The text of its cells, and whether all are bold."""
        cells: list[str] = []
        column, bold = 0, BOLD
        for cell in row:
            repeats = count(stated) if (stated := cell.get(_REPEATED)) else 1
            if column < MOST_COLUMNS and (len(cell) or cell.get(_VALUE_TYPE) or cell.get(_FORMULA)):
                look = self._look(cell.get(_STYLE_NAME) or self.column_styles.get(column))
                text = self._cell(cell, look, index, column)
                if text.strip() and cell not in self._covered:
                    if repeats > 1:
                        self.reader.count_repeats(repeats := min(repeats, MOST_COLUMNS - column))
                    if len(cells) < column:
                        cells += [""] * (column - len(cells))
                    cells += [text] * repeats
                    bold &= look.style
                if cell in self._merged:
                    down, across = (count(cell.get(span)) or 1 for span in _SPANS)
                    right = min(column + across, MOST_COLUMNS) - 1
                    self.sheet.merges.append(Area(index, column, index + down - 1, right))
            column += repeats
        return cells, bool(bold)

    def _cell(self, cell: Element, look: Look, row: int, column: int) -> str:
        if len(cell) == 1 and not len(only := cell[0]) and only.text and not look.invisible:
            return only.text
        lines: list[str] = []
        for child in cell:
            if child.tag == P:
                inlines = self.reader.paragraph(child, look).inlines
                lines.append(plain_text(inlines))
                for span in inlines:
                    if type(span) is Span and span.link and not span.link.startswith("#"):
                        self.sheet.links.setdefault((row, column), span.link)
            elif child.tag == OFFICE + "annotation":
                text = cell_text(Cell(self.reader.blocks(child, Look(paper=UNKNOWN))))
                self.sheet.comments.append(Comment(row, column, child.findtext(CREATOR, ""), text))
            elif str(child.tag).startswith(DRAW):
                self.sheet.drawings.append((row, self.reader.shape(child, look)))
        if lines or look.invisible:
            return "\n".join(lines)
        # Some libraries write only the value, or only the formula.
        value = next((found for found in map(cell.get, _VALUES) if found is not None), None)
        if value is None and (formula := cell.get(_FORMULA)):
            warn_of_bare_formulas(self.reader.context, f"sheet {self.sheet.name}")
            return "=" + _REFERENCE.sub(_plain_reference, formula.partition("=")[2])
        return value or ""


def _plain_reference(found: re.Match[str]) -> str:
    """[.A1:.B2] as A1:B2."""
    return found[1].removeprefix(".").replace(":.", ":") if found[1] else found[0]
