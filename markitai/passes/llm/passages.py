"""Paragraphs and headings as text for a model, and its edits back into them.

Tables and code blocks never become passages. Inside one, code, math, links and pictures are
shown for context but are locked.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from typing import NamedTuple

from markitai.document import (
    CODE,
    SUBSCRIPT,
    SUPERSCRIPT,
    Block,
    Heading,
    Inline,
    Math,
    PageStart,
    Paragraph,
    Span,
    Table,
    child_blocks,
    page_starts,
)

OBJECT = "\ufffc"  # stands for a picture, a footnote's mark or a page break
_LONGEST = 1500  # characters; a longer paragraph is several passages
_ADDRESS = re.compile(r"(?:\b[a-z]{2,9}://|\bwww\.)\S*[\w/]|(?<![\w.+-])[\w.+-]+@\w[\w.-]*\w")


class Change(NamedTuple):
    start: int
    end: int
    text: str


@dataclass(slots=True, eq=False)
class Prose:
    """One paragraph or heading, and what is to become of it."""

    block: Paragraph | Heading
    siblings: list[Block]
    index: int
    page: PageStart | None
    text: str = ""
    locked: list[tuple[int, int]] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    make: str = ""  # see `structure.MAKES`

    def __post_init__(self) -> None:
        parts, at = [], 0
        for inline in self.block.inlines:
            parts.append(shown := _show(inline))
            if _is_locked(inline):
                self.locked.append((at, at + len(shown)))
            at += len(shown)
        self.text = "".join(parts)
        if "/" in self.text or "@" in self.text or "www." in self.text:
            self.locked += (match.span() for match in _ADDRESS.finditer(self.text))

    @property
    def anchor(self) -> str:
        return self.block.anchor if isinstance(self.block, Heading) else ""

    def edited_inlines(self) -> list[Inline]:
        """New text takes the style of what it replaces, or else of what it follows."""
        changes = sorted(self.changes, reverse=True)
        edited: list[Inline] = []
        start = done = 0  # `done` is how far into `text` the changes so far reach
        for inline in self.block.inlines:
            end = start + len(_show(inline))
            if _is_locked(inline):
                while changes and changes[-1].start <= start:
                    edited.append(changes.pop().text)
                edited.append(inline)
            else:
                text, done = "", max(done, start)
                while changes and (changes[-1].start < end or changes[-1].end == end):
                    change = changes.pop()
                    text += self.text[done : change.start] + change.text
                    done = change.end
                if text := text + self.text[done:end]:
                    edited.append(replace(inline, text=text) if isinstance(inline, Span) else text)
            start = end
        return edited + [change.text for change in reversed(changes)]


class Passage(NamedTuple):
    prose: Prose
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.prose.text[self.start : self.end]

    @property
    def open_text(self) -> str:
        """The text with each locked part as one `OBJECT`."""
        parts: list[str] = []
        at = self.start
        for start, end in sorted(self.prose.locked):
            if end > at and start < self.end:
                parts += (self.prose.text[at:start], OBJECT)
                at = end
        return "".join(parts) + self.prose.text[at : self.end]

    def changes_for(self, edited: str) -> list[Change] | None:
        """The smallest changes that give `edited`; None if one touches what is locked."""
        changes = [
            Change(self.start + start, self.start + end, text)
            for start, end, text in _differences(self.text, edited)
        ]
        touches = any(
            change.start < end and start < change.end
            for change in changes
            for start, end in self.prose.locked
        )
        return None if touches else changes


def find_prose(blocks: list[Block]) -> list[Prose]:
    found: list[Prose] = []
    page: PageStart | None = None

    def visit(siblings: list[Block]) -> None:
        nonlocal page
        for index, block in enumerate(siblings):
            if isinstance(block, Paragraph | Heading):
                found.append(Prose(block, siblings, index, page))
            elif not isinstance(block, Table) and (children := list(child_blocks(block))):
                for inner in children:
                    visit(inner)
                continue
            page = [page, *page_starts([block])][-1]

    visit(blocks)
    return found


def passages(prose: Prose) -> Iterator[Passage]:
    text, start = prose.text, 0
    while start < len(text):
        end = start + _LONGEST
        if end < len(text):
            cuts = (text.rfind(mark, start + _LONGEST // 2, end) for mark in (". ", "。", " "))
            end = next((cut + 1 for cut in cuts if cut > 0), end)
        if any(map(str.isalnum, text[start:end])):
            yield Passage(prose, start, min(end, len(text)))
        start = end


def _is_locked(inline: Inline) -> bool:
    if isinstance(inline, Span):
        return bool(inline.link or inline.style & (CODE | SUPERSCRIPT | SUBSCRIPT))
    return not isinstance(inline, str)


def _show(inline: Inline) -> str:
    if isinstance(inline, str):
        return inline
    if isinstance(inline, Math):
        return f"${inline.latex}$"
    if not isinstance(inline, Span):
        return OBJECT
    if not _is_locked(inline):
        return inline.text
    return f"`{inline.text}`" if inline.style & CODE else f"[{inline.text}]"


def _differences(old: str, new: str) -> Iterator[tuple[int, int, str]]:
    """By words, which is quick, then by letters within the words that differ."""
    old_words, new_words = (re.findall(r"\w+\s*|\W", text) for text in (old, new))
    at = 0
    for tag, i, i_end, j, j_end in SequenceMatcher(None, old_words, new_words, False).get_opcodes():
        was, now = "".join(old_words[i:i_end]), "".join(new_words[j:j_end])
        if tag != "equal":
            for kind, a, a_end, b, b_end in SequenceMatcher(None, was, now, False).get_opcodes():
                if kind != "equal":
                    yield at + a, at + a_end, now[b:b_end]
        at += len(was)
