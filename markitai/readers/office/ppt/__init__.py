"""PowerPoint 97 to 2003 presentations."""

from markitai.context import Context
from markitai.document import Block, Document
from markitai.readers.encrypted import decrypt
from markitai.readers.office.compound import Storage, overruns_as_damage
from markitai.readers.office.flow import once_each
from markitai.readers.office.ppt.file import Deck
from markitai.readers.office.ppt.shapes import SlideReader
from markitai.readers.office.second_try import read_twice
from markitai.readers.office.slide import arrange, first_title
from markitai.readers.ooxml.slides import slide_blocks
from markitai.source import Source


def read(source: Source, context: Context) -> Document:
    return read_twice(_read, source, context)


def _read(source: Source, context: Context) -> Document:
    with overruns_as_damage(source.name):
        deck = Deck(root := Storage.open(source))
        if confidential := deck.encrypted:
            deck = Deck(root := Storage.open(decrypt(source, context)))
            if deck.pictures:  # the library leaves their stream encrypted
                deck.pictures = b""
                context.warn("picture_skipped", "The pictures of an encrypted ppt were left out")
        deck.load()
        blocks: list[Block] = []
        seen: set[str] = set()
        for number in context.selected_pages(len(deck.slides)):
            context.tick()
            slide = SlideReader(deck, deck.slides[number - 1], number, context)
            title, body, footers = arrange(slide.pieces(), slide.frame)
            body += once_each([footers, slide.margins()], seen) + slide.comments()
            blocks += slide_blocks(number, title, body, slide.notes(), hidden=slide.is_hidden)
    return Document(
        blocks,
        title=root.title() or first_title(blocks),
        page_count=len(deck.slides),
        confidential=confidential,
    )
