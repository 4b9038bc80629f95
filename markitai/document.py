"""The one shape that every format is read into.

All text here is plain text: the writer escapes it. Inside a paragraph or a cell, a newline is
a line break that the author meant.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from markitai.errors import Notice

# Bits of `Span.style`. Plain integers, because readers combine them for every run of text.
BOLD, ITALIC, STRIKE, CODE, SUPERSCRIPT, SUBSCRIPT = 1, 2, 4, 8, 16, 32

type Unit = Literal["page", "slide", "sheet"]


@dataclass(slots=True)
class Span:
    """Styled or linked text. The writer joins neighbours that are alike."""

    text: str
    style: int = 0
    link: str | None = None  # a URL, "#" and a `Heading.anchor`, or an asset's file: URI

    def __reduce__(self) -> tuple[type[Span], tuple[str, int, str | None]]:
        return Span, (self.text, self.style, self.link)  # far quicker than slots by name


@dataclass(slots=True)
class Math:
    latex: str
    display: bool = False  # set as a block when alone in its paragraph


@dataclass(slots=True)
class Picture:
    """A stored asset (see `Context.picture`) or a remote address that is never fetched."""

    path: Path | None = None
    url: str | None = None
    alt: str = ""
    link: str | None = None
    description: str = ""  # from a vision model
    text: str = ""  # read from the pixels


@dataclass(slots=True)
class NoteRef:
    key: str


@dataclass(slots=True)
class PageStart:
    """Where a page, slide or sheet begins: between blocks, or inside a paragraph that runs on."""

    number: int
    unit: Unit = "page"
    label: str = ""  # the printed page number or the sheet's name
    screenshot: Path | None = None
    ocr: bool = False  # its text was read from pixels


type Inline = str | Span | Math | Picture | NoteRef | PageStart


@dataclass(slots=True)
class Paragraph:
    inlines: list[Inline]


@dataclass(slots=True)
class Heading:
    level: int
    inlines: list[Inline]
    anchor: str = ""  # the source's id for it; links to it are rewritten to the Markdown slug


@dataclass(slots=True)
class Item:
    blocks: list[Block]
    label: str = ""  # a marker that Markdown cannot count, such as "a)" or "2.1"
    checked: bool | None = None


@dataclass(slots=True)
class ListBlock:
    items: list[Item]
    start: int | None = None  # the first number; None for bullets and labels


@dataclass(slots=True)
class Code:
    text: str
    language: str = ""
    page_starts: dict[int, PageStart] = field(default_factory=dict)  # by line, from 0


@dataclass(slots=True)
class Quote:
    blocks: list[Block]


@dataclass(slots=True)
class Aside:
    """Content beside the main text: a reviewer's comment, speaker notes or an admonition."""

    kind: str  # "comment", "notes", or an admonition's type such as "warning"
    blocks: list[Block]
    title: str = ""  # a comment's author or an admonition's title


@dataclass(slots=True)
class Cell:
    blocks: list[Block]
    rowspan: int = 1
    colspan: int = 1


type Row = Sequence[str | Cell]


@dataclass(slots=True)
class Table:
    """A grid: index n of every row is column n, and places that a merged cell covers hold "".

    `rows` may be any iterable that can be pickled and read more than once, so that a huge sheet
    need not sit in memory; it must then come with `width`. Short rows are padded.
    """

    rows: Iterable[Row]
    header_rows: int = 1  # several are stacked into one; with 0 the first row still heads it
    width: int = 0
    page_starts: dict[int, PageStart] = field(default_factory=dict)  # by row, from 0


@dataclass(slots=True)
class Note:
    """A footnote's text, placed anywhere after the first `NoteRef` to it."""

    key: str  # unique in the document, and shown as the label
    blocks: list[Block]


@dataclass(slots=True)
class Rule:
    pass


@dataclass(slots=True)
class Verbatim:
    """Markdown that was the input, written as it is."""

    markdown: str


type Block = (
    Paragraph | Heading | ListBlock | Code | Quote | Aside | Table | Note | Rule | Verbatim
) | PageStart


@dataclass(slots=True)
class Document:
    blocks: list[Block] = field(default_factory=list)
    title: str = ""
    metadata: dict[str, Any] = field(default_factory=dict)  # goes into the frontmatter
    page_count: int | None = None  # of the whole source, even if only some pages were read
    notices: list[Notice] = field(default_factory=list)  # moved here from the `Context`
    screenshots: list[Path] = field(default_factory=list)
    confidential: bool = False  # it was decrypted, so no cache may keep it
    format: str = ""  # set by the pipeline
    parsed: list[Block] | None = None  # `blocks` with `Verbatim` parsed, where a pass needs it


def plain_text(inlines: Iterable[Inline]) -> str:
    return "".join([each if isinstance(each, str) else _inline_text(each) for each in inlines])


def _inline_text(inline: Inline) -> str:
    if isinstance(inline, Span):
        return inline.text
    return inline.latex if isinstance(inline, Math) else ""


def cell_text(cell: str | Cell) -> str:
    if isinstance(cell, str):
        return cell
    return "\n".join(
        block.text if isinstance(block, Code) else plain_text(block.inlines)
        for block in walk(cell.blocks)
        if isinstance(block, Paragraph | Heading | Code)
    )


def child_blocks(block: Block) -> Iterator[list[Block]]:
    """The lists of blocks directly inside one block. Streamed rows are not visited."""
    if isinstance(block, ListBlock):
        yield from (item.blocks for item in block.items)
    elif isinstance(block, Quote | Aside | Note):
        yield block.blocks
    elif isinstance(block, Table) and isinstance(block.rows, list):
        yield from (cell.blocks for row in block.rows for cell in row if isinstance(cell, Cell))


def walk(blocks: Iterable[Block]) -> Iterator[Block]:
    """Every block at any depth, in reading order."""
    for block in blocks:
        yield block
        if not isinstance(block, Paragraph):
            for children in child_blocks(block):
                yield from walk(children)


def walk_inlines(blocks: Iterable[Block]) -> Iterator[Inline]:
    for block in walk(blocks):
        if isinstance(block, Paragraph | Heading):
            yield from block.inlines


def page_starts(blocks: Iterable[Block]) -> Iterator[PageStart]:
    for block in walk(blocks):
        if isinstance(block, PageStart):
            yield block
        elif isinstance(block, Paragraph | Heading):
            yield from (inline for inline in block.inlines if isinstance(inline, PageStart))
        elif isinstance(block, Table | Code):
            yield from block.page_starts.values()
