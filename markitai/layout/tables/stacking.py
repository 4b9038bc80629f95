"""Where a region is two tables, one above the other."""

from bisect import bisect
from itertools import pairwise

from markitai.layout.page import Box
from markitai.layout.tables.drawing import Rule
from markitai.layout.tables.pieces import YEAR, Piece, TextRow, line_up
from markitai.layout.tables.screening import share

_SAMPLED = 4  # rows on either side of a pause


def stacked_tables(box: Box, rows: list[TextRow], across: list[Rule]) -> list[Box]:
    """Their bounds, without the titles between them; nothing if the region is one table."""
    runs = _runs(rows)
    levels = [at for at, start, end in across if start < box[0] + 0.2 * (box[2] - box[0]) < end]
    boxes = []
    top, head = box[1], runs[0][0] if runs else 0
    for number, ((start, end), (first, _)) in enumerate(pairwise(runs), 1):
        above, below = rows[max(start, end - _SAMPLED) : end], rows[first : first + 2 * _SAMPLED]
        if end - head < 2 or not _has_figures(above[-1]):
            continue
        below = [row for row in below if len(row) > 1]
        if len(below) > 1 and (
            _is_like_header(rows, first, head, levels)
            or _is_ruled_afresh(rows, end, first, levels)
            or _other_columns(above, _first_figures(rows, runs[number : number + 3]))
        ):
            bottom, following = _edges(rows, end, first, levels)
            boxes.append((box[0], top, box[2], bottom))
            top, head = following, first
    return [*boxes, (box[0], top, box[2], box[3])] if boxes else []


def _runs(rows: list[TextRow]) -> list[tuple[int, int]]:
    """Ranges of rows with several cells, up to a lone text or a pause."""
    pitches = [below[0].middle - above[0].middle for above, below in pairwise(rows)]
    pause = 1.7 * sorted(pitches)[len(pitches) // 3] if pitches else 0
    runs: list[tuple[int, int]] = []
    for number, row in enumerate(rows):
        if len(row) < 2:
            continue
        if runs and runs[-1][1] == number and pitches[number - 1] < pause:
            runs[-1] = runs[-1][0], number + 1
        else:
            runs.append((number, number + 1))
    return runs


def _has_figures(row: TextRow) -> bool:
    return 2 * sum(piece.is_number for piece in row[1:]) > len(row) - 1


def _first_figures(rows: list[TextRow], runs: list[tuple[int, int]]) -> list[TextRow]:
    """The last rows of the first run that is no mere header."""
    for first, last in runs:
        if last - first > 1 and _has_figures(rows[last - 1]):
            return rows[max(first, last - _SAMPLED) : last]
    return [rows[first] for first, _ in runs[:2] if _has_figures(rows[first])]


def _is_ruled_under(rows: list[TextRow], number: int, levels: list[float]) -> bool:
    return bisect(levels, rows[number][0].middle) < bisect(levels, rows[number + 1][0].middle)


def _is_ruled_afresh(rows: list[TextRow], end: int, first: int, levels: list[float]) -> bool:
    """A closing rule, a title, and words between two rules, in a table with few of them."""
    return (
        end < first
        and 2 * len(levels) < len(rows) + 8
        and not any(piece.is_number and not YEAR.match(piece.text) for piece in rows[first])
        and _has_figures(rows[first + 1])
        and all(_is_ruled_under(rows, at, levels) for at in (end - 1, first - 1, first))
    )


def _is_like_header(rows: list[TextRow], number: int, head: int, levels: list[float]) -> bool:
    """The same as the header, or with its first text and likewise between rules."""
    texts, headings = ([piece.text for piece in rows[at]] for at in (number, head))
    return texts == headings or (
        texts[0] == headings[0] and all(_is_ruled_under(rows, at, levels) for at in (number, head))
    )


def _other_columns(above: list[TextRow], below: list[TextRow]) -> bool:
    """Whether most values on one side line up with none on the other."""
    if not below or max(map(len, above)) == max(map(len, below)) < 3:
        return False
    upper, lower = ([piece for row in side for piece in row[1:]] for side in (above, below))

    def strays(these: list[Piece], those: list[Piece]) -> float:
        return share(not any(line_up(piece, other) for other in those) for piece in these)

    def shuffled(these: list[TextRow], those: list[TextRow]) -> bool:
        one, other = max(these, key=len), max(those, key=len)
        return len(one) != len(other) or not all(
            a.left < b.right and b.left < a.right for a, b in zip(one, other, strict=True)
        )

    return min(strays(upper, lower), strays(lower, upper)) > 0.5 and shuffled(above, below)


def _edges(rows: list[TextRow], end: int, first: int, levels: list[float]) -> tuple[float, float]:
    """The bottom of the rows before `end`, and the top of the table that `first` is in."""
    size = rows[first][0].size
    last = rows[end - 1][0].middle
    closing = [at for at in levels if last < at < min(last + 2.2 * size, rows[end][0].middle)]
    bottom = closing[0] + 1 if closing else last + size / 2
    stub = rows[first][0]
    while (  # a heading above several columns
        first > end
        and rows[first - 1][0].left > stub.right
        and rows[first][0].middle - rows[first - 1][0].middle < 2.6 * size
        and not any(rows[first - 1][0].middle < at < rows[first][0].middle for at in levels)
    ):
        first -= 1
    level = rows[first][0].middle
    floor = max(bottom, level - 2.2 * size, rows[first - 1][0].middle)
    opening = [at for at in levels if floor < at < level]
    return bottom, opening[-1] - 1 if opening else level - size / 2
