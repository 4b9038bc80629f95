"""Regions that only the alignment of their text marks out."""

import re
from collections.abc import Iterator
from itertools import pairwise

from markitai.document import CODE
from markitai.layout.page import Box, Line
from markitai.layout.tables.pieces import MARKER, NUMBER, bounds, is_typed_rule, size_of

CAPTION = re.compile(
    r"(?i:table|tab\.|tabelle|tableau|tabla|tabella|exhibit|figure|fig\.|chart|表|图|図)"
    r"\s*[A-Z]{0,2}[-.]?\s?[\dIVX]+(?![a-z]{2})"
)
_SPACED = re.compile(r"\S {3,}\S|\d +[-–−$]?[\d.,]+%? +[-–−$]?\d")
_LONG = 30  # characters in a line that may be running text


def line_rows(lines: list[Line]) -> list[list[Line]]:
    """Lines by baseline, each row from left to right."""
    rows: list[list[Line]] = []
    reach = -1e9
    for line in sorted(lines, key=lambda line: line.box[1] + line.box[3]):
        _, top, _, bottom = line.box
        if top + bottom > reach:
            reach = top + bottom + 0.8 * min(bottom - top, line.runs[0].size * 1.2)
            rows.append([line])
        else:
            rows[-1].append(line)
    for row in rows:
        if len(row) > 1:
            row.sort(key=lambda line: line.box[0])
    return rows


def _is_parted(row: list[Line]) -> bool:
    if len(row) == 1:
        return "  " in row[0].text and _SPACED.search(row[0].text) is not None
    if len(row) == 2 and MARKER.fullmatch(row[0].text):
        return NUMBER.fullmatch(row[1].text) is not None
    return any(b.box[0] - a.box[2] > 0.5 * a.runs[0].size for a, b in pairwise(row))


def _running_text(lines: list[Line]) -> list[list[Line]]:
    """Paragraphs: long lines of about one width, each written right below the last."""
    paragraphs = []
    run: list[Line] = []
    for line in lines:
        left, top, right, bottom = line.box
        if run:
            last_left, last_top, last_right, _ = run[-1].box
            height = bottom - top
            follows = (
                0.5 * height < top - last_top < 1.6 * height and abs(left - last_left) < 3 * height
            )
            if (
                follows
                and abs(right - last_right) < 0.2 * (right - left)
                and "   " not in line.text
            ):
                run.append(line)
                continue
            if len(run) > 2:
                paragraphs.append([*run, line] if follows and right < last_right else run)
        wordy = len(line.text) > _LONG or (len(line.text) > 14 and line.text[7] > "\u2e80")
        run = [line] if wordy and "   " not in line.text else []
    return [*paragraphs, run] if len(run) > 2 else paragraphs


