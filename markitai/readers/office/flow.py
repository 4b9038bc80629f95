"""Paragraphs in the order that a word processor stores them, built into nested blocks."""

import re
from dataclasses import dataclass, field
from functools import reduce
from operator import and_

from markitai.document import (
    BOLD,
    CODE,
    ITALIC,
    Block,
    Code,
    Heading,
    Inline,
    Paragraph,
    Quote,
    Span,
    plain_text,
    walk_inlines,
)
from markitai.readers.ooxml.lists import Depth, ListBuilder

_CODE_STYLE = re.compile(r"(html |source )?(preformatted( text)?|code( block)?|verbatim)")
_QUOTE_STYLES = ("quote", "intense quote", "quotations", "block text")
_LONGEST_HEADING = 400  # characters; past this an outline level was set by accident
MARGIN = Depth(0)
UNKNOWN = "?"  # as a colour, it hides nothing


@dataclass(slots=True)
class Entry:
    """One paragraph."""

    inlines: list[Inline]
    style: str = ""  # its style's name, in lower case
    heading: int = 0
    label: str | None = None  # the list marker as shown, or "" for a bullet
    depth: Depth = MARGIN
    anchor: str = ""
    attached: list[Block] = field(default_factory=list)  # comments and text boxes anchored in it


def is_blank(inlines: list[Inline]) -> bool:
    return all(type(inline) is Span and not inline.text.strip() for inline in inlines)


class Flow:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self._lists = ListBuilder(self.blocks)

    def add(self, entry: Entry) -> None:
        inlines, label = entry.inlines, entry.label
        last = self.blocks[-1] if self.blocks else None
        level = entry.heading or int(entry.style == "title")
        if label is None and _CODE_STYLE.fullmatch(entry.style) and _is_text(inlines):
            if isinstance(last, Code):
                last.text += "\n" + plain_text(inlines)
            elif not is_blank(inlines):
                self.blocks.append(Code(plain_text(inlines)))
        elif is_blank(inlines):
            pass
        elif level and 0 < len(plain_text(inlines).strip()) <= _LONGEST_HEADING:
            _drop_common(inlines, BOLD | ITALIC | CODE)
            inlines = [f"{label} ", *inlines] if label else inlines
            self.blocks.append(Heading(min(level, 6), inlines, entry.anchor))
        else:
            _drop_common(inlines, CODE)  # a whole paragraph in Courier is typewriting, not code
            content: list[Block] = [Paragraph(inlines), *entry.attached]
            if label is not None:
                self._lists.add(entry.depth, label, content)
            elif entry.style not in _QUOTE_STYLES:
                self._lists.holder(entry.depth.indent).extend(content)
            elif isinstance(last, Quote):
                last.blocks += content
            else:
                self.blocks.append(Quote(content))
            return
        self.blocks += entry.attached


def _is_text(inlines: list[Inline]) -> bool:
    return all(type(inline) is Span for inline in inlines)


def _drop_common(inlines: list[Inline], styles: int) -> None:
    """Remove those of `styles` that the whole paragraph has, as they then mark nothing."""
    spans = [inline for inline in inlines if type(inline) is Span]
    if common := reduce(and_, (span.style for span in spans if span.text.strip()), styles):
        for span in spans:
            span.style &= ~common


def once_each(margins: list[list[Block]], seen: set[str]) -> list[Block]:
    """The blocks of headers or footers, less repeats and what a page number leaves behind."""
    kept: list[Block] = []
    for block in (block for margin in margins for block in margin):
        text = "".join(plain_text(walk_inlines([block])).split())
        if text not in seen and not re.fullmatch(r"(?i)(\W|page|of)*+", text):
            seen.add(text)
            kept.append(Paragraph(block.inlines) if isinstance(block, Heading) else block)
    return kept
