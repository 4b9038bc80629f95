"""OpenDocument's XML namespaces, and the values of its attributes."""

import re
from functools import lru_cache

from markitai.readers.ooxml.package import Element

_OASIS = "{{urn:oasis:names:tc:opendocument:xmlns:{}:1.0}}"
OFFICE, TEXT, TABLE, STYLE = map(_OASIS.format, ("office", "text", "table", "style"))
DRAW, PRESENTATION, CHART = map(_OASIS.format, ("drawing", "presentation", "chart"))
FO, SVG, MANIFEST = map(_OASIS.format, ("xsl-fo-compatible", "svg-compatible", "manifest"))
HREF = "{http://www.w3.org/1999/xlink}href"
CREATOR = "{http://purl.org/dc/elements/1.1/}creator"

_LENGTH = re.compile(r"(-?\d*\.?\d+)(cm|mm|in|pt|pc|px)")
_POINTS = {"cm": 72 / 2.54, "mm": 72 / 25.4, "in": 72, "pt": 1, "pc": 12, "px": 0.75}


def count(value: str | None, default: int = 1) -> int:
    return int(value) if value and value.isdecimal() and len(value) < 10 else default


def lengths(value: str | None) -> list[float]:
    """In points."""
    return [float(number) * _POINTS[unit] for number, unit in _LENGTH.findall(value or "")]


@lru_cache(maxsize=4096)
def points(value: str | None, default: float = 0) -> float:
    return lengths(value)[0] if value and _LENGTH.match(value) else default


def all_text(element: Element) -> str:
    return "".join(map(str, element.itertext()))
