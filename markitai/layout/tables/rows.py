"""Which rows of text make one row of a table."""

from bisect import bisect_left
from dataclasses import dataclass, field
from itertools import pairwise

from markitai.layout.tables.drawing import Rule
from markitai.layout.tables.pieces import TextRow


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


def split_bands(bands: list[Band], width: int, walled: bool) -> list[Band]:
    """One band for each row of the table."""
    total = sum(len(band.rows) for band in bands)
    split: list[Band] = []
    for number, band in enumerate(bands):
        split.append(Band(band.rules, band.rows[:1]))
        counted = sum(
            1
            for row in band.rows
            if len(row) > 1 and any(p.is_number for p in row[1:]) and row[0].first == 0
        )
        loose = counted > 1 or (len(band.rows) > 0.5 * total and len(bands) < 4 and not walled)
        for before, row in pairwise(band.rows):
            held = {p.first for r in split[-1].rows for p in r if p.is_number}
            clash = any(p.is_number and p.first in held for p in row)
            pitch = (row[0].middle - before[0].middle) / row[0].size
            if (
                loose
                and pitch > 0.8
                and (clash or (row[0].first == 0 and not row[0].text[0].islower()))
            ):
                split.append(Band([]))
            split[-1].rows.append(row)
    return split
