"""Pictures as input: read by OCR, or left for a vision model to transcribe."""

import io

from markitai.context import Context
from markitai.document import Block, Document, PageStart, Paragraph, Picture
from markitai.errors import MarkitaiError
from markitai.layout.page import Page
from markitai.ocr.frames import on_paper, open_frames
from markitai.options import ImageFilter
from markitai.pictures import store_picture
from markitai.source import Source

_MOST_PARTS = 100  # each part of a TIFF walks the chain of pages from its start

_Wanted = list[tuple[int, int]]  # page numbers, each with its frame's index


def read(source: Source, context: Context) -> Document:
    options = context.options
    with open_frames(source, options.limits) as frames:
        indexes = frames.page_indexes()
        if not options.ocr.enabled and not options.llm.enabled:
            frames.decoded(indexes[0], lean=True)
            raise MarkitaiError(
                "NEEDS_OCR",
                f"{source.name} is a picture, so it has no text to convert.",
                "Pass `ocr: true` to read it locally, or `llm: true` to use a vision model.",
            )
    wanted = [(number, indexes[number - 1]) for number in context.selected_pages(len(indexes))]
    is_paged = len(indexes) > 1
    blocks: list[Block] = []
    if options.llm.enabled:
        for number, picture in _stored_pictures(source, wanted, context, is_paged=is_paged):
            if is_paged and not options.ocr.enabled:
                blocks.append(PageStart(number))
            blocks.append(Paragraph([picture]))
    if options.ocr.enabled:
        blocks += _recognized_blocks(source, wanted, context)
    return Document(blocks, page_count=len(indexes))


def _stored_pictures(
    source: Source, wanted: _Wanted, context: Context, *, is_paged: bool
) -> list[tuple[int, Picture]]:
    options = context.options
    options = options._replace(image=options.image._replace(filter=ImageFilter(0, 0, 0)))
    pictures = []
    with open_frames(source, options.limits) as frames:
        for number, index in wanted:
            image = frames.decoded(index)
            if is_paged:
                single = io.BytesIO()
                (image if image.mode == "1" else on_paper(image, "RGB")).save(single, "BMP")
            data = single.getvalue() if is_paged else source.read()
            pictures.append((number, Picture(store_picture(data, context.assets_dir, options))))
            context.tick()
    return pictures


def _recognized_blocks(source: Source, wanted: _Wanted, context: Context) -> list[Block]:
    from markitai.layout import blocks_from_pages

    if len(wanted) > 1:  # or every part would carry the whole file
        source = context.on_disk(source)
    size = 1 + len(wanted) // _MOST_PARTS
    parts = [(source, wanted[start : start + size]) for start in range(0, len(wanted), size)]
    pages = [page for part in context.spread(_recognized_pages, parts) for page in part]
    return blocks_from_pages(pages, context)


def _recognized_pages(part: tuple[Source, _Wanted], context: Context) -> list[Page]:
    from markitai.ocr.pages import picture_page, warn_no_text

    source, wanted = part
    pages = []
    with open_frames(source, context.options.limits) as frames:
        for number, index in wanted:
            # A vision model is given the whole page instead.
            illustrated = not context.options.llm.enabled
            page = picture_page(
                frames.decoded(index, lean=True), context, number, illustrated=illustrated
            )
            pages.append(page)
            if not page.lines:
                warn_no_text(context, number)
    return pages
