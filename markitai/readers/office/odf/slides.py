"""An OpenDocument presentation."""

from collections.abc import Iterable

from markitai.document import Block, Paragraph
from markitai.readers.office.flow import UNKNOWN, once_each
from markitai.readers.office.odf.names import (
    DRAW,
    FO,
    OFFICE,
    PRESENTATION,
    STYLE,
    SVG,
    TEXT,
    all_text,
    lengths,
    points,
)
from markitai.readers.office.odf.styles import Look, Styles, background
from markitai.readers.office.odf.text import STYLE_NAME, TextReader, address
from markitai.readers.office.slide import Backdrop, Piece, arrange, grouped
from markitai.readers.ooxml.package import Element
from markitai.readers.ooxml.slides import Box, slide_blocks
from markitai.readers.ooxml.visibility import WHITE

_CLASS, _GROUPS = PRESENTATION + "class", (DRAW + "g", DRAW + "a")
_NOT_CONTENT, _FOOTERS = ("page-number", "date-time", "page"), ("header", "footer")
_SHOWS_MASTER = PRESENTATION + "background-objects-visible"
_UNBOUNDED = 1e6


def read_slides(body: Element, shared: Element, reader: TextReader) -> tuple[list[Block], int]:
    pages = body.findall(DRAW + "page")
    masters = {page.get(STYLE + "name"): page for page in shared.iter(STYLE + "master-page")}
    master_styles = Styles([shared])
    declarations = body.iterchildren(*(f"{PRESENTATION}{side}-decl" for side in _FOOTERS))
    declared = {one.get(PRESENTATION + "name"): one.text or "" for one in declarations}
    blocks: list[Block] = []
    seen: set[str] = set()
    on_masters: dict[Element, list[tuple[Box, str]]] = {}
    for number in reader.context.selected_pages(len(pages)):
        reader.context.tick()
        page, reader.place = pages[number - 1], (f"slide {number}",)
        master = masters.get(page.get(DRAW + "master-page-name"), page)
        if master not in on_masters:
            on_masters[master] = _painted(master, master_styles)
        slide = _Slide(page, master, master_styles, on_masters[master], reader)
        title, content, footers = arrange(slide.pieces(page), slide.frame)
        shown = (s for s in _FOOTERS if slide.settings.get(f"{PRESENTATION}display-{s}") != "false")
        used = (page.get(f"{PRESENTATION}use-{side}-name") for side in shown)
        footers += (Paragraph([declared[name]]) for name in used if name in declared)
        content += once_each([footers, slide.master_text()], seen)
        content += (
            block for note in page.iterchildren("{*}annotation") for block in reader.comment(note)
        )
        notes = [
            block
            for shape in page.iterfind(PRESENTATION + "notes/*")
            if shape.get(_CLASS) not in _NOT_CONTENT + _FOOTERS
            and not str(shape.tag).startswith(OFFICE)
            for block in reader.shape(shape, Look())
        ]
        hidden = slide.settings.get(PRESENTATION + "visibility") == "hidden"
        blocks += slide_blocks(number, title, content, notes, hidden=hidden)
    return blocks, len(pages)


class _Slide:
    def __init__(
        self,
        page: Element,
        master: Element,
        master_styles: Styles,
        on_master: list[tuple[Box, str]],
        reader: TextReader,
    ) -> None:
        self.reader = reader
        self._master, self._master_styles = None if master is page else master, master_styles
        self.settings = reader.styles.get("drawing-page", page.get(DRAW + "style-name")).properties
        layout = master_styles.get("page-layout", master.get(STYLE + "page-layout-name")).properties
        self.frame = Box(
            0,
            0,
            *(points(layout.get(f"{FO}page-{way}"), _UNBOUNDED) for way in ("width", "height")),
        )
        inherited = master_styles.get("drawing-page", master.get(DRAW + "style-name")).properties
        colour = background(self.settings) or background(inherited) or WHITE
        self.backdrop = Backdrop(colour, _painted(page, reader.styles) + on_master)

    def pieces(self, holder: Iterable[Element], link: str | None = None) -> list[Piece]:
        found: list[Piece] = []
        for shape in holder:
            kind = shape.get(_CLASS)
            if not str(shape.tag).startswith(DRAW) or kind in _NOT_CONTENT:
                continue
            box = _box(shape)
            if shape.get(DRAW + "display") == "none" or not (
                kind == "title" or box.overlaps(self.frame)
            ):
                self.reader.hide("".join(map(all_text, shape.iter(TEXT + "p"))))
            elif shape.tag in _GROUPS:
                found += grouped(self.pieces(shape, address(shape) or link))
            elif blocks := self.reader.shape_content(
                shape, Look(paper=self.backdrop.behind(box)), link
            ):
                if kind in _FOOTERS:
                    found.append(Piece(box, blocks, "footer"))
                else:
                    found.append(
                        Piece(
                            box, blocks, "title" if kind == "title" else "body", self._size(shape)
                        )
                    )
        return found

    def master_text(self) -> list[Block]:
        """What the master draws on the slide, such as a confidentiality mark."""
        if self._master is None or self.settings.get(_SHOWS_MASTER) == "false":
            return []
        reader, own_styles = self.reader, self.reader.styles
        reader.styles, reader.in_margin = self._master_styles, True
        pieces = self.pieces([shape for shape in self._master if not shape.get(_CLASS)])
        reader.styles, reader.in_margin = own_styles, False
        return [block for piece in pieces for block in piece.blocks]

    def _size(self, shape: Element) -> float:
        styles = self.reader.styles
        used = [styles.get("text", span.get(STYLE_NAME)) for span in shape.iter(TEXT + "span")]
        used += (styles.get("paragraph", line.get(STYLE_NAME)) for line in shape.iter(TEXT + "p"))
        return max(
            (points(style.properties.get(FO + "font-size"), 18) for style in used), default=0
        )


def _box(shape: Element) -> Box:
    left, top, width, height = (
        points(shape.get(SVG + name)) for name in ("x", "y", "width", "height")
    )
    transform = shape.get(DRAW + "transform", "")
    if len(shift := lengths(transform.partition("translate")[2])) >= 2:
        left, top = left + shift[0], top + shift[1]
        if "rotate" in transform:  # about its corner, so it may reach this far on any side
            reach = max(width, height)
            return Box(left - reach, top - reach, left + reach, top + reach)
    return Box(left, top, left + width, top + height)


def _painted(page: Element, styles: Styles) -> list[tuple[Box, str]]:
    painted = []
    for shape in page.iter(DRAW + "*"):
        style = styles.get("graphic", shape.get(DRAW + "style-name")).properties
        style = (
            style or styles.get("presentation", shape.get(PRESENTATION + "style-name")).properties
        )
        colour = UNKNOWN if shape.find(DRAW + "image") is not None else background(style)
        if colour and shape is not page:
            painted.append((_box(shape), colour))
    return painted
