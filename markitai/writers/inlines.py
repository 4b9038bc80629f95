"""Runs of styled text as inline Markdown."""

import re
from collections.abc import Callable, Sequence
from itertools import groupby
from operator import itemgetter
from unicodedata import category

from markitai.document import (
    BOLD,
    CODE,
    ITALIC,
    STRIKE,
    SUBSCRIPT,
    SUPERSCRIPT,
    Inline,
    Math,
    NoteRef,
    Picture,
    Span,
)
from markitai.writers.escaping import (
    code_span,
    escape_label,
    formula,
    unlink,
    without_controls,
)

# Outermost first. The tag serves where CommonMark would not see the delimiter as one.
_WRAPPERS = {
    BOLD: ("**", "b"),
    ITALIC: ("*", "i"),
    STRIKE: ("~~", "s"),
    SUPERSCRIPT: ("", "sup"),
    SUBSCRIPT: ("", "sub"),
}
_STARS = {BOLD: "**", ITALIC: "*"}
_ASCII_PUNCTUATION = frozenset("!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~")

Piece = tuple[str, int, str | None]  # finished Markdown, the styles to wrap it in, its link
_LINK_OF = itemgetter(2)


class InlineWriter:
    """Newlines stay newlines: what a line break looks like depends on the block."""

    def __init__(
        self,
        link: Callable[[str], str | None],
        picture: Callable[[Picture], str],
        note: Callable[[str], str],
        escape: Callable[..., str],
    ) -> None:
        self._escape = escape
        self._link, self._picture, self._note = link, picture, note

    def write(self, inlines: Sequence[Inline], *, alone: bool = True, without: int = 0) -> str:
        """`without` has styles that the block implies, such as bold in a heading."""
        if len(inlines) == 1 and type(inlines[0]) is str:
            return self._escape(inlines[0], alone=alone).strip()
        if not without and (text := self._spaced_emphasis(inlines)):
            return text
        runs = self._merge(inlines, ~without)
        if len(runs) == 1 and isinstance(runs[0], Span) and not (runs[0].style or runs[0].link):
            return self._escape(runs[0].text, alone=alone).strip()
        pieces = self._pieces(runs)
        if not any(map(_LINK_OF, pieces)):
            return _wrap(pieces).strip()
        parts: list[str] = []
        for link, group in groupby(pieces, key=_LINK_OF):
            text = _wrap(list(group))
            if link and text.strip():
                before, text, after = _split_space(text)
                if not before and parts and parts[-1].endswith("!"):
                    parts[-1] = parts[-1][:-1] + "\\!"
                text = f"{before}[{' '.join(text.splitlines())}]({link}){after}"
            parts.append(text)
        return "".join(parts).strip()

    def _spaced_emphasis(self, inlines: Sequence[Inline]) -> str | None:
        """A short way for the commonest prose: bold or italic words apart, nothing to escape."""
        written = bare = ""
        after_emphasis = False
        for inline in inlines:
            if type(inline) is str:
                is_set_off = written[-1:] != "*" or inline[:1] in " .,;:"
                if after_emphasis and not (is_set_off and inline.strip()):
                    return None
                written += inline
                bare += inline
                after_emphasis = False
            elif type(inline) is Span and inline.style in _STARS and not inline.link:
                text, stars = inline.text, _STARS[inline.style]
                core = text.rstrip(" ")
                if after_emphasis or written[-1:] not in " " or not core or core != core.strip():
                    return None
                written += f"{stars}{core}{stars}{text[len(core) :]}"
                bare += text
                after_emphasis = True
            else:
                return None
        if "\n" in bare or "*" in bare or "~" in bare or "\\" in bare or " _" in bare:
            return None  # what these mean depends on their neighbours
        if "://" in bare or "www." in bare or self._escape(bare) != bare:
            return None
        return written.strip()

    def _merge(self, inlines: Sequence[Inline], styles: int) -> list[Span | Math | Piece]:
        runs: list[Span | Math | Piece] = []
        last: Span | None = None
        for inline in inlines:
            if isinstance(inline, str):
                text, style, link = inline, 0, None
            elif isinstance(inline, Span):
                text, style = inline.text, inline.style & styles
                link = inline.link and self._link(inline.link)
            else:
                if run := self._other(inline):
                    runs.append(run)
                    last = None
                continue
            if text < " " or text[0] == "\x7f":  # nothing may be left of it
                text = without_controls(text)
            if last and last.style == style and last.link == link:
                last.text += text
            elif text:
                runs.append(last := Span(text, style, link))
        return runs

    def _other(self, inline: Inline) -> Math | Piece | None:
        if isinstance(inline, Math):
            return inline if formula(inline.latex) else None
        if isinstance(inline, NoteRef):
            return self._note(inline.key), 0, None
        if isinstance(inline, Picture) and (markdown := self._picture(inline)):
            return markdown, 0, inline.link and self._link(inline.link)
        return None

    def _pieces(self, runs: list[Span | Math | Piece]) -> list[Piece]:
        near_math = Math in map(type, runs)
        pieces: list[Piece] = []
        for number, run in enumerate(runs, 1):
            if isinstance(run, tuple):
                pieces.append(run)
            elif isinstance(run, Math):
                gap = " " if pieces and pieces[-1][0].endswith("$") else ""
                pieces.append((f"{gap}${formula(run.latex)}$", 0, None))
            elif run.style & CODE and run.text.strip():
                before, text, after = _split_space(run.text)
                pieces.append((before + code_span(text) + after, run.style ^ CODE, run.link))
            elif run.link:
                text = escape_label(run.text, near_math=near_math)
                pieces.append((text, run.style & ~CODE, run.link))
            else:
                text = self._escape(run.text, near_math=near_math)
                if text[0] in "(:" and pieces and pieces[-1][0].endswith("]"):
                    text = "\\" + text
                if number < len(runs):
                    if text[-1] == "[":
                        text = text[:-1] + "\\["
                    if "://" in text or "www." in text:
                        text = re.sub(r"(?a)(?<!\S)\S+\Z", lambda m: unlink(m[0]), text)
                pieces.append((text, run.style & ~CODE, None))
        return pieces


