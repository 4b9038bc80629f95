"""OCR as readers use it: stored results, pages with their pictures, and warnings."""

from collections.abc import Callable

import numpy as np
from PIL import Image

from markitai.context import Context
from markitai.document import Picture
from markitai.layout.boxes import holds_middle
from markitai.layout.page import Page
from markitai.ocr import model_files, store
from markitai.ocr.engine import read_pixels
from markitai.ocr.frames import on_paper
from markitai.ocr.languages import OTHER_SCRIPTS, script_of
from markitai.ocr.pixels import Pixels, grey_pixels
from markitai.ocr.reading import Reading
from markitai.ocr.typeset import points_per_pixel, typeset


def recognize(pixels: Pixels, context: Context, *places: int, secret: bool = False) -> Reading:
    """`secret` keeps the text off the disk. `places` are the pages that a warning names."""
    options = context.options
    entry = reading = None
    if options.cache.enabled and not secret and not options.password:
        model = model_files.obtain_recognizer(script_of(options.ocr.lang), context)
        identity = f"{model} {model.stat().st_mtime_ns} {pixels.shape}".encode()
        entry = store.entry_path(options, identity, np.ascontiguousarray(pixels).data)
        reading = None if options.cache.no_cache else store.load(entry)
    if reading is None:
        reading = read_pixels(pixels, context)
        if entry:
            store.save(entry, reading, options)
    if reading.doubtful:
        context.warn(
            "ocr_script",
            "OCR met text that it cannot read well, which is missing or wrong here; it may be "
            "handwritten, blurred or in a script that the recogniser lacks",
            *places,
            hint=f"For another script, pass `ocr_lang: ...` (ocr.lang) with {OTHER_SCRIPTS}.",
        )
    return reading


def picture_page(
    image: Image.Image,
    context: Context,
    *places: int,
    secret: bool = False,
    illustrated: bool = False,
) -> Page:
    """`illustrated` asks for the pictures on the page, cut out."""
    pixels, dpi = grey_pixels(image)
    reading = recognize(pixels, context, *places, secret=secret)
    page = typeset(reading, places[0] if places else 1, points_per_pixel(reading, dpi))
    if illustrated:
        store_illustrations(page, reading, lambda: image, context)
        note_picture_text(page)
    return page


def note_picture_text(page: Page) -> None:
    """A picture with its text is not read again as part of an enclosing mail or archive."""
    for figure in page.figures:
        if figure.picture:
            inside = [line for line in page.lines if holds_middle(figure.box, line.box)]
            inside.sort(key=lambda line: (line.box[1], line.box[0]))
            figure.picture.text = "\n".join(line.text for line in inside)


def store_illustrations(
    page: Page, reading: Reading, draw: Callable[[], Image.Image], context: Context
) -> None:
    """Give the page's figures their pictures. `draw` gives what was read, in colour."""
    if not reading.illustrations or context.options.output.text_only:
        return
    image = draw()
    image = on_paper(image, "L" if image.mode in ("1", "L") else "RGB")
    image = image.rotate(90 * reading.turns, expand=True)
    if abs(reading.skew) > 0.3:
        image = image.rotate(reading.skew, Image.Resampling.BILINEAR, fillcolor="white")
    across, down = image.width / reading.width, image.height / reading.height
    for figure, (left, top, right, bottom) in zip(page.figures, reading.illustrations, strict=True):
        box = left * across, top * down, right * across, bottom * down
        figure.picture = stored(image.crop(box), context)


def stored(image: Image.Image, context: Context) -> Picture | None:
    image.info.clear()  # its source's orientation and transparency are already applied
    return None if context.options.output.text_only else context.picture(image)


def warn_no_text(context: Context, *places: int) -> None:
    hint = "If there is text, try a sharper scan, or pass `llm: true` to use a vision model."
    context.warn("ocr_no_text", "OCR found no text", *places, hint=hint)
