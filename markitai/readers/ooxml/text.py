"""DrawingML text, as in a slide's shapes and a sheet's text boxes."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from markitai.document import (
    BOLD,
    CODE,
    ITALIC,
    STRIKE,
    SUBSCRIPT,
    SUPERSCRIPT,
    Block,
    Inline,
    Math,
    Paragraph,
    Span,
    plain_text,
    walk,
)
from markitai.readers.ooxml.colours import FILLS, TRANSPARENT, Palette
from markitai.readers.ooxml.lists import Depth, ListBuilder, spell_number
from markitai.readers.ooxml.names import (
    ALTERNATE_CONTENT,
    TRUE,
    A,
    M,
    R,
    attribute,
    child,
    children,
    chosen_branch,
    integer,
)
from markitai.readers.ooxml.package import Element, Package
from markitai.readers.ooxml.symbols import drawn_text, is_monospaced, is_symbol_font
from markitai.readers.ooxml.typed import add_code_line, without_typed_bullet
from markitai.readers.ooxml.visibility import LARGEST_UNREADABLE, blends_in, warn_invisible

_PARAGRAPH, _PARAGRAPH_PROPERTIES, _TEXT, _RUN_PROPERTIES = A + "p", A + "pPr", A + "t", A + "rPr"
_RUNS, _BREAK, _END = (A + "r", A + "fld"), A + "br", A + "endParaRPr"
_BULLETS = {A + "buNone": "", A + "buChar": "•", A + "buBlip": "•", A + "buAutoNum": None}
_NUMBERING = re.compile(r"(.*?)(ParenBoth|ParenR|Period|Plain|Minus|$)")
_SYSTEMS = {
    "alphaLc": "lowerLetter",
    "alphaUc": "upperLetter",
    "romanLc": "lowerRoman",
    "romanUc": "upperRoman",
    "circleNumDb": "decimalEnclosedCircle",
    "circleNumWdWhite": "decimalEnclosedCircle",
    "circleNumWdBlack": "decimalEnclosedCircle",
    "ea1Chs": "chineseCounting",
    "ea1Cht": "chineseCounting",
}
_STEP = 36  # points; stands for a level's indent, so that a plain paragraph joins the item above
_PUNCTUATION = {"ParenBoth": "({})", "ParenR": "{})", "Plain": "{}"}


class _Level(NamedTuple):
    bullet: str = ""  # "•", or a numbering scheme
    start: int = 1


class TextReader:
    """Reads the text bodies of one part. `place` names that part in warnings."""

    def __init__(self, package: Package, part: str, palette: Palette, place: str) -> None:
        self.largest_size = 0  # set directly on a run of the last body, in hundredths of a point
        self._package, self._part, self._palette, self._place = package, part, palette, place
        self._blends_with_ground: Callable[[str], bool] = lambda _: False

    def blocks(
        self,
        body: Element,
        inherited: Sequence[Element],
        blends_with_ground: Callable[[str], bool],
    ) -> list[Block]:
        """`inherited` are the list styles that apply, the most general first."""
        self._blends_with_ground, self.largest_size = blends_with_ground, 0
        blocks: list[Block] = []
        lists = ListBuilder(blocks)
        levels: dict[int, _Level] = {}
        counters: dict[int, tuple[_Level, int]] = {}
        for element in children(body):
            if element.tag != _PARAGRAPH:
                if element.tag == A + "lstStyle" and len(element):
                    inherited = [*inherited, element]
                continue
            content, inlines = children(element), list[Inline]()
            properties = (
                content.pop(0) if content and content[0].tag == _PARAGRAPH_PROPERTIES else None
            )
            self._read_inlines(content, inlines)
            if not plain_text(inlines).strip():
                continue
            index = min(max(integer(attribute(properties, "lvl")), 0), 8)
            if index not in levels:
                levels[index] = _inherited_level(inherited, index)
            level = levels[index] if properties is None else _overridden(levels[index], properties)
            label = _label(level, index, counters)
            item = inlines if level.bullet else without_typed_bullet(inlines)
            if item:
                lists.add(Depth(index, _STEP * (index + 1)), label, [Paragraph(item)])
            elif all(inline == "\n" or _is_code(inline) for inline in inlines):
                add_code_line(plain_text(inlines), blocks)
            else:
                lists.holder(_STEP * index).append(Paragraph(inlines))
        return blocks

    def _read_inlines(self, content: list[Element], out: list[Inline]) -> None:
        for element in content:
            tag = element.tag
            if tag in _RUNS:
                self._read_run(element, out)
            elif tag == _BREAK:
                out.append("\n")
            elif tag == ALTERNATE_CONTENT:
                self._read_inlines(chosen_branch(element), out)
            elif tag != _END:
                for equation in element.iter(M + "oMath"):
                    from markitai.readers.ooxml.equations import latex

                    out.append(Math(latex(equation), len(content) <= 2))

    def _read_run(self, run: Element, out: list[Inline]) -> None:
        text, properties = "", None
        for piece in children(run):
            if piece.tag == _TEXT:
                text = (piece.text or "").replace("_x000B_", "\n")
            elif piece.tag == _RUN_PROPERTIES:
                properties = piece
        if not text:
            return
        if properties is None:
            out.append(text)
            return
        bits, link, fill, highlight, has_edge = _style_bits(properties), None, None, None, False
        for setting in children(properties):
            tag = setting.tag
            if tag in FILLS:
                fill = setting
            elif tag == A + "latin":
                font = setting.get("typeface", "")
                bits |= CODE if is_monospaced(font) else 0
                text = drawn_text(text, font) if is_symbol_font(font) else text
            elif tag == A + "sym":
                text = drawn_text(text, setting.get("typeface", ""), private_only=True)
            elif tag == A + "hlinkClick":
                link = self._package.address(self._part, setting.get(R + "id"))
            elif tag == A + "highlight":
                highlight = setting
            elif tag in (A + "ln", A + "effectLst"):  # an outline or a shadow shows any colour
                has_edge |= len(setting) > 0 and setting[0].tag != A + "noFill"
        size = integer(properties.get("sz"))
        self.largest_size = max(self.largest_size, size)
        # A link is drawn in the theme's colour for links, whatever its own.
        has_own_colour = fill is not None and not has_edge and not link
        if not text.isspace() and (
            0 < size <= 100 * LARGEST_UNREADABLE
            or (has_own_colour and self._blends(fill, highlight))
        ):
            warn_invisible(self._package.context, self._place)
        else:
            out.append(Span(text, bits, link) if bits or link else text)

    def _blends(self, fill: Element | None, highlight: Element | None) -> bool:
        colour = None if fill is None else self._palette.fill(fill)
        if not colour:
            return colour == TRANSPARENT
        if highlight is not None:
            return blends_in(colour, self._palette.colour(highlight))
        return self._blends_with_ground(colour)


def link_whole(blocks: list[Block], address: str | None) -> None:
    for block in walk(blocks) if address else ():
        if isinstance(block, Paragraph):
            block.inlines = [
                Span(piece) if isinstance(piece, str) else piece for piece in block.inlines
            ]
            for piece in block.inlines:
                if isinstance(piece, Span):
                    piece.link = piece.link or address


def _style_bits(properties: Element) -> int:
    bits = 0
    for name, value in properties.items():
        if name == "b" or name == "i":
            bits |= (BOLD if name == "b" else ITALIC) if value in TRUE else 0
        elif name == "strike":
            bits |= STRIKE if value != "noStrike" else 0
        elif name == "baseline" and str(value).strip("0%"):
            bits |= SUBSCRIPT if str(value).startswith("-") else SUPERSCRIPT
    return bits


def _inherited_level(list_styles: Sequence[Element], index: int) -> _Level:
    level = _Level()
    for style in list_styles:
        if (properties := child(style, f"{A}lvl{index + 1}pPr")) is not None:
            level = _overridden(level, properties)
    return level


def _overridden(level: _Level, properties: Element) -> _Level:
    for setting in children(properties):
        if setting.tag in _BULLETS:
            mark = _BULLETS[setting.tag]
            bullet = setting.get("type", "arabicPeriod") if mark is None else mark
            return _Level(bullet, integer(setting.get("startAt"), 1))
    return level


def _label(level: _Level, index: int, counters: dict[int, tuple[_Level, int]]) -> str:
    """Numbering goes on only while paragraphs of its level keep the same scheme and start."""
    for deeper in [deeper for deeper in counters if deeper > index]:
        del counters[deeper]
    earlier, count = counters.pop(index, (_Level(), 0))
    if level.bullet in ("", "•") or not (scheme := _NUMBERING.match(level.bullet)):
        return ""
    count = count + 1 if earlier == level else level.start
    counters[index] = level, count
    spelled = spell_number(count, _SYSTEMS.get(scheme[1], "decimal"))
    return _PUNCTUATION.get(scheme[2], "{}.").format(spelled)


def _is_code(inline: Inline) -> bool:
    return type(inline) is Span and bool(inline.style & CODE) and not inline.link
