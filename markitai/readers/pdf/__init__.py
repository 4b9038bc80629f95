"""PDF: ranges of pages are laid out on any idle core, then assembled into one document."""

import re
from contextlib import closing
from typing import Any, NamedTuple

import pymupdf
from pymupdf import mupdf

from markitai import context as contexts
from markitai.context import Context
from markitai.document import Block, Document, Heading, PageStart, plain_text
from markitai.errors import damaged
from markitai.layout.assembly import assemble
from markitai.layout.composition import lay_out
from markitai.layout.page import Page
from markitai.layout.pieces import LaidPage
from markitai.readers.pdf import catalog
from markitai.readers.pdf.extraction import extract_page, is_undecodable
from markitai.readers.pdf.figures import PictureStore
from markitai.readers.pdf.opening import (
    MissingPage,
    content_was_lost,
    load_page,
    open_pdf,
)
from markitai.readers.pdf.ranges import divide, heavy_last_pages
from markitai.source import Source

_MOST_PAGES_OPEN = 100  # MuPDF keeps what it has parsed until the file is closed
_MOST_BYTES_SENT = 4 << 20
_UNDECODED_LINE = re.compile("\ufffd\ufffd|^[\ufffd ]+$")
_SAMPLE = 6  # pages that are enough to tell furniture from text
_LONG = 20  # pages of OCR that outlast a client's patience


class _File:
    """One process's hold on the PDF, so that its ranges share fonts and stored pictures."""

    def __init__(self, source: Source, pdf: pymupdf.Document | None = None) -> None:
        self._source, self._pdf = source, pdf
        self._store: PictureStore | None = None
        self._pages_read = 0
        self.fonts_seen: set[int] = set()

    def __reduce__(self) -> tuple[Any, ...]:
        return _File, (self._source,)

    def opened(self, pages: int, context: Context) -> tuple[pymupdf.Document, PictureStore]:
        if self._pdf is None or (pages and self._pages_read >= _MOST_PAGES_OPEN):
            self.close()
            self._pdf = open_pdf(self._source, context.options.password)
        self._store = self._store or PictureStore(context)
        self._pages_read += pages
        return self._pdf, self._store

    def close(self) -> None:
        if self._pdf is not None:
            self._pdf.close()
        self._pdf, self._store, self._pages_read = None, None, 0
        self.fonts_seen.clear()

    __del__ = close  # another worker is not told which range is its last


class _Range(NamedTuple):
    file: _File
    numbers: list[int]
    samples: frozenset[int]
    page_count: int


def read(source: Source, context: Context) -> Document:
    pdf = open_pdf(source, context.options.password)
    with closing(_File(_portable(source, context), pdf)) as file:
        count = pdf.page_count
        document = Document(title=catalog.declared_title(pdf), page_count=count)
        document.confidential = bool(
            context.options.password and (pdf.metadata or {}).get("encryption")
        )
        if pdf.is_repaired:
            context.warn("damaged", "The PDF is damaged and was repaired; content may be missing")
        pages = _read_pages(file, count, context)
        outline = catalog.read_outline(file.opened(0, context)[0])  # its pages are parsed by now
    if not any(page.pieces for page in pages) and any(n.code == "damaged" for n in context.notices):
        raise damaged(source.name, "none of its pages can be read")
    document.blocks = assemble(pages, outline)
    document.title = document.title or _opening_heading(document.blocks)
    return document


def _portable(source: Source, context: Context) -> Source:
    """A large file reaches other workers by its path."""
    return context.on_disk(source) if source.path or source.size >= _MOST_BYTES_SENT else source


def _read_pages(file: _File, count: int, context: Context) -> list[LaidPage]:
    wanted = context.selected_pages(count)
    samples = _samples(wanted, count, context)
    is_slow = context.options.ocr.enabled or context.options.accurate
    numbers, cores = sorted({*wanted, *samples}), contexts.host.cores
    is_shared = cores > 1 and len(numbers) > 2 and not is_slow
    heavy = heavy_last_pages(file.opened(0, context)[0], numbers) if is_shared else set()
    parts = divide(numbers, cores, heavy, is_slow=is_slow)
    ranges = [_Range(file, part, samples, count) for part in parts]
    laid = context.spread(_read_range, ranges, early=lambda part: part.numbers[0] in heavy)
    return [page for part in laid for page in part]


def _samples(wanted: list[int], count: int, context: Context) -> frozenset[int]:
    """Neighbours of a short selection, so that it loses its running headers as the whole would."""
    if len(wanted) >= _SAMPLE or context.options.ocr.enabled:
        return frozenset()
    near = {number + step for number in wanted for step in (-2, -1, 1, 2)}
    return frozenset(number for number in near - set(wanted) if 1 <= number <= count)


def _opening_heading(blocks: list[Block]) -> str:
    for block in blocks[:6]:
        if isinstance(block, PageStart) and block.number > 1:
            break
        if isinstance(block, Heading) and block.level == 1:
            return plain_text(block.inlines).strip()
    return ""


def _read_range(part: _Range, context: Context) -> list[LaidPage]:
    pdf, store = part.file.opened(len(part.numbers), context)
    labels = catalog.page_labels(pdf, part.numbers)
    no_store = PictureStore(context, enabled=False)
    unheard = Context(context.options, context.assets_dir, context.scratch_root)
    content_was_lost()  # forget what opening logged
    pages = []
    for number in part.numbers:
        context.tick()
        is_sample = number in part.samples
        listener = unheard if is_sample else context
        try:
            pdf_page = load_page(pdf, number, part.file.fonts_seen)
            page = _read_page(pdf_page, listener, no_store if is_sample else store, part)
            is_damaged = content_was_lost()
        except mupdf.FzErrorBase, MissingPage:
            page, is_damaged = LaidPage(PageStart(number), 1, 1, []), True
        if is_damaged:
            listener.warn("damaged", "Some pages are damaged and may lack content", number)
        store.release_pixels()
        page.sample, page.start.label = is_sample, labels.get(number, "")
        pages.append(page)
    return pages


def _read_page(
    pdf_page: pymupdf.Page, context: Context, store: PictureStore, part: _Range
) -> LaidPage:
    page = extract_page(pdf_page, context, store)
    if context.options.ocr.enabled:
        from markitai.readers.pdf.scans import with_ocr

        page = with_ocr(pdf_page, page, context)
    elif page.unreadable:
        _warn_unreadable(page, context, part.page_count)
    tables = None
    if context.options.accurate and not page.ocr:
        from markitai.readers.pdf.accurate import consult_model

        advice = consult_model(pdf_page, page)
        tables = advice.tables
        page.headings += ((box, -1) for box in advice.headings)
    return lay_out(page, tables)


def _warn_unreadable(page: Page, context: Context, page_count: int) -> None:
    hint = "Pass `ocr: true` to read them with OCR."
    if page_count > _LONG:
        hint += (
            " Over MCP, use batch_convert for a file this long, so that the call cannot time out."
        )
    if is_undecodable(page):
        message = "Some pages have text that cannot be decoded"
        context.warn("undecodable_text", message, page.number, hint=hint)
        page.lines = [line for line in page.lines if not _UNDECODED_LINE.search(line.text)]
    else:
        context.warn(
            "scanned_pages", "Some pages look scanned and have no text", page.number, hint=hint
        )
