"""A Word file's stories as blocks."""

import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from typing import NamedTuple

from markitai.context import Context
from markitai.document import Aside, Block, Inline, Note, NoteRef, Paragraph, Span
from markitai.readers.office import art
from markitai.readers.office.doc import properties as sprm
from markitai.readers.office.doc.anchors import Anchors, Stretch
from markitai.readers.office.doc.file import WordFile
from markitai.readers.office.doc.lists import Lists
from markitai.readers.office.doc.looks import Look, look_of, shading
from markitai.readers.office.doc.properties import Properties
from markitai.readers.office.doc.styles import Styles
from markitai.readers.office.embedded import as_equation, object_blocks
from markitai.readers.office.flow import UNKNOWN, Entry, once_each
from markitai.readers.office.word_tables import CellShape, Story
from markitai.readers.ooxml.fields import Fields
from markitai.readers.ooxml.symbols import drawn_text, is_symbol_font
from markitai.readers.ooxml.visibility import WHITE, blends_in, warn_invisible

_PARAGRAPH_END = re.compile("[\r\x07\x0c]")
_PIECE = re.compile("[^\x00-\x08\x0a-\x1f]+|.", re.S)
_CELL_END, _PAGE_BREAK, _PICTURE, _NOTE, _COMMENT, _SHAPE = "\x07\x0c\x01\x02\x05\x08"
_FIELD_MARKS = {"\x13": "begin", "\x14": "separate", "\x15": "end"}
_CHARACTERS = {"\x0b": "\n", "\x0e": "\n", "\x1e": "-"}


@dataclass(slots=True)
class _Reading:
    """The state of one story."""

    paper: str
    in_margin: bool
    fields: Fields
    entry: Entry = field(default_factory=lambda: Entry([]))
    instructing: list[bool] = field(default_factory=list)  # of each open field
    link: str | None = None
    muted: bool = False  # inside an instruction, or a page number
    embedded: list[Block] = field(default_factory=list)  # to show in place of the next picture


class _Format(NamedTuple):
    """What a paragraph's properties come to. Most paragraphs share theirs with many others."""

    properties: Properties
    style: int
    heading: int
    table_depth: int
    ends_row: bool
    shading: str


