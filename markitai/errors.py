"""Failures and warnings, each with a stable code.

A hint names options as an MCP caller writes them, in backticks: "Pass `ocr: true`." or
"Pass `password: ...`." `respell` turns those into flags or keyword arguments for other callers.
"""

import re
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

type ErrorCode = Literal[
    "INVALID_ARGUMENT",
    "NOT_FOUND",
    "NOT_ALLOWED",
    "UNSUPPORTED_FORMAT",
    "DAMAGED",
    "PASSWORD_REQUIRED",
    "NEEDS_OCR",
    "NETWORK_ERROR",
    "HTTP_ERROR",
    "AUTH_FAILED",
    "NO_MODEL",
    "LLM_FAILED",
    "MISSING_COMPONENT",
    "LIMIT_EXCEEDED",
    "TIMEOUT",
    "WRITE_FAILED",
    "CONVERSION_FAILED",
]
type Caller = Literal["mcp", "cli", "python"]

_PLACES_SHOWN = 20


class MarkitaiError(Exception):
    """No useful result was possible. `message` names the cause and `hint` the next step."""

    def __init__(self, code: ErrorCode, message: str, hint: str) -> None:
        super().__init__(code, message, hint)
        self.code = code
        self.message = message
        self.hint = hint
        self.usage: Any = None  # a `result.Usage`, when a model was paid before the failure

    def __str__(self) -> str:
        return f"{self.message} {self.hint}"

    def for_caller(self, caller: Caller) -> MarkitaiError:
        error = MarkitaiError(self.code, self.message, respell(self.hint, caller))
        error.usage = self.usage
        return error


class NeedsBrowser(Exception):
    """A fetched page builds its content with scripts, so the pipeline should render it."""


def damaged(name: str, reason: str) -> MarkitaiError:
    return MarkitaiError(
        "DAMAGED",
        f"{name} is damaged: {reason}.",
        "Get a fresh copy, or open it in the program that made it and save it again.",
    )


def limit_exceeded(what: str, limit: str, value: float) -> MarkitaiError:
    """`what` is a clause such as "a.zip unpacks to too much"; `limit` is a field of `Limits`."""
    return MarkitaiError(
        "LIMIT_EXCEEDED",
        f"{what} (limits.{limit} is {value:,}).",
        f"If you trust the input, raise limits.{limit} in the configuration.",
    )


class Notice(NamedTuple):
    """A warning. Those that differ only in `places` are shown as one."""

    code: str  # lower case, such as "hidden_text"
    message: str  # one sentence with no full stop; never quotes hidden text
    places: tuple[int | str, ...] = ()  # page numbers, or names such as "sheet Budget"
    hint: str = ""

    def text(self, caller: Caller = "mcp") -> str:
        where = f" ({_describe(self.places)})" if self.places else ""
        return f"{self.message}{where}. {respell(self.hint, caller)}".rstrip()


def merge_notices(notices: Iterable[Notice]) -> list[Notice]:
    places: dict[Notice, dict[int | str, None]] = {}
    for notice in notices:
        places.setdefault(notice._replace(places=()), {}).update(dict.fromkeys(notice.places))
    return [notice._replace(places=tuple(found)) for notice, found in places.items()]


def _describe(places: tuple[int | str, ...]) -> str:
    pages = sorted(place for place in places if isinstance(place, int))
    ranges: list[list[int]] = []
    for page in pages:
        if ranges and ranges[-1][1] == page - 1:
            ranges[-1][1] = page
        else:
            ranges.append([page, page])
    parts = [str(first) if first == last else f"{first}-{last}" for first, last in ranges]
    if parts:
        parts[0] = f"page{'s' if len(pages) > 1 else ''} {parts[0]}"
    parts += [place for place in places if isinstance(place, str)]
    more = f" and {len(parts) - _PLACES_SHOWN} more" if len(parts) > _PLACES_SHOWN else ""
    return ", ".join(parts[:_PLACES_SHOWN]) + more


def respell(hint: str, caller: Caller) -> str:
    def option(match: re.Match[str]) -> str:
        name, value = match.groups()
        if caller == "python":
            return f"`{name}={value.title() if value in ('true', 'false') else value}`"
        flag = "output" if name == "output_dir" else name.replace("_", "-")
        return {"true": f"`--{flag}`", "false": f"`--no-{flag}`"}.get(value, f"`--{flag} {value}`")

    if caller == "mcp" or not hint:
        return hint
    # A sentence about an MCP tool is of no use to other callers.
    hint = re.sub(r"\s*Over MCP, .*?\.(?= |$)", "", hint)
    return re.sub(r"`([a-z_]+): ([^`]+)`", option, hint)


def nearest(word: str, known: Iterable[str]) -> str:
    """A sentence that suggests the closest known name, or nothing."""
    from difflib import get_close_matches

    matches = get_close_matches(word, list(known), n=1, cutoff=0.6)
    return f"Did you mean {matches[0]}?" if matches else ""
