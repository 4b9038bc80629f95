"""Opening a PDF: passwords and damage."""

import re
from contextlib import suppress
from pathlib import Path

import pymupdf
from pymupdf import mupdf

from markitai.errors import MarkitaiError, damaged
from markitai.readers.pdf.ligatures import mend_ligatures
from markitai.source import Source

# What MuPDF raises, directly or through PyMuPDF, for content that it cannot parse.
PARSE_ERRORS = (mupdf.FzErrorBase, RuntimeError, ValueError)

_OBJECT = re.compile(rb"[\r\n](\d{1,6}) \d+ obj")
_LOSS = re.compile(
    "read error|zlib error|page may not be correct|too many syntax errors|not a stream"
    "|cannot find XObject|non-page object"
)


class _Pdf(pymupdf.Document):
    def _loadOutline(self) -> None:
        """PyMuPDF would load it at every opening, which takes as long as reading two pages."""


def open_pdf(source: Source, password: str | None) -> pymupdf.Document:
    pymupdf.TOOLS.mupdf_display_errors(False)
    pdf = _parse(source.path, None if source.path else source.data)
    if pdf is None or not (pdf.is_encrypted or _has_pages(pdf)):
        pdf = _salvage(source.read())
    if pdf is None:
        raise damaged(source.name, "no page can be found in it")
    if pdf.is_encrypted and not (password and pdf.authenticate(password)):
        pdf.close()
        problem = "The password is wrong for" if password else "A password is needed to open"
        hint = f"Pass {'the right one as ' if password else ''}`password: ...`."
        raise MarkitaiError("PASSWORD_REQUIRED", f"{problem} {source.name}.", hint)
    return pdf


def _parse(path: Path | None, data: bytes | None) -> pymupdf.Document | None:
    try:
        return _Pdf(path, data, "pdf")  # type: ignore[no-untyped-call]
    except PARSE_ERRORS:
        return None


def _has_pages(pdf: pymupdf.Document) -> bool:
    try:
        return bool(pdf.page_count)
    except PARSE_ERRORS:
        return False


def _salvage(data: bytes) -> pymupdf.Document | None:
    """Most programs write the list of pages last, so a file that was cut short has none."""
    # Beyond the objects that are packed in streams, or lost.
    tree = max(map(int, _OBJECT.findall(data)), default=0) + 50_000
    data = data[: data.rfind(b"endobj")] + b"endobj\n"
    probe = _parse(None, data + _ending(tree, []))
    if probe is None:
        return None
    with probe:
        pages = [number for number in range(1, tree) if _is_page(probe, number)]
    return _parse(None, data + _ending(tree, pages)) if pages else None


def _ending(tree: int, pages: list[int]) -> bytes:
    kids = " ".join(f"{number} 0 R" for number in pages)
    return (
        f"{tree} 0 obj<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>endobj\n"
        f"{tree + 1} 0 obj<</Type/Catalog/Pages {tree} 0 R>>endobj\n"
        f"trailer<</Root {tree + 1} 0 R>>"
    ).encode()


def _is_page(pdf: pymupdf.Document, number: int) -> bool:
    document = mupdf.ll_pdf_specifics(pdf.this.m_internal)
    if not mupdf.ll_pdf_object_exists(document, number):
        return False
    try:
        return bool(pdf.xref_get_key(number, "Type")[1] == "/Page")
    except PARSE_ERRORS:
        return False


def content_was_lost() -> bool:
    """Since the last call. MuPDF reads on past broken content, and only logs it."""
    return bool(_LOSS.search(pymupdf.TOOLS.mupdf_warnings(reset=True)))


class MissingPage(Exception):
    pass


def load_page(pdf: pymupdf.Document, number: int, fonts_seen: set[int]) -> pymupdf.Page:
    try:
        page: pymupdf.Page = pdf.load_page(number - 1)
    except PARSE_ERRORS as error:  # a repair can find fewer pages than the file claimed
        raise MissingPage from error
    with suppress(*PARSE_ERRORS):  # a broken font is MuPDF's to cope with
        mend_ligatures(page, fonts_seen)
    return page