def _split_space(text: str) -> tuple[str, str, str]:
    core = text.strip()
    start = len(text) - len(text.lstrip())
    return text[:start], core, text[start + len(core) :]


def _wrap(pieces: list[Piece], opened: int = 0) -> str:
    """Put each style around the longest stretch that has it."""
    output = ""
    position = 0
    while position < len(pieces):
        text, style, _ = pieces[position]
        style &= ~opened
        if not style or text.isspace():
            output += text
            position += 1
            continue
        chosen, end = 0, position
        for bit in _WRAPPERS:
            if style & bit and (reach := _reach(pieces, position, bit)) > end:
                chosen, end = bit, reach
        if end > position + 1 or style != chosen:
            text = _wrap(pieces[position:end], opened | chosen)
        before, core, after = _split_space(text)
        output += before
        following = after[:1] or (pieces[end][0][0] if end < len(pieces) else " ")
        if not after and end < len(pieces) and pieces[end][1] & ~opened and following.strip():
            following = "*"  # another style starts at once
        delimiter, tag = _WRAPPERS[chosen]
        intact = not opened and "*" not in core and "~" not in core
        if (
            delimiter
            and _flanks(output[-1:] or " ", core[0], intact)
            and _flanks(following, core[-1], intact)
        ):
            output += f"{delimiter}{core}{delimiter}{after}"
        else:
            output += f"<{tag}>{core}</{tag}>{after}"
        position = end
    return output


def _reach(pieces: list[Piece], start: int, bit: int) -> int:
    """The end of the stretch with this style. Spaces between two parts of it do not count."""
    end = start
    for position in range(start, len(pieces)):
        text, style, _ = pieces[position]
        if not text.isspace():
            if not style & bit:
                break
            end = position + 1
    return end


def _flanks(outside: str, inside: str, only_style: bool) -> bool:
    """Whether a delimiter between these characters surely opens or closes (CommonMark 6.2)."""
    if outside in " \n\t":
        return True
    if outside in "*~":
        return False
    if outside in _ASCII_PUNCTUATION or category(outside)[0] == "P":
        return only_style or inside.isalnum()
    return only_style and inside.isalnum()
