"""How far a layout model's regions are followed.

The model knows better where unruled text starts and stops being a table. Rules know better where
a table ends at the sides, for the model often takes in the table or the prose next to it.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from markitai.layout.boxes import area, bounds, grown, overlap
from markitai.layout.page import Box, Line
from markitai.layout.tables.drawing import Rule
from markitai.layout.tables.lines import CAPTION, NOTE, TABLE_CAPTION, line_rows, lines_within
from markitai.layout.tables.seams import seam_of


class Proposal(NamedTuple):
    box: Box
    row_edges: Sequence[float] = ()  # where the model parts its rows, from the top


def row_edges_in(box: Box, proposals: Sequence[Proposal]) -> list[float]:
    """Those of the proposal for a region, between its own top and bottom."""
    for other, edges in proposals:
        if edges and overlap(box, other) > area(box) / 2:
            return [other[1], *edges, other[3]]
    return []


def trimmed(proposed: Sequence[Box], lines: list[Line], across: list[Rule]) -> Iterator[Box]:
    """The regions without their captions and notes, and parted from what stands beside them."""
    for box in proposed:
        captions = [line for line in lines if TABLE_CAPTION.match(line.text)]
        inside = lines_within(lines, grown(box, 1))
        seam = seam_of(box, lines, captions, across)
        sides = [inside]
        if seam is not None:
            sides = [[a for a in inside if (a.box[0] < seam) == left] for left in (True, False)]
        for side in sides:
            rows = line_rows(side)
            if rows and CAPTION.match(rows[0][0].text):
                del rows[0]
            while rows and len(rows[-1]) == 1 and NOTE.match(rows[-1][0].text):
                del rows[-1]
            kept = [line.box for row in rows for line in row]
            if len(kept) == len(inside):
                yield box
            elif len(kept) > len(rows):
                yield bounds(kept)


def with_proposed_rows(box: Box, proposed: Sequence[Box]) -> Box:
    """A ruled region with the rows that the model adds above and below it."""
    left, _, right, _ = box
    for other in proposed:
        if overlap(box, other) > area(box) / 2 and left - 20 < other[0] and other[2] < right + 20:
            return bounds([box, other])
    return box


def holds_several(box: Box, proposed: Sequence[Box], lines: list[Line]) -> bool:
    """Whether the model sees two tables in a region, with other text between them."""
    inside = sorted((b for b in proposed if overlap(b, box) > area(b) / 2), key=lambda b: b[1])
    if len(inside) < 2 or inside[0][3] >= inside[-1][1]:
        return False
    return bool(lines_within(lines, (box[0], inside[0][3], box[2], inside[1][1])))
