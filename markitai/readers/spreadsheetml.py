"""Excel 2003's XML workbook, which many systems export under the name .xls."""

import re
from xml.etree.ElementTree import Element, fromstring

from markitai.context import Context
from markitai.document import Document
from markitai.readers.sheets import HIDDEN_ROW, Area, Comment, Sheet, pick_sheets, sheet_blocks
from markitai.readers.sheets.number_formats import formatter

_SS = "{urn:schemas-microsoft-com:office:spreadsheet}"
_LAST_COLUMN = 16384
_NAMED_FORMATS = {
    "General Number": "General", "Fixed": "0.00", "Standard": "#,##0.00", "Percent": "0.00%",
    "Scientific": "0.00E+00", "Currency": "#,##0.00", "Euro Currency": "€#,##0.00",
    "Yes/No": '"Yes";"Yes";"No"', "True/False": '"True";"True";"False"',
    "On/Off": '"On";"On";"Off"', "General Date": "yyyy-mm-dd hh:mm",
    **dict.fromkeys(("Short Date", "Medium Date", "Long Date"), "yyyy-mm-dd"),
    **dict.fromkeys(("Short Time", "Medium Time", "Long Time"), "hh:mm:ss"),
}  # fmt: skip


def read_workbook(text: str, context: Context) -> Document | None:
    """None if the XML is not a workbook. The caller has checked it for bombs."""
    workbook = fromstring(text)
    worksheets = workbook.findall(f"{_SS}Worksheet")
    if not worksheets:
        return None
    names = [sheet.get(f"{_SS}Name", f"Sheet{n}") for n, sheet in enumerate(worksheets, 1)]
    formats = {
        style.get(f"{_SS}ID"): number_format.get(f"{_SS}Format", "")
        for style in workbook.iter(f"{_SS}Style")
        for number_format in style.iterfind(f"{_SS}NumberFormat")
    }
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
            sheet.lines.append((index, _cells(row, index, sheet, formats), flags))
        document.blocks += sheet_blocks(sheet)
    return document


def _cells(row: Element, index: int, sheet: Sheet, formats: dict[str | None, str]) -> list[str]:
    cells: list[str] = []
    column = 0
    for cell in row.iterfind(f"{_SS}Cell"):
        column = min(max(column, _number(cell, "Index") - 1), _LAST_COLUMN)
        if value := _value(cell.find(f"{_SS}Data"), formats.get(cell.get(f"{_SS}StyleID"), "")):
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


def _value(data: Element | None, number_format: str) -> str:
    if data is None:
        return ""
    text = "".join(data.itertext()).strip()
    match data.get(f"{_SS}Type"):
        case "Number" if number_format and re.fullmatch(r"-?\d+(\.\d+)?([Ee][-+]?\d\d?)?", text):
            return formatter(_NAMED_FORMATS.get(number_format, number_format))(float(text))
        case "Boolean":
            return "TRUE" if text == "1" else "FALSE"
        case "DateTime":  # a time alone is stored on the day before the calendar starts
            moment = text.removesuffix(".000").removesuffix("T00:00:00")
            return moment.removeprefix("1899-12-31T").replace("T", " ")
    return text


def _number(element: Element, name: str) -> int:
    value = element.get(_SS + name, "")
    return int(value) if value.isdecimal() and len(value) < 8 else 0
