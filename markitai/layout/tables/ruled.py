"""Regions that rules mark out: lattices, and stacks of rules of one width."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import Literal, NamedTuple

from markitai.document import BOLD
from markitai.layout.boxes import area, bounds
from markitai.layout.page import Box, Line
from markitai.layout.tables.drawing import TOUCH, Drawing, Rule
from markitai.layout.tables.lines import (
    CAPTION,
    NOTE,
    TABLE_CAPTION,
    caption_of,
    is_monospaced,
    is_parted,
    is_wordy,
    is_worksheet,
    line_rows,
    lines_within,
    size_of,
)
from markitai.layout.tables.pieces import MARKER, NUMBER, YEAR

MOST_REGIONS = 40  # of each kind; a page with more is a map or a plan, and each costs a pass
_SAME_END = 8.0
_Kind = Literal["columns", "label", "prose"]


class _Strip(NamedTuple):
    """What lies between two rules."""

    box: Box
    lines: list[Line]
    kind: _Kind


def lattices(drawing: Drawing, lines: list[Line]) -> list[Box]:
    """The bounds of each set of rules that meet and part two columns or more, smallest first."""
    boxes = []
    groups = sorted(_connected(drawing), key=lambda group: -len(group[0]) * len(group[1]))
    for across, down in groups[:MOST_REGIONS]:
        left = min(min(rule[1] for rule in across), down[0][0])
        right = max(max(rule[2] for rule in across), down[-1][0])
        top = min(min(rule[1] for rule in down), across[0][0])
        bottom = max(max(rule[2] for rule in down), across[-1][0])
        inner = [rule for rule in down if left + _SAME_END < rule[0] < right - _SAME_END]
        if inner:
            boxes += _without_prose((left, top, right, bottom), across, inner, lines)
    return sorted(boxes, key=area)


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
        walled = any(start < lower - TOUCH and end > upper + TOUCH for _, start, end in inner)
        if walled and across[0][0] - TOUCH < upper and lower < across[-1][0] + TOUCH:
            continue
        rows = line_rows(lines_within(lines, (left, upper, right, lower)))
        if not rows:
            continue
        text = " ".join(line.text for row in rows for line in row)
        if walled:  # the rules between a page's columns may end on a table
            foreign = (
                sum(
                    is_wordy(row[0]) and not is_parted(row)
                    for row in rows
                    if row[0].box[0] < inner[0][0]
                )
                > 3
            )
        else:
            prose = len(text) > 100 and sum(map(is_parted, rows)) <= len(rows) / 2
            outer = not first < (upper + lower) / 2 < last
            foreign = bool(CAPTION.match(text) or (outer and (prose or NOTE.match(text))))
        if foreign:
            boxes.append((left, top, right, upper))
            top = lower
    boxes.append((left, top, right, bottom))
    return [box for box in boxes if box[3] - box[1] > 2 * TOUCH]


def stacks(drawing: Drawing, lines: list[Line]) -> Iterator[Box]:
    """Stretches between rules of one width that hold text in columns, widest first."""
    long_rules = _bridged(drawing.across)
    rules = sorted(long_rules, key=lambda rule: rule[1])
    if len(rules) < 2:
        return
    lefts = [rule[1] for rule in rules]
    lines = sorted(lines, key=_level)
    seen: set[Rule] = set()
    widths = 0
    for rule in sorted(rules, key=lambda rule: rule[1] - rule[2]):
        _, left, right = rule
        if rule in seen:
            continue
        alike = rules[bisect_left(lefts, left - _SAME_END) : bisect_right(lefts, left + _SAME_END)]
        alike = sorted(r for r in alike if abs(r[2] - right) < _SAME_END and r not in seen)
        seen.update(alike)
        widths += len(alike) > 1
        if widths > MOST_REGIONS:
            return
        strips = [_strip(lines, long_rules, (left, a[0], right, b[0])) for a, b in pairwise(alike)]
        strips[:-1] = [
            strip._replace(kind="prose") if _ends_before(strip, following) else strip
            for strip, following in pairwise(strips)
        ]
        for is_prose, group in groupby(strips, key=lambda strip: strip.kind == "prose"):
            if not is_prose and (kept := _trimmed(list(group), lines)):
                yield left, kept[0].box[1], right, kept[-1].box[3]


def _ends_before(strip: _Strip, following: _Strip) -> bool:
    """Whether a table's rows give way to a line of text, and then to another table's header."""
    head = following.lines
    if strip.kind != "columns" or following.kind != "columns":
        return False
    if any(NUMBER.fullmatch(line.text) and not YEAR.match(line.text) for line in head):
        return False
    *rows, last = line_rows(strip.lines)
    if not rows or len(last) > 1 or last[0].box[0] > strip.box[0] + 10:
        return False
    apart = last[0].box[3] - rows[-1][0].box[3] > 1.6 * size_of(last[0])
    return apart and any(all(line.runs[0].style & BOLD for line in row) for row in (head, last))


def _trimmed(strips: list[_Strip], lines: list[Line]) -> list[_Strip]:
    """Without the headings and notes that only happen to lie between rules."""
    columns = [index for index, strip in enumerate(strips) if strip.kind == "columns"]
    if not columns:
        box = bounds(strip.box for strip in strips)
        captioned = TABLE_CAPTION.match(caption_of(box, lines))
        return strips if captioned or is_worksheet(line_rows(lines_within(lines, box))) else []
    first, last = columns[0], columns[-1]
    left, _, right, _ = strips[0].box
    size = size_of(strips[first].lines[0])

    def is_row(strip: _Strip, start: float, end: float) -> bool:
        return bool(strip.lines) and all(
            start < line.box[0] and line.box[2] < end and abs(size_of(line) - size) < 0.15 * size
            for line in strip.lines
        )

    while first and is_row(strips[first - 1], left + 0.2 * (right - left), right):
        first -= 1  # a heading above several columns
    while last + 1 < len(strips) and is_row(strips[last + 1], left - size, (left + right) / 2):
        last += 1  # rows left blank, to be filled in
    return strips[first : last + 1]


def _bridged(across: list[Rule]) -> list[Rule]:
    """Rules that are broken between columns, made whole; short ones are dropped."""
    whole: list[Rule] = []
    for at, start, end in across:
        if whole and whole[-1][0] == at and start - whole[-1][2] < 9:
            whole[-1] = (at, whole[-1][1], end)
        else:
            whole.append((at, start, end))
    return [rule for rule in whole if rule[2] - rule[1] > 60]


def _level(line: Line) -> float:
    return (line.box[1] + line.box[3]) / 2


def _strip(lines: list[Line], rules: list[Rule], box: Box) -> _Strip:
    """`lines` are sorted by their level."""
    first, last = bisect_left(lines, box[1], key=_level), bisect_right(lines, box[3], key=_level)
    inside = lines_within(lines[first:last], box)
    inner = rules[bisect_left(rules, (box[1] + TOUCH,)) : bisect_left(rules, (box[3] - TOUCH,))]
    inner = [rule for rule in inner if rule[1] < box[2] and rule[2] > box[0]]
    return _Strip(
        box, inside, "prose" if _frame_a_table(inner, inside) else _kind_of_strip(inside, box)
    )


def _frame_a_table(rules: list[Rule], lines: list[Line]) -> bool:
    """Whether narrower rules hold all the text beside them, as those of sums and headings don't."""
    for (top, left, right), (bottom, start, end) in pairwise(rules):
        if abs(left - start) < TOUCH and abs(right - end) < TOUCH:
            beside = [line.box for line in lines if top < line.box[3] and line.box[1] < bottom]
            if len(beside) > 2 and all(
                left - TOUCH < b[0] and b[2] < right + TOUCH for b in beside
            ):
                return len(beside) < len(lines)
    return False


