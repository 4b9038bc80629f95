"""Web pages and other HTML."""

from markitai.context import Context
from markitai.document import Block, Document
from markitai.readers.html.dom import check_nesting, parse
from markitai.readers.html.prepare import prepare
from markitai.readers.html.structure import PictureResolver, StructureReader
from markitai.source import Source


def read(source: Source, context: Context) -> Document:
    from markitai.readers.html.page import read_page

    return read_page(source, context)


def read_fragment(
    html: str,
    context: Context,
    *,
    base_url: str | None = None,
    resolve_picture: PictureResolver | None = None,
) -> list[Block]:
    """All that a reader of `html` sees. `resolve_picture` gives the bytes behind a `src`."""
    data, limits = html.encode(errors="replace"), context.options.limits
    check_nesting(data, limits.max_element_depth)
    page = prepare(parse(data), limits)
    return StructureReader(page, context, base_url, resolve_picture).read()
