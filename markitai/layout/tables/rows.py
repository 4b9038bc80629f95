"""Which rows of text make one row of a table."""

from bisect import bisect_left
from dataclasses import dataclass, field
from itertools import pairwise

from markitai.layout.tables.drawing import Rule
from markitai.layout.tables.pieces import TextRow
from markitai.layout.tables.row_features import Evidence
from markitai.layout.tables.row_model import starts_row


@dataclass(slots=True)
class Band:
    """Rows of text with no rule between them."""

    rules: list[Rule]  # those along its top
    rows: list[TextRow] = field(default_factory=list)


def in_bands(rows: list[TextRow], across: list[Rule], *, keep_blank: bool) -> list[Band]:
    levels = [row[0].middle for row in rows]
    size = rows[0][0].size
    above: list[list[Rule]] = [[] for _ in range(len(rows) + 1)]
    for rule in across:
        index = bisect_left(levels, rule[0])
        if not (index and _underlines(rule, rows[index - 1])):
            above[index].append(rule)
    bands: list[Band] = []
    for index, rules in enumerate(above):
        if keep_blank and index:
            bands += [Band([a]) for a, b in pairwise(rules) if b[0] - a[0] > 1.1 * size]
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


def split_bands(bands: list[Band], edges: list[float], walls: int) -> list[Band]:
    """One band for each row of the table."""
    if all(len(band.rows) < 2 for band in bands):
        return bands
    evidence = Evidence([band.rows for band in bands if band.rows], edges, walls)
    split: list[Band] = []
    number = 0
    for band in bands:
        split.append(Band(band.rules, band.rows[:1]))
        if len(band.rows) > 1:
            for row, features in zip(band.rows[1:], evidence.of_band(number), strict=True):
                if starts_row(features):
                    split.append(Band([]))
                split[-1].rows.append(row)
        number += bool(band.rows)
    return split
