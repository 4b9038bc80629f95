"""A run of paragraphs and tables: the body, a note, a comment, a header or a text box."""

from collections import Counter

from markitai.document import (
    BOLD,
    CODE,
    Block,
    Code,
    Heading,
    Inline,
    Paragraph,
    Quote,
    Span,
    plain_text,
)
from markitai.readers.ooxml.docx.parts import Parts
from markitai.readers.ooxml.docx.runs import Runs
from markitai.readers.ooxml.docx.styles import VANISHED, Format
from markitai.readers.ooxml.docx.tables import Tables
from markitai.readers.ooxml.lists import Depth, ListBuilder
from markitai.readers.ooxml.names import ALTERNATE_CONTENT, M, R, W, children, chosen_branch
from markitai.readers.ooxml.package import Element
from markitai.readers.ooxml.prose import is_only_page_label
from markitai.readers.ooxml.typed import add_code_line, without_typed_bullet

_PARAGRAPH, _PARAGRAPH_PROPERTIES, _TABLE = W + "p", W + "pPr", W + "tbl"
_PASSED_OVER = {W + name for name in ("sectPr", "sdtPr", "sdtEndPr", "del", "moveFrom")}
_INLINE = {W + "r", M + "oMath", M + "oMathPara"}  # some producers leave out the paragraph
_LONGEST_HEADING = 400  # characters; past this, body text was given a heading's style
_LONGEST_CODE_LINE = 160  # characters; a longer one is prose in a typewriter font


