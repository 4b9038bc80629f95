"""PowerPoint's text formatting: a mask, then only the fields that it names. [MS-PPT] 2.9"""

import struct
from contextlib import suppress

from markitai.readers.office.art import Record
from markitai.readers.office.compound import u16, u32

type Fields = dict[str, int]

_MASTER_STYLE = 0x0FA3
_TABS = 0x100000
# Mask, size and, for those that are used, name.
_PARAGRAPH = (
    (0xF, 2, "bullet flags"), (0x80, 2, "bullet character"), (0x10, 2, ""), (0x40, 2, ""),
    (0x20, 4, ""), (0x800, 2, ""), (0x1000, 2, ""), (0x2000, 2, ""), (0x4000, 2, ""),
    (0x100, 2, ""), (0x400, 2, ""), (0x8000, 2, ""), (_TABS, 2, ""), (0x10000, 2, ""),
    (0xE0000, 2, ""), (0x200000, 2, ""),
)  # fmt: skip
_CHARACTER = (
    (0xFFFF, 2, "flags"), (0x10000, 2, "font"), (0x200000, 2, ""), (0x400000, 2, ""),
    (0x800000, 2, "symbol font"), (0x20000, 2, "size"), (0x40000, 4, "colour"),
    (0x80000, 2, "position"),
)  # fmt: skip
_NUMBERING = ((0x800000, 2, ""), (0x2000000, 2, "numbered"), (0x1000000, 4, "scheme"))
_NEWER_CHARACTER = ((0x100000, 4, ""),)
_LANGUAGE = ((1, 2, ""), (2, 2, ""), (4, 2, ""), (0x40, 2, ""), (0x20, 4, ""))
# By `TextAutoNumberSchemeEnum`; the rest are shown as "1.".
SCHEMES = {
    0: ("lowerLetter", "{}."), 1: ("upperLetter", "{}."), 2: ("decimal", "{})"),
    4: ("lowerRoman", "({})"), 5: ("lowerRoman", "{})"), 6: ("lowerRoman", "{}."),
    7: ("upperRoman", "{}."), 8: ("lowerLetter", "({})"), 9: ("lowerLetter", "{})"),
    10: ("upperLetter", "({})"), 11: ("upperLetter", "{})"), 12: ("decimal", "({})"),
    14: ("upperRoman", "({})"), 15: ("upperRoman", "{})"), 18: ("decimalEnclosedCircle", "{}"),
}  # fmt: skip


class _Cursor:
    def __init__(self, data: bytes) -> None:
        self.data, self.position = data, 0

    def number(self, size: int) -> int:
        self.position += size
        return (u16 if size == 2 else u32)(self.data, self.position - size)

    def fields(self, layout: tuple[tuple[int, int, str], ...]) -> Fields:
        mask, found = self.number(4), {}
        for bits, size, name in layout if mask else ():
            if mask & bits:
                value = self.number(size)
                if name:
                    found[name] = value
                elif bits == _TABS and layout is _PARAGRAPH:
                    self.position += 4 * value
        if mask & 1 and "bullet flags" in found:
            found["bullet"] = found["bullet flags"] & 1
        if (flags := found.get("flags")) is not None:
            found |= {name: flags & bit for name, bit in (("bold", 1), ("italic", 2)) if mask & bit}
        return found


def runs(data: bytes, length: int) -> tuple[list[tuple[int, Fields]], list[tuple[int, Fields]]]:
    """Where each run of paragraph formatting ends, and each of character formatting."""
    cursor = _Cursor(data)
    paragraphs: list[tuple[int, Fields]] = []
    characters: list[tuple[int, Fields]] = []
    with suppress(struct.error, IndexError):  # the text matters more than its looks
        for found, layout in ((paragraphs, _PARAGRAPH), (characters, _CHARACTER)):
            end = 0
            while end <= length:
                end += cursor.number(4)
                level = {"level": min(cursor.number(2), 4)} if found is paragraphs else {}
                found.append((end, level | cursor.fields(layout)))
    return paragraphs, characters


def master_styles(holder: Record) -> dict[tuple[int, int], Fields]:
    """By kind of text and level. A level takes what it does not set from the one above."""
    styles: dict[tuple[int, int], Fields] = {}
    for record in holder.children(_MASTER_STYLE):
        cursor, kind = _Cursor(record.data), record.instance
        with suppress(struct.error, IndexError):
            for level in range(min(cursor.number(2), 5)):
                level = cursor.number(2) if kind >= 5 else level
                own = cursor.fields(_PARAGRAPH) | cursor.fields(_CHARACTER)
                styles[kind, level] = styles.get((kind, level - 1), {}) | own
    return styles


def numberings(data: bytes) -> list[Fields]:
    """Automatic numbering came with PowerPoint 2000, so it is stored apart; runs point into it."""
    cursor = _Cursor(data)
    found: list[Fields] = []
    with suppress(struct.error, IndexError):
        while cursor.position < len(data):
            found.append(cursor.fields(_NUMBERING))
            cursor.fields(_NEWER_CHARACTER)
            cursor.fields(_LANGUAGE)
    return found
