"""The plain-text body of a mail."""

import re
from itertools import groupby

from markitai.document import Block, Item, ListBlock, Paragraph, Quote

_QUOTE_MARK = re.compile(r" {0,3}> ?")
_BULLET = re.compile(r"\s{0,8}[-*•]\s+(?=\S)")
_DEEPEST_QUOTE = 20


def plain_blocks(text: str) -> list[Block]:
    return _blocks([line.rstrip() for line in text.splitlines()], 0)


def unflow(text: str, *, delete_space: bool) -> str:
    """Join the lines that `format=flowed` wrapped: RFC 3676."""
    pieces: list[str] = []
    open_marks = None
    for line in text.splitlines():
        content = line.lstrip(">")
        marks = line[: len(line) - len(content)]
        content = content.removeprefix(" ")
        if marks != open_marks or content == "-- ":
            pieces.append(f"\n{marks} " if marks else "\n")
        flows = content.endswith(" ") and content != "-- "
        pieces.append(content[:-1] if flows and delete_space else content)
        open_marks = marks if flows else None
    return "".join(pieces)


def _blocks(lines: list[str], depth: int) -> list[Block]:
    def kind(line: str) -> str:
        return "quote" if depth < _DEEPEST_QUOTE and _QUOTE_MARK.match(line) else line and "text"

    blocks: list[Block] = []
    for found, run in groupby(lines, kind):
        if found == "quote":
            if quoted := _blocks(
                [line.partition(">")[2].removeprefix(" ") for line in run], depth + 1
            ):
                blocks.append(Quote(quoted))
        elif found:
            blocks += _paragraph_and_list(list(run))
    return blocks


def _paragraph_and_list(lines: list[str]) -> list[Block]:
    starts = [index for index, line in enumerate(lines) if _BULLET.match(line)]
    if len(starts) < 2:
        return [_paragraph(lines)]
    items = [
        Item([_paragraph([_BULLET.sub("", lines[start], 1), *lines[start + 1 : end]])])
        for start, end in zip(starts, [*starts[1:], len(lines)], strict=True)
    ]
    return [_paragraph(lines[: starts[0]]), ListBlock(items)] if starts[0] else [ListBlock(items)]


def _paragraph(lines: list[str]) -> Paragraph:
    return Paragraph(["\n".join(line.strip() for line in lines)])
