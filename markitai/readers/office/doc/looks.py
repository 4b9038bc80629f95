"""How a run of Word text looks, and whether it can be seen at all."""

from typing import NamedTuple

from markitai import document
from markitai.readers.office.compound import u16
from markitai.readers.office.doc import properties as sprm
from markitai.readers.office.doc.file import Font, WordFile
from markitai.readers.office.doc.properties import Properties
from markitai.readers.office.doc.styles import Styles
from markitai.readers.office.flow import UNKNOWN
from markitai.readers.ooxml.symbols import drawn_text, is_monospaced
from markitai.readers.ooxml.visibility import LARGEST_UNREADABLE, WHITE

_PALETTE = (
    "", "000000", "0000FF", "00FFFF", "00FF00", "FF00FF", "FF0000", "FFFF00", WHITE, "000080",
    "008080", "008000", "800080", "800000", "808000", "808080", "C0C0C0",
)  # fmt: skip
_STYLE_BITS = {
    sprm.BOLD: document.BOLD,
    sprm.ITALIC: document.ITALIC,
    sprm.STRIKE: document.STRIKE,
    sprm.DOUBLE_STRIKE: document.STRIKE,
}
_POSITIONS = {1: document.SUPERSCRIPT, 2: document.SUBSCRIPT}


class Look(NamedTuple):
    style: int
    size: int  # half points
    deleted: bool
    invisible: bool
    colour: str  # empty if automatic
    background: str  # empty if it has none of its own
    font: Font
    symbol: str  # what its characters stand for, if they are an inserted symbol
    properties: Properties


def look_of(file: WordFile, styles: Styles, paragraph_style: int, changes: bytes) -> Look:
    direct = file.parse(changes)
    found = styles.get(paragraph_style).character
    if sprm.CHARACTER_STYLE in direct:
        found = found | styles.get(sprm.number(direct, sprm.CHARACTER_STYLE)).character
    found = sprm.apply(found, direct)
    font = _font(file, sprm.number(found, sprm.FONT))
    style = _POSITIONS.get(sprm.number(found, sprm.POSITION), 0)
    for code, bit in _STYLE_BITS.items():
        style |= bit if found.get(code) else 0
    symbol = ""
    if packed := sprm.number(found, sprm.SYMBOL):
        symbol = drawn_text(chr(packed >> 16), _font(file, packed & 0xFFFF).name)
    size = sprm.number(found, sprm.HALF_POINTS, 20)
    colour = _palette(sprm.number(found, sprm.COLOUR_INDEX))
    if sprm.COLOUR in found:
        colour = _colour(sprm.number(found, sprm.COLOUR).to_bytes(4, "little"))
    highlight = _palette(sprm.number(found, sprm.HIGHLIGHT))
    return Look(
        style | document.CODE * is_monospaced(font.name),
        size,
        bool(found.get(sprm.DELETED)),
        bool(found.get(sprm.VANISHED)) or size <= 2 * LARGEST_UNREADABLE,
        colour,
        highlight or shading(found, sprm.SHADING, sprm.OLD_SHADING),
        font,
        symbol,
        found,
    )


def shading(properties: Properties, code: int, old_code: int) -> str:
    if len(data := sprm.blob(properties, code)) == 10:
        return _colour(data[4:8]) if u16(data, 8) in (0, 0xFFFF) else UNKNOWN
    packed = sprm.number(properties, old_code)
    return "" if packed == 0xFFFF else UNKNOWN if packed >> 10 else _palette(packed >> 5 & 31)


def _font(file: WordFile, index: int) -> Font:
    return file.fonts[index] if index < len(file.fonts) else Font("", 0)


def _palette(index: int) -> str:
    return _PALETTE[index] if index < len(_PALETTE) else UNKNOWN


def _colour(data: bytes) -> str:
    return "" if data[3] else data[:3].hex()
