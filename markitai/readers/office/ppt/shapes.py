"""One PowerPoint slide: its shapes, tables, notes and comments."""

import struct
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property

from markitai.context import Context
from markitai.document import Aside, Block, Cell, Paragraph
from markitai.readers.office import art
from markitai.readers.office.art import Shape
from markitai.readers.office.compound import u16, u32
from markitai.readers.office.embedded import object_blocks
from markitai.readers.office.flow import UNKNOWN
from markitai.readers.office.ppt.file import Deck, Page, extension, strings
from markitai.readers.office.ppt.formatting import Fields
from markitai.readers.office.ppt.text import ACTION, OTHER_TEXT, TITLES, Text, address
from markitai.readers.office.slide import Backdrop, Piece, grouped
from markitai.readers.ooxml.grids import grid_blocks
from markitai.readers.ooxml.slides import Box
from markitai.readers.ooxml.visibility import LARGEST_UNREADABLE, blends_in, warn_invisible

_SLIDE_HEAD, _SHOW_SETTINGS, _COLOURS = 0x03EF, 0x03F9, 0x07F0
_PLACEHOLDER, _NEWER_PLACEHOLDER, _OBJECT, _OUTLINE_TEXT = 0x0BC3, 0x0420, 0x0BC1, 0x0F9E
_NUMBERING, _COMMENT = 0x0FAC, 0x2EE0
_DATE, _SLIDE_NUMBER, _FOOTER, _HEADER = 7, 8, 9, 10
_MASTER_SHAPES, _MASTER_BACKGROUND = 1, 4  # what a slide takes from its master
_MASTER_SHAPE, _OPACITY = 0x301, 0x182
_TITLES = (13, 15, 17)
_MARGINS, _MARGIN_FLAGS, _OF_SLIDES, _OF_NOTES = 0x0FD9, 0x0FDA, 3, 4
_LINE = 20
_SAME_EDGE = 4  # master units, of which an inch has 576
_MOST_CELLS = 20_000


