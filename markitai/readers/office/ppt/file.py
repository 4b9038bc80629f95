"""A PowerPoint 97 to 2003 file's objects, as of its latest save: [MS-PPT] 2.1.2."""

import struct
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, cached_property

from markitai.errors import MarkitaiError, damaged
from markitai.readers.office import art
from markitai.readers.office.art import Record
from markitai.readers.office.compound import Storage, u32, utf16
from markitai.readers.office.ppt.formatting import Fields, master_styles

TEXT_HEADER, STRING, SLIDES, MASTERS, NOTES = 0x0F9F, 0x0FBA, 0, 1, 2
ENVIRONMENT = 0x03F2
_EMBEDDED, _EMBEDDED_HEAD, _LARGEST_OBJECT = 0x0FCC, 0x0FC3, 64 << 20
_EDIT, _DOCUMENT, _DOCUMENT_HEAD, _PAGE_LIST, _PAGE_ENTRY = 0x0FF5, 0x03E8, 0x03E9, 0x0FF0, 0x03F3
_OBJECTS, _LINK, _LINK_HEAD, _LINK_TARGET = 0x0409, 0x0FD7, 0x0FD3, 1
_DRAWINGS, _DRAWING_GROUP, _FONTS, _FONT, _INFORMATION = 0x040B, 0xF000, 0x07D5, 0x0FB7, 0x07D0
_TAGS, _BINARY_TAG, _TAG_DATA = 0x1388, 0x138A, 0x138B
_OUTLINE_NUMBERING, _OUTLINE_NUMBERING_HEAD = 0x0FAE, 0x0FAD
_DRAWING = 0x040C


@dataclass
class Page:
    """A slide, a master or a page of notes."""

    identifier: int
    record: Record
    outline: list[list[Record]] = field(default_factory=list)  # the text of its placeholders

    @property
    def drawing(self) -> Record:
        return self.record.child(_DRAWING, art.DRAWING)

    @cached_property
    def shapes(self) -> list[art.Shape]:
        return art.shapes(self.drawing)


class Deck:
    def __init__(self, root: Storage) -> None:
        self.name = root.name
        if "PP40" in root or ("Header" in root and "PersistentStorage Directory" in root):
            raise MarkitaiError(
                "UNSUPPORTED_FORMAT",
                f"Unsupported format: {root.name} is a .ppt from before PowerPoint 97.",
                "Open it in LibreOffice and save it as .pptx.",
            )
        self.stream, self.pictures = root.stream("PowerPoint Document"), root.stream("Pictures")
        user = root.stream("Current User")
        self._edit = art.record_at(self.stream, u32(user, 16) if len(user) >= 20 else 0)
        if self._edit.kind != _EDIT:
            edits = [record for record in art.records(self.stream) if record.kind == _EDIT]
            if not edits:
                raise damaged(root.name, "its directory of slides is missing")
            self._edit = edits[-1]
        self.encrypted = len(self._edit.data) >= 32

    def load(self) -> None:
        """Read what encryption would have hidden."""
        self._offsets = self._directory()
        self.document = document = self._object(u32(self._edit.data, 16))
        if document.kind != _DOCUMENT:
            raise damaged(self.name, "its list of slides is missing")
        self.size: tuple[int, int] = struct.unpack_from("<ii", document.child(_DOCUMENT_HEAD).data)
        self.slides = self._pages(SLIDES)
        self.masters = {page.identifier: page for page in self._pages(MASTERS)}
        self.notes = {page.identifier: page for page in self._pages(NOTES)}
        self.store = document.child(_DRAWINGS, _DRAWING_GROUP, art.BLIP_STORE).children()
        fonts = document.child(ENVIRONMENT, _FONTS).children(_FONT)
        self.fonts = {font.instance: utf16(font.data[:64]).partition("\0")[0] for font in fonts}
        self.links = {
            u32(link.child(_LINK_HEAD).data): strings(link).get(_LINK_TARGET, "")
            for link in document.child(_OBJECTS).children(_LINK)
        }
        heads = (
            one.child(_EMBEDDED_HEAD).data for one in document.child(_OBJECTS).children(_EMBEDDED)
        )
        self._embedded = {u32(head, 8): u32(head, 16) for head in heads}
        self.text_styles = cache(self._text_styles)
        self.outline_numbering: dict[tuple[int, int], bytes] = {}  # by slide and placeholder
        found = extension(document.child(_INFORMATION), "___PPT9").child(_OUTLINE_NUMBERING)
        for head, body in zip(pairs := found.children(), pairs[1:], strict=False):
            if head.kind == _OUTLINE_NUMBERING_HEAD:
                self.outline_numbering[u32(head.data), head.instance] = body.data

    def _text_styles(self, master: Record) -> dict[tuple[int, int], Fields]:
        return master_styles(self.document.child(ENVIRONMENT)) | master_styles(master)

    def embedded(self, number: int) -> bytes:
        """Each object is given once, so that many shapes cannot multiply one."""
        stored = self._object(self._embedded.pop(number, 0))
        if not stored.instance:
            return stored.data
        # Past the length and zlib's header, in which some versions state too small a window.
        with suppress(zlib.error):
            return zlib.decompressobj(-zlib.MAX_WBITS).decompress(stored.data[6:], _LARGEST_OBJECT)
        return b""

    def _directory(self) -> dict[int, int]:
        offsets: dict[int, int] = {}
        edit, seen = self._edit, set()
        while edit.kind == _EDIT and edit.start not in seen:
            seen.add(edit.start)
            data, position = art.record_at(self.stream, u32(edit.data, 12)).data, 0
            while position + 8 <= len(data):
                count, first = divmod(u32(data, position), 1 << 20)
                for index, offset in enumerate(
                    struct.unpack_from(f"<{count}I", data, position + 4)
                ):
                    offsets.setdefault(first + index, offset)
                position += 4 + 4 * count
            edit = art.record_at(self.stream, u32(edit.data, 8))
        return offsets

    def _object(self, number: int) -> Record:
        return art.record_at(self.stream, self._offsets.get(number, len(self.stream)))

    def _pages(self, kind: int) -> list[Page]:
        pages: list[Page] = []
        for listing in self.document.children(_PAGE_LIST):
            for record in listing.children() if listing.instance == kind else ():
                if record.kind == _PAGE_ENTRY:
                    pages.append(Page(u32(record.data, 12), self._object(u32(record.data))))
                elif pages and record.kind == TEXT_HEADER:
                    pages[-1].outline.append([record])
                elif pages and pages[-1].outline:
                    pages[-1].outline[-1].append(record)
        return pages


def strings(holder: Record) -> dict[int, str]:
    return {string.instance: utf16(string.data) for string in holder.children(STRING)}


def extension(holder: Record, name: str) -> Record:
    """What a later version of PowerPoint added to a record."""
    tags = holder.child(_TAGS).children(_BINARY_TAG)
    return next((tag.child(_TAG_DATA) for tag in tags if strings(tag).get(0) == name), art.NOTHING)
