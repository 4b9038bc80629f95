"""anydoc's reading of a file that our own reader finds damaged: it forgives other faults."""

from collections.abc import Callable
from typing import TYPE_CHECKING, cast

from markitai import document as model
from markitai.context import Context
from markitai.document import Block, Cell, Document, Inline, Item, Span
from markitai.errors import MarkitaiError
from markitai.source import Source

if TYPE_CHECKING:
    import anydoc


def read_twice(
    reader: Callable[[Source, Context], Document], source: Source, context: Context
) -> Document:
    first_notice = len(context.notices)
    try:
        return reader(source, context)
    except MarkitaiError as error:
        # anydoc marks no slides or sheets, so it could not leave out those not asked for.
        is_partial = not context.depth and (context.options.pages or context.options.sheets)
        if error.code != "DAMAGED" or is_partial:
            raise
        del context.notices[first_notice:]
        if not (blocks := read_with_anydoc(source, context)):
            raise
        context.warn(  # anydoc's model has no colour, size or visibility to judge text by
            "damaged_part",
            f"{error.message} It was read in a simpler way, which loses comments and text boxes. "
            "Text that is hidden or deleted in the original may be included",
        )
        return Document(blocks)


def read_with_anydoc(source: Source, context: Context) -> list[Block]:
    import anydoc

    kind = "xlsx" if source.format in ("xls", "xlsb") else source.format
    try:
        found = anydoc.to_document(source.read(), cast("anydoc.Format", kind))
    except anydoc.ConvertError:
        return []
    translator = _Translator(found.assets, context)
    notes = [model.Note(note.id, translator.blocks(note.blocks)) for note in found.notes]
    return [*translator.blocks(found.blocks), *notes]


class _Translator:
    def __init__(self, assets: list[anydoc.Asset], context: Context) -> None:
        self.assets, self.context = assets, context

    def blocks(self, blocks: list[anydoc.Block] | None) -> list[Block]:
        return [self._block(block) for block in blocks or ()]

    def _block(self, block: anydoc.Block) -> Block:
        if listed := block.list:
            items = [
                Item(self.blocks(item.blocks), item.marker_label or "") for item in listed.items
            ]
            return model.ListBlock(items, None if listed.marker == "bullet" else listed.start)
        if table := block.table:
            return model.Table([[self._cell(slot.cell) for slot in row] for row in table.grid])
        match block.kind:
            case "heading":
                return model.Heading(block.level or 1, self._inlines(block.content))
            case "block_quote":
                return model.Quote(self.blocks(block.blocks))
            case "code_block":
                return model.Code(block.text or "", block.lang or "")
            case "math":
                return model.Paragraph([model.Math(block.text or "", display=True)])
            case "rule":
                return model.Rule()
        return model.Paragraph(self._inlines(block.content))

    def _cell(self, cell: anydoc.Cell | None) -> str | Cell:
        return Cell(self.blocks(cell.blocks), cell.row_span, cell.col_span) if cell else ""

    def _inlines(self, found: list[anydoc.Inline] | None, link: str | None = None) -> list[Inline]:
        inlines: list[Inline] = []
        for inline in found or ():
            if look := inline.style:
                style = look.bold * model.BOLD | look.italic * model.ITALIC
                style |= look.strike * model.STRIKE | look.code * model.CODE
                inlines.append(Span(inline.text or "", style, link))
            elif target := inline.target:
                address = None if target.kind == "anchor" else target.value
                inlines += self._inlines(inline.content, address)
            elif inline.source and inline.source.asset_id is not None:
                data = self.assets[inline.source.asset_id].data
                inlines += filter(None, [self.context.picture(data, inline.alt or "")])
            elif inline.kind == "math":
                inlines.append(model.Math(inline.text or ""))
            elif inline.note_id:
                inlines.append(model.NoteRef(inline.note_id))
            elif inline.kind == "line_break":
                inlines.append("\n")
        return inlines
