"""Find the drawn lines of tables and forms in a level picture."""

from collections.abc import Iterator
from statistics import median

import cv2
import numpy as np

from markitai.layout.page import Box
from markitai.ocr.detect import resized
from markitai.ocr.networks import Pixels
from markitai.ocr.reading import TextLine

_WORKING_SIZE = 16  # pixels to the font size: enough to keep a hairline, and quick
_LEAST_CONTRAST = 18


def find_rules(pixels: Pixels, lines: list[TextLine]) -> list[Box]:
    """Thin straight marks, and the edges of filled cells, that are longer than any letter."""
    size = median(line.size for line in lines)
    scale = min(1, _WORKING_SIZE / size)
    height, width = (max(1, round(side * scale)) for side in pixels.shape)
    small = resized(pixels, width, height)
    em = size * scale
    text = np.zeros(small.shape, np.uint8)
    for line in lines:
        for left, top, right, bottom, _ in line.words:
            corners = np.array([left, top + line.size / 10, right, bottom - line.size / 5]) * scale
            x0, y0, x1, y1 = np.maximum(corners, 0).round().astype(int)
            text[y0:y1, x0:x1] = 1
    across = _level_rules(small, text, em, 2.5)
    down = _level_rules(cv2.transpose(small), cv2.transpose(text), em, 1.2)  # type: ignore[arg-type]
    boxes = [*across, *((top, left, bottom, right) for left, top, right, bottom in down)]
    return [(x0 / scale, y0 / scale, x1 / scale, y1 / scale) for x0, y0, x1, y1 in boxes]


def _level_rules(pixels: Pixels, text: Pixels, em: float, least_ems: float) -> Iterator[Box]:
    edges = cv2.morphologyEx(pixels, cv2.MORPH_GRADIENT, np.ones((3, 1), np.uint8))
    marks = ((edges > _LEAST_CONTRAST) & (text == 0)).astype(np.uint8)
    long = cv2.morphologyEx(marks, cv2.MORPH_OPEN, np.ones((1, int(em * least_ems) | 1), np.uint8))
    # Bridges crossings and the breaks of a poor scan.
    whole = cv2.morphologyEx(long, cv2.MORPH_CLOSE, np.ones((3, int(em * 0.6) | 1), np.uint8))
    _, _, stats, centres = cv2.connectedComponentsWithStats(whole)
    for (left, _, width, height, area), (_, y) in zip(
        stats[1:].tolist(), centres[1:].tolist(), strict=True
    ):
        if area / width < 0.4 * em + 2 and height < 0.5 * em + 0.02 * width + 2:
            yield left, y, left + width, y + 1
