"""An Equation Editor 3 object as LaTeX, by way of Office's newer equation XML.

Its format, MTEF 3, is a list of records; each tag has the kind in its low four bits.
"""

from contextlib import suppress

from lxml import etree

from markitai.readers.office.compound import u16
from markitai.readers.ooxml.equations import latex
from markitai.readers.ooxml.names import M
from markitai.readers.ooxml.package import Element

_END, _LINE, _CHARACTER, _TEMPLATE, _PILE, _MATRIX, _ACCENT, _RULER, _FONT, _SIZE = range(10)
_EMPTY, _ACCENTED, _SPACED, _NUDGED = 0x10, 0x20, 0x40, 0x80
_FUNCTION_FACE = 130
_FENCES = ("⟨⟩", "()", "{}", "[]", "||", "‖‖", "⌊⌋", "⌈⌉", "[[", "]]", "][", "[)", "(]")
_OPERATORS = dict(zip([*range(21, 27), *range(29, 39)], "∫∬∭∮∯∰∑∑∏∏∐∐⋃⋃⋂⋂", strict=True))
_ROOT, _FRACTION, _SCRIPTS, _LIMIT, _SLASH = 13, 14, 15, 39, 41
_BARS, _BRACES = {16: "bot", 17: "top"}, {27: ("⏞", "top", "limUpp"), 28: ("⏟", "bot", "limLow")}
_ACCENTS = {2: "\u0307", 3: "\u0308", 8: "\u0303", 9: "\u0302", 11: "\u20d7", 17: "\u0304"}
_PRIMES = {5: "′", 6: "′′", 18: "′′′"}
_DEEPEST = 60


def equation_latex(stream: bytes) -> str:
    """Empty for what is not understood in full, so that its picture is shown instead."""
    with suppress(IndexError, KeyError, ValueError):
        if stream[start := u16(stream)] == 3:
            return latex(_node("oMath", *_flat(_Parser(stream, start + 5).items(0))))
    return ""


def _node(name: str, *children: Element, **settings: str) -> Element:
    node = etree.Element(M + name)
    if settings:
        holder = etree.SubElement(node, f"{M}{name}Pr")
        for key, value in settings.items():
            etree.SubElement(holder, M + key).set(M + "val", value)
    node.extend(children)
    return node


def _run(text: str) -> Element:
    run = _node("r", _node("t"))
    run[0].text = text
    return run


def _flat(items: list[Element]) -> list[Element]:
    return [child for item in items for child in (item if item.tag == M + "e" else [item])]


def _slots(lines: list[Element], *names: str) -> list[Element]:
    padded = [*lines, *(_node("e") for _ in names)]
    return [_node(name, *line) for name, line in zip(names, padded, strict=False)]


class _Parser:
    def __init__(self, data: bytes, position: int) -> None:
        self.data, self.position = data, position

    def take(self, count: int = 1) -> int:
        self.position += count
        if self.position > len(self.data):
            raise IndexError
        return int.from_bytes(self.data[self.position - count : self.position], "little")

    def tag(self) -> int:
        tag = self.take()
        if tag & _NUDGED and self.take(2) == 0x8080:
            self.take(4)
        return tag

    def items(self, depth: int) -> list[Element]:
        """The records up to the next end. A line is an "e" element."""
        if depth > _DEEPEST:
            raise ValueError
        items: list[Element] = []
        face = 0
        while (depth or self.position < len(self.data)) and (tag := self.tag()) & 15 != _END:
            kind, earlier_face, face = tag & 15, face, 0
            if kind == _LINE:
                self.take(2 if tag & _SPACED else 0)
                items.append(_node("e", *(() if tag & _EMPTY else _flat(self.items(depth + 1)))))
            elif kind == _CHARACTER:
                face, code = self.take(), self.take(2)
                text = "" if code < 32 or 0xD800 <= code < 0xF900 else chr(code)  # spacing marks
                if (
                    face == earlier_face == _FUNCTION_FACE
                    and items[-1].tag == M + "r"
                    and text.isalpha()
                ):
                    items[-1][0].text = (items[-1][0].text or "") + text
                else:
                    items.append(_run(text))
                while tag & _ACCENTED and self.tag() & 15 == _ACCENT:
                    items.append(_accented(items.pop(), self.take()))
            elif kind == _TEMPLATE:
                selector, variation, _ = self.take(), self.take(), self.take()
                lines = [item for item in self.items(depth + 1) if item.tag != M + "r"]
                lines = [line if line.tag == M + "e" else _node("e", line) for line in lines]
                base = items[-1:] if selector == _SCRIPTS else []
                items[len(items) - len(base) :] = [_template(selector, variation, lines, base)]
            elif kind == _PILE:
                self.take(2)
                lines = self.items(depth + 1)
                items += lines if len(lines) == 1 else [_node("eqArr", *lines)]
            elif kind == _MATRIX:
                items.append(self._matrix(depth))
            else:
                self._skip_setting(kind)
        return items

    def _matrix(self, depth: int) -> Element:
        _, rows, columns = self.take(3), self.take(), self.take()
        self.take((rows + 4) // 4 + (columns + 4) // 4)  # two bits for each dividing line
        cells = self.items(depth + 1)
        starts = range(0, len(cells), columns)
        return _node("m", *(_node("mr", *cells[at : at + columns]) for at in starts))

    def _skip_setting(self, kind: int) -> None:
        if kind == _RULER:
            self.take(3 * self.take())
        elif kind == _FONT:
            self.position = self.data.index(0, self.position + 2) + 1
        elif kind == _SIZE:
            self.take({100: 3, 101: 2}.get(self.take(), 1))
        elif kind in (_ACCENT, 15):
            raise ValueError


def _accented(base: Element, accent: int) -> Element:
    if accent in _PRIMES:
        return _node("e", base, _run(_PRIMES[accent]))
    return _node("acc", _node("e", base), chr=_ACCENTS[accent])


def _template(selector: int, variation: int, lines: list[Element], base: list[Element]) -> Element:
    if selector < len(_FENCES):
        opening, closing = tuple(_FENCES[selector])
        ends = {"begChr": opening * (variation != 2), "endChr": closing * (variation != 1)}
        return _node("d", *_slots(lines, "e"), **ends)
    if selector in (_FRACTION, _SLASH):
        return _node("f", *_slots(lines, "num", "den"))
    if selector == _ROOT:
        return _node("rad", *_slots(lines, "e", "deg"))
    if selector == _SCRIPTS:
        return _node("sSubSup", _node("e", *base), *_slots(lines, "sub", "sup"))
    if selector in _OPERATORS:
        return _node("nary", *_slots(lines, "e", "sub", "sup"), chr=_OPERATORS[selector])
    if selector == _LIMIT:
        return _node("sSubSup", *_slots(lines, "e", "sub", "sup"))
    if selector in _BARS:
        return _node("bar", *_slots(lines, "e"), pos=_BARS[selector])
    sign, side, kind = _BRACES[selector]
    content, label = _slots(lines, "e", "lim")
    return _node(kind, _node("e", _node("groupChr", content, chr=sign, pos=side)), label)
