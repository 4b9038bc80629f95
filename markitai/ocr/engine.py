"""From pixels to a `Reading`: detect, set upright, recognise, measure."""

import math

import cv2
import numpy as np

from markitai.context import Context
from markitai.ocr.detect import Strip, find_strips
from markitai.ocr.ink import measure
from markitai.ocr.networks import LINE_HEIGHT, Pixels, Recognizer
from markitai.ocr.reading import Reading, TextLine
from markitai.ocr.recognize import Transcript, cut_out, transcribe
from markitai.ocr.rules import find_rules
from markitai.ocr.scripts import is_doubtful

_LEAST_CONFIDENCE = 0.5
_SURE = 0.9
_ASCENT, _DESCENT = 0.8, 0.2  # a word's box, as a PDF would give it


def read_pixels(pixels: Pixels, recognizer: Recognizer, context: Context) -> Reading:
    sheet = _Sheet(pixels, find_strips(pixels, context), recognizer)
    sheet.set_upright()
    lines = []
    for strip in sheet.strips:
        if line := sheet.read(strip):
            lines.append(line)
        context.tick()
    height, width = sheet.pixels.shape
    rules = find_rules(sheet.level_pixels(), lines) if lines else []
    lengths = [(strip.width / strip.height, sheet.transcribe(strip)) for strip in sheet.strips]
    return Reading(width, height, lines, rules, sheet.turns, is_doubtful(lengths))


class _Sheet:
    """A picture with its strips. Lines are cut from the unlevelled pixels, to blur them once."""

    def __init__(self, pixels: Pixels, strips: list[Strip], recognizer: Recognizer) -> None:
        self.pixels = pixels
        self.strips = strips
        self.recognizer = recognizer
        self.turns = 0
        self.skew = 0.0
        self._transcripts: dict[Strip, Transcript] = {}

    def set_upright(self) -> None:
        """Vertical Chinese or Japanese is turned too: its columns then read as lines, in order."""
        tall = sum(strip.height for strip in self.strips if strip.height > 2 * strip.width)
        wide = sum(strip.width for strip in self.strips if strip.width > 2 * strip.height)
        if tall > wide:
            self._turn()
        if self._is_upside_down():
            self._turn()
            self._turn()
        long = sorted((s.angle, s.width) for s in self.strips if s.width > 3 * s.height)
        if long:
            weights = np.cumsum([width**2 for _, width in long])
            self.skew = long[np.searchsorted(weights, weights[-1] / 2)][0]
        self.strips = [s if s.angle else s._replace(angle=self.skew) for s in self.strips]

    def _turn(self) -> None:
        width = self.pixels.shape[1]
        self.pixels = np.asarray(cv2.rotate(self.pixels, cv2.ROTATE_90_COUNTERCLOCKWISE))
        self.strips = [Strip(s.y, width - s.x, s.height, s.width, s.angle) for s in self.strips]
        self.turns += 1
        self._transcripts.clear()

    def _is_upside_down(self) -> bool:
        longest = sorted(self.strips, key=lambda strip: strip.height - strip.width)[:3]
        upright = [self.transcribe(strip).confidence for strip in longest]
        if not longest or sum(upright) > 0.95 * len(longest):
            return False
        flipped = [
            transcribe(cut_out(self.pixels, strip)[::-1, ::-1], self.recognizer).confidence
            for strip in longest
        ]
        return sum(flipped) > max(sum(upright) + 0.05 * len(longest), 0.8 * len(longest))

    def transcribe(self, strip: Strip) -> Transcript:
        if strip not in self._transcripts:
            self._transcripts[strip] = transcribe(cut_out(self.pixels, strip), self.recognizer)
        return self._transcripts[strip]

    def read(self, strip: Strip) -> TextLine | None:
        transcript = self.transcribe(strip)
        if strip.height > 1.5 * strip.width and (line := self._read_sideways(strip, transcript)):
            return line
        if transcript.confidence < _LEAST_CONFIDENCE or not transcript.text:
            return None
        cut = cut_out(self.pixels, strip)
        ink = measure(cut, transcript)
        across, down = strip.width / cut.shape[1], strip.height / LINE_HEIGHT
        x, y = self._level_point(strip.x, strip.y)
        left, size = x - strip.width / 2, ink.size * down
        baseline = y - strip.height / 2 + ink.baseline * down
        top, bottom = baseline - _ASCENT * size, baseline + _DESCENT * size
        words = [
            (left + start * across, top, left + end * across, bottom, text)
            for start, end, text in ink.words
        ]
        return TextLine(words, size, ink.stroke * down, transcript.confidence)

    def _read_sideways(self, strip: Strip, upright: Transcript) -> TextLine | None:
        """An axis label or a margin note, unless it is only a narrow character."""
        turned = Strip(strip.x, strip.y, strip.height, strip.width, strip.angle - math.pi / 2)
        best = self.transcribe(turned)
        if best.confidence < 0.97:
            other = self.transcribe(turned._replace(angle=turned.angle + math.pi))
            best = max(best, other, key=lambda transcript: transcript.confidence)
        if len(best.text) < 2 or best.confidence < max(0.7, upright.confidence - 0.1):
            return None
        x, y = self._level_point(strip.x, strip.y)
        half_width, half_height = 0.4 * strip.width, strip.height / 2
        word = x - half_width, y - half_height, x + half_width, y + half_height, best.text
        return TextLine([word], 0.7 * strip.width, 0, best.confidence, sideways=True)

    def _levelling(self) -> cv2.typing.MatLike:
        height, width = self.pixels.shape
        return cv2.getRotationMatrix2D((width / 2, height / 2), math.degrees(self.skew), 1)

    def _level_point(self, x: float, y: float) -> list[float]:
        point: list[float] = (self._levelling() @ (x, y, 1)).tolist()
        return point

    def level_pixels(self) -> Pixels:
        if abs(self.skew) * max(self.pixels.shape) < 2:
            return self.pixels
        size = self.pixels.shape[::-1]
        return np.asarray(
            cv2.warpAffine(self.pixels, self._levelling(), size, borderMode=cv2.BORDER_REPLICATE)
        )
