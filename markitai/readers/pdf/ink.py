"""Whether text leaves a trace on the page, found by drawing it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING

from pymupdf import mupdf

from markitai.layout.boxes import area
from markitai.layout.page import Box
from markitai.readers.pdf.painting import Painting, replay

if TYPE_CHECKING:
    from PIL.Image import Image

type Shows = Callable[[Box], bool]

LEAST_CONTRAST = 16  # of 255, in any channel
TEXT = ("fill_text", "stroke_text")
ALL_BUT_TEXT = ("fill_path", "stroke_path", "fill_shade", "fill_image", "fill_image_mask")
_FAINTEST_INK = 14  # thin strokes do not reach their full colour
_FAINTEST_TRACE = 6
_MOST_PIXELS = 4e6


def alike(first: int, second: int, contrast: int = LEAST_CONTRAST) -> bool:
    return (
        abs((first >> 16) - (second >> 16)) < contrast
        and abs((first >> 8 & 255) - (second >> 8 & 255)) < contrast
        and abs((first & 255) - (second & 255)) < contrast
    )


def core(box: Box, text: str) -> Box:
    """The part of a text's box that its neighbours' letters do not reach."""
    left, top, right, bottom = box
    inset = min(1.5, (right - left) / 3)
    if any(map(str.isalnum, text)):
        top, bottom = top + 0.35 * (bottom - top), bottom - 0.3 * (bottom - top)
    return left + inset, top, right - inset, bottom


def text_ink(painting: Painting, region: Box, *, seamless: bool = False) -> Shows:
    """Where the page looks different without its text.

    `seamless` closes the gaps that smoothing leaves between shapes, so the least trace counts.
    """
    from PIL import ImageChops

    with _hard_edges() if seamless else nullcontext():
        drawn, bare = (draw(painting, region, _scale(painting), without) for without in ((), TEXT))
    ink = ImageChops.difference(_image(drawn), _image(bare))
    return _finder(ink, drawn, _scale(painting), _FAINTEST_TRACE if seamless else _FAINTEST_INK)


def unobstructed_ink(painting: Painting, region: Box) -> Shows:
    """Where the text would show if nothing else were painted."""
    drawn = draw(painting, region, _scale(painting), ALL_BUT_TEXT, on_paper=False)
    return _finder(_image(drawn).getchannel("A"), drawn, _scale(painting), _FAINTEST_INK)


def draw(
    painting: Painting, region: Box, scale: float, without: tuple[str, ...], on_paper: bool = True
) -> mupdf.FzPixmap:
    """`without` names the calls of a MuPDF device that are left out."""
    matrix = mupdf.fz_scale(scale, scale)
    shown = mupdf.fz_intersect_rect(mupdf.FzRect(*region), mupdf.FzRect(*painting.box))
    pixels = mupdf.fz_round_rect(mupdf.fz_transform_rect(shown, matrix))
    pixmap = mupdf.fz_new_pixmap_with_bbox(
        mupdf.fz_device_rgb(), pixels, mupdf.FzSeparations(), int(not on_paper)
    )
    if on_paper:
        mupdf.fz_clear_pixmap_with_value(pixmap, 255)
    else:
        mupdf.fz_clear_pixmap(pixmap)
    device = mupdf.fz_new_draw_device(matrix, pixmap)
    for call in without:
        setattr(device.m_internal, call, None)
    replay(painting.drawable(), device, shown)
    mupdf.fz_close_device(device)
    return pixmap


@contextmanager
def _hard_edges() -> Iterator[None]:
    usual = mupdf.fz_graphics_aa_level()
    mupdf.fz_set_graphics_aa_level(0)
    try:
        yield
    finally:
        mupdf.fz_set_graphics_aa_level(usual)


def _scale(painting: Painting) -> float:
    return float(min(1.0, (_MOST_PIXELS / area(painting.box)) ** 0.5))


def _image(pixmap: mupdf.FzPixmap) -> Image:
    from PIL import Image

    mode, size = "RGBA" if pixmap.alpha() else "RGB", (pixmap.w(), pixmap.h())
    if 0 in size:
        return Image.new(mode, (0, 0))
    return Image.frombytes(mode, size, pixmap.fz_pixmap_samples_memoryview())


def _finder(levels: Image, drawn: mupdf.FzPixmap, scale: float, faintest: int) -> Shows:
    if 0 in levels.size:
        return lambda _: True  # nothing was drawn, so nothing is proved hidden
    ink = levels.point(([0] * faintest + [255] * (256 - faintest)) * len(levels.getbands()))
    x, y = drawn.fz_pixmap_x(), drawn.fz_pixmap_y()

    def shows(box: Box) -> bool:
        left, top, right, bottom = (edge * scale for edge in box)
        return bool(ink.crop((left - x, top - y, right - x + 1, bottom - y + 1)).getbbox())

    return shows