class TextReader:
    def __init__(self, file: WordFile, context: Context) -> None:
        self.file, self.context = file, context
        self.styles, self.lists, self.anchors = Styles(file), Lists(file), Anchors(file)
        self.text = _with_note_marks(file.text, sorted(self.anchors.notes))
        self.notes: list[Block] = []
        self._look = cache(partial(look_of, file, self.styles))
        self._paragraph = cache(self._resolve_paragraph)
        self._read: set[Stretch] = set()  # linked boxes share a story, and none may hold itself
        self._has_invisible = False

    def read(self) -> list[Block]:
        paper = UNKNOWN if self.anchors.has_backdrop else WHITE
        body = self._story(Stretch(0, self.file.story_starts[1]), paper)
        for stretch in self.anchors.unanchored:
            body += self._story(stretch, UNKNOWN)
        headers: list[list[Block]] = []
        footers: list[list[Block]] = []
        for stretch, is_footer in self.anchors.margins():
            side = footers if is_footer else headers
            side.append(self._story(stretch, paper, in_margin=True))
        if self._has_invisible:
            warn_invisible(self.context)
        seen: set[str] = set()
        return [*once_each(headers, seen), *body, *once_each(footers, seen), *self.notes]

    def _resolve_paragraph(self, changes: bytes, later: bytes) -> _Format:
        own = self.file.with_overflow(self.file.parse(changes[2:]) | self.file.parse(later))
        style = sprm.number(own, sprm.STYLE, int.from_bytes(changes[:2], "little"))
        found = self.styles.get(style).paragraph | own
        return _Format(
            found,
            style,
            (min(sprm.number(found, sprm.OUTLINE_LEVEL, 9), 9) + 1) % 10,
            sprm.number(found, sprm.TABLE_DEPTH) or int(bool(found.get(sprm.IN_TABLE))),
            bool(found.get(sprm.ROW_END) or found.get(sprm.INNER_ROW_END)),
            shading(found, sprm.PARAGRAPH_SHADING, sprm.OLD_PARAGRAPH_SHADING),
        )

    def _paragraphs(self, stretch: Stretch) -> list[tuple[int, int, _Format]]:
        """Each one's start, the position of its mark, and its format."""
        start, end = stretch.start, min(stretch.end, len(self.text))
        marks = [match.start() for match in _PARAGRAPH_END.finditer(self.text, start, end)]
        if start < end and end - 1 not in marks[-1:]:
            marks.append(end)
        starts = [start, *(mark + 1 for mark in marks)]
        return [
            (first, mark, self._paragraph(*self.file.paragraph_changes(min(mark, end - 1))))
            for first, mark in zip(starts, marks, strict=False)
        ]

    def _story(self, stretch: Stretch, paper: str, *, in_margin: bool = False) -> list[Block]:
        if stretch in self._read:
            return []
        self._read.add(stretch)
        self.context.tick()
        story, reading = Story(), _Reading(paper, in_margin, Fields(drops_page_numbers=in_margin))
        paragraphs = self._paragraphs(stretch)
        for (start, mark, shape), shaded in zip(
            paragraphs, _in_shaded_row(paragraphs), strict=True
        ):
            ending = self.text[mark : mark + 1]
            found, style, heading, depth, ends_row, own_paper = shape
            if ends_row and depth:
                story.end_row(
                    depth,
                    _cell_shapes(found, old=self.file.old),
                    is_header=bool(found.get(sprm.HEADER_ROW)),
                )
                continue
            reading.paper = own_paper or (UNKNOWN if depth and shaded else paper)
            mark_is_gone = self._read_runs(start, mark, style, reading)
            ends_cell = ending == _CELL_END or (depth > 1 and found.get(sprm.INNER_CELL_END))
            runs_on = mark_is_gone or (ending == _PAGE_BREAK and not reading.entry.inlines)
            if runs_on and not ends_cell and mark < paragraphs[-1][1]:
                continue
            entry, reading.entry = reading.entry, Entry([])
            entry.lost_page_number = reading.fields.dropped_page_number
            reading.fields.dropped_page_number = False
            entry.label, entry.depth = self.lists.mark(found)
            entry.style, entry.anchor = self.styles.get(style).name, f"at-{start}"
            entry.heading = heading
            story.flow(depth or int(bool(ends_cell))).add(entry)
            if ends_cell:
                story.end_cell(depth)
        return story.finish(is_body=not stretch.start)

    def _read_runs(self, start: int, mark: int, style: int, reading: _Reading) -> bool:
        """True if the paragraph's mark is deleted or hidden, which joins it to the next."""
        gone = False
        for first, last, changes in self.file.runs(start, min(mark + 1, len(self.text))):
            look = self._look(style, changes)
            gone = look.deleted or bool(look.properties.get(sprm.VANISHED))
            if (text := self.text[first : min(last, mark)]).isprintable():
                if text:
                    self._add_text(text, look, reading)
                continue
            for match in _PIECE.finditer(text):
                piece = match[0]
                if piece[0] >= " " or piece[0] == "\t" or piece in _CHARACTERS:
                    self._add_text(_CHARACTERS.get(piece, piece), look, reading)
                elif piece in _FIELD_MARKS:
                    self._field_mark(piece, look, reading)
                elif not look.deleted:
                    self._anchored(piece, first + match.start(), look, reading)
        return gone

    def _add_text(self, text: str, look: Look, reading: _Reading) -> None:
        if look.deleted:
            return
        if self.file.old:
            text = self.file.recode(text, look.font)
        if reading.muted:
            reading.fields.instruct(text)
        elif look.invisible or (
            look.colour and blends_in(look.colour, look.background or reading.paper)
        ):
            self._has_invisible |= not text.isspace()
            if text.isspace() and not look.properties.get(sprm.VANISHED):
                reading.entry.inlines.append(Span(" "))
        else:
            if look.symbol and not text.strip("("):
                text = look.symbol * len(text)
            elif is_symbol_font(look.font.name):
                text = drawn_text(text, look.font.name)
            reading.entry.inlines.append(Span(text, look.style, reading.link))
            reading.entry.size = max(reading.entry.size, look.size)

    def _field_mark(self, mark: str, look: Look, reading: _Reading) -> None:
        kind, instructing = _FIELD_MARKS[mark], reading.instructing
        if kind == "begin":
            instructing.append(True)
        elif instructing:
            instructing[-1:] = [] if kind == "end" else [False]
        own_text = reading.fields.mark(kind)
        reading.muted = reading.fields.hides_text or instructing[-1:] == [True]
        reading.link = self._target(reading.fields.link or "")
        reading.embedded = []
        if look.deleted or look.invisible or reading.muted:
            return
        if own_text:
            reading.entry.inlines.append(Span(own_text, look.style, reading.link))
        if kind == "separate" and look.properties.get(sprm.OBJECT):
            stored = self.file.embedded(sprm.number(look.properties, sprm.DATA_OFFSET))
            reading.embedded = object_blocks(stored, self.context) if stored else []

    def _target(self, link: str) -> str | None:
        if not link.startswith("#"):
            return link or None
        if (position := self.anchors.bookmarks.get(link[1:])) is None:
            return None
        start = self.text.rfind("\r", 0, position) + 1
        return f"#at-{start + self.text.startswith(_PAGE_BREAK, start)}"

    def _anchored(self, mark: str, position: int, look: Look, reading: _Reading) -> None:
        anchors, entry = self.anchors, reading.entry
        offset = sprm.number(look.properties, sprm.DATA_OFFSET, -1)
        if mark == _COMMENT and position in anchors.comments:
            author, stretch = anchors.comments[position]
            if blocks := self._story(stretch, UNKNOWN):
                entry.attached.append(Aside("comment", blocks, author))
        elif mark == _PICTURE and look.properties.get(sprm.FORM_DATA):
            if offset >= 0 and not look.deleted:
                entry.inlines.append(Span(anchors.form_value(offset)))
        elif (reading.muted and mark != _SHAPE) or look.properties.get(sprm.VANISHED):
            return
        elif mark == _NOTE and position in anchors.notes:
            note = Note(str(len(self.notes) + 1), [])
            self.notes.append(note)
            note.blocks = self._story(anchors.notes[position], WHITE)
            entry.inlines.append(NoteRef(note.key))
        elif mark == _PICTURE and reading.embedded:
            if equation := as_equation(reading.embedded):
                entry.inlines.append(equation)
            else:
                entry.attached += reading.embedded
        elif mark == _PICTURE and offset >= 0 and not reading.in_margin:
            entry.inlines += self._picture(*anchors.inline_picture(offset), reading.link)
        elif mark == _SHAPE and position in anchors.shapes:
            entry.attached += self._shape(anchors.shapes[position], reading)

    def _picture(self, data: bytes, alt: str, link: str | None) -> list[Inline]:
        if picture := data and self.context.picture(data, alt):
            picture.link = link
            return [picture]
        return []

    def _shape(self, shape: art.Shape, reading: _Reading) -> Iterator[Block]:
        boxes = self.anchors.margin_text_boxes if reading.in_margin else self.anchors.text_boxes
        number = shape.numbers.get(art.TEXT_ID, 0) >> 16
        if shape.hidden:
            self._has_invisible |= bool(number)
            return
        if 0 < number <= len(boxes):
            yield from self._story(boxes[number - 1], UNKNOWN, in_margin=reading.in_margin)
        if word_art := shape.text(art.WORD_ART):
            yield Paragraph([word_art])
        data = b"" if reading.in_margin else self.anchors.shape_picture(shape)
        if pictures := self._picture(data, shape.text(art.DESCRIPTION), None):
            yield Paragraph(pictures)
        for member in shape.members:
            yield from self._shape(member, reading)


