"""A laid-out page: what travels from the work on one page to the work on the whole document."""

from dataclasses import dataclass, field, fields
from functools import lru_cache
from operator import attrgetter
from typing import Any, Literal, NamedTuple

from markitai.document import Aside, Inline, NoteRef, PageStart, Span
from markitai.layout.page import Box, FoundTable

type Kind = Literal[
    "text",
    "code",
    "table",
    "picture",
    "caption",
    "labels",  # the scattered words of a chart or a diagram
    "entry",  # a line of a table of contents or an index
    "note",  # small print at the foot of the page; a footnote if it has a marker
    "margin",  # below the notes
    "turned",  # set sideways or aslant
]
type CodeLine = tuple[float, float, str]  # left, top, text


class Look(NamedTuple):
    """The type that most of some text is set in."""

    size: float
    font: str
    color: int
    style: int  # the bits that all of the text has


shared_look = lru_cache(maxsize=512)(Look)  # equal looks are stored and pickled once
NO_LOOK = Look(0, "", 0, 0)


@dataclass(slots=True)
class Piece:
    kind: Kind
    box: Box
    text: str = ""
    inlines: list[Inline] = field(default_factory=list)
    look: Look = NO_LOOK
    rows: int = 1
    painted: tuple[int, int] | None = None  # the places of its first and last line in the file
    marker: str = ""  # of a list item or a footnote; still part of a list item's text
    hang: float = 0  # where the text starts, after any marker
    indent: float = 0  # how much further in than the rest its first row starts
    runs_on: bool = False  # its last row fills the column
    uniform: bool = True  # one font throughout
    underlined: bool = False
    level: int = 0  # as a heading
    vote: int = 0  # the heading level in the tags, or -1 if a layout model saw a heading
    anchor: str = ""
    code: list[CodeLine] | None = None
    table: FoundTable | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Piece, _values(self)  # a third of the time that pickling slots by name takes


_values = attrgetter(*(each.name for each in fields(Piece)))


@dataclass(slots=True)
class LaidPage:
    start: PageStart
    width: float
    height: float
    pieces: list[Piece]  # in reading order
    note_refs: list[NoteRef] = field(default_factory=list)  # the very objects in the pieces
    comments: list[Aside] = field(default_factory=list)
    inner_links: list[Span] = field(default_factory=list)  # likewise the very objects
    sample: bool = False  # not asked for, and read only to learn what repeats


class OutlineEntry(NamedTuple):
    level: int
    title: str
    page: int
