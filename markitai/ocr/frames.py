"""The pages of a picture file: several in a TIFF, else one. Animations show their first frame."""

import struct
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from PIL import Image, ImageFilter, ImageOps, UnidentifiedImageError

from markitai.errors import damaged, limit_exceeded
from markitai.limits import Limits
from markitai.pictures import open_picture
from markitai.source import Source

_TIFF_MARKS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_MOST_IN_COLOUR = 10_000_000  # pixels; colour takes four times the memory
_SUBFILE_TYPE, _THUMBNAIL_OR_MASK = 254, 0b101  # TIFF 6.0, section 8
_DECODING_ERRORS = (OSError, ValueError, SyntaxError, EOFError, TypeError, KeyError, struct.error)


class Frames:
    def __init__(self, image: Image.Image, name: str, limits: Limits) -> None:
        self._image, self._name, self._limits = image, name, limits

    def page_indexes(self) -> list[int]:
        from PIL.TiffImagePlugin import TiffImageFile

        image = self._image
        if not isinstance(image, TiffImageFile):
            return [0]
        indexes = []
        with _reported(self._name):
            for index in range(image.n_frames):
                image.seek(index)
                if not image.tag_v2.get(_SUBFILE_TYPE, 0) & _THUMBNAIL_OR_MASK:
                    indexes.append(index)
        return indexes or [0]

    def decoded(self, index: int, *, lean: bool = False) -> Image.Image:
        """Turned as its EXIF data says. It is valid until the next call.

        `lean` lets a large JPEG lose its colour.
        """
        image, most = self._image, self._limits.max_pixels
        with _reported(self._name):
            if image.format == "TIFF":
                image.seek(index)
            if image.width * image.height > most:
                what = f"{self._name} has {image.width:,} by {image.height:,} pixels"
                raise limit_exceeded(what, "max_pixels", most)
            if lean and image.width * image.height > _MOST_IN_COLOUR:
                image.draft("L", None)
            image.load()
            ImageOps.exif_transpose(image, in_place=True)
        return image


@contextmanager
def open_frames(source: Source, limits: Limits) -> Iterator[Frames]:
    with source.open() as stream:
        with _reported(source.name):
            if stream.read(4) in _TIFF_MARKS:  # which may be far too long to read for each page
                Image.MAX_IMAGE_PIXELS = None
                image: Image.Image = Image.open(stream, formats=["TIFF"])
            else:
                image = open_picture(source.read(), sys.maxsize)
        yield Frames(image, source.name, limits)


def on_paper(image: Image.Image, mode: str) -> Image.Image:
    """In mode "L" or "RGB", as a viewer would show it."""
    if image.mode.startswith(("I", "F")):  # Pillow would clip these at 255
        values = image.convert("F")
        low, high = (float(str(bound)) for bound in values.getextrema())
        image = values.point(lambda value: (value - low) * (255 / (high - low or 1))).convert("L")
    if image.mode == "LAB":
        image = image.getchannel("L")
    if not image.has_transparency_data:
        return image if image.mode == mode else image.convert(mode)
    image = image.convert("RGBA")
    alpha = image.getchannel("A")
    if alpha.getextrema() == (255, 255):
        return image.convert(mode)
    paper = Image.new("L", image.size, _paper_level(image, alpha)).convert(mode)
    return Image.composite(image.convert(mode), paper, alpha)


def _paper_level(image: Image.Image, alpha: Image.Image) -> int:
    """White, unless the outlines of what is drawn show much better on black or grey."""
    counts = image.convert("L").histogram(alpha.filter(ImageFilter.FIND_EDGES))

    def shown(paper: int) -> float:
        standing_out = sum(count for level, count in enumerate(counts) if abs(level - paper) > 55)
        return standing_out * (1.05 if paper == 255 else 1)

    return max((255, 0, 128), key=shown)


@contextmanager
def _reported(name: str) -> Iterator[None]:
    try:
        yield
    except UnidentifiedImageError:
        raise damaged(name, "it is not a picture of a known type") from None
    except _DECODING_ERRORS as error:
        raise damaged(name, f"its pixels cannot be decoded ({str(error).strip()})") from error
