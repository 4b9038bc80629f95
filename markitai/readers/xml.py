"""XML of no known vocabulary: kept as it is in a fenced block."""

from xml.parsers import expat

from markitai.context import Context
from markitai.document import Document
from markitai.errors import MarkitaiError
from markitai.readers.code import fenced, warn_of_unparsed
from markitai.readers.text import decode, too_deep
from markitai.source import Source

_AMPLIFICATION = 43  # XML_ERROR_AMPLIFICATION_LIMIT_BREACH, expat's own guard


def read(source: Source, context: Context) -> Document:
    text = decode(source, context).strip()
    if fault := find_fault(text, source, context):
        warn_of_unparsed(source, fault, context)
    elif "<!DOCTYPE" not in text and "urn:schemas-microsoft-com:office:spreadsheet" in text[:2000]:
        from markitai.readers.spreadsheetml import read_workbook

        if document := read_workbook(text, context):
            return document
    return fenced(text, "xml")


def find_fault(text: str, source: Source, context: Context) -> str:
    """Why the text is not well-formed, or "". Refuses bombs, and never fetches an entity."""
    limits = context.options.limits
    depth = 0

    def enter(*_: object) -> None:
        nonlocal depth
        depth += 1
        if depth > limits.max_element_depth:
            raise too_deep(source.name, limits)

    def leave(_: str) -> None:
        nonlocal depth
        depth -= 1

    parser = expat.ParserCreate(namespace_separator=" ")
    parser.StartElementHandler, parser.EndElementHandler = enter, leave
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        if error.code != _AMPLIFICATION:
            return str(error)
        raise MarkitaiError(
            "LIMIT_EXCEEDED",
            f"The entities in {source.name} expand it to many times its size.",
            "Remove the entity declarations from its DOCTYPE.",
        ) from None
    return ""
