"""A model's reply in the shape that was asked for. Small models ignore formats, so much is read.

Nothing here judges what the reply says; the checks that follow do.
"""

import ast
import json
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

# A type, a list of one shape, or a mapping of names to shapes.
type Shape = type | list[Shape] | Mapping[str, Shape]
type Answer = dict[str, Any]
# Makes fields of a reply with no JSON and of its lines like "Tags: a, b", or raises ValueError.
type FromProse = Callable[[str, Answer], Answer]

_OTHER_NAMES = {
    "text": "cleaned_markdown cleaned_text extracted_text markdown transcription content body",
    "description": "desc summary",
    "tags": "keywords topics",
    "alt": "alt_text caption",
    "edits": "corrections changes repairs",
    "id": "passage number",
    "old": "original before find from",
    "new": "replacement corrected after replace to text",
}
_THOUGHTS = re.compile(r"(?s)^\s*<(think|thinking)>.*?</\1>")
_FENCED = re.compile(r"(?s)(?:[^\n]*:\s*\n)?(```+)(?:json|markdown|md|text)?\n(.*)\n\1[^`]*")
_LABELLED = re.compile(r"(?im)^[ *_]*(description|tags|alt)(?: text)?[*_]*:[*_]*((?:\n *- .*)+|.*)")
_REFUSAL = re.compile(r"(?i)(I['’]m |I am )?(sorry|unable|as an AI)\b|I (can['’]?t|cannot|apolog)")


def read_reply(
    reply: str, material: str, shape: Mapping[str, Shape], from_prose: FromProse
) -> Answer:
    """The shape's fields, and as "text" whatever was written out. Raises ValueError."""
    shape = {"text": str, **shape}
    reply = _THOUGHTS.sub("", reply).strip()
    if fenced := _FENCED.fullmatch(reply):
        reply = fenced[2].strip()
    try:
        fields = _fields(_structure(reply, material), shape) or from_prose(reply, _labelled(reply))
        answer: Answer = _conform(fields, shape)
    except (RecursionError, MemoryError) as error:  # the latter is how `ast` says so
        raise ValueError("nested too deeply") from error
    return answer


def _fields(value: Any, shape: Mapping[str, Shape]) -> Answer:
    if isinstance(value, list) and "edits" in shape:
        value = {"edits": value}
    if not isinstance(value, dict):
        return {}
    groups = (inner for inner in value.values() if isinstance(inner, dict))  # "frontmatter"
    return _named({key: item for group in (*groups, value) for key, item in group.items()}, shape)


def _labelled(prose: str) -> Answer:
    if not prose or re.match(r"""\{\s*(["'}]|$)|\[\s*\{""", prose) or _REFUSAL.match(prose):
        raise ValueError("broken JSON, or a refusal")
    return {name.lower(): text.strip(" \"'") for name, text in _LABELLED.findall(prose)}


def _structure(reply: str, material: str) -> Any:
    """The model's own JSON, even inside a sentence, or with Python's quotes and commas."""
    start = 0 if re.match(r"\[\s*[{\]]", reply) else reply.find("{")
    if start == 0 or (start > 0 and reply[start : start + 30] not in material):
        with suppress(ValueError):
            return json.JSONDecoder(strict=False).raw_decode(reply, start)[0]
        with suppress(ValueError, SyntaxError, TypeError):
            return ast.literal_eval(reply[start : max(map(reply.rfind, "]}")) + 1])
    return None


def _named(fields: Mapping[Any, Any], shape: Mapping[str, Shape]) -> Answer:
    given = {str(key).lower(): value for key, value in fields.items()}
    return {
        name: given[key]
        for name in shape
        for key in reversed([name, *_OTHER_NAMES.get(name, "").split()])
        if key in given
    }


def _conform(value: Any, shape: Shape) -> Any:
    """The value in exactly that shape. Fields may be left out, but not all of them."""
    if shape is int:
        number = re.search(r"\d{1,9}", str(value))
        return int(number[0]) if number else 0
    if shape is str and isinstance(value, str | int | float | None):
        return re.sub("[\0-\x08\x0b-\x1f\ud800-\udfff]", "", "" if value is None else str(value))
    if isinstance(shape, list):
        if shape == [str] and isinstance(value, str):
            value = [item.strip(" -[]\"'") for item in re.split(r"[,\n]| (?=#)", value)]
        if isinstance(value, list | dict | None):
            items = [value] if value and isinstance(value, dict) else value or ()
            return [_conform(item, shape[0]) for item in items]
    if isinstance(shape, Mapping) and isinstance(value, dict) and (given := _named(value, shape)):
        return {name: _conform(given.get(name), inner) for name, inner in shape.items()}
    raise ValueError("not the shape that was asked for")
