"""Text that painting never reaches: off the page, clipped away, or in a layer that is off.

MuPDF leaves it out by itself. It is looked for only so that the user can be warned.
"""

import re
from collections import Counter
from collections.abc import Callable
from functools import lru_cache

import pymupdf
from pymupdf import mupdf

from markitai.readers.pdf.catalog import has_entry
from markitai.readers.pdf.painting import (
    EVERYWHERE,
    Painting,
    plain_text_of,
    replay_commands,
    run_all_layers,
)

_CLIP = re.compile(rb"W\*?\s+n\b")
_RECTANGLE = re.compile(rb"(-?\d+\.?\d*)\s+(-?\d+\.?\d*)\s+re\s+$")
_FAR = 1e9
_MOST_CUT_LINES = 200
_TOLERANCE = 3  # letters; a few are lost wherever a cell clips its own content


def unreached_text(pdf_page: pymupdf.Page, painting: Painting) -> tuple[list[str], list[str]]:
    """The ends that were cut from visible lines, and the lines of which nothing is seen."""
    text = _whole_text(pdf_page, painting)
    if text is painting.text or _count_ink(text) - _count_ink(painting.text) <= _TOLERANCE:
        return [], []
    every, seen = (Counter(map(str.strip, each.split("\n"))) for each in (text, painting.text))
    cut = sorted(filter(None, seen - every), key=len, reverse=True)[:_MOST_CUT_LINES]
    tails, lines = [], []
    for line in filter(None, every - seen):
        if part := next((part for part in cut if part in line), None):
            tails.append(line.replace(part, "\n", 1))
        else:
            lines.append(line)
    return tails, lines


def _whole_text(pdf_page: pymupdf.Page, painting: Painting) -> str:
    content = _content_of(pdf_page)
    clips = [clip.start() for clip in _CLIP.finditer(content)]
    if (
        b"7 Tr" in content
        or content.count(b" Do") > len(painting.images)  # forms clip too
        or not all(_is_page_sized(content, clip) for clip in clips)
        or has_entry(pdf_page.parent, "OCProperties")
    ):
        return _text_from(lambda device: run_all_layers(pdf_page, device))

    # Recorded commands are quicker, but skip a clip with nothing visible in it.
    def replay(*areas: mupdf.FzRect) -> Callable[[mupdf.FzDevice], None]:
        def run(device: mupdf.FzDevice) -> None:
            for area in areas:
                replay_commands(painting, device, area)

        return run

    if not clips and not _text_from(replay(*_surroundings(*painting.box[2:]))).strip():
        return painting.text
    return _text_from(replay(EVERYWHERE))


def _text_from(paint: Callable[[mupdf.FzDevice], None]) -> str:
    text_page = mupdf.FzStextPage(EVERYWHERE)
    options = mupdf.FzStextOptions(pymupdf.TEXT_USE_CID_FOR_UNKNOWN_UNICODE)
    device = mupdf.fz_new_stext_device(text_page, options)
    paint(device)
    mupdf.fz_close_device(device)
    return plain_text_of(text_page) if text_page.m_internal.first_block else ""


def _content_of(pdf_page: pymupdf.Page) -> bytes:
    streams = mupdf.pdf_page_contents(mupdf.pdf_page_from_fz_page(pdf_page.this))
    several = map(streams.pdf_array_get, range(streams.pdf_array_len()))
    return b" ".join(
        stream.pdf_load_stream().fz_buffer_extract()
        for stream in list(several) or [streams]
        if stream.pdf_is_stream()
    )


@lru_cache(maxsize=4)
def _surroundings(width: float, height: float) -> list[mupdf.FzRect]:
    """They reach into the page, or its own group would be skipped with all that is in it."""
    return [
        mupdf.FzRect(-_FAR, -_FAR, _FAR, 1),
        mupdf.FzRect(-_FAR, -_FAR, 1, _FAR),
        mupdf.FzRect(width - 1, -_FAR, _FAR, _FAR),
        mupdf.FzRect(-_FAR, height - 1, _FAR, _FAR),
    ]


def _is_page_sized(content: bytes, clip: int) -> bool:
    size = _RECTANGLE.search(content, max(clip - 40, 0), clip)
    return bool(size and min(abs(float(size[1])), abs(float(size[2]))) >= 500)


def _count_ink(text: str) -> int:
    return len(text) - text.count(" ") - text.count("\n")
