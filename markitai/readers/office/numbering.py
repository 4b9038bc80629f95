"""What doc and RTF share of Word's lists."""

from collections.abc import Mapping
from typing import NamedTuple

from markitai.readers.ooxml.counting import Counter, Level

SYSTEMS = {
    1: "upperRoman", 2: "lowerRoman", 3: "upperLetter", 4: "lowerLetter", 5: "ordinal",
    6: "cardinalText", 7: "ordinalText", 9: "chicago", 10: "ideographDigital",
    11: "japaneseCounting", 12: "aiueo", 18: "decimalEnclosedCircle", 20: "aiueoFullWidth",
    22: "decimalZero", 23: "bullet", 24: "ganada", 25: "chosung", 28: "decimalEnclosedCircle",
    30: "ideographTraditional", 31: "ideographZodiac", 33: "taiwaneseCounting",
    35: "taiwaneseCounting", 37: "chineseCounting", 39: "chineseCounting", 46: "arabicAlpha",
    47: "hebrew2", 58: "russianLower", 59: "russianUpper", 255: "none",
}  # fmt: skip


class ListUse(NamedTuple):
    """Paragraphs name one of these, which may change some levels of a list."""

    identifier: int
    levels: list[Level]
    restarts: dict[int, int]  # each applies once

    def override(self, index: int, level: Level | None, start: int | None) -> None:
        if level:
            self.levels[index : index + 1] = [level]
        if start is not None and index < len(self.levels):
            self.restarts[index] = start
            self.levels[index] = self.levels[index]._replace(start=start)

    def label(self, counters: Mapping[int, Counter], level: int) -> str | None:
        """Count a paragraph. All uses of one list share its counter."""
        counter = counters[self.identifier]
        if level in self.restarts:
            counter.restart(level, self.restarts.pop(level))
        return counter.label(self.levels, level)
