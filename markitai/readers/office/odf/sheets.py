"""An OpenDocument spreadsheet. Each cell stores the text that it displays."""

from markitai.document import BOLD, Block, Cell, Span, cell_text, plain_text
from markitai.readers.office.flow import UNKNOWN
from markitai.readers.office.grid import MOST_COLUMNS, CellStyle, Grid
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
from markitai.readers.sheets import Area, Comment, Sheet, pick_sheets, sheet_blocks

_VALUES = [OFFICE + f"{kind}value" for kind in ("string-", "date-", "time-", "boolean-", "")]
_REPEATED, _STYLE_NAME = TABLE + "number-columns-repeated", TABLE + "style-name"
_SPANS = (TABLE + "number-rows-spanned", TABLE + "number-columns-spanned")
_PLAIN, _BOLD = CellStyle(str), CellStyle(str, bold=True)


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
            if cells := self._row(row, index):
                self.reader.count_repeats((cells[-1][0] + 1) * max(repeats - 1, 0))
                for copy in range(index, index + repeats):
                    if _is_hidden(row):
                        self.grid.hidden_rows.add(copy)
                    for column_index, text, cell_style in cells:
                        self.grid.put(copy, column_index, text, cell_style)
                    self.grid.rows_are_complete()
            index += repeats
        return self.grid.finish()

    def _row(self, row: Element, index: int) -> list[tuple[int, str, CellStyle]]:
        cells: list[tuple[int, str, CellStyle]] = []
        column = 0
        for cell in row.iterchildren(*CELLS):
            attributes = dict(cell.items())
            repeats = count(cell.get(_REPEATED)) if _REPEATED in attributes else 1
            if column < MOST_COLUMNS and (len(cell) or OFFICE + "value-type" in attributes):
                name = attributes.get(_STYLE_NAME) or self.column_styles.get(column)
                look = self.reader.styles.look(self.look, "table-cell", name)
                if (text := self._cell(cell, look, index, column)) and cell.tag == CELLS[0]:
                    style = _BOLD if look.style & BOLD else _PLAIN
                    cells.append((column, text, style))
                    if repeats > 1:
                        copies = range(column + 1, min(column + repeats, MOST_COLUMNS))
                        self.reader.count_repeats(len(copies))
                        cells += ((copy, text, style) for copy in copies)
                if _SPANS[0] in attributes or _SPANS[1] in attributes:
                    down, across = (count(cell.get(span)) or 1 for span in _SPANS)
                    area = Area(
                        index, column, index + down - 1, min(column + across, MOST_COLUMNS) - 1
                    )
                    self.sheet.merges.append(area)
            column += repeats
        return cells

    def _cell(self, cell: Element, look: Look, row: int, column: int) -> str:
        lines: list[str] = []
        for child in cell:
            if child.tag == P and not len(child) and not look.invisible:
                lines.append(child.text or "")
            elif child.tag == P:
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
        return next(filter(None, map(cell.get, _VALUES)), "")  # as some libraries write cells
