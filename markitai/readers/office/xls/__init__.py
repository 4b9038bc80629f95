"""Excel 2 to 2003 workbooks."""

from markitai.context import Context
from markitai.document import Block, Document
from markitai.errors import damaged
from markitai.readers.encrypted import decrypt
from markitai.readers.office.compound import SIGNATURE, Storage, overruns_as_damage
from markitai.readers.office.second_try import read_twice
from markitai.readers.office.xls.sheet import SheetReader
from markitai.readers.office.xls.workbook import Workbook
from markitai.readers.sheets import Sheet, pick_sheets, sheet_blocks
from markitai.source import Source


def read(source: Source, context: Context) -> Document:
    return read_twice(_read, source, context)


def _read(source: Source, context: Context) -> Document:
    with overruns_as_damage(source.name):
        book, title = _open(source)
        if confidential := book.encrypted:
            book, title = _open(decrypt(source, context))
        if not book.sheets:
            raise damaged(source.name, "it lists no sheets")
        blocks: list[Block] = []
        for index in pick_sheets([entry.name for entry in book.sheets], context):
            name, offset, hidden = book.sheets[index]
            sheet = Sheet(name, index + 1, hidden=hidden)
            blocks += sheet_blocks(SheetReader(book, sheet, context).read(offset))
    return Document(blocks, title, page_count=len(book.sheets), confidential=confidential)


def _open(source: Source) -> tuple[Workbook, str]:
    data = source.read()
    if not data.startswith(SIGNATURE):
        return Workbook(data, source.name), ""
    root = Storage.open(Source(source.name, data=data))
    return Workbook(root.stream("Workbook") or root.stream("Book"), source.name), root.title()
