"""The text of headers and footers, each distinct line once."""

from markitai.document import Block, plain_text
from markitai.readers.ooxml.docx.parts import Parts
from markitai.readers.ooxml.docx.story import Story
from markitai.readers.ooxml.names import FALSE, R, W, attribute, child, children
from markitai.readers.ooxml.package import Element
from markitai.readers.ooxml.prose import margin_lines


def margin_blocks(parts: Parts) -> tuple[list[Block], list[Block]]:
    found: dict[str, list[Block]] = {W + "headerReference": [], W + "footerReference": []}
    package = parts.package
    if not (package.related(parts.main, "header") or package.related(parts.main, "footer")):
        return [], []
    read: set[str] = set()
    seen: set[str] = set()
    for reference in parts.root.iter(*found):
        name = package.target(parts.main, reference.get(R + "id"))
        if not name or name in read or not _is_shown(reference, parts):
            continue
        read.add(name)
        if (root := package.optional_xml(name)) is None:
            continue
        for line in margin_lines(Story(parts, name, in_margin=True).read(children(root))):
            text = " ".join(plain_text(line.inlines).split())
            if any(map(str.isalnum, text)) and text not in seen:
                seen.add(text)
                found[reference.tag].append(line)
    headers, footers = found.values()
    return headers, footers


def _is_shown(reference: Element, parts: Parts) -> bool:
    """Word keeps the text of a first or even page's header after that option is turned off."""
    kind = reference.get(W + "type")
    if kind == "first":
        switch = child(reference.getparent(), W + "titlePg")
    elif kind == "even":
        switch = child(parts.settings, W + "evenAndOddHeaders")
    else:
        return True
    return switch is not None and attribute(switch, W + "val") not in FALSE
