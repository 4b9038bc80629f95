"""Which of a scan's straight marks can belong to a table."""

from markitai.layout.boxes import grown, holds_middle, overlap
from markitai.layout.page import Box
from markitai.ocr.reading import Reading, TextLine


def table_rules(reading: Reading, size: float) -> list[Box]:
    """Not the paper's edges, a frame around the page, lines to write on, or an illustration's."""
    page = grown((0, 0, reading.width, reading.height), -0.5 * size)
    rules = [
        rule
        for rule in reading.rules
        if holds_middle(page, rule)
        and not any(holds_middle(grown(box, size / 2), rule) for box in reading.illustrations)
    ]
    down = [rule for rule in rules if is_upright(rule)]
    walls = [wall for wall in down if wall[3] - wall[1] > 0.6 * reading.height]
    if all(_is_outside_text(wall, reading.lines) for wall in walls):
        frame = [wall for wall in walls if not _is_met(wall, rules, size)]
        rules = [rule for rule in rules if not any(_ends_at(rule, wall, size) for wall in frame)]
    return [
        rule
        for rule in rules
        if is_upright(rule)
        or not _follows_label(rule, reading.lines)
        or any(overlap(grown(rule, size / 3), wall) for wall in down)
    ]


def is_upright(rule: Box) -> bool:
    return rule[3] - rule[1] > rule[2] - rule[0]


def _is_outside_text(wall: Box, lines: list[TextLine]) -> bool:
    to_the_left = sum(line.words[0][0] < wall[0] for line in lines)
    return min(to_the_left, len(lines) - to_the_left) <= 0.1 * len(lines)


def _is_met(wall: Box, rules: list[Box], size: float) -> bool:
    """By a row's rule, anywhere but at its ends."""
    middle = wall[0] - size / 2, wall[1] + size, wall[2] + size / 2, wall[3] - size
    return any(overlap(middle, rule) for rule in rules if not is_upright(rule))


def _ends_at(rule: Box, wall: Box, size: float) -> bool:
    return overlap(grown(wall, size), rule) > 0


def _follows_label(rule: Box, lines: list[TextLine]) -> bool:
    return any(
        -0.4 < (rule[1] - line.words[0][3]) / line.size < 0.25
        and line.words[0][0] < rule[0] - line.size
        and rule[0] < line.words[-1][2] + 2.5 * line.size
        for line in lines
    )
