"""Signs that conversion left a passage rough. In a long document only those are sent."""

import re

from markitai.document import Heading, PageStart, Paragraph, plain_text
from markitai.passes.llm.lexicon import UNLISTED, WORD, Lexicon, rank
from markitai.passes.llm.passages import Passage, Prose
from markitai.passes.llm.repairs import LOOSE_ACCENT, MOJIBAKE
from markitai.passes.llm.structure import BULLET, Structure

_SIGNS = re.compile(
    "|".join(
        [
            r"[^\W\d_]{2}-\s(?!(?:and|or|to|und|oder)\b)[a-zß-ÿ]",  # broken at a line's end
            r"[\ufb00-\ufb06\ufffd\u00ad]",
            r"\b[a-z]*[a-z][015|][a-z]{2,}\b|\b[01][a-z]{3,}\b|\d[OolI]\d",  # OCR's lookalikes
            r"(?:\b[^\W\d_] ){4}[^\W\d_]\b",  # s p a c e d
            r"[a-z]{2} [,;.](?: (?!\.)|$)|[a-z]{3}[.,;][A-Z][a-z]+ ",
            r"[a-z]{3},?\n[a-z]",  # wrapped by hand
            r"\b(?P<twice>the|of|to|and|a|in) (?P=twice)\b",
            MOJIBAKE.pattern,
            LOOSE_ACCENT.pattern,
        ]
    )
)
_NUMBERED_TITLE = re.compile(r"\d{1,2}(\.\d{1,2})*\.? [A-Z][^.]{2,70}[^\W\d]")


def is_rough(passage: Passage, structure: Structure, lexicon: Lexicon) -> bool:
    prose, text = passage.prose, passage.open_text
    if (prose.page and prose.page.ocr) or _SIGNS.search(text) or _is_misspaced(text, lexicon):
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


def _is_misspaced(text: str, lexicon: Lexicon) -> bool:
    """A stranger to the document that makes a word with its neighbour, or is two words."""
    for match in WORD.finditer(text):
        word = match[0]
        if not word.islower() or lexicon.count(word) > 1 or rank(word) < UNLISTED:
            continue
        before = re.search(r"([^\W\d_]+) $", text[max(match.start() - 20, 0) : match.start()])
        after = re.match(r" ([^\W\d_]+)", text[match.end() : match.end() + 20])
        joined = [before and before[1] + word, after and word + after[1]]
        if any(each and lexicon.is_known(each) for each in joined):
            return True
        cuts = range(2, min(len(word) - 2, 20))
        if any(min(lexicon.count(word[:at]), lexicon.count(word[at:])) > 20 for at in cuts):
            return True
    return False
