"""A page's shapes, sorted into the rules that may bound cells and the marks of a chart."""

from collections import defaultdict
from dataclasses import dataclass
from typing import TypeAlias

from markitai.layout.page import Box, Page

Rule: TypeAlias = tuple[float, float, float]  # where it lies, then its start and end along itself

THIN = 3.6  # the thickest shape that is a rule and not an area
TOUCH = 3.0  # rules this close meet, or are the two strokes of a double rule
WHITE = 0xFFFFFF


@dataclass(slots=True)
class Drawing:
    across: list[Rule]  # top to bottom; the edges of shaded rows are among them
    down: list[Rule]  # left to right
    fills: list[Box]
    curves: list[Box]

    def within(self, box: Box) -> "Drawing":
        left, top, right, bottom = box[0] - TOUCH, box[1] - TOUCH, box[2] + TOUCH, box[3] + TOUCH

        def inside(boxes: list[Box]) -> list[Box]:
            return [
                b
                for b in boxes
                if left <= (b[0] + b[2]) / 2 <= right
                and b[1] < box[3]
                and b[3] > box[1]
                and b[3] - b[1] < 2 * (bottom - top)
            ]

        return Drawing(
            [r for r in self.across if top <= r[0] <= bottom and r[1] < box[2] and r[2] > box[0]],
            [r for r in self.down if left <= r[0] <= right and r[1] < box[3] and r[2] > box[1]],
            inside(self.fills),
            inside(self.curves),
        )


def read_drawing(page: Page) -> Drawing:
    across: list[Rule] = []
    down: list[Rule] = []
    fills: list[tuple[Box, int]] = []
    curves: list[Box] = []
    backdrop = 0.6 * page.width * page.height
    for shape in page.shapes:
        left, top, right, bottom = box = shape.box
        width, height = right - left, bottom - top
        if height <= THIN and width >= height:
            across.append(((top + bottom) / 2, left, right))
        elif width <= THIN:
            down.append(((left + right) / 2, top, bottom))
        elif not shape.is_rectangle:
            curves.append(box)
        elif shape.stroked:
            across += (top, left, right), (bottom, left, right)
            down += (left, top, bottom), (right, top, bottom)
        elif shape.color != WHITE and width * height < backdrop:
            fills.append((box, shape.color))
    across = _joined(across)
    if fills:
        across = _joined(across + _shading_edges(fills))
    return Drawing(across, _joined(down), [box for box, _ in fills], curves)


def _joined(strokes: list[Rule]) -> list[Rule]:
    """Whole rules from their strokes: producers draw a border cell by cell, or dash by dash."""
    levels: list[list[Rule]] = []
    level = -1e9
    for stroke in sorted(strokes):
        if stroke[0] - level > TOUCH:
            level = stroke[0]
            levels.append([])
        levels[-1].append(stroke)
    rules = []
    for same in levels:
        at = (same[0][0] + same[-1][0]) / 2
        same.sort(key=lambda stroke: stroke[1])
        _, start, end = same[0]
        for _, next_start, next_end in same:
            if next_start > end + TOUCH:
                rules.append((at, start, end))
                start, end = next_start, next_end
            elif next_end > end:
                end = next_end
        rules.append((at, start, end))
    return [rule for rule in rules if rule[2] - rule[1] > 6]


def _shading_edges(fills: list[tuple[Box, int]]) -> list[Rule]:
    """The upper and lower edges of shaded areas, but not the seams within one colour.

    Word shades a cell, and then each line of text in it again.
    """
    colors: dict[int, list[Box]] = defaultdict(list)
    for box, color in fills:
        colors[color].append(box)
    edges: list[Rule] = []
    for boxes in colors.values():
        # Which boxes cover each strip of the page, to look just past an edge in constant time.
        strips: dict[int, list[Box]] = defaultdict(list)
        for box in boxes:
            for strip in range(max(0, int(box[1] // 8)), min(2000, int(box[3] // 8)) + 1):
                strips[strip].append(box)
        for left, top, right, bottom in boxes:
            if bottom - top < 6:
                continue
            middle = (left + right) / 2
            for edge, past in (top, top - 0.3), (bottom, bottom + 0.3):
                for other in strips.get(int(past // 8), [])[:200]:
                    if other[0] <= middle <= other[2] and other[1] <= past <= other[3]:
                        break
                else:
                    edges.append((edge, left, right))
    return edges
