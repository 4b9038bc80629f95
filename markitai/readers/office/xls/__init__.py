"""Excel 2 to 2003 workbooks."""

from markitai.context import Context
from markitai.document import Document
from markitai.errors import damaged
from markitai.readers.encrypted import decrypt
from markitai.readers.office.compound import SIGNATURE, Storage, overruns_as_damage
from markitai.readers.office.second_try import read_twice
from markitai.readers.office.xls.sheets import Sheets
from markitai.readers.office.xls.workbook import Workbook
from markitai.readers.sheets import pick_sheets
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
        sheets = Sheets(book, context)
        picked = pick_sheets([entry.name for entry in book.sheets], context)
        blocks = [block for index in picked for block in sheets.blocks(index)]
    return Document(blocks, title=title, page_count=len(book.sheets), confidential=confidential)


def _open(source: Source) -> tuple[Workbook, str]:
    data = source.read()
    if not data.startswith(SIGNATURE):
        return Workbook(data, source.name), ""
    root = Storage.open(Source(source.name, data=data))
    return Workbook(root.stream("Workbook") or root.stream("Book"), source.name), root.title()
