"""Where the columns of a table part: at rules, and at white space that runs down the text."""

from bisect import bisect_left, bisect_right
from itertools import accumulate, pairwise

from markitai.document import CODE
from markitai.layout.tables.drawing import TOUCH, Rule
from markitai.layout.tables.pieces import MARKER, TYPED, Piece, TextRow

_MOST_HEADER_LINES = 6


def find_walls(rows: list[TextRow], down: list[Rule], left: float, right: float) -> list[float]:
    """The places of the upright rules inside a table."""
    walls: list[float] = []
    levels = [row[0].middle for row in rows]
    narrowest = max(TOUCH, 0.7 * rows[0][0].size)
    for at, start, end in down:
        beside_text = bisect_left(levels, start) < bisect_left(levels, end)
        if beside_text and (walls[-1] if walls else left) + narrowest < at < right - narrowest:
            walls.append(at)
    return walls


def find_columns(rows: list[TextRow], walls: list[float]) -> list[float]:
    """The inner edges of the columns. Sets the columns that each piece covers."""
    compartments: list[list[TextRow]] = [rows]
    if walls:
        compartments = [[] for _ in range(len(walls) + 1)]
        for row in rows:
            previous = -1
            for piece in row:
                index = bisect_left(walls, (piece.left + piece.right) / 2)
                if index != previous:
                    compartments[index].append([])
                    previous = index
                compartments[index][-1].append(piece)
    edges = list(walls)
    for compartment in compartments:
        edges += _gutters(compartment, walled=bool(walls))
    edges.sort()
    headed: set[int] = set()  # the columns that have a heading of their own so far
    for number, row in enumerate(rows):
        for piece in row:
            _place(piece, edges)
        if any(piece.last > piece.first and piece.words for piece in row):
            row[:] = [part for piece in row for part in _parted(piece, edges, headed)]
        in_header = number < _MOST_HEADER_LINES and not any(piece.is_number for piece in row)
        headed = {p.first for p in row if 0 < p.first == p.last and in_header and len(row) > 2}
        for before, after in pairwise(row):  # a long text gives way to its neighbour
            if before.last >= after.first:
                if before.first < after.first:
                    before.last = after.first - 1
                elif before.last < after.last:
                    after.first = before.last + 1
    return edges


def _place(piece: Piece, edges: list[float]) -> None:
    width = piece.right - piece.left
    slack = min(max(0.4 * piece.size, 0.15 * width), 1.5 * piece.size, width / 2)
    piece.first = bisect_left(edges, piece.left + slack)
    piece.last = max(piece.first, bisect_left(edges, piece.right - slack))


def _parted(piece: Piece, edges: list[float], headed: set[int]) -> list[Piece]:
    """The cells of a piece that is several, set so tightly that only the columns tell."""
    if piece.first == piece.last or not piece.words:
        return [piece]
    gaps = [after.left - before.right for before, after in pairwise(piece.words)]
    if len(piece.words) == piece.last - piece.first + 1 and (
        len(gaps) > 1 or piece.runs[0].style & (CODE | TYPED)
    ):
        inner = edges[piece.first : piece.last]
        if all(
            a.right <= edge <= b.left
            for (a, b), edge in zip(pairwise(piece.words), inner, strict=True)
        ):
            each = [piece.part([word]) for word in piece.words]
            for part in each:
                _place(part, edges)
            return each
    for index, (before, after) in enumerate(pairwise(piece.words), 1):
        reach = 0.6 * piece.size
        if not any(before.right - reach < edge < after.left + reach for edge in edges):
            continue
        parts = piece.part(piece.words[:index]), piece.part(piece.words[index:])
        stretched = gaps[index - 1] > max(0.33 * piece.size, 1.3 * min(gaps))
        continues = len(gaps) == 1 and {piece.first, piece.last} <= headed
        if stretched or continues or all(part.is_number for part in parts):
            for part in parts:
                _place(part, edges)
            if parts[0].last < parts[1].first:
                return [parts[0], *_parted(parts[1], edges, headed)]
    return [piece]


def _gutters(rows: list[TextRow], *, walled: bool) -> list[float]:
    """The fewest cuts that part the neighbours in each row while crossing little text."""
    gaps = [
        (before.right, after.left)
        for row in rows
        if len(row) > 1
        for before, after in pairwise(row)
        if before.right < after.left and not (walled and _is_item(before, after))
    ]
    least = max(3.0, 0.4 * len(rows)) if walled else 1
    if not walled:  # a wrapped heading has no line level with those of its neighbours
        gaps += [
            (before.right, after.left)
            for upper, lower in pairwise(rows[:3])
            if lower[0].middle - upper[0].middle < 0.8 * lower[0].size
            for before, after in pairwise(sorted(upper + lower, key=lambda piece: piece.left))
            if before.right + before.size < after.left and (before in upper) != (after in upper)
        ]
    if len(gaps) < least:
        return []
    places = _clearings(rows)
    cuts: list[float] = []
    while gaps and places:
        starts, ends = sorted(gap[0] for gap in gaps), sorted(gap[1] for gap in gaps)
        scored = [
            (parted - crossed, -crossed, width, at)
            for at, crossed, width in places
            if (parted := bisect_right(starts, at) - bisect_left(ends, at)) >= least
            and parted > crossed * (2 if walled else 1.2)
        ]
        if not scored:
            break
        cut = max(scored, key=lambda score: (score[0] + 2 * score[1], score[2]))[3]
        cuts.append(cut)
        gaps = [gap for gap in gaps if not gap[0] <= cut <= gap[1]]
    return cuts


def _is_item(before: Piece, after: Piece) -> bool:
    return MARKER.fullmatch(before.text) is not None and not after.is_number


def _clearings(rows: list[TextRow]) -> list[tuple[float, float, float]]:
    """Where less text crosses than to either side: the middle, how much crosses, the width."""
    events: list[tuple[float, int]] = []
    for number, row in enumerate(rows):
        # Headings above groups of columns, and above groups of rows, cross gutters by design.
        weight = 2 if number < 2 or (len(row) == 1 and number < len(rows) / 2) else 4
        for piece in row:
            events += (piece.left, weight), (piece.right, -weight)
    events.sort()
    depths = accumulate(change for _, change in events)
    stretches = [
        ((at + following) / 2, depth / 4, following - at)
        for ((at, _), (following, _)), depth in zip(pairwise(events), depths, strict=False)
        if following - at > 0.5
    ]
    return [
        b
        for a, b, c in zip(stretches, stretches[1:], stretches[2:], strict=False)
        if a[1] >= b[1] <= c[1]
    ]
