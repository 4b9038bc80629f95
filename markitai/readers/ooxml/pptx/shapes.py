"""One slide's shapes as blocks, in reading order."""

from collections.abc import Iterator
from functools import cached_property, partial
from typing import NamedTuple

from markitai.document import Block, Cell, Code, Inline, Paragraph, Picture, plain_text, walk
from markitai.readers.ooxml.colours import TRANSPARENT, Palette
from markitai.readers.ooxml.graphics import Graphics, alt_text, plain_lines
from markitai.readers.ooxml.grids import grid_blocks
from markitai.readers.ooxml.names import (
    ALTERNATE_CONTENT,
    TRUE,
    A,
    P,
    R,
    attribute,
    child,
    children,
    chosen_branch,
    integer,
)
from markitai.readers.ooxml.package import Element
from markitai.readers.ooxml.pptx.templates import (
    FURNITURE,
    TITLES,
    Inheritance,
    Template,
    box_of,
    own_fill,
    placeholder_of,
    transform_of,
)
from markitai.readers.ooxml.slides import Box, reading_order
from markitai.readers.ooxml.text import TextReader, link_whole
from markitai.readers.ooxml.visibility import blends_in, warn_embedded, warn_invisible

_SHAPE, _GROUP, _PICTURE, _FRAME = P + "sp", P + "grpSp", P + "pic", P + "graphicFrame"
_NOTHING_INHERITED = Inheritance([], [], None)
_MOST_PAINTED = 500  # shapes; a drawing with more is taken to cover its slide
_MARGIN = 0.2  # of a slide's height
_SMALLEST_TITLE = 2400  # hundredths of a point
_LONGEST_TITLE = 150  # characters


class _Mapping(NamedTuple):
    """From the coordinates inside a group to those of the slide."""

    scale_x: float = 1
    scale_y: float = 1
    shift_x: float = 0
    shift_y: float = 0

    def place(self, box: Box) -> Box:
        x, y, dx, dy = self
        return Box(box.left * x + dx, box.top * y + dy, box.right * x + dx, box.bottom * y + dy)

    def into(self, group: Element) -> _Mapping:
        transform = transform_of(group)
        outer, inner = box_of(transform), box_of(transform, 2)
        if not outer or not inner or inner.right <= inner.left or inner.bottom <= inner.top:
            return self
        outer = self.place(outer)
        x = (outer.right - outer.left) / (inner.right - inner.left)
        y = (outer.bottom - outer.top) / (inner.bottom - inner.top)
        return _Mapping(x, y, outer.left - inner.left * x, outer.top - inner.top * y)


