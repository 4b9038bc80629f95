"""The text of one PowerPoint shape."""

import struct
from bisect import bisect_right
from collections.abc import Callable, Iterator
from itertools import pairwise

from markitai import document
from markitai.document import Block, Inline, Span
from markitai.readers.office.art import Record
from markitai.readers.office.compound import u32, utf16
from markitai.readers.office.flow import Entry, Flow, is_blank
from markitai.readers.office.ppt import formatting
from markitai.readers.office.ppt.file import TEXT_HEADER, Deck
from markitai.readers.office.ppt.formatting import Fields
from markitai.readers.ooxml.lists import Depth, spell_number
from markitai.readers.ooxml.symbols import drawn_text, is_monospaced

TITLES, OTHER_TEXT = (0, 6), 4
ACTION = 0x0FF2
_WIDE_TEXT, _NARROW_TEXT, _FORMATTING, _ACTION_HEAD, _ACTION_RANGE = (
    0xFA0,
    0xFA8,
    0xFA1,
    0xFF3,
    0xFDF,
)
_SLIDE_NUMBER = 0x0FD8
_OTHER_FIELDS = (0x0FF7, 0x0FF8, 0x0FF9, 0x0FFA, 0x1015)  # dates and footers, stored as "*"
_BASED_ON = {5: 1, 6: 0, 7: 1, 8: 1}  # subtitles and narrow bodies on bodies, and so on


def address(action: Record, deck: Deck) -> str | None:
    head = action.child(_ACTION_HEAD).data
    return (deck.links.get(u32(head, 4)) or None) if len(head) >= 8 else None


class Text:
    def __init__(self, records: list[Record], deck: Deck, slide_number: int) -> None:
        self.deck, self.kind, self.text = deck, OTHER_TEXT, ""
        self.links: list[tuple[int, int, str | None]] = []
        self.fields: dict[int, str] = {}
        self.largest_size = 0
        styling, link = b"", None
        for record in records:
            if record.kind == TEXT_HEADER:
                self.kind = u32(record.data)
            elif record.kind == _WIDE_TEXT:
                self.text = utf16(record.data, keep_positions=True)
            elif record.kind == _NARROW_TEXT:
                self.text = record.data.decode("latin-1")
            elif record.kind == _FORMATTING:
                styling = record.data
            elif record.kind == ACTION:
                link = address(record, deck)
            elif record.kind == _ACTION_RANGE:
                start, end = struct.unpack_from("<II", record.data)
                self.links.append((start, end, link))
            elif record.kind == _SLIDE_NUMBER or record.kind in _OTHER_FIELDS:
                is_cited = record.kind == _SLIDE_NUMBER and len(self.text.strip()) > 1
                self.fields[u32(record.data)] = str(slide_number) if is_cited else ""
        self.paragraphs, self.characters = formatting.runs(styling, len(self.text))
        edges = [edge for start, end, _ in self.links for edge in (start, end)]
        edges += [edge for at in self.fields for edge in (at, at + 1)]
        self._edges = sorted({*edges, *(end for end, _ in self.characters)})

    def blocks(
        self,
        styles: dict[tuple[int, int], Fields],
        numbering: bytes,
        is_invisible: Callable[[Fields], bool],
        link: str | None,
    ) -> list[Block]:
        flow, start = Flow(), 0
        numberings = formatting.numberings(numbering)
        counts: dict[int, tuple[int, int]] = {}  # by level: the scheme, and the latest number
        for line in self.text.split("\r"):
            own = _at(self.paragraphs, start)
            level = own.get("level", 0)
            inherited = styles.get((_BASED_ON.get(self.kind, self.kind), level), {})
            look = inherited | styles.get((self.kind, level), {}) | own
            entry = Entry(list(self._spans(start, start + len(line), look, is_invisible, link)))
            if not is_blank(entry.inlines):
                index = _at(self.characters, start).get("flags", 0) >> 10 & 15
                counted = numberings[index] if index < len(numberings) else {}
                has_marker = look.get("bullet") and self.kind not in TITLES
                label = _label(counted if has_marker else {}, level, counts)
                entry.label = label if has_marker else None
                entry.depth = Depth(level, 18 * (level + bool(has_marker)))
                flow.add(entry)
            start += len(line) + 1
        return flow.blocks

    def _spans(
        self,
        start: int,
        end: int,
        paragraph: Fields,
        is_invisible: Callable[[Fields], bool],
        link: str | None,
    ) -> Iterator[Inline]:
        inside = self._edges[bisect_right(self._edges, start) : bisect_right(self._edges, end - 1)]
        for first, last in pairwise([start, *inside, end]):
            look = paragraph | _at(self.characters, first)
            text = self.fields.get(first, self.text[first:last])
            text = text.replace("\x0b", "\n").replace("\0", "")
            if text.strip() and is_invisible(look):
                continue
            self.largest_size = max(self.largest_size, look.get("size", 18) * bool(text.strip()))
            font = self.deck.fonts.get(look.get("font", 0), "")
            symbols = self.deck.fonts.get(look.get("symbol font", -1), "")
            text = drawn_text(drawn_text(text, symbols, private_only=True), font)
            style = document.BOLD * bool(look.get("bold")) | document.ITALIC * bool(
                look.get("italic")
            )
            if position := look.get("position"):
                style |= document.SUBSCRIPT if position & 0x8000 else document.SUPERSCRIPT
            target = next(
                (to for begin, stop, to in self.links if begin <= first < stop and to), link
            )
            yield Span(text, style | document.CODE * is_monospaced(font), target)


def _at(runs: list[tuple[int, Fields]], position: int) -> Fields:
    index = bisect_right(runs, position, key=lambda run: run[0])
    return runs[index][1] if index < len(runs) else {}


def _label(numbering: Fields, level: int, counts: dict[int, tuple[int, int]]) -> str:
    """Numbering restarts after any shallower paragraph, and after another kind at its own level."""
    earlier = counts.get(level)
    for ended in range(level, 5):
        counts.pop(ended, None)
    if not numbering.get("numbered"):
        return ""
    packed = numbering.get("scheme", 0x10003)
    number = earlier[1] + 1 if earlier and earlier[0] == packed else packed >> 16
    counts[level] = packed, number
    system, template = formatting.SCHEMES.get(packed & 0xFFFF, ("decimal", "{}."))
    return template.format(spell_number(number, system))
