"""What surrounds a region, and the quick tests that spare most regions the cost of a grid."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from markitai.document import BOLD
from markitai.layout.page import Box, Line
from markitai.layout.tables.drawing import Drawing
from markitai.layout.tables.lines import (
    SPACED,
    TABLE_CAPTION,
    is_monospaced,
    is_parted,
    is_wordy,
    is_worksheet,
    line_rows,
)
from markitai.layout.tables.pieces import NUMBER

_PROMPT = re.compile(r"(?:R?>|>>>) (?:#|[\w.]+(?:\(| ?<-))")
_MATH_FONTS = ("CMMI", "CMSY", "CMEX", "Math", "MTMI", "MTSY", "MTEX", "Symbol")


@dataclass(slots=True)
class Setting:
    """What is known of a region besides its text and its rules."""

    caption: str
    pictures: list[Box]
    vouched: bool  # a layout model takes it for a table
    in_chart: bool
    at_top: bool  # of the page

    @property
    def captioned(self) -> bool:
        return TABLE_CAPTION.match(self.caption) is not None

    @property
    def announced(self) -> bool:
        return self.vouched or self.captioned


def share(flags: Iterable[object]) -> float:
    listed = list(map(bool, flags))
    return sum(listed) / len(listed) if listed else 0.0


def is_plainly_no_table(box: Box, lines: list[Line], drawing: Drawing, setting: Setting) -> bool:
    """True of listings, formulas, forms, boxed prose and terms with their definitions."""
    if setting.captioned:
        return False
    ruled = sum(end - start > (box[2] - box[0]) / 2 for _, start, end in drawing.across)
    if ruled < 5 and len(lines) > 30 and _is_running_text(lines):
        return True
    if ruled and drawing.down:
        return False
    if share(line.entered for line in lines) > 0.2:
        return True
    if ruled > 2 or (ruled > 1 and is_worksheet(line_rows(lines))):
        return False
    if share(is_monospaced([line]) for line in lines[:40]) > 0.85:
        return True
    if not ruled and any(_PROMPT.match(line.text) for line in lines[:60]):
        return True  # a console, in a font that does not say that it is monospaced
    rows = [row for row in line_rows(lines) if is_parted(row)]
    if not ruled and _are_formulas(lines, rows):
        return True
    return not setting.vouched and (len(rows) < 2 or (not ruled and _are_definitions(lines, rows)))


def _is_running_text(lines: list[Line]) -> bool:
    texts = [line.text for line in lines if len(line.text) > 3]
    return (
        share(len(text) > 25 for text in texts) > 0.75
        and share(text[0].islower() for text in texts) > 0.5
    )


def _are_formulas(lines: list[Line], rows: list[list[Line]]) -> bool:
    def has_math(line: Line) -> bool:
        return any(
            font in run.font and run.text not in ".,−" for run in line.runs for font in _MATH_FONTS
        )

    def is_equation(line: Line) -> bool:
        return "=" in line.text or (
            len(line.runs) > 2 and has_math(line) and not NUMBER.fullmatch(line.text)
        )

    return (
        share(any(map(is_equation, row)) for row in rows) > 0.6
        or share(map(has_math, lines[:40])) > 0.5
    )


def _are_definitions(lines: list[Line], rows: list[list[Line]]) -> bool:
    pairs = share(
        len(row) == 2 and not NUMBER.fullmatch(row[1].text) and not SPACED.search(row[1].text)
        for row in rows
    )
    brief = len(rows) > max(3, 0.4 * len(lines)) and share(map(is_wordy, lines)) < 0.15
    return pairs > 0.8 and not brief and not rows[0][-1].runs[0].style & BOLD
