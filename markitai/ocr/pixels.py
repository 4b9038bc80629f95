"""The grey, square pixels that OCR works on."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from markitai.ocr.frames import on_paper

type Pixels = NDArray[np.uint8]  # grey, by row and column

MOST_PIXELS = 36_000_000  # A4 at 600 dpi; more only costs memory


def grey_pixels(image: Image.Image) -> tuple[Pixels, float]:
    """The pixels, and how many make an inch: 1 if the file does not say."""
    across, down = map(float, image.info.get("dpi") or (1, 1))
    if not (0 < across < 1e5 and 0 < down < 1e5):
        across = down = 1
    grey, dpi = _grey(image), max(across, down)
    shrink = math.ceil(math.sqrt(grey.width * grey.height / MOST_PIXELS))
    if shrink > 1:
        grey = grey.reduce(shrink)
    if image.format == "TIFF" and 1.2 < dpi / min(across, down) < 4.5:  # a fax
        grey = grey.resize((round(grey.width * dpi / across), round(grey.height * dpi / down)))
    return np.asarray(grey), dpi / shrink


def _grey(image: Image.Image) -> Image.Image:
    """Brightness, unless one colour shows far more: red on green is all one grey."""
    if image.mode in ("RGB", "RGBA", "P"):
        rows = image.resize((image.width, min(image.height, 48)), Image.Resampling.NEAREST)
        rows = rows.convert("RGB")
        brightness, *bands = map(_edge_strength, (rows.convert("L"), *rows.split()))
        if max(bands) > 9 * brightness:
            return on_paper(image, "RGB").getchannel(bands.index(max(bands)))
    return on_paper(image, "L")


def _edge_strength(band: Image.Image) -> float:
    return float(np.square(np.diff(np.asarray(band, np.float32))).sum())


def resized(pixels: Pixels, width: int, height: int) -> Pixels:
    """Halving first keeps thin strokes, at a fraction of the cost of a true area filter."""
    while pixels.shape[1] >= 2 * width and pixels.shape[0] >= 2 * height:
        even = pixels[: pixels.shape[0] // 2 * 2, : pixels.shape[1] // 2 * 2]
        pixels = np.asarray(cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
    method = cv2.INTER_AREA if height < pixels.shape[0] else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(pixels, (width, height), interpolation=method))


def dark_mask(pixels: Pixels) -> Pixels:
    return np.asarray(cv2.threshold(pixels, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1])


def components(mask: Pixels) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Each pixel's label, 0 outside the mask, and by label: left, top, width, height and area."""
    _, labels, stats, _ = cv2.connectedComponentsWithStatsWithAlgorithm(
        mask,
        8,
        cv2.CV_32S,
        cv2.CCL_BBDT,  # twice as quick as the default
    )
    return np.asarray(labels), np.asarray(stats)