def _with_note_marks(text: str, positions: list[int]) -> str:
    """A note's mark may be any character that the author chose."""
    positions = [at for at in positions if text[at : at + 1] > " "]
    starts, ends = [0, *(at + 1 for at in positions)], [*positions, len(text)]
    return _NOTE.join(text[start:end] for start, end in zip(starts, ends, strict=True))


def _in_shaded_row(paragraphs: list[tuple[int, int, _Format]]) -> list[bool]:
    """A row's shading is stored at its end, after the text that it lies behind."""
    shaded, flags = False, []
    for _, _, shape in reversed(paragraphs):
        if shape.ends_row:
            found = shape.properties
            cells = (sprm.blob(found, code) for code in sprm.CELL_SHADINGS)
            painted = any(data.strip(b"\0\xff") for data in cells) or sprm.TABLE_STYLE in found
            shaded = painted or (shaded and not found.get(sprm.ROW_END))
        flags.append(shaded)
    return flags[::-1]


def _cell_shapes(row: Properties, *, old: bool) -> list[CellShape]:
    data = sprm.blob(row, sprm.CELLS)
    count = data[0] if data else 0
    if len(data) < 3 + 2 * count:
        return []
    edges = struct.unpack_from(f"<{count + 1}h", data, 1)
    flags = data[3 + 2 * count :: 10 if old else 20].ljust(count, b"\0")
    return [
        CellShape(
            left, right, bool(bits & 2) and (old or not bits & 1), not old and bits & 0x60 == 0x20
        )
        for left, right, bits in zip(edges, edges[1:], flags, strict=False)
    ]
