"""The labels scattered over a chart or a diagram are kept together, apart from the prose."""

import re

from markitai.layout.boxes import area, bounds, grown, holds_middle
from markitai.layout.page import Box, Page
from markitai.layout.patterns import CAPTION, MARKER, SOURCE_NOTE
from markitai.layout.pieces import Piece
from markitai.layout.rows import Row, split_bands

_NUMBER = re.compile(r"[-−–+$€£(]*\d[\d.,/ :%-]*[%)kKMx]?")
_FEWEST_LABELS = 5
_LONGEST_LABEL = 40
_MOST_REGIONS = 60


def take_charts(page: Page, rows: list[Row]) -> tuple[list[Piece], list[Row]]:
    """One piece for each chart's labels, and the rows that are left."""
    if not page.figures and len(page.shapes) < 4:
        return [], rows
    prose = [row for row in rows if len(row.text) > _LONGEST_LABEL]
    if len(rows) - len(prose) < _FEWEST_LABELS:
        return [], rows
    size = sorted(row.look.size for row in prose or rows)[len(prose or rows) // 2]
    wrapped = _wrapped(rows)
    free = [row for row in rows if id(row) not in wrapped and _may_be_label(row, prose, size)]
    if len(free) < _FEWEST_LABELS:
        return [], rows
    pieces = []
    taken: set[int] = set()
    for region, strokes in _drawings(page, prose):
        labels = _labels_around(region, [row for row in free if id(row) not in taken])
        numbers = sum(bool(_NUMBER.fullmatch(row.text)) for row in labels)
        if len(labels) >= _FEWEST_LABELS and (numbers >= 3 or strokes >= 8):
            taken.update(map(id, labels))
            pieces.append(_piece(region, labels))
    return pieces, [row for row in rows if id(row) not in taken]


def _wrapped(rows: list[Row]) -> set[int]:
    """The ids of rows that are a narrow column of prose, as in a margin."""
    passages: list[list[Row]] = []
    for row in sorted(rows, key=lambda row: row.painted):
        last = passages[-1][-1] if passages else None
        if (
            last
            and len(last.text) > 20
            and abs(last.box[0] - row.box[0]) < 1
            and 0 < row.box[3] - last.box[3] < 1.5 * row.look.size
        ):
            passages[-1].append(row)
        else:
            passages.append([row])
    return {
        id(row)
        for passage in passages
        if sum([row.text[0].islower() for row in passage]) > 1
        for row in passage
    }


def _may_be_label(row: Row, prose: list[Row], prose_size: float) -> bool:
    text, (left, top, _, _), size = row.text, row.box, row.look.size
    if row.entered or CAPTION.match(text) or SOURCE_NOTE.match(text):
        return False
    if _NUMBER.fullmatch(text):
        return True
    if len(text) > _LONGEST_LABEL:
        return 2 * sum(map(str.isdigit, text)) > len(text)
    if size > 1.15 * prose_size or (MARKER.match(text) and text[0] not in "■□▪●"):
        return False
    ends_paragraph = any(
        -2 < top - other.box[3] < size and other.box[0] - 2 * size < left < other.box[2]
        for other in prose
        if other.look.size == size
    )
    return not ends_paragraph


def _drawings(page: Page, prose: list[Row]) -> list[tuple[Box, int]]:
    """Clusters of marks, each with its number of curves. Panels behind prose are no marks."""
    marks = [(shape.box, int(not shape.is_rectangle)) for shape in page.shapes]
    marks += [(figure.box, 0) for figure in page.figures]
    regions: list[tuple[Box, int]] = []
    for box, curves in marks:
        if regions and _encloses(regions[-1][0], box):  # as most strokes of a drawing are
            regions[-1] = regions[-1][0], regions[-1][1] + curves
            continue
        size = area(box)
        if size > 0.5 * page.width * page.height or box[2] - box[0] > 0.85 * page.width:
            continue
        if size > 1500 and sum(holds_middle(box, row.box) for row in prose) > 1:
            continue
        left, top, right, bottom = grown(box, 14)
        apart = []
        for region in regions:
            other = region[0]
            if other[0] < right and left < other[2] and other[1] < bottom and top < other[3]:
                box, curves = bounds((box, other)), curves + region[1]
            else:
                apart.append(region)
        regions = [*apart[-_MOST_REGIONS:], (box, curves)]
    return [
        (box, curves)
        for box, curves in sorted(regions, key=lambda region: -area(region[0]))
        if min(box[2] - box[0], box[3] - box[1]) > 25
        and sum(holds_middle(box, row.box) for row in prose) < 4
    ]


def _encloses(outer: Box, box: Box) -> bool:
    return outer[0] <= box[0] and outer[1] <= box[1] and box[2] <= outer[2] and box[3] <= outer[3]


def _labels_around(region: Box, rows: list[Row]) -> list[Row]:
    labels: list[Row] = []
    for _ in range(4):  # tick labels, then an axis title, then a legend
        left, top, right, bottom = region
        near: list[Row] = []
        far: list[Row] = []
        for row in rows:
            box, reach = row.box, 1.8 * row.look.size
            above = reach if _NUMBER.fullmatch(row.text) else 0
            is_near = (
                box[0] < right + reach
                and box[2] > left - reach
                and box[1] < bottom + reach
                and box[3] > top - above
            )
            (near if is_near else far).append(row)
        if not near:
            break
        labels += near
        region, rows = bounds([region, *(row.box for row in near)]), far
    return labels


def _piece(region: Box, labels: list[Row]) -> Piece:
    text = "\n".join(" ".join(row.text for row in band) for band in split_bands(labels))
    return Piece("labels", bounds([row.box for row in labels]), text, [text], rows=len(labels))
