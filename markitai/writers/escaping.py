"""Keep text from being read as Markdown, with as few backslashes as its context allows."""

import re

# Control characters mean nothing in text, and the writer uses NUL to track page starts.
CONTROLS = bytes([*range(9), *range(11, 32), 127])
_SUSPECTS = CONTROLS + b"\\`*_[]<&~$"
# Patterns are compiled on first use, which many small documents never come to.
_MARKUP = r"""(?x) [`$] | \*+ | _+ | ~+
    | \\(?=[!-/:-@\[-`{-~]|\s*\Z|[ \t]*\n)
    | \[(?=[\^\[]) | \][(:]
    | <(?=[A-Za-z/!?]|[^\s<>@]{0,64}@|\Z)
    | &(?=\#?\w{1,32};)"""
_BLOCK_START = r"""(?xm) ^(?: \d{1,9}(?=[.)](?:[ \t]|$))
    | (?= \#{1,6}(?:[ \t]|$) | > | [-+*](?:[ \t]|$) | ~~~
        | (?:[-|:][-|: \t]*|=+[ \t]*|_[_ \t]*|\*[* \t]*)$
        | \[(?:[ xX]|![a-zA-Z-]+)\](?![(]) ))"""
_UNSAFE_IN_URL = r"""[\x00-\x20\x7f()<>\\`|"]|&(?=#?\w{1,32};)"""
_SUSPECTS_IN_URL = bytes(range(33)) + b'\x7f()<>\\`|"&'
_BLOCK_START_CHARACTERS = frozenset("0123456789#>-+*=_|:~[")
_SAFE_SCHEME = r"(?i)(?!\s*(?:javascript|vbscript|data|livescript|blob):)"


def count_of(characters: bytes, text: str) -> int:
    """How often these ASCII characters occur. Three times as fast as a regular expression."""
    data = text.encode("utf-8", "ignore")
    return len(data) - len(data.translate(None, characters))


def without_controls(text: str) -> str:
    if not count_of(CONTROLS, text):
        return text
    return re.sub(r"[\x00-\x08\x0e-\x1f\x7f]", "", re.sub(r"\r\n|[\r\v\f]", "\n", text))


def escape(text: str, *, alone: bool = False, near_math: bool = False) -> str:
    """`alone` says that no other text or markup shares the paragraph or cell."""
    if not count_of(_SUSPECTS, text):
        return text
    text = without_controls(text)
    # These only act in pairs.
    unpaired = [mark for mark in "`*_~$" if text.count(mark) == 1] if alone else ()
    first, last = len(text) - len(text.lstrip()), len(text.rstrip())

    def protect(match: re.Match[str]) -> str:
        found = match[0]
        mark = found[0]
        if mark == "]":
            return "]\\" + found[1]
        if mark in unpaired:
            return found
        if mark in "*_~$":
            start, end = match.span()
            before, after = text[start - 1 : start], text[end : end + 1]
            if mark == "$":
                if after.isdecimal() and after.isascii() and not near_math:
                    return found  # a price cannot close a formula
            elif before == after == " ":
                if first < start and end < last:  # a delimiter may replace the outer spaces
                    return found
            elif mark == "_" and before.isalnum() and after.isalnum():
                return found
        return "\\" + "\\".join(found)

    escaped = re.sub(_MARKUP, protect, text)
    if len(escaped) != len(text) and ("://" in text or "www." in text):
        escaped = re.sub(r"(?a)\S+", lambda m: unlink(m[0]) if "\\" in m[0] else m[0], escaped)
    return escaped


def escape_for_obsidian(text: str, *, alone: bool = False, near_math: bool = False) -> str:
    """Obsidian also has #tags, %%comments%%, ==highlights== and ^block ids."""
    escaped = escape(text, alone=alone, near_math=near_math)
    return re.sub(r"(?<!\S)(?=#\d*[^\s\d#]|\^[\w-]+$)|(?<=%)(?=%)|(?<==)(?==)", r"\\", escaped)


def unlink(word: str) -> str:
    """Stop GFM from linking a bare address, as it would take backslashes and markup into it."""
    return re.sub(r"(?<=[A-Za-z])://", r"\\://", word).replace("www.", "www\\.")


def escape_label(text: str, *, near_math: bool = False) -> str:
    """Text between a link's or a picture's brackets."""
    escaped = escape(text, near_math=near_math)
    if "[" in escaped or "]" in escaped:
        return re.sub(r"\\.|([\[\]])", lambda m: "\\" + m[1] if m[1] else m[0], escaped)
    return escaped


def escape_block_starts(markdown: str) -> str:
    """Protect lines of a finished paragraph that would open a list, heading, quote or the like."""
    if markdown[:1] in _BLOCK_START_CHARACTERS or "\n" in markdown:
        return re.sub(_BLOCK_START, lambda start: start[0] + "\\", markdown)
    return markdown


def code_span(text: str) -> str:
    text = without_controls(text).replace("\n", " ")
    fence = fence_for(text, 1)
    padding = " " if text[:1] == "`" or text[-1:] == "`" else ""
    return f"{fence}{padding}{text}{padding}{fence}"


def fence_for(text: str, shortest: int) -> str:
    longest = max(map(len, re.findall("`+", text))) if "`" in text else 0
    return "`" * max(shortest, longest + 1)


def formula(latex: str) -> str:
    """LaTeX on one line that can neither end its span early nor be read as HTML or a link."""
    latex = re.sub(r"(?<!\\)%.*\n", " ", without_controls(latex))
    latex = re.sub(r"\\.|[$`]", lambda m: m[0] if len(m[0]) > 1 else "\\" + m[0], latex)
    latex = re.sub(r"<(?=[A-Za-z/!?])|\](?=\()", r"\g<0> ", " ".join(latex.split()))
    return latex + "{}" if latex.endswith("\\") else latex


def destination(url: str) -> str | None:
    """A link target that ends where it should, or None if following it would run a script."""
    if url[:8] == "https://":
        if url.isascii() and not count_of(_SUSPECTS_IN_URL, url):
            return url
    elif not re.match(_SAFE_SCHEME, re.sub(r"[\x00-\x20]", "", url)):
        return None
    return re.sub(_UNSAFE_IN_URL, _encode_in_url, url.strip())


def _encode_in_url(match: re.Match[str]) -> str:
    return "&amp;" if match[0] == "&" else f"%{ord(match[0]):02X}"
