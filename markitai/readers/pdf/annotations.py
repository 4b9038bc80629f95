"""What was added on top of a page: form values, typed text and reviewers' comments."""

from typing import NamedTuple

import pymupdf
from pymupdf import mupdf

from markitai.layout.page import Box, Comment, Line, Run
from markitai.readers.pdf.lines import clean_text
from markitai.readers.pdf.painting import box_of

_UNSEEN = mupdf.PDF_ANNOT_IS_HIDDEN | mupdf.PDF_ANNOT_IS_NO_VIEW
_TICKED = (mupdf.PDF_WIDGET_TYPE_CHECKBOX, mupdf.PDF_WIDGET_TYPE_RADIOBUTTON)
_NO_VALUE = (mupdf.PDF_WIDGET_TYPE_BUTTON, mupdf.PDF_WIDGET_TYPE_SIGNATURE)
_VALUE_SIZE = 10.0


class Annotations(NamedTuple):
    lines: list[Line]
    comments: list[Comment]
    covers: list[Box]  # opaque rectangles
    has_hidden_text: bool


def read_annotations(pdf_page: pymupdf.Page, *, keep_hidden: bool) -> Annotations:
    page = mupdf.pdf_page_from_fz_page(pdf_page.this)
    lines: list[Line] = []
    comments: list[Comment] = []
    covers: list[Box] = []
    has_hidden_text = False
    for annotation in _all(page):
        kind, box = annotation.pdf_annot_type(), box_of(annotation.pdf_bound_annot())
        is_field = kind == mupdf.PDF_ANNOT_WIDGET
        text = _value(annotation) if is_field else annotation.pdf_annot_contents()
        text = "\n".join(map(clean_text, text.splitlines())).strip()
        is_printed = is_field or kind == mupdf.PDF_ANNOT_FREE_TEXT
        is_unseen = annotation.pdf_annot_flags() & _UNSEEN or (
            is_printed and not pdf_page.rect.intersects(box)
        )
        if is_unseen and not keep_hidden:
            has_hidden_text |= len(text) > 1
            continue
        if kind == mupdf.PDF_ANNOT_SQUARE and _is_opaque(annotation):
            covers.append(box)
        if text and is_printed:
            lines.append(_line(box, " ".join(text.split())))
        elif text and kind != mupdf.PDF_ANNOT_POPUP:
            author = annotation.pdf_annot_obj().pdf_dict_gets("T").pdf_to_text_string()
            comments.append(Comment(box, clean_text(author), text))
    return Annotations(lines, comments, covers, has_hidden_text)


def _all(page: mupdf.PdfPage) -> list[mupdf.PdfAnnot]:
    found = []
    for first, following in (
        (mupdf.pdf_first_annot, mupdf.pdf_next_annot),
        (mupdf.pdf_first_widget, mupdf.pdf_next_widget),
    ):
        annotation = first(page)
        while annotation.m_internal:
            found.append(annotation)
            annotation = following(annotation)
    return found


def _is_opaque(annotation: mupdf.PdfAnnot) -> bool:
    is_filled = annotation.pdf_annot_obj().pdf_dict_gets("IC").pdf_array_len() > 0
    return bool(is_filled and annotation.pdf_annot_opacity() > 0.95)


def _value(widget: mupdf.PdfAnnot) -> str:
    kind, field = widget.pdf_widget_type(), widget.pdf_annot_obj()
    if kind in _NO_VALUE:
        return ""
    if kind in _TICKED:
        state = field.pdf_dict_gets("AS").pdf_to_name() or field.pdf_field_value()
        return "☐" if state in ("", "Off") else "☑"
    if kind == mupdf.PDF_WIDGET_TYPE_TEXT:
        is_secret = field.pdf_field_flags() & mupdf.PDF_TX_FIELD_IS_PASSWORD
        return "" if is_secret else str(field.pdf_field_value())
    # A choice stores export values; the page shows the text paired with each.
    shown = {
        field.pdf_choice_field_option(1, n): field.pdf_choice_field_option(0, n)
        for n in range(field.pdf_choice_field_option_count())
    }
    value = field.pdf_dict_get_inheritable(mupdf.pdf_new_name("V"))
    several = [value.pdf_array_get_text_string(n) for n in range(value.pdf_array_len())]
    return ", ".join(shown.get(choice, choice) for choice in several or [field.pdf_field_value()])


def _line(box: Box, text: str) -> Line:
    left, top, right, bottom = box
    middle = min((top + bottom) / 2, top + 1.2 * _VALUE_SIZE)
    right = min(right, left + 1 + 0.55 * _VALUE_SIZE * len(text))
    box = (left + 1, middle - _VALUE_SIZE / 2, right, middle + _VALUE_SIZE / 2)
    return Line(box, [Run(box, text, _VALUE_SIZE)], text, entered=True)
