"""Page images: of PDFs, of pictures, and of Office files through LibreOffice."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from markitai.context import Context, parse_pages
from markitai.document import Document, page_starts
from markitai.errors import MarkitaiError
from markitai.passes import libreoffice
from markitai.source import Source
from markitai.sources.detect import detect
from markitai.storage import write_atomically

if TYPE_CHECKING:
    from PIL.Image import Image

_DPI = 150
_LONGEST_SIDE = 2400  # pixels; vision models shrink anything larger
_PAGES_IN_PART = 8
_NUMBERED_AS_READ = ("pdf", "image", "pptx", "ppt", "odp")


class _Pages(NamedTuple):
    total: int
    draw: Callable[[int], Image]


def add_screenshots(
    document: Document, source: Source, context: Context, folder: Path, stem: str
) -> None:
    """A failure to draw is a warning, because the text is still of use."""
    try:
        source = _unlocked(source, context)
        drawable = _drawable(source, context)
    except MarkitaiError as error:
        context.warn("screenshot_skipped", error.message.removesuffix("."), hint=error.hint)
        return
    with _open(drawable, context) as pages:
        numbers = context.selected_pages(pages.total)
    paths = {number: folder / f"{stem}.page{number:04}.jpg" for number in numbers}
    wanted = list(paths.items())
    starts = range(0, len(wanted), _PAGES_IN_PART)
    context.spread(_write_pages, [(drawable, wanted[at : at + _PAGES_IN_PART]) for at in starts])
    document.screenshots = list(paths.values())
    if source.format in _NUMBERED_AS_READ:
        for page in page_starts(document.blocks):
            page.screenshot = paths.pop(page.number, None)


def render_page(source: Source, context: Context, number: int) -> bytes:
    """One page, slide or picture as a JPEG."""
    with _open(_drawable(_unlocked(source, context), context), context) as pages:
        parse_pages(str(number) if number > 0 else "0", pages.total)
        return _jpeg(pages.draw(number), context)


def _unlocked(source: Source, context: Context) -> Source:
    source = source if source.format else detect(source, context)
    if source.format != "encrypted":
        return source
    from markitai.readers.encrypted import decrypt

    return detect(decrypt(source, context)._replace(format=""), context)


def _drawable(source: Source, context: Context) -> Source:
    """A PDF or a picture, in a file, so that parts of the work are cheap to send."""
    if source.format in libreoffice.FORMATS:
        return Source(source.name, libreoffice.to_pdf(source, context), format="pdf")
    if source.format not in ("pdf", "image"):
        raise MarkitaiError(
            "UNSUPPORTED_FORMAT",
            f"{source.name} has no pages to draw.",
            "Page images are made of PDFs, Office files, pictures and URLs.",
        )
    return context.on_disk(source)


def _write_pages(part: tuple[Source, list[tuple[int, Path]]], context: Context) -> None:
    source, wanted = part
    with _open(source, context) as pages:
        for number, path in wanted:
            write_atomically(path, _jpeg(pages.draw(number), context))
            context.tick()


@contextmanager
def _open(source: Source, context: Context) -> Iterator[_Pages]:
    from markitai.ocr.frames import on_paper, open_frames

    if source.format == "image":
        with open_frames(source, context.options.limits) as frames:
            indexes = frames.page_indexes()
            yield _Pages(len(indexes), lambda n: on_paper(frames.decoded(indexes[n - 1]), "RGB"))
        return
    import pymupdf
    from PIL import Image

    from markitai.readers.pdf.opening import open_pdf

    def draw(number: int) -> Image.Image:
        page = pdf[number - 1]
        zoom = min(_DPI / 72, _LONGEST_SIDE / max(page.rect.width, page.rect.height))
        pixmap = page.get_pixmap(matrix=pymupdf.Matrix(zoom, zoom))
        return Image.frombytes("RGB", (pixmap.width, pixmap.height), pixmap.samples_mv)

    with open_pdf(source, context.options.password) as pdf:
        yield _Pages(pdf.page_count, draw)


def _jpeg(image: Image, context: Context) -> bytes:
    image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    output = io.BytesIO()
    image.save(output, "JPEG", quality=context.options.screenshot.quality)
    return output.getvalue()
