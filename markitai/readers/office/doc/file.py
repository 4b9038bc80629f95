"""The structures of a Word 6 to 2003 file, addressed by character position: [MS-DOC] 2.4."""

import struct
from bisect import bisect_right
from collections.abc import Iterator
from enum import IntEnum
from itertools import accumulate
from typing import NamedTuple

from markitai.errors import MarkitaiError, damaged
from markitai.readers.office.codepages import CHARSET_PAGES, codec, page_of_locale
from markitai.readers.office.compound import Storage, u16, u32, utf16
from markitai.readers.office.doc import properties as sprm
from markitai.readers.office.doc.properties import Properties

_PAGE = 512
_FIRST_WORD_6, _FIRST_WORD_97 = 101, 106


class Part(IntEnum):
    """Places in the header's list of offsets."""

    STYLES = 1
    FOOTNOTE_MARKS = 2
    FOOTNOTES = 3
    COMMENT_MARKS = 4
    COMMENTS = 5
    SECTIONS = 6
    HEADERS = 11
    CHARACTER_PAGES = 12
    PARAGRAPH_PAGES = 13
    FONTS = 15
    BOOKMARK_NAMES = 21
    BOOKMARK_STARTS = 22
    SETTINGS = 31
    PIECES = 33
    COMMENT_AUTHORS = 36
    SHAPES = 40
    HEADER_SHAPES = 41
    ENDNOTE_MARKS = 46
    ENDNOTES = 47
    DRAWINGS = 50
    TEXT_BOXES = 56
    HEADER_TEXT_BOXES = 58
    LISTS = 73
    LIST_OVERRIDES = 74


# The stories, which follow each other in one run of text.
MAIN, FOOTNOTES, HEADERS, _MACROS, COMMENTS, ENDNOTES, TEXT_BOXES, HEADER_TEXT_BOXES = range(8)


class Piece(NamedTuple):
    start: int
    end: int
    offset: int
    width: int  # bytes for each character
    changes: bytes


class Font(NamedTuple):
    name: str
    page: int


