"""Cuts a page's lines into pieces at rules and wide gaps, and mends what only looks apart."""

import re
from bisect import bisect_left, bisect_right
from itertools import pairwise

from markitai.document import CODE
from markitai.layout.page import Line, Page, Word
from markitai.layout.tables.drawing import Rule
from markitai.layout.tables.lines import CAPTION, LEADER, is_typed_rule, size_of
from markitai.layout.tables.pieces import BULLET, TYPED, Piece, Placed, TextRow, in_rows

_CURRENCIES = frozenset("$€£¥₹")
_SUFFIXES = frozenset(("%", ")", "*", "**", "***"))
_MAY_HOLD_CELLS = re.compile(r"\s\s|[\d%)]\s[-–−($€£]?\d|\. ?\.")
_BAR = re.compile("[|│]")
_DIGITS = re.compile(r"[-–−$€£]?\.?\d+(?:[.,]\d+)*%?")
_DECIMAL = re.compile(r"[-–−$€£]?\d+(?:[.,]\d+)+%?")


class Cutter:
    """Serves one page, and asks for its words only when a line needs them."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._words: list[Word] | None = None
        self._levels: list[float] = []

    def rows(self, lines: list[Line], down: list[Rule], *, walled: bool = False) -> list[TextRow]:
        """If `walled`, rules part most cells, so that few lines need a closer look."""
        places = [rule[0] for rule in down]
        pieces: list[Piece] = []
        for line in lines:
            left, top, right, bottom = line.box
            middle, text = (top + bottom) / 2, line.text
            if is_typed_rule(text):
                continue
            piece = Piece(left, right, middle, size_of(line), text, line.runs)
            near = down[bisect_right(places, left + 1) : bisect_left(places, right - 1)]
            walls = [at for at, start, end in near if start < middle < end] if near else []
            doubtful = _MAY_HOLD_CELLS.search(text) if walled else " " in text or ".." in text
            if line.upright and (walls or doubtful):
                pieces += self._cut(piece, walls)
            else:
                pieces.append(piece)
        return [_mended(row, down) for row in in_rows(pieces)]

    def split(self, lines: list[Line]) -> list[Line]:
        """The lines, with a line of its own for each piece of one that has several."""
        split = []
        for line in lines:
            whole = CAPTION.match(line.text) or " " not in line.text
            rows = [] if whole else self.rows([line], [])
            if rows and rows[0][0].text != line.text:
                _, top, _, bottom = line.box
                split += [Line((p.left, top, p.right, bottom), p.runs, p.text) for p in rows[0]]
            else:
                split.append(line)
        return split

    def _place_words(self, piece: Piece, text: str) -> list[Placed]:
        """Nothing if the words do not spell the text from left to right."""
        if self._words is None:
            self._words = sorted(self._page.words(), key=lambda word: word[1] + word[3])
            self._levels = [(word[1] + word[3]) / 2 for word in self._words]
        reach = 0.55 * piece.size
        first = bisect_left(self._levels, piece.middle - reach)
        level = self._words[first : bisect_right(self._levels, piece.middle + reach)]
        placed = []
        end = 0
        for left, _, right, _, word in sorted(
            [word for word in level if word[2] > piece.left and word[0] < piece.right]
        ):
            start = text.find(word, end)
            if word and start >= 0 and not text[end:start].strip():
                end = start + len(word)
                placed.append(Placed(left, right, start, end))
        return [] if text[end:].strip() else placed

    def _cut(self, whole: Piece, walls: list[float]) -> list[Piece]:
        text = "".join([run.text for run in whole.runs])
        words = self._place_words(whole, text)
        if not words:
            return [whole]
        typed = bool(whole.runs[0].style & (CODE | TYPED))
        led = LEADER.search(text) is not None
        barred = whole.runs[0].style & TYPED and _BAR.search(text)
        if led or barred:
            blanked = LEADER.sub(lambda match: " " * len(match[0]), text)
            words = _spelled(words, _BAR.sub(" ", blanked) if barred else blanked, typed=typed)
            if not words:
                return []
        gaps = [after.left - before.right for before, after in pairwise(words)]
        wide = whole.size * (0.9 if typed or self._page.ocr else 0.5)
        if len(gaps) > 1 and not _MAY_HOLD_CELLS.search(text):  # justifying stretches all spaces
            wide = max(wide, min(1.5 * min(gaps), 1.2 * whole.size))
        # A typewriter groups no digits with spaces, and one space may be all that parts columns.
        whole_number = _DIGITS if typed else _DECIMAL
        groups = [[words[0]]]
        for (before, after), gap in zip(pairwise(words), gaps, strict=True):
            if (
                gap > wide
                or (barred and _BAR.search(text, before.end, after.start))
                or (walls and any(before.right - 1.5 < at < after.left + 1.5 for at in walls))
                or all(
                    whole_number.fullmatch(text, word.start, word.end) for word in (before, after)
                )
            ):
                groups.append([])
            groups[-1].append(after)
        pieces = [whole.part(group) for group in groups]
        if led:
            for piece, group in zip(pieces, groups, strict=True):
                piece.led = LEADER.match(text[group[-1].end :].lstrip()) is not None
        return pieces


def _spelled(words: list[Placed], blanked: str, *, typed: bool) -> list[Placed]:
    """The words less what was blanked: dots may stand alone, or run from label to value."""
    dot = 1 if typed else 0.5  # of a letter's width
    kept = []
    for word in words:
        spelled = blanked[word.start : word.end]
        letter = (word.right - word.left) / (len(spelled) - (1 - dot) * spelled.count(" "))
        for match in re.finditer(r"\S+", spelled):
            start, end = match.span()
            width = (end - start) * letter
            left = word.right - width if start and not typed else word.left + start * letter
            kept.append(Placed(left, left + width, word.start + start, word.start + end))
    return kept


def _mended(row: TextRow, down: list[Rule]) -> TextRow:
    """Join a bullet and its item, a currency sign and its amount, a word and its raised mark."""
    mended = row[:1]
    for piece in row[1:]:
        before = mended[-1]
        gap = piece.left - before.right
        if before.text in _CURRENCIES:
            belongs = piece.is_number
        elif len(before.text) == 1 and BULLET.match(before.text):
            belongs = gap < 2.5 * piece.size and len(piece.text) > 1
        elif gap < 0.35 * piece.size:
            belongs = not (before.is_number and piece.is_number) or piece.size < 0.85 * before.size
        else:
            belongs = gap < piece.size and piece.text in _SUFFIXES
        if belongs and not any(
            before.right - 2 < at < piece.left + 2 and start < piece.middle < end
            for at, start, end in down
        ):
            spaced = gap > 0.15 * piece.size and before.text not in _CURRENCIES
            mended[-1] = before.joined(piece, " " if spaced else "")
        else:
            mended.append(piece)
    return mended
