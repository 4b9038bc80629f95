"""A faster way to the spans of a page that has no space characters, as TeX's pages do not.

MuPDF starts a span at every space that it infers, which makes ten times as many. Here the spans
come from a pass that infers none, and their spaces from the page's plain text.
"""

from typing import Any


def restore_spaces(blocks: list[dict[str, Any]], page_text: str) -> bool:
    """False if the two passes disagree, in which case `blocks` are of no use."""
    lines = [line for block in blocks for line in block.get("lines", ())]
    texts = list(filter(None, page_text.split("\n")))
    if len(lines) != len(texts):
        return False
    for line, text in zip(lines, texts, strict=True):
        start = 0
        for span in line["spans"]:
            letters = span["text"]
            end = _end_of(letters, text, start)
            spaced = text[start:end]
            if spaced.replace(" ", "") != letters:
                return False
            span["text"], start = spaced, end
        if start != len(text):
            return False
    return True


def _end_of(letters: str, text: str, start: int) -> int:
    """Where `letters` end in `text`, with the space after them."""
    end = start
    while (missing := len(letters) - (end - start - text.count(" ", start, end))) > 0:
        end += missing
    return end + (text[end : end + 1] == " ")
