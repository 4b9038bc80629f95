"""Unseen text that print production leaves behind. It is left out too, but raises no alarm."""

import re

# Three plain words in a row, or as much in a script without spaces, could be an instruction.
_PHRASE = re.compile(r"(?<!\S)(?:[^\W\d_]+[,;:.!]? +){2}[^\W\d_]+(?![^\s,;:.!])|[\u0e00-\ud7ff]{8}")
_TIME = re.compile(r"\b\d\d?[:.]\d\d\b")
_FILE_NAME = re.compile(r"\w\.[A-Za-z]\w{1,3}\b")
_LONGEST_TAIL = 60
_LONGEST_SLUG = 250


def is_harmless(tails: list[str], lines: list[str]) -> bool:
    """`tails` were cut from visible lines. A printer's slug names a file and when it was set."""
    slug = "\n".join(lines)
    if lines and not (len(slug) < _LONGEST_SLUG and _TIME.search(slug) and _FILE_NAME.search(slug)):
        return False
    return not _PHRASE.search(slug) and not any(
        len(tail) > _LONGEST_TAIL or _PHRASE.search(tail) for tail in tails
    )
