"""Changes to what a block is. They move no words, and drop only page furniture."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from markitai.document import Block, Heading, Inline, Item, ListBlock, PageStart, Paragraph, Span
from markitai.passes.llm.lexicon import WORD, Lexicon
from markitai.passes.llm.passages import Prose

MAKES = ("join", "drop", "item", "paragraph", "h1", "h2", "h3", "h4", "h5", "h6")
BULLET = re.compile(r"\s*(?:[•◦▪‣●○■·\uf0a7\uf0b7]\s*|[*o–-]\s+(?=[^\W\d]))")
_PAGE_OF = re.compile(r"(?i)page \d+( ?(of|/) ?\d+)?")


class Structure:
    def __init__(self, blocks: list[Block], prose: Sequence[Prose]) -> None:
        self._prose = prose
        lines: defaultdict[str, list[Prose]] = defaultdict(list)
        for each in prose:
            if each.siblings is blocks and _at_page_edge(each):
                lines[_without_page(each)].append(each)
        self._furniture = set(lines["#"])
        for found in lines.values():
            if len({id(each.page) for each in found}) >= 3:
                self._furniture.update(found[1:])  # it may be content, so it is said once

    def is_furniture(self, prose: Prose) -> bool:
        """A page's number, or a repeat of a line at the edge of three pages or more."""
        text = prose.text.strip(" -–—")
        if len(text) > 120 or prose.locked or prose.anchor or re.search(r"\d[.,]\d", text):
            return False
        return prose in self._furniture or bool(_PAGE_OF.fullmatch(text))

    def allows(self, prose: Prose, make: str) -> bool:
        if make == "drop":
            return self.is_furniture(prose)
        if make.startswith("h"):
            return make in MAKES and len(prose.text) <= 200
        if prose.anchor:
            return False  # links lead to it
        if make == "item":
            return bool(BULLET.match(prose.text)) and not any(at < 3 for at, _ in prose.locked)
        return make == "paragraph" or (make == "join" and prose.index > 0)

    def apply(self, lexicon: Lexicon) -> None:
        """Carry out every `Prose.changes` and `Prose.make`."""
        touched = {id(each.block): each for each in self._prose if each.changes or each.make}
        for siblings in {id(each.siblings): each.siblings for each in touched.values()}.values():
            rebuilt: list[Block] = []
            for block in siblings:
                if prose := touched.get(id(block)):
                    _place(prose, rebuilt, lexicon)
                else:
                    rebuilt.append(block)
            siblings[:] = rebuilt


def _at_page_edge(prose: Prose) -> bool:
    if not prose.page or prose.page.unit != "page":
        return False
    near = prose.siblings[max(prose.index - 1, 0) : prose.index + 2]
    return len(near) < 3 or any(isinstance(block, PageStart) for block in near)


def _without_page(prose: Prose) -> str:
    own = (str(prose.page.number), prose.page.label) if prose.page else ()
    return " ".join("#" if word in own else word for word in prose.text.strip(" -–—").split())


def _place(prose: Prose, blocks: list[Block], lexicon: Lexicon) -> None:
    inlines, make = prose.edited_inlines(), prose.make
    if make == "drop" or (make == "join" and join(blocks, inlines, lexicon)):
        return
    if make == "item":
        _strip_start(inlines, BULLET)
        last = blocks[-1] if blocks else None
        if not (isinstance(last, ListBlock) and last.start is None):
            blocks.append(last := ListBlock([]))
        last.items.append(Item([Paragraph(inlines)]))
    elif make.startswith("h"):
        blocks.append(Heading(int(make[1]), inlines, prose.anchor))
    elif make == "paragraph" or isinstance(prose.block, Paragraph):
        blocks += map(Paragraph, _split(inlines) if prose.changes else [inlines])
    else:
        blocks.append(replace(prose.block, inlines=inlines))


def join(blocks: list[Block], inlines: list[Inline], lexicon: Lexicon) -> bool:
    """Continue the last paragraph or heading, across any page break after it."""
    at = len(blocks)
    while at and isinstance(blocks[at - 1], PageStart):
        at -= 1
    last = blocks[at - 1] if at else None
    while isinstance(last, ListBlock) and last.items and last.items[-1].blocks:
        last = last.items[-1].blocks[-1]
    if not isinstance(last, Paragraph | Heading) or not last.inlines or not inlines:
        return False
    ending, opening = _text(last.inlines[-1]), _text(inlines[0])
    gap = "" if re.search("[\u3000-\u9fff]$", ending) else " "
    if (head := re.search(r"([^\W\d_]+)-$", ending[-40:])) and opening[:1].islower():
        gap = ""
        if lexicon.is_known(head[1] + WORD.findall(opening)[0]):
            end = last.inlines[-1]
            last.inlines[-1] = (
                replace(end, text=ending[:-1]) if isinstance(end, Span) else ending[:-1]
            )
    last.inlines += [gap, *(each for each in blocks[at:] if isinstance(each, PageStart)), *inlines]
    del blocks[at:]
    return True


def _text(inline: Inline) -> str:
    return inline if isinstance(inline, str) else inline.text if isinstance(inline, Span) else ""


def _strip_start(inlines: list[Inline], pattern: re.Pattern[str]) -> None:
    match = pattern.match("".join(map(_text, inlines)))
    left = match.end() if match else 0
    for at, inline in enumerate(inlines):
        if left > 0 and (text := _text(inline)):
            kept = text[left:]
            inlines[at] = replace(inline, text=kept) if isinstance(inline, Span) else kept
            left -= len(text)


def _split(inlines: list[Inline]) -> list[list[Inline]]:
    """A blank line that an edit put in starts a new paragraph."""
    paragraphs: list[list[Inline]] = [[]]
    for inline in inlines:
        first, *others = inline.split("\n\n") if isinstance(inline, str) else [inline]
        paragraphs[-1].append(first)
        paragraphs += ([other] for other in others)
    return paragraphs
