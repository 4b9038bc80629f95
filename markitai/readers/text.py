"""Plain text, and bytes as text for every reader of a text format."""

import re

from markitai.context import Context
from markitai.document import Block, Code, Document, Paragraph
from markitai.source import Source

# Markdown would drop indentation and close up columns.
_LAID_OUT = re.compile(r"^[ \t]|\S(?:\t|   )[ \t]*\S", re.MULTILINE)
_PARAGRAPH = re.compile(r"(?:^[^\S\n]*+\S.*\n?)+", re.MULTILINE)


def read(source: Source, context: Context) -> Document:
    text = decode(source, context).replace("\f", "\n\n")
    blocks: list[Block] = []
    for match in _PARAGRAPH.finditer(text):
        lines = match[0].rstrip()
        blocks.append(Code(lines, "text") if _is_laid_out(lines) else Paragraph([lines]))
    return Document(blocks)


def _is_laid_out(lines: str) -> bool:
    return False


def decode(source: Source, context: Context) -> str:
    """The source's text, with "\\n" for every line end."""
    data = source.read()
    text = data.decode(encoding_of(data, source, context), "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n").removeprefix("\ufeff")


def encoding_of(data: bytes, source: Source, context: Context) -> str:
    import chardet

    return context.options.encoding or source.charset or chardet.detect(data)["encoding"] or "utf-8"
