"""Tells the labels of a chart or a diagram from the cells of a table."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from itertools import pairwise

from markitai.layout.boxes import area, overlap
from markitai.layout.page import Box, Line
from markitai.layout.tables.grid import Grid
from markitai.layout.tables.pieces import Piece

_TICK = re.compile(r"[$€£]?(-?\d+(?:\.\d+)?)[%kKM]?")


def is_plotted(grid: Grid, pieces: list[Piece], filled: float) -> bool:
    """`filled` is the share of cells with text: the fuller a grid, the more proof it takes."""
    if _has_curves(grid, pieces[0].size, filled):
        return True
    return filled < 0.9 and _has_bars(grid, pieces)


def _has_curves(grid: Grid, size: float, filled: float) -> bool:
    """Lines, slices and arrows, but not a frame or a header with round corners."""
    width = grid.box[2] - grid.box[0]
    curves = [
        box
        for box in grid.drawing.curves
        if min(box[2] - box[0], box[3] - box[1]) > 1.5 * size
        and max(box[2] - box[0], box[3] - box[1]) > 3 * size
        and not _encloses_cell(box, grid)
        and overlap(box, grid.box) < 0.9 * area(grid.box)
        and not (box[1] < grid.box[1] + size and box[3] - box[1] < 5 * size)
        and not (box[2] - box[0] > 0.95 * width and box[3] - box[1] < 5 * size)
    ]
    if grid.walls and filled > 0.9 and len(grid.cells) > 2 >= len(curves):
        return False
    return (
        len(curves) > 2
        or (bool(curves) and len(grid.cells) < 3)
        or (bool(curves) and filled < 0.75)
        or any(overlap(box, grid.box) < 0.7 * area(box) for box in curves)
    )


def _encloses_cell(box: Box, grid: Grid) -> bool:
    return bool(grid.walls) and all(
        any(abs(edge - side) < 3 for edge in grid.edges) for side in box[::2]
    )


def is_on_scale(box: Box, lines: list[Line]) -> bool:
    """Whether numbers that fall in equal steps, as on an axis, stand along a box's left edge."""
    left, top, _, bottom = box
    ticks = sorted(
        (line.box[1], line.box[2], float(match[1]))
        for line in lines
        if left - 30 < line.box[2] < left + 50
        and top - 100 < line.box[1] < bottom + 100
        and (match := _TICK.fullmatch(line.text.replace(",", "").replace("−", "-")))
    )
    steps = [
        (round(value - lower_value, 6), y, lower_y)
        for (y, x, value), (lower_y, lower_x, lower_value) in pairwise(ticks)
        if abs(x - lower_x) < 4 and not 1900 < value < 2100
    ]
    return any(
        a[0] == b[0] == c[0] > 0
        and abs((a[2] - a[1]) - (c[2] - c[1])) < 1.5
        and a[1] < bottom
        and c[2] > top
        for a, b, c in zip(steps, steps[1:], steps[2:], strict=False)
    )


def _has_bars(grid: Grid, pieces: list[Piece]) -> bool:
    """Bars have one thickness and many lengths, and end where no row or column does."""
    rules = grid.drawing.down, grid.drawing.across
    for along in 0, 1:
        bars: dict[int, list[Box]] = defaultdict(list)
        for box in grid.drawing.fills[:400]:
            bars[round(box[3 - along] - box[1 - along])].append(box)
        stops = [grid.box[2 - along], *(rule[0] for rule in rules[along])]
        # Upright bars rise from their axis, and level ones run to the right.
        tip, slack = (1, 2) if along else (2, 7)
        tips = Counter(round(fill[tip]) for fill in grid.drawing.fills)
        for alike in bars.values():
            loose = [bar for bar in alike if all(abs(bar[tip] - at) > slack for at in stops)]
            lengths = {round(bar[along + 2] - bar[along]) for bar in loose}
            if (
                len(lengths) > 2
                and any(tips[round(bar[tip])] == 1 for bar in loose)  # or they are tiles
                and sum(_is_shading(bar, pieces) for bar in loose[:20]) < len(loose[:20]) / 2
            ):
                return True
    return False


def _is_shading(box: Box, pieces: list[Piece]) -> bool:
    """Shading behind a line or a cell of text, which fills much of it."""
    return any(
        box[0] - 2 < piece.left
        and piece.right < box[2] + 2
        and box[1] < piece.middle < box[3]
        and (box[3] - box[1] < 1.5 * piece.size or not piece.is_number)
        for piece in pieces
    )


def is_struck(grid: Grid, pieces: list[Piece]) -> bool:
    """Rules run through the labels, or point at them as a legend's do."""
    rules, sample = grid.drawing.drawn, pieces[:40]
    struck = 0
    for piece in sample:
        level, reach = 0.2 * piece.size, 2 * piece.size
        near = rules[
            bisect_left(rules, (piece.middle - level,)) : bisect_left(
                rules, (piece.middle + level,)
            )
        ]
        struck += any(
            start - reach < piece.right and piece.left < end + reach for _, start, end in near
        )
    # A few are no proof: the text of a merged cell may be level with its neighbour's rule.
    return struck > max(2, 0.3 * len(sample))
