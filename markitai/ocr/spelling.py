"""Settle close calls between characters by their company, with no dictionary."""

import re
import unicodedata
from collections.abc import Callable

from markitai.ocr.recognize import Transcript

_WORD = re.compile(r"[^\W_]{3,}")
# Codes and units mix letters with digits at their ends, so only these mixtures are suspect.
_LETTER_IN_NUMBER = re.compile(
    r"(?<=\d)[oOlIS](?=\d)|(?<![a-np-zA-Z])o(?=o*\d)|(?<=\d)o(?=o*(?:th|s)?\b)"
)
_DIGIT_IN_WORD = re.compile(r"(?<=[a-zA-Z])[015](?=[a-zA-Z]{2})|\b0(?=[a-zA-Z]{3})")
# Without serifs, I and l are the same stroke, and the recogniser leans to l. "Cl" is chlorine.
_L_IN_CAPITALS = re.compile(r"(?<=\b[A-Z][ABD-Z])l(?=[A-Z]*s?\b)|(?<=[A-Z]{2}[ABD-Z])l(?=[A-Z]*\b)")
_L_IN_AI = re.compile(r"(?<=\bA)l\b(?![ -][A-Z][a-z])|(?<=[a-z]{2}A)l\b")  # but not Al Jazeera
_ENGLISH = re.compile(r"\b(?:[Tt]he|and|of|is|for|with)\b")  # "Al" opens Spanish sentences
_METALS = re.compile(r"\b(?:Fe|Cu|Mg|Zn|Ti|Si|Ni|[Aa]lloys?|[Aa]lumini?um)\b")
_RARE = 0.012  # of a page's letters; French and Spanish have two or three times as many accents


def respell(transcripts: list[Transcript]) -> list[Transcript]:
    """Takes a whole page, which shows whether its language has accents."""
    letters = [each for line in transcripts for each in line.characters if each.isalpha()]
    is_plain = sum(not letter.isascii() for letter in letters) < _RARE * len(letters)
    lines = [line._replace(characters=_respelled(line, is_plain)) for line in transcripts]
    _restore_capital_i(lines)
    return lines


def _restore_capital_i(lines: list[Transcript]) -> None:
    """One close call on a page shows that its typeface does not tell the two letters apart."""
    if not any("I" in rivals and "l" in rivals for line in lines for rivals in line.rivals):
        return
    texts = ["".join(character[0] for character in line.characters) for line in lines]
    page = " ".join(texts)
    means_ai = _ENGLISH.search(page) and not _METALS.search(page)
    for pattern in (_L_IN_CAPITALS, _L_IN_AI) if means_ai else (_L_IN_CAPITALS,):
        for line, text in zip(lines, texts, strict=True):
            for slip in pattern.finditer(text):
                line.characters[slip.start()] = "I"


def _respelled(line: Transcript, is_plain: bool) -> list[str]:
    characters = list(line.characters)

    def prefer(index: int, fits: Callable[[str], bool]) -> None:
        if not fits(characters[index]):
            characters[index] = next(filter(fits, line.rivals[index]), characters[index])

    if is_plain:  # a speck, or the tail of a letter in the line above, looks like an accent
        for index, character in enumerate(characters):
            if unicodedata.name(character[0], "").startswith("LATIN"):
                prefer(index, str.isascii)
    text = "".join(character[0] for character in characters)
    for slip in _LETTER_IN_NUMBER.finditer(text):
        prefer(slip.start(), str.isdigit)
    for slip in _DIGIT_IN_WORD.finditer(text):
        prefer(slip.start(), str.isalpha)
    for word in _WORD.finditer(text):
        for fits in str.islower, str.isupper:
            tail = characters[word.start() + 1 : word.end()]
            if len(tail) > 2 and sum(map(fits, tail)) >= 0.6 * len(tail):
                for index in range(word.start() + 1, word.end()):
                    if characters[index].swapcase() in line.rivals[index]:
                        prefer(index, fits)
    return characters
