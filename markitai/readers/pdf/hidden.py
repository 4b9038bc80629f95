"""Text that a reader of the page cannot see.

Geometry and colour name the suspects. Where they leave doubt, the area is drawn with and without
its text: if the two look alike, the text is hidden.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import pymupdf
from pymupdf import mupdf

from markitai.layout.boxes import area, bounds, holds_middle, overlap
from markitai.layout.page import Box
from markitai.readers.pdf.ink import LEAST_CONTRAST, TEXT, alike, core, draw, text_ink
from markitai.readers.pdf.lines import span_size
from markitai.readers.pdf.overpainted import overpainted
from markitai.readers.pdf.painting import Painting, Raw, line_text

_WHITE = 0xFFFFFF
_FAINTEST_ALPHA = 12  # of 255
_SMALLEST_SIZE = 1.6  # points
_STRIP = 16  # points; backdrops are indexed by the horizontal strips that they cross
_WIDEST_SQUEEZED = 100  # points
_MOST_STATES = 200
_THUMBNAIL_SIDE = 200  # pixels


class _Backdrop(NamedTuple):
    order: int
    box: Box
    color: int | None  # None for an image
    solid: bool  # it certainly fills its whole box


class _Suspect(NamedTuple):
    span: Raw
    order: int
    covered: bool
    on_bare_paper: bool = False


class _Thumbnail:
    """The page without its text, which shows the colour of a picture behind some."""

    def __init__(self, painting: Painting) -> None:
        self._painting = painting
        self._scale = _THUMBNAIL_SIDE / max(painting.box)

    @cached_property
    def _pixels(self) -> tuple[bytes, int, int]:
        pixmap = draw(self._painting, self._painting.box, self._scale, without=TEXT)
        return bytes(pixmap.fz_pixmap_samples_memoryview()), pixmap.w(), pixmap.h()

    def color_at(self, x: float, y: float) -> int:
        pixels, width, height = self._pixels
        column = min(max(int(x * self._scale), 0), width - 1)
        row = min(max(int(y * self._scale), 0), height - 1)
        start = 3 * (row * width + column)
        return int.from_bytes(pixels[start : start + 3])


def remove_hidden(
    painting: Painting, covers: list[Box], *, may_fade: bool
) -> list[tuple[str, Box]]:
    """Blank the hidden spans of `painting`, and say what and where they were.

    `covers` are opaque annotations, which lie over everything. With `may_fade`, all is in doubt.
    """
    strips = _index_backdrops(painting)
    thumbnail = _Thumbnail(painting)
    hidden: list[Raw] = []
    unpainted: list[Raw] = []
    suspects: list[_Suspect] = []
    for block in painting.texts:
        for line in block["lines"]:
            left, top, right, bottom = line["bbox"]
            if right - left < _WIDEST_SQUEEZED and _is_squeezed(line, right - left):
                hidden += line["spans"]
                continue
            near = strips.get(int((top + bottom) / 2 // _STRIP))
            for span in line["spans"]:
                if span["alpha"] < _FAINTEST_ALPHA:
                    if not _shapes_a_fill(span, block["number"], near or []):
                        unpainted.append(span)
                elif span["size"] < _SMALLEST_SIZE and span_size(span) < _SMALLEST_SIZE:
                    hidden.append(span)
                elif may_fade and len(span["text"].strip()) > 3:
                    suspects.append(_Suspect(span, block["number"], covered=False))
                elif (near or span["color"] > 0xE00000) and span["text"].strip():
                    suspects += _suspicion(span, block["number"], near or [], thumbnail)
    layer = _ocr_layer(painting, unpainted, suspects) if unpainted or suspects else set()
    hidden += (span for span in unpainted if id(span) not in layer)
    runs = (_covered_part(s, run) for s, run in overpainted(painting) if id(s) not in layer)
    lost = list(filter(None, runs))
    suspects = [s for s in suspects if id(s.span) not in layer and not _is_among(s.span, lost)]
    hidden += lost + _confirm(suspects, painting)
    for cover in covers:
        under = (span for _, span in _spans(painting) if overlap(cover, _core(span)) > 0)
        hidden += filter(None, (_covered_part(span, cover) for span in under))
    removed = [(span["text"], span["bbox"]) for span in hidden if span["text"].strip()]
    for span in hidden:
        _blank(span, painting)
    # Text effects paint an unseen copy under the visible text, which hides nothing.
    shown = {span["text"]: span["bbox"] for _, span in _spans(painting)} if removed else {}
    return [
        (text, box) for text, box in removed if not (text in shown and overlap(box, shown[text]))
    ]


def may_fade_groups(pdf_page: pymupdf.Page) -> bool:
    """A group can be made transparent as a whole, which its text does not show."""
    page = mupdf.ll_pdf_page_from_fz_page(pdf_page.this.m_internal)
    resources = mupdf.ll_pdf_page_resources(page)
    if not mupdf.ll_pdf_dict_len(mupdf.ll_pdf_dict_gets(resources, "XObject")):
        return False
    states = mupdf.ll_pdf_dict_gets(resources, "ExtGState")
    alphas = (
        mupdf.ll_pdf_dict_gets(mupdf.ll_pdf_dict_get_val(states, index), "ca")
        for index in range(min(mupdf.ll_pdf_dict_len(states), _MOST_STATES))
    )
    return any(alpha and 255 * mupdf.ll_pdf_to_real(alpha) < _FAINTEST_ALPHA for alpha in alphas)


def _is_squeezed(line: Raw, width: float) -> bool:
    """Letters of a readable height can still be scaled to no width."""
    letters = len(line_text(line))
    return letters > 5 and width < 0.3 * _SMALLEST_SIZE * letters and bool(line["dir"][0] > 0.98)


def _shapes_a_fill(span: Raw, order: int, near: list[_Backdrop]) -> bool:
    """Letters can be a clip through which a gradient or a picture shows."""
    return bool(span["char_flags"] & mupdf.FZ_STEXT_CLIPPED) and any(
        backdrop.order == order + 1 and backdrop.color is None for backdrop in near
    )


def _index_backdrops(painting: Painting) -> dict[int, list[_Backdrop]]:
    backdrops = [_Backdrop(image.order, image.box, None, False) for image in painting.images]
    for path in painting.paths:
        left, top, right, bottom = box = path["bbox"]
        if bottom - top > 3 and right - left > 3:
            if not path["stroked"]:
                solid = path["isrect"] and path["alpha"] == 255 and not path["continues"]
                backdrops.append(_Backdrop(path["number"], box, path["color"], solid))
            elif path["isrect"] and bottom - top < 40:  # a thick line, perhaps
                backdrops.append(_Backdrop(path["number"], box, path["color"], False))
    strips: dict[int, list[_Backdrop]] = {}
    for backdrop in sorted(backdrops, key=lambda backdrop: -backdrop.order):
        top, bottom = max(backdrop.box[1], 0), min(backdrop.box[3], painting.box[3])
        for strip in range(int(top // _STRIP), int(bottom // _STRIP) + 1):
            strips.setdefault(strip, []).append(backdrop)
    return strips


def _suspicion(
    span: Raw, order: int, near: list[_Backdrop], thumbnail: _Thumbnail
) -> Iterator[_Suspect]:
    left, top, right, bottom = span["bbox"]
    x, y, color = (left + right) / 2, (top + bottom) / 2, span["color"]
    for backdrop in near:  # from the top down
        box = backdrop.box
        if not box[1] <= y <= box[3]:
            continue
        if backdrop.order > order:
            if (part := _covered_part(span, box)) is not None:
                yield _Suspect(part, order, covered=True)
            if part is span:
                return
            continue
        if not box[0] <= x <= box[2]:
            continue
        if backdrop.color is None:
            # Each pixel of the thumbnail mixes its neighbours, so the test is a loose one.
            if not alike(color, thumbnail.color_at(x, y), 4 * LEAST_CONTRAST):
                return
            break
        if alike(color, backdrop.color):
            break
        if backdrop.solid:
            return
    else:
        if alike(color, _WHITE):
            is_bare = not any(overlap(backdrop.box, span["bbox"]) for backdrop in near)
            yield _Suspect(span, order, covered=False, on_bare_paper=is_bare)
        return
    yield _Suspect(span, order, covered=False)


def _covered_part(span: Raw, cover: Box) -> Raw | None:
    """The span, or a stand-in for the words of it that are covered, as by a redaction bar."""
    left, top, right, bottom = span["bbox"]
    start, end, slack = max(left, cover[0]), min(right, cover[2]), span["size"]
    if end - start > max(right - left - slack / 2, (right - left) / 2):
        return span
    return (
        span | {"bbox": (start, top, end, bottom), "whole": span} if end - start > slack else None
    )


def _is_among(part: Raw, lost: list[Raw]) -> bool:
    """Blanking the same words twice could take their next occurrence in the span."""
    whole = part.get("whole", part)
    return any(
        each is whole
        or (each.get("whole") is whole is not part and holds_middle(each["bbox"], part["bbox"]))
        for each in lost
    )


def _blank(span: Raw, painting: Painting) -> None:
    if whole := span.get("whole"):
        left, top, right, bottom = span["bbox"]
        middle, inset = (top + bottom) / 2, 0.2 * span["size"]
        strip = mupdf.FzRect(left + inset, middle, right - inset, middle + 0.1)
        rows = mupdf.fz_copy_rectangle(painting.text_page.this, strip, 0).split("\n")
        text = whole["text"]
        covered = max((row.strip() for row in rows if row.strip() in text), key=len, default="")
        share = (left - whole["bbox"][0]) / (whole["bbox"][2] - whole["bbox"][0])
        found = text.find(covered, max(round(share * len(text)) - 8, 0))
        found = text.rfind(covered) if found < 0 else found
        whole["text"] = text[:found] + " " * len(covered) + text[found + len(covered) :]
        whole.setdefault("gaps", []).append(span["bbox"])
    span["text"] = " "


def _ocr_layer(painting: Painting, unpainted: list[Raw], suspects: list[_Suspect]) -> set[int]:
    """The ids of unseen spans that transcribe a scan: they are most of the text on its image."""
    scans = [image.box for image in painting.images if not image.is_gradient]
    if sum(map(area, scans)) < 0.25 * area(painting.box):
        return set()
    scan = bounds(scans)
    unseen = unpainted + [suspect.span for suspect in suspects if suspect.covered]
    layer = [span for span in unseen if overlap(span["bbox"], scan)]
    whole = sum(len(span["text"]) for _, span in _spans(painting) if overlap(span["bbox"], scan))
    letters = sum(len(span["text"]) for span in layer)
    elsewhere = sum(len(span["text"]) for _, span in _spans(painting)) - whole
    # A stamp or a page number may be painted on a scan; a page of typeset text is no scan.
    is_scan = letters > 0.6 * whole and elsewhere < max(40, 0.3 * letters)
    return set(map(id, layer)) if is_scan else set()


def _spans(painting: Painting) -> Iterator[tuple[int, Raw]]:
    for block in painting.texts:
        for line in block["lines"]:
            for span in line["spans"]:
                yield block["number"], span


def _confirm(suspects: list[_Suspect], painting: Painting) -> list[Raw]:
    if not suspects:
        return []
    if all(suspect.on_bare_paper for suspect in suspects) and not _is_stroked_near(
        suspects, painting
    ):
        return [suspect.span for suspect in suspects]
    shows = text_ink(painting, bounds([suspect.span["bbox"] for suspect in suspects]))
    suspected = {id(suspect.span.get("whole", suspect.span)) for suspect in suspects}
    others = [
        (order, span)
        for order, span in _spans(painting)
        if id(span) not in suspected and span["alpha"] and span["text"].strip()
    ]
    return [
        suspect.span
        for suspect in suspects
        if not shows(_core(suspect.span)) or _ink_is_anothers(suspect, others, painting)
    ]


def _is_stroked_near(suspects: list[_Suspect], painting: Painting) -> bool:
    """A thick stroke or many thin fills may make a background that the index does not hold."""
    region = bounds(suspect.span["bbox"] for suspect in suspects)
    return any(overlap(region, path["bbox"]) for path in painting.paths)


def _core(span: Raw) -> Box:
    return core(span["bbox"], span["text"])


def _ink_is_anothers(suspect: _Suspect, others: list[tuple[int, Raw]], painting: Painting) -> bool:
    """Visible text lies on the same spot, so pixels prove nothing and geometry decides."""
    box = _core(suspect.span)
    if suspect.covered:
        is_patched = any(
            path["number"] > suspect.order
            and path["isrect"]
            and path["alpha"] == 255
            and not path["stroked"]
            and overlap(box, path["bbox"]) > 0.9 * area(box)
            for path in painting.paths
        )
        return is_patched and any(
            order > suspect.order and overlap(box, span["bbox"]) for order, span in others
        )
    return (
        any(overlap(box, _core(span)) for _, span in others)
        and not any(overlap(box, image.box) for image in painting.images)
        and not any(
            overlap(box, path["bbox"]) > 0.5 * area(box)
            and not alike(path["color"], suspect.span["color"])
            for path in painting.paths
        )
    )
