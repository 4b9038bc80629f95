"""Formulas and charts, which are small documents of their own inside the package."""

import posixpath

from lxml import etree

from markitai.context import Context
from markitai.document import BOLD, Block, Inline, Math, Paragraph, Span, Table, walk_inlines
from markitai.readers.office.odf.names import CHART, HREF, TABLE, TEXT, all_text
from markitai.readers.ooxml.package import Element, Package


def part_of(element: Element) -> str:
    """The name in the package that an element points at."""
    return posixpath.normpath(element.get(HREF, "").lstrip("#")).lstrip("/")


def object_root(holder: Element, package: Package) -> Element | None:
    if holder.get(HREF):
        return package.optional_xml(f"{part_of(holder)}/content.xml")
    return next(iter(holder), None)


def formula(root: Element, context: Context) -> list[Inline]:
    from markitai.readers.html import read_fragment

    etree.strip_elements(root, "{*}annotation")
    for element in root.iter("{*}*"):
        element.tag = etree.QName(element).localname
    blocks = read_fragment(etree.tostring(root, encoding="unicode", method="html"), context)
    return [Math(one.latex, display=True) for one in walk_inlines(blocks) if isinstance(one, Math)]


def chart(root: Element) -> list[Block]:
    blocks: list[Block] = []
    for title in root.iter(CHART + "title", CHART + "subtitle"):
        is_main = not blocks and next(title.iterancestors(CHART + "axis"), None) is None
        text = " ".join(map(all_text, title.iter(TEXT + "p")))
        blocks.append(Paragraph([Span(text, BOLD * is_main)]))
    rows = [
        [" ".join(map(all_text, cell.iterchildren(TEXT + "p"))).replace("NaN", "") for cell in row]
        for row in root.iter(TABLE + "table-row")
    ]
    if rows and rows[0]:
        rows[0][0] = rows[0][0] or "Category"
    return [*blocks, Table(rows)] if rows else blocks
