"""Text that painting never reaches: off the page, clipped away, or in a layer that is off.

MuPDF leaves it out by itself. It is looked for only so that the user can be warned.
"""

import re

import pymupdf
from pymupdf import mupdf

from markitai.readers.pdf.catalog import has_entry
from markitai.readers.pdf.painting import EVERYWHERE, Painting, plain_text_of, run_all_layers

_CLIP = re.compile(rb"W\*?\s+n\b")
_RECTANGLE = re.compile(rb"(-?\d+\.?\d*)\s+(-?\d+\.?\d*)\s+re\s+$")
_TOLERANCE = 8  # letters; a few are lost wherever a cell clips its own content


def has_unreached_text(pdf_page: pymupdf.Page, painting: Painting) -> bool:
    everything = mupdf.FzStextPage(EVERYWHERE)
    options = mupdf.FzStextOptions(pymupdf.TEXT_USE_CID_FOR_UNKNOWN_UNICODE)
    device = mupdf.fz_new_stext_device(everything, options)
    if has_entry(pdf_page.parent, "OCProperties") or _may_clip_text(pdf_page, painting):
        run_all_layers(pdf_page, device)
    else:  # a third of the cost, but the recorded commands lack what was clipped
        mupdf.fz_run_display_list(
            painting.commands, device, mupdf.FzMatrix(), EVERYWHERE, mupdf.FzCookie()
        )
    mupdf.fz_close_device(device)
    return _count_ink(plain_text_of(everything)) - _count_ink(painting.text) > _TOLERANCE


def _may_clip_text(pdf_page: pymupdf.Page, painting: Painting) -> bool:
    content = pdf_page.read_contents()
    if b"7 Tr" in content or content.count(b" Do") > len(painting.images):  # forms clip too
        return True
    for clip in _CLIP.finditer(content):
        size = _RECTANGLE.search(content, max(clip.start() - 40, 0), clip.start())
        if not size or min(abs(float(size[1])), abs(float(size[2]))) < 500:  # not the whole page
            return True
    return False


def _count_ink(text: str) -> int:
    return len(text) - text.count(" ") - text.count("\n")
