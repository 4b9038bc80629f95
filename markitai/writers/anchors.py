"""Where links inside a document lead once it is Markdown."""

import re
from collections import Counter
from collections.abc import Iterable

from markitai.document import Block, Heading, plain_text, walk


def heading_targets(blocks: Iterable[Block], *, obsidian: bool) -> dict[str, str]:
    """From each heading's anchor, and from its GitHub slug, to what a link must say."""
    by_slug, by_anchor = {}, {}
    seen: Counter[str] = Counter()
    for block in walk(blocks):
        if isinstance(block, Heading) and (text := " ".join(plain_text(block.inlines).split())):
            base = re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-")
            slug = f"{base}-{seen[base]}" if seen[base] else base
            seen[base] += 1
            # Obsidian finds a heading by its text, less the characters that its links reserve.
            target = " ".join(re.sub(r"[#|^:%\[\]\\]", " ", text).split()) if obsidian else slug
            by_slug[slug] = target
            if block.anchor:
                by_anchor[block.anchor] = target
    return by_slug | by_anchor
