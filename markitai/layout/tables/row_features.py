"""What speaks for and against a new table row between two rows of text.

The order of the features is that of row_model.json: train again after any change.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from markitai.document import BOLD
from markitai.layout.patterns import is_unspaced
from markitai.layout.tables.pieces import BULLET, Piece, TextRow

_UNKNOWN = -1.0
_OPEN_END = re.compile(r"(?i)(?:[a-z][-/]|[,&]|\b(?:of|and|in|for|the|to|with|by|or|per|on|from))$")
_DIGITS, _LETTERS = re.compile(r"\d[\d,.]*"), re.compile(r"[^\W\d]+")
_FIRST_WORD = re.compile(r"[^ -]*")


class _Summary(NamedTuple):
    filled: float
    has_stub: float
    figures: float
    bold: float
    spans: float
    capitals: float


_NO_ROW = _Summary(*[_UNKNOWN] * 6)


class Evidence:
    """Measures one table, given as bands of text rows whose pieces know their columns."""

    def __init__(self, bands: list[list[TextRow]], edges: list[float], walls: int) -> None:
        self._bands, self._width = bands, len(edges) - 1
        self._walled = walls / max(1, self._width - 1)
        self._total = sum(map(len, bands))
        pieces = [piece for band in bands for row in band for piece in row]
        self._size = sorted(piece.size for piece in pieces)[len(pieces) // 2]
        self._room = [0.0] * self._width  # the widest text of each column
        for piece in pieces:
            if piece.first == piece.last:
                self._room[piece.first] = max(self._room[piece.first], piece.right - piece.left)
        self._slack = [
            (b - a - room) / self._size
            for (a, b), room in zip(pairwise(edges), self._room, strict=True)
        ]
        self._stacked = [list(_stacked(band)) for band in bands]
        pairs = [pair for band in self._stacked for row in band for pair in row]
        pitches = [below.middle - above.middle for above, below in pairs]
        self._tight = min((p for p in pitches if p > 0.85 * self._size), default=self._size)
        self._figure_pitch = _low(
            [b.middle - a.middle for a, b in pairs if a.is_number and b.is_number]
        )
        self._wrap_pitch = _low([b.middle - a.middle for a, b in pairs if b.text[0].islower()])
        steps = [b[0].middle - a[0].middle for band in bands for a, b in pairwise(band)]
        self._usual = sorted(steps)[len(steps) // 2] if steps else self._size
        self._ruled_pitch = _low([b[0][0].middle - a[-1][0].middle for a, b in pairwise(bands)])
        stubs = [piece for piece in pieces if piece.first == 0]
        self._lower_stubs = _mean([piece.text[0].islower() for piece in stubs])
        self._wrapping = _mean([b.text[0].islower() for _, b in pairs])
        self._figure_share = _mean([piece.is_number for piece in pieces])

    def of_band(self, number: int) -> Iterator[list[float]]:
        """The features of each of its rows but the first."""
        band, stacked, size = self._bands[number], self._stacked[number], self._size
        summaries = [_NO_ROW, *map(self._summary, band), _NO_ROW]
        steps = [b[0].middle - a[0].middle for a, b in pairwise(band)]
        counts = Counter(piece.first for row in band for piece in row)
        figures = Counter(p.first for row in band for p in row if p.is_number and p.text[0] != "(")
        stub_starts = sum(
            not r[0].first and len(r) > 1 and not r[0].text[0].islower() for r in band
        )
        whole = [
            self._width, self._walled, min(len(self._bands), 8), min(number, 2),
            len(band) / self._total, min(len(band), 12), counts[0] / len(band),
            min(counts.values()), min(max(figures.values(), default=0), 5), min(stub_starts, 5),
            self._lower_stubs, self._figure_share, max(steps, default=0) / self._tight,
            _mean([len(row) == self._width for row in band]), self._wrapping,
        ]  # fmt: skip
        patterns = Counter(frozenset(p.first for p in row) for row in band)
        fullest = max(map(len, band))
        widest = max(steps, default=1)
        for index, step in enumerate(steps, 1):
            row, before, pairs = band[index], band[index - 1], stacked[index]
            columns, earlier = {p.first for p in row}, {p.first for p in before}
            pitches = [(below.middle - above.middle) / self._tight for above, below in pairs]
            texts = [(a, b) for a, b in pairs if not (a.is_number and b.is_number)]
            spare = [self._spare(above, below) for above, below in texts]
            yield [
                *whole,
                min(index, 6), min(len(band) - index, 4),
                step / size, step / self._tight, step / self._usual, step / widest,
                _ratio(step, self._figure_pitch), _ratio(step, self._wrap_pitch),
                _ratio(step, self._ruled_pitch),
                _ratio(step, steps[index - 2] if index > 1 else 0),
                _ratio(step, steps[index] if index < len(steps) else 0),
                *summaries[index - 1][:3], *summaries[index], *summaries[index + 1],
                *summaries[index + 2][:3],
                len(columns - earlier) / len(columns), len(earlier - columns) / len(earlier),
                len(pairs) / len(row),
                min(pitches, default=_UNKNOWN), max(pitches, default=_UNKNOWN),
                min(len(pairs) - len(texts), 3),
                min(spare, default=-9), max(spare, default=-9), _mean([s > 0 for s in spare]),
                _mean([b.text[0].islower() for _, b in pairs]),
                _mean([b.text[0] == "(" for _, b in pairs]),
                _mean([BULLET.match(b.text) is not None for _, b in pairs]),
                _mean([_OPEN_END.search(a.text[-6:]) is not None for a, _ in pairs]),
                _mean([a.text[-1] == "." for a, _ in pairs]),
                _mean([a.last - a.first > b.last - b.first for a, b in pairs]),
                _mean([_is_bold(a) != _is_bold(b) for a, b in pairs]),
                patterns[frozenset(columns)] / len(band), len(row) / fullest, len(before) / fullest,
                max((self._slack[a.first] for a, _ in texts), default=-9),
                max((self._spare(a, b) + self._slack[a.first] for a, b in texts), default=-9),
                _mean([a.text == b.text or _shape(a) == _shape(b) for a, b in pairs]),
                _mean([" " not in a.text and " " not in b.text for a, b in pairs]),
                _mean([counts[column] == min(counts.values()) for column in columns]),
                _mean([abs(other - step) < 0.08 * size for other in steps[:40]]),
                *self._of_stub(pairs),
                *self._of_stub(stacked[index + 1] if index < len(steps) else [])[:3],
            ]  # fmt: skip

    def _summary(self, row: TextRow) -> _Summary:
        return _Summary(
            len(row) / self._width,
            row[0].first == 0,
            _mean([piece.is_number for piece in row if piece.first]),
            _mean([_is_bold(piece) for piece in row]),
            any(piece.last > piece.first for piece in row),
            _mean([piece.text[0].isupper() for piece in row]),
        )

    def _spare(self, above: Piece, below: Piece) -> float:
        """The room left in the upper line if the next word had been put there."""
        word = _FIRST_WORD.match(below.text)
        letters = word.end() + 1 if word and not is_unspaced(below.text[0]) else 1
        needed = (below.right - below.left) * letters / len(below.text)
        return (self._room[above.first] - (above.right - above.left) - needed) / self._size

    def _of_stub(self, pairs: list[tuple[Piece, Piece]]) -> list[float]:
        if not pairs or pairs[0][1].first:
            return [-9.0] * 9
        above, below = pairs[0]
        return [
            below.text[0].islower(), self._spare(above, below),
            (below.left - above.left) / self._size,
            (below.middle - above.middle) / self._tight, _is_bold(above) != _is_bold(below),
            above.text[-1] == ":" or above.led, _OPEN_END.search(above.text[-6:]) is not None,
            below.is_number, self._slack[0],
        ]  # fmt: skip


def _stacked(band: list[TextRow]) -> Iterator[list[tuple[Piece, Piece]]]:
    """For each row, its pieces with the nearest piece above each."""
    latest: dict[int, Piece] = {}
    for row in band:
        yield [(latest[piece.first], piece) for piece in row if piece.first in latest]
        for piece in row:
            for column in range(piece.first, piece.last + 1):
                latest[column] = piece


def _shape(piece: Piece) -> str:
    """The outline of a code, a date or an amount; each other text has one of its own."""
    text = piece.text[:24]
    return _LETTERS.sub("a", _DIGITS.sub("0", text)) if _DIGITS.search(text) else text


def _is_bold(piece: Piece) -> bool:
    return bool(piece.runs[0].style & BOLD)


def _mean(flags: list[bool]) -> float:
    return sum(flags) / len(flags) if flags else _UNKNOWN


def _low(values: list[float]) -> float:
    return sorted(values)[len(values) // 4] if values else 0.0


def _ratio(value: float, base: float) -> float:
    return value / base if base > 0 else _UNKNOWN
