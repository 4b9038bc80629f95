"""Regions that only the alignment of their text marks out, and rows that continue a region."""

from collections.abc import Iterator
from itertools import pairwise

from markitai.document import BOLD
from markitai.layout.boxes import bounds, overlap
from markitai.layout.page import Box, Line
from markitai.layout.tables.cutting import Cutter
from markitai.layout.tables.drawing import Rule
from markitai.layout.tables.lines import (
    CAPTION,
    NOTE,
    SPACED,
    TABLE_CAPTION,
    caption_of,
    is_monospaced,
    is_parted,
    is_typed_rule,
    line_rows,
    paragraphs,
    size_of,
)
from markitai.layout.tables.pieces import NUMBER
from markitai.layout.tables.seams import seam_of

Row = list[Line]
_MOST_UNPARTED = 12  # rows of text in a row with one cell's lines only


def aligned_regions(
    lines: list[Line], across: list[Rule], taken: list[Box], cutter: Cutter
) -> Iterator[Box]:
    """Stretches of rows of text that are parted at the same places."""
    rows = line_rows(lines)
    parted = [row for row in rows if is_parted(row)]
    captions = [line for line in lines if TABLE_CAPTION.match(line.text)]
    announced = any(not any(caption_of(box, [line]) for box in taken) for line in captions)
    if len(parted) < 2 and not announced:
        return
    excluded: set[int] = set()
    if any(map(is_monospaced, parted)):
        excluded.update(id(line) for row in rows if is_monospaced(row) for line in row)
    if not announced and not _are_close([row for row in parted if id(row[0]) not in excluded]):
        return
    prose = _prose(lines, parted)
    excluded.update(id(line) for paragraph in prose for line in paragraph)
    kept = [line for line in lines if id(line) not in excluded]
    if announced:  # worth the cost of finding gaps within lines
        kept = cutter.split(kept)
    obstacles = [*map(_bounds, prose), *taken]

    def regions(rows: list[Row], neighbours: list[Line]) -> Iterator[Box]:
        for box in _regions(rows, obstacles, captions):
            seam = seam_of(box, neighbours, captions, across)
            if seam is None:
                yield box
                continue
            near = [line for row in rows for line in row if _is_near(line, box)]
            for left in True, False:
                side = line_rows([line for line in near if (line.box[0] < seam) == left])
                parts = regions(side, [a for a in neighbours if (a.box[0] < seam) == left])
                yield from (part for part in parts if overlap(part, box))

    yield from regions(line_rows(kept) if excluded or announced else rows, lines)


def _is_near(line: Line, box: Box) -> bool:
    """Near enough for the rows that a neighbour's text may have cut off from a region."""
    return box[1] - 100 < line.box[3] and line.box[1] < box[3] + 400


def _are_close(rows: list[Row]) -> bool:
    """Whether any of them are near enough, and enough, to be a table."""
    return any(
        c[0].box[1] - a[0].box[1] < 16 * size_of(a[0]) for a, c in zip(rows, rows[2:], strict=False)
    ) or any(_are_head_and_figures(*pair) for pair in pairwise(rows))


def _are_head_and_figures(head: Row, row: Row) -> bool:
    return (
        2 < len(row) <= len(head) + 1
        and row[0].box[1] - head[0].box[1] < 4 * size_of(row[0])
        and all(NUMBER.fullmatch(line.text) for line in row[1:])
    )


def _has_value(row: Row) -> bool:
    """Unlike a numbered heading."""
    return len(row) > 2 or not row[0].text[0].isdigit()


