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
_CONTENTS_STYLE = re.compile(r"(?:toc|contents) ([1-9])")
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


def is_blank(inlines: list[Inline]) -> bool:
    return not any(type(inline) is not Span or inline.text.strip() for inline in inlines)


class Flow:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self._lists = ListBuilder(self.blocks)
        self._first_level: int | None = 1  # of typed headings; None once a real one is seen
        self._bold_lines: list[tuple[int, Paragraph]] = []
        self._sizes: Counter[int] = Counter()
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
        if contents := _CONTENTS_STYLE.fullmatch(entry.style):
            label, depth = "", Depth(int(contents[1]))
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
                self._sizes[entry.size] += 1
            if common == CODE and _is_text(entry.inlines):
                self._typewritten.add(id(paragraph))

    def as_body(self) -> list[Block]:
        """With the headings and code that the author only made look like such."""
        blocks = self.blocks
        if self._first_level:
            blocks = with_typed_headings(
                blocks, self._bold_lines, self._sizes, top=self._first_level
            )
        # Where most paragraphs are in Courier, it is only the document's font.
        if not 0 < len(self._typewritten) <= 0.7 * self._sizes.total():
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


def _drop_common(inlines: list[Inline], styles: int) -> int:
    """The styles that all the text has. Those among `styles` mark nothing, and are removed."""
    common = -1
    for inline in inlines:
        if type(inline) is Span and inline.text.strip() and not (common := common & inline.style):
            return 0
    for inline in inlines:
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
