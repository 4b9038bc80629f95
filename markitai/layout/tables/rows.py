"""Which rows of text make one row of a table."""

import math
import re
from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise

from markitai.layout.tables.drawing import Rule
from markitai.layout.tables.pieces import TextRow
from markitai.layout.tables.row_features import Evidence
from markitai.layout.tables.row_model import starts_row

_MODEL_VOTE = 2.0  # in log odds: it outweighs the trees up to about nine to one
_AMOUNT = re.compile(r"[-−]?(?:\d{1,3}|\d+(?:[.,]\d+)+)%?")
_MEASURE = re.compile(r"(?:[A-Z][a-z ]{1,14})?[-−<>≤≥$€£]? ?\d")


@dataclass(slots=True)
class Band:
    """Rows of text with no rule between them."""

    rules: list[Rule]  # those along its top
    rows: list[TextRow] = field(default_factory=list)


def in_bands(
    rows: list[TextRow], across: list[Rule], *, blank_width: float = math.inf
) -> list[Band]:
    """Rules longer than `blank_width` with room between them make a blank row."""
    levels = [row[0].middle for row in rows]
    size = rows[0][0].size
    above: list[list[Rule]] = [[] for _ in range(len(rows) + 1)]
    for rule in across:
        index = bisect_left(levels, rule[0])
        if not (index and _underlines(rule, rows[index - 1])):
            above[index].append(rule)
    bands: list[Band] = []
    for index, rules in enumerate(above):
        if index and len(rules) > 1:
            long = [rule for rule in rules if rule[2] - rule[1] > blank_width]
            bands += [Band([a]) for a, b in pairwise(long) if b[0] - a[0] > 1.1 * size]
        if index < len(rows):
            if rules or not index:
                bands.append(Band(rules))
            bands[-1].rows.append(rows[index])
    return bands


def _underlines(rule: Rule, row: TextRow) -> bool:
    at, start, end = rule
    return any(
        piece.left - 1.5 < start
        and end < piece.right + 0.4 * piece.size
        and at - piece.middle < 0.7 * piece.size
        for piece in row
    )


def split_bands(
    bands: list[Band], edges: list[float], walls: int, proposed_edges: list[float]
) -> list[Band]:
    """One band for each row of the table."""
    evidence = None
    total = sum(len(band.rows) for band in bands)
    closed = 2 * walls >= len(edges) - 2 and walls > 0
    split: list[Band] = []
    number = 0
    for band in bands:
        split.append(Band(band.rules, band.rows[:1]))
        if len(band.rows) > 1 and closed and not _may_be_several(band.rows, total, len(edges) - 1):
            split[-1].rows = band.rows
        elif len(band.rows) > 1:
            evidence = evidence or Evidence([b.rows for b in bands if b.rows], edges, walls)
            only_labels = 2 * len(band.rows) > total and not any(
                piece.first for row in band.rows[1:] for piece in row
            )
            for row, features in zip(band.rows[1:], evidence.of_band(number), strict=True):
                above = split[-1].rows
                if (
                    (only_labels and len(band.rows) > 2 and not row[0].text[0].islower())
                    or _has_other_figures(row, above)
                    or _has_other_label(row, above)
                    or _is_under_heading(row, above)
                    or starts_row(features, _vote(row, above[-1], proposed_edges))
                ):
                    split.append(Band([]))
                split[-1].rows.append(row)
        number += bool(band.rows)
    return split


def _vote(row: TextRow, above: TextRow, edges: list[float]) -> float:
    """A layout model's row edges decide where our own trees are in doubt."""
    upper, lower = (bisect_left(edges, line[0].middle) for line in (above, row))
    if not upper or lower == len(edges):
        return 0.0
    return _MODEL_VOTE if upper < lower else -_MODEL_VOTE


def _has_other_figures(row: TextRow, above: list[TextRow]) -> bool:
    """No cell wraps into a bare amount, and several columns never do so at once."""
    upper = {piece.first: piece for other in above[-2:] for piece in other}
    pairs = [(upper[piece.first], piece) for piece in row[1:] if piece.first in upper]
    label = row[0]
    amounts = sum(_AMOUNT.fullmatch(piece.text) is not None for _, piece in pairs)
    if amounts > max(1, len(row) / 2) and not (label.first and label.is_number):
        return True
    # Nor do they wrap into ranges and measures, beside a label that starts afresh.
    measures = sum(all(_MEASURE.match(piece.text) for piece in pair) for pair in pairs)
    afresh = not label.first and 0 in upper and label.text[0].isupper()
    return afresh and measures > max(1, len(row) / 2)


def _is_under_heading(row: TextRow, above: list[TextRow]) -> bool:
    """A lone text a full line above the gap between two others heads them both."""
    if len(above) > 1 or len(above[0]) > 1:
        return False
    lone = above[0][0]
    return row[0].middle - lone.middle > lone.size and any(
        before.first and before.right < lone.left and lone.right < after.left
        for before, after in pairwise(row)
    )


def _has_other_label(row: TextRow, above: list[TextRow]) -> bool:
    """No label goes on after its leader, or after its column has been blank for two lines."""
    labels = [other[0] for other in above if other[0].first == 0]
    if labels and labels[-1].led and not row[0].first:
        return True
    return (
        len(row) > 2
        and not row[0].first
        and bool(labels)
        and row[0].middle - labels[-1].middle > 3.3 * row[0].size
    )


def _may_be_several(rows: list[TextRow], total: int, width: int) -> bool:
    """In a lattice, what the rules enclose is one row unless its text clearly says otherwise."""
    full = [row for row in rows if len(row) > 1]
    if len(full) < 2:
        return any(piece.last > piece.first for piece in rows[0])
    figures = Counter(p.first for row in full for p in row[1:] if p.is_number and p.text[0] != "(")
    if max(figures.values(), default=0) > 1:
        return True
    if any(piece.last > piece.first for row in rows for piece in row):
        return True
    if len(rows) > 0.4 * total and (width > 2 or len(full) == len(rows) or len(full) > 8):
        return True
    resumed = [b for a, b in pairwise(rows) if a[0].first and not b[0].first and len(b) > 1]
    if len(resumed) > 1 and len(rows) > 0.7 * total:
        return True
    pitches = [below[0].middle - above[0].middle for above, below in pairwise(rows)]
    return any(
        pitch > 1.9 * row[0].size and row[0].first == 0 and len(row) > max(1, width / 2)
        for pitch, row in zip(pitches, rows[1:], strict=True)
    )
