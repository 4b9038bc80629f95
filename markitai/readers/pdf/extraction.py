"""One PDF page becomes a `layout.page.Page`."""

import re
from functools import cache

import pymupdf

from markitai.context import Context
from markitai.layout.boxes import area, holds_middle, overlap
from markitai.layout.page import Box, Line, Page, Shape, Word
from markitai.layout.patterns import LOOSE_ACCENT, RIGHT_TO_LEFT
from markitai.readers.pdf.accents import attach_accents
from markitai.readers.pdf.annotations import read_annotations
from markitai.readers.pdf.bidi import reorder_lines
from markitai.readers.pdf.catalog import has_entry
from markitai.readers.pdf.figures import PictureStore
from markitai.readers.pdf.hidden import remove_hidden
from markitai.readers.pdf.lines import clean_text, read_lines
from markitai.readers.pdf.overlays import Overlays
from markitai.readers.pdf.painting import Painting, box_of, paint_upright
from markitai.readers.pdf.strokes import with_exact_strokes
from markitai.readers.pdf.tags import describe_figures, tagged_headings
from markitai.readers.pdf.underscores import restore_underscores
from markitai.readers.pdf.unreached import has_unreached_text

_UNDECODED = re.compile("[\ufffd\ue000-\uf8ff]")


def extract_page(
    pdf_page: pymupdf.Page,
    context: Context,
    store: PictureStore | None = None,
) -> Page:
    number = pdf_page.number + 1
    keep_hidden = context.options.security.pdf_sanitize == "off"
    painting = paint_upright(pdf_page, everything=keep_hidden)
    page_box = box_of(pdf_page.rect)
    added = read_annotations(pdf_page, keep_hidden=keep_hidden)
    hidden: list[Box] = []
    if not keep_hidden:
        hidden = remove_hidden(painting, page_box, added.covers)
        if hidden or added.has_hidden_text or has_unreached_text(pdf_page, painting):
            context.warn(
                "hidden_text",
                "Text that is hidden from a reader of the PDF was left out; "
                "it is a possible prompt injection",
                number,
            )
    restore_underscores(painting)
    respelt = attach_accents(painting) if LOOSE_ACCENT.search(painting.text) else {}
    reordered = reorder_lines(painting) if RIGHT_TO_LEFT.search(painting.text) else []
    lines = read_lines(painting.texts)
    shapes = [
        Shape(path["bbox"], path["stroked"], path["isrect"], path["color"])
        for path in painting.paths
        if path["alpha"]
    ]
    shapes = with_exact_strokes(pdf_page, shapes)
    overlays = Overlays(painting.text_page, lines)
    overlays.attach_links(pdf_page)
    overlays.strike_out(shapes)
    lines += added.lines
    pictured = sum(area(image.box) for image in painting.images) / area(page_box)
    is_scan = context.options.ocr.enabled and not lines and pictured > 0.7  # its text replaces it
    page = Page(
        number,
        page_box[2],
        page_box[3],
        lines,
        cache(lambda: _words(painting, hidden, respelt, reordered, added.lines)),
        shapes,
        (store or PictureStore(context)).figures(painting.images, number, stored=not is_scan),
        comments=added.comments,
    )
    if has_entry(pdf_page.parent, "StructTreeRoot"):
        page.headings = tagged_headings(painting)
        describe_figures(pdf_page, page.figures)
    page.unreadable = looks_scanned(page) or is_undecodable(page)
    return page


def looks_scanned(page: Page) -> bool:
    """Hardly any text, but a large picture or the many small paths of outlined letters."""
    letters = sum([len(line.text) for line in page.lines])
    if letters > 120:
        return False
    pictured = sum(area(figure.box) for figure in page.figures) / (page.width * page.height)
    if pictured > (0.8 if letters else 0.2):
        return letters < 30 or all(_in_margin(line, page) for line in page.lines)
    return letters < 30 and sum(not shape.is_rectangle for shape in page.shapes) > 200


def is_undecodable(page: Page) -> bool:
    text = "".join([line.text for line in page.lines])
    return len(_UNDECODED.findall(text)) > max(0.2 * len(text), 3)


def _in_margin(line: Line, page: Page) -> bool:
    return not line.upright or line.box[3] < 0.1 * page.height or line.box[1] > 0.9 * page.height


def _words(
    painting: Painting,
    hidden: list[Box],
    respelt: dict[str, str],
    reordered: list[Word],
    entered: list[Line],
) -> list[Word]:
    words: list[Word] = [
        (left, top, right, bottom, text if text.isascii() else clean_text(respelt.get(text, text)))
        for left, top, right, bottom, text, *_ in painting.text_page.extractWORDS()
    ]
    if reordered:
        stale = [word[:4] for word in reordered]
        words = [
            word
            for word in words
            if not RIGHT_TO_LEFT.search(word[4])
            and not any(overlap(box, word[:4]) > 0.3 * area(word[:4]) for box in stale)
        ]
        words += ((*word[:4], clean_text(word[4])) for word in reordered)
    if hidden:
        words = [word for word in words if not any(holds_middle(box, word[:4]) for box in hidden)]
    return words + [(*line.box, line.text) for line in entered]
