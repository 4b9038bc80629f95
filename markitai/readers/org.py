"""Org files. The libraries for Org parse its outline and little else, so this reads lines."""

import re
import textwrap
from itertools import groupby

from markitai.context import Context
from markitai.document import (
    BOLD,
    CODE,
    ITALIC,
    STRIKE,
    Aside,
    Block,
    Cell,
    Code,
    Document,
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
    Row,
    Rule,
    Span,
    Table,
)
from markitai.limits import Limits
from markitai.readers.text import decode, too_deep
from markitai.source import Source

_MAX_DEPTH = 50  # each level copies the text inside it
# An element that starts a line. The first to match wins; what none matches is a paragraph.
_ELEMENT = re.compile(
    r"""(?imx)^(?:
      (?P<stars>\*+)\ +(?P<heading>.*)
    | \[fn:(?P<note_key>[\w-]+)\](?P<note>.*(?:\n(?![*\[\#]).+)*)
    | (?P<indent>[ ]*+)(?:
        \#\+begin_(?P<kind>\w+)\ *(?P<argument>\S*).*
            (?P<block>(?:\n(?!\ *\#\+end_(?P=kind)|\*+\ ).*)*+)(?:\n\ *\#\+end_.*)?
      | \#\+(?P<key>[\w-]+)(?:\[.*?\])?:(?P<keyword>.*)
      | (?P<comment>\#(?:\ .*)?$|:(?:properties|logbook|end):\ *$)
      | (?P<property>:[\w-]+:\ .*|(?:scheduled|deadline|closed|clock):\ .*)
      | (?P<fixed>:(?:\ .*)?$(?:\n\ *:(?:\ .*)?$)*)
      | (?P<table>\|.*(?:\n\ *\|.*)*)
      | (?P<rule>-{5,}\ *$)
      | (?P<math>\\begin\{\w+\*?\}.*
            (?:\n(?!\ *\\(?:begin|end)\{(?:equation|align)).+)*(?:\n\ *\\end.*)?)
      | (?P<bullet>[-+*]|\d{1,9}[.)])\ +(?P<item>.*(?:\n\n?(?P=indent)\ +\S.*)*)
    ))"""
)
_MARKUP = re.compile(
    r"""(?x)
      \[\[(?P<target>[^\[\]]+)\](?:\[(?P<label>[^\[\]]+)\])?\]
    | \[fn:(?P<note>[\w-]+)\]
    | (?P<url>https?://[^\s<>\]]*[\w/])
    | \\\((?P<math>.{1,500}?)\\\) | \\\[(?P<display>.{1,2000}?)\\\]
    | (?<![\w$])\$(?P<dollars>[^\s$](?:[^$]{0,500}[^\s$])?)\$(?!\w)
    | (?<![^\s({'"-])(?P<mark>[*/_=~+])(?P<marked>\S|\S.{0,500}?\S)(?P=mark)(?![^\s.,;:!?'")}\[-])
    """
)
_STYLES = {"*": BOLD, "/": ITALIC, "_": 0, "+": STRIKE, "=": CODE, "~": CODE}
_PICTURE = re.compile(r"(?i)\.(?:png|jpe?g|gif|svg|webp)$")
_METADATA = ("title", "subtitle", "author", "date", "email", "description", "keywords", "filetags")


def read(source: Source, context: Context) -> Document:
    reader = _Reader(source, context)
    blocks = reader.blocks(decode(source, context), 0)
    return Document(blocks, reader.metadata.pop("title", ""), metadata=reader.metadata)


