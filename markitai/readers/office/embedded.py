"""OLE objects. Equations, Excel tables and charts are read; others show only as a picture."""

from contextlib import suppress

from markitai.context import Context
from markitai.document import Block, Math, Paragraph
from markitai.errors import MarkitaiError
from markitai.readers.office.compound import SIGNATURE, Storage, overruns_as_damage
from markitai.readers.ooxml.visibility import warn_embedded
from markitai.source import Source


def object_blocks(stored: Storage | bytes, context: Context, *places: str) -> list[Block]:
    """Empty, with a warning, where the caller should show the object's picture instead."""
    with suppress(MarkitaiError), overruns_as_damage(""):
        storage = _opened(stored) if isinstance(stored, bytes) else stored
        if blocks := _equation(storage) or _workbook(storage, context):
            return blocks
    warn_embedded(context, *places)
    return []


def object_equation(stored: bytes) -> Math | None:
    with suppress(MarkitaiError), overruns_as_damage(""):
        return as_equation(_equation(_opened(stored)))
    return None


def as_equation(blocks: list[Block]) -> Math | None:
    """An equation belongs in its line of text."""
    match blocks:
        case [Paragraph([Math() as equation])]:
            return equation
    return None


def _opened(stored: bytes) -> Storage:
    """RTF puts a header of its own first."""
    return Storage.open(Source("", data=stored[stored.find(SIGNATURE) :]))


def _equation(storage: Storage) -> list[Block]:
    if not (stream := storage.stream("Equation Native")):
        return []
    from markitai.readers.office.equation_editor import equation_latex

    source = equation_latex(stream)
    return [Paragraph([Math(source, display=True)])] if source else []


def _workbook(storage: Storage, context: Context) -> list[Block]:
    if not (stream := storage.stream("Workbook") or storage.stream("Book")):
        return []
    from markitai.readers.office.xls.sheets import Sheets
    from markitai.readers.office.xls.workbook import Workbook

    book = Workbook(stream, "")
    return [] if book.encrypted else Sheets(book, context).embedded_blocks()
