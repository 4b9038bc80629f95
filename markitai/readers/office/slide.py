"""What the ppt and odp readers share: a slide's shapes, put together as its section."""

from typing import Literal, NamedTuple

from markitai.document import Block, Heading, Inline, PageStart, Paragraph, plain_text, walk
from markitai.readers.office.flow import UNKNOWN
from markitai.readers.ooxml.slides import Box, reading_order
from markitai.readers.ooxml.visibility import blends_in

_SMALLEST_TITLE = 24  # points
_LONGEST_TITLE = 150  # characters


class Piece(NamedTuple):
    """What one shape, or one group of them, shows."""

    box: Box
    blocks: list[Block]
    role: Literal["title", "footer", "body"] = "body"
    size: float = 0  # of its largest type


class Backdrop(NamedTuple):
    colour: str
    painted: list[tuple[Box, str]]  # the filled shapes and pictures of a slide and its master

    def behind(self, box: Box) -> str:
        covers = (area for area, colour in self.painted if not blends_in(colour, self.colour))
        return UNKNOWN if any(map(box.overlaps, covers)) else self.colour


def grouped(members: list[Piece]) -> list[Piece]:
    """A group is read as a whole."""
    if len(members) < 2:
        return members
    lefts, tops, rights, bottoms = zip(*(member.box for member in members), strict=True)
    return [Piece(Box(min(lefts), min(tops), max(rights), max(bottoms)), _in_order(members))]


def arrange(pieces: list[Piece], page: Box) -> tuple[list[Inline], list[Block], list[Block]]:
    """A slide's title, body and footers."""
    body = [piece for piece in pieces if piece.role != "footer"]
    footers = [block for piece in pieces if piece.role == "footer" for block in piece.blocks]
    title = next((piece for piece in body if piece.role == "title"), None) or _typed_title(
        body, page
    )
    line: list[Inline] = []
    for block in walk(title.blocks if title else ()):
        if isinstance(block, Paragraph | Heading):
            line += [" ", *block.inlines] if line else block.inlines
    if not plain_text(line).strip():
        return [], _in_order(body), footers
    return line, _in_order([piece for piece in body if piece is not title]), footers


def first_title(blocks: list[Block]) -> str:
    match blocks:
        case [PageStart(1), Heading(_, inlines), *_] if inlines[0] != "Slide 1":
            return plain_text(inlines)
    return ""


def _typed_title(pieces: list[Piece], page: Box) -> Piece | None:
    """A short line at the top, in the largest type."""
    texts = [piece for piece in pieces if piece.size]
    largest = max(texts, key=lambda piece: (piece.size, -piece.box.top), default=None)
    if not largest or largest.size < _SMALLEST_TITLE or len(largest.blocks) > 1:
        return None
    line = largest.blocks[0]
    is_short = isinstance(line, Paragraph) and 3 < len(plain_text(line.inlines)) <= _LONGEST_TITLE
    is_first = largest.box.top <= min(piece.box.top for piece in texts) + page.bottom / 10
    return largest if is_short and is_first else None


def _in_order(pieces: list[Piece]) -> list[Block]:
    ordered = reading_order([(piece.box, piece.blocks) for piece in pieces])
    return [block for blocks in ordered for block in blocks]
