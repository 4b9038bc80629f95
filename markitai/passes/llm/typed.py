"""Repairs carried into Markdown input, whose other text stays exactly as it was typed."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from markitai.document import Block, Document, Verbatim
from markitai.writers.markdown import to_markdown

_TOKEN = re.compile(r"\w+|\s+|.")


def restore_typing(base: Document, enhanced: Document) -> None:
    """`enhanced.blocks` were made from `base.parsed`, which lacks comments and link titles."""
    parsed = enhanced.blocks
    if parsed == base.parsed:
        enhanced.blocks, enhanced.parsed = base.blocks, parsed
    elif len(base.blocks) == 1 and isinstance(typed := base.blocks[0], Verbatim):
        enhanced.blocks, enhanced.parsed = [Verbatim(_retyped(typed.markdown, parsed))], parsed


def _retyped(markdown: str, repaired: list[Block]) -> str:
    from markitai.readers.markdown_tree import TreeReader

    lines = markdown.split("\n")
    located = TreeReader(None, None).read_with_lines(markdown)
    for old, new in reversed(list(_changed([block for block, _ in located], repaired))):
        places = [place for _, place in located[old]]
        start, end = places[0].start, places[-1].stop
        while not lines[end - 1].strip():
            end -= 1
        was = to_markdown([block for block, _ in located[old]]).strip("\n")
        now = to_markdown(repaired[new]).strip("\n")
        merged = _merged("\n".join(lines[start:end]), was, now)
        if merged is None:
            between = (lines[n] for n in range(start, end) if not any(n in p for p in places))
            merged = "\n\n".join([now, *filter(str.strip, between)])  # link definitions
        lines[start:end] = [merged]
    return "\n".join(lines)


def _changed(old: list[Block], new: list[Block]) -> Iterator[tuple[slice, slice]]:
    """The stretches that differ. None is empty on the old side."""
    matcher = SequenceMatcher(None, list(map(repr, old)), list(map(repr, new)))
    steps = matcher.get_opcodes()
    if any(step[0] == "insert" for step in steps):  # part of a split paragraph equals another
        steps = [("replace", 0, len(old), 0, len(new))]
    for tag, i, i_end, j, j_end in steps:
        if tag == "replace" and i_end - i == j_end - j:
            yield from (
                (slice(a, a + 1), slice(b, b + 1)) for a, b in enumerate(range(j, j_end), i)
            )
        elif tag != "equal":
            yield slice(i, i_end), slice(j, j_end)


def _merged(typed: str, was: str, now: str) -> str | None:
    """The changes from `was` to `now`, made in `typed`; None if one falls where those differ."""
    own, old, new = (_TOKEN.findall(text) for text in (typed, was, now))
    common = _matcher(_keys(old), _keys(own)).get_matching_blocks()
    for tag, i, i_end, j, j_end in reversed(_matcher(old, new).get_opcodes()):
        if tag != "equal":
            run = next((run for run in common if run.a <= i <= i_end <= run.a + run.size), None)
            if not run or not run.size:
                return None
            own[run.b + i - run.a : run.b + i_end - run.a] = new[j:j_end]
    return "".join(own)


def _matcher(one: list[str], other: list[str]) -> SequenceMatcher[str]:
    """Exact matching takes quadratic time, so long texts are matched by their rarer words."""
    return SequenceMatcher(None, one, other, autojunk=len(other) > 1500)


def _keys(tokens: list[str]) -> list[str]:
    """The writer puts a space where a line was wrapped."""
    return [" " if token.isspace() and token.count("\n") < 2 else token for token in tokens]
