"""What a cell's style means for its text: a number format, boldness, and whether it shows."""

from typing import NamedTuple

from markitai.readers.ooxml.colours import Palette
from markitai.readers.ooxml.names import FALSE, attribute, child, children, integer
from markitai.readers.ooxml.package import Element, Package
from markitai.readers.ooxml.visibility import BLACK, LARGEST_UNREADABLE, WHITE, blends_in
from markitai.readers.sheets.number_formats import BUILT_IN

_THEME_ORDER = ("lt1", "dk1", "lt2", "dk2", *(f"accent{number}" for number in range(1, 7)))
# The start of the default palette, which 8 to 15 repeat.
_INDEXED = (BLACK, WHITE, "FF0000", "00FF00", "0000FF", "FFFF00", "FF00FF", "00FFFF") * 2


class CellStyle(NamedTuple):
    code: str = "General"
    bold: bool = False
    invisible: bool = False


class Styles:
    """Workbooks carry thousands of unused styles, so each is worked out on first use."""

    def __init__(self, package: Package, workbook: str) -> None:
        root = package.related_xml(workbook, "styles")
        self._palette = Palette(package, workbook)
        self._has_own_palette = child(root, "{*}colors", "{*}indexedColors") is not None
        self._formats, self._fonts, self._fills, codes = (
            [] if (holder := child(root, "{*}" + name)) is None else children(holder)
            for name in ("cellXfs", "fonts", "fills", "numFmts")
        )
        self._codes = BUILT_IN | {
            integer(code.get("numFmtId")): code.get("formatCode", "") for code in codes
        }
        self._known: dict[tuple[str | None, str | None], tuple[bool, bool]] = {}

    def style(self, index: int) -> CellStyle:
        if (found := _entry(self._formats, index)) is None:
            return CellStyle()
        key = found.get("fontId"), found.get("fillId")
        if key not in self._known:
            font, fill = _entry(self._fonts, integer(key[0])), _entry(self._fills, integer(key[1]))
            self._known[key] = self._weigh(font, fill)
        code = self._codes.get(integer(found.get("numFmtId")), "General")
        bold, invisible = self._known[key]
        return CellStyle(code, bold, invisible and "[" not in code.replace("[$", ""))  # "[Red]"

    def hides_run(self, properties: Element, index: int) -> bool:
        """A run's own properties replace the font of its cell, whose style is `index`."""
        fill = integer(attribute(_entry(self._formats, index), "fillId"))
        return self._weigh(properties, _entry(self._fills, fill))[1]

    def _weigh(self, font: Element | None, fill: Element | None) -> tuple[bool, bool]:
        bold = (weight := child(font, "{*}b")) is not None and weight.get("val") not in FALSE
        size = attribute(child(font, "{*}sz"), "val").partition(".")[0]
        if 0 < integer(size) <= LARGEST_UNREADABLE:
            return bold, True
        ink, pattern = child(font, "{*}color"), child(fill, "*")
        kind = attribute(pattern, "patternType", "none")
        if (
            ink is None
            or child(fill, "{*}gradientFill") is not None
            or kind not in ("none", "solid")
        ):
            return bold, False
        if kind == "none" and ink.get("theme") == "1":  # ordinary text, with no theme to read
            return bold, False
        paper = WHITE if kind == "none" else self._colour(child(pattern, "{*}fgColor"))
        return bold, blends_in(self._colour(ink), paper)

    def _colour(self, colour: Element | None) -> str | None:
        if colour is None or colour.get("tint", "").strip("0."):
            return None
        if rgb := colour.get("rgb"):
            return rgb[-6:]
        if 0 <= (theme := integer(colour.get("theme"), -1)) < len(_THEME_ORDER):
            return self._palette.named(_THEME_ORDER[theme])
        index = integer(colour.get("indexed"), -1)
        return _INDEXED[index] if 0 <= index < len(_INDEXED) and not self._has_own_palette else None


def _entry(entries: list[Element], index: int) -> Element | None:
    return entries[index] if 0 <= index < len(entries) else None
