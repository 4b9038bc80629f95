"""OfficeArt, the drawing records that doc, ppt and xls share: [MS-ODRAW]."""

import struct
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from markitai.readers.office.compound import u16, u32, utf16

BLIP_STORE, DRAWING, GROUP, SHAPE, BLIP_ENTRY = 0xF001, 0xF002, 0xF003, 0xF004, 0xF007
GROUP_BOUNDS, SHAPE_HEAD, CLIENT_TEXT, CHILD_ANCHOR, ANCHOR = 0xF009, 0xF00A, 0xF00D, 0xF00F, 0xF010
CLIENT_DATA = 0xF011
_PROPERTY_TABLES = (0xF00B, 0xF121, 0xF122)
_EMF, _WMF, _PICT, _DIB = 0xF01A, 0xF01B, 0xF01C, 0xF01F
_BLIPS = range(0xF018, 0xF118)

# Shape properties.
TEXT_ID, WORD_ART, PICTURE, FILL_TYPE, FILL_COLOUR = 0x80, 0xC0, 0x104, 0x180, 0x181
FILL_FLAGS, DESCRIPTION, TABLE_FLAGS, _GROUP_FLAGS = 0x1BF, 0x381, 0x39F, 0x3BF

_HEADER = struct.Struct("<HHI")
_DEEPEST_GROUP = 64
_LARGEST_METAFILE = 256 << 20


class Record(NamedTuple):
    """PowerPoint's own records have this header too."""

    kind: int
    instance: int
    stream: bytes
    start: int
    end: int

    @property
    def data(self) -> bytes:
        return self.stream[self.start : self.end]

    def children(self, kind: int = 0) -> list[Record]:
        found = records(self.stream, self.start, self.end)
        return [record for record in found if record.kind == kind] if kind else list(found)

    def child(self, *path: int) -> Record:
        """The first record down a path of kinds, or an empty one."""
        stream, start, end = self.stream, self.start, self.end
        for wanted in path:
            while start + 8 <= end:
                options, kind, length = _HEADER.unpack_from(stream, start)
                start += 8
                if kind == wanted:
                    end = min(start + length, end)
                    break
                start += length
            else:
                return NOTHING
        return Record(kind, options >> 4, stream, start, end)


NOTHING = Record(0, 0, b"", 0, 0)


def records(stream: bytes, start: int = 0, end: int | None = None) -> Iterator[Record]:
    end = len(stream) if end is None else end
    while start + 8 <= end:
        options, kind, length = _HEADER.unpack_from(stream, start)
        yield Record(kind, options >> 4, stream, start + 8, min(start + 8 + length, end))
        start += 8 + length


def record_at(stream: bytes, offset: int) -> Record:
    return next(records(stream, offset), NOTHING)


class Shape:
    def __init__(self, record: Record, depth: int = 0) -> None:
        self.members: list[Shape] = []
        if record.kind == GROUP:
            inside = [child for child in record.children() if child.kind in (GROUP, SHAPE)]
            record = inside[0] if inside else NOTHING
            if depth < _DEEPEST_GROUP:
                self.members = [Shape(child, depth + 1) for child in inside[1:]]
        self.parts = {child.kind: child for child in record.children()}
        head = self.part(SHAPE_HEAD)
        self.type = head.instance
        self.id, self.flags = struct.unpack_from("<II", head.data.ljust(8, b"\0"))
        self.numbers: dict[int, int] = {}
        self._blobs: dict[int, bytes] = {}
        for kind in _PROPERTY_TABLES:
            if kind in self.parts:
                self._read_properties(self.parts[kind])

    def _read_properties(self, table: Record) -> None:
        data = table.data
        position = min(table.instance, len(data) // 6) * 6
        for key, value in struct.iter_unpack("<HI", data[:position]):
            if key & 0x8000:
                self._blobs[key & 0x3FFF] = data[position : position + value]
                position += value
            else:
                self.numbers[key & 0x3FFF] = value

    def part(self, kind: int) -> Record:
        return self.parts.get(kind, NOTHING)

    def text(self, key: int) -> str:
        return utf16(self._blobs.get(key, b"")).partition("\0")[0].strip()

    @property
    def hidden(self) -> bool:
        return bool(self.flags & 0x8) or self.numbers.get(_GROUP_FLAGS, 0) & 0x20002 == 0x20002

    def flatten(self) -> Iterator[Shape]:
        yield self
        for member in self.members:
            yield from member.flatten()


def shapes(drawing: Record) -> list[Shape]:
    """The shapes directly on a drawing, from back to front."""
    return Shape(drawing.child(GROUP)).members


def stored_picture(store: list[Record], number: int, delay_stream: bytes) -> bytes:
    """Picture `number`, from 1, of a drawing group's store."""
    return picture_bytes(store[number - 1], delay_stream) if 0 < number <= len(store) else b""


def picture_bytes(record: Record, delay_stream: bytes = b"") -> bytes:
    """The picture file in a blip, or in the store entry that holds or points at one."""
    if record.kind == BLIP_ENTRY and record.end - record.start >= 36:
        stream, inside = record.stream, record.start + 36 + record.stream[record.start + 33]
        offset = u32(stream, record.start + 28)
        record = (
            record_at(stream, inside) if inside < record.end else record_at(delay_stream, offset)
        )
    if record.kind not in _BLIPS or record.kind == _PICT:
        return b""
    body = record.data[32 if record.instance & 1 else 16 :]  # after one or two checksums
    if record.kind not in (_EMF, _WMF):
        return bitmap_file(body[1:]) if record.kind == _DIB else body[1:]
    if body[32:33] != b"\0":
        return body[34:]
    try:
        return zlib.decompressobj().decompress(body[34:], _LARGEST_METAFILE)
    except zlib.error:
        return b""


def bitmap_file(bitmap: bytes) -> bytes:
    """A device-independent bitmap with the header that makes it a BMP file."""
    if len(bitmap) < 40:
        return b""
    depth = u16(bitmap, 14)
    colours = u32(bitmap, 32) or (1 << depth if depth <= 8 else 3 * (u32(bitmap, 16) == 3))
    pixels_at = (14 + u32(bitmap) + 4 * colours) & 0xFFFFFFFF
    return b"BM" + struct.pack("<III", 14 + len(bitmap), 0, pixels_at) + bitmap
