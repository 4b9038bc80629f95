"""The stacked parts of a formula are read in the order that they were set, as one line."""

from dataclasses import replace

from markitai.layout.page import Line
from markitai.layout.patterns import MATH_FONT

_SHORT = 24  # characters in a numerator, a denominator or a limit


def with_formulas_joined(lines: list[tuple[int, Line]]) -> list[tuple[int, Line]]:
    fonts = {run.font for _, line in lines for run in line.runs}
    math_fonts = set(filter(MATH_FONT.search, fonts))
    if not math_fonts:
        return lines
    joined: list[tuple[int, Line]] = []
    parts: list[Line] = []
    for place, line in lines:
        if parts and _goes_on(parts, line) and _has_math([*parts, line], math_fonts):
            parts.append(line)
            joined[-1] = place, _joined(parts)
        else:
            parts = [line]
            joined.append((place, line))
    return joined


def _has_math(lines: list[Line], math_fonts: set[str]) -> bool:
    return any(run.font in math_fonts for line in lines for run in line.runs)


def _goes_on(parts: list[Line], line: Line) -> bool:
    last = parts[-1]
    left, _, right, bottom = line.box
    size = max(last.runs[0].size, line.runs[0].size)
    is_stacked = len(last.text) <= 3 and len(line.text) < _SHORT
    if len(parts) > 60 or (left < parts[0].box[0] + size and not is_stacked):
        return False
    reach = max(part.box[2] for part in parts)
    if left > reach + 1.2 * size:
        return False
    drop = abs(bottom - last.box[3]) / size
    if drop < 1.05:
        return (
            left > last.box[2] - size
            or (len(line.text) < 2 * _SHORT and drop > 0.3)
            or len(last.text) < _SHORT
        )
    is_denominator = len(line.text) < _SHORT and right < reach + 2 * size
    return drop < 1.6 and is_denominator and (len(last.text) < _SHORT or drop > 1.3)


def _joined(parts: list[Line]) -> Line:
    runs = []
    for part in parts[:-1]:
        runs += [*part.runs[:-1], replace(part.runs[-1], text=part.runs[-1].text + " ")]
    _, top, _, bottom = max(parts, key=lambda part: len(part.text)).box
    box = min(part.box[0] for part in parts), top, max(part.box[2] for part in parts), bottom
    return Line(box, runs + parts[-1].runs, " ".join(part.text for part in parts))
