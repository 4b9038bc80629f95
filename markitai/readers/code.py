"""Source code, logs and data files: the text whole, in one fenced block."""

import re

from markitai.context import Context
from markitai.document import Code, Document
from markitai.readers.text import decode, without_terminal_codes
from markitai.source import Source
from markitai.sources.detect import SOURCE_CODE

_INTERPRETER = re.compile(r"#!.*?\b(python|bash|zsh|sh|perl|ruby|node)[\d.]*\b")


def read(source: Source, context: Context) -> Document:
    text = decode(source, context)
    if source.format == "log":
        return fenced(without_terminal_codes(text), "log")
    if source.format != "code":
        return fenced(text, source.format)
    script = _INTERPRETER.match(text)
    return fenced(text, SOURCE_CODE.get(source.extension) or (script[1] if script else ""))


def fenced(text: str, language: str) -> Document:
    return Document([Code(_without_blank_ends(text), language)] if text.strip() else [])


def _without_blank_ends(text: str) -> str:
    start = text.rfind("\n", 0, len(text) - len(text.lstrip())) + 1
    end = text.find("\n", len(text.rstrip()))
    return text[start : end if end >= 0 else None]


def warn_of_unparsed(source: Source, reason: object, context: Context) -> None:
    cause = " ".join(str(reason).split())
    context.warn(
        "malformed", f"{source.name} could not be parsed, so it was kept as it is ({cause})"
    )
