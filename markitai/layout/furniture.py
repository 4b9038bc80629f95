"""Running headers, footers, page numbers, logos and watermarks: what repeats from page to page."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from operator import attrgetter
from typing import NamedTuple

from markitai.document import Picture
from markitai.layout.patterns import DIVISION
from markitai.layout.pieces import LaidPage, Piece

_NUMBER = re.compile(r"\d+")
_ROMAN = re.compile(r"(?i)^[ivxl]{1,7}\b|\b[ivxl]{1,7}$")
_MARGIN = 0.16  # of the page's height
_TITLE = object()
_page = attrgetter("page")
_DRIFT = 4  # points that furniture may move between pages; scans move more


class _Spot(NamedTuple):
    page: int
    offset: float  # from the top edge, or negative from the bottom
    piece: Piece


def remove_furniture(pages: list[LaidPage], body_size: float) -> None:
    if len(pages) < 2:
        return
    drift = 3 * _DRIFT if any(page.start.ocr for page in pages) else _DRIFT
    spots = [spot for page in pages for spot in _outer_spots(page)]
    repeats: defaultdict[Hashable, list[_Spot]] = defaultdict(list)
    for spot in spots:
        for key in _keys(spot, body_size):
            repeats[key].append(spot)
    found = {
        id(spot.piece)
        for spot in spots
        if spot.piece.text == str(spot.page) and spot.piece.look.size < 1.25 * body_size
    }
    for key, alike in repeats.items():
        for level in _by_offset(alike, drift) if len(alike) > 1 else ():
            if isinstance(key, tuple) and key[0] is _TITLE:
                # The document's name on every page is a heading once.
                is_everywhere = len(level) >= max(3, 0.75 * len(pages))
                found.update(
                    id(spot.piece) for spot in sorted(level, key=_page)[1:] if is_everywhere
                )
            elif _recurs({spot.page for spot in level}, len(pages)):
                found.update(id(spot.piece) for spot in level)
                if isinstance(key, int):  # a chapter's first page is numbered elsewhere
                    found.update(id(spot.piece) for spot in alike if spot.piece.text.isdigit())
    # A header that names the section changes too often to repeat, but keeps its place.
    for level in _by_offset(spots, drift / 2):
        known = [spot for spot in level if id(spot.piece) in found]
        if len({spot.page for spot in known}) > 0.6 * len({spot.page for spot in level}):
            size = max(spot.piece.look.size for spot in known)
            found.update(
                id(spot.piece)
                for spot in level
                if spot.piece.rows == 1 and spot.piece.look.size < 1.15 * size
            )
    found = _outside_the_text(pages, found) | _stamps(pages)
    for page in pages:
        page.pieces = [piece for piece in page.pieces if id(piece) not in found]


def _outer_spots(page: LaidPage) -> Iterator[_Spot]:
    for piece in page.pieces:
        if piece.rows < 5 and piece.text and not (piece.kind == "note" and piece.marker):
            if piece.box[3] < _MARGIN * page.height:
                yield _Spot(page.start.number, piece.box[1], piece)
            elif piece.box[1] > (1 - _MARGIN) * page.height or piece is page.pieces[-1]:
                yield _Spot(page.start.number, piece.box[3] - page.height, piece)


def _keys(spot: _Spot, body_size: float) -> Iterator[Hashable]:
    """Equal keys mean the same text, but for a number that keeps step with the pages."""
    text, size = spot.piece.text, spot.piece.look.size
    if size > 1.25 * body_size and not text.isdigit() and spot.offset > 0:
        # Large type is a title, such as "Chapter 2" or that of a slide that goes on.
        yield _TITLE, text
        return
    yield text
    if len(text) < 8 and _ROMAN.fullmatch(text):
        yield "roman"
    numbers = list(_NUMBER.finditer(text))
    for match in numbers if len(numbers) < 9 else ():
        if len(match[0]) < 6:
            step = int(match[0]) - spot.page
            yield _NUMBER.sub("", text), step
            at_an_end = match.start() == 0 or match.end() == len(text)
            is_plain = spot.piece.rows == 1 and not (spot.piece.look.style or spot.piece.marker)
            if text.isdigit() or (at_an_end and is_plain and not DIVISION.fullmatch(text)):
                yield step


def _by_offset(spots: list[_Spot], drift: float) -> list[list[_Spot]]:
    levels: list[list[_Spot]] = []
    for spot in sorted(spots, key=lambda spot: spot.offset):
        if levels and spot.offset - levels[-1][0].offset <= drift:
            levels[-1].append(spot)
        else:
            levels.append([spot])
    return levels


def _recurs(numbers: set[int], page_count: int) -> bool:
    """On most pages, or on a run of them: left and right pages may differ."""
    if len(numbers) > 1 and len(numbers) >= 0.4 * page_count:
        return True
    return sum(number + 1 in numbers or number + 2 in numbers for number in numbers) >= 2


def _outside_the_text(pages: list[LaidPage], found: set[int]) -> set[int]:
    """Furniture has nothing but furniture between it and the edge, and never fills a page."""
    confirmed: set[int] = set()
    for page in pages:
        own = [piece for piece in page.pieces if id(piece) in found]
        rest = [
            piece.box
            for piece in page.pieces
            if id(piece) not in found and piece.kind not in ("picture", "turned")
        ]
        top = min((box[3] for box in rest), default=page.height / 2)
        bottom = max((box[1] for box in rest), default=page.height / 2)
        for piece in own:
            is_outermost = piece.box[3] < 0.08 * page.height or piece.box[1] > 0.92 * page.height
            is_prose = piece.kind == "code" or (piece.runs_on and piece.rows > 1)
            if is_outermost or (not is_prose and (piece.box[1] < top or piece.box[3] > bottom)):
                confirmed.add(id(piece))
    return confirmed


def _stamps(pages: list[LaidPage]) -> set[int]:
    """Logos and turned text that sit at the same place on many pages."""
    repeats: defaultdict[Hashable, list[tuple[int, Piece]]] = defaultdict(list)
    for page in pages:
        for piece in page.pieces:
            if piece.kind in ("picture", "turned"):
                first = piece.inlines[0]
                content = first.path if isinstance(first, Picture) else _NUMBER.sub("", piece.text)
                repeats[content, round(piece.box[1] / 8)].append((page.start.number, piece))
    return {
        id(piece)
        for alike in repeats.values()
        if len({number for number, _ in alike}) >= max(3, 0.3 * len(pages))
        for _, piece in alike
    }
