"""Read the characters of one line."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from markitai.ocr.detect import Strip, resized
from markitai.ocr.networks import LINE_HEIGHT, Pixels, Recognizer

_LONGEST_INPUT = 2400  # attention costs the square of the length
_CONFIDENCE_SAMPLES = 12


class Transcript(NamedTuple):
    characters: list[str]
    positions: list[float]  # of their middles, in columns of the cut-out
    confidence: float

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
    method = cv2.INTER_CUBIC if strip.height < LINE_HEIGHT else cv2.INTER_LINEAR
    line = cv2.warpAffine(
        pixels,
        np.column_stack([axes, corner]),
        (columns, rows),
        flags=method | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return resized(np.asarray(line), width, LINE_HEIGHT)


def transcribe(line: Pixels, recognizer: Recognizer) -> Transcript:
    if line.shape[1] > _LONGEST_INPUT:
        return _transcribe_halves(line, recognizer)
    scores = recognizer.run(line)
    labels = scores.argmax(axis=1)
    steps = np.flatnonzero((labels > 0) & (np.diff(labels, prepend=0) != 0))
    if not len(steps):
        return Transcript([], [], 0.0)
    sampled = steps[:: math.ceil(len(steps) / _CONFIDENCE_SAMPLES)]
    confidence = float(recognizer.probabilities(scores[sampled]).max(axis=1).mean())
    characters = [recognizer.alphabet[label] for label in labels[steps].tolist()]
    positions = (steps + 0.5) * line.shape[1] / len(labels)
    return Transcript(characters, positions.tolist(), confidence)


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
    )
