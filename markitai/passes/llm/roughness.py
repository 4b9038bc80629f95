"""Signs that conversion left a passage rough. In a long document only those are sent."""

import re
from itertools import pairwise

from markitai.document import Heading, PageStart, Paragraph, plain_text
from markitai.passes.llm.lexicon import UNLISTED, WORD, Lexicon, common_words, rank
from markitai.passes.llm.misreadings import LIGATURES, is_misreading, other_readings
from markitai.passes.llm.passages import Passage, Prose
from markitai.passes.llm.repairs import ENTITY, LOOSE_ACCENT, MOJIBAKE
from markitai.passes.llm.structure import BULLET, Structure

_SIGNS = re.compile(
    "|".join(
        [
            r"[^\W\d_]{2}-\s(?!(?:and|or|to|und|oder)\b)[a-zß-ÿ]",  # broken at a line's end
            r"[\ufb00-\ufb06\ufffd\u00ad]",
            r"\b[A-Za-z]+[015|][a-z]{2,}\b|\b[01][a-z]{3,}\b|\d[OolI]\d",  # OCR's lookalikes
            r"(?:\b[^\W\d_] ){4}[^\W\d_]\b",  # s p a c e d
            r"[a-z]{2} [,;.](?: (?!\.)|$)|[a-z]{3}[.,;][A-Z][a-z]+ ",
            r"[a-z],?\n[a-z]",  # wrapped by hand
            r"\b(?P<twice>the|of|to|and|a|in) (?P=twice)\b",
            ENTITY.pattern,
            MOJIBAKE.pattern,
            LOOSE_ACCENT.pattern,
        ]
    )
)
_RARE = 2  # times in the document
_NUMBERED_TITLE = re.compile(r"\d{1,2}(\.\d{1,2})*\.? [A-Z][^.]{2,70}[^\W\d]")


def is_rough(passage: Passage, structure: Structure, lexicon: Lexicon) -> bool:
    prose, text = passage.prose, passage.open_text
    if (prose.page and prose.page.ocr) or _SIGNS.search(text) or _has_odd_word(text, lexicon):
        return True
    if passage.start:
        return False
    if isinstance(prose.block, Heading):
        return len(text) > 150 or continues(prose) or structure.is_furniture(prose)
    return bool(
        continues(prose)
        or BULLET.match(text)
        or _NUMBERED_TITLE.fullmatch(text)
        or structure.is_furniture(prose)
    )


def continues(prose: Prose) -> bool:
    """It starts in lower case, and the paragraph before it has not ended."""
    if not prose.text[:1].islower():
        return False
    earlier = reversed(prose.siblings[max(prose.index - 2, 0) : prose.index])
    before = next((block for block in earlier if not isinstance(block, PageStart)), None)
    if not isinstance(before, Paragraph):
        return False
    return bool(re.search(r"[^\W\d_][,-]?$", plain_text(before.inlines).rstrip()[-3:]))


def _has_odd_word(text: str, lexicon: Lexicon) -> bool:
    """A stranger to the document that is part of a word, two words, or a misread one."""
    words = WORD.findall(text)
    strangers = {word for word in words if lexicon.count(word) <= _RARE and word[1:].islower()}
    for first, second in pairwise(words):
        if (first in strangers or second in strangers) and second.islower():
            wholes = (first + lost + second for lost in ("", *LIGATURES))
            if any(map(lexicon.is_known, wholes)) and f"{first} {second}" in text:
                return True
    return any(
        _is_two_words(word, lexicon) or _is_misread(word, lexicon)
        for word in strangers
        if rank(word) > 30_000 and len(word) < 30
    )


def _is_two_words(word: str, lexicon: Lexicon) -> bool:
    def are_words(first: str, second: str) -> bool:
        commoner, rarer = sorted((first, second), key=rank)
        if rank(commoner) < 1000 and lexicon.count(commoner) > _RARE:
            return rank(rarer) < 30_000 and len(rarer) > 1
        return min(lexicon.count(first), lexicon.count(second)) > _RARE

    cuts = range(2, len(word) - 1)
    return rank(word) > UNLISTED and any(are_words(word[:at], word[at:]) for at in cuts)


def _is_misread(word: str, lexicon: Lexicon) -> bool:
    return any(
        (other in lexicon.counts or other in common_words())
        and is_misreading(word.lower(), other, lexicon, opens_sentence=False)
        for other in other_readings(word.lower())
    )
