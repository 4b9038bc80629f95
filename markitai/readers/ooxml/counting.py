"""The labels of a word processor's numbered paragraphs."""

from collections.abc import Sequence
from typing import NamedTuple

from markitai.readers.ooxml.lists import CHECK_BOXES, UNMARKED, spell_number

LEVELS = 10


class Level(NamedTuple):
    system: str = "bullet"
    template: str = ""  # the characters 0 to 9 (not the digits) stand for each level's number
    start: int = 1
    all_digits: bool = False  # "legal" numbering, which spells outer levels in digits too
    restarted_by: int = LEVELS  # only levels above this one restart it
    indent: float = 0


class Counter:
    """The numbers that one list has reached."""

    def __init__(self) -> None:
        self._numbers: dict[int, int] = {}

    def restart(self, level: int, start: int) -> None:
        self._numbers[level] = start - 1

    def label(self, levels: Sequence[Level], level: int) -> str | None:
        """Count a paragraph. Its label is "" for a bullet and None for no marker at all."""
        if level >= len(levels):
            return ""
        own, numbers = levels[level], self._numbers
        numbers[level] = numbers.get(level, own.start - 1) + 1
        for deeper in [n for n in numbers if level < n < len(levels)]:
            if level < levels[deeper].restarted_by:
                del numbers[deeper]
        if own.system == "bullet":
            if own.template in CHECK_BOXES:
                return own.template
            return UNMARKED if own.template in (" ", "\uf020") else ""
        spelled = dict.fromkeys(range(LEVELS), "")
        for outer, shape in enumerate(levels[: level + 1]):
            number = numbers.setdefault(outer, shape.start)
            in_digits = own.all_digits and shape.system != "decimalZero"
            spelled[outer] = spell_number(number, "decimal" if in_digits else shape.system)
        label = " ".join(own.template.translate(spelled).split())
        if len(label) == 1 == len(own.template) and label == own.template:
            return ""  # a bullet, set as a number's fixed text
        return label or None
