"""An Apple Numbers spreadsheet. A sheet there is a canvas with named tables on it."""

import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from markitai.context import Context
from markitai.document import Block, Document, Heading, Paragraph
from markitai.errors import MarkitaiError, damaged
from markitai.readers.encrypted import password_required
from markitai.readers.ooxml.package import Package
from markitai.readers.sheets import Area, Comment, Sheet, parse_area, pick_sheets, sheet_blocks
from markitai.readers.sheets.number_formats import formatter
from markitai.source import Source

_Placed = tuple[float, float, list[Block]]  # from the top, from the left


def read(source: Source, context: Context) -> Document:
    import numbers_parser

    with Package(source, context) as package:
        locked = ".iwph" in package
    # The library warns of each feature that it cannot write back, which is no concern here.
    with warnings.catch_warnings(action="ignore"):
        try:
            book = numbers_parser.Document(
                _on_disk(source, context), password=context.options.password
            )
            sheets = list(book.sheets)
            blocks: list[Block] = []
            for index in pick_sheets([sheet.name for sheet in sheets], context):
                blocks += _sheet(sheets[index], index + 1, context)
        except MarkitaiError:
            raise
        except Exception as error:  # it lets protobuf's and zipfile's errors through
            if locked:
                raise password_required(source.name, context) from error
            raise damaged(source.name, "its tables cannot be read") from error
    return Document(blocks, page_count=len(sheets), confidential=locked)


def _on_disk(source: Source, context: Context) -> Path:
    """The library takes only a path that ends in .numbers."""
    if source.path and source.path.suffix == ".numbers":
        return source.path
    path = context.scratch() / "book.numbers"
    path.write_bytes(source.read())
    return path


def _sheet(sheet: Any, number: int, context: Context) -> list[Block]:
    objects = sheet._model.objects  # text boxes have no public accessor
    placed = list(_text_boxes(objects[sheet._sheet_id].drawable_infos, objects))
    for table in sheet.tables:
        context.tick()
        blocks = sheet_blocks(_grid(table))[2:]
        if blocks and table.table_name_enabled:
            blocks.insert(0, Heading(3, [table.name]))
        if table.caption_enabled and table.caption != "Caption":
            blocks.append(Paragraph([table.caption]))
        left, top = table.coordinates
        placed.append((top, left, blocks))
    placed.sort(key=lambda entry: entry[:2])
    return sheet_blocks(Sheet(sheet.name, number, drawings=[(0, entry[2]) for entry in placed]))


def _text_boxes(references: Any, objects: Any) -> Iterator[_Placed]:
    for drawable in (objects[reference.identifier] for reference in references):
        kind = drawable.DESCRIPTOR.name
        if kind == "GroupArchive":
            origin = drawable.super.geometry.position
            for top, left, blocks in _text_boxes(drawable.children, objects):
                yield origin.y + top, origin.x + left, blocks
        elif kind == "ShapeInfoArchive" and drawable.HasField("owned_storage"):
            text = "".join(objects[drawable.owned_storage.identifier].text).replace("\ufffc", "")
            origin = drawable.super.super.geometry.position
            yield origin.y, origin.x, [Paragraph([line]) for line in text.splitlines() if line]


def _grid(table: Any) -> Sheet:
    grid = Sheet(table.name, 1, tables=[Area(0, 0, table.num_rows - 1, table.num_cols - 1)])
    grid.merges = [area for merged in table.merge_ranges if (area := parse_area(merged))]
    for row, cells in enumerate(table.rows()):
        grid.lines.append((row, [_displayed(cell) for cell in cells], 0))
        for column, cell in enumerate(cells):
            for _, address in getattr(cell, "hyperlinks", None) or ():
                grid.links.setdefault((row, column), address)
            for comment in cell.comments:
                thread = (comment, *comment.replies)
                grid.comments += (Comment(row, column, one.author, one.text) for one in thread)
    return grid


def _displayed(cell: Any) -> str:
    if cell.value is None:
        return ""
    text: str = cell.formatted_value
    # Converted from decimal, a number with no format comes with noise in its last digits.
    is_unformatted_number = isinstance(cell.value, int | float) and text == str(cell.value)
    return formatter("General")(cell.value) if is_unformatted_number else text
