"""YAML: kept as it is, unless it describes an API. Also the loader for frontmatter."""

import re
from typing import Any

import yaml

from markitai.context import Context
from markitai.document import Document
from markitai.errors import MarkitaiError
from markitai.limits import Limits
from markitai.readers.code import fenced, warn_of_unparsed
from markitai.readers.text import decode, too_deep
from markitai.source import Source

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_CONSTANTS = {"": None, "~": None, "null": None, "true": True, "false": False}
_NUMBER = re.compile(r"-?\d{1,18}(\.\d{1,18})?")
_ALIAS_GROWTH, _ALIAS_ALLOWANCE = 50, 1_000_000  # a factor and characters, far above real reuse


class InvalidYaml(Exception):
    pass


class _Decimal(float):
    def __init__(self, typed: str) -> None:
        self._typed = typed

    def __str__(self) -> str:
        return self._typed


def read(source: Source, context: Context) -> Document:
    text = decode(source, context)
    is_api = re.search(r"""(?m)^[ {]*["']?(?:openapi|swagger)["']? *:""", text)
    if is_api or re.search(r"\*\w|[\[{]\s*[\[{]|- - |: \{.*: \{", text):  # aliases or nesting
        try:
            data = load(text, source.name, context.options.limits, decimals=True)
        except InvalidYaml as error:
            if is_api:
                warn_of_unparsed(source, error, context)
            data = None  # templates are common, and worth reading as they are
        if is_api:
            from markitai.readers.openapi import describe

            return describe(data, source, context) or fenced(text, "yaml")
    return fenced(text, "yaml")


def load(text: str, name: str, limits: Limits, *, decimals: bool = False) -> Any:
    """The first document as JSON's types. Values that YAML would alter (no, 007, 1.10) stay text.

    With `decimals`, 1.10 is a number that still prints as typed.
    Built from the parser's events: PyYAML's own composer recurses in C, and cannot count aliases.
    """
    top: list[Any] = []
    items = top  # of the open collection; a mapping's keys and values alternate
    parents: list[tuple[list[Any], str | None, int]] = []
    anchors: dict[str | None, tuple[Any, int]] = {}
    size = 0
    most = _ALIAS_ALLOWANCE + _ALIAS_GROWTH * len(text)
    try:
        for event in yaml.parse(text, _LOADER):
            if isinstance(event, yaml.ScalarEvent):
                items.append(
                    event.value if event.style or event.tag else _typed(event.value, decimals)
                )
                size += len(event.value) + 1
                anchors[event.anchor] = items[-1], len(event.value) + 1
            elif isinstance(event, yaml.CollectionStartEvent):
                parents.append((items, event.anchor, size))
                items = []
                size += 1
                if len(parents) > limits.max_element_depth:
                    raise too_deep(name, limits)
            elif isinstance(event, yaml.CollectionEndEvent):
                value = _mapping(items) if isinstance(event, yaml.MappingEndEvent) else items
                items, anchor, size_before = parents.pop()
                items.append(value)
                anchors[anchor] = value, size - size_before
            elif isinstance(event, yaml.AliasEvent):
                if event.anchor not in anchors:
                    raise InvalidYaml(f"*{event.anchor} names no finished anchor")
                value, weight = anchors[event.anchor]
                items.append(value)
                size += weight
                if size > most:
                    raise _alias_bomb(name)
    except (yaml.YAMLError, ValueError) as error:
        if "maximum nesting depth" in str(error):  # libyaml's scanner runs ahead of the events
            raise too_deep(name, limits) from None
        raise InvalidYaml(str(error)) from error
    return top[0] if top else None


def _alias_bomb(name: str) -> MarkitaiError:
    return MarkitaiError(
        "LIMIT_EXCEEDED",
        f"The aliases in {name} expand it to many times its size.",
        "Remove the aliases, or name the file .txt to convert it as plain text.",
    )


def _typed(text: str, decimals: bool) -> Any:
    if len(text) < 6 and text.lower() in _CONSTANTS:
        return _CONSTANTS[text.lower()]
    if match := _NUMBER.fullmatch(text):
        if decimals and match[1]:
            return _Decimal(text)
        number = float(text) if match[1] else int(text)
        return number if str(number) == text else text
    return text


def _mapping(items: list[Any]) -> dict[str, Any]:
    mapping: dict[str, Any] = {}
    for key, value in zip(items[::2], items[1::2], strict=True):
        merged = value if isinstance(value, list) else [value]
        if key == "<<" and all(isinstance(part, dict) for part in merged):
            for part in merged:
                mapping.update((name, part[name]) for name in part if name not in mapping)
        else:
            mapping[str(key).lower() if isinstance(key, bool) else str(key)] = value
    return mapping
