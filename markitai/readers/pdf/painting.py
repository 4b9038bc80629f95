"""One pass over a page's content: its text, paths and images, in the order they are painted."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

import pymupdf
from pymupdf import mupdf

from markitai.layout.boxes import holds_middle
from markitai.layout.page import Box
from markitai.layout.patterns import has_loose_accents, has_right_to_left
from markitai.readers.pdf.spacing import restore_spaces
from markitai.readers.pdf.survey import Survey

type Raw = dict[str, Any]  # a block, line or span of PyMuPDF's "dict" output

_FLAGS = (
    pymupdf.TEXT_CLIP
    | pymupdf.TEXT_COLLECT_VECTORS
    | pymupdf.TEXT_LAZY_VECTORS  # an underline must not break its line
    | pymupdf.TEXT_PRESERVE_IMAGES
    | pymupdf.TEXT_USE_CID_FOR_UNKNOWN_UNICODE
)
EVERYWHERE = mupdf.FzRect(mupdf.FzRect.Fixed_INFINITE)
_UNCHANGED = mupdf.FzMatrix()
_TEX = re.compile("pdfTeX|LuaTeX")
_TURNS = {(0, -1): 90, (-1, 0): 180, (0, 1): 270}


class PaintedImage(NamedTuple):
    order: int
    box: Box
    image: mupdf.FzImage
    matrix: mupdf.FzMatrix

    @property
    def is_gradient(self) -> bool:
        """MuPDF reports a shading as an image, but only real ones come with stored data."""
        return not mupdf.ll_fz_compressed_image_buffer(self.image.m_internal)


class Painting(NamedTuple):
    box: Box  # of the page
    commands: mupdf.FzDisplayList  # see `_record`
    survey: Survey
    drawable: Callable[[], mupdf.FzDisplayList]  # as a renderer needs them
    text_page: pymupdf.TextPage
    text: str
    texts: list[Raw]
    paths: list[Raw]
    images: list[PaintedImage]

    def details(self) -> dict[int, list[Raw]]:
        """By block number, the lines again with the place of each glyph. This is slow."""
        blocks = _blocks(self.text_page.this, glyphs=True)
        return {block["number"]: block["lines"] for block in blocks if "lines" in block}


@contextmanager
def plain_colors() -> Iterator[None]:
    """Colours are only compared with each other, and linking two profiles takes 20 ms."""
    mupdf.fz_disable_icc()
    try:
        yield
    finally:
        mupdf.fz_enable_icc()


def paint_upright(pdf_page: pymupdf.Page, *, everything: bool = False) -> Painting:
    """Turns `pdf_page` itself if most of its text runs sideways, so that all who use it agree.

    `everything` includes what is off the page, clipped away or in a layer that is off.
    """
    painting = _paint(pdf_page, everything)
    if turn := _turn_needed(painting.texts):
        pdf_page.set_rotation((pdf_page.rotation + turn) % 360)
        return _paint(pdf_page, everything)
    return painting


def run_all_layers(pdf_page: pymupdf.Page, device: mupdf.FzDevice) -> None:
    page = mupdf.pdf_page_from_fz_page(pdf_page.this)
    usage = None  # with none named, every layer is on
    mupdf.pdf_run_page_contents_with_usage(page, device, mupdf.FzMatrix(), usage, mupdf.FzCookie())


def replay(commands: mupdf.FzDisplayList, device: mupdf.FzDevice, area: mupdf.FzRect) -> None:
    mupdf.fz_run_display_list(commands, device, _UNCHANGED, area, mupdf.FzCookie())


def visible_glyphs(span: Raw, detailed: Raw) -> list[Raw]:
    """Those of a span from `Painting.details`, without what was blanked as hidden."""
    gaps = span.get("gaps", ())
    return [g for g in detailed["chars"] if not any(holds_middle(gap, g["bbox"]) for gap in gaps)]


def line_text(line: Raw) -> str:
    return "".join([span["text"] for span in line["spans"]])


def box_of(rect: Any) -> Box:
    return rect.x0, rect.y0, rect.x1, rect.y1


def _record(page: mupdf.FzPage, bounds: mupdf.FzRect) -> mupdf.FzDisplayList:
    """As one endless tile: a replay skips what is clipped away, except within a tile."""
    commands = mupdf.fz_new_display_list(bounds)
    device = mupdf.fz_new_list_device(commands)
    mupdf.fz_begin_tile(device, EVERYWHERE, EVERYWHERE, 1, 1, _UNCHANGED)
    mupdf.fz_run_page_contents(page, device, _UNCHANGED, mupdf.FzCookie())
    mupdf.fz_end_tile(device)
    mupdf.fz_close_device(device)
    return commands


def _paint(pdf_page: pymupdf.Page, everything: bool) -> Painting:
    page = pdf_page.this
    bounds = mupdf.fz_bound_page(page)
    commands = _record(page, bounds)
    replay(commands, survey := Survey(), EVERYWHERE)
    mupdf.fz_close_device(survey)
    drawable = cache(lambda: mupdf.fz_new_display_list_from_page_contents(page))
    if everything:
        found = mupdf.FzStextPage(mupdf.FzRect(-1e5, -1e5, 1e5, 1e5))
        device = mupdf.fz_new_stext_device(found, mupdf.FzStextOptions(_FLAGS & ~pymupdf.TEXT_CLIP))
        run_all_layers(pdf_page, device)
        mupdf.fz_close_device(device)
    else:
        found = mupdf.FzStextPage(commands, mupdf.FzStextOptions(_FLAGS))
    text_page = pymupdf.TextPage(found)
    images = _take_images(text_page) if survey.has_images or everything else []
    text = plain_text_of(found)
    is_tex = _TEX.search(pdf_page.parent.metadata.get("producer") or "")
    blocks = _blocks_quickly(commands, text) if is_tex and not (images or everything) else None
    if blocks is None:
        blocks = _blocks(found)
    texts = [block for block in blocks if block["type"] == mupdf.FZ_STEXT_BLOCK_TEXT]
    paths = [block for block in blocks if block["type"] == mupdf.FZ_STEXT_BLOCK_VECTOR]
    return Painting(
        box_of(bounds), commands, survey, drawable, text_page, text, texts, paths, images
    )


def _blocks(text_page: mupdf.FzStextPage, *, glyphs: bool = False) -> list[Raw]:
    found: dict[str, list[Raw]] = {}
    # Correcting glyph boxes is slow, and heights come from the type size anyway.
    pymupdf.TOOLS.unset_quad_corrections(True)
    try:
        pymupdf.JM_make_textpage_dict(text_page, found, glyphs)
    finally:
        pymupdf.TOOLS.unset_quad_corrections(False)
    return found["blocks"]


def _blocks_quickly(commands: mupdf.FzDisplayList, text: str) -> list[Raw] | None:
    """None for a page whose accents, direction or underscores are mended space by space."""
    if has_loose_accents(text) or has_right_to_left(text):
        return None
    options = mupdf.FzStextOptions(_FLAGS | pymupdf.TEXT_INHIBIT_SPACES)
    blocks = _blocks(mupdf.FzStextPage(commands, options))
    if any("lines" not in block and may_be_underscore(block["bbox"]) for block in blocks):
        return None
    return blocks if restore_spaces(blocks, text) else None


def may_be_underscore(box: Box) -> bool:
    return 2 < box[2] - box[0] < 12 and box[3] - box[1] < 1.5


def plain_text_of(text_page: mupdf.FzStextPage) -> str:
    """What `extractText` gives, in a tenth of its time."""
    buffer = mupdf.FzBuffer(8192)
    output = mupdf.FzOutput(buffer)
    mupdf.fz_print_stext_page_as_text(output, text_page)
    output.fz_close_output()
    data: bytes = buffer.fz_buffer_extract()
    return data.decode(errors="replace")


def _take_images(text_page: pymupdf.TextPage) -> list[PaintedImage]:
    images = []
    block, order = text_page.this.m_internal.first_block, 0
    while block:
        if block.type == mupdf.FZ_STEXT_BLOCK_IMAGE:
            box, wrapped = box_of(block.bbox), mupdf.FzStextBlock(block)
            if box[0] < box[2] and box[1] < box[3]:
                images.append(PaintedImage(order, box, wrapped.i_image(), wrapped.i_transform()))
            # `extractDICT` would encode each image as PNG, but skips those that are off the page.
            block.bbox.x0, block.bbox.x1 = -2e6, -1e6
        block, order = block.next, order + 1
    return images


def _turn_needed(texts: list[Raw]) -> int:
    if all(line["dir"][0] > 0.9 for block in texts for line in block["lines"]):
        return 0
    letters: Counter[int] = Counter()
    for block in texts:
        for line in block["lines"]:
            turn = _TURNS.get((round(line["dir"][0]), round(line["dir"][1])), 0)
            letters[turn] += sum(len(span["text"]) for span in line["spans"])
    turn, count = letters.most_common(1)[0]
    return turn if count > 0.6 * letters.total() else 0
