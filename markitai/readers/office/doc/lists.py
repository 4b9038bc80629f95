"""A Word file's list definitions: [MS-DOC] 2.4.6.3."""

import struct
from collections import defaultdict
from contextlib import suppress

from markitai.readers.office.compound import u16, u32, utf16
from markitai.readers.office.doc import properties as sprm
from markitai.readers.office.doc.file import Part, WordFile
from markitai.readers.office.doc.properties import Properties
from markitai.readers.office.numbering import SYSTEMS, ListUse
from markitai.readers.ooxml.counting import LEVELS, Counter, Level
from markitai.readers.ooxml.lists import Depth

_OLD_NUMBERED, _OLD_BULLETED, _OLD_LIST = 10, 11, 2047


class Lists:
    def __init__(self, file: WordFile) -> None:
        self._file = file
        self._uses: list[ListUse] = []
        self._counters: defaultdict[int, Counter] = defaultdict(Counter)
        self._old_levels = [Level("decimal")] * 9
        with suppress(struct.error, IndexError):  # what is cut short is shown with bullets
            self._read_uses(self._read_definitions())

    def _read_definitions(self) -> dict[int, list[Level]]:
        table = self._file.table
        offset, length = self._file.place(Part.LISTS)
        count = u16(table, offset) if length else 0
        position = offset + 2 + 28 * count
        definitions: dict[int, list[Level]] = {}
        for entry in range(offset + 2, position, 28):
            levels = definitions[u32(table, entry)] = []
            for _ in range(1 if table[entry + 26] & 1 else 9):
                level, position = _level(table, position)
                levels.append(level)
        return definitions

    def _read_uses(self, definitions: dict[int, list[Level]]) -> None:
        data = self._file.part(Part.LIST_OVERRIDES)
        position = 4 + 16 * u32(data)
        entries = range(4, min(position, len(data)), 16)
        for identifier in (u32(data, entry) for entry in entries):
            self._uses.append(ListUse(identifier, list(definitions.get(identifier, ())), {}))
        for entry, use in zip(entries, self._uses, strict=True):
            position += 4
            for _ in range(data[entry + 12]):
                start, flags = struct.unpack_from("<iB", data, position)
                level, position = None, position + 8
                if flags & 0x20:
                    level, position = _level(data, position)
                    start = level.start
                use.override(flags & 15, level, start if flags & 0x10 else None)

    def mark(self, paragraph: Properties) -> tuple[str | None, Depth]:
        """Count a paragraph; its label and depth."""
        number = sprm.number(paragraph, sprm.LIST)
        indent = _indent(paragraph)
        if number == _OLD_LIST or (self._file.old and sprm.OLD_LIST_LEVEL in paragraph):
            return self._old_mark(paragraph, indent)
        if not 0 < number <= len(self._uses):
            self._counters.pop(_OLD_NUMBERED, None)
            return None, Depth(0, indent)
        use, level = self._uses[number - 1], min(sprm.number(paragraph, sprm.LIST_LEVEL), 8)
        if sprm.INDENT not in paragraph and level < len(use.levels):
            indent = use.levels[level].indent
        return use.label(self._counters, level), Depth(level, indent, use.identifier)

    def _old_mark(self, paragraph: Properties, indent: float) -> tuple[str | None, Depth]:
        """Word 6 describes the marker anew in each paragraph."""
        kind, shape = (
            sprm.number(paragraph, sprm.OLD_LIST_LEVEL),
            sprm.blob(paragraph, sprm.OLD_NUMBERING),
        )
        if kind == _OLD_BULLETED or shape[:1] in (b"\x17", b"\xff"):
            return "", Depth(0, indent, indent)
        if not 0 < kind <= _OLD_NUMBERED or len(shape) < 20:
            return None, Depth(0, indent)
        level = 0 if kind == _OLD_NUMBERED else kind - 1
        text = shape[20:].decode("cp1252", "replace") if self._file.old else utf16(shape[20:])
        numbers = ".".join(map(chr, range(0 if shape[3] & 4 else level, level + 1)))
        template = text[: shape[1]] + numbers + text[shape[1] : shape[2]]
        levels = [Level()] if kind == _OLD_NUMBERED else self._old_levels
        levels[level] = Level(SYSTEMS.get(shape[0], "decimal"), template, u16(shape, 10))
        counter = self._counters[kind if kind == _OLD_NUMBERED else 0]
        return counter.label(levels, level), Depth(level, indent)


def _indent(paragraph: Properties) -> float:
    twips = sprm.number(paragraph, sprm.INDENT)
    return (twips - 0x10000 if twips & 0x8000 else twips) / 20


def _level(data: bytes, position: int) -> tuple[Level, int]:
    """A level and where the next begins."""
    start, system, flags = struct.unpack_from("<iBB", data, position)
    character_bytes, paragraph_bytes, limit = data[position + 24 : position + 27].ljust(3, b"\0")
    indent = _indent(sprm.parse(data[position + 28 : position + 28 + paragraph_bytes]))
    text_at = position + 28 + paragraph_bytes + character_bytes
    end = text_at + 2 + 2 * u16(data, text_at)
    template = utf16(data[text_at + 2 : end])[:100]
    restarted_by = limit if flags & 8 else LEVELS
    level = Level(
        SYSTEMS.get(system, "decimal"), template, start, bool(flags & 4), restarted_by, indent
    )
    return level, end