def aligned_regions(lines: list[Line], taken: list[Box]) -> Iterator[Box]:
    """Stretches of three or more rows of text that are parted at the same places."""
    if sum(map(_is_parted, line_rows(lines))) < 3:
        return
    paragraphs = _running_text(lines)
    excluded = {id(line) for paragraph in paragraphs for line in paragraph}
    if not all(line.runs[0].style & CODE for line in lines[len(lines) // 8 :: 4]):
        excluded.update(
            id(line)
            for line in lines
            if all(run.style & CODE for run in line.runs) and "  " in line.text
        )
    obstacles = [*map(bounds, paragraphs), *taken]
    free = [line for line in lines if id(line) not in excluded]
    yield from _regions(free, obstacles)


def _regions(lines: list[Line], obstacles: list[Box]) -> Iterator[Box]:
    rows = line_rows(lines)
    start = floor = 0
    while start < len(rows):
        if not _is_parted(rows[start]) or CAPTION.match(rows[start][0].text):
            start += 1
            continue
        end = start + _extent(rows[start : start + 1], rows[start + 1 :], obstacles, 1) + 1
        if sum(map(_is_parted, rows[start:end])) < 3:
            start += 1
            continue
        start -= _extent(rows[start:end][::-1], rows[floor:start][::-1], obstacles, -1)
        inside = [line for row in rows[start:end] for line in row]
        box = bounds(inside)
        beside = [o for o in obstacles if _overlap(o, box) and o[2] - o[0] < box[2] - box[0]]
        outer = [o for o in beside if o[0] < box[0] + 20 or o[2] > box[2] - 20]
        if outer:  # headings and short lines of a column of prose stand beside the table
            apart = [
                line
                for line in inside
                if not any(line.box[0] < o[2] and o[0] < line.box[2] for o in outer)
            ]
            if len(apart) > 0.7 * len(inside):
                box = bounds(apart)
        yield box
        start = floor = end


def _overlap(a: Box, b: Box) -> bool:
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]


def grown(box: Box, inside: list[Line], lines: list[Line], drawn_width: bool = True) -> Box:
    """A ruled region with the rows above and below it that keep to its columns."""
    left, top, right, bottom = box
    near = [line for line in lines if line.box[0] < right and line.box[2] > left]
    rows = line_rows(inside)
    above = line_rows([line for line in near if line.box[1] + line.box[3] < 2 * top])[::-1]
    below = line_rows([line for line in near if line.box[1] + line.box[3] > 2 * bottom])
    if count := _extent(rows, below, [], 1, box):
        bottom = max(line.box[3] for line in below[count - 1])
    if count := _extent(rows[::-1], above, [], -1, box):
        top = min(line.box[1] for line in above[count - 1])
    return left, top, right, bottom


def _extent(
    known: list[list[Line]],
    further: list[list[Line]],
    obstacles: list[Box],
    direction: int,
    frame: Box | None = None,
) -> int:
    """How many of the further rows belong with the known ones, which end next to them."""
    parted = [row for row in known if _is_parted(row)][-6:]
    if not parted:
        return 0
    left, _, right, _ = frame or bounds([line for row in parted for line in row])
    previous = known[-1]
    size = size_of(previous[0])
    pitches = [abs(b[0].box[3] - a[0].box[3]) for a, b in pairwise(known[-8:])]
    accepted = 0
    for count, row in enumerate(further, 1):
        pitch = abs(row[0].box[3] - previous[0].box[3])
        usual = max(pitches[-8:], default=2 * size)
        low, high = sorted((row[0].box[3], previous[0].box[3]))
        limit = (
            1.25 * usual + 0.3 * size if frame and not accepted else max(2.9 * size, 1.3 * usual)
        )
        if (
            pitch > min(limit, 5 * size)
            or count - accepted > 7
            or CAPTION.match(row[0].text)
            or size_of(row[0]) > 1.35 * size
            or (frame and (row[0].box[0] < left - size or row[-1].box[2] > right + size))
            or any(
                o[1] < high - size and o[3] > low + size and o[0] < left + size < o[2]
                for o in obstacles
            )
        ):
            break
        if is_typed_rule(row[0].text):
            previous = row
            continue
        crossed = _crossings(row, parted)
        if _is_parted(row):
            heading = direction < 0 or count < 3 or len(row) > 2
            if crossed > (len(row) if heading else 0) or not _shares_gap(row, parted):
                break
            accepted = count
            parted = [*parted[-5:], row]
            if not frame:
                left, right = min(left, row[0].box[0]), max(right, row[-1].box[2])
        else:
            indented = row[0].box[0] > parted[-1][0].box[2]
            width = row[-1].box[2] - row[0].box[0]
            if crossed and width > 0.6 * (right - left) and not indented:
                break
            close = pitch < 1.45 * size and count == accepted + 1 and not frame
            wraps = row[0].text[0].islower() and direction > 0
            if (
                close
                and (indented or wraps)
                and (not crossed or direction < 0)
                and row[0].box[0] < right
            ):
                accepted = count
        pitches.append(pitch)
        previous = row
    return accepted


def _crossings(row: list[Line], parted: list[list[Line]]) -> int:
    """How many gaps the row's lines bridge, in most of the parted rows."""
    counts = sorted(
        sum(
            line.box[0] < a.box[2] and b.box[0] < line.box[2]
            for line in row
            if "  " not in line.text and not _SPACED.search(line.text)
            for a, b in pairwise(other)
        )
        for other in parted[-3:]
    )
    return counts[len(counts) // 2]


def _shares_gap(row: list[Line], parted: list[list[Line]]) -> bool:
    if len(row) == 1 or any(len(other) == 1 for other in parted):
        return True
    return any(
        a.box[2] < d.box[0] and c.box[2] < b.box[0]
        for other in parted[-3:]
        for a, b in pairwise(row)
        for c, d in pairwise(other)
    )
