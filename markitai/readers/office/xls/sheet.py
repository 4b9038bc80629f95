"""One sheet's records: cells, merges and links."""

import struct

from markitai.context import Context
from markitai.readers.office.compound import u16, u32, utf16
from markitai.readers.office.grid import BOOLEANS, ERRORS, CellStyle, Grid, packed_number
from markitai.readers.office.xls.drawings import Drawings
from markitai.readers.office.xls.records import STARTS, continued_strings, substream
from markitai.readers.office.xls.workbook import Workbook
from markitai.readers.sheets import Area, Sheet
from markitai.readers.sheets.margins import margin_texts
from markitai.readers.sheets.model import Chunk

_SHARED_TEXT, _NUMBER, _PACKED, _PACKED_RUN, _TRUTH = 0x00FD, 0x0203, 0x027E, 0x00BD, 0x0205
_TEXTS, _FORMULAS, _FORMULA_TEXTS = (0x0204, 0x00D6), (0x0006, 0x0206, 0x0406), (0x0207, 0x0007)
_ROW, _COLUMNS, _MERGES, _LINK = 0x0208, 0x007D, 0x00E5, 0x01B8
_MARGINS = (0x0014, 0x0015)
_PAINTS = (0x01B0, 0x0879, 0x0872, 0x0878, 0x00E9)  # conditional formats, tables, a backdrop
_OLD_INTEGER, _OLD_CELLS, _CHART = 0x0002, range(0x0002, 0x0007), 0x0020
_URL_MONIKER, _FILE_MONIKER = b"\xe0\xc9\xea\x79", b"\x03\x03\x00\x00"
_SHARED_CELL, _NUMBER_CELL, _PACKED_CELL = map(struct.Struct, ("<HHHI", "<HHHd", "<HHHi"))


class SheetReader:
    def __init__(self, book: Workbook, sheet: Sheet, context: Context) -> None:
        self.book, self.sheet = book, sheet
        self.grid = Grid(sheet, context)
        self.drawings = Drawings(book, sheet, context)
        self._awaiting_text: tuple[int, int, CellStyle] | None = None

    def read(self, offset: int) -> None:
        book, put, style_of = self.book, self.grid.put, self.book.style
        strings = book.strings
        if book.has_white_style():
            self.grid.is_painted = any(r[0] in _PAINTS for r in substream(book.stream, offset))
        records = substream(book.stream, offset)
        for kind, data, more in records:
            if kind == _SHARED_TEXT:
                row, column, index, number = _SHARED_CELL.unpack_from(data)
                text, style = strings[number] if number < len(strings) else "", style_of(index)
            elif kind == _NUMBER:
                row, column, index, value = _NUMBER_CELL.unpack_from(data)
                text = (style := style_of(index)).display(value)
            elif kind == _PACKED:
                row, column, index, number = _PACKED_CELL.unpack_from(data)
                text = (style := style_of(index)).display(packed_number(number))
            else:
                if kind in STARTS and data[2:4] == _CHART.to_bytes(2, "little"):
                    self.drawings.read_chart(records)
                else:
                    self._other(kind, data, more)
                continue
            put(row, column, text, style)
        self.lines = [line for line in self.grid.finish().lines if not isinstance(line, Chunk)]

    def _other(self, kind: int, data: bytes, more: list[bytes]) -> None:
        book = self.book
        if kind == _ROW:
            if data[12] & 0x20:
                self.grid.hidden_rows.add(u16(data))
        elif kind == _PACKED_RUN:
            cells = struct.iter_unpack("<Hi", data[4 : 4 + (len(data) - 4) // 6 * 6])
            row = u16(data)
            for column, (index, number) in enumerate(cells, u16(data, 2)):
                style = book.style(index)
                self.grid.put(row, column, style.display(packed_number(number)), style)
        elif book.version == 2 and kind in _OLD_CELLS:
            self._cell(*_from_excel_2(kind, data), more)
        elif kind in _FORMULAS or kind in _TEXTS or kind == _TRUTH:
            self._cell(kind, data, more)
        elif kind in _FORMULA_TEXTS and self._awaiting_text:
            row, column, style = self._awaiting_text
            data = data[:1] + b"\0" + data[1:] if book.version == 2 else data
            self.grid.put(row, column, self._text(data, 0, more), style)
            self._awaiting_text = None
        elif kind == _COLUMNS and data[8] & 1:
            self.sheet.hidden_columns.update(range(u16(data), min(u16(data, 2), 255) + 1))
        elif kind in _MARGINS and data:
            self.sheet.margins += margin_texts(book.text(data, 0, 2 if book.version == 8 else 1))
        elif kind == _MERGES:
            self.sheet.merges += (_area(data, at) for at in range(2, len(data) - 7, 8))
        elif kind == _LINK:
            self.grid.link(_area(data, 0), _address(data[28:]))
        else:
            self.drawings.add(kind, data, more)

    def _cell(self, kind: int, data: bytes, more: list[bytes]) -> None:
        row, column, style = u16(data), u16(data, 2), self.book.style(u16(data, 4))
        if kind in _TEXTS:
            text = self._text(data, 6, more)
        elif kind == _TRUTH:
            text = ERRORS.get(data[6], "") if data[7] else BOOLEANS[bool(data[6])]
        elif data[12:14] != b"\xff\xff":
            text = style.display(_NUMBER_CELL.unpack_from(data)[3])
        else:  # a formula whose value is no number
            text = {1: BOOLEANS[bool(data[8])], 2: ERRORS.get(data[8], "")}.get(data[6], "")
            self._awaiting_text = None if data[6] else (row, column, style)
        self.grid.put(row, column, text, style)

    def _text(self, data: bytes, offset: int, more: list[bytes]) -> str:
        if more and self.book.version == 8:
            return "".join(continued_strings([data, *more], offset)[:1])
        return self.book.text(data, offset)


def _from_excel_2(kind: int, data: bytes) -> tuple[int, bytes]:
    """The same cell as later versions store it."""
    head, value = data[:4] + bytes((data[4] & 0x3F, 0)), data[7:]
    if kind == _OLD_INTEGER:
        return _NUMBER, head + struct.pack("<d", u16(value))
    if kind == 0x0004:
        return _TEXTS[0], head + value[:1] + b"\0" + value[1:]
    return kind | 0x0200, head + value


def _area(data: bytes, offset: int) -> Area:
    top, bottom, left, right = struct.unpack_from("<4H", data, offset)
    return Area(top, left, bottom, right)


def _address(link: bytes) -> str:
    """From a hyperlink object, [MS-OSHARED] 2.3.7.1. Empty for a place within the workbook."""
    flags, position = u32(link), 4

    def take(width: int) -> bytes:
        nonlocal position
        start = position + 4
        position = start + width * u32(link, position)
        return link[start:position]

    def take_text(width: int = 2) -> str:
        return utf16(take(width)).partition("\0")[0]

    for skipped in (0x10, 0x80):  # the text shown and the target frame
        if flags & skipped:
            take(2)
    if not flags & 1:
        return ""
    moniker = link[position : position + 4]
    if flags & 0x100:
        address = take_text()
    elif moniker == _URL_MONIKER:
        position += 16
        address = take_text(1)
    elif moniker == _FILE_MONIKER:
        parents, position = "../" * min(u16(link, position + 16), 32), position + 18
        path = take(1).decode("cp1252", "replace").rstrip("\0")
        position += 24
        address = parents + (utf16(take(1)[6:]) or path).replace("\\", "/")
    else:
        return ""
    return f"{address}#{take_text()}" if flags & 8 else address
