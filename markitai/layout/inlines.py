"""Runs become inlines, and rows are joined into running text."""

from collections.abc import Container
from dataclasses import replace

from markitai.document import CODE, Inline, Span
from markitai.layout.page import Run
from markitai.layout.patterns import is_unspaced
from markitai.layout.rows import SCRIPT

# Stands for a hyphen at a line's end, until the whole document can say whether it stays.
BREAK = "\x1e"
_HYPHENS = "-‐"


def inlines_of(rows: list[list[Run]], breaks: Container[int] = ()) -> tuple[list[Inline], str]:
    """The inlines and their plain text. `breaks` are the rows that the author began anew."""
    texts: list[str] = []
    marks: list[tuple[int, str | None]] = []
    for index, runs in enumerate(rows):
        if texts:
            following = runs[0].text
            texts[-1] = (
                texts[-1] + "\n" if index in breaks else wrapped(texts[-1], following, marks[-1])
            )
        for run in runs:
            mark = run.style, run.link
            if marks and (mark == marks[-1] or run.text == " "):
                texts[-1] += run.text
            else:
                texts.append(run.text)
                marks.append(mark)
    inlines: list[Inline] = []
    for index, (style, link) in enumerate(marks):
        text = texts[index]
        if not style & CODE and ("  " in text or "\xad" in text):
            text = texts[index] = _tidy(text)
        if not (style or link) or not (core := text.strip()):
            inlines.append(text)
        elif len(core) == len(text):
            inlines.append(Span(text, style, link))
        else:
            before, _, after = text.partition(core)
            inlines += filter(None, (before, Span(core, style, link), after))
    return inlines, "".join(texts)


def wrapped(text: str, following: str, mark: tuple[int, str | None] = (0, None)) -> str:
    """`text` with the ending that it needs for `following`, from the next row, to be added."""
    end, start = text[-1:], following[:1]
    if end == "\xad":
        return text[:-1]
    if end.isalpha() and end < "\u0e00":
        return (
            text
            if mark[1] and _ends_in_address(text) and mark[1].find(text[-4:] + start) > 0
            else text + " "
        )
    before = text[-2:-1]
    if end in _HYPHENS and before.strip():
        is_word = before.isalpha() and start.isalpha() and not mark[0] & (CODE | SCRIPT)
        return text[:-1] + BREAK if is_word and not _ends_in_address(text) else text
    if end in "—–/" and before.strip():
        return text
    if is_unspaced(end) and (is_unspaced(start) or not end.isalpha()):
        return text
    if end in "._=?&#%~" and (start.islower() or start.isdigit()) and _ends_in_address(text):
        return text
    return text + " "


def _ends_in_address(text: str) -> bool:
    word = text[-200:].rpartition(" ")[2]
    return "://" in word or word.startswith("www.")


def _tidy(text: str) -> str:
    while "  " in text:
        text = text.replace("  ", " ")
    return text[:-1].replace("\xad", "") + text[-1]


def without_prefix(inlines: list[Inline], length: int) -> list[Inline]:
    """Drop the first `length` characters, and the spaces after them."""
    for index, inline in enumerate(inlines):
        if not isinstance(inline, str | Span):
            return inlines[index:]
        text = inline if isinstance(inline, str) else inline.text
        if rest := text[length:].lstrip():
            head = rest if isinstance(inline, str) else replace(inline, text=rest)
            return [head, *inlines[index + 1 :]]
        length = max(length - len(text), 0)
    return []


def without_style(inlines: list[Inline], bits: int) -> list[Inline]:
    return [
        inline
        if not isinstance(inline, Span)
        else Span(inline.text, inline.style & ~bits, inline.link)
        if inline.style & ~bits or inline.link
        else inline.text
        for inline in inlines
    ]
