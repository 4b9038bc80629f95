"""JSON: kept as typed in a fenced block, unless it is a notebook or describes an API."""

import json
import re
from itertools import accumulate
from typing import Any

from markitai.context import Context
from markitai.document import Document
from markitai.readers.code import fenced, warn_of_unparsed
from markitai.readers.text import decode, too_deep
from markitai.source import Source

_STRING = r'"(?:[^"\\]++|\\.)*+"?'
_NOT_BRACKETS = re.compile(rf'(?:{_STRING}|[^"\[\]{{}}]++)++')
_TOKEN = re.compile(rf'{_STRING}|\[\s*\]|\{{\s*\}}|[\[\]{{}},:]|[^\s"\[\]{{}},:]+')
# JSON may escape half of a surrogate pair, which UTF-8 cannot hold.
_LONE_SURROGATE = re.compile(r"(?i)\\(?:\\|ud[89ab]..\\ud[c-f]..|(ud[89a-f]..))")
_STEP = {"[": 1, "{": 1, "]": -1, "}": -1}
_MAX_INDENT = 32  # deeper lines are not indented further, or the text could grow with the square


def read(source: Source, context: Context) -> Document:
    text = decode(source, context).strip()
    depths = accumulate(map(_STEP.__getitem__, _NOT_BRACKETS.sub("", text)))
    if max(depths, default=0) > context.options.limits.max_element_depth:
        raise too_deep(source.name, context.options.limits)
    minified = "\n" not in text
    is_document = '"nbformat"' in text or '"openapi"' in text or '"swagger"' in text
    if not (minified or is_document):
        return fenced(text, "json")
    try:
        data = parse(text, source, context)
    except ValueError as error:
        if is_document:
            warn_of_unparsed(source, error, context)
        return fenced(text, "json")  # comments and trailing commas are common, and readable
    if isinstance(data, dict) and "nbformat" in data and {"cells", "worksheets"} & data.keys():
        from markitai.readers.notebook import from_data

        return from_data(data, source, context)
    if isinstance(data, dict) and ("openapi" in data or "swagger" in data):
        from markitai.readers.openapi import describe

        if document := describe(data, source, context):
            return document
    return fenced(_indented(text) if minified else text, "json")


def parse(text: str, source: Source, context: Context) -> Any:
    """Raises ValueError for text that is not JSON."""
    try:
        return json.loads(_LONE_SURROGATE.sub(_replace_surrogate, text), strict=False)
    except RecursionError:
        raise too_deep(source.name, context.options.limits) from None


def _replace_surrogate(match: re.Match[str]) -> str:
    return "\ufffd" if match[1] else match[0]


def _indented(text: str) -> str:
    """Only white space changes: writing the parsed data would alter numbers and repeated keys."""
    parts: list[str] = []
    depth = 0
    line_start = "\n"
    for token in _TOKEN.findall(text):
        if step := _STEP.get(token):
            depth += step
            line_start = "\n" + "  " * min(depth, _MAX_INDENT)
            parts.append(token + line_start if step > 0 else line_start + token)
        else:
            parts.append("," + line_start if token == "," else ": " if token == ":" else token)
    return "".join(parts)
