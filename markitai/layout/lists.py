"""Items gather into lists, nested by how far they are indented."""

import re
from dataclasses import dataclass

from markitai.document import Block, Item, ListBlock, Paragraph
from markitai.layout.inlines import without_prefix
from markitai.layout.pieces import Piece

_ARABIC = re.compile(r"(\d+)[.)、．]")
_TICKS = {"☐": False, "☑": True, "☒": True}


@dataclass(slots=True)
class _Level:
    block: ListBlock
    family: str
    left: float  # of the markers
    hang: float  # of the text


def _family(marker: str) -> str:
    """Markers of one list have one family: "a)" and "b)" give "a)"."""
    if marker in _TICKS:
        return "☐"
    return re.sub(r"\d+|[①-⑳]", "1", re.sub("[A-Z]+", "A", re.sub("[a-z]+", "a", marker)))


def drop_false_markers(pieces: list[Piece]) -> None:
    """ "J. Smith" and a lone dash open no list: such markers need a neighbour in sequence."""
    doubtful = [piece for piece in pieces if len(piece.marker) == 2 and piece.marker[0].isupper()]
    letters = {ord(piece.marker[0]) for piece in doubtful}
    for piece in doubtful:
        letter = ord(piece.marker[0])
        if not letters & {letter - 1, letter + 1} and piece.marker[0] not in "IVX":
            piece.marker = ""


class Lists:
    """The lists that are open at the end of `blocks`."""

    def __init__(self, blocks: list[Block]) -> None:
        self._blocks = blocks
        self._levels: list[_Level] = []
        self._moved = False
        self._top = 0.0  # of the latest item

    def close(self) -> None:
        self._levels.clear()

    def turn(self) -> None:
        """A new column or page begins, where the same indentation may have another position."""
        self._moved = True

    def innermost(self) -> list[Block]:
        return self._levels[-1].block.items[-1].blocks if self._levels else self._blocks

    def home_of(self, piece: Piece) -> list[Block]:
        """Where a piece without a marker goes: into the item that it is indented under."""
        levels, left = self._levels, piece.box[0]
        while levels and not (
            max(levels[-1].hang - 4, levels[-1].left + 3) < left < levels[-1].hang + 45
        ):
            levels.pop()
        return self.innermost()

    def add_item(self, piece: Piece) -> Paragraph:
        marker, levels, left = piece.marker, self._levels, _marker_left(piece)
        family = _family(marker)
        if levels and abs(piece.box[1] - self._top) < 3 and not self._moved:  # side by side
            levels[-1].left, levels[-1].hang = left, piece.hang
        self._top = piece.box[1]
        self._unwind(piece, family)
        match = _ARABIC.fullmatch(marker)
        number = int(match[1]) if match else None
        if levels and abs(levels[-1].left - left) <= _slack(piece, levels[-1]):
            block = levels[-1].block
            expected = None if block.start is None else block.start + len(block.items)
            if levels[-1].family != family or number != expected:
                levels.pop()
        if not levels or left - levels[-1].left > _slack(piece, levels[-1]):
            block = ListBlock([], number)
            self.innermost().append(block)
            levels.append(_Level(block, family, left, piece.hang))
        paragraph = Paragraph(without_prefix(piece.inlines, len(marker)))
        is_label = number is None and (len(marker) > 1 or marker.isnumeric())
        levels[-1].block.items.append(Item([paragraph], marker * is_label, _TICKS.get(marker)))
        return paragraph

    def _unwind(self, piece: Piece, family: str) -> None:
        levels, left = self._levels, _marker_left(piece)
        if self._moved and not any(abs(level.left - left) < 3 for level in levels):
            kin = next((level for level in levels if level.family == family), None)
            shift = left - kin.left if kin else 0
            for level in levels:
                level.left += shift
                level.hang += shift
        self._moved = False
        while levels and (
            left < levels[-1].left - _slack(piece, levels[-1]) or left > levels[-1].hang + 90
        ):
            levels.pop()


def _marker_left(piece: Piece) -> float:
    return piece.box[0] + piece.indent * (piece.rows > 1)


def _slack(piece: Piece, level: _Level) -> float:
    """Numbers may be aligned on the right, so that their starts differ."""
    is_counted = len(piece.marker) > 1 and _family(piece.marker) == level.family
    return piece.look.size * (1.2 if is_counted else 0.4)