class Story:
    def __init__(self, parts: Parts, part: str, *, in_margin: bool = False) -> None:
        self.bold_lines: list[tuple[int, Paragraph]] = []  # bold lines, with their sizes
        self.sizes: Counter[int] = Counter()  # of the other plain paragraphs
        self._parts, self._part, self._in_margin = parts, part, in_margin
        self._styles = parts.styles
        self._runs = Runs(parts, part, self._read_inner, in_margin=in_margin)
        self._joining: list[Inline] = []  # text that runs on into the next paragraph
        self._tables = Tables(parts.styles, self._read_cell)
        self._table_depth = 0

    def read(self, elements: list[Element], background: str = "") -> list[Block]:
        blocks: list[Block] = []
        self._read_into(elements, background, blocks, ListBuilder(blocks))
        if self._joining:
            self._stop_joining(blocks)
        return blocks

    def _read_cell(self, content: list[Element], background: str) -> list[Block]:
        if len(content) != 1 or content[0].tag != _PARAGRAPH:
            return self.read(content, background)
        blocks: list[Block] = []  # most cells hold one paragraph, and long tables have many
        self._read_paragraph(children(content[0]), background, blocks, ListBuilder(blocks))
        if self._joining:
            self._stop_joining(blocks)
        return blocks

    def _stop_joining(self, blocks: list[Block]) -> None:
        if not _is_blank(self._joining):
            blocks.append(Paragraph(self._joining))
        self._joining = []

    def unanchored_comments(self) -> list[Block]:
        self._runs.comments = []
        for key in list(self._parts.notes("comment")[1]):
            self._runs.comment(key)
        return self._runs.comments

    def _read_inner(self, part: str, container: Element, background: str) -> list[Block]:
        return Story(self._parts, part, in_margin=self._in_margin).read(
            children(container), background
        )

    def _read_into(
        self, elements: list[Element], background: str, blocks: list[Block], lists: ListBuilder
    ) -> None:
        runs = self._runs
        for element in elements:
            tag = element.tag
            if tag == _PARAGRAPH:
                self._read_paragraph(children(element), background, blocks, lists)
            elif tag == _TABLE:
                self._parts.package.context.tick()
                self._stop_joining(blocks)
                self._table_depth += 1
                blocks += self._tables.blocks(element, background)
                self._table_depth -= 1
            elif tag == W + "bookmarkStart":
                runs.bookmarks.append(element.get(W + "name", ""))
            elif tag in _INLINE:
                self._read_paragraph([element], background, blocks, lists)
            elif tag == W + "altChunk":
                blocks += self._imported(element)
            elif tag not in _PASSED_OVER:
                inside = chosen_branch(element) if tag == ALTERNATE_CONTENT else children(element)
                self._read_into(inside, background, blocks, lists)
            if runs.comments and not self._table_depth:
                blocks += runs.comments
                runs.comments = []

    def _read_paragraph(
        self, content: list[Element], background: str, blocks: list[Block], lists: ListBuilder
    ) -> None:
        runs, shape = self._runs, self._styles.normal
        if content and content[0].tag == _PARAGRAPH_PROPERTIES:
            shape = self._styles.paragraph_format(content.pop(0))
        inlines, self._joining = self._joining, []
        if (shape.shading or background) != runs.background:
            runs.background, runs.legible = shape.shading or background, ""
        runs.largest_size = 0
        runs.read(content, shape.look, inlines)
        if shape.joins_next:
            self._joining = inlines
            return
        if runs.fields.dropped_page_number:
            runs.fields.dropped_page_number = False
            inlines = [] if is_only_page_label(inlines) else inlines
        holder = blocks
        is_empty = not inlines or _is_blank(inlines)
        marker = None
        if shape.list_id and not (is_empty and (shape.mark_hidden or shape.look[0] >= VANISHED)):
            marker = self._parts.numbering.advance(shape)
        if is_empty:
            if blocks and type(last := blocks[-1]) is Code:
                last.text += "\n"
        elif shape.role or shape.level:
            self._add_styled(inlines, shape, marker, blocks, lists)
        elif marker:
            holder = [Paragraph(inlines)]
            lists.add(*marker, holder)
        elif item := without_typed_bullet(inlines):
            holder = [Paragraph(item)]
            lists.add(Depth(0, shape.indent or 0, shape.indent), "", holder)
        else:
            holder = lists.holder(shape.indent) if shape.indent else blocks
            self._add_plain(inlines, shape, holder)
        if runs.bookmarks and not is_empty:
            runs.bookmarks = []
        if runs.anchored:
            holder += runs.anchored
            runs.anchored = []
        if runs.comments and holder is not blocks and not self._table_depth:
            holder += runs.comments
            runs.comments = []

    def _add_plain(self, inlines: list[Inline], shape: Format, blocks: list[Block]) -> None:
        if self._table_depth:
            blocks.append(Paragraph(inlines))
            return
        first = inlines[0]
        may_be_code = shape.look[0] & CODE or (type(first) is Span and first.style & CODE)
        if may_be_code and self._is_code(inlines, shape):
            add_code_line(plain_text(inlines), blocks)
            return
        blocks.append(paragraph := Paragraph(inlines))
        is_bold = type(first) is Span and first.style & BOLD
        if is_bold and _is_only_text(inlines, BOLD):
            self.bold_lines.append((self._runs.largest_size, paragraph))
        else:
            self.sizes[self._runs.largest_size] += 1

    def _is_code(self, inlines: list[Inline], shape: Format) -> bool:
        if self._styles.normal.look[0] & CODE:
            return False
        return (
            _is_only_text(inlines, 0 if shape.look[0] & CODE else CODE)
            and max(map(len, plain_text(inlines).split("\n"))) <= _LONGEST_CODE_LINE
        )

    def _add_styled(
        self,
        inlines: list[Inline],
        shape: Format,
        marker: tuple[Depth, str] | None,
        blocks: list[Block],
        lists: ListBuilder,
    ) -> None:
        if shape.role == "contents":
            lists.add(Depth(shape.level), "", [Paragraph(inlines)])
        elif (shape.level or shape.role == "title") and len(
            plain_text(inlines)
        ) <= _LONGEST_HEADING:
            label: list[Inline] = [f"{marker[1]} "] if marker and marker[1] else []
            self._add_heading(label + inlines, shape, blocks)
        elif marker:
            lists.add(*marker, [Paragraph(inlines)])
        elif shape.role == "code" and _is_only_text(inlines, 0):
            add_code_line(plain_text(inlines), blocks)
        elif shape.role != "quote":
            blocks.append(Paragraph(inlines))
        elif blocks and type(last := blocks[-1]) is Quote:
            last.blocks.append(Paragraph(inlines))
        else:
            blocks.append(Quote([Paragraph(inlines)]))

    def _add_heading(self, inlines: list[Inline], shape: Format, blocks: list[Block]) -> None:
        if not plain_text(inlines).strip():  # a picture on a heading's line
            blocks.append(Paragraph(inlines))
            return
        for inline in inlines:
            if type(inline) is Span:
                inline.style &= ~shape.look[0]
        blocks.append(heading := Heading(shape.level or 1, inlines))
        if shape.role == "title":
            self._parts.titles.append(heading)
        else:
            self._parts.has_headings = True
        for name in self._runs.bookmarks:
            heading.anchor = name
            self._parts.bookmarks[name] = heading

    def _imported(self, chunk: Element) -> list[Block]:
        """A web page or another document that Word merges in when it opens the file."""
        from markitai.readers.nested import read_nested

        package = self._parts.package
        name = package.target(self._part, chunk.get(R + "id"))
        data = package.optional(name)
        return read_nested(name.rpartition("/")[2], data, package.context) if name and data else []


def _is_blank(inlines: list[Inline]) -> bool:
    for inline in inlines:
        text = inline.text if type(inline) is Span else inline
        if type(text) is not str or not text.isspace():
            return False
    return True


def _is_only_text(inlines: list[Inline], style: int) -> bool:
    return all(
        (type(inline) is Span and inline.style & style == style and not inline.link)
        or (type(inline) is str and (not style or inline.isspace()))
        for inline in inlines
    )
