"""Running headers, footers, page numbers, logos and watermarks: what repeats from page to page.

Statements and forms repeat too, so repetition is not enough: furniture also lies outside the
text, apart from it, and is never all that a document has.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from markitai.document import Picture
from markitai.layout.page import Box
from markitai.layout.patterns import DIVISION
from markitai.layout.pieces import LaidPage, Piece

_NUMBER = re.compile(r"\d+")
_ONES = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_ROMAN = {"x" * (n // 10) + _ONES[n % 10]: str(n) for n in range(1, 40)}
_INNER_NUMBER = re.compile(r"[^\W\d]+ \d{1,3}:? [^\W\d]{3,}\D*")  # "Entry 7 is due"
_TITLE_AND_PAGE = re.compile(r"(?i)[-–—|·,] *(?:page|p\.|seite)? +\d+$|\d+ *(?:of|/) *\d+$")
_NOT_LETTERS = re.compile(r"[\W\d_]+")
_MARGIN = 0.16  # of the page's height
_EDGE = 0.08  # the outer part of the margin, where text proper is rare
_DRIFT = 4  # points that furniture may move between pages; scans move more
_FULL_PAGE = 400  # characters
_TITLE_SIZE = 1.25  # times the body's


class _Spot(NamedTuple):
    page: int
    offset: float  # from the top edge, or negative from the bottom
    piece: Piece


def remove_furniture(pages: list[LaidPage], body_size: float) -> None:
    if len(pages) < 2:
        return
    drift = 3 * _DRIFT if any(page.start.ocr for page in pages) else _DRIFT
    spots = [spot for page in pages for spot in _outer_spots(page)]
    # Large type at the top is a title, such as "Chapter 2" or that of a slide that goes on.
    titles = [s for s in spots if s.offset > 0 and s.piece.look.size > _TITLE_SIZE * body_size]
    is_title = {id(spot.piece) for spot in titles}
    spots = [spot for spot in spots if id(spot.piece) not in is_title]
    found = _repeated(spots, drift, len(pages))
    found |= _section_names(spots, found, drift, pages)
    found = (
        _outside_the_text(pages, found, body_size)
        | _banners(titles, pages)
        | _stamps(pages)
        | _imprints(pages, body_size)
    )
    for page in pages:
        page.pieces = [piece for piece in page.pieces if id(piece) not in found]


def _outer_spots(page: LaidPage) -> Iterator[_Spot]:
    for piece in page.pieces:
        if piece.rows < 5 and piece.text and not (piece.kind == "note" and piece.marker):
            is_last_number = piece is page.pieces[-1] and piece.text.isdigit()
            if piece.box[3] < _MARGIN * page.height:
                yield _Spot(page.start.number, piece.box[1], piece)
            elif piece.box[1] > (0.75 if is_last_number else 1 - _MARGIN) * page.height:
                yield _Spot(page.start.number, piece.box[3] - page.height, piece)


def _repeated(spots: list[_Spot], drift: float, page_count: int) -> set[int]:
    repeats: defaultdict[Hashable, list[_Spot]] = defaultdict(list)
    for spot in spots:
        for key in _keys(spot):
            repeats[key].append(spot)
    found = {id(spot.piece) for spot in spots if _in_figures(spot.piece.text) == str(spot.page)}
    for alike in repeats.values():
        for level in _by_offset(alike, drift) if len(alike) > 1 else ():
            if _recurs({spot.page for spot in level}, page_count):
                found.update(id(spot.piece) for spot in level)
                # A chapter's first page has its number elsewhere.
                found.update(id(spot.piece) for spot in alike if _is_page_number(spot.piece))
    return found


def _is_page_number(piece: Piece) -> bool:
    return piece.text.isdigit() or piece.text in _ROMAN


def _keys(spot: _Spot) -> Iterator[Hashable]:
    """Equal keys mean the same text, but for a number that keeps step with the pages."""
    piece, text = spot.piece, _in_figures(spot.piece.text)
    yield text
    numbers = list(_NUMBER.finditer(text))
    for match in numbers if len(numbers) < 9 and not DIVISION.fullmatch(text) else ():
        if len(match[0]) < 6:
            step = int(match[0]) - spot.page
            yield _NUMBER.sub("", text), step
            is_at_an_end = match.start() == 0 or match.end() == len(text)
            is_plain = piece.rows == 1 and not (piece.look.style or piece.marker)
            if text.isdigit() or (is_at_an_end and is_plain):
                yield step


def _in_figures(text: str) -> str:
    """Front matter is numbered i, ii, iii."""
    words = text.split(" ")
    return text if _ROMAN.keys().isdisjoint(words) else " ".join([_ROMAN.get(w, w) for w in words])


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


def _section_names(
    spots: list[_Spot], found: set[int], drift: float, pages: list[LaidPage]
) -> set[int]:
    """Such a header changes too often to repeat, but it keeps its place and echoes other text."""
    candidates = []
    for level in _by_offset(spots, drift / 2):
        known = [spot for spot in level if id(spot.piece) in found]
        if len({spot.page for spot in known}) > 0.6 * len({spot.page for spot in level}):
            size = 1.15 * max(spot.piece.look.size for spot in known)
            others = (spot.piece for spot in level if id(spot.piece) not in found)
            candidates += [piece for piece in others if piece.rows == 1 and piece.look.size < size]
    if not candidates:
        return set()
    endings = Counter(
        ending
        for page in pages
        for piece in page.pieces
        if piece.kind == "text" and piece.rows < 3 and len(piece.text) < 120
        for ending in _endings(piece.text)
    )
    return {id(p) for p in candidates if any(endings[ending] > 1 for ending in _endings(p.text))}


def _endings(text: str) -> set[str]:
    """The last letters, with and without a label such as "Chapter 2:"."""
    parts = (text, text.rpartition(":")[2], text.rpartition(". ")[2])
    return {_NOT_LETTERS.sub("", part[-24:])[-12:].casefold() for part in set(parts)} - {""}


def _outside_the_text(pages: list[LaidPage], found: set[int], body_size: float) -> set[int]:
    confirmed: set[int] = set()
    emptied: set[int] = set()
    with_text = 0
    copies = Counter(piece.text for page in pages for piece in page.pieces if id(piece) in found)
    for page in pages:
        own = [piece for piece in page.pieces if id(piece) in found]
        others = [
            piece
            for piece in page.pieces
            if id(piece) not in found and piece.kind not in ("picture", "turned")
        ]
        rest = [piece.box for piece in others]
        is_sparse = sum([len(piece.text) for piece in others]) < _FULL_PAGE
        with_text += bool(rest)
        top = min((box[1] for box in rest), default=page.height / 2)
        bottom = max((box[3] for box in rest), default=page.height / 2)
        for piece in own:
            gap = max(top - piece.box[3], piece.box[1] - bottom) / max(piece.look.size, 1)
            at_edge = piece.box[3] < _EDGE * page.height or piece.box[1] > (1 - _EDGE) * page.height
            if _opens_text(
                piece, rest, body_size, is_sparse=is_sparse, varies=copies[piece.text] == 1
            ):
                continue
            is_apart = gap > 0.6 or piece.look.size < 0.7 * body_size
            if at_edge or (is_apart and not _reads_like_text(piece, body_size)):
                (confirmed if rest else emptied).add(id(piece))
    # A blank page in a book loses its header; a document of one-line pages keeps them.
    return confirmed | emptied if 2 * with_text >= len(pages) else confirmed


def _opens_text(
    piece: Piece, rest: list[Box], body_size: float, *, is_sparse: bool, varies: bool
) -> bool:
    """In the body's size and on its left edge: the first line of the page.

    On a nearly empty page, such a line with its own number is what tells the page from the next.
    """
    left, _, _, bottom = piece.box
    if piece.look.size < 0.95 * body_size or _is_page_number(piece):
        return False
    reach = (1.05 if is_sparse or varies else 0.5) * body_size
    if is_sparse and varies and not _TITLE_AND_PAGE.search(piece.text):
        reach = math.inf
    return any(abs(box[0] - left) < 2 and 0 <= box[1] - bottom < reach for box in rest)


def _reads_like_text(piece: Piece, body_size: float) -> bool:
    if piece.text.isdigit() or piece.look.size < 0.95 * body_size:
        return piece.kind == "code" and not piece.text.isdigit()
    is_numbered_title = piece.look.size > 1.1 * body_size and piece.text[-1].isdigit()
    is_sentence = piece.text[-1] in ".!?。" or (piece.runs_on and piece.rows > 1)
    has_inner_number = bool(_INNER_NUMBER.fullmatch(piece.text))
    return piece.kind == "code" or is_numbered_title or is_sentence or has_inner_number


def _banners(titles: list[_Spot], pages: list[LaidPage]) -> set[int]:
    """The document's name at the top of every page is a heading once."""
    repeats: defaultdict[str, list[Piece]] = defaultdict(list)
    for spot in titles:
        repeats[spot.piece.text].append(spot.piece)
    everywhere = max(3, 0.75 * len(pages))
    return {id(piece) for same in repeats.values() if len(same) >= everywhere for piece in same[1:]}


