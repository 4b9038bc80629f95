"""Equations in RTF."""

from lxml import etree

from markitai.readers.office.rtf.syntax import Group
from markitai.readers.ooxml.equations import latex
from markitai.readers.ooxml.names import M
from markitai.readers.ooxml.package import Element


def equation(math: Group) -> str:
    """RTF spells Office's equation XML with an "m" before each element's name."""
    root = etree.Element(M + "oMath")
    _fill(root, math)
    return latex(root)


def _fill(parent: Element, group: Group) -> None:
    if not group.name.startswith(b"m") or group.name == b"mr":
        if text := "".join(filter(str.isprintable, group.own_text())):
            etree.SubElement(etree.SubElement(parent, M + "r"), M + "t").text = text
    elif group.name not in (b"mmath", b"moMathPara", b"moMath"):
        parent = etree.SubElement(parent, M + (group.name[1:].decode() or "e"))
        if value := "".join(filter(str.isprintable, group.own_text())).strip():
            parent.set(M + "val", value)
    for inner in group.groups():
        if inner.name != b"mmathPict":
            _fill(parent, inner)
