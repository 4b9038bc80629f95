"""A page's images become stored pictures."""

import io
import struct
import zlib
from typing import TYPE_CHECKING

from pymupdf import mupdf

from markitai.context import Context
from markitai.document import Picture
from markitai.layout.page import Figure
from markitai.pictures import is_too_small
from markitai.readers.pdf.painting import PaintedImage

if TYPE_CHECKING:
    from PIL import Image

_MOST_PIXELS_KEPT = 6_000_000
_STREAMED = (mupdf.FZ_IMAGE_FAX, mupdf.FZ_IMAGE_FLATE, mupdf.FZ_IMAGE_JBIG2)
_SMALLEST_SIDE = 12  # points; anything less is a bullet or a rule


class PictureStore:
    """Stores each image once, however many pages show it."""

    def __init__(self, context: Context, *, enabled: bool = True) -> None:
        options = context.options
        self._context = context
        self._pixels = 0
        self._enabled = enabled and (options.ocr.enabled or not options.output.text_only)
        # MuPDF caches images, so an address names one for as long as it is held here.
        self._stored: dict[tuple[int, int], tuple[mupdf.FzImage, Picture | None]] = {}

    def release_pixels(self) -> None:
        """MuPDF keeps up to 256 MB of decoded images, in one cache with fonts and profiles."""
        if self._pixels > _MOST_PIXELS_KEPT:
            mupdf.fz_empty_store()
            self._pixels = 0

    def figures(
        self, images: list[PaintedImage], page_number: int, *, stored: bool
    ) -> list[Figure]:
        self._pixels += sum(painted.image.w() * painted.image.h() for painted in images)
        return [
            Figure(painted.box, self._picture(painted, page_number) if stored else None)
            for painted in images
            if not painted.is_gradient
        ]

    def _picture(self, painted: PaintedImage, page_number: int) -> Picture | None:
        image, (left, top, right, bottom) = painted.image, painted.box
        options = self._context.options
        if (
            not self._enabled
            or min(right - left, bottom - top) < _SMALLEST_SIDE
            or is_too_small(image.w(), image.h(), options.image)
        ):
            return None
        key = image.m_internal_value(), _orientation(painted.matrix)
        if key not in self._stored:
            self._stored[key] = image, self._store(image, key[1], page_number)
        picture = self._stored[key][1]
        return picture and Picture(picture.path)

    def _store(self, image: mupdf.FzImage, orientation: int, page_number: int) -> Picture | None:
        context = self._context
        try:
            if image.w() * image.h() <= context.options.limits.max_pixels:
                is_plain = orientation == _UPRIGHT and not image.m_internal.mask
                data = (_original_jpeg(image) or _bilevel_png(image)) if is_plain else None
                return context.picture(data or _as_shown(image, orientation))
        except mupdf.FzErrorBase:
            pass
        message = "A picture that is damaged or too large was left out"
        context.warn("picture_skipped", message, page_number)
        return None


_UPRIGHT = -1


def _orientation(matrix: mupdf.FzMatrix) -> int:
    """The `Image.Transpose` value that makes the stored pixels look as they do on the page."""
    if abs(matrix.a) >= abs(matrix.b):
        return ((_UPRIGHT, 1), (0, 3))[matrix.a < 0][matrix.d < 0]
    return ((5, 4), (2, 6))[matrix.b < 0][matrix.c < 0]


def _original_jpeg(image: mupdf.FzImage) -> bytes | None:
    stored = mupdf.ll_fz_compressed_image_buffer(image.m_internal)
    if stored.params.type != mupdf.FZ_IMAGE_JPEG or image.n() not in (1, 3):
        return None
    if image.m_internal.use_decode:
        return None
    return bytes(mupdf.FzBuffer(mupdf.ll_fz_keep_buffer(stored.buffer)).fz_buffer_extract_copy())


def _bilevel_png(image: mupdf.FzImage) -> bytes | None:
    """PNG packs bits as PDF does. Pillow would unpack and repack them, which is slow."""
    plain = image.m_internal
    is_gray = plain.imagemask or mupdf.fz_colorspace_is_gray(image.colorspace())
    stored = mupdf.ll_fz_compressed_image_buffer(plain)
    if plain.bpc != 1 or not is_gray or plain.use_decode or stored.params.type not in _STREAMED:
        return None
    stream = mupdf.FzStream(mupdf.ll_fz_open_compressed_buffer(stored))
    stride = (plain.w + 7) // 8
    size = stride * plain.h
    bits = mupdf.fz_read_best(stream, size, 2 * size + 4096)[0].fz_buffer_extract()
    if len(bits) < size:
        return None
    rows = b"".join([b"\0" + bits[start : start + stride] for start in range(0, size, stride)])
    header = struct.pack(">IIB4x", plain.w, plain.h, 1)
    chunks = b"IHDR" + header, b"IDAT" + zlib.compress(rows, 1), b"IEND"
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4) for chunk in chunks
    )


def _decoded(image: mupdf.FzImage) -> Image.Image:
    from PIL import Image

    pixmap = mupdf.fz_get_unscaled_pixmap_from_image(image)
    space = mupdf.fz_pixmap_colorspace(pixmap)
    if space.m_internal and not (space.fz_colorspace_is_gray() or space.fz_colorspace_is_rgb()):
        rgb, none = mupdf.fz_device_rgb(), mupdf.FzColorspace()
        defaults = mupdf.FzDefaultColorspaces(None)
        pixmap = mupdf.fz_convert_pixmap(pixmap, rgb, none, defaults, mupdf.FzColorParams(), 1)
    mode = ("L", "LA", "RGB", "RGBA")[pixmap.n() - 1]
    return Image.frombytes(mode, (pixmap.w(), pixmap.h()), pixmap.fz_pixmap_samples_memoryview())


def _masked(picture: Image.Image, mask: Image.Image) -> Image.Image:
    """As it looks on white paper. Only a pale picture, which would vanish, stays transparent."""
    from PIL import Image, ImageStat

    if mask.getextrema() == (255, 255):
        return picture
    if mask.size != picture.size:
        mask = mask.resize(picture.size)
    sample, shown = (each.resize((64, 64), Image.Resampling.NEAREST) for each in (picture, mask))
    if not shown.getbbox() or ImageStat.Stat(sample.convert("L"), shown).extrema[0][0] > 200:
        picture.putalpha(mask)
        return picture
    paper = Image.new(picture.mode, picture.size, "white")
    paper.paste(picture, mask=mask)
    return paper


def _as_shown(image: mupdf.FzImage, orientation: int) -> bytes | Image.Image:
    """Pixels, whose stored format the picture options decide, or line art as a PNG."""
    from PIL import Image, ImageOps

    picture = _decoded(image)
    if image.imagemask():  # a stencil says where the ink is
        picture = ImageOps.invert(picture)
    if image.m_internal.mask:
        picture = _masked(picture, _decoded(image.mask()).convert("L"))
    elif image.bpc() == 1 and picture.mode == "L":
        picture = picture.convert("1", dither=Image.Dither.NONE)
    if orientation != _UPRIGHT:
        picture = picture.transpose(Image.Transpose(orientation))
    if picture.mode != "1":
        return picture
    picture.save(output := io.BytesIO(), "PNG", compress_level=1)
    return output.getvalue()
