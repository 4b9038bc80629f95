"""Rich Text Format."""

from markitai.context import Context
from markitai.document import Document
from markitai.readers.office.rtf.syntax import parse
from markitai.readers.office.rtf.text import WORDS, TextReader
from markitai.readers.ooxml.prose import real_title
from markitai.source import Source


def read(source: Source, context: Context) -> Document:
    root = parse(source.read(), WORDS, source.name, context)
    info = next(root.groups(b"info"), None)
    title = real_title(info.find(b"title").text()) if info else ""
    return Document(TextReader(root, context).read(), title=title)
