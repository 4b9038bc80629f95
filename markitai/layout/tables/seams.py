"""Where a region of aligned text parts into things that only stand side by side."""

from collections.abc import Iterator
from itertools import pairwise

from markitai.layout.boxes import bounds
from markitai.layout.page import Box, Line
from markitai.layout.tables.drawing import Rule
from markitai.layout.tables.lines import is_wordy, line_rows, lines_within, paragraphs
from markitai.layout.tables.pieces import NUMBER
from markitai.layout.tables.screening import share

_NEAR = 50  # how far above and below a region its neighbours are looked for


def seam_of(box: Box, lines: list[Line], captions: list[Line], across: list[Rule]) -> float | None:
    """The place of an upright cut that crosses none of the region's text."""
    near = [line for line in lines if box[1] - _NEAR < line.box[3] and line.box[1] < box[3] + _NEAR]
    inside = lines_within(near, box)
    columns = [
        *_page_columns(box, near),
        *_flowing_text(box, near, inside),
        *_past_rules(box, inside, across),
    ]
    seams = [right + 1 if left < box[0] + 20 else left - 1 for left, _, right, _ in columns]
    for row in line_rows([line for line in captions if box[1] - _NEAR < line.box[3] < box[3]]):
        seams += [second.box[0] - 1 for _, second in pairwise(row)]
    for seam in seams:
        parts = len({line.box[0] < seam for line in inside}) == 2
        if parts and not any(line.box[0] < seam < line.box[2] for line in inside):
            return seam
    return None


def _at_one_side(other: Box, box: Box) -> bool:
    beside = other[0] < box[2] and box[0] < other[2]
    return beside and (other[0] < box[0] + 20) != (other[2] > box[2] - 20)


def _page_columns(box: Box, near: list[Line]) -> Iterator[Box]:
    """Columns of prose that run on above or below the region."""
    _, top, _, bottom = box
    for line in near:
        start, upper, end, lower = line.box
        if (lower <= top or bottom <= upper) and is_wordy(line) and _at_one_side(line.box, box):
            column = [other for other in near if other.box[0] < end and start < other.box[2]]
            level = [other for other in column if top < other.box[3] and other.box[1] < bottom]
            extent = bounds(other.box for other in column)
            if extent[2] - extent[0] < 1.15 * (end - start) and share(map(is_wordy, level)) > 0.5:
                yield extent


def _past_rules(box: Box, inside: list[Line], across: list[Rule]) -> Iterator[Box]:
    """Running text beyond the ends of a table's rules."""
    left, top, right, bottom = box
    rules = [
        rule
        for rule in across
        if top - 5 < rule[0] < bottom + 5 and rule[1] < right and left < rule[2]
    ]
    if not rules:
        return
    start, end = min(rule[1] for rule in rules), max(rule[2] for rule in rules)
    for side in [a for a in inside if a.box[2] < start], [a for a in inside if a.box[0] > end]:
        if len(side) > 1 and share(a.text[0].islower() and " " in a.text for a in side) > 0.5:
            yield bounds(line.box for line in side)


def _flowing_text(box: Box, near: list[Line], inside: list[Line]) -> Iterator[Box]:
    """Paragraphs that pass several rows of figures, as no cell's text does."""
    for paragraph in paragraphs(near, lambda line: len(line.text) > 14 and " " in line.text):
        _, top, _, bottom = extent = bounds(line.box for line in paragraph)
        if not _at_one_side(extent, box) or share(a.text[0].islower() for a in paragraph) < 0.4:
            continue
        column = [a for a in inside if a.box[0] < extent[2] and extent[0] < a.box[2]]
        own = set(map(id, column))
        rows = line_rows(
            [a for a in inside if top < a.box[3] and a.box[1] < bottom and id(a) not in own]
        )
        if sum(len(row) > 1 and any(NUMBER.fullmatch(a.text) for a in row) for row in rows) > 2:
            yield bounds([extent, *(line.box for line in column)])
