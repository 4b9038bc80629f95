"""Text in the colour of what lies behind it, on a page whose styles are all its own."""

import re
from collections.abc import Iterator
from functools import lru_cache

from markitai.readers.html.dom import Node, ancestors
from markitai.readers.html.stylesheet import declared_by_sheet

type Colour = tuple[int, ...] | None  # red, green and blue; None if it cannot be told
type Paint = dict[str, Colour]  # "ink" and "ground", where an element sets them

_WHITE = (255, 255, 255)
_INDISTINCT = 8  # of 255, in each channel
_LARGEST_SHEET = 30_000  # characters; a framework's layers are beyond these rules
_PAINTS = re.compile("color|background|position|shadow|stroke")
_DECLARATION = re.compile(
    r"(?<![\w-])(color|background(?:-color|-image)?|position|text-shadow|-webkit-text-stroke)"
    r"\s*:\s*([^;!]+)"
)
_BACKDROP = re.compile(r"z-index\s*:\s*-")  # a layer that may lie behind any text
_SEE_THROUGH = ("transparent", "none", "inherit", "initial", "unset", "static")
_HEX = re.compile(r"#?([\da-f]{6})|#([\da-f]{3})")
_RGB = re.compile(r"rgba?\(\s*(\d{1,3})[\s,]+(\d{1,3})[\s,]+(\d{1,3})\s*(?:[,/]\s*1(?:\.0)?\s*)?\)")


def camouflaged(body: Node, sheet: str) -> list[Node]:
    """Elements and text nodes that cannot be told from their background."""
    if len(sheet) > _LARGEST_SHEET or _BACKDROP.search(sheet):
        return []
    root = body.parent or body
    nodes: dict[int, Node] = {}
    paints: dict[int, Paint] = {}
    for node, declarations in _declarations(root, sheet):
        if _BACKDROP.search(declarations):
            return []
        if paint := _paint(declarations):
            key = node.mem_id
            nodes[key], paints[key] = node, paints.get(key, {}) | paint
    if not any("ink" in paint for paint in paints.values()):
        return []
    found: list[Node] = []
    for node in nodes.values():
        seen: Paint = {}
        for layer in (node, *ancestors(node, 512)):
            seen = paints.get(layer.mem_id, {}) | seen
            if len(seen) == 2:
                break
        ink, ground = seen.get("ink"), seen.get("ground", _WHITE)
        if (
            ink
            and ground
            and all(abs(a - b) <= _INDISTINCT for a, b in zip(ink, ground, strict=True))
        ):
            found += _unpainted_text(node, paints)
    return found


def _declarations(root: Node, sheet: str) -> Iterator[tuple[Node, str]]:
    """From the weakest to the strongest."""
    for node in root.css("font[color], [bgcolor], [background], body[text]"):
        get = node.attributes.get
        ground = "url()" if get("background") else get("bgcolor") or "none"
        yield node, f"color:{get('color') or get('text') or 'inherit'};background:{ground}"
    yield from declared_by_sheet(root, sheet, _PAINTS)
    for node in root.css("[style]"):
        yield node, node.attrs["style"] or ""


def _unpainted_text(node: Node, paints: dict[int, Paint]) -> Iterator[Node]:
    """Links and marks have colours of their own, and a listing's background often gets lost."""
    if node.tag == "pre":
        return
    for child in node.iter(include_text=True, skip_empty=True):
        if child.is_text_node:
            yield child
        elif child.mem_id not in paints and child.tag not in ("a", "mark", "button", "svg"):
            yield from _unpainted_text(child, paints)


@lru_cache(maxsize=2048)
def _paint(declarations: str) -> Paint:
    paint: Paint = {}
    is_layered = False
    for name, stated in _DECLARATION.findall(declarations.lower()):
        if (value := stated.strip()) in _SEE_THROUGH:
            continue
        if name == "color":
            paint["ink"] = _colour(value)
        elif name.startswith("background"):
            paint["ground"] = _colour(value)
        else:  # it may lie over a picture, or have an outline
            is_layered = True
    return {"ground": None} | paint if is_layered else paint


def _colour(value: str) -> Colour:
    if match := _HEX.fullmatch({"white": "#fff", "black": "#000"}.get(value, value)):
        return tuple(bytes.fromhex(match[1] or "".join(2 * digit for digit in match[2])))
    if match := _RGB.fullmatch(value):
        return tuple(map(int, match.groups()))
    if not (value.isalpha() or value.startswith("hsl(")):
        return None
    from PIL.ImageColor import getrgb

    try:
        return getrgb(value)
    except ValueError:
        return None
