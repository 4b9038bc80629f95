"""Rows that lie one under another, and what they show about their column."""

import math
from collections import defaultdict
from itertools import pairwise

from markitai.layout.boxes import bounds
from markitai.layout.patterns import ends_sentence, is_right_to_left
from markitai.layout.rows import Row


def least_edge(stack: list[Row], rows: list[Row]) -> float:
    """How far a few short rows could have run. Alone, they cannot show where the column ends."""
    if not 1 < len(stack) < 8 or any(
        row.text[0].islower() or is_right_to_left(row.text) for row in stack
    ):
        return -math.inf
    left, top, right, bottom = bounds([row.box for row in stack])
    if any(row.box[0] > right and row.box[1] < bottom and row.box[3] > top for row in rows):
        return -math.inf
    size = stack[0].look.size
    near = [
        row
        for row in rows
        if abs(row.box[0] - left) < 2 and row.look.size == size and abs(row.box[1] - top) < 150
    ]
    return max((row.box[2] for row in near), default=-math.inf)


def stack_rows(rows: list[Row]) -> list[list[Row]]:
    """Rows that lie one under another, up to where a column divides or two unite."""
    above: list[list[int]] = []
    below: list[list[int]] = [[] for _ in rows]
    for index, row in enumerate(rows):
        left, top, right, bottom = row.box
        reach = top - 3.2 * (bottom - top)
        found: list[int] = []
        if (
            right - left < 2 * (bottom - top)
            and index
            and rows[index - 1].painted + 1 == row.painted
        ):
            right += 2 * (bottom - top)  # a last word, under a first row that is indented
        for other in range(index - 1, index - 60 if index > 59 else -1, -1):
            box = rows[other].box
            if box[3] < reach:
                break
            if box[0] < right and left < box[2] and box[3] < bottom - 0.3 * (bottom - top):
                found.append(other)
                reach = max(reach, (box[1] + box[3]) / 2)
        above.append(found)
        for other in found:
            under = below[other]
            if not under or top < (rows[under[0]].box[1] + rows[under[0]].box[3]) / 2:
                under.append(index)
    stacks: list[list[Row]] = []
    stack_of: list[list[Row]] = []
    for index, row in enumerate(rows):
        parent = _parent(index, rows, above[index], below)
        stack = [] if parent is None else stack_of[parent]
        if not stack or stack[-1] is not rows[parent or 0]:
            stack = []
            stacks.append(stack)
        stack.append(row)
        stack_of.append(stack)
    return stacks


def _parent(index: int, rows: list[Row], above: list[int], below: list[list[int]]) -> int | None:
    if len(above) == 1 and below[above[0]] == [index]:
        return above[0]
    # Text that flows around something keeps its type, its edge and its place in the file.
    row = rows[index]
    for other in above:
        upper = rows[other]
        if upper.painted + 1 == row.painted and upper.look.size == row.look.size:
            return other
    return None


def usual_leadings(stacks: list[list[Row]], ocr: bool) -> dict[int, float]:
    """By type size, the distance between rows within a paragraph, in sizes."""
    pitches: defaultdict[int, list[float]] = defaultdict(list)
    for stack in stacks:
        for upper, lower in pairwise(stack):
            size, start = upper.look.size, lower.text[0]
            wraps = start.islower() or (start > "\u058f" and not ends_sentence(upper.text))
            if wraps and len(upper.text) > 18 and (ocr or size == lower.look.size):
                pitches[0 if ocr else round(size)].append((lower.box[3] - upper.box[3]) / size)
    return {
        size: sorted(found)[(len(found) - 1) // 2]
        for size, found in pitches.items()
        if len(found) > 1 or found[0] < 1.9
    }
