"""Links to places in the same document become links to the headings there."""

from itertools import chain

from markitai.document import Span, walk_inlines
from markitai.layout.pieces import LaidPage, Piece

_REACH = 70  # points that a link may aim above its heading


def place_link(page: int, top: float) -> str:
    return f"#{page}:{top:.0f}"


def name_anchors(pages: list[LaidPage]) -> None:
    for page in pages:
        for piece in page.pieces:
            if piece.level:
                piece.anchor = f"{page.start.number}:{piece.box[1]:.0f}"


def inner_links(pieces: list[Piece]) -> list[Span]:
    tables = [piece.table.table for piece in pieces if piece.table]
    inlines = chain(walk_inlines(tables), *(piece.inlines for piece in pieces))
    return [each for each in inlines if type(each) is Span and (each.link or "")[:1] == "#"]


def resolve_links(pages: list[LaidPage]) -> None:
    """A link to any other place is dropped: Markdown has nothing there to point at."""
    by_number = {str(page.start.number): page for page in pages}
    for page in pages:
        for span in page.inner_links:
            number, _, top = (span.link or "")[1:].partition(":")
            target = by_number.get(number)
            span.link = _heading_at(target, float(top), span.text) if target else None


def _heading_at(page: LaidPage, top: float, label: str) -> str | None:
    """Many links aim only at a page, so a heading that the label names comes first."""
    headings = [piece for piece in page.pieces if piece.level]
    label = label.rstrip(". ")
    for piece in headings if len(label) > 4 else ():
        if label in piece.text or piece.text in label:
            return f"#{piece.anchor}"
    for piece in headings:
        opens_page = piece is page.pieces[0] and top < piece.box[3]
        if opens_page or piece.box[1] - _REACH < top < piece.box[3] + 4:
            return f"#{piece.anchor}"
    return None
