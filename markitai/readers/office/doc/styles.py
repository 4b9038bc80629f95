"""A Word file's style sheet, with inheritance resolved."""

import re
from typing import NamedTuple

from markitai.readers.office.compound import u16, utf16
from markitai.readers.office.doc import properties as sprm
from markitai.readers.office.doc.file import Part, WordFile
from markitai.readers.office.doc.properties import Properties

_PARAGRAPH_STYLE, _CHARACTER_STYLE = 1, 2
# Built-in styles carry translated names, so they are known by number.
_BUILT_IN = {
    **{level: f"heading {level}" for level in range(1, 10)},
    **{18 + level: f"toc {level}" for level in range(1, 10)},
    62: "title", 74: "subtitle", 85: "hyperlink", 90: "plain text", 101: "html preformatted",
}  # fmt: skip
_DEEPEST_BASE = 32


class Style(NamedTuple):
    name: str  # lower case
    paragraph: Properties
    character: Properties


class _Definition(NamedTuple):
    own: Style
    base: int


_PLAIN = Style("", {}, {})


class Styles:
    def __init__(self, file: WordFile) -> None:
        self._file = file
        self._entries: list[bytes] = []
        self._resolved: dict[int, Style] = {}
        data = file.part(Part.STYLES)
        if len(data) < 6:
            return
        self._name_at, position = u16(data, 4), 2 + u16(data)
        while position + 2 <= len(data) and len(self._entries) < u16(data, 2):
            length = u16(data, position)
            self._entries.append(data[position + 2 : position + 2 + length])
            position += 2 + length

    def get(self, index: int, depth: int = 0) -> Style:
        if index not in self._resolved:
            entry = self._entries[index] if index < len(self._entries) else b""
            if not entry or len(entry) < max(self._name_at, 6) + 2 or depth > _DEEPEST_BASE:
                return _PLAIN
            own, base_index = self._define(entry)
            base = self.get(base_index, depth + 1)
            paragraph = base.paragraph | own.paragraph
            if heading := re.fullmatch(r"heading ([1-9])", own.name):
                paragraph[sprm.OUTLINE_LEVEL] = int(heading[1]) - 1
            character = sprm.apply(base.character, own.character)
            self._resolved[index] = Style(own.name, paragraph, character)
        return self._resolved[index]

    def _define(self, entry: bytes) -> _Definition:
        start = self._name_at
        if self._file.old:
            position = start + entry[start] + 2
            name = entry[start + 1 : position - 1].decode("latin-1")
        else:
            position = start + 2 * u16(entry, start) + 4
            name = utf16(entry[start + 2 : position - 2])
        lists: list[bytes] = []
        while (position := position + position % 2) + 2 <= len(entry):
            length = u16(entry, position)
            lists.append(entry[position + 2 : position + 2 + length])
            position += 2 + length
        lists += [b"", b""]
        kind, parse = entry[2] & 15, self._file.parse
        paragraph = parse(lists.pop(0)[2:]) if kind == _PARAGRAPH_STYLE else {}
        character = parse(lists[0]) if kind in (_PARAGRAPH_STYLE, _CHARACTER_STYLE) else {}
        name = _BUILT_IN.get(u16(entry) & 0xFFF) or name.partition(",")[0].lower()
        return _Definition(Style(name, paragraph, character), u16(entry, 2) >> 4)
