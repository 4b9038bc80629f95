"""From pixels to a `Reading`: detect, set upright, recognise, measure."""

import math
from collections.abc import Iterator
from itertools import chain
from statistics import fmean

import cv2
import numpy as np

from markitai.context import Context
from markitai.layout.boxes import overlap
from markitai.ocr import model_files
from markitai.ocr.detect import Strip, find_small_print, find_strips
from markitai.ocr.fast import fast_recognizer
from markitai.ocr.ink import measure
from markitai.ocr.languages import BUILT_IN, script_of
from markitai.ocr.marks import Marks
from markitai.ocr.networks import LINE_HEIGHT, Recognizer, plain_recognizer
from markitai.ocr.pixels import Pixels, dark_mask
from markitai.ocr.reading import ASCENT, DESCENT, Reading, TextLine
from markitai.ocr.recognize import Transcript, cut_out, transcribe
from markitai.ocr.scripts import is_doubtful, is_lost
from markitai.ocr.spelling import respell
from markitai.ocr.strays import read_stray

_LEAST_CONFIDENCE, _LEAST_CONFIDENCE_ALONE = 0.5, 0.7
_SURE = 0.9
_SHARES = 4  # each part of the work takes one such share of the lines that are left
_LARGE = 2_500_000  # pixels; the first look at more than this can blur lines together


def load_recognizer(context: Context) -> Recognizer:
    script = script_of(context.options.ocr.lang)
    path = model_files.obtain_recognizer(script, context)
    if script == BUILT_IN:
        return fast_recognizer(path, model_files.models_dir(context.options))
    return plain_recognizer(path)


def read_pixels(pixels: Pixels, context: Context) -> Reading:
    recognizer = load_recognizer(context)
    sheet = _Sheet(pixels, find_strips(pixels, context), recognizer, context)
    transcripts = sheet.transcribe_all()
    if pixels.size > _LARGE and sheet.is_clotted():
        closer = _Sheet(pixels, find_small_print(pixels, context), recognizer, context)
        found = closer.transcribe_all()
        if _sure_characters(found) > _sure_characters(transcripts):
            sheet, transcripts = closer, found
    respelled = zip(sheet.strips, respell(transcripts), strict=True)
    lines = [line for strip, transcript in respelled if (line := sheet.read(strip, transcript))]
    height, width = sheet.pixels.shape
    doubtful = is_doubtful(list(zip(sheet.strips, transcripts, strict=True)), recognizer.alphabet)
    if not lines:
        return Reading(width, height, [], [], [], doubtful=doubtful)
    level = sheet.level_pixels()
    marks = Marks(level, lines)
    rules = marks.rules()
    illustrations = marks.illustrations(rules)
    strays = [box for box in marks.strays() if not any(overlap(box, x) for x in illustrations)]
    if len(strays) < 20 + 3 * len(lines):  # more than that is dirt
        lines += filter(None, [read_stray(box, level, lines, recognizer) for box in strays])
    skew = math.degrees(sheet.skew)
    return Reading(width, height, lines, rules, illustrations, sheet.turns, skew, doubtful)


def _shrinking_parts(lines: list[Pixels]) -> Iterator[list[Pixels]]:
    """Few enough that a page does not wake every core, and small at the end so that none waits."""
    while lines:
        count = math.ceil(len(lines) / _SHARES)
        yield lines[:count]
        lines = lines[count:]


def _transcribe_lines(lines: list[Pixels], context: Context) -> list[Transcript]:
    recognizer = load_recognizer(context)
    return [transcribe(line, recognizer) for line in lines]


def _sure_characters(transcripts: list[Transcript]) -> int:
    return sum(len(each.text) for each in transcripts if each.confidence > _SURE)


def _lies_on(upper: Strip, lower: Strip) -> bool:
    gap = lower.y - upper.y - (upper.height + lower.height) / 2
    return abs(upper.x - lower.x) < 0.3 * upper.width and gap < 0.3 * upper.width


