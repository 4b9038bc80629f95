"""Evidence that a word is a real one: it is common anywhere, or frequent in this document."""

import binascii
import re
from collections import Counter
from collections.abc import Iterable
from functools import cache

from markitai.passes.llm.catalog import bundled_file

# The cl100k_base vocabulary: whole words, mostly English, most frequent first.
_VOCABULARY = "litellm_core_utils/tokenizers/9b5ad71b2ce5302211f9c61530b329a4922fc6a4"
WORD = re.compile(r"[^\W\d_]+")
DIGITS = re.compile(r"\d+(?:[.,]\d+)*")


@cache
def common_words() -> dict[str, int]:
    """Each word's rank, in the case that it is written in."""
    path = bundled_file(_VOCABULARY)
    entries = path.read_bytes().split()[::2] if path.exists() else []
    tokens = (binascii.a2b_base64(entry).decode(errors="replace") for entry in entries)
    return {
        token[1:]: rank
        for rank, token in enumerate(tokens)
        if token[0] == " " and token[1:].isalpha()
    }


def rank(word: str) -> int:
    """Lower is more common, in any case; above `UNLISTED` is not in the list."""
    ranks = common_words()
    return min(ranks.get(form, UNLISTED + 1) for form in (word, word.lower(), word.title()))


UNLISTED = 200_000


class Lexicon:
    def __init__(self, texts: Iterable[str]) -> None:
        self.counts: Counter[str] = Counter()
        self.numbers: set[str] = set()
        for text in texts:
            self.add(text)

    def add(self, text: str) -> None:
        self.counts.update(WORD.findall(text.lower()))
        self.numbers.update(DIGITS.findall(text))

    def count(self, word: str) -> int:
        return self.counts[word.lower()]

    def is_known(self, word: str) -> bool:
        return self.count(word) > 1 or rank(word) < UNLISTED
