"""Parsing, and small questions about nodes."""

import re
from collections.abc import Iterator, Mapping
from itertools import accumulate

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from markitai.errors import MarkitaiError, limit_exceeded

type Node = LexborNode
type Tree = LexborHTMLParser
type Attributes = dict[str, str | None]


def words(listing: str) -> frozenset[str]:
    return frozenset(listing.split())


HEADINGS = words("h1 h2 h3 h4 h5 h6")
BLOCK_TAGS = HEADINGS | words(
    "address article aside blockquote body caption center dd details dialog dir div dl dt "
    "fieldset figcaption figure footer form header hgroup hr legend li main menu nav noscript ol "
    "p pre section summary table tbody td tfoot th thead tr ul"
)

# Opening one of these makes the parser search all the elements that are open.
_NESTING_TAG = re.compile(
    rb"<(/?)(?:div|ul|ol|dl|blockquote|section|table|article|aside|center|details|dialog|dir"
    rb"|fieldset|figure|figcaption|footer|header|hgroup|main|menu|nav|address|search|summary|pre)[\s>]"
)
_UNCLOSED_TAG = re.compile(rb"<(?!br\b)([A-Za-z][\w:.-]*+)(?:\s[^<>]*)?")

# Elements of our own, which the preparing steps leave for the structural reader.
FORMULA, NOTE_REF, HIDDEN_TEXT = "markitai-formula", "markitai-note", "markitai-hidden"


def parse(html: str | bytes, *, scripting: bool = False) -> Tree:
    """With `scripting`, as in a browser, markup inside `noscript` cannot upset the page."""
    # With events on, Lexbor matches every style sheet rule against every element.
    return LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS, scripting=scripting)


def with_end_tags(xhtml: bytes) -> bytes:
    """An HTML parser takes XHTML's <title/> or <a id="x"/> for a tag that stays open."""
    *pieces, rest = xhtml.split(b"/>")
    for place, piece in enumerate(pieces):
        tag = _UNCLOSED_TAG.fullmatch(piece, max(piece.rfind(b"<"), 0))
        pieces[place] += b"></%b>" % tag[1] if tag else b"/>"
    return b"".join([*pieces, rest])


def by_tag_id[Value](by_tag: Mapping[str, Value]) -> dict[int, Value]:
    """For a walk over all nodes: a standard tag's number is quicker to get than its name."""
    tree = parse("text<!---->")
    assert tree.body
    known = {node.tag: node.tag_id for node in tree.body.traverse(include_text=True)}
    return {known.get(tag) or tree.create_node(tag).tag_id: value for tag, value in by_tag.items()}


def too_deep(max_depth: int) -> MarkitaiError:
    return limit_exceeded("The page's elements nest too deeply", "max_element_depth", max_depth)


def check_nesting(html: bytes, max_depth: int) -> None:
    """Refuse absurd nesting before parsing it, which takes time in the square of the depth."""
    if nests_beyond(html, 20 * max_depth):  # the parser closes much that the markup leaves open
        raise too_deep(max_depth)


def nests_beyond(html: bytes, most: int) -> bool:
    # `replace` finds the tags three times as fast as `count`.
    if len(html) <= 4 * most or len(html.replace(b"<", b"", most)) + most > len(html):
        return False
    steps = (-1 if closes else 1 for closes in _NESTING_TAG.findall(html.lower()))
    return max(accumulate(steps), default=0) > most


def attribute(node: Node, name: str) -> str:
    return node.attrs.get(name) or ""


def text_of(node: Node) -> str:
    return squeezed(node.text())


def squeezed(text: str) -> str:
    """With single spaces between words, and none around. Most text has them so already."""
    text = text.strip()
    return text if "  " not in text and text.isprintable() else " ".join(text.split())


def ancestors(node: Node, most: int) -> Iterator[Node]:
    parent = node.parent
    while most and parent is not None and parent.is_element_node:
        yield parent
        parent, most = parent.parent, most - 1


def detach(node: Node) -> None:
    """Take a node out of the tree. It and its descendants stay readable."""
    node.decompose(recursive=False)


def element(beside: Node, tag: str, text: str = "", **attributes: str) -> Node:
    """A new element for the tree that holds `beside`."""
    node = beside.parser.create_node(tag)
    for name, value in attributes.items():
        node.attrs[name] = value
    if text:
        node.insert_child(text)
    return node


def replace(node: Node, tag: str, text: str = "", **attributes: str) -> None:
    if node.parent is not None:
        node.insert_before(element(node, tag, text, **attributes))
        detach(node)


def integer(value: str | None, default: int) -> int:
    """An attribute's number, read as leniently as browsers do: "2;" and "40px" count."""
    digits = (value or "").strip().rstrip("px;")
    return int(digits) if digits.isdecimal() and len(digits) < 10 else default