def _is_note(row: list[Line], left: float) -> bool:
    """Unlike the wrapped line of a cell that happens to start with "source."."""
    text, start = row[0].text, row[0].box[0]
    return len(row) == 1 and start < left + 20 and text[0].isupper() and bool(NOTE.match(text))


def _kind_of_strip(inside: list[Line], box: Box) -> _Kind:
    left, top, right, bottom = box
    if not inside:
        return "prose" if bottom - top > 30 else "label"
    size, width = size_of(inside[0]), right - left
    running = sum(
        line.box[2] - line.box[0] > 0.8 * width and len(line.text) > 50 and is_wordy(line)
        for line in inside
        if not line.runs[0].style & line.runs[-1].style & BOLD
    )
    if running > 1 + len(inside) / 20 or (len(inside) > 4 and is_monospaced(inside)):
        return "prose"
    rows = line_rows(inside)
    levels = [top, *((row[0].box[1] + row[0].box[3]) / 2 for row in rows), bottom]
    usual_size = sorted(map(size_of, inside))[len(inside) // 2]
    widest_gap = max(lower - upper for upper, lower in pairwise(levels))
    if (
        widest_gap > 9 * size
        or any(len(row) == 1 and size_of(row[0]) > 1.3 * usual_size for row in rows)
        or any(line.box[0] < left - 2 * size or line.box[2] > right + 2 * size for line in inside)
        or any(CAPTION.match(row[0].text) for row in rows)
        or NOTE.match(rows[0][0].text)
        or any(_is_note(row, left) for row in rows)
    ):
        return "prose"
    parted = sum(map(is_parted, rows))
    if len(rows) > 25 and parted < len(rows) / 6:
        return "prose"
    cells = [line for line in inside if not MARKER.fullmatch(line.text)] or inside
    side_by_side = min(line.box[2] for line in cells) + size / 2 < max(
        line.box[0] for line in cells
    )
    if parted > len(rows) / 10 or (side_by_side and not running):
        return "columns"
    if is_monospaced(inside):
        return "prose"
    # A label is set as tightly as a row; a heading between two tables has room around it.
    return "label" if widest_gap < 2.2 * size and not (running and len(rows) > 1) else "prose"