def _prose(lines: list[Line], parted: list[Row]) -> list[list[Line]]:
    """The paragraphs that are not the text of a cell."""
    companions = {id(line): len(row) for row in parted for line in row}
    found = list(paragraphs(lines))
    boxes = list(map(_bounds, found))

    def is_cell(paragraph: list[Line], box: Box) -> bool:
        if len(paragraph) > _MOST_UNPARTED or companions.keys().isdisjoint(map(id, paragraph)):
            return False
        if companions.get(id(paragraph[0]), 0) > companions.get(id(paragraph[-1]), 0):
            return True
        width = box[2] - box[0]
        has_twin = any(  # in the page's other column
            abs(other[2] - other[0] - width) < 0.1 * width and abs(other[0] - box[0]) > width
            for other in boxes
        )
        return not has_twin and any(
            line.box[0] < box[0] - 40 and line.box[2] > box[0] + 40 for line in lines
        )

    return [p for p, box in zip(found, boxes, strict=True) if not is_cell(p, box)]


def _bounds(lines: list[Line]) -> Box:
    return bounds([line.box for line in lines])


def _regions(rows: list[Row], obstacles: list[Box], captions: list[Line]) -> Iterator[Box]:
    start = floor = 0
    while start < len(rows):
        if not is_parted(rows[start]) or CAPTION.match(rows[start][0].text):
            start += 1
            continue
        end = start + 1 + _extent([rows[start]], rows[start + 1 :], obstacles, downward=True)
        parted = list(filter(is_parted, rows[start:end]))
        if len(parted) < 2 or not (
            len(parted) > 2
            or _are_head_and_figures(*parted)
            or (_has_value(parted[1]) and caption_of(_bounds([*parted[0], *parted[1]]), captions))
        ):
            start += 1
            continue
        start -= _extent(rows[start:end][::-1], rows[floor:start][::-1], obstacles, downward=False)
        start -= start > floor and is_typed_rule(rows[start - 1][0].text)
        end += end < len(rows) and is_typed_rule(rows[end][0].text)
        inside = [line for row in rows[start:end] for line in row]
        box = _bounds(inside)
        # Headings and short lines of a column of prose may stand beside the table.
        beside = [
            other
            for other in obstacles
            if overlap(other, box) and (other[0] < box[0] + 20) != (other[2] > box[2] - 20)
        ]
        apart = [
            line
            for line in inside
            if not any(line.box[0] < other[2] and other[0] < line.box[2] for other in beside)
        ]
        yield _bounds(apart) if len(apart) > 0.8 * len(inside) else box
        start = floor = end


def with_cells_beside(box: Box, inside: list[Line], lines: list[Line], across: list[Rule]) -> Box:
    """A ruled region with the columns that its rules leave out, such as a statement's labels."""
    left, top, right, bottom = box
    levels = [row[0].box[3] for row in line_rows(inside)]
    level = [line for line in lines if top < line.box[3] and line.box[1] < bottom]
    for side in (
        [line for line in level if line.box[2] < box[0]],
        [line for line in level if line.box[0] > box[2]],
    ):
        in_step = [line for line in side if any(abs(line.box[3] - at) < 1.5 for at in levels[:80])]
        if len(in_step) < max(3, 0.5 * len(levels[:80]), 0.7 * len(side[:80])) or any(
            paragraphs(side)
        ):
            continue
        start, _, end, _ = _bounds(side)
        has_own_rules = any(
            top - 30 < at < bottom + 30
            and a < start + 10
            and end - 10 < b
            and (b < box[0] or a > box[2])
            for at, a, b in across
        )
        if not has_own_rules:
            left, right = min(left, start), max(right, end)
    return left, top, right, bottom


def with_further_rows(box: Box, inside: list[Line], lines: list[Line]) -> Box:
    """A ruled region with the rows above and below it that keep to its columns."""
    left, top, right, bottom = box
    near = [line for line in lines if line.box[0] < right and line.box[2] > left]
    rows = line_rows(inside)
    above = line_rows([line for line in near if line.box[1] + line.box[3] < 2 * top])[::-1]
    below = line_rows([line for line in near if line.box[1] + line.box[3] > 2 * bottom])
    if count := _extent(rows, below, [], downward=True, frame=box):
        bottom = max(line.box[3] for line in below[count - 1])
    if count := _extent(rows[::-1], above, [], downward=False, frame=box):
        top = min(line.box[1] for line in above[count - 1])
    return left, top, right, bottom


