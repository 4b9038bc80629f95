"""What a PDF says about itself: title, outline and printed page numbers."""

import re
from bisect import bisect
from itertools import islice

import pymupdf
from pymupdf import mupdf

from markitai.layout.pieces import OutlineEntry
from markitai.readers.pdf.lines import clean_text
from markitai.readers.pdf.opening import PARSE_ERRORS

_MOST_NODES = 10_000
# What programs fill in when the author gave no title.
_NO_TITLE = re.compile(
    r"(?i)^(?:untitled|unknown$|\(anonymous\)|microsoft (?:word|powerpoint) -|slide 1$|title$"
    r"|powerpoint presentation|document\d*$|\W*$)"
    r"|\.(?:docx?|pptx?|xlsx?|pdf|dvi|indd|qx[dp]|tex|odt|rtf|fm)$"
)


def declared_title(pdf: pymupdf.Document) -> str:
    title = " ".join(clean_text((pdf.metadata or {}).get("title") or "").split())
    return "" if _NO_TITLE.search(title) else title


def has_entry(pdf: pymupdf.Document, name: str) -> bool:
    """Asked for every page, so it avoids the wrappers of `entry`."""
    trailer = mupdf.ll_pdf_trailer(mupdf.ll_pdf_specifics(pdf.this.m_internal))
    return bool(mupdf.ll_pdf_dict_getp(trailer, f"Root/{name}"))


def entry(pdf: pymupdf.Document, name: str) -> mupdf.PdfObj:
    trailer = mupdf.pdf_trailer(mupdf.pdf_document_from_fz_document(pdf.this))
    return mupdf.pdf_dict_getp(trailer, f"Root/{name}")


def page_labels(pdf: pymupdf.Document, numbers: list[int]) -> dict[int, str]:
    """The printed numbers of those pages where it is not simply the place in the file."""
    rules: dict[int, mupdf.PdfObj] = {}
    nodes = [entry(pdf, "PageLabels")]
    for node in islice(nodes, _MOST_NODES):  # the tree may have a cycle
        kids, pairs = node.pdf_dict_gets("Kids"), node.pdf_dict_gets("Nums")
        if len(nodes) < _MOST_NODES:
            nodes += map(kids.pdf_array_get, range(kids.pdf_array_len()))
        for index in range(0, pairs.pdf_array_len() - 1, 2):
            rules[pairs.pdf_array_get_int(index) + 1] = pairs.pdf_array_get(index + 1)
    starts = sorted(rules)
    labels = {}
    for number in numbers:
        if place := bisect(starts, number):
            start = starts[place - 1]
            rule = rules[start]
            count = number - start + max(rule.pdf_dict_gets("St").pdf_to_int(), 1)
            style = rule.pdf_dict_gets("S").pdf_to_name() if count < 10_000 else "D"
            prefix = clean_text(rule.pdf_dict_gets("P").pdf_to_text_string())
            labels[number] = pymupdf.utils.construct_label(style, prefix, count)
    return {number: label for number, label in labels.items() if label != str(number)}


def read_outline(pdf: pymupdf.Document) -> list[OutlineEntry]:
    try:
        root = mupdf.fz_load_outline(pdf.this)  # owns the tree
    except PARSE_ERRORS:
        return []
    entries = []
    pending = [(root.m_internal, 1)]
    while pending:
        node, level = pending.pop()
        if node:
            entries.append(OutlineEntry(level, clean_text(node.title or ""), node.page.page + 1))
            pending += (node.next, level), (node.down, level + 1)
    return entries
