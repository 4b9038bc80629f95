"""What is anchored in a Word file's text: notes, comments, shapes and pictures."""

from collections.abc import Iterator
from typing import NamedTuple

from markitai.readers.office import art
from markitai.readers.office.compound import u16, u32
from markitai.readers.office.doc import file as word
from markitai.readers.office.doc.file import Part, WordFile, counted_strings

_BEHIND_TEXT = 0x4000
_NAMED_PICTURE = 0x66
_OWN_FIRST_PAGE = 0x300A
_SEPARATOR_STORIES = 6  # the lines above notes, which come before the first header
_FOOTERS = (2, 3, 5)  # among each section's six stories


class Stretch(NamedTuple):
    start: int
    end: int


class Anchors:
    """All by the position of the character that stands for them."""

    def __init__(self, file: WordFile) -> None:
        self._file = file
        self.notes = {
            mark: text
            for marks, texts, story in (
                (Part.FOOTNOTE_MARKS, Part.FOOTNOTES, word.FOOTNOTES),
                (Part.ENDNOTE_MARKS, Part.ENDNOTES, word.ENDNOTES),
            )
            for mark, text in zip(
                file.plex(marks, 2)[0][:-1], self.stretches(texts, story), strict=False
            )
        }
        self.comments = dict(self._comments())
        starts, names = file.plex(Part.BOOKMARK_STARTS, 4)[0], file.strings(Part.BOOKMARK_NAMES)
        self.bookmarks = dict(zip(names, starts, strict=False))
        self.text_boxes = self.stretches(Part.TEXT_BOXES, word.TEXT_BOXES, 22)
        self.margin_text_boxes = self.stretches(Part.HEADER_TEXT_BOXES, word.HEADER_TEXT_BOXES, 22)
        self.shapes: dict[int, art.Shape] = {}
        self.has_backdrop = False  # something other than white paper may lie behind the text
        self._store: list[art.Record] = []
        self._read_shapes()
        self.unanchored = list(self._unanchored())

    def stretches(self, part: Part, story: int, entry_size: int = 0) -> list[Stretch]:
        first, last = self._file.story_starts[story : story + 2]
        bounds = [min(first + bound, last) for bound in self._file.plex(part, entry_size)[0]]
        return list(map(Stretch, bounds, bounds[1:], strict=False))

    def margins(self) -> Iterator[tuple[Stretch, bool]]:
        """Each header and footer that is shown, and whether it is a footer."""
        file, stretches = self._file, self.stretches(Part.HEADERS, word.HEADERS)
        if file.old:  # it lists only those that exist, so their kinds are not known
            yield from ((stretch, False) for stretch in stretches)
            return
        # Word keeps the text of a first or even page's header after that option is turned off.
        starts = (u32(entry, 2) for entry in file.plex(Part.SECTIONS, 12)[1])
        sections = (
            file.main[at + 2 : at + 2 + u16(file.main, at)]
            for at in starts
            if at + 2 < len(file.main)
        )
        has_first = any(file.parse(section).get(_OWN_FIRST_PAGE) for section in sections)
        has_even = bool(int.from_bytes(file.part(Part.SETTINGS)[:1]) & 1)
        shown = (has_even, True, has_even, True, has_first, has_first)
        for index, stretch in enumerate(stretches[_SEPARATOR_STORIES:]):
            if shown[index % 6]:
                yield stretch, index % 6 in _FOOTERS

    def _comments(self) -> Iterator[tuple[int, tuple[str, Stretch]]]:
        file = self._file
        authors = [] if file.old else list(counted_strings(file.part(Part.COMMENT_AUTHORS)))
        marks, entries = file.plex(Part.COMMENT_MARKS, 20 if file.old else 30)
        texts = self.stretches(Part.COMMENTS, word.COMMENTS)
        for mark, entry, text in zip(marks, entries, texts, strict=False):
            yield mark, ("".join(authors[u16(entry, 20) :][:1]) if authors else "", text)

    def _read_shapes(self) -> None:
        data = self._file.part(Part.DRAWINGS)
        group = art.record_at(data, 0)
        self._store = group.child(art.BLIP_STORE).children()
        by_id: dict[int, art.Shape] = {}
        drawing = group
        for _ in range(2):  # of the body and of the headers, each after a byte that says which
            drawing = art.record_at(data, drawing.end + 1) if drawing.kind else drawing
            by_id |= {shape.id: shape for shape in art.shapes(drawing)}
            page = art.Shape(drawing.child(art.SHAPE)).numbers
            self.has_backdrop |= page.get(art.FILL_COLOUR, 0xFFFFFF) != 0xFFFFFF
            self.has_backdrop |= bool(page.get(art.FILL_TYPE))
        for part, story in ((Part.SHAPES, word.MAIN), (Part.HEADER_SHAPES, word.HEADERS)):
            for position, entry in zip(*self._file.plex(part, 26), strict=False):
                self.has_backdrop |= bool(u16(entry, 20) & _BEHIND_TEXT)
                if shape := by_id.get(u32(entry)):
                    self.shapes[self._file.story_starts[story] + position] = shape

    def _unanchored(self) -> Iterator[Stretch]:
        """Text that is shown, though we cannot tell where."""
        file = self._file
        if file.old:
            for story in (word.TEXT_BOXES, word.ENDNOTES):
                yield Stretch(*file.story_starts[story : story + 2])
        shapes = (shape for top in self.shapes.values() for shape in top.flatten())
        placed = {shape.id for shape in shapes if shape.numbers.get(art.TEXT_ID)}
        # The last entry, and any marked as reusable, is what a removed box left behind.
        for stretch, entry in zip(
            self.text_boxes[:-1], file.plex(Part.TEXT_BOXES, 22)[1], strict=False
        ):
            if not u16(entry, 8) and u32(entry, 14) not in placed:
                yield stretch

    def shape_picture(self, shape: art.Shape) -> bytes:
        return art.stored_picture(self._store, shape.numbers.get(art.PICTURE, 0), self._file.main)

    def inline_picture(self, offset: int) -> tuple[bytes, str]:
        """Its file and its description."""
        data = self._file.data
        if offset + 70 > len(data):
            return b"", ""
        start = offset + u16(data, offset + 4)
        if u16(data, offset + 6) == _NAMED_PICTURE:
            start += 1 + int.from_bytes(data[start : start + 1])
        found = art.records(data, start, min(offset + u32(data, offset), len(data)))
        shape = art.Shape(next(found, art.NOTHING))
        return art.picture_bytes(next(found, art.NOTHING)), shape.text(art.DESCRIPTION)

    def form_value(self, offset: int) -> str:
        """The state of a check box or the choice of a drop-down list: [MS-DOC] 2.9.78."""
        data = self._file.data[offset + 68 : offset + 4096]
        if len(data) < 16 or u32(data) != 0xFFFFFFFF:
            return ""
        kind, choice = data[4] & 3, data[4] >> 2 & 31
        default_at = 14 + 2 * u16(data, 10)
        if choice == 25:
            choice = int.from_bytes(data[default_at : default_at + 1])
        if kind != 2:
            return "" if kind != 1 else "☒" if choice else "☐"
        choices = list(counted_strings(data[default_at:].partition(b"\xff\xff")[2][4:]))
        return "".join(choices[choice : choice + 1])
