"""Find the lines of text in a picture."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from markitai.context import Context
from markitai.ocr.networks import Floats, Pixels, detector

_FIRST_LOOK_PIXELS = 400_000
_LEAST_SHORT_SIDE = 448  # so that a long screenshot or receipt is not shrunk to a thread
_LEAST_SCALE, _MOST_SCALE = 0.125, 1.5
_LEAST_HEIGHT = 16  # of a strip as the detector sees it; below this it joins and misses lines
_WANTED_HEIGHT = 21
_TILE_PIXELS = 600_000  # the detector's memory grows with its input
_TILE_MARGIN = 32
_TEXT_LEVEL, _STRIP_LEVEL = 0.3, 0.45
_GROWTH = 1.6  # the detector marks a line's core; this is the factor it was trained to shrink by


class Strip(NamedTuple):
    """A tilted rectangle around one line."""

    x: float  # of the centre
    y: float
    width: float
    height: float
    angle: float  # radians clockwise, within an eighth of a turn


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


def resized(pixels: Pixels, width: int, height: int) -> Pixels:
    """Halving first keeps thin strokes, at a fraction of the cost of a true area filter."""
    while pixels.shape[1] >= 2 * width and pixels.shape[0] >= 2 * height:
        even = pixels[: pixels.shape[0] // 2 * 2, : pixels.shape[1] // 2 * 2]
        pixels = np.asarray(cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
    method = cv2.INTER_AREA if height < pixels.shape[0] else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(pixels, (width, height), interpolation=method))


def _strips_at(pixels: Pixels, scale: float, context: Context) -> list[Strip]:
    height, width = (max(1, round(side * scale)) for side in pixels.shape)
    small = resized(pixels, width, height)
    padded = np.pad(small, ((0, -height % 32), (0, -width % 32)), mode="edge")
    likelihood = _text_likelihood(padded, context)[:height, :width]
    across, down = pixels.shape[1] / width, pixels.shape[0] / height
    return [
        Strip(x * across, y * down, wide * across, high * down, angle)
        for x, y, wide, high, angle in _strips_in(likelihood)
    ]


def _text_likelihood(pixels: Pixels, context: Context) -> Floats:
    height, width = pixels.shape
    columns = math.ceil(width / 1600)
    rows = math.ceil(pixels.size / columns / _TILE_PIXELS)
    likelihood = np.zeros(pixels.shape, np.float32)
    for top, bottom in _cuts(height, rows):
        for left, right in _cuts(width, columns):
            y, x = max(0, top - _TILE_MARGIN), max(0, left - _TILE_MARGIN)
            tile = pixels[y : bottom + _TILE_MARGIN, x : right + _TILE_MARGIN]
            if tile.min() < tile.max():
                found = detector().run(tile)[0]
                likelihood[top:bottom, left:right] = found[
                    top - y : bottom - y, left - x : right - x
                ]
            context.tick()
    return likelihood


def _cuts(length: int, count: int) -> Iterator[tuple[int, int]]:
    return pairwise(sorted({length // 32 * index // count * 32 for index in range(count + 1)}))


def _strips_in(likelihood: Floats) -> Iterator[Strip]:
    mask = cv2.dilate((likelihood > _TEXT_LEVEL).astype(np.uint8), np.ones((2, 2), np.uint8))
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask)
    for label, (left, top, width, height, area) in enumerate(stats.tolist()):
        if not label or area < 9 or min(width, height) < 3:
            continue
        window = np.s_[top : top + height, left : left + width]
        inside = labels[window] == label
        if likelihood[window][inside].mean() >= _STRIP_LEVEL:
            strip = _strip_around(inside.astype(np.uint8))
            yield strip._replace(x=strip.x + left, y=strip.y + top)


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
