"""Opening a PDF: passwords and damage."""

import pymupdf

from markitai.errors import MarkitaiError, damaged
from markitai.source import Source

# What MuPDF raises, directly or through PyMuPDF, for content that it cannot parse.
PARSE_ERRORS = (pymupdf.mupdf.FzErrorBase, RuntimeError, ValueError)


def open_pdf(source: Source, password: str | None) -> pymupdf.Document:
    pymupdf.TOOLS.mupdf_display_errors(False)
    try:
        if source.path:
            pdf = pymupdf.open(source.path, filetype="pdf")
        else:
            pdf = pymupdf.open(stream=source.data, filetype="pdf")
    except PARSE_ERRORS as error:
        raise damaged(source.name, "it cannot be opened as a PDF") from error
    if pdf.is_encrypted and not (password and pdf.authenticate(password)):
        pdf.close()
        problem = "The password is wrong for" if password else "A password is needed to open"
        hint = f"Pass {'the right one as ' if password else ''}`password: ...`."
        raise MarkitaiError("PASSWORD_REQUIRED", f"{problem} {source.name}.", hint)
    return pdf