def _extent(
    known: list[Row],
    further: list[Row],
    obstacles: list[Box],
    *,
    downward: bool,
    frame: Box | None = None,
) -> int:
    """How many of the further rows belong with the known ones, which end next to them."""
    parted = [row for row in known[-30:] if is_parted(row)][-6:]
    if not parted or not further:
        return 0
    left, _, right, _ = frame or _bounds([line for row in parted for line in row])
    previous = known[-1]
    size = size_of(previous[0])
    pitches = [abs(b[0].box[3] - a[0].box[3]) for a, b in pairwise(known[-9:])]
    accepted = 0
    for count, row in enumerate(further, 1):
        first = row[0]
        low, high = sorted((first.box[3], previous[0].box[3]))
        pitch, usual = high - low, max(pitches[-8:], default=2.4 * size)
        if frame and count == 1:  # past a rule, only what comes as close as the next row would
            limit = max(1.25 * usual + 0.3 * size, 2 * size)
        else:
            # A blank line may part a header from its columns, however widely they are spaced.
            heads_all = not downward and count == 1 and len(row) == len(previous) > 1
            limit = max(3.1 * size, (2.1 if heads_all else 1.3) * usual)
        if (
            pitch > min(limit, 6 * size)
            or count - accepted > _MOST_UNPARTED
            or CAPTION.match(first.text)
            or NOTE.match(first.text)
            or size_of(first) > 1.35 * size
            or (frame and (first.box[0] < left - size or row[-1].box[2] > right + size))
            or any(
                other[1] < high - size and other[3] > low and other[0] < left + size < other[2]
                for other in obstacles
            )
        ):
            break
        previous = row
        if is_typed_rule(first.text):
            continue
        crossed = _crossings(row, parted)
        if is_parted(row):
            may_span = not downward or count < 3 or len(row) > 2
            if crossed > (2 * len(row) if may_span else 0) or not _shares_gap(row, parted):
                break
            if downward and accepted > 2 and pitch > 1.6 * usual and _starts_anew(row, parted):
                break
            accepted = count
            parted = [*parted[-5:], row]
            if not frame:
                left, right = min(left, first.box[0]), max(right, row[-1].box[2])
        else:
            indented = first.box[0] > min(other[0].box[2] for other in parted)
            if crossed and not indented and row[-1].box[2] - first.box[0] > 0.6 * (right - left):
                break
            close = (
                pitch < max(1.5 * size, 1.1 * min(pitches[-3:], default=0))
                and count == accepted + 1
            )
            wraps = downward and not crossed and (first.text[0].islower() or pitch < 0.85 * usual)
            heads = indented and (not downward or not crossed) and first.box[0] < right
            if close and (heads or wraps) and not (frame and count == 1 and not heads):
                accepted = count
        pitches.append(pitch)
    return accepted


def _starts_anew(row: Row, parted: list[Row]) -> bool:
    """A bold row of words after a gap is the header of another table."""

    def heads(cells: Row) -> bool:
        return all(line.runs[0].style & BOLD and line.text[0].isalpha() for line in cells)

    return heads(row) and not heads(parted[-1])


def _crossings(row: Row, parted: list[Row]) -> int:
    """How many gaps the row's lines bridge, in most of the last parted rows."""
    solid = [line.box for line in row if not SPACED.search(line.text)]
    counts = sorted(
        sum(
            left < a.box[2] and b.box[0] < right
            for a, b in pairwise(other)
            for left, _, right, _ in solid
        )
        for other in parted[-3:]
    )
    return counts[len(counts) // 2]


def _shares_gap(row: Row, parted: list[Row]) -> bool:
    if len(row) == 1 or any(len(other) == 1 for other in parted):
        return True
    return any(
        a.box[2] < d.box[0] and c.box[2] < b.box[0]
        for other in reversed(parted)
        for a, b in pairwise(row)
        for c, d in pairwise(other)
    )
