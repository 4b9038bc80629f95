"""An SVG drawing: the picture, then its title, description and the text that it shows."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError, fromstring

from markitai import readers
from markitai.context import Context
from markitai.document import Block, Document, Paragraph
from markitai.errors import damaged
from markitai.readers.text import decode
from markitai.readers.xml import find_fault
from markitai.source import Source

_NEVER_DRAWN = {"style", "script", "metadata", "clipPath", "mask"}
_TEXTS = {"text", "title", "desc", "foreignObject", "flowRoot"}
_LINES = {"div", "p", "br", "li", "tr", "flowPara"}
_INVISIBLE = re.compile(
    r"(?:^|;) *(?:display *: *none|visibility *: *hidden"
    r"|(?:opacity|font-size) *: *0(?:\.0*)?(?:px|pt)?) *(?:;|$)"
)
_RENDERED_PIXELS = 2000  # along the longer side


def read(source: Source, context: Context) -> Document:
    text = decode(source, context).strip()
    try:
        if fault := find_fault(text, source, context):
            raise ParseError(fault)
        root = fromstring(text)
    except ParseError as error:
        raise damaged(source.name, f"it is not well-formed XML ({error})") from error
    lines = list(_lines(root, context))
    options = context.options
    if not lines and (options.ocr.enabled or options.llm.enabled):
        return readers.read(Source(source.name, data=_rendered(text), format="image"), context)
    if not lines:
        message = f"{source.name} holds no text, though it may show letters drawn as shapes"
        context.warn("no_text", message, hint="Pass `ocr: true` to read those.")
    title = next((_words(child, context) for child in root if _name(child) == "title"), "")
    picture = context.picture(source.read(), title) if b"<svg" in source.read()[:4096] else None
    blocks: list[Block] = [Paragraph([picture])] if picture else []
    return Document(blocks + [Paragraph([line]) for line in lines], title)


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _is_shown(element: Element, context: Context) -> bool:
    if _name(element) in _NEVER_DRAWN:
        return False
    styles = (value if key == "style" else f"{key}:{value}" for key, value in element.items())
    hidden = any(map(_INVISIBLE.search, styles))
    if hidden and "".join(element.itertext()).strip():
        context.warn("hidden_text", "Text that is hidden in the drawing was left out")
    return not hidden


def _lines(parent: Element, context: Context) -> Iterator[str]:
    for element in parent:
        if not _is_shown(element, context):
            continue
        found = [_words(element, context)] if _name(element) in _TEXTS else _lines(element, context)
        shown = False
        for line in filter(None, found):
            shown = True
            yield line
        if shown and _name(parent) == "switch":
            return  # the others are the same words for viewers that can do less


def _words(element: Element, context: Context) -> str:
    lines = "".join(_pieces(element, context, element.get("y"))).split("\0")
    return "\n".join(filter(None, (" ".join(line.split()) for line in lines)))


def _pieces(element: Element, context: Context, baseline: str | None) -> Iterator[str]:
    """The text, with NUL where a line ends: XML cannot hold that character."""
    yield element.text or ""
    for child in element:
        if _is_shown(child, context):
            steps_down = "x" in child.attrib and "dy" in child.attrib
            moved = steps_down or child.get("y", baseline) != baseline
            baseline = child.get("y", baseline)
            yield "\0" if moved or _name(child) in _LINES or _name(child) == "title" else ""
            yield from _pieces(child, context, baseline)
            yield "\0" if _name(child) in _LINES or _name(child) == "title" else ""
        yield child.tail or ""


def _rendered(text: str) -> bytes:
    import pymupdf

    with pymupdf.open(stream=text.encode(), filetype="svg") as drawing:
        page = drawing[0]
        zoom = _RENDERED_PIXELS / max(page.rect.width, page.rect.height, 1)
        return bytes(page.get_pixmap(matrix=pymupdf.Matrix(zoom, zoom)).tobytes("png"))
