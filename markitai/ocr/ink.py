"""Measure a recognised line in its pixels: where its words are, how large and how heavy."""

import re
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from markitai.ocr.networks import LINE_HEIGHT
from markitai.ocr.pixels import Pixels, components, dark_mask
from markitai.ocr.recognize import Transcript

# Letter heights as shares of the font size, in common typefaces.
_TALL_HEIGHT, _X_HEIGHT, _IDEOGRAPH_HEIGHT = 0.70, 0.49, 0.90
_SHORT_LETTERS = frozenset("acemnorsuvwxzgpqyавгежзиклмнопстхчшыьэюя")
IDEOGRAPH = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
# Gaps, in font sizes, that part words though the recogniser saw no space, or nearly saw one.
_SURE_SPACE, _LIKELY_SPACE = 0.55, 0.22


class Ink(NamedTuple):
    """In pixels of the cut-out."""

    words: list[tuple[float, float, str]]  # left, right, text
    baseline: float
    size: float
    stroke: float  # width of a stem


def measure(line: Pixels, transcript: Transcript) -> Ink:
    mask = dark_mask(line)
    if mask[[0, 1, 2, -3, -2, -1]].mean() + mask.mean() > 1:  # light on dark
        mask, line = 1 - mask, 255 - line
    labels, stats = components(mask)
    top, width, height = stats[:, 1], stats[:, 2], stats[:, 3]
    # The rest is specks, rules, and the ends of the lines above and below.
    is_glyph = (top < 0.8 * LINE_HEIGHT) & (top + height > 0.22 * LINE_HEIGHT) & (stats[:, 4] > 3)
    is_glyph &= (height < LINE_HEIGHT) & ((width < 2 * LINE_HEIGHT) | (height > LINE_HEIGHT / 4))
    is_glyph[0] = False
    glyphs = is_glyph[labels]
    if glyphs.sum() < 0.3 * mask.sum() or not is_glyph.any():  # letters run into a frame
        size = 0.75 * LINE_HEIGHT
        return Ink(_words(transcript, mask.max(axis=0) > 0, size), 0.72 * LINE_HEIGHT, size, 0)
    baseline, size = _baseline_and_size(top[is_glyph], height[is_glyph], transcript.text)
    words = _words(_with_small_capitals(transcript, stats[is_glyph]), glyphs.max(axis=0), size)
    # A long line is bold only if both ends are: a paragraph may open with a bold phrase.
    third = line.shape[1] // 3
    ends = [np.s_[:, :third], np.s_[:, -third:]] if third > 4 * LINE_HEIGHT else [np.s_[:, :]]
    stroke = min(_stroke(line[end], glyphs[end].astype(np.uint8)) for end in ends)
    return Ink(words, baseline, size, stroke)


