"""Excel 2003's XML workbook, which many systems export under the name .xls."""

from xml.etree.ElementTree import Element, fromstring

from markitai.context import Context
from markitai.document import Document
from markitai.readers.sheets import HIDDEN_ROW, Area, Comment, Sheet, pick_sheets, sheet_blocks

_SS = "{urn:schemas-microsoft-com:office:spreadsheet}"
_LAST_COLUMN = 16384


def read_workbook(text: str, context: Context) -> Document | None:
    """None if the XML is not a workbook. The caller has checked it for bombs."""
    worksheets = fromstring(text).findall(f"{_SS}Worksheet")
    if not worksheets:
        return None
    names = [sheet.get(f"{_SS}Name", f"Sheet{n}") for n, sheet in enumerate(worksheets, 1)]
    document = Document()
    for position in pick_sheets(names, context):
        sheet = Sheet(names[position], position + 1)
        sheet.hidden = "Hidden" in worksheets[position].findtext(
            "{*}WorksheetOptions/{*}Visible", ""
        )
        index = -1
        for row in worksheets[position].iter(f"{_SS}Row"):
            context.tick()
            index = max(index + 1, _number(row, "Index") - 1)
            flags = HIDDEN_ROW if _number(row, "Hidden") else 0
            sheet.lines.append((index, _cells(row, index, sheet), flags))
        document.blocks += sheet_blocks(sheet)
    return document


def _cells(row: Element, index: int, sheet: Sheet) -> list[str]:
    cells: list[str] = []
    column = 0
    for cell in row.iterfind(f"{_SS}Cell"):
        column = min(max(column, _number(cell, "Index") - 1), _LAST_COLUMN)
        if value := _value(cell.find(f"{_SS}Data")):
            cells += [*[""] * (column - len(cells)), value]
        across, down = _number(cell, "MergeAcross"), _number(cell, "MergeDown")
        if across or down:
            sheet.merges.append(Area(index, column, index + down, column + across))
        if address := cell.get(f"{_SS}HRef"):
            sheet.links[index, column] = address
        for comment in cell.iterfind(f"{_SS}Comment"):
            words = "".join(comment.itertext())
            sheet.comments.append(Comment(index, column, comment.get(f"{_SS}Author", ""), words))
        column += across + 1
    return cells


def _value(data: Element | None) -> str:
    if data is None:
        return ""
    text = "".join(data.itertext()).strip()
    match data.get(f"{_SS}Type"):
        case "Boolean":
            return "TRUE" if text == "1" else "FALSE"
        case "DateTime":  # a time alone is stored on the day before the calendar starts
            moment = text.removesuffix(".000").removesuffix("T00:00:00")
            return moment.removeprefix("1899-12-31T").replace("T", " ")
    return text


def _number(element: Element, name: str) -> int:
    value = element.get(_SS + name, "")
    return int(value) if value.isdecimal() and len(value) < 8 else 0
