"""Rules that hold for any word processor's documents."""

import re
from collections import Counter

from markitai.document import (
    Block,
    Code,
    Heading,
    Inline,
    Paragraph,
    Table,
    cell_text,
    plain_text,
    walk,
)

_LONGEST_TYPED_HEADING = 120  # characters
_DEEPEST_TYPED_HEADING = 4
# What templates leave in the title property.
_PLACEHOLDER_TITLE = (
    r"(?i)untitled|title|(slide|folie|diapositive|document|presentation) ?\d*"
    r"|(\w+ )?(de |do |di )?powerpoint([ -]\w+)?"
)


def real_title(text: str) -> str:
    title = " ".join(text.split())
    return title if title and not re.fullmatch(_PLACEHOLDER_TITLE, title) else ""


def with_typed_headings(
    blocks: list[Block],
    bold_lines: list[tuple[int, Paragraph]],
    body_sizes: Counter[int],
    *,
    top: int,
) -> list[Block]:
    """In a document with no heading styles, short lines in large bold type are the headings.

    Sizes are in half points; `body_sizes` counts the other paragraphs by theirs.
    """
    if not body_sizes:
        return blocks
    body_size = body_sizes.most_common(1)[0][0]
    sizes = {
        id(paragraph): size
        for size, paragraph in bold_lines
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


def margin_lines(blocks: list[Block]) -> list[Paragraph]:
    """Tables and heading styles only arrange a margin; they are no part of the outline."""
    lines = []
    for block in blocks:
        if isinstance(block, Table):
            texts = (" ".join(filter(None, map(cell_text, row))) for row in block.rows)
            lines += [Paragraph([text]) for text in texts]
            continue
        for inner in walk([block]):
            if isinstance(inner, Paragraph | Heading):
                lines.append(Paragraph(inner.inlines))
            elif isinstance(inner, Code):
                lines.append(Paragraph([inner.text]))
    return lines


def is_only_page_label(inlines: list[Inline]) -> bool:
    """What is left of "Page 2 of 9" or "- 2 -" without its numbers."""
    words = "".join(c if c.isalnum() else " " for c in plain_text(inlines)).split()
    return len(words) <= 2 and sum(map(len, words)) <= 10
