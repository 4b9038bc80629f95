"""Paragraphs, lists, tables and frames, which all three kinds of OpenDocument file are made of."""

import re
from collections import defaultdict
from collections.abc import Iterator
from urllib.parse import unquote

from markitai.context import Context
from markitai.document import (
    Aside,
    Block,
    Cell,
    Note,
    NoteRef,
    Paragraph,
    Picture,
    Span,
    walk_inlines,
)
from markitai.errors import limit_exceeded
from markitai.readers.office.flow import UNKNOWN, Bookmarks, Entry, Flow
from markitai.readers.office.odf import objects
from markitai.readers.office.odf.names import (
    CREATOR,
    DRAW,
    FO,
    HREF,
    OFFICE,
    PRESENTATION,
    STYLE,
    SVG,
    TABLE,
    TEXT,
    all_text,
    count,
    points,
)
from markitai.readers.office.odf.styles import Look, Styles
from markitai.readers.ooxml.counting import LEVELS, Counter
from markitai.readers.ooxml.grids import grid_blocks
from markitai.readers.ooxml.lists import Depth
from markitai.readers.ooxml.package import Element, Package
from markitai.readers.ooxml.symbols import drawn_text, is_symbol_font
from markitai.readers.ooxml.visibility import warn_invisible

P, H, STYLE_NAME = TEXT + "p", TEXT + "h", TEXT + "style-name"
CELLS = (TABLE + "table-cell", TABLE + "covered-table-cell")
_WHITE_SPACE = re.compile(r"[ \t\r\n]{2,}|[\t\r\n]")
_CHARACTERS = {TEXT + "tab": "\t", TEXT + "line-break": "\n"}
_UNSHOWN = {
    *(TEXT + name for name in ("tracked-changes", "number", "script")),
    *(TEXT + name for name in ("note-citation", "sequence-decls", "user-field-decls")),
    *(OFFICE + name for name in ("forms", "event-listeners", "binary-data")),
    *(SVG + "title", SVG + "desc", PRESENTATION + "notes"),
}
_PAGE_NUMBERS = (TEXT + "page-number", TEXT + "page-count")
_BOOKMARKS = (TEXT + "bookmark", TEXT + "bookmark-start")
_HIDDEN = "\0"  # in place of a style's name, once a field has hidden its paragraph
_LEAST_INDENT = 6  # points
_MOST_REPEATS = 1024
_BYTES_PER_CELL = 512  # what a repeated cell is charged against the limit on unpacking


