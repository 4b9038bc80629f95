"""Redraw the detector's lines: it breaks some at a wide space, and runs others across a gutter."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import pairwise
from statistics import median

from markitai.layout.page import Box, Word
from markitai.ocr.reading import TextLine

_JOINED_GAP, _PARTED_GAP, _NARROWEST_GUTTER = 0.8, 1.6, 0.6  # in font sizes


def regrouped(lines: list[TextLine], uprights: list[Box]) -> list[TextLine]:
    """In rows from the top. `uprights` are vertical rules, sorted."""
    rows = _rows([line for line in lines if not line.sideways])
    gutter_ends = _gutter_ends(rows)
    return [
        part
        for row in rows
        for line in _joined(row)
        for part in _parted(line, uprights, gutter_ends)
    ] + [line for line in lines if line.sideways]


def _rows(lines: list[TextLine]) -> list[list[TextLine]]:
    rows: list[list[TextLine]] = []
    for line in sorted(lines, key=lambda line: line.baseline):
        first = rows[-1][0] if rows else line
        if rows and line.baseline - first.baseline < 0.4 * min(line.size, first.size):
            rows[-1].append(line)
        else:
            rows.append([line])
    return [sorted(row, key=lambda line: line.words[0][0]) for row in rows]


def _gutter_ends(rows: list[list[TextLine]]) -> set[tuple[float, str]]:
    """The words that follow a wide space at the same place in several nearby rows."""
    spaces = [b[0] - a[2] for row in rows for line in row for a, b in pairwise(line.words)]
    usual = median(spaces) if spaces else 0
    starts: list[tuple[Word, float]] = []
    for row in rows:
        words = [(word, line.size) for line in row for word in line.words]
        starts.append(words[0])
        starts += (
            (word, size)
            for (before, _), (word, size) in pairwise(words)
            if word[0] - before[2] > max(_NARROWEST_GUTTER * size, 1.3 * usual)
        )
    starts.sort()
    lefts = [word[0] for word, _ in starts]
    ends = set()
    for word, size in starts:
        column = starts[
            bisect_left(lefts, word[0] - size / 5) : bisect_right(lefts, word[0] + size / 5)
        ]
        if sum(abs(other[3] - word[3]) < 5.5 * size for other, _ in column) >= 4:
            ends.add((word[0], word[4]))
    return ends


def _joined(row: list[TextLine]) -> list[TextLine]:
    joined = row[:1]
    for line in row[1:]:
        last = joined[-1]
        main = max(last, line, key=lambda piece: len(piece.text))
        gap = line.words[0][0] - last.words[-1][2]
        is_drop_cap = last.size > 1.8 * line.size and len(last.text) == 1
        if is_drop_cap or not -main.size < gap < _JOINED_GAP * main.size:
            joined.append(line)
        else:
            _, top, _, bottom = main.box
            words = [(word[0], top, word[2], bottom, word[4]) for word in last.words + line.words]
            joined[-1] = main._replace(words=words)
    return joined


def _parted(
    line: TextLine, uprights: list[Box], gutter_ends: set[tuple[float, str]]
) -> Iterator[TextLine]:
    level, start = line.baseline - line.size / 3, 0
    for index, (before, after) in enumerate(pairwise(line.words), 1):
        low = bisect_left(uprights, before[2] - 2, key=lambda rule: rule[0])
        high = bisect_right(uprights, after[0] + 2, key=lambda rule: rule[0])
        if (
            after[0] - before[2] > _PARTED_GAP * line.size
            or (after[0], after[4]) in gutter_ends
            or any(rule[1] < level < rule[3] for rule in uprights[low:high])
        ):
            yield line._replace(words=line.words[start:index])
            start = index
    yield line._replace(words=line.words[start:])
