"""The text of formulas, for cells that were saved without a result."""

import re

from markitai.readers.ooxml.xlsx.strings import decoded
from markitai.readers.sheets.model import column_index, column_letters

_FORMULA = re.compile(r"<f(\s[^>]*?)?(?:/>|>([^<]*)</f>)")
_GROUP = re.compile(r'\bsi="(\d+)"')
# Quoted text and sheet names are matched only to be passed over.
_REFERENCE = re.compile(r""""[^"]*"|'[^']*'|(?<![\w.])(\$?)([A-Z]{1,3})(\$?)(\d{1,7})(?![\w(!])""")
_LINK = re.compile(r'(?i)=HYPERLINK\(\s*"([^"]+)"\s*(?:[,;]\s*"([^"]*)"\s*\)$|[,;)])')


class Formulas:
    """A formula that was filled over a range is stored once, in its first cell."""

    def __init__(self) -> None:
        self._shared: dict[str, tuple[str, int, int]] = {}

    def text(self, markup: str, row: int, column: int) -> str:
        found = _FORMULA.search(markup)
        if not found:
            return ""
        formula = decoded(found[2] or "").removeprefix("=").replace("_xlfn.", "")
        if group := _GROUP.search(found[1] or ""):
            if formula:
                self._shared[group[1]] = formula, row, column
            elif group[1] in self._shared:
                formula, first_row, first_column = self._shared[group[1]]
                formula = _moved(formula, row - first_row, column - first_column)
        return f"={formula}" if formula else ""


def hyperlink(formula: str) -> tuple[str, str] | None:
    """The address of a HYPERLINK formula, and its label if that is plain text."""
    found = _LINK.match(formula)
    return (found[1], found[2] or "") if found and not found[1].startswith("#") else None


def _moved(formula: str, down: int, right: int) -> str:
    def move(found: re.Match[str]) -> str:
        fixed_column, letters, fixed_row, row = found.groups()
        if not letters:
            return found[0]
        letters = letters if fixed_column else column_letters(max(column_index(letters) + right, 0))
        return f"{fixed_column}{letters}{fixed_row}{row if fixed_row else int(row) + down}"

    return _REFERENCE.sub(move, formula)