def _baseline_and_size(
    tops: NDArray[np.int32], heights: NDArray[np.int32], text: str
) -> tuple[float, float]:
    letters = [character for character in text if character.isalnum()]
    if not letters:
        return 0.72 * LINE_HEIGHT, 0.75 * LINE_HEIGHT
    bottoms = tops + heights
    if len(IDEOGRAPH.findall(text)) > len(letters) / 3:  # each is drawn in several pieces
        top, bottom = np.percentile(tops, 8), np.percentile(bottoms, 92)
        return float(bottom - 0.1 * (bottom - top)), float(bottom - top) / _IDEOGRAPH_HEIGHT
    is_letter = heights >= 0.45 * heights.max()
    baseline = float(np.percentile(bottoms[is_letter], 35, method="lower"))
    standing = np.sort(heights[is_letter & (np.abs(bottoms - baseline) <= 3)])
    tall = sum(letter not in _SHORT_LETTERS and letter not in "itj" for letter in letters)
    if not tall:
        return baseline, float(standing[len(standing) // 2]) / _X_HEIGHT
    # The mean of the tall letters, which is finer than any one height.
    typical = standing[-1 - int(len(standing) * tall / len(letters) / 2)]
    return baseline, float(standing[np.abs(standing - typical) <= 2].mean()) / _TALL_HEIGHT


def _with_small_capitals(transcript: Transcript, glyphs: NDArray[np.int32]) -> Transcript:
    """Small capitals stand for lower case. They show as a word with one tall letter in front."""
    text = "".join(character[:1] for character in transcript.characters)
    if not re.search("[A-Z]{2}", text):
        return transcript
    glyphs = glyphs[glyphs[:, 3] >= 0.45 * glyphs[:, 3].max()]
    if len(glyphs) < 0.85 * sum(map(str.isalnum, text)):  # letters touch, so heights mislead
        return transcript
    middles = glyphs[:, 0] + glyphs[:, 2] / 2
    heights = glyphs[np.abs(np.subtract.outer(transcript.positions, middles)).argmin(axis=1), 3]
    words = [word for word in re.finditer(r"[^\W\d_]+", text) if not word[0].islower()]
    ratios = {
        word.start(): np.median(heights[word.start() + 1 : word.end()]) / heights[word.start()]
        for word in words
        if len(word[0]) > 3 and word[0][0] not in "JQ" and word[0].isupper()
    }
    initials = [heights[start] for start, ratio in ratios.items() if 0.6 < ratio < 0.84]
    if len(initials) < max(1, len(ratios) / 2):
        return transcript
    tall = np.median(initials)
    characters = list(transcript.characters)
    for word in words:
        start, end = word.span()
        if np.median(heights[min(start + 1, end - 1) : end]) < 0.87 * tall:
            start += int(heights[start] > 0.9 * tall)
            characters[start:end] = map(str.lower, characters[start:end])
    return transcript._replace(characters=characters)


def _stroke(line: Pixels, glyphs: Pixels) -> float:
    """The usual width of a stem, summed in grey levels so that blur changes little."""
    near = cv2.dilate(glyphs, np.ones((1, 5), np.uint8))
    darkness = np.maximum(np.float32(np.median(line[::3, ::3])) - line, 0) * near
    darkness = np.pad(darkness / max(darkness.max(), 1), ((0, 0), (1, 1))).ravel()
    totals = np.cumsum(darkness)[np.flatnonzero(np.diff(darkness > 0.2))]
    widths = np.sort(totals[1::2] - totals[::2])
    middle = widths[len(widths) * 3 // 10 : len(widths) * 7 // 10]
    return float(middle.mean()) if len(middle) else 0


def _words(
    transcript: Transcript, inked: NDArray[np.bool_], size: float
) -> list[tuple[float, float, str]]:
    """The recogniser places characters only roughly, so word edges snap to blank columns."""
    edges = np.flatnonzero(np.diff(np.concatenate([[True], inked, [True]])))
    starts, ends = edges[::2], edges[1::2]
    gaps = list(zip(starts.tolist(), ends.tolist(), strict=True))
    columns = np.flatnonzero(inked) if inked.any() else np.arange(len(inked))
    nearest = np.interp(transcript.positions, columns, np.arange(len(columns))).round().astype(int)
    marks = [
        (index, at)
        for index, at in enumerate(columns[nearest].tolist())
        if transcript.characters[index].strip()
    ]
    firsts = np.searchsorted((starts + ends) / 2, [at for _, at in marks]).tolist()
    left = _outer_edge(gaps, marks[0][1], size, -1)
    usual = float(np.median(ends - starts)) if len(gaps) > 2 else 0
    words, text = [], transcript.characters[marks[0][0]]
    for ((before, start), (after, end)), (low, high) in zip(
        pairwise(marks), pairwise(firsts), strict=True
    ):
        middle = (start + end) / 2
        gap = max(gaps[low:high], key=lambda gap: gap[1] - gap[0], default=(middle - 2, middle + 2))
        pair = transcript.characters[before] + transcript.characters[after]
        share = _LIKELY_SPACE if transcript.near_spaces[after] else _SURE_SPACE
        if pair.isdigit():  # a narrow 1 leaves wide gaps
            share *= 1.6
        least = max(size * (share if pair.isascii() else 1.2), 1.8 * usual)
        if after > before + 1 or gap[1] - gap[0] > min(least, 1.5 * size):
            words.append((left, max(gap[0], left + 1), text))
            left, text = gap[1], ""
        text += transcript.characters[after]
    right = min(_outer_edge(gaps, marks[-1][1], size, 1), len(inked))
    return [*words, (left, max(right, left + 1), text)]


def _outer_edge(gaps: list[tuple[int, int]], at: float, size: float, direction: int) -> float:
    """Where the ink ends beyond the first or last character."""
    for start, end in gaps[::direction]:
        near, far = (start, end)[::direction]
        is_last = (start, end) == gaps[-1 if direction > 0 else 0]
        if (near + far - 2 * at) * direction > 0 and (end - start > size / 4 or is_last):
            return near
    return max(0, at + direction * size / 3)
