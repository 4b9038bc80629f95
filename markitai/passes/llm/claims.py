"""Checks on text that a model writes afresh: a description, tags, a page's transcription."""

import re
from collections import Counter
from collections.abc import Iterable

from markitai.passes.llm.lexicon import DIGITS, UNLISTED, WORD, Lexicon, common_words, rank
from markitai.passes.llm.misreadings import differs_by_a_letter, is_misreading
from markitai.passes.llm.repairs import NEGATIONS, normalize

_LINK = re.compile(r"(?i)://|\bwww\.|\]\(|\[\[|<\w+[^>]*>")
_FORMATS = frozenset(
    {"pdf", "csv", "html", "json", "xml", "ocr", "markdown", "excel", "powerpoint"}
)
_CJK = "\u2e80-\u9fff\uf900-\ufaff"
_WORD_OR_SIGN = re.compile(f"[{_CJK}]|[^\\W_{_CJK}]+")
_FIGURE = re.compile(r"(?:(?<![A-Za-z\d])-|(?<=\d-)-)?\d+(?:[.,]\d+)*")
_MOST_TAGS = 8
_FEWEST_WORDS = 5  # with fewer, OCR has read too little to check a transcription against


def is_supported(description: str, lexicon: Lexicon) -> bool:
    """It has no link, and no number or name that the document lacks."""
    if (
        len(description) > 600
        or _LINK.search(description)
        or not _has_numbers(description, lexicon)
    ):
        return False
    if lexicon.count("und") and lexicon.count("der"):
        return True  # German capitalises every noun
    names = re.findall(r"(?<=[^.!?:] )[A-ZÀ-Þ][^\W\d_]+", description)
    return all(
        lexicon.count(name)
        or lexicon.count(name.removesuffix("s"))
        or name.lower() in _FORMATS
        # Ordinary words are commoner in lower case; names are not.
        or common_words().get(name.lower(), UNLISTED) < common_words().get(name, UNLISTED)
        for name in names
    )


def clean_tags(tags: Iterable[str], lexicon: Lexicon) -> list[str]:
    kept = (tag for tag in tags if len(tag) <= 50 and not _LINK.search(tag))
    spelt = ("-".join(tag.lstrip("#").split()) for tag in kept if _has_numbers(tag, lexicon))
    return list(dict.fromkeys(filter(None, spelt)))[:_MOST_TAGS]


def _has_numbers(text: str, lexicon: Lexicon) -> bool:
    known = {number.replace(",", "") for number in lexicon.numbers}
    return all(number.replace(",", "") in known for number in DIGITS.findall(text))


def is_too_short_to_check(read: str) -> bool:
    return len(_WORD_OR_SIGN.findall(read)) < _FEWEST_WORDS


def agrees(read: str, transcribed: str) -> bool:
    """Whether a transcription says what OCR read, in any order, apart from OCR's own slips."""
    read, transcribed = normalize(read), normalize(transcribed)
    read_figures, figures = Counter(_FIGURE.findall(read)), Counter(_FIGURE.findall(transcribed))
    lost, added = _only_in(read, transcribed), _only_in(transcribed, read)
    for word in list(lost):
        if like := [other for other in added if _was_misread(word, other)]:
            added.remove(like[0])
            lost.remove(word)
            read_figures -= Counter(_FIGURE.findall(word))
            figures -= Counter(_FIGURE.findall(like[0]))
    if is_too_short_to_check(read):  # so anything may be added
        return not read_figures - figures and all(len(w) < 3 or rank(w) > UNLISTED for w in lost)
    if read_figures != figures or any(word.lower() in NEGATIONS for word in lost + added):
        return False
    # Specks and rules come out of OCR as a letter or two.
    lost, added = ([word for word in words if _matters(word)] for words in (lost, added))
    if added or any(rank(word) < UNLISTED or word.istitle() or len(word) > 4 for word in lost):
        return False
    return _keeps_company(read, transcribed)


def _was_misread(read: str, printed: str) -> bool:
    """The model has seen the page, so it is allowed more than in a repair of text alone."""
    lexicon = Lexicon([printed] if rank(printed) < UNLISTED else [])
    if is_misreading(read, printed, lexicon, opens_sentence=False):
        return True
    is_gibberish = read.isalpha() and not read.istitle() and rank(read) > UNLISTED
    return is_gibberish and rank(printed) < UNLISTED and differs_by_a_letter(read, printed)


def _keeps_company(read: str, transcribed: str) -> bool:
    """Passages may move, but each number, name and negation keeps its neighbours on one side."""
    old, new = _WORD_OR_SIGN.findall(read), _WORD_OR_SIGN.findall(transcribed)
    old_counts, new_counts = Counter(map(str.lower, old)), Counter(map(str.lower, new))
    old, new = (
        ["", "", *(w for w in words if old_counts[w.lower()] == new_counts[w.lower()]), "", ""]
        for words in (old, new)
    )

    def trio(words: list[str], at: int) -> str:
        return " ".join(words[at : at + 3]).lower()

    trios = {trio(old, at) for at in range(len(old))}
    return all(
        trio(new, at - 2) in trios or trio(new, at) in trios
        for at, word in enumerate(new)
        if word.isdigit() or word.istitle() or word in NEGATIONS
    )


def _matters(word: str) -> bool:
    return len(word) > 2 or not word.isascii()


def _only_in(text: str, other: str) -> list[str]:
    """The words that `other` has fewer of, however it spaces or hyphenates them."""
    text, other = (re.sub(r"(?<=[a-z])-\s*(?=[a-z])", "", each) for each in (text, other))
    words, others = _WORD_OR_SIGN.findall(text), _WORD_OR_SIGN.findall(other)
    surplus = Counter(map(str.lower, words)) - Counter(map(str.lower, others))
    # Words run together or apart show up as a surplus on both sides.
    spare = Counter(map(str.lower, others)) - Counter(map(str.lower, words))
    for first, second in ((words, spare), (others, surplus)):
        own = surplus if first is words else spare
        for at in range(len(first)):
            for count in range(2, 13):
                pieces = [word.lower() for word in first[at : at + count]]
                whole = "".join(pieces)
                if second[whole] > 0 and WORD.search(whole) and not Counter(pieces) - own:
                    second[whole] -= 1
                    own.subtract(pieces)
    spelling = {word.lower(): word for word in words}
    return [spelling[word] for word in surplus.elements()]
