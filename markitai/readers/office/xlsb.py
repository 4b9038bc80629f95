"""Excel's binary workbook: the parts of an xlsx, as records. [MS-XLSB]"""

import struct
from collections.abc import Iterable, Iterator

from markitai.context import Context
from markitai.document import Block, Document
from markitai.errors import damaged
from markitai.readers.office.compound import overruns_as_damage, u16, u32, utf16
from markitai.readers.office.grid import (
    BOOLEANS,
    ERRORS,
    MOST_COLUMNS,
    CellStyle,
    Grid,
    cell_style,
    packed_number,
)
from markitai.readers.office.second_try import read_twice
from markitai.readers.ooxml.package import Package
from markitai.readers.ooxml.xlsx.annotations import add_related_parts
from markitai.readers.sheets import Area, Comment, Sheet, pick_sheets, sheet_blocks
from markitai.readers.sheets.margins import margin_texts
from markitai.readers.sheets.number_formats import BUILT_IN, formatter
from markitai.source import Source

_SETTINGS, _SHEET, _STRING = 153, 156, 19
_FONT, _FORMAT, _FILL, _STYLE, _CELL_STYLES_BEGIN = 43, 44, 45, 47, 617
_ROW, _PACKED, _SHARED_TEXT, _RICH_TEXT, _COLUMNS, _MERGE, _LINK = 0, 2, 7, 62, 60, 176, 494
_NUMBERS, _TEXTS, _ERRORS, _TRUTHS = (5, 9), (6, 8), (3, 11), (4, 10)  # typed, or from a formula
_SHORT_CELLS = range(12, 19)  # as kinds 1 to 7, in the column after the last cell
_PAINTS = (461, 1046, 660, 562)  # conditional formats, tables, a backdrop
_MARGINS = 479
_AUTHOR, _COMMENT, _COMMENT_TEXT = 632, 635, 637
_CELL, _DOUBLE, _INTEGER = struct.Struct("<IH"), struct.Struct("<d"), struct.Struct("<i")


def read(source: Source, context: Context) -> Document:
    return read_twice(_read, source, context)


def _read(source: Source, context: Context) -> Document:
    with Package(source, context) as package, overruns_as_damage(source.name):
        book = _Workbook(package, context)
        if not book.sheets:
            raise damaged(source.name, "it lists no sheets")
        blocks: list[Block] = []
        for index in pick_sheets([name for name, _, _ in book.sheets], context):
            name, part, hidden = book.sheets[index]
            blocks += sheet_blocks(book.fill(Sheet(name, index + 1, hidden=hidden), part))
        return Document(blocks, title=package.title(), page_count=len(book.sheets))


def _records(blocks: Iterable[bytes]) -> Iterator[tuple[int, bytes]]:
    """Kind and length are stored seven bits to a byte."""
    data, start = b"", 0
    for block in blocks:
        data, start = data[start:] + block, 0
        size = len(data)
        try:
            while True:
                kind, position = data[start], start + 1
                if kind > 127:
                    kind, position = kind & 127 | data[position] << 7, position + 1
                length, shift = data[position] & 127, 7
                while data[position] > 127 and shift < 28:
                    position += 1
                    length, shift = length | (data[position] & 127) << shift, shift + 7
                if (end := position + 1 + length) > size:
                    break
                yield kind, data[position + 1 : end]
                start = end
        except IndexError:  # the header goes on in the next block
            continue


def _string(data: bytes, offset: int) -> tuple[str, int]:
    """A string and where it ends. A length of -1 stands for none."""
    end = offset + 4 + 2 * max(_INTEGER.unpack_from(data, offset)[0], 0)
    return utf16(data[offset + 4 : end]), end


def _area(data: bytes) -> Area:
    top, bottom, left, right = struct.unpack_from("<4I", data)
    return Area(top, min(left, MOST_COLUMNS), bottom, min(right, MOST_COLUMNS))


def _is_white(colour: bytes) -> bool:
    return colour[0] > 1 and colour[2:7] == b"\0\0\xff\xff\xff"


