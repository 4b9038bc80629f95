"""Small PDFs for tests, and reading them back as Markdown."""

import io
import tempfile
from pathlib import Path
from typing import NamedTuple

import pymupdf
from PIL import Image

from markitai.context import Context
from markitai.document import Document
from markitai.errors import merge_notices
from markitai.readers.pdf import read
from markitai.source import Source
from markitai.writers.markdown import to_markdown
from tests.support import options

PROSE = (
    "The harbour office records every vessel that passes the outer light, together with its "
    "cargo and the state of the tide. Pilots read these notes before they go aboard."
)


class Reading(NamedTuple):
    markdown: str
    warnings: dict
    document: Document


def new_pdf(pages=1):
    pdf = pymupdf.open()
    for _ in range(pages):
        pdf.new_page()
    return pdf


def put(page, y, *rows, x=72, size=11, font="helv", **style):
    for index, row in enumerate(rows):
        page.insert_text((x, y + index * 1.25 * size), row, fontsize=size, fontname=font, **style)


def prose(page, y, text=PROSE, x=72, width=450):
    assert page.insert_textbox((x, y, x + width, y + 300), text, fontsize=11, lineheight=1.25) >= 0


def append_content(page, content):
    """Raw operators, in which /helv names a font."""
    put(page, 10, " ")
    last = page.get_contents()[-1]
    page.parent.update_stream(last, page.parent.xref_stream(last) + b"\n" + content)


def picture(size=(200, 120), kind="PNG"):
    output = io.BytesIO()
    Image.linear_gradient("L").resize(size).convert("RGB").save(output, kind)
    return output.getvalue()


def reading(pdf, config=None, **arguments):
    folder = Path(tempfile.mkdtemp(dir="."))
    context = Context(options(config, **arguments), folder.resolve(), folder / "scratch")
    data = pdf if isinstance(pdf, bytes) else pdf.tobytes()
    document = read(Source("test.pdf", data=data), context)
    warnings = {notice.code: notice for notice in merge_notices(context.notices)}
    return Reading(to_markdown(document.blocks).strip(), warnings, document)
