"""OCR in a PDF: the whole of a scanned page, and only the pictures and bad text of any other."""

import math
import re
from dataclasses import replace
from functools import partial
from statistics import median

import numpy as np
import pymupdf
from PIL import Image

from markitai.context import Context
from markitai.document import CODE
from markitai.layout.boxes import area, bounds, grown, holds_middle, overlap
from markitai.layout.page import Box, Figure, Line, Page, Word
from markitai.ocr.pages import (
    note_picture_text,
    recognize,
    store_illustrations,
    stored,
    warn_no_text,
)
from markitai.ocr.pixels import Pixels
from markitai.ocr.reading import Reading
from markitai.ocr.typeset import typeset

_DPI = 240
_LEAST_SIDE = 1200  # pixels on a page's longer side, however small the page claims to be
_MOST_PIXELS = 25_000_000
_PAGE_FILLING = 0.7
_UNDECODED = re.compile("[\ufffd\ue000-\uf8ff]")
_SURE_IN_FIGURE = 0.85  # photographs are full of shapes that look a little like letters


def with_ocr(pdf_page: pymupdf.Page, page: Page, context: Context) -> Page:
    if not _is_pictured(page):
        page = replace(page, figures=_stored_figures(pdf_page, page, context))
    page = _read_as_needed(pdf_page, page, context)
    note_picture_text(page)
    return page


def _stored_figures(pdf_page: pymupdf.Page, page: Page, context: Context) -> list[Figure]:
    """Pictures that fill a page are taken for a scan at first, and so arrive unstored."""
    covered = sum(area(figure.box) for figure in page.figures)
    if covered <= _PAGE_FILLING * page.width * page.height or any(f.picture for f in page.figures):
        return page.figures
    zoom = _scan_zoom(pdf_page)
    return [
        Figure(box, stored(_in_colour(pdf_page, box, zoom), context))
        for box in _picture_regions(page)
    ]


def _read_as_needed(pdf_page: pymupdf.Page, page: Page, context: Context) -> Page:
    garbled = [line for line in page.lines if _is_garbled(line)]
    if not context.options.ocr.per_page_routing or (page.unreadable and garbled):
        return _read_whole(pdf_page, page, [], context)
    if page.unreadable or (_is_pictured(page) and not _has_body_text(page)):
        kept = [line for line in page.lines if not _UNDECODED.search(line.text)]
        return _read_whole(pdf_page, page, kept, context)
    regions = [box for box in _picture_regions(page) if not _is_under_text(box, page)]
    if garbled:
        page = _without(page, garbled)
        regions += [grown(line.box, 0.3 * line.runs[0].size) for line in garbled]
    for region in _merged(regions):
        page = _read_region(pdf_page, page, region, context)
    return page


def _is_garbled(line: Line) -> bool:
    return len(_UNDECODED.findall(line.text)) >= max(3, 0.2 * len(line.text))


def _has_body_text(page: Page) -> bool:
    """Stamps and download notices in a scan's margins do not count."""
    body = (0, 0.12 * page.height, page.width, 0.88 * page.height)
    return any(line.upright and holds_middle(body, line.box) for line in page.lines)


def _is_under_text(region: Box, page: Page) -> bool:
    """A scan that already has an OCR layer, or a background."""
    covered = sum(overlap(region, line.box) for line in page.lines)
    return covered > 0.1 * area(region)


def _picture_regions(page: Page) -> list[Box]:
    """Some producers cut one picture into strips or tiles."""
    regions = []
    for left, top, right, bottom in _merged([figure.box for figure in page.figures]):
        box = max(left, 0), max(top, 0), min(right, page.width), min(bottom, page.height)
        if box[2] - box[0] >= 40 and box[3] - box[1] >= 10 and area(box) >= 2000:
            regions.append(box)
    return regions


def _merged(boxes: list[Box]) -> list[Box]:
    merged: list[Box] = []
    for box in boxes:
        while touching := [other for other in merged if overlap(grown(box, 0.5), other)]:
            merged = [other for other in merged if other not in touching]
            box = bounds([box, *touching])
        merged.append(box)
    return merged


def _without(page: Page, lines: list[Line]) -> Page:
    gone = set(map(id, lines))
    words = [w for w in page.words() if not any(holds_middle(line.box, w[:4]) for line in lines)]
    return replace(page, lines=[x for x in page.lines if id(x) not in gone], words=words.copy)


