"""Read the pictures inside a document, and put what each says after it."""

from pathlib import Path

from markitai import ocr
from markitai.context import Context
from markitai.document import (
    BOLD,
    Block,
    Document,
    Heading,
    Paragraph,
    Picture,
    Span,
    child_blocks,
    plain_text,
    walk_inlines,
)
from markitai.errors import MarkitaiError
from markitai.source import Source

_DRAWINGS = (".emf", ".wmf", ".svg")


def add_picture_text(document: Document, context: Context) -> None:
    pictures = [each for each in walk_inlines(document.blocks) if isinstance(each, Picture)]
    stored = [picture.path for picture in pictures if picture.path and not picture.text]
    paths = [path for path in dict.fromkeys(stored) if path.suffix not in _DRAWINGS]
    if any(path.suffix in _DRAWINGS for path in stored):
        context.warn("ocr_skipped", "OCR does not read vector drawings (EMF, WMF or SVG)")
    if not paths:
        return
    found = context.spread(_read_picture, [(path, document.confidential) for path in paths])
    if not any(found) and not any(picture.text for picture in pictures):
        context.warn("ocr_no_text", "OCR found no text in the document's pictures")
    _insert(document.blocks, dict(zip(paths, found, strict=True)))


def _read_picture(part: tuple[Path, bool], context: Context) -> list[Block]:
    path, secret = part
    if (original := context.scratch_root / path.name).is_file():  # the stored one may be shrunk
        path = original
    try:
        blocks = ocr.read_blocks(Source(path.name, path), context, secret=secret)
    except MarkitaiError as error:
        if error.code not in ("DAMAGED", "LIMIT_EXCEEDED"):
            raise
        context.warn("ocr_skipped", "OCR could not decode a picture", path.name)
        return []
    # Large words in a picture are no part of the document's outline.
    return [
        Paragraph([Span(plain_text(block.inlines), BOLD)]) if isinstance(block, Heading) else block
        for block in blocks
    ]


def _insert(blocks: list[Block], unplaced: dict[Path, list[Block]]) -> None:
    """A picture that recurs, such as a logo on every slide, is transcribed the first time."""
    extended: list[Block] = []
    for block in blocks:
        extended.append(block)
        for children in child_blocks(block):
            _insert(children, unplaced)
        if isinstance(block, Paragraph | Heading):
            for inline in block.inlines:
                if isinstance(inline, Picture) and inline.path in unplaced:
                    said = unplaced.pop(inline.path)
                    inline.text = ocr.text_of(said)
                    extended += said
    blocks[:] = extended
