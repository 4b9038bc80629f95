"""GitHub's Markdown, with footnotes and maths, as blocks."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from html import unescape

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.dollarmath.index import dollarmath_plugin
from mdit_py_plugins.footnote.index import footnote_plugin

from markitai.context import Context
from markitai.document import (
    BOLD,
    CODE,
    ITALIC,
    STRIKE,
    SUBSCRIPT,
    SUPERSCRIPT,
    Aside,
    Block,
    Cell,
    Code,
    Heading,
    Inline,
    Item,
    ListBlock,
    Math,
    Note,
    NoteRef,
    Paragraph,
    Picture,
    Quote,
    Rule,
    Span,
    Table,
    Verbatim,
)
from markitai.limits import Limits
from markitai.readers.text import too_deep

_MAX_NESTING = 100  # markdown-it drops whatever lies deeper
_STYLES = {
    "strong": BOLD, "b": BOLD, "em": ITALIC, "i": ITALIC, "s": STRIKE, "del": STRIKE,
    "code": CODE, "kbd": CODE, "tt": CODE, "sup": SUPERSCRIPT, "sub": SUBSCRIPT,
}  # fmt: skip
# Any other tag is more likely text, such as the type in List<String>.
_MERE_MARKUP = {"span", "u", "font", "small", "big", "mark", "abbr", "ins", "center", "div", "p"}
_TAG = re.compile(r"<(/?)(\w+)")
_CHECKBOX = re.compile(r"\[([ xX])\] +")
_CALLOUT = re.compile(r"\[!(\w+)\][+-]? *(.*)(?:\n|$)")


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": _MAX_NESTING})
    parser.enable(["table", "strikethrough"])
    parser.use(footnote_plugin, inline=False, move_to_end=False)
    return parser.use(
        dollarmath_plugin,
        allow_labels=False,
        allow_space=False,
        allow_digits=False,
        double_inline=True,
    )


class TreeReader:
    def __init__(
        self, context: Context | None, resolve_picture: Callable[[str], bytes | None] | None
    ) -> None:
        self._context = context
        self._resolve_picture = resolve_picture
        self._tokens: Iterator[Token] = iter(())

    def read(self, markdown: str) -> list[Block]:
        return [block for block, _ in self.read_with_lines(markdown)]

    def read_with_lines(self, markdown: str) -> list[tuple[Block, range]]:
        tokens = _parser().parse(markdown)
        if any(token.level >= _MAX_NESTING - 1 for token in tokens):
            raise too_deep("The Markdown", Limits(max_element_depth=_MAX_NESTING))
        self._tokens = iter(tokens)
        return [
            (block, range(*token.map or (0, 0)))
            for token in self._children()
            for block in self._block(token)
        ]

    def _children(self) -> Iterator[Token]:
        """The tokens up to the open element's end. The caller consumes each child's content."""
        for token in self._tokens:
            if token.nesting < 0:
                return
            yield token

    def _blocks(self) -> list[Block]:
        return [block for token in self._children() for block in self._block(token)]

    def _block(self, token: Token) -> list[Block]:
        match token.type:
            case "paragraph_open":
                inlines = self._content()
                return [Paragraph(inlines)] if inlines else []
            case "heading_open":
                return [Heading(int(token.tag[1]), self._content())]
            case "bullet_list_open" | "ordered_list_open":
                start = int(token.attrs.get("start", 1)) if token.tag == "ol" else None
                return [ListBlock([_item(self._blocks()) for _ in self._children()], start)]
            case "blockquote_open":
                return [_quote(self._blocks())]
            case "fence" | "code_block":
                language = next(iter(token.info.split()), "")
                return [Code(token.content.removesuffix("\n"), language)]
            case "math_block":
                return [Paragraph([Math(token.content.strip(), display=True)])]
            case "table_open":
                rows = [self._row() for _section in self._children() for _ in self._children()]
                return [Table(rows)]
            case "footnote_reference_open":
                return [Note(token.meta["label"], self._blocks())]
            case "hr":
                return [Rule()]
        return self._html(token.content)

    def _html(self, html: str) -> list[Block]:
        if not self._context:
            return [Verbatim(html.rstrip("\n"))]
        from markitai.readers.html import read_fragment

        return read_fragment(html, self._context, resolve_picture=self._resolve_picture)

    def _row(self) -> list[str | Cell]:
        return [_cell(self._content()) for _ in self._children()]

    def _content(self) -> list[Inline]:
        tokens = [child for token in self._children() for child in token.children or ()]
        inlines: list[Inline] = []
        opened: list[int] = []
        link: str | None = None
        for token in tokens:
            style = sum(set(opened))
            kind, tag, closing = token.type, token.tag, token.nesting < 0
            if kind == "html_inline":
                found = _TAG.match(token.content)
                tag, closing = (found[2].lower(), bool(found[1])) if found else ("span", False)
            if kind == "code_inline":
                _append(inlines, token.content, style | CODE, link)
            elif kind == "softbreak":
                _append(inlines, " ", style, link)
            elif tag == "br":
                _append(inlines, "\n", style, link)
            elif tag in _STYLES:
                if not closing:
                    opened.append(_STYLES[tag])
                elif _STYLES[tag] in opened:
                    opened.remove(_STYLES[tag])
            elif tag == "a":
                link = None if closing else _attribute(token, "href")
            elif tag == "img":
                inlines += self._picture(token, link)
            elif kind.startswith("math_inline"):
                inlines.append(Math(token.content.strip(), display=kind != "math_inline"))
            elif kind == "footnote_ref":
                inlines.append(NoteRef(token.meta["label"]))
            elif tag not in _MERE_MARKUP:
                _append(inlines, token.content, style, link)
        return inlines

    def _picture(self, token: Token, link: str | None) -> list[Picture]:
        address = _attribute(token, "src")
        alt = "".join(child.content for child in token.children or ()) or _attribute(token, "alt")
        data = self._resolve_picture(address) if self._resolve_picture else None
        if data is None and address.startswith("data:"):
            data = from_base64(address.partition(",")[2])
        if data is None or not self._context:
            return [Picture(url=address, alt=alt, link=link)]
        picture = self._context.picture(data, alt)
        return [Picture(picture.path, alt=alt, link=link)] if picture else []


def from_base64(text: str) -> bytes:
    import binascii

    try:
        return binascii.a2b_base64(text + "==")
    except ValueError:
        return b""  # no picture, which `Context.picture` reports


def _cell(inlines: list[Inline]) -> str | Cell:
    if all(isinstance(inline, str) for inline in inlines):
        return "".join(map(str, inlines))
    return Cell([Paragraph(inlines)])


def _attribute(token: Token, name: str) -> str:
    if token.type != "html_inline":
        return str(token.attrs.get(name, ""))
    found = re.search(rf"""(?i)\s{name}\s*=\s*("[^"]*"|'[^']*'|[^\s>]+)""", token.content)
    return unescape(found[1].strip("\"'")) if found else ""


def _append(inlines: list[Inline], text: str, style: int, link: str | None) -> None:
    if text:
        inlines.append(Span(text, style, link) if style or link else text)


def _opening_text(blocks: list[Block]) -> list[Inline] | None:
    """The first paragraph's inlines, if they begin with plain text."""
    if blocks and isinstance(blocks[0], Paragraph) and isinstance(blocks[0].inlines[0], str):
        return blocks[0].inlines
    return None


def _item(blocks: list[Block]) -> Item:
    inlines = _opening_text(blocks)
    if inlines and (box := _CHECKBOX.match(str(inlines[0]))):
        inlines[0] = box.string[box.end() :]
        return Item(blocks, checked=box[1] != " ")
    return Item(blocks)


def _quote(blocks: list[Block]) -> Block:
    inlines = _opening_text(blocks)
    if not (inlines and (callout := _CALLOUT.match(str(inlines[0])))):
        return Quote(blocks)
    del inlines[: 2 if inlines[1:2] == [" "] else 1]
    return Aside(callout[1].lower(), blocks if inlines else blocks[1:], callout[2])
