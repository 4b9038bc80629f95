"""What every slide format shares: the order in which shapes are read, and a slide's section."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from markitai.document import Aside, Block, Heading, Inline, PageStart, plain_text

_OVERLAP = 0.15  # of its size; frames are larger than their text and often touch
_MOST_CUTS = 24


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def overlaps(self, other: Box) -> bool:
        return (
            self.left <= other.right
            and other.left <= self.right
            and self.top <= other.bottom
            and other.top <= self.bottom
        )


type _Shape = tuple[Box, int]
_ACROSS, _DOWN = 0, 1


def slide_blocks(
    number: int, title: list[Inline], body: list[Block], notes: list[Block], *, hidden: bool = False
) -> list[Block]:
    heading: list[Inline] = title if plain_text(title).strip() else [f"Slide {number}"]
    blocks: list[Block] = [
        PageStart(number, "slide"),
        Heading(2, [*heading, " (hidden)"] if hidden else heading),
        *body,
    ]
    return [*blocks, Aside("notes", notes)] if notes else blocks


def reading_order[Content](shapes: Sequence[tuple[Box, Content]]) -> list[Content]:
    """Top to bottom, and column by column where shapes are set in columns."""
    ordered = _cut([(box, index) for index, (box, _) in enumerate(shapes)], _MOST_CUTS)
    return [shapes[index][1] for _, index in ordered]


def _cut(shapes: list[_Shape], cuts_left: int) -> list[_Shape]:
    if len(shapes) < 2:
        return shapes
    rows, columns = _split(shapes, _DOWN), _split(shapes, _ACROSS)
    if not cuts_left or len(rows) == len(columns) == 1:
        return sorted(shapes, key=lambda shape: (shape[0].top, shape[0].left))
    if len(columns) == 1:
        groups = _join_rows_in_columns(rows)
    else:
        groups = rows if len(rows) > 1 and _reads_across(rows, columns) else columns
    return [shape for group in groups for shape in _cut(group, cuts_left - 1)]


def _split(shapes: list[_Shape], axis: int) -> list[list[_Shape]]:
    groups: list[list[_Shape]] = []
    reach = 0.0
    for shape in sorted(shapes, key=lambda shape: _core(shape[0], axis)):
        start, end = _core(shape[0], axis)
        if not groups or start > reach:
            groups.append([])
            reach = end
        groups[-1].append(shape)
        reach = max(reach, end)
    return groups


def _core(box: Box, axis: int) -> tuple[float, float]:
    margin = (box[axis + 2] - box[axis]) * _OVERLAP
    return box[axis] + margin, box[axis + 2] - margin


def _extent(shapes: list[_Shape], axis: int) -> tuple[float, float]:
    return min(box[axis] for box, _ in shapes), max(box[axis + 2] for box, _ in shapes)


def _join_rows_in_columns(rows: list[list[_Shape]]) -> list[list[_Shape]]:
    """Between shapes that span the slide, rows that share a gutter are one set of columns."""
    groups = [rows[0]]
    for row in rows[1:]:
        above = groups[-1]
        if len(above) < 200 and len(_split(above, _ACROSS)) > 1 < len(_split(above + row, _ACROSS)):
            groups[-1] = above + row
        else:
            groups.append(row)
    return groups


def _reads_across(rows: list[list[_Shape]], columns: list[list[_Shape]]) -> bool:
    """Labels beside their descriptions, or a grid of like cards, rather than headed columns."""
    if sum(len(row) > 1 for row in rows) < 2:
        return False
    widths = [end - start for start, end in (_extent(column, _ACROSS) for column in columns)]
    if widths[0] < 0.55 * widths[1]:
        return True
    spans = [_extent(row, _DOWN) for row in rows]
    gaps = [below[0] - above[1] for above, below in pairwise(spans)]
    heights = [end - start for start, end in spans]
    gutter = _extent(columns[1], _ACROSS)[0] - _extent(columns[0], _ACROSS)[1]
    are_alike = max(heights) < 1.2 * min(heights) and len(set(map(len, rows))) == 1
    return are_alike and min(gaps) > max(gutter, 0.1 * heights[0])
