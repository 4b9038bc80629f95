"""Lines cut into pieces, none of which belongs to two cells, and pieces set in rows of text."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TypeAlias

from markitai.document import CODE
from markitai.layout.page import Box, Line, Page, Run, Word
from markitai.layout.tables.drawing import Rule

NUMBER = re.compile(
    r"[-–−+±<>≤≥~(\[$€£¥\s]*[.,]?\d[-–−+±/:\d.,'’\s%‰()\[\]$€£*†‡]*(?:[a-zA-Z]|bn|pp)?"
    r"|[-–—−.…*†‡#xX✓✔✗]{1,3}|\(?(?:[nN][./]?[aAdD]\.?|X)\)?"
)
BULLET = re.compile(r"[•◦▪▫■□●○◆◇❖➢➤►▶‣⁃·∙\ue000-\uf8ff]")
MARKER = re.compile(
    BULLET.pattern + r"|[-–—*o†‡§]|[(\[]?(?:\d{1,3}|[a-zA-Z]|[ivxIVX]{1,5})[.)\]]|\d+(?:\.\d+)+\.?"
)
LEADER = re.compile(r"(?:[.·…_] ?){4,}|…{2,}")
_TYPED_RULE = re.compile(r"[-_=─━—+| ]{5,}")
_LEADER_DOTS = ".·…"
_CURRENCIES = frozenset("$€£¥₹")
_MAY_HOLD_CELLS = re.compile(r"\s\s|[\d%)]\s[-–−($€£]?\d|\.\.\.")


@dataclass(slots=True, eq=False)
class Piece:
    left: float
    right: float
    middle: float  # of its height
    size: float
    text: str
    runs: list[Run]
    first: int = 0  # the columns that it covers
    last: int = 0
    led: bool = False  # a row of dots follows it

    @property
    def is_number(self) -> bool:
        return NUMBER.fullmatch(self.text) is not None


TextRow: TypeAlias = list[Piece]  # on one baseline, left to right


def lines_within(lines: list[Line], box: Box) -> list[Line]:
    left, top, right, bottom = (2 * edge for edge in box)
    return [
        line
        for line in lines
        if top <= line.box[1] + line.box[3] <= bottom and left <= line.box[0] + line.box[2] <= right
    ]


def bounds(lines: list[Line]) -> Box:
    lefts, tops, rights, bottoms = zip(*(line.box for line in lines), strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def size_of(line: Line) -> float:
    runs = line.runs
    return (runs[0] if len(runs) == 1 else max(runs, key=lambda run: len(run.text))).size or 1.0


def is_typed_rule(text: str) -> bool:
    return _TYPED_RULE.fullmatch(text) is not None


class Cutter:
    """Cuts the lines of one page. It asks for the page's words only when a line needs them."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._words: list[Word] | None = None
        self._levels: list[float] = []

    def rows(self, lines: list[Line], down: list[Rule], *, ruled: bool = False) -> list[TextRow]:
        """With `ruled`, rules part most cells, so that few lines need a closer look."""
        places = [rule[0] for rule in down]
        pieces: list[Piece] = []
        for line in lines:
            left, top, right, bottom = line.box
            middle, text = (top + bottom) / 2, line.text
            near = down[bisect_right(places, left + 1) : bisect_left(places, right - 1)]
            walls = [at for at, start, end in near if start < middle < end] if near else []
            if len(text) > 4 and is_typed_rule(text):
                continue
            padded = line.runs[0].text[:1] == " " or line.runs[-1].text[-2:] == "  "
            if (
                walls
                or padded
                or (_MAY_HOLD_CELLS.search(text) if ruled else " " in text or ".." in text)
            ):
                pieces += self._cut(line, walls)
            else:
                pieces.append(Piece(left, right, middle, size_of(line), text, line.runs))
        return [_mended(row, down) for row in in_rows(pieces)]

    def _words_of(self, line: Line) -> list[Word]:
        if self._words is None:
            self._words = sorted(self._page.words(), key=lambda word: word[1] + word[3])
            self._levels = [(word[1] + word[3]) / 2 for word in self._words]
        left, top, right, bottom = line.box
        margin = (bottom - top) / 5
        level = self._words[
            bisect_left(self._levels, top + margin) : bisect_right(self._levels, bottom - margin)
        ]
        return sorted(word for word in level if left <= (word[0] + word[2]) / 2 <= right)

    def _cut(self, line: Line, walls: list[float]) -> list[Piece]:
        left, top, right, bottom = line.box
        middle, size = (top + bottom) / 2, size_of(line)
        text = "".join(run.text for run in line.runs)
        placed: list[tuple[float, float, int, int]] = []  # left, right, and where in `text`
        end = 0
        for word_left, _, word_right, _, word in self._words_of(line):
            start = text.find(word, end)
            if start < 0 or text[end:start].strip():
                continue
            end = start + len(word)
            placed.append((word_left, word_right, start, end))
        if not placed or text[end:].strip():  # turned, right-to-left or rewritten text
            return [Piece(left, right, middle, size, line.text, line.runs)]

        led = LEADER.search(text) is not None
        if led:
            placed = _without_leaders(placed, text)
            if not placed:
                return []
        gaps = [after[0] - before[1] for before, after in pairwise(placed)]
        wide = size * (0.9 if line.runs[0].style & CODE or self._page.ocr else 0.5)
        if len(gaps) > 2 and not _MAY_HOLD_CELLS.search(
            text
        ):  # justified text stretches all spaces
            wide = max(wide, min(1.5 * min(gaps), 1.2 * size))
        groups = [list(placed[0])]
        for word_place, gap in zip(placed[1:], gaps, strict=True):
            if (
                gap > wide
                or any(groups[-1][1] - 1.5 < wall < word_place[0] + 1.5 for wall in walls)
                or (
                    gap > 0.2 * size
                    and _both_figures(text, int(groups[-1][2]), int(groups[-1][3]), word_place)
                )
            ):
                groups.append(list(word_place))
            else:
                groups[-1][1], groups[-1][3] = word_place[1], word_place[3]
        return [
            Piece(
                piece_left,
                piece_right,
                middle,
                size,
                " ".join(text[int(start) : int(end)].split()),
                _slice(line.runs, int(start), int(end)),
                led=led and LEADER.match(text[int(end) :].lstrip()) is not None,
            )
            for piece_left, piece_right, start, end in groups
        ]


