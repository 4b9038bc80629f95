"""Parse a long document with each distinct set of properties only once.

Word repeats the same few sets on every run, paragraph and cell, and they are most of the XML.
Each is replaced by a number before parsing, which halves the time and the memory.
"""

from markitai.errors import MarkitaiError
from markitai.readers.ooxml.package import Element, Package

_WORTH_FOLDING = 50_000  # bytes
_FOLDED = (b"w:pPr", b"w:rPr", b"w:tcPr")  # a paragraph's may hold a run's, so those go first


def parse_folded(package: Package, part: str) -> tuple[Element, dict[str | None, Element]]:
    """The root, and the real properties by the text of the elements that stand in for them."""
    data = package.read(part)
    body, ending, _ = data.rpartition(b"</w:document>")
    # In a comment or in CDATA, a tag is only text.
    if len(body) < _WORTH_FOLDING or (b"!" in body and b"<!" in body):
        return package.parse(data, part), {}
    del data
    body = body.replace(b'<w:t xml:space="preserve">', b"<w:t>")  # the parser keeps spaces anyway
    definitions: list[bytes] = []
    for tag in _FOLDED:
        body = _fold(body, tag, definitions)
    try:
        root = package.parse(
            b"".join((body, b"<folded>", *definitions, b"</folded>", ending)), part
        )
    except MarkitaiError:  # such as a prefix that is declared only where it is used
        return package.xml(part), {}
    return root, {f"#{number}": properties for number, properties in enumerate(root[-1])}


def _fold(data: bytes, tag: bytes, definitions: list[bytes]) -> bytes:
    opening, closing = b"<%b>" % tag, b"</%b>" % tag
    pieces = data.split(opening)
    stand_ins: dict[bytes, bytes] = {}
    for position in range(1, len(pieces)):
        properties, end, rest = pieces[position].partition(closing)
        stand_in = stand_ins.get(properties)
        if stand_in is None:
            # Sections are found where they are, and a tracked change nests the old properties.
            if not end or b"<w:sectPr" in properties or b"Change " in properties:
                continue
            stand_in = stand_ins[properties] = b"#%d%b" % (len(definitions), closing)
            definitions.append(opening + properties + closing)
        pieces[position] = stand_in + rest
    return opening.join(pieces)