class TextReader:
    def __init__(self, package: Package, styles: Styles, context: Context) -> None:
        self.package, self.styles, self.context = package, styles, context
        self.notes: list[Block] = []
        self.place: tuple[str, ...] = ()  # for warnings
        self.in_margin = False
        self.bookmarks = Bookmarks()
        self._counters: defaultdict[object, Counter] = defaultdict(Counter)
        self._latest_list: dict[str, object] = {}  # by style name, and by the list's own id
        self._warned: set[tuple[str, ...]] = set()

    def hide(self, text: str) -> None:
        if text.strip() and self.place not in self._warned:
            self._warned.add(self.place)
            warn_invisible(self.context, *self.place)

    def count_repeats(self, cells: int) -> None:
        """A few bytes can ask for billions of copies of a cell."""
        self.context.unpacked_bytes += cells * _BYTES_PER_CELL
        if self.context.unpacked_bytes > (limit := self.context.options.limits.max_unpacked_bytes):
            what = f"{self.package.source.name} repeats too many cells"
            raise limit_exceeded(what, "max_unpacked_bytes", limit)

    def blocks(self, parent: Element, look: Look) -> list[Block]:
        flow = Flow()
        self._fill(flow, parent, look)
        return flow.blocks

    def body(self, parent: Element, look: Look) -> list[Block]:
        flow = Flow()
        self._fill(flow, parent, look)
        return flow.as_body()

    def _fill(self, flow: Flow, parent: Element, look: Look) -> None:
        for element in parent:
            self._block(flow, element, look)

    def _block(self, flow: Flow, element: Element, look: Look) -> None:
        tag = str(element.tag)
        if tag in (P, H):
            entry = self.paragraph(element, look)
            if tag == H and element.get(TEXT + "is-list-header") != "true":
                entry.label = self._heading_label(element, entry.heading)
            if tag == H:  # how LibreOffice links to a heading that has no bookmark
                self.bookmarks.add(f"{entry.label or ''}{all_text(element)}|outline", entry)
            flow.add(entry)
        elif tag == TEXT + "list":
            self._list(flow, element, look, 0, "", None)
        elif tag == TEXT + "numbered-paragraph":
            style, level = element.get(STYLE_NAME, ""), count(element.get(TEXT + "level")) - 1
            self._item(flow, element, look, level, style, element.get(TEXT + "list-id", style))
        elif tag == TABLE + "table":
            flow.blocks += self.table(element, look)
        elif tag.startswith(DRAW):
            flow.blocks += self.shape(element, look)
        elif element.get(TEXT + "display") == "none":
            self.hide(all_text(element))
        elif tag.startswith(TEXT) and tag not in _UNSHOWN and not tag.endswith("-source"):
            look = self.styles.look(look, "section", element.get(STYLE_NAME))
            self._fill(flow, element, look)

    def paragraph(self, element: Element, look: Look) -> Entry:
        name = element.get(STYLE_NAME)
        style = self.styles.get("paragraph", name)
        entry = Entry([], style.name)
        if element.tag == H:
            entry.heading = count(element.get(TEXT + "outline-level")) or 1
        elif numbered := re.fullmatch(r"heading ([1-9])", style.name):
            entry.heading = int(numbered[1])
        if indent := style.properties.get(FO + "margin-left"):
            entry.depth = Depth(0, points(indent))
        self._inlines(element, self.styles.look(look, "paragraph", name), None, entry)
        if entry.style == _HIDDEN:
            self.hide(all_text(element))
            return Entry([])
        return entry

    def _heading_label(self, heading: Element, level: int) -> str | None:
        style = self.styles.get("paragraph", heading.get(STYLE_NAME))
        counter = self._counters["outline"]
        if heading.get(TEXT + "restart-numbering") == "true":
            counter.restart(level - 1, count(heading.get(TEXT + "start-value")))
        if style.properties.get(STYLE + "list-style-name") == "":
            return None
        return counter.label(self.styles.levels("outline-style", ""), level - 1) or None

    def _inlines(self, parent: Element, look: Look, link: str | None, entry: Entry) -> None:
        if parent.text:
            self._text(parent.text, look, link, entry)
        for element in parent:
            tag = str(element.tag)
            if tag == TEXT + "span":
                self._inlines(
                    element, self.styles.look(look, "text", element.get(STYLE_NAME)), link, entry
                )
            elif tag == TEXT + "s":
                entry.inlines.append(
                    Span(" " * min(count(element.get(TEXT + "c")), 80), look.style, link)
                )
            elif tag in _CHARACTERS:
                entry.inlines.append(Span(_CHARACTERS[tag], look.style, link))
            elif tag == TEXT + "a":
                self._inlines(element, look, address(element) or link, entry)
            elif tag == TEXT + "bookmark-ref":
                self._inlines(element, look, f"#{element.get(TEXT + 'ref-name')}", entry)
            elif tag in _BOOKMARKS:
                self.bookmarks.add(element.get(TEXT + "name", ""), entry)
            else:
                self._other_inline(element, tag, look, link, entry)
            if element.tail:
                self._text(element.tail, look, link, entry)

    def _other_inline(
        self, element: Element, tag: str, look: Look, link: str | None, entry: Entry
    ) -> None:
        if tag == OFFICE + "annotation":
            entry.attached += self.comment(element)
        elif self.in_margin and tag in _PAGE_NUMBERS:
            entry.lost_page_number = True
        elif tag in _UNSHOWN:
            pass
        elif tag == TEXT + "hidden-paragraph" and element.get(TEXT + "is-hidden") == "true":
            entry.style = _HIDDEN
        elif look.concealed or element.get(TEXT + "is-hidden") == "true":
            self.hide(all_text(element))
        elif tag == TEXT + "ruby-text":
            self._text(f"({all_text(element)})", look, link, entry)
        elif tag == TEXT + "note":
            note = Note(str(len(self.notes) + 1), [])
            self.notes.append(note)
            note.blocks = self.blocks(element, Look())
            entry.inlines.append(NoteRef(note.key))
        elif tag.startswith(DRAW):
            blocks = self.shape(element, look)
            is_inline = element.find(f".//{P}") is None and len(blocks) == 1
            if is_inline and isinstance(blocks[0], Paragraph):
                entry.inlines += blocks[0].inlines
            else:
                entry.attached += blocks
        elif element.get(TEXT + "display") != "none":
            self._inlines(element, look, link, entry)

    def _text(self, text: str, look: Look, link: str | None, entry: Entry) -> None:
        if look.invisible and not text.isspace():
            self.hide(text)
            return
        if look.font and is_symbol_font(look.font):
            text = drawn_text(text, look.font)
        if "  " in text or not text.isprintable():
            text = _WHITE_SPACE.sub(" ", text)
        entry.inlines.append(span := Span(text, look.style, link))
        if link:
            self.bookmarks.follow(span)
        if 2 * look.size > entry.size:
            entry.size = round(2 * look.size)

    def comment(self, annotation: Element) -> list[Block]:
        blocks = self.blocks(annotation, Look(paper=UNKNOWN))
        return [Aside("comment", blocks, annotation.findtext(CREATOR, ""))] if blocks else []

    def _list(
        self, flow: Flow, element: Element, look: Look, level: int, style: str, key: object
    ) -> None:
        style = element.get(STYLE_NAME) or style
        if not style and (first := next(element.iter(P, H), None)) is not None:
            properties = self.styles.get("paragraph", first.get(STYLE_NAME)).properties
            style = properties.get(STYLE + "list-style-name", "")
        if key is None:
            continues = element.get(TEXT + "continue-numbering") == "true"
            earlier = element.get(TEXT + "continue-list", style if continues else "")
            key = self._latest_list.get(earlier, element) if earlier else element
            identifier = element.get("{http://www.w3.org/XML/1998/namespace}id", "")
            self._latest_list[style] = self._latest_list[identifier] = key
        for item in element:
            self._item(flow, item, look, level, item.get(TEXT + "style-override", style), key)

    def _item(
        self, flow: Flow, item: Element, look: Look, level: int, style: str, key: object
    ) -> None:
        counter, levels = self._counters[key], self.styles.levels("list-style", style)
        level = min(max(level, 0), LEVELS - 1)
        if start := item.get(TEXT + "start-value"):
            counter.restart(level, count(start))
        is_marked, depth = item.tag != TEXT + "list-header", None
        for element in item:
            if element.tag == TEXT + "list":
                self._list(flow, element, look, level + 1, style, key)
            elif element.tag in (P, H):
                entry = self.paragraph(element, look)
                entry.label = counter.label(levels, level) if is_marked else None
                # On a slide each paragraph is a list of its own, and only its level counts.
                indent = entry.depth.indent or levels[level].indent
                if self.place or indent < _LEAST_INDENT:
                    entry.depth = Depth(level, 18 * (level + 1))
                else:
                    entry.depth = Depth(level, indent, key)
                if is_marked:
                    depth, is_marked = entry.depth, False
                entry.depth = depth or entry.depth
                flow.add(entry)
            else:
                self._block(flow, element, look)

    def table(self, table: Element, look: Look) -> list[Block]:
        look = self.styles.look(look, "table", table.get(TABLE + "style-name"))
        rows: list[list[str | Cell]] = []
        headers = 0
        for row, holder in table_rows(table):
            row_look = self.styles.look(look, "table-row", row.get(TABLE + "style-name"))
            cells: list[str | Cell] = []
            for cell in row.iterchildren(*CELLS):
                repeats = min(count(cell.get(TABLE + "number-columns-repeated")), _MOST_REPEATS)
                self.count_repeats(max(repeats - 1, 0))
                cells += [self._cell(cell, row_look)] * repeats
            repeats = min(count(row.get(TABLE + "number-rows-repeated")), _MOST_REPEATS)
            self.count_repeats(len(cells) * max(repeats - 1, 0))
            rows += [cells] * repeats
            headers += holder.tag == TABLE + "table-header-rows"
        return grid_blocks(rows, headers)

    def _cell(self, cell: Element, look: Look) -> str | Cell:
        if cell.tag != CELLS[0]:
            return ""
        look = self.styles.look(look, "table-cell", cell.get(TABLE + "style-name"))
        spans = (count(cell.get(f"{TABLE}number-{way}-spanned")) for way in ("rows", "columns"))
        blocks = self.blocks(cell, look)
        return Cell(blocks, *(min(span, _MOST_REPEATS) or 1 for span in spans)) if blocks else ""

    def shape(self, shape: Element, look: Look, link: str | None = None) -> list[Block]:
        """A frame, a drawn shape or a group of them."""
        if shape.get(DRAW + "display") == "none":
            self.hide(all_text(shape))
            return []
        if shape.tag in (DRAW + "g", DRAW + "a"):
            link = address(shape) or link
            members = (member for member in shape if str(member.tag).startswith(DRAW))
            return [block for member in members for block in self.shape(member, look, link)]
        return self.shape_content(shape, Look(paper=UNKNOWN), link)

    def shape_content(self, shape: Element, look: Look, link: str | None = None) -> list[Block]:
        look = self.styles.look(look, "presentation", shape.get(PRESENTATION + "style-name"))
        look = self.styles.look(look, "graphic", shape.get(DRAW + "style-name"))
        if (click := shape.find(f"{OFFICE}event-listeners/*[@{HREF}]")) is not None:
            link = address(click) or link
        blocks = (
            self._frame(shape, look) if shape.tag == DRAW + "frame" else self.blocks(shape, look)
        )
        for inline in walk_inlines(blocks) if link else ():
            if isinstance(inline, Span | Picture):
                inline.link = inline.link or link
        return blocks

    def _frame(self, shape: Element, look: Look) -> list[Block]:
        for version in shape:  # of one content, the best first
            blocks: list[Block] = []
            if version.tag == DRAW + "text-box":
                return self.blocks(version, look)
            if version.tag == TABLE + "table":
                return self.table(version, look._replace(paper=UNKNOWN))
            if version.tag == DRAW + "object":
                blocks = self._object(version)
            elif version.tag == DRAW + "object-ole":
                from markitai.readers.office.embedded import object_blocks

                stored = self.package.optional(objects.part_of(version)) or b""
                blocks = object_blocks(stored, self.context, *self.place)
            elif version.tag == DRAW + "image" and not self.in_margin:
                alt = shape.findtext(SVG + "desc") or shape.findtext(SVG + "title") or ""
                blocks = self._picture(version, alt) + self.blocks(version, look)
            if blocks:
                return blocks
        return []

    def _object(self, holder: Element) -> list[Block]:
        root = objects.object_root(holder, self.package)
        if root is None:
            return []
        if str(root.tag).endswith("}math"):
            return [Paragraph(objects.formula(root, self.context))]
        return objects.chart(root) if root.find(f"{OFFICE}body/{OFFICE}chart") is not None else []

    def _picture(self, image: Element, alt: str) -> list[Block]:
        if (url := image.get(HREF, "")).startswith(("http://", "https://")):
            return [Paragraph([Picture(url=url, alt=alt)])]
        data = self.package.optional(objects.part_of(image))
        # LibreOffice's previews of objects and tables, in a format of its own.
        if (
            not data
            or data.startswith(b"VCLMTF")
            or not (picture := self.context.picture(data, alt))
        ):
            return []
        return [Paragraph([picture])]


def address(link: Element) -> str | None:
    target = link.get(HREF, "")
    # A path is stored as seen from inside the package, which counts as a folder.
    return unquote(target) if target.startswith("#") else target.removeprefix("../") or None


def table_rows(holder: Element) -> Iterator[tuple[Element, Element]]:
    """Each row with the table or group that holds it."""
    for child in holder:
        if child.tag == TABLE + "table-row":
            yield child, holder
        elif str(child.tag).endswith(("-rows", "-row-group")):
            yield from table_rows(child)
