"""How much a reply may hold, and the cursors that lead on."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from markitai.errors import MarkitaiError
from markitai.writers.tokens import estimate_tokens

type Reply = dict[str, Any]

REPLY_TOKENS = 8000
SEARCH_CHARS = 5000
_TOKENS_AROUND = 250  # a reply's own fields
_CHARS_AROUND = 60  # its cursor and the name of its list


class Budget(NamedTuple):
    max_chars: int | None = None  # None counts tokens

    @property
    def most_chars(self) -> int:
        return self.max_chars or REPLY_TOKENS * 4

    def share(self, text: str) -> float:
        """1 is the whole budget."""
        if self.max_chars:
            return len(text) / self.max_chars
        # In a table, each border and most numbers are tokens of their own.
        tokens = estimate_tokens(text) + (text.count("|") + text.count("\n")) // 2
        return tokens / (REPLY_TOKENS - _TOKENS_AROUND)

    def fitting(self, text: str, share: float = 1) -> int:
        """How many characters from the start of the text fit in a share of the budget."""
        size = len(text)
        while size > 1 and (taken := self.share(text[:size])) > share:
            size = min(size - 1, int(size * share / taken))
        return max(size, 1)

    def take(self, items: Iterable[Any], beside: Reply) -> tuple[list[Any], bool]:
        """The first items that fit in a reply, at least one; and whether more follow."""
        taken: list[Any] = []
        used = self.share(as_json(beside) + " " * _CHARS_AROUND)
        for item in items:
            used += self.share(as_json(item) + ",")
            if taken and used > 1:
                return taken, True
            taken.append(item)
        return taken, False


def as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def cursor_for(length: int, *numbers: int) -> str:
    """`length` is the document's: if it changes, the numbers no longer mean the same."""
    return ".".join(map(str, (length, *numbers)))


def read_cursor(cursor: str, length: int, count: int | None = None) -> list[int]:
    """The numbers in a cursor: `count` of them, or pairs."""
    first, *parts = cursor.split(".")
    shaped = len(parts) == count if count else parts and len(parts) % 2 == 0
    hint = "Pass the next_cursor of an earlier reply, or none to start again."
    if not (shaped and all(part.isdecimal() and len(part) < 12 for part in (first, *parts))):
        raise MarkitaiError("INVALID_ARGUMENT", "The cursor is not one of this tool's.", hint)
    if int(first) != length:
        message = "The cursor is of another document or query, or the document has changed."
        raise MarkitaiError("INVALID_ARGUMENT", message, hint)
    return list(map(int, parts))