class WordFile:
    def __init__(self, root: Storage) -> None:
        self.name, self._root = root.name, root
        self.main = main = root.stream("WordDocument")
        if len(main) < _PAGE or main[1] not in (0xA5, 0xA6, 0x80, 0x81, 0x86):
            raise damaged(root.name, "it has no Word header")
        version, flags = u16(main, 2), u16(main, 0x0A)
        if version < _FIRST_WORD_6:
            raise MarkitaiError(
                "UNSUPPORTED_FORMAT",
                f"Unsupported format: {root.name} is a .doc from before Word 6.",
                "Open it in LibreOffice and save it as .docx.",
            )
        self.encrypted = bool(flags & 0x100)
        self.old = version < _FIRST_WORD_97
        self.table = main if self.old else root.stream("1Table" if flags & 0x200 else "0Table")
        self.data = root.stream("Data")
        self.parse = sprm.parse_old if self.old else sprm.parse
        self.page = 10000 if u16(main, 0x14) == 256 else page_of_locale(u16(main, 6))
        lengths = struct.unpack_from("<8I", main, 0x34 if self.old else 0x4C)
        self.story_starts = list(accumulate(lengths, initial=0))

    def load(self) -> None:
        """Read what encryption would have hidden."""
        self.pieces = self._pieces()
        self._piece_starts = [piece.start for piece in self.pieces]
        self.text = "".join(map(self._piece_text, self.pieces))
        self.fonts = list(self._fonts())
        self._run_ends, self._run_changes = self._formatting(Part.CHARACTER_PAGES)
        self._paragraph_ends, self._paragraph_changes = self._formatting(Part.PARAGRAPH_PAGES)

    def place(self, part: Part) -> tuple[int, int]:
        if self.old and part > Part.COMMENT_AUTHORS:
            return 0, 0
        return struct.unpack_from("<II", self.main, (0x58 if self.old else 0x9A) + 8 * part)

    def part(self, part: Part) -> bytes:
        offset, length = self.place(part)
        return self.table[offset : offset + length]

    def plex(self, part: Part, size: int = 0) -> tuple[tuple[int, ...], list[bytes]]:
        return _plex(self.part(part), size)

    def strings(self, part: Part) -> list[str]:
        """A table of strings, [MS-DOC] 2.2.4."""
        data = self.part(part)
        if not data.startswith(b"\xff\xff"):
            return []
        return list(counted_strings(data[6:], extra=u16(data, 4)))

    def _pieces(self) -> list[Piece]:
        data, position = self.part(Part.PIECES), 0
        if not data:
            return [Piece(0, self.story_starts[-1], u32(self.main, 0x18), 1, b"")]
        shared: list[bytes] = []
        while data[position] == 1:
            length = u16(data, position + 1)
            shared.append(data[position + 3 : position + 3 + length])
            position += 3 + length
        bounds, entries = _plex(data[position + 5 :][: u32(data, position + 1)], 8)
        pieces: list[Piece] = []
        for start, end, entry in zip(bounds, bounds[1:], entries, strict=False):
            offset, change = struct.unpack_from("<IH", entry, 2)
            if not (pieces[-1].end if pieces else 0) == start <= end <= len(self.main):
                raise damaged(self.name, "its pieces of text do not join up")
            narrow = offset & 0x40000000
            offset = (offset - narrow) // 2 if narrow else offset
            changes = b"".join(shared[change >> 1 :][:1]) if change & 1 else self._short(change)
            pieces.append(Piece(start, end, offset, 1 if narrow or self.old else 2, changes))
        return pieces

    def _short(self, change: int) -> bytes:
        """A fast save fits one common change into two bytes, under its Word 6 number."""
        old = bytes((change >> 1 & 0x7F, change >> 8))
        if self.old or not change:
            return old if change else b""
        codes = [code for code in sprm.parse_old(old) if code >> 13 < 2]
        return struct.pack("<HB", codes[0], old[1]) if codes else b""

    def _piece_text(self, piece: Piece) -> str:
        length = min(piece.end - piece.start, len(self.main))
        data = self.main[piece.offset : piece.offset + length * piece.width]
        if piece.width == 1:
            text = data.decode("latin-1") if self.old else data.decode("cp1252", "replace")
        else:
            text = utf16(data, keep_positions=True)
        return text.ljust(length, "\0")

    def embedded(self, number: int) -> Storage | bytes:
        pool = self._root.folder("ObjectPool") if "ObjectPool" in self._root else None
        return pool.folder(f"_{number}") if pool and f"_{number}" in pool else b""

    def recode(self, text: str, font: Font) -> str:
        """Word 6 keeps each run in its font's code page."""
        return text.encode("latin-1").decode(codec(font.page or self.page), "replace")

    def _fonts(self) -> Iterator[Font]:
        data, position = self.part(Part.FONTS), 2 if self.old else 4
        while position + 6 < len(data):
            entry = data[position : position + data[position] + 1].ljust(6, b"\0")
            name = entry[6:].decode("latin-1") if self.old else utf16(entry[40:])
            page = 819 if entry[4] == 2 else CHARSET_PAGES.get(entry[4] or -1, 0)
            yield Font(name.partition("\0")[0], page)
            position += len(entry)

    def _formatting(self, part: Part) -> tuple[list[int], list[bytes]]:
        """Where in the stream each run of equal formatting ends, and its changes."""
        numbers = [int.from_bytes(n, "little") for n in self.plex(part, 2 if self.old else 4)[1]]
        of_paragraphs = part == Part.PARAGRAPH_PAGES
        if self.old and numbers:  # it may list only the first pages, and the rest follow them
            missing = u16(self.main, 0x190 if of_paragraphs else 0x18E) - len(numbers)
            numbers += range(numbers[-1] + 1, numbers[-1] + 1 + missing)
        step = 1 if not of_paragraphs else 7 if self.old else 13
        ends: list[int] = []
        changes: list[bytes] = []
        for number in dict.fromkeys(numbers):
            page = self.main[number * _PAGE : (number + 1) * _PAGE]
            count = page[-1] if len(page) == _PAGE else 0
            if not 0 < count * (4 + step) < _PAGE - 4:
                continue
            ends += struct.unpack_from(f"<{count}I", page, 4)
            for half in page[4 * count + 4 :: step][:count]:
                start = 2 * half + 1
                size = page[start - 1] if half else 0
                if of_paragraphs and half:
                    if size or self.old:
                        size = 2 * size - (not self.old)
                    else:
                        start, size = start + 1, 2 * page[start]
                changes.append(page[start : start + size])
        return ends, [*changes, b""]

    def runs(self, start: int, end: int) -> Iterator[tuple[int, int, bytes]]:
        """The stretches of equal character formatting between two positions."""
        ends = self._run_ends
        while start < end:
            first, last, offset, width, extra = self._piece_at(start)
            index = bisect_right(ends, offset + (start - first) * width)
            stop = first + (ends[index] - offset) // width if index < len(ends) else end
            stop = max(min(stop, last, end), start + 1)
            yield start, stop, self._run_changes[index] + extra
            start = stop

    def _piece_at(self, position: int) -> Piece:
        return self.pieces[bisect_right(self._piece_starts, position) - 1]

    def paragraph_changes(self, mark: int) -> tuple[bytes, bytes]:
        """For the paragraph that ends at `mark`: a style number and changes, and later changes."""
        first, _, offset, width, extra = self._piece_at(mark)
        index = bisect_right(self._paragraph_ends, offset + (mark - first) * width)
        return self._paragraph_changes[index], extra

    def with_overflow(self, changes: Properties) -> Properties:
        """Changes too long for their page, as a wide table's are, continue in the Data stream."""
        for code in sprm.OVERFLOWS:
            if code in changes and (offset := sprm.number(changes, code)) + 2 < len(self.data):
                changes |= self.parse(self.data[offset + 2 : offset + 2 + u16(self.data, offset)])
        return changes


def counted_strings(data: bytes, extra: int = 0) -> Iterator[str]:
    position = 0
    while position + 2 <= len(data):
        end = position + 2 + 2 * u16(data, position)
        yield utf16(data[position + 2 : end])
        position = end + extra


def _plex(data: bytes, size: int) -> tuple[tuple[int, ...], list[bytes]]:
    """n + 1 positions, then n entries of one size."""
    if len(data) < 4:
        return (), []
    count = (len(data) - 4) // (4 + size)
    first = 4 * (count + 1)
    entries = [data[first + index * size : first + (index + 1) * size] for index in range(count)]
    return struct.unpack_from(f"<{count + 1}I", data), entries
