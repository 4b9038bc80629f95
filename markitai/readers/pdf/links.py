"""Link rectangles are attached to the text under them."""

import math
from dataclasses import replace

import pymupdf
from pymupdf import mupdf

from markitai.layout.crossrefs import place_link
from markitai.layout.page import Line, Run
from markitai.layout.patterns import RIGHT_TO_LEFT
from markitai.readers.pdf.painting import box_of


def attach_links(pdf_page: pymupdf.Page, text_page: pymupdf.TextPage, lines: list[Line]) -> None:
    first = mupdf.fz_load_links(pdf_page.this)  # owns the chain
    link = first.m_internal
    middles = [(line.box[1] + line.box[3]) / 2 for line in lines] if link else []
    while link:
        left, top, right, bottom = box_of(link.rect)
        under = [
            line
            for line, middle in zip(lines, middles, strict=True)
            if top <= middle <= bottom and line.box[0] < right and left < line.box[2]
        ]
        if under and (target := _target(pdf_page, link.uri or "")):
            for line in under:
                line.runs = [
                    part
                    for run in line.runs
                    for part in _split(run, left, right, target, text_page)
                ]
        link = link.next


def _target(pdf_page: pymupdf.Page, uri: str) -> str | None:
    if not uri.startswith("#"):
        return uri if ":" in uri and not uri.startswith("file:") else None
    place, _, top = mupdf.fz_resolve_link(pdf_page.parent.this, uri)
    if place.page < 0:
        return None
    return place_link(place.page + 1, top if math.isfinite(top) else 0)


def _split(
    run: Run, left: float, right: float, target: str, text_page: pymupdf.TextPage
) -> list[Run]:
    start, top, end, bottom = run.box
    if end < left or right < start:
        return [run]
    slack = 0.25 * run.size
    if left - slack <= start and end <= right + slack and left < (start + end) / 2 < right:
        run.link = target
        return [run]
    if min(right, end) - max(left, start) < slack or RIGHT_TO_LEFT.search(run.text):
        return [run]
    middle = (top + bottom) / 2
    strip = mupdf.FzRect(max(left, start) + 1.5, middle, min(right, end) - 1.5, middle + 0.1)
    linked = mupdf.fz_copy_rectangle(text_page.this, strip, 0).strip()
    expected = round(len(run.text) * max(left - start, 0) / (end - start))
    found = run.text.find(linked, max(expected - 8, 0))
    if not linked or (found < 0 and (found := run.text.rfind(linked)) < 0):
        return [run]
    parts = (
        (start, left, run.text[:found], run.link),
        (max(left, start), min(right, end), linked, target),
        (right, end, run.text[found + len(linked) :], run.link),
    )
    return [
        replace(run, box=(x0, top, max(x0, x1), bottom), text=text, link=link)
        for x0, x1, text, link in parts
        if text
    ]
