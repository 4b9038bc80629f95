"""Namespaces, spelled as lxml prefixes them to names, and the values that attributes share."""

from collections.abc import Callable
from operator import itemgetter
from typing import cast

from markitai.readers.ooxml.package import Element

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
A = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
P = "{http://schemas.openxmlformats.org/presentationml/2006/main}"
M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
R = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
MC = "{http://schemas.openxmlformats.org/markup-compatibility/2006}"

ALTERNATE_CONTENT = MC + "AlternateContent"
TRUE = ("1", "true", "on")
FALSE = ("0", "false", "off")

# Extensions whose content is better than their fallback: shapes, equations and newer charts.
_UNDERSTOOD = ("wps", "wpg", "wpc", "wp14", "w14", "a14", "p14", "cx", "v")

# Slicing an element is quicker than iterating over it.
children = cast("Callable[[Element], list[Element]]", itemgetter(slice(None)))


def local_name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def child(parent: Element | None, *tags: str) -> Element | None:
    """The first element along a path. Several times quicker than `find`."""
    for tag in tags:
        if parent is None:
            break
        parent = next(parent.iterchildren(tag), None)
    return parent


def attribute(element: Element | None, name: str, default: str = "") -> str:
    return default if element is None else element.get(name, default)


def integer(text: str | None, default: int = 0) -> int:
    try:
        return int(text) if text else default
    except ValueError:
        return default


def chosen_branch(alternate: Element) -> list[Element]:
    """The content of the one branch of an `AlternateContent` to read (ECMA-376 part 3)."""
    for branch in alternate:
        needs = branch.get("Requires", "").split()
        if all(prefix.startswith(_UNDERSTOOD) for prefix in needs):
            return list(branch)
    return list(alternate[0]) if len(alternate) else []
