"""Words under paint that no single filled shape accounts for: a thick line, or many small marks.

Adding up the paint on each word names the suspects, and only then is anything drawn.
"""

from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from markitai.layout.boxes import area, bounds, grown, overlap
from markitai.layout.page import Box
from markitai.readers.pdf.ink import alike, core, text_ink, unobstructed_ink
from markitai.readers.pdf.painting import Painting, Raw
from markitai.readers.pdf.survey import THICK

_THICKEST_RULE = 1.5  # points
_OPAQUE = 230  # of 255
_COVERED = 0.7  # of a word's core
_STRIP = 8  # points; marks are indexed by the horizontal strips that they cross
_ON_TOP = 1 << 30


class _Mark(NamedTuple):
    order: int
    box: Box
    color: int
    is_fill: bool  # one alone is no business of this module


class _Word(NamedTuple):
    box: Box
    core: Box
    is_suspect: bool


def overpainted(painting: Painting) -> Iterator[tuple[Raw, Box]]:
    """Each run of words that leaves no trace on the page, with its span."""
    touched = list(_touched_spans(painting))
    if not touched:
        return
    page_words = painting.text_page.extractWORDS()
    spans = [(span, _words(span, level, marks, page_words)) for span, level, marks in touched]
    suspects = [word.core for _, words in spans for word in words if word.is_suspect]
    if not suspects:
        return
    shows = text_ink(painting, bounds(suspects), seamless=True)
    if all(map(shows, suspects)):
        return
    # A font may have blank glyphs, or misstate where they lie.
    would_show = unobstructed_ink(painting, bounds(suspects))

    def is_lost(word: _Word) -> bool:
        return word.is_suspect and not shows(word.core) and would_show(word.core)

    for span, words in spans:
        for lost, run in groupby(words, is_lost):
            if lost:
                yield span, bounds(word.box for word in run)


def _touched_spans(painting: Painting) -> Iterator[tuple[Raw, bool, list[Box]]]:
    """Spans with enough paint on them to hide a word, whether they are level, and that paint."""
    strips = _index(painting) if painting.texts else {}
    for block in painting.texts if strips else ():
        order = block["number"]
        for line in block["lines"]:
            left, top, right, bottom = line["bbox"]
            inset = 0.3 * (bottom - top)
            top, bottom = top + inset, bottom - inset
            first, last = int(max(top, 0) // _STRIP), int(min(bottom, painting.box[3]) // _STRIP)
            near = {
                mark
                for strip in range(first, last + 1)
                for mark in strips.get(strip, ())
                if (box := mark.box)[0] < right
                and box[2] > left
                and box[1] < bottom
                and box[3] > top
            }
            for span in line["spans"] if near else ():
                marks = [m for m in near if m.order > order or alike(m.color, span["color"])]
                if not marks or not span["alpha"] or not span["text"].strip():
                    continue
                if len(marks) == 1 and marks[0].is_fill:
                    continue
                box, boxes = core(span["bbox"], span["text"]), [mark.box for mark in marks]
                letter = min(span["size"], box[2] - box[0]) * (box[3] - box[1])
                if _paint_on(box, boxes) > _COVERED * letter:
                    yield span, line["dir"][0] > 0.98, boxes


def _paint_on(box: Box, marks: list[Box]) -> float:
    return sum([overlap(box, mark) for mark in marks])


def _words(span: Raw, is_level: bool, marks: list[Box], page_words: list[Any]) -> list[_Word]:
    left, top, right, bottom = span["bbox"]
    if is_level:
        boxes = sorted(
            ((max(start, left), top, min(end, right), bottom), text)
            for start, upper, end, lower, text, *_ in page_words
            if top < (upper + lower) / 2 < bottom and min(end, right) - max(start, left) > 0.5
        )
        cores = [(box, core(box, text)) for box, text in boxes]
    else:
        cores = [(span["bbox"], grown(span["bbox"], -0.2 * min(right - left, bottom - top)))]
    return [
        _Word(box, inner, _paint_on(inner, marks) > _COVERED * area(inner)) for box, inner in cores
    ]


def _index(painting: Painting) -> dict[int, list[_Mark]]:
    strips: dict[int, list[_Mark]] = {}
    height = painting.box[3]
    for mark in _marks(painting):
        top, bottom = max(mark.box[1], 0), min(mark.box[3], height)
        for strip in range(int(top // _STRIP), int(bottom // _STRIP) + 1):
            strips.setdefault(strip, []).append(mark)
    return {strip: marks for strip, marks in strips.items() if _outweighs_a_rule(marks)}


def _outweighs_a_rule(marks: list[_Mark]) -> bool:
    across = 0.0
    for _, (left, top, right, bottom), _, _ in marks:
        if (across := across + min(right - left, bottom - top)) > _THICKEST_RULE:
            return True
    return False


def _marks(painting: Painting) -> Iterator[_Mark]:
    paths = [path for path in painting.paths if path["alpha"] > _OPAQUE]
    for path in paths:
        left, top, right, bottom = box = path["bbox"]
        if not path["stroked"]:
            yield _Mark(path["number"], box, path["color"], is_fill=True)
        elif path["isrect"] and (across := min(right - left, bottom - top)) < 2 * THICK:
            # A stroke's bounds reach its whole width beyond its path.
            yield _Mark(path["number"], grown(box, -across / 4), path["color"], is_fill=False)
    yield from (_Mark(_ON_TOP, box, 0, is_fill=False) for box in painting.survey.thick_strokes)
    for first, second in pairwise(paths):
        if _swallows_specks(first, second):
            yield _Mark(second["number"], painting.box, second["color"], is_fill=False)
            return


def _swallows_specks(first: Raw, second: Raw) -> bool:
    """MuPDF joins rectangles of up to two points into rows, and a row onto the one before.

    That leaves the second row inside the first, and further specks are then not listed at all.
    """
    outer, inner = first["bbox"], second["bbox"]
    return bool(
        (outer[0::2] == inner[0::2] or outer[1::2] == inner[1::2])
        and min(inner[2] - inner[0], inner[3] - inner[1]) <= 2
        and outer != inner
        and bounds([outer, inner]) == outer
        and first["color"] == second["color"]
        and not (first["stroked"] or second["stroked"])
    )
