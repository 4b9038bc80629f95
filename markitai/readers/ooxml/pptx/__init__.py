"""PowerPoint presentations, shows and templates."""

from functools import cached_property

from markitai.context import Context
from markitai.document import Aside, Block, Document, Paragraph, plain_text
from markitai.errors import damaged
from markitai.readers.ooxml.graphics import Graphics, plain_paragraphs
from markitai.readers.ooxml.names import FALSE, P, R, attribute, child, integer
from markitai.readers.ooxml.package import Element, Package
from markitai.readers.ooxml.pptx.shapes import SlideReader
from markitai.readers.ooxml.pptx.templates import Template
from markitai.readers.ooxml.slides import Box, slide_blocks
from markitai.source import Source

_UNKNOWN_SIZE = 2**40


def read(source: Source, context: Context) -> Document:
    with Package(source, context) as package:
        deck = _Deck(package)
        blocks: list[Block] = []
        for number in context.selected_pages(len(deck.slides)):
            context.tick()
            blocks += deck.slide(number)
        if deck.slides and not blocks:
            raise damaged(source.name, "none of its slides can be read")
        return Document(blocks, title=package.title() or deck.title, page_count=len(deck.slides))


class _Deck:
    def __init__(self, package: Package) -> None:
        self.title = ""
        self._package = package
        self._main = package.main_part("ppt/presentation.xml")
        root = package.xml(self._main)
        self.slides = [
            package.target(self._main, entry.get(R + "id")) for entry in root.iter(P + "sldId")
        ]
        size = child(root, P + "sldSz")
        width, height = (integer(attribute(size, side), _UNKNOWN_SIZE) for side in ("cx", "cy"))
        self._page = Box(0, 0, min(width, _UNKNOWN_SIZE), min(height, _UNKNOWN_SIZE))
        self._graphics = Graphics(package)
        self._templates: dict[str, Template] = {}
        self._drawn: set[Template] = set()
        self._logos: dict[object, str] = {}
        self._footers: set[str] = set()

    def slide(self, number: int) -> list[Block]:
        package, part = self._package, self.slides[number - 1]
        root = package.optional_xml(part)
        if part is None or root is None:
            package.context.warn("damaged_slide", "A damaged slide was left out", f"slide {number}")
            return []
        layout = self._layout(part)
        reader = SlideReader(self._graphics, part, root, layout, self._page, number)
        body = reader.body(self._logos)
        above: Element | None = root
        for template in (layout, layout.master):
            if not template or attribute(above, "showMasterSp") in FALSE:
                break
            if template not in self._drawn:
                self._drawn.add(template)
                reader.footers += reader.fixed_text(template)
            above = template.root
        body += self._new_footers(reader.footers) + self._comments(part)
        if number == 1:
            self.title = " ".join(plain_text(reader.title).split())
        notes: list[Block] = []
        for name in package.related(part, "notesSlide"):
            if (page := package.optional_xml(name)) is not None:
                notes += SlideReader(self._graphics, name, page, layout, self._page, number).notes()
        return slide_blocks(number, reader.title, body, notes, hidden=root.get("show") in FALSE)

    def _layout(self, slide: str) -> Template:
        package, templates = self._package, self._templates
        layout = next(iter(package.related(slide, "slideLayout")), "")
        if layout not in templates:
            master = next(iter(package.related(layout, "slideMaster")), "no master")
            if master not in templates:
                templates[master] = Template(package, master, None)
            templates[layout] = Template(package, layout, templates[master])
        return templates[layout]

    def _new_footers(self, footers: list[Block]) -> list[Block]:
        fresh: list[Block] = []
        for line in footers:
            if isinstance(line, Paragraph) and plain_text(line.inlines) not in self._footers:
                self._footers.add(plain_text(line.inlines))
                fresh.append(line)
        return fresh

    def _comments(self, slide: str) -> list[Block]:
        asides: list[Block] = []
        for root in map(self._package.optional_xml, self._package.related(slide, "comments")):
            for comment in () if root is None else root.iter("{*}cm", "{*}reply"):
                author = self._authors.get(comment.get("authorId"), "")
                asides.append(Aside("comment", _comment_text(comment), author))
        return asides

    @cached_property
    def _authors(self) -> dict[str | None, str]:
        lists = (
            self._package.related_xml(self._main, kind) for kind in ("commentAuthors", "authors")
        )
        return {
            author.get("id"): author.get("name", "")
            for authors in lists
            if authors is not None
            for author in authors
        }


def _comment_text(comment: Element) -> list[Block]:
    body = child(comment, "{*}txBody")
    return (
        [Paragraph([comment.findtext("{*}text", "")])] if body is None else plain_paragraphs(body)
    )
