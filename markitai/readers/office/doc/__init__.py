"""Word 6 to 2003 documents."""

from markitai.context import Context
from markitai.document import Document
from markitai.readers.encrypted import decrypt
from markitai.readers.office.compound import Storage, overruns_as_damage
from markitai.readers.office.doc.file import WordFile
from markitai.readers.office.doc.text import TextReader
from markitai.source import Source


def read(source: Source, context: Context) -> Document:
    # No second try with anydoc: it shows deleted text as content.
    with overruns_as_damage(source.name):
        root = Storage.open(source)
        file = WordFile(root)
        if confidential := file.encrypted:
            file = WordFile(root := Storage.open(decrypt(source, context)))
        file.load()
        return Document(
            TextReader(file, context).read(), title=root.title(), confidential=confidential
        )
