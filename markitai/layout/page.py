"""What layout works on: one upright page of positioned text, from a PDF or from OCR.

Coordinates are points, from the top left.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

from markitai.document import Picture, Table

type Box = tuple[float, float, float, float]  # left, top, right, bottom
type Word = tuple[float, float, float, float, str]


@dataclass(slots=True)
class Run:
    """Text in one font."""

    box: Box
    text: str
    size: float
    style: int = 0  # bits of `document.Span.style`; CODE means a monospaced font
    font: str = ""  # empty for OCR
    color: int = 0
    link: str | None = None


@dataclass(slots=True)
class Line:
    """Runs on one baseline with no wide gap; a table row is usually several lines."""

    box: Box
    runs: list[Run]
    text: str
    upright: bool = True  # false for an axis title, a margin stamp or a slanted watermark
    entered: bool = False  # typed into a form field or onto the page


@dataclass(slots=True)
class Shape:
    """The bounds of a drawn path: a rule, a filled area or a piece of a drawing."""

    box: Box
    stroked: bool
    is_rectangle: bool  # also true of a straight horizontal or vertical line
    color: int = 0


@dataclass(slots=True)
class Figure:
    box: Box
    picture: Picture | None  # None if it was not stored


@dataclass(slots=True)
class Comment:
    box: Box
    author: str
    text: str


@dataclass(slots=True)
class Page:
    number: int
    width: float
    height: float
    lines: list[Line]
    words: Callable[[], list[Word]]  # a function, because it costs time and only tables need it
    shapes: list[Shape] = field(default_factory=list)
    figures: list[Figure] = field(default_factory=list)
    ocr: bool = False  # the text came from pixels: sizes are estimates, and there are no fonts
    unreadable: bool = False  # it looks scanned, or its text is undecodable
    comments: list[Comment] = field(default_factory=list)
    headings: list[tuple[Box, int]] = field(default_factory=list)  # see `Piece.vote`


@dataclass(slots=True)
class FoundTable:
    box: Box
    table: Table
    columns: list[float]  # the edges, left to right
    lines: list[Line]  # the page's lines that it took
