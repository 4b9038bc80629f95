"""Rows that are alike, as in any long table, read a column at a time.

One pattern made for the table's columns takes only the values out of a block of rows, and each
column is then displayed in one go. Rows that differ are left for the cell-by-cell reader.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import repeat
from typing import NamedTuple

from markitai.readers.ooxml.xlsx.values import Shows

_VALUE = "<v>([^<]++)</v>"
_CONTENTS = {
    "value": _VALUE,
    "text": '<is><t(?: xml:space="preserve")?>([^<]++)</t></is>',
    # Not the first cell of a shared formula, which later ones may need.
    "formula": f"(?:<f>[^<]*+</f>|<f [^>]*/>)?{_VALUE}",
}
WIDEST = 256  # columns


class Column(NamedTuple):
    letters: str
    position: int
    markup: str  # the attributes of its cells
    content: str  # a key of `_CONTENTS`


class UniformRows(NamedTuple):
    numbers: list[str]
    markups: list[str]
    cells: Iterable[list[str]]


def content_kind(inside: str) -> str:
    return "text" if inside.startswith("<is>") else "formula" if inside else "value"


def split_uniform(block: str, columns: tuple[Column, ...]) -> tuple[list[str], str]:
    """The pieces to pass to `uniform_rows`, and the markup of the other rows."""
    pieces = _row_pattern(columns).split(block)
    return pieces, "".join(pieces[:: len(columns) + 3])


def uniform_rows(pieces: list[str], columns: tuple[Column, ...], shows: Shows) -> UniformRows:
    step = len(columns) + 3
    shown: list[Iterable[str]] = [repeat("")] * (columns[-1].position + 1)
    for offset, column in enumerate(columns, 3):
        shown[column.position] = shows.column(column.markup, pieces[offset::step])
    return UniformRows(pieces[1::step], pieces[2::step], map(list, zip(*shown, strict=False)))


@lru_cache(maxsize=64)
def _row_pattern(columns: tuple[Column, ...]) -> re.Pattern[str]:
    cells = "".join(
        f'(?:<c r="{letters}[0-9]++"(?:{re.escape(markup)}>{_CONTENTS[content]}</c>|[^>/]*+/>)|)'
        for letters, _, markup, content in columns
    )
    return re.compile(f'<row r="([0-9]{{1,9}})"([^>/]*+)>{cells}</row>')
