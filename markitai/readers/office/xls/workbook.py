"""What a workbook's sheets share: strings, styles, pictures and the list of sheets."""

import struct
from functools import cache
from typing import NamedTuple

from markitai.errors import damaged
from markitai.readers.office import art
from markitai.readers.office.codepages import CHARSET_PAGES, codec
from markitai.readers.office.compound import u16, u32
from markitai.readers.office.grid import CellStyle, cell_style
from markitai.readers.office.xls.records import STARTS, characters, continued_strings, substream
from markitai.readers.sheets import Area
from markitai.readers.sheets.number_formats import BUILT_IN

_PASSWORD, _CODE_PAGE, _DATES_FROM_1904, _PALETTE = 0x002F, 0x0042, 0x0022, 0x0092
_SHEET, _STRINGS, _DRAWINGS = 0x0085, 0x00FC, 0x00EB
_FONTS, _FORMATS, _STYLES = (0x0031, 0x0231), (0x001E, 0x041E), (0x0043, 0x0243, 0x0443, 0x00E0)
_LINKS, _LINKED_BOOK, _WINDOW, _SHOWN_AREA = 0x0017, 0x01AE, 0x003D, 0x00DE
_GLOBALS, _MACRO_MODULE = 0x0005, 6


class SheetEntry(NamedTuple):
    name: str
    offset: int
    hidden: bool


class Workbook:
    def __init__(self, stream: bytes, name: str) -> None:
        self.stream = stream
        if len(stream) < 8 or u16(stream) not in STARTS:
            raise damaged(name, "it does not begin as a workbook does")
        self.version = STARTS[u16(stream)]
        if self.version == 8 and u16(stream, 4) == 0x0500:
            self.version = 5
        self.encrypted = self.from_1904 = False
        self.encoding = "cp1252"
        self.sheets: list[SheetEntry] = []
        self.strings: list[str] = []
        self.pictures: list[art.Record] = []
        self.linked_sheets: dict[int, int] = {}  # from how a formula names one to its position
        self.active_sheet = 0
        self.shown_area: Area | None = None  # when embedded in another document
        self._formats: dict[int, str] = {}
        self._fonts: list[bytes] = []
        self._styles: list[bytes] = []
        self._whites = {1, 9}  # places in the palette
        self._read()
        if self.version < 5 or u16(stream, 6) != _GLOBALS:  # the file is one sheet
            self.sheets = [SheetEntry("Sheet1", 0, False)]
        self.style = cache(self._style)

    def text(self, data: bytes, offset: int, length_bytes: int = 2) -> str:
        count = int.from_bytes(data[offset : (offset := offset + length_bytes)], "little")
        if self.version == 8:
            return characters(data, offset, count)
        return data[offset : offset + count].decode(self.encoding, "replace")

    def _read(self) -> None:
        drawings, is_own = bytearray(), list[bool]()
        for kind, data, more in substream(self.stream, 0):
            if kind in _STYLES:
                self._styles.append(data)
            elif kind in _FONTS:
                self._fonts.append(data.ljust(14, b"\0"))
                if len(self._fonts) == 1 and self.encoding == "cp1252" and self.version == 5:
                    self.encoding = codec(CHARSET_PAGES.get(self._fonts[0][12], 1252))
            elif kind in _FORMATS:
                number = u16(data) if self.version >= 5 else len(self._formats)
                offset = 2 if self.version >= 4 else 0
                self._formats[number] = self.text(data, offset, 2 if self.version == 8 else 1)
            elif kind == _SHEET and data[5] != _MACRO_MODULE:
                self.sheets.append(SheetEntry(self.text(data, 6, 1), u32(data), bool(data[4] & 3)))
            elif kind == _STRINGS:
                self.strings = continued_strings([data, *more], 8)
            elif kind == _DRAWINGS:
                drawings += b"".join([data, *more])
            elif kind == _CODE_PAGE and u16(data) != 1200:
                self.encoding = codec(u16(data))
            elif kind == _DATES_FROM_1904:
                self.from_1904 = bool(u16(data))
            elif kind == _PALETTE:
                colours = (data[at : at + 3] for at in range(2, len(data), 4))
                self._whites = {1} | {n for n, rgb in enumerate(colours, 8) if rgb == b"\xff" * 3}
            elif kind == _LINKS and self.version == 8:
                links = struct.iter_unpack("<HHH", data[2 : 2 + (len(data) - 2) // 6 * 6])
                self.linked_sheets = {
                    index: sheet
                    for index, (book, sheet, _) in enumerate(links)
                    if is_own[book:][:1] == [True]
                }
            elif kind == _LINKED_BOOK:
                is_own.append(data[2:4] == b"\x01\x04")
            elif kind == _WINDOW and len(data) >= 12:
                self.active_sheet = u16(data, 10)
            elif kind == _SHOWN_AREA:
                self.shown_area = Area(u16(data, 2), data[6], u16(data, 4), data[7])
            elif kind == _PASSWORD:
                self.encrypted = True
                return
        self.pictures = art.record_at(bytes(drawings), 0).child(art.BLIP_STORE).children()

    def has_white_style(self) -> bool:
        return any(self.style(index).blends_in for index in range(len(self._styles)))

    def _style(self, index: int) -> CellStyle:
        data = b"".join(self._styles[index : index + 1]).ljust(20, b"\0")
        if self.version < 5:
            number, font = data[2] & 0x3F if self.version == 2 else data[1], bytes(8)
        else:
            place = u16(data) - (u16(data) > 4)  # there is no font 4
            number, font = u16(data, 2), b"".join(self._fonts[place : place + 1]) or bytes(8)
        pattern, fill = (data[17] >> 2, data[18]) if self.version == 8 else (data[10] & 63, data[8])
        on_white = not pattern or (pattern == 1 and fill & 0x7F in self._whites)
        blends_in = on_white and u16(font, 4) in self._whites
        code = self._formats.get(number) or BUILT_IN.get(number, "General")
        return cell_style(code, self.from_1904, (u16(font), u16(font, 6)), blends_in=blends_in)
