"""Whether one word is what OCR or a slip of the hand made of another."""

import re
from collections.abc import Iterator

from markitai.passes.llm.lexicon import DIGITS, UNLISTED, Lexicon, common_words, rank

# What was read, and what was printed.
_TYPICAL = [("rn", "m"), ("cl", "d"), ("vv", "w"), ("li", "h"), ("ii", "u"), ("c", "e")]
_TYPICAL += [("0", "o"), ("5", "s"), *((mark, letter) for mark in "1|!" for letter in "li")]
_POSSIBLE = [*_TYPICAL, ("m", "rn"), ("e", "c")]
_POSSIBLE += [(pair[at], pair[1 - at]) for pair in ("bh", "ft", "il", "nu") for at in (0, 1)]
_LETTER_IN_NUMBER = re.compile(r"(?<=[\d.,])(O+(?![a-z])|o+(?=\d)|[lI](?=[\dO]))|^[lI](?=\d{3}$)")
_DIGIT_AMID_LETTERS = re.compile(r"[A-Za-z]+(?:[015]{1,2}[a-z]+)+|[A-Z]{2,}(?:[015][A-Z]+)+")
LIGATURES = ("ffi", "ffl", "ff", "fi", "fl")
_LONG = 7  # letters; two real words this long hardly ever differ by a typical misreading


def is_misreading(wrong: str, right: str, lexicon: Lexicon, *, opens_sentence: bool) -> bool:
    if opens_sentence and wrong.islower() and right == wrong.capitalize() and len(wrong) > 2:
        return wrong.isalpha()
    if DIGITS.match(right.lstrip("-.")):
        return _LETTER_IN_NUMBER.sub(_as_digits, wrong) == right == right.lower()
    if not right.replace("'", "").isalpha() or wrong.lower() == right.lower():
        return False
    if "\ufffd" in wrong:
        pattern = re.escape(wrong).replace("\ufffd", "(?:f[fil]{1,2}|t[ti]|[^\0-\x7f]|')")
        return len(wrong) > 2 and bool(re.fullmatch(pattern, right))
    known = rank(right) < UNLISTED or lexicon.count(right) > 0
    if not wrong.replace("'", "").isalpha():
        return _is_word_with_marks(wrong, right, known) and _looks_like(wrong, right, _POSSIBLE)
    # A real word is never traded for another, however alike: "fail" and "fall". The list also
    # has a few slips as frequent as "teh", each far rarer than its word.
    is_real = rank(wrong) < min(UNLISTED, max(40_000, 15 * rank(right)))
    is_real |= wrong.startswith("un") and rank(wrong[2:]) < UNLISTED  # "untied"
    if is_real or lexicon.count(wrong) > max(lexicon.count(right), 2):
        return False
    is_ordinary = opens_sentence and common_words().get(right.lower(), UNLISTED) < 30_000
    is_name = right[0].isupper() and not is_ordinary
    if len(right) >= _LONG and (known or not is_name) and _looks_like(wrong, right, _TYPICAL):
        return True
    if is_name:
        is_established = lexicon.count(right) > lexicon.count(wrong)
        return is_established and _looks_like(wrong, right, _POSSIBLE)
    return known and (_looks_like(wrong, right, _POSSIBLE) or _is_slip(wrong, right))


def _is_word_with_marks(wrong: str, right: str, known: bool) -> bool:
    """A digit is taken for a letter only in a word: "5G", "t0" and "file5" mean what they say."""
    if not DIGITS.search(wrong):
        return len(wrong) > 2 and (known or wrong.islower())
    if _DIGIT_AMID_LETTERS.fullmatch(wrong):
        return len(wrong) > 4 or (len(wrong) > 3 and known)
    if common_words().get(right.lower(), UNLISTED) > 30_000:
        return False
    if re.fullmatch(r"[015][a-z01]{2,}[a-z]|0[fnr]|0[a-z]{2}", wrong):
        return not DIGITS.match(wrong, 1)
    stem = wrong[:-1]
    return len(stem) > 2 and stem.isalpha() and wrong[-1] in "01" and rank(stem) > 5 * rank(right)


def _as_digits(match: re.Match[str]) -> str:
    return "1" if match[0] in "lI" else "0" * len(match[0])


def _looks_like(wrong: str, right: str, confusions: list[tuple[str, str]], most: int = 3) -> bool:
    wrong, right = wrong.lower(), right.lower()
    if wrong == right or not most:
        return wrong == right
    same = _first_difference(wrong, right)
    return any(
        _looks_like(wrong[same + len(read) :], right[same + len(meant) :], confusions, most - 1)
        for read, meant in confusions
        if wrong.startswith(read, same) and right.startswith(meant, same)
    )


def _is_slip(wrong: str, right: str) -> bool:
    """Two letters swapped, a letter doubled or single, or a ligature lost."""
    for at in range(len(right)):
        head, tail = right[:at], right[at:]
        slips = [head + tail[0] + tail, head + tail[1:2] + tail[0] + tail[2:] if at else right]
        slips += [head + tail[1:]] if tail[0] == tail[1:2] else []
        lost = [each for each in LIGATURES if tail.startswith(each)]
        if wrong in slips or any(wrong == head + tail[len(each) :] for each in lost):
            return True
    return False


def other_readings(word: str) -> Iterator[str]:
    """What the word would be without one misreading or slip."""
    for at in range(len(word)):
        head, tail = word[:at], word[at:]
        yield from (
            head + to + tail[len(read) :] for read, to in _POSSIBLE if tail.startswith(read)
        )
        yield from (head + tail[1:2] + tail[0] + tail[2:], head + tail[1:], head + tail[0] + tail)
        yield from (head + ligature + tail for ligature in LIGATURES)


def differs_by_a_letter(wrong: str, right: str) -> bool:
    """One letter is another, or is missing or extra inside the word."""
    shorter, longer = sorted((wrong.lower(), right.lower()), key=len)
    at = _first_difference(shorter, longer)
    if len(shorter) == len(longer):
        return shorter[at + 1 :] == longer[at + 1 :]
    return at > 0 and shorter[at:] == longer[at + 1 :]


def _first_difference(one: str, other: str) -> int:
    return next((at for at, letter in enumerate(one) if letter != other[at : at + 1]), len(one))
