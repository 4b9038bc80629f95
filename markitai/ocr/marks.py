"""What a level picture shows besides its text: rules, illustrations, bullets and lone digits."""

import math
from collections.abc import Iterator
from statistics import median

import cv2
import numpy as np

from markitai.layout.boxes import area, grown, holds_middle
from markitai.layout.page import Box
from markitai.ocr.pixels import Pixels, components, resized
from markitai.ocr.reading import TextLine

_WORKING_SIZE = 18  # pixels to the font size: enough to keep a hairline, and quick
_MOST_PIXELS = 6_000_000
_LEAST_CONTRAST = 18
_PLAIN_CONTRAST = 60


class Marks:
    """Works on a small copy, and answers in the pixels of the original."""

    def __init__(self, pixels: Pixels, lines: list[TextLine]) -> None:
        self.size = median(line.size for line in lines)
        self._scale = min(1, _WORKING_SIZE / self.size, math.sqrt(_MOST_PIXELS / pixels.size))
        self._em = self.size * self._scale
        height, width = (max(1, round(side * self._scale)) for side in pixels.shape)
        self._pixels = resized(pixels, width, height)
        self._text = np.zeros((height, width), np.uint8)
        for line in lines:
            for left, top, right, bottom, _ in line.words:
                self._paint(self._text, (left, top, right, bottom - line.size / 12))

    def rules(self) -> list[Box]:
        """Thin straight marks, and the edges of filled cells, that are longer than any letter."""
        across = list(self._level_rules(self._pixels, self._text, 2.5))
        turned = self._level_rules(self._pixels.T.copy(), self._text.T.copy(), 1.2)
        down = [(top, left, bottom, right) for left, top, right, bottom in turned]
        return [self._enlarged(box) for box in across + down]

    def illustrations(self, rules: list[Box]) -> list[Box]:
        """Large inked areas with much that is neither text nor straight, clear of the edges."""
        pixels, em = self._pixels, self._em
        text = cv2.dilate(self._text, _square(em / 2))
        known = np.array(text, np.uint8)
        for rule in rules:
            self._paint(known, grown(rule, 3 / self._scale))
        busy = (cv2.morphologyEx(pixels, cv2.MORPH_GRADIENT, _square(3)) > 40) & (known == 0)
        paper = np.full_like(pixels, np.median(pixels[::4, ::4]))
        inked = (cv2.absdiff(pixels, paper) > _LEAST_CONTRAST) & (text == 0)
        joined = cv2.morphologyEx(inked.astype(np.uint8), cv2.MORPH_CLOSE, _square(em))
        found: list[Box] = []
        for left, top, width, height, _ in _components(np.asarray(joined)):
            window = np.s_[top : top + height, left : left + width]
            clearance = min(
                left, top, pixels.shape[1] - left - width, pixels.shape[0] - top - height
            )
            is_large = min(width, height) > 5 * em and clearance > 0
            if is_large and busy[window].mean() > 0.03 and self._text[window].mean() < 0.05:
                found.append(self._enlarged((left, top, left + width, top + height)))
        found.sort(key=area, reverse=True)
        return [
            box
            for index, box in enumerate(found)
            if not any(holds_middle(larger, box) for larger in found[:index])
        ]

    def strays(self) -> Iterator[Box]:
        """Dark marks of a character's shape that stand alone, which the detector overlooks."""
        em = self._em
        depth = cv2.morphologyEx(self._pixels, cv2.MORPH_BLACKHAT, _square(em))
        ink = (depth > _PLAIN_CONTRAST).astype(np.uint8)
        margin = max(1, round(em / 7))
        for left, top, width, height, count in _components(ink):
            if not (
                0.15 * em <= height <= 5 * em
                and width <= max(em, 1.3 * height)
                and min(left, top) >= margin
            ):
                continue
            around = np.s_[
                top - margin : top + height + margin, left - margin : left + width + margin
            ]
            if ink[around].sum() == count and not self._text[around].any():
                yield self._enlarged((left, top, left + width, top + height))

    def _level_rules(self, pixels: Pixels, text: Pixels, least_ems: float) -> Iterator[Box]:
        em = self._em
        edges = cv2.morphologyEx(pixels, cv2.MORPH_GRADIENT, np.ones((3, 1), np.uint8))
        marks = ((edges > _LEAST_CONTRAST) & (text == 0)).astype(np.uint8)
        length = np.ones((1, int(em * least_ems) | 1), np.uint8)
        long = cv2.morphologyEx(marks, cv2.MORPH_OPEN, length)
        # Bridges crossings and the breaks of a poor scan.
        whole = cv2.morphologyEx(long, cv2.MORPH_CLOSE, np.ones((3, int(em * 0.6) | 1), np.uint8))
        for left, top, width, height, count in _components(np.asarray(whole)):
            if count / width < 0.4 * em + 2 and height < 0.5 * em + 0.02 * width + 2:
                yield left, top + height / 2 - 0.5, left + width, top + height / 2 + 0.5

    def _paint(self, mask: Pixels, box: Box) -> None:
        left, top, right, bottom = (max(0, round(edge * self._scale)) for edge in box)
        mask[top:bottom, left:right] = 1

    def _enlarged(self, box: Box) -> Box:
        left, top, right, bottom = (edge / self._scale for edge in box)
        return left, top, right, bottom


def _square(side: float) -> Pixels:
    return np.ones((int(side) | 1,) * 2, np.uint8)


def _components(mask: Pixels) -> list[list[int]]:
    """Left, top, width, height and the count of pixels."""
    stats: list[list[int]] = components(mask)[1][1:].tolist()
    return stats
