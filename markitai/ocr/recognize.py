"""Read the characters of one line."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from markitai.ocr.detect import Strip
from markitai.ocr.networks import LINE_HEIGHT, Recognizer
from markitai.ocr.pixels import Pixels, components, dark_mask, resized

_LONGEST_INPUT = 2400  # attention costs the square of the length
_CONFIDENCE_SAMPLES = 12


class Transcript(NamedTuple):
    characters: list[str]
    positions: list[float]  # of their middles, in columns of the cut-out
    confidence: float
    near_spaces: list[bool]  # for each character, whether a space almost came before it
    rivals: list[str]  # for each character, the plain letters and digits that came close

    @property
    def text(self) -> str:
        return "".join(self.characters).strip()


def cut_out(pixels: Pixels, strip: Strip) -> Pixels:
    """The strip, level and at the recogniser's height."""
    cos, sin = math.cos(strip.angle), math.sin(strip.angle)
    width = max(16, round(strip.width / strip.height * LINE_HEIGHT / 8) * 8)
    # Large print is sampled finely and then averaged, or its thin strokes would drop out.
    fineness = 1 if strip.height < 1.3 * LINE_HEIGHT else 2 if strip.height < 3 * LINE_HEIGHT else 4
    columns, rows = width * fineness, LINE_HEIGHT * fineness
    axes = np.array([[cos, -sin], [sin, cos]]) * (strip.width / columns, strip.height / rows)
    corner = np.array([strip.x, strip.y]) - axes @ ((columns - 1) / 2, (rows - 1) / 2) - 0.5
    line = cv2.warpAffine(
        pixels,
        np.column_stack([axes, corner]),
        (columns, rows),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    line = resized(np.asarray(line), width, LINE_HEIGHT)
    return _without_neighbours(np.asarray(cv2.normalize(line, line, 0, 255, cv2.NORM_MINMAX)))


def _without_neighbours(line: Pixels) -> Pixels:
    """The tails of the line above would be read as accents, and the tops of the next as commas."""
    mask = dark_mask(line)
    if mask[[0, -5, -3, -1]].any() and mask.mean() < 0.5:
        labels, stats = components(mask)
        top, height = stats[:, 1], stats[:, 3]
        is_stray = ((top == 0) | (top + height == LINE_HEIGHT)) & (height < LINE_HEIGHT / 5)
        is_stray |= (top >= LINE_HEIGHT - 7) & (stats[:, 2] < 8)  # the dot of an i
        strays = cv2.dilate(is_stray[labels].astype(np.uint8), np.ones((3, 3), np.uint8))
        line[strays > 0] = np.median(line[::3, ::3])
    return line


def transcribe(line: Pixels, recognizer: Recognizer) -> Transcript:
    if line.shape[1] > _LONGEST_INPUT:
        return _transcribe_halves(line, recognizer)
    scores = recognizer.run(line)
    labels = scores.argmax(axis=1)
    steps = np.flatnonzero((labels > 0) & (np.diff(labels, prepend=0) != 0))
    if not len(steps):
        return Transcript([], [], 0.0, [], [])
    sampled = steps[:: math.ceil(len(steps) / _CONFIDENCE_SAMPLES)]
    confidence = float(recognizer.probabilities(scores[sampled], labels[sampled]).mean())
    characters = [recognizer.alphabet[label] for label in labels[steps].tolist()]
    positions = (steps + 0.5) * line.shape[1] / len(labels)
    least = recognizer.least_rival(scores[np.arange(len(labels)), labels])
    spaces_so_far = np.cumsum(scores[:, recognizer.space] > least)[steps]
    near_spaces = (np.diff(spaces_so_far, prepend=0) > 0).tolist()
    rivals = recognizer.rivals(scores[np.ix_(steps, recognizer.plain)], least[steps])
    return Transcript(characters, positions.tolist(), confidence, near_spaces, rivals)


def _transcribe_halves(line: Pixels, recognizer: Recognizer) -> Transcript:
    """Cut where the middle third is emptiest, which is between two words if there are any."""
    third = line.shape[1] // 3
    contrast = np.ptp(line[:, third : 2 * third], axis=0).astype(np.float32)
    busyness = np.convolve(contrast, np.ones(9), "valid")
    cut = third + int(busyness.argmin()) + 4
    is_space = busyness.min() < 0.15 * np.median(busyness)
    left, right = transcribe(line[:, :cut], recognizer), transcribe(line[:, cut:], recognizer)
    return Transcript(
        left.characters + [" "] * int(is_space) + right.characters,
        left.positions + [cut] * int(is_space) + [cut + at for at in right.positions],
        (left.confidence + right.confidence) / 2,
        left.near_spaces + [False] * int(is_space) + right.near_spaces,
        left.rivals + [""] * int(is_space) + right.rivals,
    )