def _imprints(pages: list[LaidPage], body_size: float) -> set[int]:
    """Small print at one place on nearly every page, such as a slide's byline, stays once."""
    repeats: defaultdict[Hashable, list[Piece]] = defaultdict(list)
    for page in pages:
        for piece in page.pieces:
            if piece.look.size < 0.7 * body_size and len(piece.text) > 15:
                repeats[piece.text, round(piece.box[0]), round(piece.box[1])].append(piece)
    everywhere = max(4, 0.75 * len(pages))
    return {id(piece) for same in repeats.values() if len(same) >= everywhere for piece in same[1:]}


def _stamps(pages: list[LaidPage]) -> set[int]:
    """Turned text, logos and backgrounds that sit at the same place on many pages with text.

    A picture stays once, as its file is already stored.
    """
    repeats: defaultdict[Hashable, list[tuple[int, Piece]]] = defaultdict(list)
    for page in pages:
        stamps = [piece for piece in page.pieces if piece.kind in ("picture", "turned")]
        for piece in stamps if len(stamps) < len(page.pieces) else ():
            first = piece.inlines[0]
            content = first.path if isinstance(first, Picture) else _NUMBER.sub("", piece.text)
            repeats[content, round(piece.box[1] / 8)].append((page.start.number, piece))
    return {
        id(piece)
        for alike in repeats.values()
        if len({number for number, _ in alike}) >= max(3, 0.3 * len(pages))
        or (len({number for number, _ in alike}) == len(pages) and alike[0][1].look.size > 30)
        for _, piece in alike[alike[0][1].kind == "picture" :]
    }
