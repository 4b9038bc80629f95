"""One PDF page becomes a `layout.page.Page`."""

import re
from functools import cache

import pymupdf

from markitai.context import Context
from markitai.layout.boxes import area, holds_middle, overlap
from markitai.layout.page import Box, Line, Page, Shape, Word
from markitai.layout.patterns import RIGHT_TO_LEFT, has_loose_accents, has_right_to_left
from markitai.readers.pdf.accents import attach_accents
from markitai.readers.pdf.annotations import Annotations, read_annotations
from markitai.readers.pdf.bidi import reorder_lines
from markitai.readers.pdf.catalog import has_entry
from markitai.readers.pdf.figures import PictureStore
from markitai.readers.pdf.harmless import is_harmless
from markitai.readers.pdf.hidden import may_fade_groups, remove_hidden
from markitai.readers.pdf.lines import clean_text, read_lines
from markitai.readers.pdf.overlays import Overlays
from markitai.readers.pdf.painting import Painting, paint_upright, plain_colors
from markitai.readers.pdf.strokes import with_exact_strokes
from markitai.readers.pdf.tags import describe_figures, tagged_headings
from markitai.readers.pdf.tracking import close_up_letters
from markitai.readers.pdf.underscores import restore_underscores
from markitai.readers.pdf.unreached import unreached_text

_UNDECODED = re.compile("[\ufffd\ue000-\uf8ff]")


def extract_page(
    pdf_page: pymupdf.Page,
    context: Context,
    store: PictureStore | None = None,
) -> Page:
    number = pdf_page.number + 1
    keep_hidden = context.options.security.pdf_sanitize == "off"
    with plain_colors():
        painting = paint_upright(pdf_page, everything=keep_hidden)
        added = read_annotations(pdf_page, keep_hidden=keep_hidden)
        hidden = [] if keep_hidden else _leave_out_hidden(pdf_page, painting, added, context)
        shapes = _shapes(pdf_page, painting)
        is_tagged = has_entry(pdf_page.parent, "StructTreeRoot")
        headings = tagged_headings(painting) if is_tagged else []
    restore_underscores(painting)
    respelt = attach_accents(painting) if has_loose_accents(painting.text) else {}
    reordered = reorder_lines(painting) if has_right_to_left(painting.text) else []
    close_up_letters(painting)
    lines = read_lines(painting.texts)
    overlays = Overlays(painting.text_page, lines)
    overlays.attach_links(pdf_page)
    overlays.strike_out(shapes)
    lines += added.lines
    page = Page(
        number,
        *painting.box[2:],
        lines,
        cache(lambda: _words(painting, hidden, respelt, reordered, added.lines)),
        shapes,
        comments=added.comments,
        headings=headings,
    )
    if painting.images:
        stored = not _is_replaced_by_ocr(page, painting, context)
        page.figures = (store or PictureStore(context)).figures(
            painting.images, number, stored=stored
        )
    if is_tagged and page.figures:
        describe_figures(pdf_page, page.figures)
    page.unreadable = looks_scanned(page) or is_undecodable(page)
    return page


def _leave_out_hidden(
    pdf_page: pymupdf.Page, painting: Painting, added: Annotations, context: Context
) -> list[Box]:
    removed = remove_hidden(painting, added.covers, may_fade=may_fade_groups(pdf_page))
    tails, lines = unreached_text(pdf_page, painting)
    lines += (text for text, _ in removed)
    if added.has_hidden_text or not is_harmless(tails, lines):
        message = (
            "Text that is hidden from a reader of the PDF was left out; "
            "it is a possible prompt injection"
        )
        context.warn("hidden_text", message, pdf_page.number + 1)
    elif tails or lines:
        message = "Unseen printer's marks, or the ends of lines that are cut off, were left out"
        context.warn("trimmed_text", message, pdf_page.number + 1)
    return [box for _, box in removed]


def _shapes(pdf_page: pymupdf.Page, painting: Painting) -> list[Shape]:
    shapes = [
        Shape(path["bbox"], path["stroked"], path["isrect"], path["color"])
        for path in painting.paths
        if path["alpha"]
    ]
    # Reading an illustration again is slow, and with so few rules there is no table beside it.
    if len(shapes) > 2000 and sum([s.stroked and s.is_rectangle for s in shapes]) < 6:
        return shapes
    return with_exact_strokes(pdf_page, shapes)


def _is_replaced_by_ocr(page: Page, painting: Painting, context: Context) -> bool:
    """A scan gives way to its text. OCR stores it itself if it proves to be a photograph."""
    ocr = context.options.ocr
    pictured = sum(area(image.box) for image in painting.images) / area(painting.box)
    is_read = not ocr.per_page_routing or all(_in_margin(line, page) for line in page.lines)
    return ocr.enabled and pictured > 0.7 and is_read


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
    return not text.isascii() and len(_UNDECODED.findall(text)) > max(0.2 * len(text), 3)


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
