"""What lies over a stretch of text and changes its meaning: a link, or a line through it."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property

import pymupdf
from pymupdf import mupdf

from markitai.document import STRIKE
from markitai.layout.crossrefs import place_link
from markitai.layout.page import Line, Run, Shape
from markitai.layout.patterns import MATH_FONT, RIGHT_TO_LEFT
from markitai.readers.pdf.painting import box_of


class Overlays:
    def __init__(self, text_page: pymupdf.TextPage, lines: list[Line]) -> None:
        self._text_page = text_page
        self._unsorted = lines

    @cached_property
    def _index(self) -> tuple[list[Line], list[float]]:
        lines = sorted(self._unsorted, key=_middle)
        return lines, list(map(_middle, lines))

    def attach_links(self, pdf_page: pymupdf.Page) -> None:
        first = mupdf.fz_load_links(pdf_page.this)  # owns the chain
        link = first.m_internal
        while link:
            left, top, right, bottom = box_of(link.rect)
            under = [
                line
                for line in self._between(top, bottom)
                if line.box[0] < right and left < line.box[2]
            ]
            if under and (target := _target(pdf_page, link.uri or "")):
                for line in under:
                    for run in self._isolate(line, left, right):
                        run.link = target
            link = link.next

    def strike_out(self, shapes: list[Shape]) -> None:
        for shape in shapes:
            left, top, right, bottom = shape.box
            if bottom - top > 2.5 or right - left < 6 or not shape.is_rectangle:
                continue
            y = (top + bottom) / 2
            for line in self._between(y - 4, y + 1):
                start, upper, end, lower = line.box
                if (
                    start - 2 < left
                    and right < end + 4
                    and 0.42 < (y - upper) / (lower - upper) < 0.68
                ):
                    # A fraction's bar lies at the same height.
                    is_formula = any(MATH_FONT.search(run.font) for run in line.runs)
                    for run in () if is_formula else self._isolate(line, left, right):
                        run.style |= STRIKE * (run.color == shape.color)

    def _between(self, top: float, bottom: float) -> list[Line]:
        lines, middles = self._index
        return lines[bisect_left(middles, top) : bisect_right(middles, bottom)]

    def _isolate(self, line: Line, left: float, right: float) -> list[Run]:
        """Split the line's runs at both edges, and return those between."""
        parts: list[tuple[Run, bool]] = []
        for run in line.runs:
            is_clear = run.box[2] <= left or right <= run.box[0]
            parts += [(run, False)] if is_clear else self._split(run, left, right)
        line.runs = [run for run, _ in parts]
        return [run for run, is_between in parts if is_between]

    def _split(self, run: Run, left: float, right: float) -> Iterator[tuple[Run, bool]]:
        start, top, end, bottom = run.box
        slack = 0.25 * run.size
        if left - slack <= start and end <= right + slack and left < (start + end) / 2 < right:
            yield run, True
            return
        left, right = max(left, start), min(right, end)
        if right - left < slack or RIGHT_TO_LEFT.search(run.text):
            yield run, False
            return
        middle = (top + bottom) / 2
        strip = mupdf.FzRect(left + 1.5, middle, right - 1.5, middle + 0.1)
        text = mupdf.fz_copy_rectangle(self._text_page.this, strip, 0).strip()
        expected = round(len(run.text) * (left - start) / (end - start))
        found = run.text.find(text, max(expected - 8, 0))
        if not text or (found < 0 and (found := run.text.rfind(text)) < 0):
            yield run, False
            return
        for x0, x1, part, is_between in (
            (start, left, run.text[:found], False),
            (left, right, text, True),
            (right, end, run.text[found + len(text) :], False),
        ):
            if part:
                yield (
                    Run(
                        (x0, top, x1, bottom),
                        part,
                        run.size,
                        run.style,
                        run.font,
                        run.color,
                        run.link,
                    ),
                    is_between,
                )


def _middle(line: Line) -> float:
    return (line.box[1] + line.box[3]) / 2


def _target(pdf_page: pymupdf.Page, uri: str) -> str | None:
    if not uri.startswith("#"):
        return uri if ":" in uri and not uri.startswith("file:") else None
    place, _, top = mupdf.fz_resolve_link(pdf_page.parent.this, uri)
    if place.page < 0:
        return None
    return place_link(place.page + 1, top if math.isfinite(top) else 0)
