"""Heading levels, from what the document declares, from numbering and from type."""

from collections import Counter, defaultdict

from markitai.document import BOLD, ITALIC
from markitai.layout.patterns import DIVISION, SECTION_NUMBER
from markitai.layout.pieces import Piece

_DEEPEST = 6
_Type = tuple[float, bool, bool, bool]  # larger sorts as more prominent


def assign_levels(headings: list[Piece], declared: dict[int, int], *, ocr: bool) -> None:
    """Each heading goes under the nearest earlier one that outranks it."""
    sizes = _size_classes({piece.look.size for piece in headings}, 0.88 if ocr else 0.97)
    types = {id(piece): _type_of(piece, sizes) for piece in headings}
    usual: defaultdict[_Type, Counter[int]] = defaultdict(Counter)
    for piece in headings:
        if id(piece) in declared:
            usual[types[id(piece)]][declared[id(piece)]] += 1

    def declared_level(piece: Piece) -> int:
        levels = usual.get(types[id(piece)])
        return declared.get(id(piece)) or (next(iter(levels)) if levels and len(levels) == 1 else 0)

    def outranks(earlier: Piece, later: Piece) -> bool:
        if (upper := declared_level(earlier)) and (lower := declared_level(later)):
            return upper < lower
        if (upper := _depth(earlier)) and (lower := _depth(later)) and max(upper, lower) > 1:
            return upper < lower
        if types[id(earlier)] != types[id(later)]:
            return types[id(earlier)] > types[id(later)]
        return _counter_rank(earlier) < _counter_rank(later) < _UNNUMBERED

    enclosing: list[Piece] = []
    for piece in headings:
        while enclosing and not outranks(enclosing[-1], piece):
            enclosing.pop()
        level = enclosing[-1].level + 1 if enclosing else 1
        piece.level = min(max(level, declared.get(id(piece), 0)), _DEEPEST)
        enclosing.append(piece)


def _size_classes(sizes: set[float], tolerance: float) -> dict[float, float]:
    classes = {}
    leader = float("inf")
    for size in sorted(sizes, reverse=True):
        leader = leader if size > tolerance * leader else size
        classes[size] = leader
    return classes


def _type_of(piece: Piece, sizes: dict[float, float]) -> _Type:
    style = piece.look.style
    is_capitals = piece.text.isupper() and len(piece.text) > 6 and piece.text.isascii()
    return sizes[piece.look.size], bool(style & BOLD), is_capitals, not style & ITALIC


def _depth(piece: Piece) -> int:
    """2 for "3.1", 1 for "3" and "Chapter 3", 0 without a number."""
    if number := SECTION_NUMBER.match(piece.text):
        return number[1].count(".") + 1 if number[1] else int(bool(number[2]))
    return int(bool(DIVISION.match(piece.text)))


_UNNUMBERED = 9


def _counter_rank(piece: Piece) -> int:
    """In one type, I. encloses A., which encloses 1."""
    number = SECTION_NUMBER.match(piece.text)
    if not number or number[1]:
        return _UNNUMBERED
    return 3 if number[2] else 1 if number[3][0] in "IVX" else 2
