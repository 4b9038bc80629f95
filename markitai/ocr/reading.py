"""What OCR makes of one picture. Coordinates are pixels of the upright, level picture."""

from typing import NamedTuple

from markitai.layout.page import Box, Word

ASCENT, DESCENT = 0.8, 0.2  # a word's box, in font sizes, as the PDF reader gives it


class TextLine(NamedTuple):
    words: list[Word]
    size: float  # of the font
    stroke: float  # width of a stem; 0 if unknown
    confidence: float
    sideways: bool = False  # it runs up or down the page, and is one word

    @property
    def text(self) -> str:
        return " ".join(word[4] for word in self.words)

    @property
    def baseline(self) -> float:
        return self.words[0][3] - DESCENT * self.size

    @property
    def box(self) -> Box:
        lefts, tops, rights, bottoms, _ = zip(*self.words, strict=True)
        return min(lefts), min(tops), max(rights), max(bottoms)


class Reading(NamedTuple):
    width: int
    height: int
    lines: list[TextLine]
    rules: list[Box]
    illustrations: list[Box]
    turns: int = 0  # quarter turns anticlockwise that set it upright
    skew: float = 0  # degrees anticlockwise that then set it level
    doubtful: bool = False  # much of it may be in a script that the recogniser lacks
