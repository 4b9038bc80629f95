"""Formatting, resolved through defaults, styles and what is set directly."""

import re
from typing import Literal, NamedTuple

from markitai.document import BOLD, CODE, ITALIC, STRIKE, SUBSCRIPT, SUPERSCRIPT
from markitai.readers.ooxml.names import FALSE, TRUE, W, attribute, child, children, integer
from markitai.readers.ooxml.package import Element
from markitai.readers.ooxml.symbols import is_monospaced, is_symbol_font
from markitai.readers.ooxml.visibility import BLACK, WHITE

VAL = W + "val"
VANISHED = 64  # beside the bits of `Span.style`
UNKNOWN = "?"  # a background that is not one known colour

# How a run looks: style bits, size in half points, colour, shading, and symbol font.
type Look = tuple[int, int, str, str, str]
type Role = Literal["", "title", "code", "quote", "contents"]

_TOGGLES = {
    W + "b": BOLD,
    W + "i": ITALIC,
    W + "strike": STRIKE,
    W + "dstrike": STRIKE,
    W + "vanish": VANISHED,
}
_SIZE, _COLOUR, _FONTS, _SHADING = W + "sz", W + "color", W + "rFonts", W + "shd"
_HIGHLIGHT, _RAISED, _RUN_STYLE = W + "highlight", W + "vertAlign", W + "rStyle"
_RUN_PROPERTIES = {*_TOGGLES, _SIZE, _COLOUR, _FONTS, _SHADING, _HIGHLIGHT, _RAISED, _RUN_STYLE}
_ASCII, _STYLE_ID, _DEFAULT = W + "ascii", W + "styleId", W + "default"
_THEME_FONT = W + "asciiTheme"
_SCRIPTS = {"superscript": SUPERSCRIPT, "subscript": SUBSCRIPT}
_HIGHLIGHTS = {"none": "", "black": BLACK, "white": WHITE, "yellow": "FFFF00", "red": "FF0000"}
_STYLE, _NUMBERING, _INDENT, _OUTLINE = W + "pStyle", W + "numPr", W + "ind", W + "outlineLvl"
_MARK, _FRAME = W + "rPr", W + "framePr"
_PARAGRAPH_PROPERTIES = {_STYLE, _NUMBERING, _INDENT, _OUTLINE, _SHADING, _MARK, _FRAME}
_GONE = (W + "del", W + "moveFrom")
# Built-in styles are stored under their English names in every language.
_NUMBERED_NAME = re.compile(r"(heading|toc) ?([1-9])")
_ROLES: dict[str, Role] = {
    "title": "title",
    **dict.fromkeys(("quote", "intense quote", "block text", "blockquote", "quotations"), "quote"),
    **dict.fromkeys(("html preformatted", "preformatted text", "source code", "code"), "code"),
    **dict.fromkeys(("code block", "codeblock", "macro", "verbatim"), "code"),
    "table of figures": "contents",
}
_LONGEST_CHAIN = 32
_TWIPS_PER = {"pt": 20, "in": 1440, "cm": 567, "mm": 56.7, "pc": 240, "pi": 240}


class Format(NamedTuple):
    """How a paragraph looks."""

    look: Look
    style: str = ""
    role: Role = ""
    level: int = 0  # of a heading or of an entry in the contents, from 1
    list_id: str = ""
    list_level: int | None = None
    indent: float | None = None  # points
    indent_overrides_list: bool = False
    shading: str = ""
    joins_next: bool = False  # its mark was deleted, or it is a drop cap
    mark_hidden: bool = False


