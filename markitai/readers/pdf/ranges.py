"""How pages are divided among cores, so that all cores finish together."""

import math
from collections.abc import Iterator
from itertools import takewhile

import pymupdf
from pymupdf import mupdf

from markitai.readers.pdf.opening import PARSE_ERRORS

_LONGEST_RANGE = 50  # pages
_SLOW_RANGE = 2
_LAST_PAGES = 12  # earlier ones leave the other cores enough to do meanwhile
_LONG_DOCUMENT = 50  # pages; finding its last ones would delay every core, to little gain
_MOST_OBJECTS = 20
_HEAVY_BYTES = 1_500_000  # of decoded pictures: they take as long as ten pages of text


def divide(
    numbers: list[int], cores: int, heavy: set[int], *, is_slow: bool
) -> Iterator[list[int]]:
    """Ranges that get shorter towards the end. A heavy page is one of its own."""
    start = 0
    while (left := len(numbers) - start) > 0:
        share = math.ceil(left / (2 * cores)) if cores > 1 else left
        part = numbers[start : start + (_SLOW_RANGE if is_slow else min(share, _LONGEST_RANGE))]
        part = list(takewhile(lambda number: number not in heavy, part)) or part[:1]
        yield part
        start += len(part)


def heavy_last_pages(pdf: pymupdf.Document, numbers: list[int]) -> set[int]:
    """In its turn, such a page would keep one core busy long after the others are done."""
    if numbers[-1] > _LONG_DOCUMENT:
        return set()
    document = mupdf.ll_pdf_specifics(pdf.this.m_internal)
    try:
        return {n for n in numbers[-_LAST_PAGES:] if _picture_bytes(document, n) > _HEAVY_BYTES}
    except PARSE_ERRORS:
        return set()


def _picture_bytes(document: mupdf.pdf_document, number: int) -> int:
    page = mupdf.ll_pdf_lookup_page_obj(document, number - 1)
    objects = mupdf.ll_pdf_dict_getp(page, "Resources/XObject")
    bits = 0
    for index in range(min(mupdf.ll_pdf_dict_len(objects), _MOST_OBJECTS)):
        image = mupdf.ll_pdf_dict_get_val(objects, index)
        bits += math.prod(
            mupdf.ll_pdf_to_int(mupdf.ll_pdf_dict_gets(image, key))
            for key in ("Width", "Height", "BitsPerComponent")
        )
    return bits // 8
