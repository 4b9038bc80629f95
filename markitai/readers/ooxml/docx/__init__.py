"""Word documents and templates."""

from markitai.context import Context
from markitai.document import Block, Document, Note, plain_text
from markitai.errors import damaged
from markitai.readers.ooxml.docx.margins import margin_blocks
from markitai.readers.ooxml.docx.parts import Parts
from markitai.readers.ooxml.docx.story import Story
from markitai.readers.ooxml.names import W, child, children
from markitai.readers.ooxml.package import Package
from markitai.readers.ooxml.prose import with_typed_headings
from markitai.source import Source


def read(source: Source, context: Context) -> Document:
    with Package(source, context) as package:
        parts = Parts(package)
        body = child(parts.root, W + "body")
        if body is None:
            raise damaged(source.name, "it has no document body")
        story = Story(parts, parts.main)
        blocks = story.read(children(body))
        if not parts.has_headings:
            blocks = with_typed_headings(
                blocks, story.bold_lines, story.sizes, top=2 if parts.titles else 1
            )
        title = " ".join(plain_text(parts.titles[0].inlines).split()) if parts.titles else ""
        headers, footers = margin_blocks(parts)
        notes = _notes(parts)
        blocks = headers + blocks + story.unanchored_comments() + footers + notes
        for span in parts.inner_links:
            heading = parts.bookmarks.get((span.link or "")[1:])
            span.link = f"#{heading.anchor}" if heading else None
        return Document(blocks, title=package.title() or title)


def _notes(parts: Parts) -> list[Block]:
    notes: list[Block] = []
    while waiting := list(parts.cited_notes.items())[len(notes) :]:  # a note may cite another
        for (kind, key), label in waiting:
            part, by_id = parts.notes(kind)
            notes.append(Note(label, Story(parts, part).read(children(by_id[key]))))
    return notes
