"""Pieces of text, none of which belongs to two cells, and the rows that they stand in."""

import re
from dataclasses import dataclass, replace
from typing import NamedTuple

from markitai.layout.page import Run

TYPED = 1 << 16  # a style of our own, in place of CODE, for monospaced text that is no listing
NUMBER = re.compile(
    r"[-–−+±<>≤≥~∼(\[$€£¥*\s]*[.,]?\d[-–−+±/:\d.,'’\s%‰()\[\]$€£*†‡]*(?:[a-zA-Z]|bn|pp)?"
    r"|[-–—−.…*†‡#xX✓✔✗]{1,5}|\(?(?:[nN][./]?[aAdD]\.?|X)\)?"
)
YEAR = re.compile(r"(?:19|20)\d\d\b")
BULLET = re.compile(r"[•◦▪▫■□●○◆◇❖➢➤►▶‣⁃·∙\ue000-\uf8ff]")
MARKER = re.compile(BULLET.pattern + r"|[-–—*o†‡§]|[(\[]?(?:\d{1,3}|[a-zA-Z]|[ivxIVX]{1,5})[.)\]]")


class Placed(NamedTuple):
    """A word: where it is on the page, and in the text of its line's runs."""

    left: float
    right: float
    start: int
    end: int


@dataclass(slots=True, eq=False)
class Piece:
    left: float
    right: float
    middle: float  # of its height
    size: float
    text: str
    runs: list[Run]
    words: list[Placed] | None = None  # where known
    first: int = 0  # the columns that it covers
    last: int = 0
    led: bool = False  # a row of dots follows it
    _is_number: bool | None = None

    @property
    def is_number(self) -> bool:
        """Also true of the marks that stand in for a missing number."""
        if self._is_number is None:
            self._is_number = NUMBER.fullmatch(self.text) is not None
        return self._is_number

    def part(self, words: list[Placed]) -> Piece:
        start, end = words[0].start, words[-1].end
        runs = _slice(self.runs, start, end)
        text = " ".join("".join([run.text for run in runs]).split())
        if start:
            words = [Placed(w.left, w.right, w.start - start, w.end - start) for w in words]
        return Piece(words[0].left, words[-1].right, self.middle, self.size, text, runs, words)

    def joined(self, following: Piece, space: str) -> Piece:
        runs = [*self.runs, replace(self.runs[-1], text=space), *following.runs]
        right, text = max(self.right, following.right), self.text + space + following.text
        length = sum(len(run.text) for run in self.runs)
        start = length + len(space)
        end = start + sum(len(run.text) for run in following.runs)
        words = [
            *(self.words or [Placed(self.left, self.right, 0, length)]),
            *(
                word._replace(start=word.start + start, end=word.end + start)
                for word in following.words
                or [Placed(following.left, following.right, 0, end - start)]
            ),
        ]
        return Piece(
            self.left,
            right,
            self.middle,
            self.size,
            text,
            runs,
            words if space else None,
            led=following.led,
        )


type TextRow = list[Piece]  # on one baseline, left to right


def in_rows(pieces: list[Piece]) -> list[TextRow]:
    rows: list[TextRow] = []
    level = size = -1e9
    for piece in sorted(pieces, key=lambda piece: piece.middle):
        if piece.middle - level > 0.38 * max(size, piece.size):
            rows.append([])
            level, size = piece.middle, piece.size
        elif piece.size > size * 1.2:  # the row began with a raised mark
            level, size = piece.middle, piece.size
        rows[-1].append(piece)
    for row in rows:
        row.sort(key=lambda piece: piece.left)
    return rows


def line_up(piece: Piece, other: Piece) -> bool:
    left, right = other.left - piece.left, other.right - piece.right
    return (
        other is not piece and min(abs(left), abs(right), abs(left + right) / 2) < 0.35 * piece.size
    )


def _slice(runs: list[Run], start: int, end: int) -> list[Run]:
    sliced = []
    for run in runs:
        if text := run.text[max(start, 0) : max(end, 0)]:
            sliced.append(run if text == run.text else replace(run, text=text))
        start -= len(run.text)
        end -= len(run.text)
    return sliced