class Styles:
    def __init__(self, root: Element | None, folded: dict[str | None, Element]) -> None:
        self.folded = folded
        self._folded_formats: dict[str | None, Format] = {}
        self._folded_looks: dict[tuple[str | None, Look], Look] = {}
        self._definitions: dict[str, Element] = {}
        self._default_style = ""
        for style in () if root is None else root.iterchildren(W + "style"):
            name = style.get(_STYLE_ID, "")
            self._definitions[name] = style
            if style.get(_DEFAULT) in TRUE and style.get(W + "type") == "paragraph":
                self._default_style = name
        self._formats: dict[str, Format] = {}
        self._character_looks: dict[tuple[str, Look], Look] = {}
        self._table_shading: dict[str, bool] = {}
        self._fonts: dict[str, tuple[int, str]] = {}
        self._base: Look = (0, 20, "", "", "")
        defaults = child(root, W + "docDefaults", W + "rPrDefault", W + "rPr")
        if defaults is not None:
            self._base = self._look(defaults, self._base)
        self.normal = self._style_format(self._default_style)

    def chain(self, name: str) -> list[Element]:
        """A style after all that it is based on."""
        styles: list[Element] = []
        while (style := self._definitions.get(name)) is not None and len(styles) < _LONGEST_CHAIN:
            styles.insert(0, style)
            name = attribute(child(style, W + "basedOn"), VAL, "\0")
        return styles

    def shades_table(self, name: str) -> bool:
        if name not in self._table_shading:
            shadings = (shading for style in self.chain(name) for shading in style.iter(_SHADING))
            self._table_shading[name] = any(map(shading_colour, shadings))
        return self._table_shading[name]

    def paragraph_format(self, properties: Element) -> Format:
        key = properties.text
        if found := self._folded_formats.get(key):
            return found
        if key not in self.folded:
            return self._format(properties)
        found = self._folded_formats[key] = self._format(self.folded[key])
        return found

    def run_look(self, properties: Element, base: Look) -> Look:
        key = properties.text
        if look := self._folded_looks.get((key, base)):
            return look
        if key not in self.folded:
            return self._look(properties, base)
        look = self._folded_looks[key, base] = self._look(self.folded[key], base)
        return look

    def _format(self, properties: Element, base: Format | None = None) -> Format:
        found = base or self.normal
        for setting in children(properties):
            tag = setting.tag
            if tag not in _PARAGRAPH_PROPERTIES:
                continue
            if tag == _STYLE:
                if not base:
                    name = setting.get(VAL, "")
                    found = self._formats.get(name) or self._style_format(name)
            elif tag == _MARK:
                for mark in children(self.folded.get(setting.text, setting)):
                    if (tag := mark.tag) in _GONE:
                        found = found._replace(joins_next=True)
                    elif _TOGGLES.get(tag) == VANISHED and mark.get(VAL) not in FALSE:
                        found = found._replace(mark_hidden=True)
            elif tag == _FRAME:
                found = found._replace(joins_next=setting.get(W + "dropCap", "none") != "none")
            elif tag == _NUMBERING:
                found = _in_list(found, setting)
            elif tag == _INDENT:
                if (indent := left_indent(setting)) is not None:
                    found = found._replace(indent=indent, indent_overrides_list=True)
            elif tag == _SHADING:
                found = found._replace(shading=shading_colour(setting))
            elif found.role != "contents":
                level = integer(setting.get(VAL), 9) + 1
                found = found._replace(level=level if 0 < level < 10 else 0)
        return found

    def _look(self, properties: Element, look: Look, *, in_style: bool = False) -> Look:
        bits, size, colour, shading, font = look
        for setting in children(properties):
            tag = setting.tag
            if tag not in _RUN_PROPERTIES:
                continue
            if tag == _FONTS:
                if name := setting.get(_THEME_FONT) or setting.get(_ASCII):
                    code, font = self._fonts.get(name) or self._classify(name)
                    bits = bits & ~CODE | code
                continue
            value = setting.get(VAL, "")
            if bit := _TOGGLES.get(tag):
                bits = bits & ~bit if value in FALSE else bits | bit
            elif tag == _SIZE:
                size = (
                    integer(value, size) if value.isdecimal() else round(twips(value) / 10) or size
                )
            elif tag == _COLOUR:
                colour = "" if value == "auto" else value
            elif tag == _RAISED:
                bits = bits & ~(SUPERSCRIPT | SUBSCRIPT) | _SCRIPTS.get(value, 0)
            elif tag == _HIGHLIGHT:
                shading = _HIGHLIGHTS.get(value, UNKNOWN)
                # Automatic text turns white on dark shading, but not under a highlighter.
                colour = colour or (BLACK if shading == BLACK else "")
            elif tag == _SHADING:
                shading = shading or shading_colour(setting)
            elif not in_style:
                look = self._character_look(value, (bits, size, colour, shading, font))
                bits, size, colour, shading, font = look
        return bits, size, colour, shading, font

    def _classify(self, font: str) -> tuple[int, str]:
        found = CODE if is_monospaced(font) else 0, font if is_symbol_font(font) else ""
        self._fonts[font] = found
        return found

    def _character_look(self, name: str, base: Look) -> Look:
        if (look := self._character_looks.get((name, base))) is None:
            look = base
            for style in self.chain(name):
                if (properties := child(style, W + "rPr")) is not None:
                    look = self._look(properties, look, in_style=True)
            self._character_looks[name, base] = look
        return look

    def _style_format(self, name: str) -> Format:
        chain = self.chain(name)
        found = Format(self._base, name)
        if not chain:  # generated files use built-in styles without defining them
            found = _named(found, name)
        for style in chain:
            # Styles such as "Subtitle" are based on "Title" only for its font.
            found = found._replace(role="") if found.role == "title" else found
            found = _named(found, attribute(child(style, W + "name"), VAL))
            if (properties := child(style, W + "pPr")) is not None:
                found = self._format(properties, found)
            if (properties := child(style, W + "rPr")) is not None:
                found = found._replace(look=self._look(properties, found.look, in_style=True))
        self._formats[name] = found
        return found


def _named(found: Format, name: str) -> Format:
    name = name.lower()
    if numbered := _NUMBERED_NAME.fullmatch(name):
        return found._replace(
            role="contents" if numbered[1] == "toc" else "", level=int(numbered[2])
        )
    return found._replace(role=_ROLES[name], level=0) if name in _ROLES else found


def _in_list(found: Format, numbering: Element) -> Format:
    list_id, level = found.list_id, found.list_level
    for setting in children(numbering):
        if setting.tag == W + "numId":
            list_id = setting.get(VAL, "")
        elif setting.tag == W + "ilvl":
            level = min(max(integer(setting.get(VAL)), 0), 8)
    list_id = "" if list_id == "0" else list_id
    return found._replace(list_id=list_id, list_level=level, indent_overrides_list=False)


def twips(measure: str) -> float:
    """Twentieths of a point. Strict files give a unit, as in "36pt"."""
    try:
        scale = _TWIPS_PER.get(measure[-2:])
        return min(abs(float(measure[:-2]) * scale if scale else int(measure)), 1e9) or 0
    except ValueError:
        return 0


def left_indent(indentation: Element) -> float | None:
    measure = indentation.get(W + "left") or indentation.get(W + "start")
    if measure is None:
        return None
    return 0 if measure.startswith("-") else twips(measure) / 20


def shading_colour(shading: Element | None) -> str:
    if shading is None:
        return ""
    pattern, fill = shading.get(VAL, "clear"), shading.get(W + "fill", "auto")
    if pattern not in ("clear", "nil"):
        return UNKNOWN
    return "" if fill == "auto" or pattern == "nil" else fill
