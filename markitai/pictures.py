"""Pictures and attachments as asset files, named by their content."""

import io
import os
from pathlib import Path
from typing import TYPE_CHECKING

from markitai.options import ImageOptions, Options
from markitai.storage import write_atomically

if TYPE_CHECKING:
    from PIL.Image import Image

# Markdown viewers and vision models take these as they are.
_VIEWABLE = {"JPEG": "jpg", "MPO": "jpg", "PNG": "png", "GIF": "gif", "WEBP": "webp"}
# Not Pillow's whole list: it would hand EPS to Ghostscript.
_DECODED = ("PNG", "JPEG", "GIF", "BMP", "DIB", "TIFF", "WEBP", "AVIF", "JPEG2000", "PPM", "ICO")
_HEIF_BRANDS = (b"heic", b"heix", b"hevc", b"heim", b"heis", b"mif1", b"msf1")


class UnreadablePicture(Exception):
    pass


def store_asset(data: bytes, extension: str, folder: Path) -> Path:
    from hashlib import sha256

    if not (extension.isascii() and extension.isalnum() and len(extension) <= 10):
        extension = "bin"
    path = folder / f"{sha256(data).hexdigest()[:24]}.{extension.lower()}"
    if not os.path.exists(path):
        write_atomically(path, data)
    return path


def is_too_small(width: int, height: int, options: ImageOptions) -> bool:
    least = options.filter
    return width < least.min_width or height < least.min_height or width * height < least.min_area


def store_picture(picture: bytes | Image, folder: Path, options: Options) -> Path | None:
    """The stored file, or None for a picture too small to be content."""
    data = picture if isinstance(picture, bytes) else b""
    if extension := _vector_extension(data):
        return store_asset(data, extension, folder)
    settings = options.image
    try:
        most = options.limits.max_pixels
        image = open_picture(picture, most) if isinstance(picture, bytes) else picture
        if is_too_small(*image.size, settings):
            return None
        oversized = image.width > settings.max_width or image.height > settings.max_height
        shrink = oversized and settings.compress
        extension = _VIEWABLE.get(image.format or "")
        if shrink or not extension or image.mode == "CMYK":
            data, extension = _encode(image, settings, shrink=shrink)
    except (OSError, ValueError, SyntaxError, EOFError) as error:  # what Pillow's decoders raise
        raise UnreadablePicture(str(error)) from error
    return store_asset(data, extension, folder)


def uncompressed(picture: bytes | Image) -> bytes:
    """A file's bytes as they are, or pixels in a format that costs nothing to write."""
    if isinstance(picture, bytes):
        return picture
    picture.save(output := io.BytesIO(), "TIFF")
    return output.getvalue()


def open_picture(data: bytes, max_pixels: int) -> Image:
    """Read the header only; pixels are decoded on first use."""
    from PIL import Image

    formats: tuple[str, ...] = _DECODED
    if data[4:8] == b"ftyp" and data[8:12] in _HEIF_BRANDS:
        import pi_heif

        pi_heif.register_heif_opener()
        formats += ("HEIF",)
    Image.MAX_IMAGE_PIXELS = None  # our own limit applies
    image = Image.open(io.BytesIO(data), formats=formats)
    if image.width * image.height > max_pixels:
        raise UnreadablePicture(f"it has more than {max_pixels:,} pixels (limits.max_pixels)")
    return image


def _vector_extension(data: bytes) -> str | None:
    if data[40:44] == b" EMF":
        return "emf"
    if data.startswith((b"\xd7\xcd\xc6\x9a", b"\x01\x00\x09\x00")):
        return "wmf"
    is_markup = data[:64].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<")
    return "svg" if is_markup and b"<svg" in data[:4096] else None


def _encode(image: Image, settings: ImageOptions, *, shrink: bool) -> tuple[bytes, str]:
    from PIL import Image, ImageOps

    bounds = (settings.max_width, settings.max_height)
    if shrink:
        scale = min(bounds[0] / image.width, bounds[1] / image.height)
        image.draft(None, (round(image.width * scale) or 1, round(image.height * scale) or 1))
    ImageOps.exif_transpose(image, in_place=True)
    transparent = image.has_transparency_data
    # JPEG has no transparency, and smears black-and-white line art.
    lossless = settings.format == "jpeg" and (transparent or image.mode == "1")
    kind = "png" if lossless else settings.format
    if image.mode.startswith("I;16"):
        image = image.point(lambda value: value / 256)
    grey = image.mode in ("1", "L") or image.mode.startswith("I")
    mode = "RGBA" if transparent else "L" if grey else "RGB"
    if shrink or image.mode != mode:  # a copy, as the caller's pixels must stay whole
        image = image.convert(mode)
    if shrink:
        image.thumbnail(bounds, Image.Resampling.BILINEAR)
    output = io.BytesIO()
    image.save(output, kind, quality=settings.quality, compress_level=2)
    return output.getvalue(), "jpg" if kind == "jpeg" else kind
