"""The step that needs the whole document. It runs on one core, so it does little."""

from collections.abc import Sequence

from markitai.document import Block
from markitai.layout.crossrefs import name_anchors, resolve_links
from markitai.layout.flow import Flow
from markitai.layout.furniture import remove_furniture
from markitai.layout.headings import body_look, find_headings
from markitai.layout.hyphens import Vocabulary
from markitai.layout.levels import assign_levels
from markitai.layout.pieces import LaidPage, OutlineEntry


def assemble(pages: list[LaidPage], outline: Sequence[OutlineEntry] = ()) -> list[Block]:
    pieces = [piece for page in pages for piece in page.pieces]
    body, _ = body_look(pieces)
    remove_furniture(pages, body.size)
    headings, declared = find_headings(pages, body, outline)
    assign_levels(headings, declared, ocr=any(page.start.ocr for page in pages))
    wanted = [page for page in pages if not page.sample]
    name_anchors(wanted)
    resolve_links(wanted)
    flow = Flow(Vocabulary([piece.text for piece in pieces]))
    for page in wanted:
        flow.add_page(page)
    return flow.finish()