class SlideReader:
    def __init__(self, deck: Deck, page: Page, number: int, context: Context) -> None:
        self.deck, self.page, self.number, self.context = deck, page, number, context
        self.frame = Box(0, 0, *deck.size)
        self._head = _head(page)
        self._masters: list[Page] = []  # a title master, if any, then the main one
        while len(self._masters) < 2 and (master := deck.masters.get(u32(_head(page), 12))):
            self._masters.append(page := master)
        self._styles = deck.text_styles(self._masters[-1].record if self._masters else art.NOTHING)
        settings = self.page.record.child(_SHOW_SETTINGS).data
        self.is_hidden = len(settings) >= 12 and bool(u16(settings, 10) & 4)

    def pieces(self) -> list[Piece]:
        return [piece for shape, box in self._placed(self.page) for piece in self._read(shape, box)]

    def notes(self) -> list[Block]:
        return self._notes_text(in_margin=False)

    def margins(self) -> list[Block]:
        """Headers and footers that are settings rather than shapes, and those of the notes."""
        shared = {found.instance: found for found in self.deck.document.children(_MARGINS)}
        settings = self.page.record.children(_MARGINS) or [shared.get(_OF_SLIDES, art.NOTHING)]
        lines: list[Block] = [
            Paragraph([strings(found).get(kind, "")])
            for found in (*settings, shared.get(_OF_NOTES, art.NOTHING))
            for kind, shown in ((1, 0x10), (2, 0x20))
            if int.from_bytes(found.child(_MARGIN_FLAGS).data[2:3]) & shown
        ]
        return lines + self._notes_text(in_margin=True) + self._master_text()

    def _master_text(self) -> list[Block]:
        """What the master draws on the slide, such as a confidentiality mark."""
        if not self._masters or not u16(self._head, 20) & _MASTER_SHAPES:
            return []
        texts = (
            self._text(shape, self._masters[0], box)
            for shape, box in self._placed(self._masters[0])
            if not (_placeholder(shape) or shape.hidden) and box.overlaps(self.frame)
        )
        return [
            block for text, blocks in texts if text and text.kind == OTHER_TEXT for block in blocks
        ]

    def _notes_text(self, *, in_margin: bool) -> list[Block]:
        if not (page := self.deck.notes.get(u32(self._head, 16))):
            return []
        return [
            block
            for top in page.shapes
            for shape in top.flatten()
            if (kind := _placeholder(shape)) not in (_DATE, _SLIDE_NUMBER)
            and in_margin == (kind in (_FOOTER, _HEADER))
            for block in self._text(shape, page, None)[1]
        ]

    def comments(self) -> list[Block]:
        found = map(strings, extension(self.page.record, "___PPT10").children(_COMMENT))
        return [Aside("comment", [Paragraph([one.get(1, "")])], one.get(0, "")) for one in found]

    def _placed(self, page: Page) -> Iterator[tuple[Shape, Box]]:
        for shape in page.shapes:
            anchor = shape.part(art.ANCHOR).data
            if len(anchor) in (8, 16):
                top, left, right, bottom = struct.unpack(
                    "<4h" if len(anchor) == 8 else "<4i", anchor
                )
                yield shape, Box(left, top, right, bottom)
            else:
                yield shape, _rectangle(shape, art.CHILD_ANCHOR) or self.frame

    def _read(self, shape: Shape, box: Box) -> list[Piece]:
        kind = _placeholder(shape)
        if kind in (_DATE, _SLIDE_NUMBER):
            return []
        if shape.members and not shape.hidden:
            if shape.numbers.get(art.TABLE_FLAGS, 0) & 1 and (table := self._table(shape)):
                return [Piece(box, table)]
            return grouped(
                [piece for placed in _members(shape, box) for piece in self._read(*placed)]
            )
        text, blocks = self._text(shape, self.page, box)
        is_title = kind in _TITLES or bool(text and text.kind in TITLES)
        # A title is moved off the slide on purpose, to name the slide for screen readers.
        if shape.hidden or not (is_title or box.overlaps(self.frame)):
            if blocks or shape.members:
                self._warn_invisible()
            return []
        if word_art := shape.text(art.WORD_ART):
            blocks.append(Paragraph([word_art]))
        if not (blocks := self._picture(shape) + blocks):
            return []
        if kind in (_FOOTER, _HEADER):
            return [Piece(box, blocks, "footer")]
        return [
            Piece(box, blocks, "title" if is_title else "body", text.largest_size if text else 0)
        ]

    def _text(self, shape: Shape, page: Page, box: Box | None) -> tuple[Text | None, list[Block]]:
        """Without a box, only the shape's own fill is known to lie behind its text."""
        records = shape.part(art.CLIENT_TEXT).children()
        if not records:
            return None, []
        numbering = extension(shape.part(art.CLIENT_DATA), "___PPT9").child(_NUMBERING).data
        if records[0].kind == _OUTLINE_TEXT and (index := u32(records[0].data)) < len(page.outline):
            records = page.outline[index]
            numbering = self.deck.outline_numbering.get((page.identifier, index), numbering)

        def is_invisible(look: Fields) -> bool:
            hidden = 0 < look.get("size", 18) <= LARGEST_UNREADABLE
            if not hidden and look.get("colour", 0) >> 24 == 0xFE:  # as set, not from the scheme
                paper = self._fill(shape) or (self._backdrop.behind(box) if box else UNKNOWN)
                hidden = blends_in(_rgb(look["colour"]), paper)
            if hidden:
                self._warn_invisible()
            return hidden

        text = Text(records, self.deck, self.number)
        return text, text.blocks(self._styles, numbering, is_invisible, self._link(shape))

    def _warn_invisible(self) -> None:
        warn_invisible(self.context, f"slide {self.number}")

    def _link(self, shape: Shape) -> str | None:
        return address(shape.part(art.CLIENT_DATA).child(ACTION), self.deck)

    def _picture(self, shape: Shape) -> list[Block]:
        deck, reference = self.deck, shape.part(art.CLIENT_DATA).child(_OBJECT).data
        stored = deck.embedded(u32(reference)) if reference else b""
        if stored and (blocks := object_blocks(stored, self.context, f"slide {self.number}")):
            return blocks
        data = art.stored_picture(deck.store, shape.numbers.get(art.PICTURE, 0), deck.pictures)
        if not data or not (picture := self.context.picture(data, shape.text(art.DESCRIPTION))):
            return []
        picture.link = self._link(shape)
        return [Paragraph([picture])]

    def _table(self, group: Shape) -> list[Block]:
        """A table is a group of rectangles, and only their edges tell rows from columns."""
        boxes = (
            (_rectangle(one, art.CHILD_ANCHOR), one) for one in group.members if one.type != _LINE
        )
        cells = [
            (box, one)
            for box, one in boxes
            if box and box.right > box.left and box.bottom > box.top
        ]
        tops, lefts = (sorted({box[side] for box, _ in cells}) for side in (1, 0))
        if not 0 < len(tops) * len(lefts) <= _MOST_CELLS:
            return []
        grid: list[list[str | Cell]] = [[""] * len(lefts) for _ in tops]
        for box, shape in cells:
            row, column = bisect_left(tops, box.top), bisect_left(lefts, box.left)
            down = max(bisect_left(tops, box.bottom - _SAME_EDGE) - row, 1)
            across = max(bisect_left(lefts, box.right - _SAME_EDGE) - column, 1)
            if blocks := self._text(shape, self.page, None)[1]:
                grid[row][column] = Cell(blocks, down, across)
        return grid_blocks(grid)

    def _fill(self, shape: Shape) -> str:
        """Empty if the shape is not filled."""
        numbers = shape.numbers
        flags = numbers.get(art.FILL_FLAGS, 0)
        if art.PICTURE in numbers or (_MASTER_SHAPE in numbers and not flags & 0x100000):
            return UNKNOWN if art.PICTURE in numbers or self._master_is_filled(shape) else ""
        if shape.members or shape.type == _LINE or flags & 0x100010 == 0x100000:
            return ""
        colour = numbers.get(art.FILL_COLOUR, 0xFFFFFF)
        if numbers.get(art.FILL_TYPE) or _OPACITY in numbers or colour >> 24 not in (0, 2, 8):
            return UNKNOWN
        return (
            self._scheme[4 * (colour & 7) :][:3].hex() or UNKNOWN
            if colour >> 24 == 8
            else _rgb(colour)
        )

    def _master_is_filled(self, shape: Shape) -> bool:
        models = (one for master in self._masters for one in master.shapes)
        model = next((one for one in models if one.id == shape.numbers[_MASTER_SHAPE]), None)
        return not model or model.numbers.get(art.FILL_FLAGS, 0) & 0x100010 != 0x100000

    @cached_property
    def _scheme(self) -> bytes:
        pages = [*self._masters, self.page] if u16(self._head, 20) & 2 else [self.page]
        schemes = (found for page in pages for found in page.record.children(_COLOURS))
        return next((scheme.data for scheme in schemes if scheme.instance == 1), b"")

    @cached_property
    def _backdrop(self) -> Backdrop:
        pages = [self.page, *self._masters]
        owner = next(
            (page for page in pages if not u16(_head(page), 20) & _MASTER_BACKGROUND), pages[-1]
        )
        colour = self._fill(Shape(owner.drawing.child(art.SHAPE))) or UNKNOWN
        painted = [
            (box, fill)
            for page in pages[:2]
            for top, box in self._placed(page)
            for shape in top.flatten()
            if (fill := self._fill(shape))
        ]
        return Backdrop(colour, painted)


def _head(page: Page) -> bytes:
    return page.record.child(_SLIDE_HEAD).data.ljust(24, b"\0")


def _placeholder(shape: Shape) -> int:
    data = shape.part(art.CLIENT_DATA)
    return int.from_bytes(
        data.child(_PLACEHOLDER).data[4:5] or data.child(_NEWER_PLACEHOLDER).data[:1]
    )


def _rgb(colour: int) -> str:
    return colour.to_bytes(4, "little")[:3].hex()


def _rectangle(shape: Shape, kind: int) -> Box | None:
    data = shape.part(kind).data
    return Box(*struct.unpack("<4i", data)) if len(data) == 16 else None


def _members(group: Shape, box: Box) -> Iterator[tuple[Shape, Box]]:
    """A group has coordinates of its own."""
    space = _rectangle(group, art.GROUP_BOUNDS) or box
    x = (box.right - box.left) / (space.right - space.left or 1)
    y = (box.bottom - box.top) / (space.bottom - space.top or 1)
    dx, dy = box.left - space.left * x, box.top - space.top * y
    for member in group.members:
        left, top, right, bottom = _rectangle(member, art.CHILD_ANCHOR) or space
        yield member, Box(left * x + dx, top * y + dy, right * x + dx, bottom * y + dy)
