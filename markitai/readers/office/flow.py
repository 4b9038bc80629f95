"""Paragraphs in the order that a word processor stores them, built into nested blocks."""

import re
from collections import Counter
from dataclasses import dataclass, field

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
from markitai.readers.ooxml.prose import is_only_page_label, margin_lines, with_typed_headings
from markitai.readers.ooxml.typed import add_code_line, without_typed_bullet

_CODE_STYLE = re.compile(r"(html |source )?(preformatted( text)?|code( block)?|verbatim)")
_CONTENTS_LEVELS = {f"{name} {n}": n for name in ("toc", "contents") for n in range(1, 10)}
_LONGEST_CODE_LINE = 160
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
    size: int = 0  # of its largest type, in half points
    lost_page_number: bool = False
    attached: list[Block] = field(default_factory=list)  # comments and text boxes anchored in it


class Bookmarks:
    """A heading may have many bookmarks, and has one anchor."""

    def __init__(self) -> None:
        self._anchors: dict[str, str] = {}
        self._links: list[Span] = []

    def add(self, name: str, entry: Entry) -> None:
        self._anchors[name] = entry.anchor = entry.anchor or name

    def follow(self, span: Span) -> None:
        if span.link and span.link.startswith("#"):
            self._links.append(span)

    def resolve(self) -> None:
        for span in self._links:
            span.link = "#" + self._anchors.get((span.link or "")[1:], "")


def is_blank(inlines: list[Inline]) -> bool:
    for inline in inlines:  # noqa: SIM110 - asked of every paragraph, and a generator is slower
        if type(inline) is not Span or inline.text.strip():
            return False
    return True


class Flow:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self._lists = ListBuilder(self.blocks)
        self._first_level: int | None = 1  # of typed headings; None once a real one is seen
        self._bold_lines: list[tuple[int, Paragraph]] = []
        self._sizes: list[int] = []  # of the other plain paragraphs
        self._typewritten: set[int] = set()

    def add(self, entry: Entry) -> None:
        inlines, label = entry.inlines, entry.label
        level = entry.heading or int(entry.style == "title")
        if label is None and _CODE_STYLE.fullmatch(entry.style) and _is_text(inlines):
            if not is_blank(inlines) or (self.blocks and isinstance(self.blocks[-1], Code)):
                add_code_line(plain_text(inlines), self.blocks)
        elif is_blank(inlines) or (entry.lost_page_number and is_only_page_label(inlines)):
            pass
        elif level and 0 < len(plain_text(inlines).strip()) <= _LONGEST_HEADING:
            _drop_common(inlines, BOLD | ITALIC | CODE)
            inlines = [f"{label} ", *inlines] if label else inlines
            self.blocks.append(Heading(min(level, 6), inlines, entry.anchor))
            self._first_level = None if entry.heading else self._first_level and 2
        else:
            self._add_text(entry)
            return
        self.blocks += entry.attached

    def _add_text(self, entry: Entry) -> None:
        paragraph, label, depth = Paragraph(entry.inlines), entry.label, entry.depth
        common = _drop_common(entry.inlines, CODE)
        content: list[Block] = [paragraph, *entry.attached]
        if level := _CONTENTS_LEVELS.get(entry.style):
            label, depth = "", Depth(level)
            _drop_page_number(entry.inlines)
        elif label is None and (rest := without_typed_bullet(entry.inlines)):
            label, paragraph.inlines, depth = "", rest, depth._replace(list_id=depth.indent)
        if label is not None:
            self._lists.add(depth, label, content)
        elif entry.style in _QUOTE_STYLES:
            if not (self.blocks and isinstance(quote := self.blocks[-1], Quote)):
                self.blocks.append(quote := Quote([]))
            quote.blocks += content
        else:
            self._lists.holder(depth.indent).extend(content)
            if common & BOLD and _is_text(entry.inlines):
                self._bold_lines.append((entry.size, paragraph))
            else:
                self._sizes.append(entry.size)
            if common == CODE and all(type(one) is Span and not one.link for one in entry.inlines):
                self._typewritten.add(id(paragraph))

    def as_body(self) -> list[Block]:
        """With the headings and code that the author only made look like such."""
        blocks = self.blocks
        if self._first_level:
            blocks = with_typed_headings(
                blocks, self._bold_lines, Counter(self._sizes), top=self._first_level
            )
        # Where most paragraphs are in Courier, it is only the document's font.
        if not 0 < len(self._typewritten) <= 0.7 * len(self._sizes):
            return blocks
        joined: list[Block] = []
        for block in blocks:
            is_typed = isinstance(block, Paragraph) and id(block) in self._typewritten
            text = plain_text(walk_inlines([block])) if is_typed else ""
            if 0 < max(map(len, text.split("\n"))) <= _LONGEST_CODE_LINE:
                add_code_line(text, joined)
            else:
                joined.append(block)
        return joined


def _is_text(inlines: list[Inline]) -> bool:
    return all(type(inline) is Span for inline in inlines)


def _drop_page_number(inlines: list[Inline]) -> None:
    """From the end of a line in the contents: the Markdown has no pages to look up."""
    match inlines:
        case [_, *_, Span("\t"), Span(number)] if number.isdecimal():
            del inlines[-2:]


def _drop_common(inlines: list[Inline], styles: int) -> int:
    """The styles that all the text has. Those among `styles` mark nothing, and are removed."""
    common = -1
    for inline in inlines:
        if type(inline) is Span and inline.text.strip() and not (common := common & inline.style):
            return 0
    for inline in inlines if common & styles else ():
        if type(inline) is Span:
            inline.style &= ~(common & styles)
    return max(common, 0)


def once_each(margins: list[list[Block]], seen: set[str]) -> list[Block]:
    """The lines of headers or footers that are not yet in `seen`."""
    kept: list[Block] = []
    for line in (line for margin in margins for line in margin_lines(margin)):
        text = "".join(plain_text(line.inlines).split())
        if text not in seen and any(map(str.isalnum, text)):
            seen.add(text)
            kept.append(line)
    return kept
