"""A `Reading` as a page for layout: in points, with even font sizes and a guess at bold."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import pairwise

from markitai.document import BOLD
from markitai.layout.page import Box, Figure, Line, Page, Run, Shape, Word
from markitai.ocr.reading import Reading, TextLine
from markitai.ocr.rules import is_upright, table_rules
from markitai.ocr.scripts import logical_order

_USUAL_BODY_POINTS = 10.5
_JOINED_GAP, _PARTED_GAP = 0.8, 1.6  # in font sizes
_BOLD_STROKE = 1.2  # against the body's
_TALL = re.compile(r"[^\Wacegijmnopqrstuvwxyz]")  # lines without such letters are harder to size
_TIGHT_BULLET = re.compile(r"^[•·●▪■◆◦○・]\s*(?=\S)")


def points_per_pixel(reading: Reading, dpi: float) -> float:
    """Trust a file's resolution only if it gives the text a usual size."""
    body = _commonest_size(reading.lines) if reading.lines else _USUAL_BODY_POINTS
    return 72 / dpi if 7 <= body * 72 / dpi <= 14 else _USUAL_BODY_POINTS / body


def typeset(
    reading: Reading, number: int, scale: float, origin: tuple[float, float] = (0, 0)
) -> Page:
    def placed(box: Box) -> Box:
        x, y = origin
        return x + box[0] * scale, y + box[1] * scale, x + box[2] * scale, y + box[3] * scale

    rules = table_rules(reading, _commonest_size(reading.lines)) if reading.lines else []
    uprights = sorted(filter(is_upright, rules))
    parts = [part for line in _joined(reading.lines) for part in _parted(line, uprights)]
    parts = _with_even_sizes(parts)
    body_size = _commonest_size(parts) if parts else 1
    body_stroke = _commonest_stroke([part for part in parts if part.size == body_size])
    lines = []
    words: list[Word] = []
    for part in parts:
        plain_stroke = body_stroke * (part.size / body_size) ** 0.7  # blur does not grow with size
        is_bold = part.stroke > _BOLD_STROKE * plain_stroke > 0 and len(part.text) > 2
        box, text = placed(part.box), _TIGHT_BULLET.sub("• ", logical_order(part.text))
        run = Run(box, text, round(part.size * scale * 2) / 2 or 0.5, BOLD if is_bold else 0)
        lines.append(Line(box, [run], text, upright=not part.sideways))
        words += [(*placed(word[:4]), logical_order(word[4])) for word in part.words]
    shapes = [Shape(placed(rule), stroked=True, is_rectangle=True) for rule in rules]
    width, height = reading.width * scale, reading.height * scale
    figures = [Figure(placed(box), None) for box in reading.illustrations]
    return Page(number, width, height, lines, words.copy, shapes, figures, ocr=True)


def _joined(lines: list[TextLine]) -> list[TextLine]:
    """In rows from the top. The detector often breaks a line at a wide space."""
    rows: list[list[TextLine]] = []
    level = 0.0
    for line in sorted(lines, key=_baseline):
        if rows and _baseline(line) - level < 0.4 * min(line.size, rows[-1][0].size):
            rows[-1].append(line)
        else:
            rows.append([line])
            level = _baseline(line)
    joined = []
    for row in rows:
        row.sort(key=lambda line: line.box[0])
        joined.append(row[0])
        for line in row[1:]:
            last = joined[-1]
            main = max(last, line, key=lambda piece: len(piece.text))
            gap = line.box[0] - last.box[2]
            is_drop_cap = last.size > 1.8 * line.size and len(last.text) == 1
            is_apart = last.sideways or line.sideways or is_drop_cap
            if is_apart or not -main.size < gap < _JOINED_GAP * main.size:
                joined.append(line)
            else:
                _, top, _, bottom = main.box
                words = [(w[0], top, w[2], bottom, w[4]) for w in last.words + line.words]
                joined[-1] = main._replace(words=words)
    return joined


def _baseline(line: TextLine) -> float:
    return line.words[0][3] - 0.2 * line.size


def _parted(line: TextLine, uprights: list[Box]) -> Iterator[TextLine]:
    """Split where the detector ran across a table's cells."""
    level, start = _baseline(line) - line.size / 3, 0
    for index, (before, after) in enumerate(pairwise(line.words), 1):
        low = bisect_left(uprights, before[2] - 2, key=lambda rule: rule[0])
        high = bisect_right(uprights, after[0] + 2, key=lambda rule: rule[0])
        is_ruled = any(rule[1] < level < rule[3] for rule in uprights[low:high])
        if is_ruled or after[0] - before[2] > _PARTED_GAP * line.size:
            yield line._replace(words=line.words[start:index])
            start = index
    yield line._replace(words=line.words[start:])


def _commonest_size(lines: list[TextLine]) -> float:
    """The size with the most text within a few percent of it."""
    ordered = sorted((line.size, len(line.text)) for line in lines)
    sizes = [size for size, _ in ordered]
    totals = [0]
    for _, length in ordered:
        totals.append(totals[-1] + length)
    windows = ((low, bisect_right(sizes, size * 1.1)) for low, size in enumerate(sizes))
    low, high = max(windows, key=lambda window: totals[window[1]] - totals[window[0]])
    return sizes[bisect_right(totals, (totals[low] + totals[high]) / 2) - 1]


def _commonest_stroke(lines: list[TextLine]) -> float:
    strokes = sorted(line.stroke for line in lines if line.stroke for _ in line.words)
    return strokes[len(strokes) * 2 // 5] if strokes else 0


def _with_even_sizes(lines: list[TextLine]) -> list[TextLine]:
    """Measured sizes scatter, the more so in short lines; layout expects a few exact ones."""
    even = list(lines)
    left = set(range(len(lines)))
    while left:
        size = _commonest_size([lines[index] for index in sorted(left)])
        for index in sorted(left):
            line = lines[index]
            tolerance = 1.11 if len(line.text) > 6 and _TALL.search(line.text) else 1.25
            if size / tolerance <= line.size <= size * tolerance:
                base = _baseline(line)
                top, bottom = base - 0.8 * size, base + 0.2 * size
                words = [(w[0], top, w[2], bottom, w[4]) for w in line.words]
                even[index] = line._replace(size=size, words=line.words if line.sideways else words)
                left.remove(index)
    return even
