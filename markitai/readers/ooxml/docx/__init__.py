"""Word documents and templates."""

from markitai.context import Context
from markitai.document import Block, Document, Heading, Note, Paragraph, plain_text
from markitai.errors import damaged
from markitai.readers.ooxml.docx.margins import margin_blocks
from markitai.readers.ooxml.docx.parts import Parts
from markitai.readers.ooxml.docx.story import Story
from markitai.readers.ooxml.names import W, child
from markitai.readers.ooxml.package import Package
from markitai.source import Source

_LONGEST_TYPED_HEADING = 120  # characters
_DEEPEST_TYPED_HEADING = 4


def read(source: Source, context: Context) -> Document:
    with Package(source, context) as package:
        parts = Parts(package)
        body = child(parts.root, W + "body")
        if body is None:
            raise damaged(source.name, "it has no document body")
        story = Story(parts, parts.main)
        blocks = story.read(body[:])
        if not parts.has_headings:
            blocks = _with_typed_headings(blocks, story, top=2 if parts.titles else 1)
        title = " ".join(plain_text(parts.titles[0].inlines).split()) if parts.titles else ""
        headers, footers = margin_blocks(parts)
        notes = _notes(parts)
        blocks = headers + blocks + story.unanchored_comments() + footers + notes
        for span in parts.inner_links:
            heading = parts.bookmarks.get((span.link or "")[1:])
            span.link = f"#{heading.anchor}" if heading else None
        return Document(blocks, package.title() or title)


def _notes(parts: Parts) -> list[Block]:
    notes: list[Block] = []
    while waiting := list(parts.cited_notes.items())[len(notes) :]:  # a note may cite another
        for (kind, key), label in waiting:
            part, by_id = parts.notes(kind)
            notes.append(Note(label, Story(parts, part).read(by_id[key][:])))
    return notes


def _with_typed_headings(blocks: list[Block], story: Story, *, top: int) -> list[Block]:
    """In a document with no heading styles, short lines in large bold type are the headings."""
    if not story.sizes:
        return blocks
    body_size = story.sizes.most_common(1)[0][0]
    sizes = {
        id(paragraph): size
        for size, paragraph in story.bold_lines
        if len(text := plain_text(paragraph.inlines).strip()) <= _LONGEST_TYPED_HEADING
        and any(map(str.isalpha, text))
        and not text.endswith((".", ",", ";"))
        and size >= body_size + 3  # half points
    }
    ranks = sorted(set(sizes.values()), reverse=True)
    return [
        Heading(min(top + ranks.index(sizes[id(block)]), _DEEPEST_TYPED_HEADING), block.inlines)
        if id(block) in sizes and isinstance(block, Paragraph)
        else block
        for block in blocks
    ]
