"""Opening a PDF: passwords and damage."""

import re

import pymupdf

from markitai.errors import MarkitaiError, damaged
from markitai.source import Source

# What MuPDF raises, directly or through PyMuPDF, for content that it cannot parse.
PARSE_ERRORS = (pymupdf.mupdf.FzErrorBase, RuntimeError, ValueError)

_LOSS = re.compile(
    "read error|zlib error|page may not be correct|too many syntax errors|not a stream"
    "|cannot find XObject|non-page object"
)


class _Pdf(pymupdf.Document):
    def _loadOutline(self) -> None:
        """PyMuPDF would load it at every opening, which takes as long as reading two pages."""


def open_pdf(source: Source, password: str | None) -> pymupdf.Document:
    pymupdf.TOOLS.mupdf_display_errors(False)
    try:
        data = None if source.path else source.data
        pdf: pymupdf.Document = _Pdf(source.path, data, "pdf")  # type: ignore[no-untyped-call]
    except PARSE_ERRORS as error:
        raise damaged(source.name, "it cannot be opened as a PDF") from error
    if pdf.is_encrypted and not (password and pdf.authenticate(password)):
        pdf.close()
        problem = "The password is wrong for" if password else "A password is needed to open"
        hint = f"Pass {'the right one as ' if password else ''}`password: ...`."
        raise MarkitaiError("PASSWORD_REQUIRED", f"{problem} {source.name}.", hint)
    return pdf


def content_was_lost() -> bool:
    """Since the last call. MuPDF reads on past broken content, and only logs it."""
    return bool(_LOSS.search(pymupdf.TOOLS.mupdf_warnings(reset=True)))


class MissingPage(Exception):
    pass


def load_page(pdf: pymupdf.Document, number: int) -> pymupdf.Page:
    try:
        page: pymupdf.Page = pdf.load_page(number - 1)
    except PARSE_ERRORS as error:  # a repair can find fewer pages than the file claimed
        raise MissingPage from error
    return page
