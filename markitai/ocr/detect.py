"""Find the lines of text in a picture."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from markitai.context import Context
from markitai.ocr.networks import detector
from markitai.ocr.pixels import Pixels, resized

_FIRST_LOOK_PIXELS = 400_000
_LEAST_SHORT_SIDE = 448  # so that a long screenshot or receipt is not shrunk to a thread
_LEAST_SCALE, _MOST_SCALE = 0.125, 1.5
_LEAST_HEIGHT = 16  # of a strip as the detector sees it; below this it joins and misses lines
_WANTED_HEIGHT = 21
_CLOSEST_LOOK_PIXELS = 5_000_000
_TILE_PIXELS = 480_000  # the detector's memory grows with its input
_TILE_MARGIN = 32
_FAINTEST_MARK, _BLANK_KEPT = 12, 16  # grey levels; pixels
_TEXT_LEVEL, _STRIP_LEVEL = 0.3, 0.45
_GROWTH = 1.6  # the detector marks a line's core; this is the factor it was trained to shrink by


class Strip(NamedTuple):
    """A tilted rectangle around one line."""

    x: float  # of the centre
    y: float
    width: float
    height: float
    angle: float  # radians clockwise, within an eighth of a turn
    likelihood: float = 1  # that it is text

    @property
    def length(self) -> float:
        """In heights, which is roughly half the number of Latin letters."""
        return self.width / self.height


def find_strips(pixels: Pixels, context: Context) -> list[Strip]:
    """Look at a small copy, and again more closely if the print proves small."""
    scale = max(
        math.sqrt(_FIRST_LOOK_PIXELS / pixels.size),
        min(1, _LEAST_SHORT_SIDE / min(pixels.shape)),
        _LEAST_SCALE,
    )
    scale = min(scale, _MOST_SCALE)
    strips = _strips_at(pixels, scale, context)
    heights = [min(strip.width, strip.height) * scale for strip in strips]
    height = float(np.percentile(heights, 25)) if strips else _WANTED_HEIGHT / 2
    closer = min(_MOST_SCALE, scale * min(2, _WANTED_HEIGHT / height))
    if height < _LEAST_HEIGHT and closer > 1.1 * scale:
        return _strips_at(pixels, closer, context)
    return strips


def find_small_print(pixels: Pixels, context: Context) -> list[Strip]:
    return _strips_at(pixels, min(1, math.sqrt(_CLOSEST_LOOK_PIXELS / pixels.size)), context)


def _strips_at(pixels: Pixels, scale: float, context: Context) -> list[Strip]:
    height, width = (max(1, round(side * scale)) for side in pixels.shape)
    small = resized(pixels, width, height)
    across, down = pixels.shape[1] / width, pixels.shape[0] / height
    rows, columns = _marked_range(small, 1), _marked_range(small, 0)
    small = small[rows, columns]
    height, width = small.shape
    padded = np.pad(small, ((0, -height % 32), (0, -width % 32)), mode="edge")
    likelihood = _text_likelihood(padded, context)[:height, :width]
    return [
        Strip(
            (columns.start + x) * across, (rows.start + y) * down, wide * across, high * down, *rest
        )
        for x, y, wide, high, *rest in _strips_in(likelihood)
    ]


def _marked_range(pixels: Pixels, axis: int) -> slice:
    """Blank margins would cost the detector as much as text does."""
    marked = np.flatnonzero(np.ptp(pixels, axis=axis) > _FAINTEST_MARK)
    if not len(marked):
        return slice(0, None)
    return slice(max(0, int(marked[0]) - _BLANK_KEPT), int(marked[-1]) + _BLANK_KEPT)


def _text_likelihood(pixels: Pixels, context: Context) -> Pixels:
    height, width = pixels.shape
    columns = math.ceil(width / 1600)
    rows = math.ceil(pixels.size / columns / _TILE_PIXELS)
    likelihood = np.zeros_like(pixels)
    for top, bottom in _cuts(height, rows):
        for left, right in _cuts(width, columns):
            y, x = max(0, top - _TILE_MARGIN), max(0, left - _TILE_MARGIN)
            tile = pixels[y : bottom + _TILE_MARGIN, x : right + _TILE_MARGIN]
            if tile.min() < tile.max():
                found = detector().run(tile)[0] * 255
                likelihood[top:bottom, left:right] = found[
                    top - y : bottom - y, left - x : right - x
                ]
            context.tick()
    return likelihood


def _cuts(length: int, count: int) -> Iterator[tuple[int, int]]:
    return pairwise(sorted({length // 32 * index // count * 32 for index in range(count + 1)}))


def _strips_in(likelihood: Pixels) -> Iterator[Strip]:
    mask = cv2.dilate((likelihood > _TEXT_LEVEL * 255).view(np.uint8), np.ones((2, 2), np.uint8))
    outlines, nesting = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    for index, outline in enumerate(outlines):
        left, top, width, height = cv2.boundingRect(outline)
        is_hole = nesting[0, index, 3] >= 0
        if is_hole or min(width, height) < 3:
            continue
        core = np.zeros((height, width), np.uint8)
        cv2.fillPoly(core, [outline], (1,), offset=(-left, -top))
        mean = cv2.mean(likelihood[top : top + height, left : left + width], core)[0] / 255
        if mean >= _STRIP_LEVEL:
            strip = _strip_around(core)
            yield strip._replace(x=strip.x + left, y=strip.y + top, likelihood=mean)


def _strip_around(core: Pixels) -> Strip:
    moments = cv2.moments(core, binaryImage=True)
    lean, stretch = 2 * moments["mu11"], moments["mu20"] - moments["mu02"]
    is_long = math.hypot(lean, stretch) > 0.75 * (moments["mu20"] + moments["mu02"])
    angle = math.atan2(lean, stretch) / 2 if is_long else 0
    angle = (angle + math.pi / 4) % (math.pi / 2) - math.pi / 4
    cos, sin = math.cos(angle), math.sin(angle)
    rows, columns = np.nonzero(core)
    along, down = columns * cos + rows * sin, rows * cos - columns * sin
    width, height = float(np.ptp(along)), float(np.ptp(down))
    middle, level = float(along.min()) + width / 2, float(down.min()) + height / 2
    growth = _GROWTH * width * height / (width + height)
    x, y = middle * cos - level * sin, middle * sin + level * cos
    return Strip(x, y, width + growth, height + growth, angle)
