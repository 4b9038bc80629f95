"""What a tagged PDF declares: its headings and the descriptions of its pictures."""

import pymupdf
from pymupdf import mupdf

from markitai.layout.page import Box, Figure
from markitai.readers.pdf.catalog import entry
from markitai.readers.pdf.lines import clean_text
from markitai.readers.pdf.painting import Painting, box_of

_LEVELS = {getattr(mupdf, f"FZ_STRUCTURE_H{level}"): level for level in range(1, 7)}
_LEVELS[mupdf.FZ_STRUCTURE_H] = -1  # a heading of no stated level
_LEAVES = (mupdf.FZ_STRUCTURE_P, mupdf.FZ_STRUCTURE_TABLE, mupdf.FZ_STRUCTURE_LIST)
_LONGEST_DESCRIPTION = 300


def tagged_headings(painting: Painting) -> list[tuple[Box, int]]:
    # A pass of its own, because collecting structure loses the order of painting.
    options = mupdf.FzStextOptions(pymupdf.TEXT_COLLECT_STRUCTURE | pymupdf.TEXT_CLIP)
    text_page = mupdf.FzStextPage(painting.commands, options)
    headings: list[tuple[Box, int]] = []
    pending = [(mupdf.ll_fz_stext_page_block_iterator_begin(text_page.m_internal), 0)]
    while pending:
        place, level = pending.pop()
        while block := place.block:
            if block.type == mupdf.FZ_STEXT_BLOCK_STRUCT:
                inner = mupdf.ll_fz_stext_page_block_iterator_down(place)
                role = inner.parent.standard if inner.parent else mupdf.FZ_STRUCTURE_P
                if inner.parent and (level or role not in _LEAVES):
                    pending.append((inner, _LEVELS.get(role, level)))
            elif level:
                headings.append((box_of(block.bbox), level))
            place = mupdf.ll_fz_stext_page_block_iterator_next(place)
    return headings


def describe_figures(pdf_page: pymupdf.Page, figures: list[Figure]) -> None:
    """Pair descriptions with pictures in the order of painting, if there are equally many."""
    pictures = [figure.picture for figure in figures if figure.picture]
    key = mupdf.pdf_page_from_fz_page(pdf_page.this).obj().pdf_dict_gets("StructParents")
    if not pictures or not key.pdf_is_int():
        return
    tree = entry(pdf_page.parent, "StructTreeRoot/ParentTree")
    owners = mupdf.pdf_lookup_number(tree, key.pdf_to_int())  # one for each marked content
    descriptions = {}
    for index in range(owners.pdf_array_len()):
        owner = owners.pdf_array_get(index)
        text = owner.pdf_dict_gets("Alt").pdf_to_text_string()
        if text and owner.pdf_dict_gets("S").pdf_to_name() not in ("Link", "Span", "Formula"):
            descriptions[owner.pdf_to_num()] = clean_text(" ".join(text.split()))
    if len(descriptions) == len(pictures):
        for picture, description in zip(pictures, descriptions.values(), strict=True):
            picture.alt = description[:_LONGEST_DESCRIPTION]
