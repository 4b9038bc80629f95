"""Decides whether a model's version of a text is a repair of it and nothing more.

The two are read side by side, and every difference must be one that conversion or OCR is known
to cause. Anything unexplained is refused, so a new kind of corruption needs no new rule.
"""

import html
import re
import string
import unicodedata
from contextlib import suppress

from markitai.passes.llm.lexicon import DIGITS, UNLISTED, Lexicon, common_words, rank
from markitai.passes.llm.misreadings import is_misreading

NEGATIONS = frozenset(
    """no not never none nor neither nothing nobody nowhere cannot without nicht nie kein keine
    keinen ohne non ne pas jamais sans nunca sin não sem niet geen не нет ни без""".split()  # noqa: SIM905
) | frozenset("不没沒无無非未")
_NEGATING_PREFIXES = frozenset({"a", "ab", "an", "dis", "il", "im", "in", "ir", "no", "not", "un"})
_NOT_WORDS = frozenset({"ab", "dis", "il", "im", "ir", "un"})
_NEW_SENSE_AFTER_RE = frozenset({"sign", "signed", "cover", "form", "lease", "sent", "serve"})
_STUTTERS = frozenset("a an and are as at be by for from in is of on the this to was with".split())  # noqa: SIM905

_LIGATURES = {ligature: unicodedata.normalize("NFKC", ligature) for ligature in "ﬀﬁﬂﬃﬄﬅﬆĳ…"}
_EQUIVALENTS = str.maketrans(
    _LIGATURES
    | {chr(ord(plain) + 0xFEE0): plain for plain in string.ascii_letters + string.digits}  # wide
    | dict.fromkeys("‘’‚", "'")
    | dict.fromkeys("“”„", '"')
    | dict.fromkeys("\u00ad‐‑–—−", "-")
    | dict.fromkeys("\u200b\u2060\ufeff", "")
)
# TeX draws an accent as a character of its own, before its letter.
_ACCENTS = dict(
    zip("¨´`ˆ˜ˇ˘˚¸˝", "\u0308\u0301\u0300\u0302\u0303\u030c\u0306\u030a\u0327\u030b", strict=True)
)
LOOSE_ACCENT = re.compile("([¨´ˆ˜ˇ˘˚¸˝]|(?<=[a-z])`(?=[aeiou])) ?([A-Za-zı])")
MOJIBAKE = re.compile("[ÂÃÄÅÎÏÐÑ][\x80-\xbfŒ-™]|â[\x80-\xbfŒ-™]{2}")
ENTITY = re.compile(r"&(?:amp|nbsp|quot|apos|[lr][sd]quo|[mn]dash|#39);")
# A word or number, with the sign and separators that give a number its value; or one symbol.
_TOKEN = re.compile(
    r"(?:(?<![\w.)%-])-?\.?(?=\d))?[^\W_]+(?:(?<=[\dO])[.,](?=\d)[^\W_]+|'[^\W\d_]+)*|\S"
)
_DOT_LEADER = re.compile(r"(?: ?[._·]){4,}")
_MOST_PIECES = 60


def normalize(text: str) -> str:
    """The same text without differences of encoding and typography."""

    def decode(match: re.Match[str]) -> str:
        for encoding in ("cp1252", "latin-1"):
            with suppress(UnicodeError):
                return match[0].encode(encoding).decode()
        return match[0]

    def compose(match: re.Match[str]) -> str:
        return match[2].replace("ı", "i") + _ACCENTS[match[1]]

    text = ENTITY.sub(lambda match: html.unescape(match[0]), text)
    text = LOOSE_ACCENT.sub(compose, MOJIBAKE.sub(decode, text)).replace("``", '"')
    text = text.replace("â€", '"')  # cp1252 has no character for the last byte of ”
    return unicodedata.normalize("NFC", text).translate(_EQUIVALENTS).replace("''", '"')


def is_repair(before: str, after: str, lexicon: Lexicon) -> bool:
    old, new = _tokens(before), _tokens(after)
    i = j = 0
    while i < len(old) or j < len(new):
        if i < len(old) and j < len(new) and old[i] == new[j]:
            i, j = i + 1, j + 1
            continue
        opens_sentence = not i or old[i - 1] in ".!?:"
        previous = old[i - 1] if i else ""
        rest, proposed = old[i : i + _MOST_PIECES], new[j : j + _MOST_PIECES]
        step = (
            _respaced(rest, proposed, lexicon)
            or _respelt(rest, proposed, lexicon, opens_sentence)
            or _tidied(previous, rest, proposed)
        )
        if not step:
            return False
        i, j = i + step[0], j + step[1]
    return True


