"""Metadata as YAML frontmatter."""

import re
from collections.abc import Mapping
from typing import Any

# What every YAML version reads as a string. PyYAML is slow to load, so it is the exception.
_PLAIN = re.compile(r"(?!(?i:y|n|yes|no|on|off|true|false|null)$)[^\W\d_][\w ./()-]*(?<! )")


def frontmatter(metadata: Mapping[str, Any]) -> str:
    if not metadata:
        return ""
    return f"---\n{''.join(_entry(key, value) for key, value in metadata.items())}---\n\n"


def _entry(key: object, value: object) -> str:
    if isinstance(key, str) and _PLAIN.fullmatch(key):
        if type(value) is int or (isinstance(value, str) and _PLAIN.fullmatch(value)):
            return f"{key}: {value}\n"
        if isinstance(value, str) and value.isprintable():
            return f"""{key}: '{value.replace("'", "''")}'\n"""
    import yaml

    # PyYAML reads a raw U+0085 back as a space.
    readable = "\\x85" not in repr((key, value))
    return yaml.safe_dump({key: value}, allow_unicode=readable, sort_keys=False, width=1 << 30)
