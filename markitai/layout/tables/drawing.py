"""A page's shapes, sorted into the rules that may bound cells and the marks of a chart."""

from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass
from itertools import groupby, pairwise
from operator import itemgetter

from markitai.layout.boxes import grown, holds_middle, overlap
from markitai.layout.page import Box, Page

type Rule = tuple[float, float, float]  # where it lies, then its start and end along itself

THIN = 3.6  # the thickest shape that is a rule and not an area
TOUCH = 3.0  # rules this close meet, or are the two strokes of a double rule
WHITE = 0xFFFFFF


@dataclass(slots=True)
class Drawing:
    across: list[Rule]  # top to bottom; the edges of shaded areas are among them
    down: list[Rule]  # left to right
    drawn: list[Rule]  # `across` without the edges of shading
    fills: list[Box]
    curves: list[Box]

    def within(self, box: Box) -> Drawing:
        """The part in a table's box, where a shaded cell or two is no reason for a new row."""
        left, top, right, bottom = grown(box, TOUCH)

        def level_rules(rules: list[Rule]) -> list[Rule]:
            near = rules[bisect_left(rules, (top,)) : bisect_left(rules, (bottom,))]
            return [rule for rule in near if rule[1] < box[2] and rule[2] > box[0]]

        across, drawn = level_rules(self.across), level_rules(self.drawn)
        if across != drawn:
            wide = [
                rule
                for _, level in groupby(across, key=itemgetter(0))
                for rules in (list(level),)
                if length(rules) > 0.5 * (right - left)
                for rule in rules
            ]
            across = joined(wide + drawn)
        return Drawing(
            across,
            [r for r in self.down if left <= r[0] <= right and r[1] < box[3] and r[2] > box[1]],
            drawn,
            [fill for fill in self.fills if overlap(fill, box)],
            [curve for curve in self.curves if overlap(curve, box)],
        )


def length(rules: list[Rule]) -> float:
    return sum(end - start for _, start, end in rules)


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
        elif width * height < backdrop and (shape.color != WHITE or _is_on_color(box, fills)):
            fills.append((box, shape.color))
    drawn = joined(across)
    across = joined(drawn + _shading_edges(fills)) if fills else drawn
    down += _gaps_between_tiles([box for box, _ in fills])
    return Drawing(across, joined(down), drawn, [box for box, _ in fills], curves)


def _gaps_between_tiles(fills: list[Box]) -> list[Rule]:
    """The paper that shows between shaded cells rules them as well as ink does."""
    tiles = sorted((round(top), round(bottom), left, right) for left, top, right, bottom in fills)
    gaps = [
        ((a[3] + b[2]) / 2, a[0] - 1.0, a[1] + 1.0)
        for a, b in pairwise(tiles)
        if a[:2] == b[:2] and 0.4 < b[2] - a[3] < 6 and min(a[3] - a[2], b[3] - b[2]) > 12
    ]
    # In a striped table such gaps break off at each unshaded row, and would cut it into pieces.
    tops = sorted({top for _, top, _ in gaps})
    return [
        gap for gap in joined(gaps) if bisect_left(tops, gap[2] - 2) - bisect_left(tops, gap[1]) > 2
    ]


def _is_on_color(box: Box, fills: list[tuple[Box, int]]) -> bool:
    """White shows only on something else: some producers rule a table with cells on black."""
    return any(color != WHITE and holds_middle(under, box) for under, color in fills[:20])


def joined(strokes: list[Rule]) -> list[Rule]:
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
