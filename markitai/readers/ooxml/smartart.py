"""SmartArt as the outline that its author typed."""

from markitai.document import Block, Paragraph
from markitai.readers.ooxml.graphics import plain_lines
from markitai.readers.ooxml.lists import Depth, ListBuilder
from markitai.readers.ooxml.names import integer
from markitai.readers.ooxml.package import Package


def smartart_blocks(package: Package, part: str) -> list[Block]:
    model = package.optional_xml(part)
    if model is None:
        return []
    texts = {
        point.get("modelId"): "\n".join(plain_lines(point))
        for point in model.iter("{*}pt")
        if point.get("type") != "pres"
    }
    children: dict[str | None, list[str | None]] = {}
    links = [link for link in model.iter("{*}cxn") if link.get("type", "parOf") == "parOf"]
    for link in sorted(links, key=lambda link: integer(link.get("srcOrd"))):
        # The arrows to and after a node can have labels.
        points = (link.get("parTransId"), link.get("destId"), link.get("sibTransId"))
        children.setdefault(link.get("srcId"), []).extend(points)
    placed = {point for points in children.values() for point in points}
    blocks: list[Block] = []
    outline = ListBuilder(blocks)
    waiting = [(point, 0) for point in reversed(texts) if point not in placed]
    while waiting:
        point, level = waiting.pop()
        if text := texts.pop(point, ""):
            outline.add(Depth(level), "", [Paragraph([text])])
        waiting += ((below, level + bool(text)) for below in reversed(children.pop(point, [])))
    return blocks