class _Reader:
    def __init__(self, source: Source, context: Context) -> None:
        self._source, self._context = source, context
        self.metadata: dict[str, str] = {}

    def blocks(self, text: str, depth: int) -> list[Block]:
        if depth > _MAX_DEPTH:
            raise too_deep(self._source.name, Limits(max_element_depth=_MAX_DEPTH))
        text = re.sub(r"(?m)^[ \t]+", lambda indent: indent[0].expandtabs(), text)
        blocks: list[Block] = []
        position = 0
        for match in _ELEMENT.finditer(text):
            blocks += _paragraphs(text[position : match.start()])
            position = match.end()
            if match["bullet"]:
                self._add_item(blocks, match, depth)
            else:
                blocks += self._element(match, depth)
        return blocks + _paragraphs(text[position:])

    def _element(self, match: re.Match[str], depth: int) -> list[Block]:
        text = match[match.lastgroup or 0]
        match match.lastgroup:
            case "heading":
                return [Heading(min(len(match["stars"]), 6), _inlines(text), text.strip())]
            case "note":
                return [Note(match["note_key"], _paragraphs(text))]
            case "block":
                return self._block(match["kind"].lower(), match["argument"], text, depth)
            case "keyword":
                return self._keyword(match["key"].lower(), text.strip())
            case "property":
                return [Paragraph([text.lstrip(":")])]
            case "fixed":
                return [Code(re.sub(r"(?m)^ *: ?", "", text))]
            case "table":
                return _table(text)
            case "rule":
                return [Rule()]
            case "math":
                return [Paragraph([Math(text, display=True)])]
        return []

    def _block(self, kind: str, argument: str, text: str, depth: int) -> list[Block]:
        text = textwrap.dedent(text).strip("\n")
        if kind in ("src", "example", "export"):
            language = "" if kind == "example" else argument
            return [Code(re.sub(r"(?m)^( *),(?=,*(?:\*|#\+))", r"\1", text), language)]
        if kind == "verse":
            return [Paragraph(_inlines(text))]
        blocks = [] if kind == "comment" else self.blocks(text, depth + 1)
        if kind in ("comment", "center"):
            return blocks
        return [Quote(blocks) if kind == "quote" else Aside(kind, blocks)]

    def _keyword(self, key: str, value: str) -> list[Block]:
        if key in _METADATA:
            self.metadata[key] = f"{self.metadata.get(key, '')} {value}".strip()
        elif key == "include":
            self._context.warn("include_skipped", "Files that the document includes were not read")
        return _paragraphs(value) if key == "caption" else []

    def _add_item(self, blocks: list[Block], match: re.Match[str], depth: int) -> None:
        first, _, rest = match["item"].partition("\n")
        box = re.match(r"\[([ Xx-])\] +", first)
        first = first[box.end() :] if box else first
        term, is_term, meaning = first.partition(" :: ")
        first = f"*{term}*: {meaning}" if is_term else first
        # The leading space keeps "* " in an item from being read as a heading.
        text = textwrap.indent(f"{first}\n{textwrap.dedent(rest)}", " ")
        item = Item(self.blocks(text, depth + 1), checked=box[1] in "Xx" if box else None)
        number = int(match["bullet"][:-1]) if len(match["bullet"]) > 1 else None
        last = blocks[-1] if blocks else None
        if isinstance(last, ListBlock) and (last.start is None) == (number is None):
            last.items.append(item)
        else:
            blocks.append(ListBlock([item], number))


def _paragraphs(text: str) -> list[Block]:
    groups = groupby(map(str.strip, text.split("\n")), bool)
    paragraphs = (" ".join(lines).replace("\\\\ ", "\n") for filled, lines in groups if filled)
    return [Paragraph(_inlines(paragraph)) for paragraph in paragraphs]


def _table(text: str) -> list[Block]:
    lines = [line.strip() for line in text.split("\n")]
    rows: list[Row] = [
        [Cell(_paragraphs(cell)) for cell in line[1:].removesuffix("|").split("|")]
        for line in lines
        if not line.startswith("|-")
    ]
    return [Table(rows)] if rows else []


def _inlines(text: str, style: int = 0, link: str | None = None) -> list[Inline]:
    inlines: list[Inline] = []
    position = 0
    for match in _MARKUP.finditer(text):
        inlines += Span(text[position : match.start()], style, link), *_marked(match, style, link)
        position = match.end()
    return [*inlines, Span(text[position:], style, link)]


def _marked(match: re.Match[str], style: int, link: str | None) -> list[Inline]:
    if mark := match["mark"]:
        if _STYLES[mark] == CODE or len(match["marked"].strip(mark)) < len(match["marked"]):
            return [Span(match["marked"], style | _STYLES[mark], link)]
        return _inlines(match["marked"], style | _STYLES[mark], link)
    if match["note"]:
        return [NoteRef(match["note"])]
    if target := (match["target"] or match["url"] or "").removeprefix("file:"):
        if _PICTURE.search(target) and match["target"] and not match["label"]:
            return [Picture(url=target)]
        address = link or (f"#{target[1:]}" if target.startswith("*") else target)
        label = match["label"]
        return _inlines(label, style, address) if label else [Span(target, style, address)]
    return [Math(match["math"] or match["display"] or match["dollars"], bool(match["display"]))]