def _tokens(text: str) -> list[str]:
    text = _DOT_LEADER.sub(" ", normalize(text))
    return _TOKEN.findall(re.sub(r"(?<=\w)---?(?![\d-])|---?(?= )", "-", text))


def _respaced(old: list[str], new: list[str], lexicon: Lexicon) -> tuple[int, int] | None:
    """How many tokens on each side hold the same letters, cut into words differently."""
    if not (old and new and old[0][0].isalnum() and new[0][0].isalnum()):
        return None
    i = j = 1
    left, right = old[0], new[0]
    while left != right:
        if right.startswith(left) and i < len(old):
            breaks_word = old[i] == "-" and left[-1].isalpha() and right[len(left)].isalpha()
            left += "" if breaks_word else old[i]
            i += 1
        elif left.startswith(right) and j < len(new):
            right += new[j]
            j += 1
        else:
            return None
    return (i, j) if _keeps_sense(old[:i], new[:j], lexicon) else None


def _keeps_sense(old: list[str], new: list[str], lexicon: Lexicon) -> bool:
    """Spacing alone tells "1 2" from "12", "not able" from "notable", "in valid" from "invalid"."""
    if _numbers(old) != _numbers(new):
        return False
    if "-" in old:
        at = old.index("-")
        head, tail = "".join(old[:at]), old[at + 1]
        is_two_names = tail.istitle() and head not in ("Mc", "Mac") and not lexicon.count(new[0])
        if min(len(head), len(tail)) < 2 or is_two_names:
            return False
        return head.lower() != "re" or tail not in _NEW_SENSE_AFTER_RE or lexicon.count(new[0]) > 0
    pieces, whole = (old, new) if len(old) > len(new) else (new, old)
    if whole[0].lower() in NEGATIONS:
        return whole[0].lower() != "nowhere" or pieces[0].lower() != "now"
    if len(whole) == 1 and whole is old and not _may_be_split(whole[0], pieces, lexicon):
        return False
    if whole is new and len(pieces) == 2 and all(len(p) > 1 and p.istitle() for p in pieces):
        return lexicon.count(whole[0]) > 0  # "Jo Ann"
    if len(whole) == 1 and len(pieces) == 2 and pieces[0].lower() in _NEGATING_PREFIXES:
        stem = pieces[1]
        if whole is new:
            is_fragment = len(stem) < 4 or rank(stem) > min(UNLISTED, 5 * rank(whole[0]))
            return is_fragment or pieces[0].lower() in _NOT_WORDS
        return rank(whole[0]) > UNLISTED and (len(stem) < 6 or rank(stem) < 4000)
    return True


def _may_be_split(word: str, pieces: list[str], lexicon: Lexicon) -> bool:
    """A word or a name in its own right was not two words run together."""
    if not word.isalpha():
        return True
    if rank(word) < 30_000 or (rank(word) < UNLISTED and max(map(rank, pieces)) > 5000):
        return False
    is_name = word.istitle() and common_words().get(pieces[0].lower(), UNLISTED) > 30_000
    return not is_name or lexicon.count(pieces[0]) > 0 or pieces[-1] in _STUTTERS


def _numbers(tokens: list[str]) -> list[str]:
    return [number for token in tokens for number in DIGITS.findall(token)]


def _respelt(
    old: list[str], new: list[str], lexicon: Lexicon, opens_sentence: bool
) -> tuple[int, int] | None:
    """One word in place of a misread one, which may have come in up to three pieces."""
    for count in range(1, min(len(old), 3) + 1) if new else ():
        pieces = old[:count]
        if count > 1 and (_numbers(pieces[-1:]) == pieces[-1:] or pieces[0].isdigit()):
            break
        if not all(piece[0].isalnum() or piece in "-|!\ufffd" for piece in pieces):
            break
        wrong = "".join(piece for piece in pieces if piece != "-")
        if count > 1 and pieces[-1] in "-!":
            continue
        if is_misreading(wrong, new[0], lexicon, opens_sentence=opens_sentence):
            return count, 1
    return None


def _tidied(previous: str, old: list[str], new: list[str]) -> tuple[int, int] | None:
    """Punctuation and stutter that carry no meaning."""
    gone, come = "".join(old[:1]), "".join(new[:1])
    follows = "".join(old[1:2])
    if gone and gone == previous and (gone in ",.;:" or gone in _STUTTERS):
        return 1, 0
    if gone == "\ufffd" and not (previous[-1:].isdigit() or follows[:1].isdigit()):
        return (1, 1) if come in ("'", '"', "-") else (1, 0)
    if come == "-" and previous.isalpha() and gone.isalpha() and new[1:2] == [gone]:
        return 0, 1
    if come == "." and not old and len(new) == 1 and previous.isalpha():
        return 0, 1
    return None
