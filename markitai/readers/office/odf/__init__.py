"""OpenDocument texts, spreadsheets and presentations."""

from contextlib import suppress

from lxml import etree

from markitai.context import Context
from markitai.document import Block, Document
from markitai.errors import MarkitaiError, damaged
from markitai.readers.office.flow import UNKNOWN, once_each
from markitai.readers.office.odf.encryption import decrypt, is_encrypted
from markitai.readers.office.odf.names import OFFICE, STYLE
from markitai.readers.office.odf.styles import Look, Styles, background
from markitai.readers.office.odf.text import TextReader
from markitai.readers.ooxml.package import Element, Package
from markitai.readers.ooxml.prose import real_title
from markitai.source import Source


def read(source: Source, context: Context) -> Document:
    with Package(source, context) as package:
        if not is_encrypted(package):
            return _document(package, context)
        with Package(decrypt(package, context), context) as plain:
            document = _document(plain, context)
    document.confidential = True
    return document


def _content(package: Package) -> Element:
    data = package.read("content.xml")
    try:
        return package.parse(data, "content.xml")
    except MarkitaiError as error:
        parser = etree.XMLParser(recover=True, resolve_entities=False, remove_comments=True)
        with suppress(etree.XMLSyntaxError):
            if error.code == "DAMAGED" and (root := etree.fromstring(data, parser)) is not None:
                message = "The file is damaged, so some of its text may be missing"
                package.context.warn("damaged_part", message)
                return root
        raise


def _document(package: Package, context: Context) -> Document:
    content = _content(package)
    shared = package.optional_xml("styles.xml")
    shared = content if shared is None else shared
    if (body := content.find(f"{OFFICE}body/*")) is None:
        raise damaged(package.source.name, "it has no body")
    meta = package.optional_xml("meta.xml")
    document = Document(title="" if meta is None else real_title(meta.findtext("*/{*}title", "")))
    reader = TextReader(package, Styles([shared, content]), context)
    if body.tag == OFFICE + "spreadsheet":
        from markitai.readers.office.odf.sheets import read_sheets

        document.blocks, document.page_count = read_sheets(body, shared, reader)
    elif body.tag == OFFICE + "presentation":
        from markitai.readers.office.odf.slides import read_slides
        from markitai.readers.office.slide import first_title

        document.blocks, document.page_count = read_slides(body, shared, reader)
        document.title = document.title or first_title(document.blocks)
    else:
        document.blocks = _text(body, shared, reader)
    reader.bookmarks.resolve()
    document.blocks += reader.notes
    return document


def _text(body: Element, shared: Element, reader: TextReader) -> list[Block]:
    pages = shared.findall(f"{OFFICE}master-styles/{STYLE}master-page")
    margin_styles = Styles([shared])  # the names of automatic styles recur in the two parts
    layouts = (
        margin_styles.get("page-layout", page.get(STYLE + "page-layout-name")) for page in pages
    )
    has_backdrop = any(
        background(layout.properties).lower() not in ("", "ffffff") for layout in layouts
    )
    has_backdrop |= reader.styles.has_shape_behind_text()
    look = Look(paper=UNKNOWN) if has_backdrop else Look()
    blocks = reader.body(body, look)

    reader.styles, reader.in_margin = margin_styles, True
    seen: set[str] = set()
    headers, footers = (
        once_each(
            [reader.blocks(part, look) for page in pages for part in page if _shows(part, side)],
            seen,
        )
        for side in ("header", "footer")
    )
    return [*headers, *blocks, *footers]


def _shows(part: Element, side: str) -> bool:
    return f"}}{side}" in str(part.tag) and part.get(STYLE + "display") != "false"