def _read_whole(pdf_page: pymupdf.Page, page: Page, kept: list[Line], context: Context) -> Page:
    whole = (0, 0, page.width, page.height)
    pixels, scale = _render(pdf_page, whole, kept, _scan_zoom(pdf_page))
    reading = _recognize(pixels, pdf_page, context)
    read = typeset(reading, page.number, scale)
    if not reading.lines and not kept:
        warn_no_text(context, page.number)
    figures = page.figures
    if _is_pictured(page):
        if reading.lines and _is_mostly_paper(pixels):  # the scan itself is no illustration
            draw = partial(_in_colour, pdf_page, whole, 1 / scale)
            store_illustrations(read, reading, draw, context)
            figures = read.figures
        elif pixels.min() < pixels.max():
            figures = _stored_figures(pdf_page, page, context)
    if not reading.lines:  # whatever the text layer has is the best there is
        return replace(page, figures=figures)
    words = read.words() + [(*line.box, line.text) for line in kept]
    lines = read.lines + [_turned(line, page, reading.turns) for line in kept]
    return replace(read, lines=lines, words=words.copy, figures=figures, comments=page.comments)


def _is_pictured(page: Page) -> bool:
    return any(
        area(box) > _PAGE_FILLING * page.width * page.height for box in _picture_regions(page)
    )


def _is_mostly_paper(pixels: Pixels) -> bool:
    sample = pixels[::8, ::8]
    return bool((np.abs(sample - np.median(sample)) < 24).mean() > 0.5)


def _in_colour(pdf_page: pymupdf.Page, region: Box, zoom: float) -> Image.Image:
    image: Image.Image = pdf_page.get_pixmap(matrix=_matrix(region, zoom), clip=region).pil_image()
    return image


def _matrix(region: Box, zoom: float) -> pymupdf.Matrix:
    zoom = min(zoom, math.sqrt(_MOST_PIXELS / area(region)))
    return pymupdf.Matrix(zoom, zoom)


def _turned(line: Line, page: Page, turns: int) -> Line:
    """A stamp on a scan that lay on its side, in the coordinates of the upright scan."""
    (left, top, right, bottom), width, height = line.box, page.width, page.height
    for _ in range(turns):
        left, top, right, bottom = top, width - right, bottom, width - left
        width, height = height, width
    return replace(line, box=(left, top, right, bottom), upright=False) if turns else line


def _read_region(pdf_page: pymupdf.Page, page: Page, region: Box, context: Context) -> Page:
    pixels, scale = _render(pdf_page, region, page.lines, _usual_zoom(pdf_page))
    reading = _recognize(pixels, pdf_page, context)
    sure = [line for line in reading.lines if line.confidence >= _SURE_IN_FIGURE]
    if not any(len(line.text) > 2 for line in sure):
        return page
    if reading.turns % 2:  # set upright, it must still fit its place
        scale *= min(reading.width, reading.height) / max(reading.width, reading.height)
    read = typeset(reading._replace(lines=sure), page.number, scale, region[:2])
    if page.lines:  # lettering in a figure is no heading, however large
        body = median(run.size for line in page.lines for run in line.runs for _ in run.text[::8])
        for run in (run for line in read.lines for run in line.runs):
            run.size, run.style = min(run.size, body), run.style & CODE
    return replace(
        page,
        lines=page.lines + read.lines,
        words=partial(_all_words, page, read),
        shapes=page.shapes + read.shapes,
    )


def _all_words(*pages: Page) -> list[Word]:
    return [word for page in pages for word in page.words()]


def _usual_zoom(pdf_page: pymupdf.Page) -> float:
    return float(max(_DPI / 72, _LEAST_SIDE / max(pdf_page.rect.width, pdf_page.rect.height)))


def _scan_zoom(pdf_page: pymupdf.Page) -> float:
    """A scan reads best at its own resolution, or a whole fraction of it: resampling smears it."""
    zooms = [
        math.sqrt(image["width"] * image["height"] / area(image["bbox"]))
        for image in pdf_page.get_image_info()
        if area(image["bbox"]) > 0.5 * pdf_page.rect.get_area()
    ]
    usual, finest = _usual_zoom(pdf_page), max(zooms, default=0)
    return finest / max(1, finest // usual) if finest > 0.8 * usual else usual


def _render(
    pdf_page: pymupdf.Page, region: Box, known: list[Line], zoom: float
) -> tuple[Pixels, float]:
    """What the region shows besides the known lines, and the points in one of its pixels."""
    matrix = _matrix(region, zoom)
    zoom = matrix.a
    pixmap = pdf_page.get_pixmap(matrix=matrix, clip=region, colorspace=pymupdf.csGRAY)
    pixels = np.array(pixmap.samples_mv, np.uint8).reshape(pixmap.height, pixmap.width)
    for line in known:
        if (
            overlap(line.box, region)
            and area(line.box) < 3 * len(line.text) * line.runs[0].size ** 2
        ):
            corners = np.array(grown(line.box, 1)) * zoom - (pixmap.x, pixmap.y) * 2
            left, top, right, bottom = np.maximum(corners, 0).astype(int)
            if (patch := pixels[top:bottom, left:right]).size:
                patch[:] = np.median(patch)
    return pixels, 1 / zoom


def _recognize(pixels: Pixels, pdf_page: pymupdf.Page, context: Context) -> Reading:
    secret = bool(pdf_page.parent.metadata.get("encryption"))
    return recognize(pixels, context, pdf_page.number + 1, secret=secret)
