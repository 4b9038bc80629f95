"""A whole page, from its bytes to a document."""

import re
from typing import TYPE_CHECKING

from markitai.context import Context
from markitai.document import Document, Paragraph
from markitai.errors import NeedsBrowser
from markitai.readers.html import embedded, walls
from markitai.readers.html.addresses import Base
from markitai.readers.html.dom import Tree, check_nesting, parse, with_end_tags
from markitai.readers.html.extract import keep_main_content
from markitai.readers.html.furniture import has_furniture, remove_menus
from markitai.readers.html.metadata import Declared, lead_lines
from markitai.readers.html.prepare import prepare
from markitai.readers.html.segments import segment
from markitai.readers.html.shells import needs_scripts
from markitai.readers.html.structure import StructureReader
from markitai.source import Source

if TYPE_CHECKING:
    from markitai.readers.html.scorer import Model

_CHARSET = re.compile(rb"""<(?:meta|\?xml)[^>]+(?:charset|encoding)\s*=\s*["']?([\w-]+)""", re.I)
# Labels that browsers read as a larger encoding (WHATWG Encoding, section 4.2).
_SUPERSETS = {
    **dict.fromkeys(("iso-8859-1", "latin1", "us-ascii", "ascii"), "cp1252"),
    **dict.fromkeys(("gb2312", "gbk"), "gb18030"),
    **dict.fromkeys(("shift_jis", "shift-jis", "x-sjis", "windows-31j"), "cp932"),
    **dict.fromkeys(("euc-kr", "ks_c_5601-1987"), "cp949"),
    "iso-8859-9": "cp1254",
    "windows-874": "cp874",
    "tis-620": "cp874",
    "big5": "big5hkscs",
}


def read_page(source: Source, context: Context, model: Model | None = None) -> Document:
    options = context.options
    tree = _parse(source, context)
    declared = Declared(tree)
    thread = embedded.thread_html(tree)
    had_menus = not options.whole_page and remove_menus(tree)
    page = prepare(tree, options.limits)
    url = source.url or declared.url
    segments = segment(page)
    lead = lead_lines(segments)
    found = {"author": declared.author(lead), "published": declared.published(url, lead)}
    document = Document(title=declared.title(), metadata={k: v for k, v in found.items() if v})
    texts = segments.texts
    prose_length = sum(map(len, texts)) - sum(segments.linked)
    # Scripts may run only for a fetched page. Elsewhere, just a glaring gap is worth a warning.
    can_render = source.fetched_by == "static" and options.fetch.strategy == "auto"
    is_glaring = source.fetched_by != "playwright" and prose_length < walls.SHORT_PAGE
    is_shell = (
        (can_render or is_glaring) and not thread and needs_scripts(page, segments, prose_length)
    )
    if is_shell and can_render:
        raise NeedsBrowser
    stand_in = thread or embedded.body_html(declared.records)
    if not stand_in and (wall := walls.find_wall(page.body, declared.window_title, texts)):
        if source.fetched_by and not options.whole_page:
            raise walls.wall_error(wall, source.url or source.name)
        context.warn("wall", f"The page looks like a {wall}, not the content behind it")
    elif walls.is_teaser(texts, prose_length):
        context.warn("wall", "The page asks for a login to read on, so this may be only its start")

    if thread and not options.whole_page:
        page = prepare(parse(thread), options.limits)
    elif not options.whole_page:
        length = prose_length
        if texts and (had_menus or declared.url or has_furniture(page, segments)):
            kept = keep_main_content(page, segments, declared, model)
            length = sum(len(text) for text, stays in zip(texts, kept, strict=True) if stays)
        if length < walls.SHORT_PAGE and len(re.sub(r"<[^<>]*>", "", stand_in)) > 3 * length + 200:
            page, is_shell = prepare(parse(stand_in), options.limits), False
    if is_shell:
        hint = "Use the strategy auto." if source.fetched_by else "Convert its web address instead."
        message = "The page builds content with scripts, which were not run"
        context.warn("needs_browser", message, hint=hint)
    base = Base(url).resolve(declared.base) if declared.base else url
    document.blocks = StructureReader(page, context, base).read()
    is_empty = prose_length < walls.ALMOST_EMPTY and page.body is segments.boxes[0]
    if is_empty and declared.url and len(declared.description) > max(prose_length, 80):
        document.blocks.append(Paragraph([declared.description]))  # all that a shell tells
    return document


def _parse(source: Source, context: Context) -> Tree:
    data = source.read()
    check_nesting(data, context.options.limits.max_element_depth)
    if source.extension == "xhtml" or source.media_type == "application/xhtml+xml":
        data = with_end_tags(data)
    if not context.options.encoding and _is_utf8(data):  # whatever a re-saved page still declares
        return parse(data.removeprefix(b"\xef\xbb\xbf"), scripting=True)
    from markitai.readers.text import decode

    declared = _CHARSET.search(data, 0, 4096)
    label = (source.charset or (declared[1].decode() if declared else "")).lower()
    charset = None if label.startswith("utf") else _SUPERSETS.get(label, label)
    return parse(
        decode(source._replace(path=None, data=data, charset=charset), context), scripting=True
    )


def _is_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return b"\0" not in data[:64] and b"\x1b" not in data  # UTF-16 and ISO-2022 pass otherwise