class _Sheet:
    """A picture with its strips. Lines are cut from the unlevelled pixels, to blur them once."""

    def __init__(
        self, pixels: Pixels, strips: list[Strip], recognizer: Recognizer, context: Context
    ) -> None:
        self.pixels = pixels
        self.strips = strips
        self.recognizer = recognizer
        self.turns = 0
        self.skew = 0.0
        self._context = context
        self._cut_outs: dict[Strip, Pixels] = {}
        self._transcripts: dict[Strip, Transcript] = {}

    def transcribe_all(self) -> list[Transcript]:
        self._set_upright()
        self._transcribe_on_idle_cores(self.strips)
        self.strips = [strip for strip in self.strips if not self._is_dotted_line(strip)]
        return list(map(self.transcribe, self.strips))

    def _transcribe_on_idle_cores(self, strips: list[Strip]) -> None:
        unread = [strip for strip in strips if strip not in self._transcripts]
        unread.sort(key=lambda strip: -strip.length)
        parts = list(_shrinking_parts(list(map(self._cut_out, unread))))
        found = self._context.spread(_transcribe_lines, parts)
        self._transcripts.update(zip(unread, chain.from_iterable(found), strict=True))

    def _cut_out(self, strip: Strip) -> Pixels:
        if strip not in self._cut_outs:
            self._cut_outs[strip] = cut_out(self.pixels, strip)
        return self._cut_outs[strip]

    def _is_dotted_line(self, strip: Strip) -> bool:
        """Leaders and dashed rules read as badly as a foreign script, but their ink is flat."""
        if strip.length < 4 or any(map(str.isalnum, self.transcribe(strip).text)):
            return False
        ink = dark_mask(self._cut_out(strip)).mean(axis=1)
        return bool((np.abs(ink - ink[0]) > 0.05).mean() < 0.3)

    def is_clotted(self) -> bool:
        """From too far, a paragraph of small print looks like one stubby, unreadable word."""
        clots = [s for s in self.strips if s.length < 8 and self.transcribe(s).confidence < 0.7]
        return sum(s.width * s.height for s in clots) > 0.3 * sum(
            s.width * s.height for s in self.strips
        )

    def _set_upright(self) -> None:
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
        self._join_stacks()
        self.strips = [s if s.angle else s._replace(angle=self.skew) for s in self.strips]

    def _join_stacks(self) -> None:
        """Widely set sideways text, such as a stamped number, is detected a letter at a time."""
        stacks: list[list[Strip]] = []
        for strip in sorted(
            (s for s in self.strips if s.width < 2.2 * s.height), key=lambda s: s.y
        ):
            stack = next((each for each in stacks[-30:] if _lies_on(each[-1], strip)), None)
            if stack:
                stack.append(strip)
            else:
                stacks.append([strip])
        for stack in (stack for stack in stacks if len(stack) > 2):
            upright = fmean(self.transcribe(strip).confidence for strip in stack)
            top, bottom = stack[0].y - stack[0].height / 2, stack[-1].y + stack[-1].height / 2
            x, width = fmean(s.x for s in stack), max(s.width for s in stack)
            whole = Strip(x, (top + bottom) / 2, width, bottom - top, 0)
            if upright < _SURE and self._transcribe_sideways(whole).confidence > _SURE:
                self.strips = [strip for strip in self.strips if strip not in stack] + [whole]

    def _turn(self) -> None:
        width = self.pixels.shape[1]
        self.pixels = np.asarray(cv2.rotate(self.pixels, cv2.ROTATE_90_COUNTERCLOCKWISE))
        self.strips = [Strip(s.y, width - s.x, s.height, s.width, *s[4:]) for s in self.strips]
        self.turns += 1
        self._cut_outs.clear()
        self._transcripts.clear()

    def _is_upside_down(self) -> bool:
        longest = sorted(self.strips, key=lambda strip: strip.height - strip.width)[:3]
        self._transcribe_on_idle_cores(longest)
        upright = [self.transcribe(strip).confidence for strip in longest]
        if not longest or sum(upright) > 0.95 * len(longest):
            return False
        doubt_allowed = len(longest) * (1 - max(fmean(upright) + 0.05, 0.8))
        for strip in longest:
            flipped = self._cut_out(strip)[::-1, ::-1]
            doubt_allowed -= 1 - transcribe(flipped, self.recognizer).confidence
            if doubt_allowed <= 0:
                return False
        return True

    def transcribe(self, strip: Strip) -> Transcript:
        if strip not in self._transcripts:
            self._transcripts[strip] = transcribe(self._cut_out(strip), self.recognizer)
        return self._transcripts[strip]

    def read(self, strip: Strip, transcript: Transcript) -> TextLine | None:
        if strip.height > 1.5 * strip.width and (line := self._read_sideways(strip, transcript)):
            return line
        # Specks and punch holes come out as a character or two.
        may_be_dirt = len(transcript.text) <= 2 and not {*"{}"} & {*transcript.text}
        least = _LEAST_CONFIDENCE_ALONE if may_be_dirt else _LEAST_CONFIDENCE
        if transcript.confidence < least or not transcript.text:
            return None
        if is_lost(strip, transcript) and not any(map(str.isalnum, transcript.text)):
            return None
        cut = self._cut_out(strip)
        ink = measure(cut, transcript)
        across, down = strip.width / cut.shape[1], strip.height / LINE_HEIGHT
        x, y = self._level_point(strip.x, strip.y)
        left, size = x - strip.width / 2, ink.size * down
        baseline = y - strip.height / 2 + ink.baseline * down
        top, bottom = baseline - ASCENT * size, baseline + DESCENT * size
        words = [
            (left + start * across, top, left + end * across, bottom, text)
            for start, end, text in ink.words
        ]
        return TextLine(words, size, ink.stroke * down, transcript.confidence)

    def _read_sideways(self, strip: Strip, upright: Transcript) -> TextLine | None:
        """An axis label or a margin note, unless it is only a narrow character."""
        best = self._transcribe_sideways(strip)
        if len(best.text) < 2 or best.confidence < max(0.7, upright.confidence - 0.1):
            return None
        x, y = self._level_point(strip.x, strip.y)
        half_width, half_height = 0.4 * strip.width, strip.height / 2
        word = x - half_width, y - half_height, x + half_width, y + half_height, best.text
        return TextLine([word], 0.7 * strip.width, 0, best.confidence, sideways=True)

    def _transcribe_sideways(self, strip: Strip) -> Transcript:
        rising = Strip(strip.x, strip.y, strip.height, strip.width, strip.angle - math.pi / 2)
        if self.transcribe(rising).confidence > 0.97:
            return self.transcribe(rising)
        falling = rising._replace(angle=rising.angle + math.pi)
        return max(map(self.transcribe, (rising, falling)), key=lambda each: each.confidence)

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
