"""Whether a hyphen at a line's end belongs to the word. The document is its own dictionary."""

import re
from functools import cached_property

from markitai.document import Inline, Span
from markitai.layout.inlines import BREAK

_TAIL = re.compile(r"[\w-]*")
_SEPARATORS = bytes.maketrans(b".,;:!?()[]{}\"'/*", b" " * 16)
_CURLY = re.compile("[“”‘’„«»—–]")


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Halves that make hyphenated compounds and are seldom syllables of a longer word.
_FIRST_HALVES = _words(
    "self well non cross half ill high low long short full two three four five six third first "
    "second twenty thirty forty fifty sixty seventy eighty ninety so quasi user open real large "
    "small one left right cost peer seven eight nine"
)
_SECOND_HALVES = _words(
    "based related specific oriented driven free like term level scale wide known defined owned "
    "friendly dependent year old making called only up out off than style type purpose effective "
    "efficient readable sensitive intensive resistant powered operated controlled centered "
    "centred focused aware compliant compatible enabled sized shaped looking facing ranging "
    "quality income solving sharing party"
)
# The inner words of "state-of-the-art" and "mother-in-law".
_LINKS = _words("of the to and by in on")
_UNITS = _words("one two three four five six seven eight nine")
# In "pre- and post-war" the hyphen waits for a later word.
_CONJUNCTIONS = _words("and or und oder bzw sowie")
# Words that are also common syllables, so that meeting them alone proves nothing.
_SYLLABLES = _words(
    "with out over under for fore there where here some any every how ever able less ness ment "
    "ally age ant ate ing her his him man men per pro con com sub inter the not can other wise "
    "thing one self work ship hood ward ful stand ten mate ties red ted led sent form"
)


class Vocabulary:
    def __init__(self, texts: list[str]) -> None:
        self._texts = texts

    @cached_property
    def _words(self) -> set[bytes]:
        words: set[bytes] = set()
        for start in range(0, len(self._texts), 500):
            text = _CURLY.sub(" ", " ".join(self._texts[start : start + 500]))
            words.update(text.lower().encode().translate(_SEPARATORS).split())
        return words

    @cached_property
    def _is_hyphenated(self) -> bool:
        """Whether the typesetter breaks words at all; word processors mostly do not."""
        breaks = [word for word in self._words if BREAK.encode() in word]
        whole = sum(word.replace(BREAK.encode(), b"") in self._words for word in breaks)
        return whole > 0.15 * len(breaks)

    def mend(self, inlines: list[Inline]) -> None:
        for index, inline in enumerate(inlines):
            text = inline.text if isinstance(inline, Span) else inline
            if isinstance(text, str) and BREAK in text:
                following = _first_text(inlines, index + 1) if text[-1] == BREAK else ""
                if isinstance(inline, Span):
                    inline.text = self.mended(text, following)
                else:
                    inlines[index] = self.mended(text, following)

    def mended(self, text: str, following: str = "") -> str:
        mended, *parts = text.split(BREAK)
        for part in parts:
            before = _word_at_start(mended[:-40:-1])[::-1]
            mended += self._joint(before, _word_at_start(part or following)) + part
        return mended

    def _joint(self, before: str, after: str) -> str:
        head, tail = before.rpartition("-")[2].lower(), after.partition("-")[0].lower()
        if self._has(f"{before}-{after}".lower()) or any(
            self._has(f"{head}-{tail}{s}") for s in ("", "s")
        ):
            return "" if self._has(head + tail) and self._is_hyphenated else "-"
        if self._has(head + tail):
            return ""
        if after in _CONJUNCTIONS:
            return "- "
        if after[:1].isupper() != before[-1:].isupper() or len(head) == 1:
            return "-"
        if head in _FIRST_HALVES and (self._has(tail) or len(tail) > 4 or tail in _UNITS):
            return "-"
        if tail in _SECOND_HALVES and len(head) > 3 and head not in _SYLLABLES:
            return "-"
        if "-" in before and (
            "-" in after or (head in _LINKS and (len(tail) < 5 or self._has(tail)))
        ):
            return "-"
        are_words = all(len(half) > 2 and half not in _SYLLABLES for half in (head, tail))
        if are_words and "-" in before + after and (self._has(head) or self._has(tail)):
            return "-"
        both_known = are_words and self._has(head) and self._has(tail)
        return "-" if both_known and not self._is_hyphenated else ""

    def _has(self, word: str) -> bool:
        return word.encode() in self._words


def _word_at_start(text: str) -> str:
    match = _TAIL.match(text)
    return match[0] if match else ""


def _first_text(inlines: list[Inline], start: int) -> str:
    for inline in inlines[start : start + 2]:
        if isinstance(inline, str | Span):
            return inline if isinstance(inline, str) else inline.text
    return ""
