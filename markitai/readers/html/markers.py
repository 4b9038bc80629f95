"""What class names, inline styles and list types say about structure."""

import re
from functools import lru_cache

from markitai.document import BOLD, ITALIC, STRIKE

_CALLOUT = re.compile(
    r"(?:^|\s)(?:admonition|theme-admonition|markdown-alert|callout|notecard)(?:\s|$)"
)
_CALLOUT_KIND = re.compile(r"\b(note|tip|hint|important|warning|caution|danger|attention|info)\b")
_ICON_FONT = re.compile(r"material-(?:icons|symbols)|\bmw-editsection\b")
_TEXT_STYLE = re.compile(
    r"(?<![\w-])(font-weight|font-style|text-decoration|white-space)[\w-]*\s*:\s*([^;]+)"
)
_ROMAN = list(
    zip(
        (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1),
        ("m", "cm", "d", "cd", "c", "xc", "l", "xl", "x", "ix", "v", "iv", "i"),
        strict=True,
    )
)


@lru_cache(maxsize=1024)
def callout_kind(classes: str) -> str:
    if not _CALLOUT.search(classes):
        return ""
    kind = _CALLOUT_KIND.search(classes)
    return kind[1] if kind else "note" if "admonition" in classes else ""


@lru_cache(maxsize=1024)
def is_icon(classes: str) -> bool:
    return _ICON_FONT.search(classes) is not None


@lru_cache(maxsize=1024)
def styled(declarations: str, style: int, keeps_lines: bool) -> tuple[int, bool]:
    """Apply a `style` attribute, which is how word processors and mail programs mark emphasis."""
    for name, value in _TEXT_STYLE.findall(declarations):
        if name == "font-weight":
            is_bold = value.startswith(("bold", "6", "7", "8", "9"))
            style = style | BOLD if is_bold else style & ~BOLD
        elif name == "font-style":
            style |= ITALIC if value.startswith("italic") else 0
        elif name == "text-decoration":
            style |= STRIKE if "line-through" in value else 0
        else:
            keeps_lines = value.startswith(("pre", "break-spaces"))
    return style, keeps_lines


def item_label(number: int, kind: str) -> str:
    """The marker of an item in an `ol` of this type."""
    label = ""
    if kind in "aA" and number > 0:
        while number:
            number, letter = divmod(number - 1, 26)
            label = chr(ord("a") + letter) + label
    elif kind in "iI" and 0 < number < 4000:
        for value, numeral in _ROMAN:
            count, number = divmod(number, value)
            label += numeral * count
    return f"{(label.upper() if kind.isupper() else label) or number}."
