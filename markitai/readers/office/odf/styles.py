"""OpenDocument styles, with inheritance resolved."""

import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from markitai.document import BOLD, CODE, ITALIC, STRIKE, SUBSCRIPT, SUPERSCRIPT
from markitai.readers.office.flow import UNKNOWN
from markitai.readers.office.odf.names import DRAW, FO, OFFICE, STYLE, TABLE, TEXT, count, points
from markitai.readers.ooxml.counting import LEVELS, Level
from markitai.readers.ooxml.package import Element
from markitai.readers.ooxml.symbols import is_monospaced
from markitai.readers.ooxml.visibility import LARGEST_UNREADABLE, WHITE, blends_in

_DEEPEST_PARENT = 32
_SYSTEMS = {
    "a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman", "": "none",
    "一": "chineseCounting", "①": "decimalEnclosedCircle", "а": "russianLower", "А": "russianUpper",
}  # fmt: skip


class Style(NamedTuple):
    name: str  # of the nearest style that the author sees, in lower case
    properties: dict[str, str]


class Look(NamedTuple):
    """What an element's styles and those around it add up to."""

    style: int = 0
    ink: str = ""
    paper: str = WHITE
    concealed: bool = False
    size: float = 12
    font: str = ""
    invisible: bool = False


class Styles:
    def __init__(self, roots: Iterable[Element]) -> None:
        """Of two roots that define one name, the later wins."""
        self._defined: dict[tuple[str, str], Element] = {}
        for root in roots:
            for holder in root.iterchildren(OFFICE + "styles", OFFICE + "automatic-styles"):
                for style in holder:
                    is_outline = style.tag == TEXT + "outline-style"
                    family = style.get(STYLE + "family") or str(style.tag).rpartition("}")[2]
                    self._defined[family, "" if is_outline else style.get(STYLE + "name", "")] = (
                        style
                    )
        self.get = cache(self._resolve)
        self.look = cache(self._look)
        self.levels = cache(self._levels)

    def _resolve(self, family: str, name: str | None, depth: int = 0) -> Style:
        if not name or depth > _DEEPEST_PARENT:
            return Style("", {})
        if (style := self._defined.get((family, name))) is None:  # a built-in one needs no entry
            return Style(name.replace("_20_", " ").lower(), {})
        shown, inherited = self.get(family, style.get(STYLE + "parent-style-name"), depth + 1)
        properties = inherited.copy()
        for holder in (style, *style):
            properties.update(holder.items())  # type: ignore[arg-type]
        if (parent := style.getparent()) is not None and parent.tag == OFFICE + "styles":
            shown = (style.get(STYLE + "display-name") or name).replace("_20_", " ").lower()
        return Style(shown, properties)

    def _look(self, outer: Look, family: str, name: str | None) -> Look:
        found = self.get(family, name).properties
        bits, ink, paper, concealed, size, font, _ = outer
        for key, bit, plain in (
            (FO + "font-weight", BOLD, ("normal", "100", "200", "300", "400", "500")),
            (FO + "font-style", ITALIC, ("normal",)),
            (STYLE + "text-line-through-style", STRIKE, ("none",)),
        ):
            if key in found:
                bits = bits & ~bit if found[key] in plain else bits | bit
        if position := found.get(STYLE + "text-position"):
            bits &= ~(SUPERSCRIPT | SUBSCRIPT)
            if not re.match(r"-?0+(\.0*)?%", position):
                bits |= SUBSCRIPT if position.startswith(("sub", "-")) else SUPERSCRIPT
        if named := found.get(STYLE + "font-name") or found.get(FO + "font-family"):
            font = named.strip("'")
            bits = bits | CODE if is_monospaced(font.rstrip("0123456789")) else bits & ~CODE
        if found.get(STYLE + "use-window-font-color") == "true":
            ink = ""
        else:
            ink = found.get(FO + "color", ink).lstrip("#")
        paper = background(found) or paper
        if TEXT + "display" in found:
            concealed = found[TEXT + "display"] == "none"
        if (stated := found.get(FO + "font-size", "")).removesuffix("%").isdecimal():
            size *= count(stated.removesuffix("%"), 100) / 100
        size = points(stated, size)
        if STYLE + "condition" in found and family == "table-cell":
            paper = UNKNOWN
        return Look(
            bits,
            ink,
            paper,
            concealed,
            size,
            font,
            concealed or size <= LARGEST_UNREADABLE or blends_in(ink, paper),
        )

    def has_shape_behind_text(self) -> bool:
        graphics = (self.get(*key).properties for key in self._defined if key[0] == "graphic")
        return any(found.get(STYLE + "run-through") == "background" for found in graphics)

    def is_hidden_sheet(self, name: str | None) -> bool:
        return self.get("table", name).properties.get(TABLE + "display") == "false"

    def _levels(self, family: str, name: str) -> list[Level]:
        levels = [Level("none" if family == "outline-style" else "bullet")] * LEVELS
        deepest = 0
        for shape in self._defined.get((family, name), ()):
            level = count(shape.get(TEXT + "level")) - 1
            if not 0 <= level < LEVELS:
                continue
            deepest, indent = max(deepest, level), _indent(shape)
            if shape.get(STYLE + "num-format") is None:
                levels[level] = Level("bullet", shape.get(TEXT + "bullet-char", ""), indent=indent)
            else:
                system = _SYSTEMS.get(shape.get(STYLE + "num-format", "")[:1], "decimal")
                first = max(level + 1 - count(shape.get(TEXT + "display-levels")), 0)
                shown = [
                    n for n in range(first, level) if levels[n].system not in ("none", "bullet")
                ]
                numbers = "" if system == "none" else ".".join(map(chr, [*shown, level]))
                prefix, suffix = (
                    shape.get(f"{STYLE}num-{end}", "") for end in ("prefix", "suffix")
                )
                start = count(shape.get(TEXT + "start-value"))
                levels[level] = Level(system, prefix + numbers + suffix, start, indent=indent)
        if family == "list-style" and not deepest:  # some producers give each depth its own style
            first_level = levels[0]
            levels = [
                first_level._replace(template=first_level.template.replace("\0", chr(n)))
                for n in range(LEVELS)
            ]
        return levels


def _indent(level: Element) -> float:
    """From the margin to an item's text, in either way that OpenDocument states it."""
    names = (FO + "margin-left", TEXT + "space-before", TEXT + "min-label-width")
    stated = (inner.get(name) for inner in level.iterdescendants() for name in names)
    return sum(map(points, filter(None, stated)))


def background(properties: dict[str, str]) -> str:
    """Empty where what lies behind shows through."""
    fill = properties.get(DRAW + "fill", "none")
    if fill == "solid" and properties.get(DRAW + "opacity", "100%") == "100%":
        return properties.get(DRAW + "fill-color", UNKNOWN).lstrip("#")
    if fill != "none":
        return UNKNOWN
    return properties.get(FO + "background-color", "").replace("transparent", "").lstrip("#")
