"""Words as search sees them: in the index, in a query and in a passage."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

# Scripts without spaces, or whose vowel marks \w does not match, are searched by letter pairs.
_PAIRED = (
    "\u0900-\u0963\u0966-\u0eff\u1000-\u109f\u1780-\u17d3\u3005\u3041-\u30fa\u30fc-\u30ff"
    "\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff"
)
_LETTER = rf"[^\W_{_PAIRED}]"
_TOKEN = re.compile(rf"([{_PAIRED}]+)|{_LETTER}+")
_ACCENTED = (
    "\xaa-\u036f\u0386-\u0390\u03ac-\u03b0\u03ca-\u03ce\u0451\u0591-\u05c7\u0622-\u0625\u0640"
    "\u064b-\u065f\u1e00-\u1fff\u2070-\u209f\u2f00-\u2fdf\uf900-\ufdff\ufe70-\uffef"
)
# The engine skips ahead to a plain class several times faster than to a repeated one.
_FOLDABLE = re.compile(f"[{_ACCENTED}][{_ACCENTED}]*")
_HUMPS = re.compile("[A-Z](?<=[a-z].)[A-Za-z0-9]++(?![\xaa-\u036f])")
_HUMP = re.compile("[A-Z]+[a-z0-9]*")
_NOT_SHOWN = re.compile(r"\]\((?:#|\.markitai/|assets/)[^)\s]{0,300}+\)")
_THOUSANDS = re.compile(r",(?<=\d,)(?=\d{3}(?!\d))")
_LEAD = re.compile(r"[a-z0-9]+[-./_:]$")
_TAIL = re.compile(r"\+\+|#")
_HIRAGANA = re.compile("[\u3041-\u309f]")
_ENGLISH_ENDING = re.compile(
    r"(?<=...)(?:(?<=[^aeiou])(?:ies|ied|y)|(?<![se])s|es|e|(?<=..[^e])ed|ings?)$|(?<=...i)x$"
    r"|(?<=.....)(?:at(?:ions?|e[sd]?|ing)|ions?|ments?|ly|en|ers?|al)$"
    r"|(?<=....i)[sz](?:e[sd]?|ing|ations?)$"  # British or American
)
_GRAMMAR = 0.4  # the weight that is left for each hiragana in a pair
_MOST_TERMS = 40
_FILLERS = """
    a about am an and any are as at be been by can could did do does for from get had has have how
    i if in into is it its many may me much must my of on or our s should so than that the their
    them there these they this those to us was we were what when where which who whom whose why
    will with would you your
    das dem den der die ein eine einen es gibt ich ist man mit und von wann warum welche welcher
    wer wie wo zu
    comment de des du est et la le les pour que quel quelle qui un une como cual el en los las por
    в где и как какой когда на с что
"""
_STOP_WORDS = frozenset(_FILLERS.split())


class Term(NamedTuple):
    stem: str
    is_prefix: bool
    weight: float
    word: str  # as the query has it
    pattern: re.Pattern[str]  # finds it in folded text
    lead: str = ""  # what the query joins to its front, as "a-" in "A-17"
    tail: str = ""  # and to its end, as in "C++"

    def is_as_asked(self, folded: str, start: int) -> bool:
        whole = self.word + self.tail
        return folded.startswith(whole, start) and folded.endswith(self.lead, 0, start)

    @property
    def expression(self) -> str:
        """For FTS5. A stem has only letters and digits, so it stays text."""
        if self.is_prefix:
            return f'"{self.stem}"*'
        return f'"{self.stem}" OR "{self.stem}s"' if _takes_plural(self.stem) else f'"{self.stem}"'


def fold(text: str) -> str:
    """Without case, accents and thousands separators."""
    text = _THOUSANDS.sub("", text).casefold()
    return text if text.isascii() else _FOLDABLE.sub(lambda match: _unaccented(match[0]), text)


def visible(markdown: str) -> str:
    """Folded, and without the targets of inner links."""
    return fold(_NOT_SHOWN.sub("]", markdown))


def searchable(markdown: str) -> str:
    """As `visible`, with the later words of a camelCase name repeated after it."""
    text = _NOT_SHOWN.sub("]", markdown)
    return fold(_HUMPS.sub(lambda match: " ".join([match[0], *_HUMP.findall(match[0])]), text))


@lru_cache(maxsize=4096)
def _unaccented(letters: str) -> str:
    apart = unicodedata.normalize("NFKD", letters).casefold()
    bare = re.sub("[\xad\u0300-\u036f\u0591-\u05c7\u0640\u064b-\u065f]", "", apart)
    return unicodedata.normalize("NFC", bare)


def index_text(markdown: str) -> str:
    """What FTS5's ASCII tokeniser should be given."""
    text = searchable(markdown)
    if text.isascii():
        return text
    text = re.sub(rf"[^\x00-\x7f\w{_PAIRED}]", " ", text)
    # A run's last letter stands alone too, so that a search for one letter finds it by prefix.
    return re.sub(rf"[{_PAIRED}]+", lambda run: f" {' '.join(_pairs(run[0]))} {run[0][-1]} ", text)


