"""A decoded picture as the grey, square pixels that OCR works on."""

import math

import numpy as np
from PIL import Image

from markitai.ocr.frames import on_paper
from markitai.ocr.networks import Pixels

MOST_PIXELS = 36_000_000  # A4 at 600 dpi; more only costs memory


def grey_pixels(image: Image.Image) -> tuple[Pixels, float]:
    """The pixels, and how many make an inch: 1 if the file does not say."""
    across, down = map(float, image.info.get("dpi") or (1, 1))
    if not (0 < across < 1e5 and 0 < down < 1e5):
        across = down = 1
    grey, dpi = on_paper(image, "L"), max(across, down)
    shrink = math.ceil(math.sqrt(grey.width * grey.height / MOST_PIXELS))
    if shrink > 1:
        grey = grey.reduce(shrink)
    if image.format == "TIFF" and 1.2 < dpi / min(across, down) < 4.5:  # a fax
        grey = grey.resize((round(grey.width * dpi / across), round(grey.height * dpi / down)))
    return np.asarray(grey), dpi / shrink
