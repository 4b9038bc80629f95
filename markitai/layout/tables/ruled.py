"""Regions that rules mark out: lattices, and stacks of rules of one width."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import pairwise

from markitai.layout.page import Box, Line
from markitai.layout.tables.aligned import CAPTION, line_rows
from markitai.layout.tables.drawing import TOUCH, Drawing, Rule
from markitai.layout.tables.pieces import lines_within, size_of

_NOTE = re.compile(r"(?i)(?:sources?|notes?|quelle|fuente)\b|[*†注]")
_SAME_END = 8.0


def lattices(drawing: Drawing, lines: list[Line]) -> Iterator[Box]:
    """The bounds of each set of rules that meet and part at least two columns, largest first."""
    boxes = []
    for across, down in _connected(drawing):
        left = min(min(rule[1] for rule in across), down[0][0])
        right = max(max(rule[2] for rule in across), down[-1][0])
        top = min(min(rule[1] for rule in down), across[0][0])
        bottom = max(max(rule[2] for rule in down), across[-1][0])
        inner = [rule for rule in down if left + _SAME_END < rule[0] < right - _SAME_END]
        if inner:
            boxes += _without_prose((left, top, right, bottom), across, inner, lines)
    yield from sorted(boxes, key=lambda box: (box[2] - box[0]) * (box[1] - box[3]))


def _connected(drawing: Drawing) -> Iterator[tuple[list[Rule], list[Rule]]]:
    across, down = drawing.across, drawing.down
    levels = [rule[0] for rule in across]
    parents = list(range(len(across)))

    def root(index: int) -> int:
        while parents[index] != index:
            parents[index] = parents[parents[index]]
            index = parents[index]
        return index

    anchors: list[tuple[int, Rule]] = []
    for rule in down:
        at, start, end = rule
        met = [
            index
            for index in range(
                bisect_left(levels, start - TOUCH), bisect_right(levels, end + TOUCH)
            )
            if across[index][1] - TOUCH <= at <= across[index][2] + TOUCH
        ]
        if met:
            anchor = root(met[0])
            for index in met:
                parents[root(index)] = anchor
            anchors.append((anchor, rule))
    groups: dict[int, tuple[list[Rule], list[Rule]]] = {}
    for anchor, rule in anchors:
        groups.setdefault(root(anchor), ([], []))[1].append(rule)
    for index, rule in enumerate(across):
        if group := groups.get(root(index)):
            group[0].append(rule)
    return iter(groups.values())


def _without_prose(box: Box, across: list[Rule], inner: list[Rule], lines: list[Line]) -> list[Box]:
    """A frame often holds the title and the notes too, and sometimes a second table."""
    left, top, right, bottom = box
    levels = sorted({top, bottom, *(r[0] for r in across if r[2] - r[1] > 0.9 * (right - left))})
    first, last = min(rule[1] for rule in inner), max(rule[2] for rule in inner)
    boxes = []
    for upper, lower in pairwise(levels):
        middle = (upper + lower) / 2
        if any(start < lower - TOUCH and end > upper + TOUCH for _, start, end in inner):
            continue
        rows = line_rows(lines_within(lines, (left, upper, right, lower)))
        if not rows:
            continue
        text = " ".join(line.text for row in rows for line in row)
        outer = not first < middle < last
        prose = len(text) > 100 and sum(len(row) > 1 for row in rows) <= len(rows) / 2
        if CAPTION.match(text) or (outer and (prose or _NOTE.match(text))):
            boxes.append((left, top, right, upper))
            top = lower
    boxes.append((left, top, right, bottom))
    return [box for box in boxes if box[3] - box[1] > 2 * TOUCH]


def stacks(drawing: Drawing, lines: list[Line]) -> Iterator[Box]:
    """Stretches between rules of one width that hold text in columns, widest first."""
    rules = sorted(_bridged(drawing.across), key=lambda rule: rule[1])
    lefts = [rule[1] for rule in rules]
    seen: set[Rule] = set()
    for rule in sorted(rules, key=lambda rule: rule[1] - rule[2]):
        _, left, right = rule
        if rule in seen:
            continue
        alike = rules[bisect_left(lefts, left - _SAME_END) : bisect_right(lefts, left + _SAME_END)]
        alike = sorted(r for r in alike if abs(r[2] - right) < _SAME_END and r not in seen)
        seen.update(alike)
        top = bottom = None
        for (upper, _, _), (lower, _, _) in pairwise(alike):
            kind = _kind_of_band(lines, (left, upper, right, lower))
            if kind == "columns":
                top, bottom = upper if top is None else top, lower
            elif kind == "prose" and top is not None and bottom is not None:
                yield left, top, right, bottom
                top = None
        if top is not None and bottom is not None:
            yield left, top, right, bottom


def _bridged(across: list[Rule]) -> list[Rule]:
    """Rules that are broken between columns, made whole; short ones are dropped."""
    whole: list[Rule] = []
    for at, start, end in across:
        if whole and whole[-1][0] == at and start - whole[-1][2] < 9:
            whole[-1] = (at, whole[-1][1], end)
        else:
            whole.append((at, start, end))
    return [rule for rule in whole if rule[2] - rule[1] > 60]


def _kind_of_band(lines: list[Line], box: Box) -> str:
    left, top, right, bottom = box
    inside = lines_within(lines, box)
    if not inside:
        return "prose" if bottom - top > 30 else "label"
    rows = line_rows(inside)
    size, width = size_of(inside[0]), right - left
    levels = [top, *((row[0].box[1] + row[0].box[3]) / 2 for row in rows), bottom]
    if (
        any(line.box[0] < left - 2 * size or line.box[2] > right + 2 * size for line in inside)
        or any(CAPTION.match(row[0].text) for row in rows)
        or _NOTE.match(rows[0][0].text)
        or max(b - a for a, b in pairwise(levels)) > 7 * size
    ):
        return "prose"
    parted = sum(len(row) > 1 or "   " in row[0].text for row in rows)
    running = sum(
        len(row) <= 3
        and all(len(line.text) > 30 and "   " not in line.text for line in row)
        and min(line.box[2] - line.box[0] for line in row) > 0.8 * width / len(row)
        for row in rows
    )
    if running > max(1, 0.25 * len(rows)) or (running and not parted):
        return "prose"
    if parted:
        return "columns"
    return "label" if len(rows) < 3 or all(len(line.text) < 30 for line in inside) else "prose"