class _Workbook:
    def __init__(self, package: Package, context: Context) -> None:
        self.package, self.context = package, context
        part = package.main_part("xl/workbook.bin")
        self.sheets: list[tuple[str, str, bool]] = []
        from_1904 = False
        for kind, data in _records([package.read(part)]):
            if kind == _SETTINGS:
                from_1904 = bool(data[0] & 1)
            elif kind == _SHEET:
                # The beta of Excel 2007 had one more number before the relationship.
                identifier, end = _string(
                    data, 8 if data[12:14] != b"\0\0" and data[14:16] != b"\0\0" else 12
                )
                target = package.target(part, identifier) or ""
                self.sheets.append((_string(data, end)[0], target, bool(u32(data))))
        strings = self._related(part, "sharedStrings")
        self.strings = [_string(data, 1)[0] for kind, data in strings if kind == _STRING]
        self.styles = list(_styles(self._related(part, "styles"), from_1904))

    def _related(self, part: str, kind: str) -> Iterator[tuple[int, bytes]]:
        return _records(
            self.package.optional(name) or b"" for name in self.package.related(part, kind)
        )

    def _sheet_records(self, part: str) -> Iterator[tuple[int, bytes]]:
        return _records(self.package.stream(part, 1 << 20) if part in self.package else ())

    def fill(self, sheet: Sheet, part: str) -> Sheet:
        grid = Grid(sheet, self.context)
        if any(style.blends_in for style in self.styles):
            grid.is_painted = any(kind in _PAINTS for kind, _ in self._sheet_records(part))
        styles, plain = dict(enumerate(self.styles)), CellStyle(formatter("General"))
        row, column = 0, -1
        for kind, data in self._sheet_records(part):
            if kind in _SHORT_CELLS:
                kind, data = kind - 11, _INTEGER.pack(column + 1) + data
            if _ROW < kind < 12 or kind == _RICH_TEXT:
                column, index = _CELL.unpack_from(data)
                style = styles.get(index, plain)
                grid.put(row, column, self._value(kind, data, style), style)
            elif kind == _ROW:
                grid.rows_are_complete()
                row, column = u32(data), -1
                if data[11] & 0x10:
                    grid.hidden_rows.add(row)
            elif kind == _COLUMNS and data[16] & 1:
                sheet.hidden_columns.update(range(u32(data), min(u32(data, 4) + 1, MOST_COLUMNS)))
            elif kind == _MARGINS:
                header, end = _string(data, 2)
                sheet.margins += margin_texts(header) + margin_texts(_string(data, end)[0])
            elif kind == _MERGE:
                sheet.merges.append(_area(data))
            elif kind == _LINK:
                identifier, end = _string(data, 16)
                if address := self.package.address(part, identifier):
                    place = _string(data, end)[0]
                    grid.link(_area(data), f"{address}#{place}" if place else address)
        sheet.comments += _comments(self._related(part, "comments"))
        add_related_parts(self.package, part, sheet)
        return grid.finish()

    def _value(self, kind: int, data: bytes, style: CellStyle) -> str:
        if kind == _SHARED_TEXT:
            return self.strings[u32(data, 8)]
        if kind == _PACKED:
            return style.display(packed_number(_INTEGER.unpack_from(data, 8)[0]))
        if kind in _NUMBERS:
            return style.display(_DOUBLE.unpack_from(data, 8)[0])
        if kind in _TEXTS or kind == _RICH_TEXT:
            return _string(data, 8 + (kind == _RICH_TEXT))[0]
        if kind in _TRUTHS:
            return BOOLEANS[bool(data[8])]
        return ERRORS.get(data[8], "") if kind in _ERRORS else ""


def _styles(records: Iterator[tuple[int, bytes]], from_1904: bool) -> Iterator[CellStyle]:
    formats, fonts, bare_fills = dict(BUILT_IN), [], []
    of_cells = False
    for kind, data in records:
        if kind == _FORMAT:
            formats[u16(data)] = _string(data, 2)[0]
        elif kind == _FONT:
            fonts.append(data)
        elif kind == _FILL:
            bare_fills.append(not u32(data) or (u32(data) == 1 and _is_white(data[4:12])))
        elif kind == _CELL_STYLES_BEGIN:
            of_cells = True
        elif kind == _STYLE and of_cells:
            font, on_white = fonts[u16(data, 4)], bare_fills[u16(data, 6)]
            code, blends_in = (
                formats.get(u16(data, 2), "General"),
                on_white and _is_white(font[12:20]),
            )
            yield cell_style(code, from_1904, (u16(font), u16(font, 4)), blends_in=blends_in)


def _comments(records: Iterator[tuple[int, bytes]]) -> Iterator[Comment]:
    authors: list[str] = []
    head = bytes(20)
    for kind, data in records:
        if kind == _AUTHOR:
            authors.append(_string(data, 0)[0])
        elif kind == _COMMENT:
            head = data
        elif kind == _COMMENT_TEXT:
            cell = _area(head[4:])
            yield Comment(
                cell.top, cell.left, "".join(authors[u32(head) :][:1]), _string(data, 1)[0]
            )
