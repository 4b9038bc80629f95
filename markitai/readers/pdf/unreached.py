"""Text that painting never reaches: off the page, clipped away, or in a layer that is off.

MuPDF leaves it out by itself. It is looked for only so that the user can be warned.
"""

from collections import Counter

import pymupdf
from pymupdf import mupdf

from markitai.layout.boxes import bounds
from markitai.readers.pdf.catalog import has_entry
from markitai.readers.pdf.ink import ALL_BUT_TEXT
from markitai.readers.pdf.painting import (
    EVERYWHERE,
    Painting,
    box_of,
    plain_text_of,
    replay,
    run_all_layers,
)

_MOST_CUT_LINES = 200
_TOLERANCE = 3  # letters; a few are lost wherever a cell clips its own content


def unreached_text(pdf_page: pymupdf.Page, painting: Painting) -> tuple[list[str], list[str]]:
    """The ends that were cut from visible lines, and the lines of which nothing is seen."""
    has_layers = has_entry(pdf_page.parent, "OCProperties")
    if painting.survey.is_plain and not has_layers and _stays_on_the_page(painting):
        return [], []
    text = _whole_text(pdf_page, painting, has_layers=has_layers)
    if _count_ink(text) - _count_ink(painting.text) <= _TOLERANCE:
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


def _stays_on_the_page(painting: Painting) -> bool:
    """Measuring the text takes a third of the time that reading it again does."""
    found = mupdf.FzRect()
    device = mupdf.fz_new_bbox_device(found)
    for call in (*ALL_BUT_TEXT, "begin_tile", "end_tile", "begin_group", "end_group"):
        setattr(device.m_internal, call, None)
    replay(painting.commands, device, EVERYWHERE)
    mupdf.fz_close_device(device)
    return bounds((painting.box, box_of(found))) == painting.box


def _whole_text(pdf_page: pymupdf.Page, painting: Painting, *, has_layers: bool) -> str:
    text_page = mupdf.FzStextPage(EVERYWHERE)
    options = mupdf.FzStextOptions(pymupdf.TEXT_USE_CID_FOR_UNKNOWN_UNICODE)
    device = mupdf.fz_new_stext_device(text_page, options)
    if has_layers:
        run_all_layers(pdf_page, device)
    else:
        replay(painting.commands, device, EVERYWHERE)
    mupdf.fz_close_device(device)
    return plain_text_of(text_page)


def _count_ink(text: str) -> int:
    return len(text) - text.count(" ") - text.count("\n")