def query_terms(query: str) -> list[Term]:
    tokens = list(_TOKEN.finditer(fold(query)))
    capitals = {word.casefold() for word in re.findall(r"\b[A-Z]{2,}\b", query)}
    stop_words = _STOP_WORDS if query.isupper() else _STOP_WORDS - capitals
    terms: dict[str, Term] = {}
    for token in [token for token in tokens if token[0] not in stop_words] or tokens:
        for term in _paired_terms(token[0]) if token[1] else [_word_term(token[0])]:
            lead = _LEAD.search(token.string, max(token.start() - 20, 0), token.start())
            tail = _TAIL.match(token.string, token.end())
            joined = term._replace(lead=lead[0] if lead else "", tail=tail[0] if tail else "")
            terms.setdefault(term.stem, joined)
    telling = [term for term in terms.values() if term.weight > _GRAMMAR**2]
    return (telling if len(telling) > 2 else list(terms.values()))[:_MOST_TERMS]


def certain_words(literal: str) -> str:
    """An FTS5 expression that any text with this literal meets. Its first word may be an end."""
    words = [
        f'"{word}"*'
        for token in _TOKEN.finditer(visible(literal))
        if token[1] or (token.start() and not token[0][0].isdecimal())
        for word in (_pairs(token[0]) if token[1] else [token[0]])
    ]
    return " AND ".join(words[:_MOST_TERMS])


def _pairs(run: str) -> list[str]:
    return list(map(str.__add__, run, run[1:], strict=False))


def _paired_terms(run: str) -> list[Term]:
    return [
        Term(pair, len(pair) == 1, _GRAMMAR ** len(_HIRAGANA.findall(pair)), pair, re.compile(pair))
        for pair in _pairs(run) or [run]
    ]


def _word_term(word: str) -> Term:
    stem = _stem(word) if word.isalpha() else word
    is_prefix = word.isalpha() and len(stem) > 3
    if not is_prefix and stem not in (word, word.removesuffix("s")):
        stem, is_prefix = word[:4], True  # three letters start too many other words
    ending = "" if is_prefix else rf"{'s?' * _takes_plural(stem)}(?!{_EDGE})"
    # The stem comes first because the regex engine finds a literal start fastest.
    return Term(stem, is_prefix, 1, word, re.compile(rf"{stem}(?<!{_EDGE}{stem}){ending}"))


# Like _LETTER, but a class with few members: the wide one takes milliseconds to compile.
_EDGE = "[0-9a-z\xdf-\xf6\xf8-\u02af\u0370-\u0559\u0561-\u0587\u05d0-\u05ea\u0620-\u0669]"


def _takes_plural(stem: str) -> bool:
    return len(stem) == 3 and stem.isalpha()


def _stem(word: str) -> str:
    """A start that the word's other forms share. It is searched as a prefix."""
    if not word.isascii():
        return word[: max(4, len(word) - 2)] if len(word) > 4 else word
    stem = _ENGLISH_ENDING.sub("", word, count=1)
    doubled = len(stem) > 4 and stem[-1] == stem[-2] and word.endswith(("ed", "ing"))
    return stem[:-1] if doubled else stem
