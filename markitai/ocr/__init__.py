"""Pixels to positioned words. The modules here are slow to import, so this one loads them late."""

from collections.abc import Iterator

from markitai.context import Context
from markitai.document import (
    Block,
    Code,
    Heading,
    ListBlock,
    PageStart,
    Paragraph,
    Table,
    cell_text,
    child_blocks,
    plain_text,
)
from markitai.source import Source


def read_text(data: bytes, context: Context) -> str:
    """One picture's plain text, in reading order."""
    return text_of(read_blocks(Source("The picture", data=data), context))


def read_blocks(source: Source, context: Context, *, secret: bool = False) -> list[Block]:
    """What one picture says. `secret` keeps that out of the cache."""
    from markitai.layout import blocks_from_pages
    from markitai.ocr.frames import open_frames
    from markitai.ocr.pages import picture_page

    with open_frames(source, context.options.limits) as frames:
        page = picture_page(frames.decoded(0, lean=True), context, secret=secret)
    blocks = blocks_from_pages([page], context) if page.lines else []
    return [block for block in blocks if not isinstance(block, PageStart)]


def text_of(blocks: list[Block]) -> str:
    """A line for each paragraph, list item and table row."""
    return "\n".join(filter(None, _text_lines(blocks)))


def _text_lines(blocks: list[Block]) -> Iterator[str]:
    for block in blocks:
        if isinstance(block, Paragraph | Heading):
            yield plain_text(block.inlines)
        elif isinstance(block, Code):
            yield block.text
        elif isinstance(block, Table):
            yield from ("\t".join(map(cell_text, row)).strip() for row in block.rows)
        elif isinstance(block, ListBlock):
            for index, item in enumerate(block.items):
                marker = item.label or ("•" if block.start is None else f"{block.start + index}.")
                yield f"{marker} " + "\n".join(_text_lines(item.blocks))
        else:
            for children in child_blocks(block):
                yield from _text_lines(children)