class SlideReader:
    def __init__(
        self, graphics: Graphics, part: str, root: Element, layout: Template, page: Box, number: int
    ) -> None:
        self.title: list[Inline] = []
        self.footers: list[Block] = []
        self._graphics, self._part, self._root = graphics, part, root
        self._layout, self._page, self._place = layout, page, f"slide {number}"
        roles = child(root, P + "clrMapOvr", A + "overrideClrMapping")
        master = layout.master or layout
        self._palette = (
            layout.palette if roles is None else Palette(graphics.package, master.part, roles)
        )
        self._text = TextReader(graphics.package, part, self._palette, self._place)
        self._logos: dict[object, str] = {}
        self._sizes: list[tuple[int, Box, list[Block]]] = []

    def body(self, logos: dict[object, str]) -> list[Block]:
        """`logos` is kept from slide to slide."""
        self._logos = logos
        tree = child(self._root, P + "cSld", P + "spTree")
        shapes = [] if tree is None else self._read_group(children(tree), _Mapping())
        blocks = [block for content in reading_order(shapes) for block in content]
        if not self.title and (line := self._title_line()):
            self.title = line.inlines
            return [block for block in blocks if block is not line]
        return blocks

    def fixed_text(self, template: Template) -> list[Block]:
        """Text that a layout or master draws on the slide, such as a confidentiality mark."""
        blocks: list[Block] = []
        for shape in () if template.root is None else template.root.iter(_SHAPE):
            is_fixed = not placeholder_of(shape) and next(shape.iter(A + "fld"), None) is None
            box = box_of(transform_of(shape))
            if is_fixed and box and box.overlaps(self._page) and plain_lines(shape):
                reader = TextReader(
                    self._graphics.package, template.part, self._palette, self._place
                )
                blends = partial(self._blends, shape=shape, inherited=_NOTHING_INHERITED, box=box)
                body = child(shape, P + "txBody")
                is_shown = attribute(child(shape, "*", P + "cNvPr"), "hidden") not in TRUE
                blocks += reader.blocks(body, (), blends) if is_shown and body is not None else []
        return blocks

    def notes(self) -> list[Block]:
        """Read a notes page, where anything but the picture of the slide is the speaker's."""
        blocks: list[Block] = []
        for shape in self._root.iter(_SHAPE, _FRAME):
            mark, body = placeholder_of(shape), child(shape, P + "txBody")
            if shape.tag == _FRAME and len(shape) and len(shape[0]):
                blocks += self._read_frame(shape)
            elif body is not None and not (mark and mark.kind in FURNITURE):
                blocks += self._text.blocks(body, (), lambda _: False)
        return blocks

    def _title_line(self) -> Paragraph | None:
        """With no title placeholder, the title is a short line at the top in the largest type."""
        if not self._sizes:
            return None
        size, box, blocks = max(self._sizes, key=lambda entry: (entry[0], -entry[1].top))
        line = blocks[0]
        is_title = (
            size >= _SMALLEST_TITLE
            and len(blocks) == 1
            and box.top <= min(other.top for _, other, _ in self._sizes) + self._page.bottom / 10
            and isinstance(line, Paragraph)
            and 3 < len(plain_text(line.inlines)) <= _LONGEST_TITLE
        )
        return line if is_title and isinstance(line, Paragraph) else None

    def _read_group(
        self, shapes: list[Element], mapping: _Mapping
    ) -> list[tuple[Box, list[Block]]]:
        found: list[tuple[Box, list[Block]]] = []
        for shape in shapes:
            tag = shape.tag
            if tag == ALTERNATE_CONTENT:
                found += self._read_group(chosen_branch(shape), mapping)
            elif tag not in (_SHAPE, _GROUP, _PICTURE, _FRAME) or not (
                len(shape) and len(shape[0])
            ):
                continue
            elif shape[0][0].get("hidden") in TRUE:
                self._leave_out(shape)
            elif tag != _GROUP:
                found += self._read_shape(shape, mapping)
            elif members := self._read_group(children(shape), mapping.into(shape)):
                lefts, tops, rights, bottoms = zip(*(box for box, _ in members), strict=True)
                around = Box(min(lefts), min(tops), max(rights), max(bottoms))
                found.append((around, [b for blocks in reading_order(members) for b in blocks]))
        return found

    def _leave_out(self, shape: Element) -> None:
        if plain_lines(shape):
            warn_invisible(self._graphics.package.context, self._place)

    def _read_shape(self, shape: Element, mapping: _Mapping) -> list[tuple[Box, list[Block]]]:
        has_text = shape.tag == _SHAPE and next(shape.iter(A + "t", "{*}oMath"), None) is not None
        if (
            shape.tag == _SHAPE
            and not has_text
            and child(shape, P + "spPr", A + "blipFill") is None
        ):
            return []
        mark = placeholder_of(shape)
        kind = mark.kind if mark else ""
        if kind in ("sldNum", "dt"):
            return []
        inherited = self._layout.inheritance(mark) if mark else _NOTHING_INHERITED
        own = box_of(transform_of(shape))
        box = mapping.place(own) if own else inherited.box or self._page
        # A title is moved off the slide on purpose, to name the slide for screen readers.
        if kind not in TITLES and not box.overlaps(self._page):
            self._leave_out(shape)
            return []
        if not has_text:
            blocks = self._read_frame(shape) if shape.tag == _FRAME else self._read_picture(shape)
            blocks = [block for block in blocks if not self._is_repeated_logo(block, box)]
            return [(box, blocks)] if blocks else []
        body = child(shape, P + "txBody")
        if body is None:
            return []
        blocks = self._text.blocks(
            body, inherited.list_styles, lambda ink: self._blends(ink, shape, inherited, box)
        )
        if kind in TITLES and not self.title:
            self.title = _one_line(blocks)
        elif kind in FURNITURE:
            self.footers += blocks
        elif blocks:
            self._sizes.append((self._text.largest_size, box, blocks))
            link_whole(blocks, self._click_address(shape))
            return [(box, blocks)]
        return []

    def _is_repeated_logo(self, block: Block, box: Box) -> bool:
        """A small picture that an earlier slide had in the same place, at the top or bottom."""
        picture = block.inlines[0] if isinstance(block, Paragraph) else None
        edge = self._page.bottom * _MARGIN
        if not isinstance(picture, Picture) or (
            box.bottom > edge and box.top < self._page.bottom - edge
        ):
            return False
        key = picture.path or picture.url, box
        return self._logos.setdefault(key, self._place) != self._place

    def _click_address(self, shape: Element) -> str | None:
        click = child(shape[0][0], A + "hlinkClick")
        return self._graphics.package.address(self._part, attribute(click, R + "id"))

    def _read_picture(self, shape: Element) -> list[Block]:
        blips, alt = list(shape.iter(A + "blip")), alt_text(shape[0][0])
        # PowerPoint for Mac stores a PDF first, and then a bitmap for everyone else.
        picture = self._graphics.picture(self._part, blips[-1], alt) if blips else None
        if not picture:
            return []
        picture.link = self._click_address(shape)
        return [Paragraph([picture])]

    def _read_frame(self, frame: Element) -> list[Block]:
        data = child(frame, A + "graphic", A + "graphicData")
        if data is None:
            return []
        if (table := child(data, A + "tbl")) is not None:
            return self._read_table(table)
        if data.get("uri", "").endswith("/ole"):
            if equation := self._graphics.equation(self._part, data):
                return [Paragraph([equation])]
            warn_embedded(self._graphics.package.context, self._place)
        return self._graphics.framed(self._part, data) or self._read_picture(frame)

    def _read_table(self, table: Element) -> list[Block]:
        rows = [list(row.iterchildren(A + "tc")) for row in table.iterchildren(A + "tr")]
        grid = [
            [self._read_cell(cell, len(rows) - y, len(row) - x) for x, cell in enumerate(row)]
            for y, row in enumerate(rows)
        ]
        return grid_blocks(grid)

    def _read_cell(self, cell: Element, rows_left: int, columns_left: int) -> str | Cell:
        body = child(cell, A + "txBody")
        if body is None or cell.get("hMerge") in TRUE or cell.get("vMerge") in TRUE:
            return ""

        def blends(ink: str) -> bool:
            fill = child(cell, A + "tcPr", A + "solidFill")
            return fill is not None and blends_in(ink, self._palette.fill(fill))

        blocks = self._text.blocks(body, (), blends)
        down = min(max(integer(cell.get("rowSpan")), 1), rows_left)
        across = min(max(integer(cell.get("gridSpan")), 1), columns_left)
        return Cell(blocks, down, across) if blocks else ""

    def _blends(self, ink: str, shape: Element, inherited: Inheritance, box: Box) -> bool:
        for holder in (shape, *reversed(inherited.shapes)):
            if (fill := own_fill(holder)) is not None:
                if (colour := self._palette.fill(fill)) != TRANSPARENT:
                    return blends_in(ink, colour)
                break
        if not blends_in(ink, self._background) or len(self._painted) > _MOST_PAINTED:
            return False
        return not any(
            painted.overlaps(box) and not blends_in(ink, colour)
            for painted, colour in self._painted
        )

    @cached_property
    def _background(self) -> str | None:
        return self._layout.background(self._root, self._palette)

    @cached_property
    def _painted(self) -> list[tuple[Box, str | None]]:
        """Everything that could lie behind some text, with its colour."""
        master = self._layout.master
        roots = (self._root, self._layout.root, master.root if master else None)
        trees = (child(root, P + "cSld", P + "spTree") for root in roots)
        return [
            area
            for tree in trees
            if tree is not None
            for area in self._paint(children(tree), _Mapping())
        ]

    def _paint(self, shapes: list[Element], mapping: _Mapping) -> Iterator[tuple[Box, str | None]]:
        for shape in shapes:
            if shape.tag == _GROUP:
                yield from self._paint(children(shape), mapping.into(shape))
            elif shape.tag == ALTERNATE_CONTENT:
                yield from self._paint(chosen_branch(shape), mapping)
            elif shape.tag in (_SHAPE, _PICTURE, _FRAME):
                fill, own = own_fill(shape), box_of(transform_of(shape))
                colour = None if fill is None or shape.tag != _SHAPE else self._palette.fill(fill)
                if shape.tag != _SHAPE or (fill is not None and colour != TRANSPARENT):
                    yield mapping.place(own) if own else self._page, colour


def _one_line(blocks: list[Block]) -> list[Inline]:
    line: list[Inline] = []
    for block in walk(blocks):
        if isinstance(block, Paragraph):
            line += [" ", *block.inlines] if line else block.inlines
        elif isinstance(block, Code):
            line += [" ", block.text] if line else [block.text]
    return line
