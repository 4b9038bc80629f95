"""Jupyter notebooks (nbformat 3 and 4): prose, code in its own language, and outputs."""

import re
from typing import Any
from urllib.parse import unquote

from markitai.context import Context
from markitai.document import Block, Code, Document, Paragraph, Verbatim
from markitai.errors import damaged
from markitai.readers.json import parse
from markitai.readers.loose_data import Fields, as_fields, as_objects
from markitai.readers.markdown import opening_heading, parse_blocks
from markitai.readers.text import decode, without_terminal_codes
from markitai.source import Source

_PICTURE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml")
_VERSION_3_TYPES = {
    "text": "text/plain", "html": "text/html", "latex": "text/latex", "markdown": "text/markdown",
    "png": "image/png", "jpeg": "image/jpeg", "svg": "image/svg+xml",
}  # fmt: skip
_CELL_MAGIC = re.compile(r"%%(bash|sh|sql|html|javascript|js|latex|perl|ruby|R)\b")
_PLACEHOLDER = re.compile(r"<[^\n]*(?: object| at 0x\w+| with \d+ Axes)[^\n]*>")
# Pictures to store, or something that if left open would swallow the cells after it.
_NEEDS_PARSING = re.compile(r"attachment:|data:image/|```|~~~|<(?:!--|script|style|pre)")


def read(source: Source, context: Context) -> Document:
    try:
        data = parse(decode(source, context), source, context)
    except ValueError as error:
        raise damaged(source.name, f"it is not valid JSON ({error})") from error
    return from_data(as_fields(data), source, context)


def from_data(notebook: Fields, source: Source, context: Context) -> Document:
    sheets = as_objects(notebook.get("worksheets")) or [notebook]
    if not any(isinstance(sheet.get("cells"), list) for sheet in sheets):
        raise damaged(source.name, "it has no list of cells")
    metadata = as_fields(notebook.get("metadata"))
    language = _text(
        as_fields(metadata.get("language_info")).get("name")
        or as_fields(metadata.get("kernelspec")).get("language")
    )
    document = Document(title=_text(metadata.get("title")))
    for cell in (cell for sheet in sheets for cell in as_objects(sheet.get("cells"))):
        context.tick()
        text = _text(cell.get("source", cell.get("input"))).strip("\n")
        kind = cell.get("cell_type")
        if kind == "heading":
            level = cell.get("level")
            text = f"{'#' * min(level, 6) if isinstance(level, int) else '#'} {text}"
        if kind in ("markdown", "heading"):
            document.title = document.title or opening_heading(text)
            document.blocks += _prose(text, as_fields(cell.get("attachments")), context)
        elif text.strip():
            document.blocks.append(Code(text, _language(cell, text, language)))
        for output in _joined_streams(as_objects(cell.get("outputs"))):
            document.blocks += _output(output, context)
    return document


def _language(cell: Fields, text: str, kernel: str) -> str:
    if cell.get("cell_type") != "code":
        return ""
    magic = _CELL_MAGIC.match(text)
    own = cell.get("language") or as_fields(as_fields(cell.get("metadata")).get("vscode")).get(
        "languageId"
    )
    return (magic[1] if magic else _text(own) or kernel or "python").lower()


def _prose(text: str, attachments: Fields, context: Context) -> list[Block]:
    def attached(address: str) -> bytes | None:
        name = address.removeprefix("attachment:")
        return _picture_data(as_fields(attachments.get(name) or attachments.get(unquote(name))))

    if _NEEDS_PARSING.search(text):
        return parse_blocks(text, context, attached)
    return [Verbatim(text)] if text.strip() else []


def _joined_streams(outputs: list[Fields]) -> list[Fields]:
    """The kernel cuts printed text wherever it was flushed."""
    joined: list[Fields] = []
    for output in outputs:
        if output.get("output_type") != "stream":
            joined.append(output)
        elif joined and joined[-1].get("printed") == [output.get("name")]:
            joined[-1]["text"].append(_text(output.get("text")))
        else:
            joined.append({"printed": [output.get("name")], "text": [_text(output.get("text"))]})
    return joined


def _output(output: Fields, context: Context) -> list[Block]:
    if output.get("output_type") in ("error", "pyerr"):
        lines = output.get("traceback")
        trace = "\n".join(map(_text, lines)) if isinstance(lines, list) else ""
        return _printed(trace or f"{output.get('ename')}: {output.get('evalue')}")
    data = as_fields(output.get("data")) or {
        kind: output[key] for key, kind in _VERSION_3_TYPES.items() if key in output
    }
    plain = _text(data.get("text/plain"))
    if (pixels := _picture_data(data)) is not None:
        picture = context.picture(pixels)
        return [Paragraph([picture])] if picture else []
    html = _text(data.get("text/html"))
    # Terminal libraries also send their text as coloured HTML; the plain form is then the better.
    if "<table" in html or (html and not plain):
        return _html(html, context) or _printed(plain)
    if markdown := _text(data.get("text/markdown")):
        return _prose(markdown, {}, context)
    if (latex := _text(data.get("text/latex"))).startswith("$"):
        return parse_blocks(latex, context)
    if "application/json" in data:
        import json

        return [Code(json.dumps(data["application/json"], indent=2, ensure_ascii=False), "json")]
    if plain and not _PLACEHOLDER.fullmatch(plain):
        return _printed(plain)
    if blocks := _html(html, context) if html else _printed(latex):
        return blocks
    if any(kind.startswith("application/vnd.") for kind in data):
        context.warn("output_skipped", "A notebook output that needs a browser was left out")
    return _printed(plain)


def _html(html: str, context: Context) -> list[Block]:
    from markitai.readers.html import read_fragment

    return read_fragment(html, context)


def _printed(text: str) -> list[Block]:
    text = without_terminal_codes(text)
    if "\r" in text:  # a progress bar redraws its line; the last state is the one on screen
        text = "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in text.split("\n"))
    return [Code(text.strip("\n").rstrip(), "text")] if text.strip() else []


def _picture_data(bundle: Fields) -> bytes | None:
    kind = next((kind for kind in _PICTURE_TYPES if kind in bundle), None)
    if not kind:
        return None
    from markitai.readers.markdown_tree import from_base64

    text = _text(bundle[kind])
    return text.encode() if text.lstrip().startswith("<") else from_base64(text)


def _text(value: Any) -> str:
    """A text is stored whole or as a list of lines."""
    if isinstance(value, list):
        return "".join(line for line in value if isinstance(line, str))
    return value if isinstance(value, str) else ""