_FIGURE = re.compile(r"[-–−$€£]?\d+(?:[.,]\d+)+%?")


def _both_figures(text: str, start: int, end: int, word: tuple[float, float, int, int]) -> bool:
    """Two whole numbers are two cells, however tightly they are set."""
    return bool(_FIGURE.fullmatch(text, start, end) and _FIGURE.fullmatch(text, word[2], word[3]))


def _without_leaders(
    placed: list[tuple[float, float, int, int]], text: str
) -> list[tuple[float, float, int, int]]:
    kept = []
    for left, right, start, end in placed:
        word = text[start:end]
        stem = word.rstrip(_LEADER_DOTS)
        dots = len(word) - len(stem)
        if stem and dots < 3:
            kept.append((left, right, start, end))
        elif stem:  # a dot is about half as wide as a letter
            share = len(stem) / (len(stem) + dots / 2)
            kept.append((left, left + (right - left) * share, start, end - dots))
    return kept


def _slice(runs: list[Run], start: int, end: int) -> list[Run]:
    sliced = []
    for run in runs:
        if text := run.text[max(start, 0) : max(end, 0)]:
            sliced.append(run if text == run.text else replace(run, text=text))
        start -= len(run.text)
        end -= len(run.text)
    return sliced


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


def _mended(row: TextRow, down: list[Rule]) -> TextRow:
    """Join what only looks apart: a bullet and its item, a currency sign and its amount."""
    mended = row[:1]
    for piece in row[1:]:
        before = mended[-1]
        gap = piece.left - before.right
        if gap < 0.2 * piece.size:
            belongs = not (before.is_number and piece.is_number) or piece.size < 0.85 * before.size
        elif len(before.text) == 1 and before.text in _CURRENCIES:
            belongs = piece.is_number
        elif len(before.text) == 1 and BULLET.match(before.text):
            belongs = gap < 2.5 * piece.size and len(piece.text) > 1
        else:
            belongs = gap < piece.size and piece.text in ("%", ")", "*", "**", "***")
        if not belongs or any(
            before.right - 2 < at < piece.left + 2 and start < piece.middle < end
            for at, start, end in down
        ):
            mended.append(piece)
            continue
        space = " " if gap > 0.15 * piece.size and before.text not in _CURRENCIES else ""
        before.text += space + piece.text
        before.runs = [*before.runs, replace(before.runs[-1], text=space), *piece.runs]
        before.right, before.led = max(before.right, piece.right), piece.led
    return mended
