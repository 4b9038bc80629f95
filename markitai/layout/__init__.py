"""Positioned text and rules become blocks. Serves PDF and OCR alike."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markitai.context import Context
    from markitai.document import Block
    from markitai.layout.page import Page


def blocks_from_pages(pages: list[Page], context: Context) -> list[Block]:
    """The whole layout in one process. Each page opens with a `PageStart`."""
    from markitai.layout.assembly import assemble
    from markitai.layout.composition import lay_out

    laid = []
    for page in pages:
        context.tick()
        laid.append(lay_out(page))
    return assemble(laid)
