"""One table from format to reader. A reader is a module with `read(source, context)`."""

from importlib import import_module

from markitai.context import Context
from markitai.document import Document
from markitai.source import Source
from markitai.sources.detect import detect

READERS = {
    "pdf": "pdf",
    "docx": "ooxml.docx",
    "pptx": "ooxml.pptx",
    "xlsx": "ooxml.xlsx",
    "doc": "office.doc",
    "ppt": "office.ppt",
    "xls": "office.xls",
    "xlsb": "office.xlsb",
    "odt": "office.odf",
    "ods": "office.odf",
    "odp": "office.odf",
    "rtf": "office.rtf",
    "epub": "epub",
    "numbers": "numbers",
    "encrypted": "encrypted",
    "eml": "mail.eml",
    "msg": "mail.msg",
    "zip": "archive",
    "html": "html",
    "image": "image",
    "svg": "svg",
    "csv": "csv",
    "markdown": "markdown",
    "text": "text",
    "ipynb": "notebook",
    "rst": "rst",
    "org": "org",
    "latex": "latex",
    "json": "json",
    "yaml": "yaml",
    "xml": "xml",
    "jsonl": "code",
    "toml": "code",
    "log": "code",
    "code": "code",
    "subtitles": "subtitles",
    "feed": "markitdown",
    "plugin": "markitdown",
}


def read(source: Source, context: Context) -> Document:
    """Read any source, at the top or inside another document."""
    if not source.format:
        source = detect(source, context)
    reader = import_module(f"{__name__}.{READERS[source.format]}")
    document: Document = reader.read(source, context)
    return document
