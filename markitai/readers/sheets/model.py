"""A sheet as its reader hands it over. Rows and columns count from 0."""

import marshal
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import zip_longest
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from markitai.document import Block

HIDDEN_ROW, BOLD_ROW = 1, 2

# A row's index, the displayed text of its cells from column A on, and its flags.
type Line = tuple[int, list[str], int]

_WIDE_ROW, _CELL_BYTES, _PADDING_BYTES = 1024, 8, 256
_CELL_ADDRESS = re.compile(r"\$?([A-Za-z]{1,3})\$?([0-9]{1,7})")


class Area(NamedTuple):
    """A rectangle of cells, its last row and column included."""

    top: int
    left: int
    bottom: int
    right: int

    def holds(self, row: int, column: int) -> bool:
        return self.top <= row <= self.bottom and self.left <= column <= self.right


class Comment(NamedTuple):
    row: int
    column: int
    author: str
    text: str


class Chunk(NamedTuple):
    """Lines kept on disk, with what is needed to place them without reading them."""

    path: Path
    offset: int
    size: int
    first: int
    last: int
    has_gaps: bool
    has_hidden: bool
    cell_count: int
    columns: int  # see `column_mask`

    def lines(self) -> list[Line]:
        with self.path.open("rb") as spool:
            spool.seek(self.offset)
            lines: list[Line] = marshal.loads(spool.read(self.size))
        return lines


@dataclass(slots=True)
class Sheet:
    name: str
    number: int  # from 1, among all the sheets of the workbook
    lines: list[Line | Chunk] = field(default_factory=list)  # top to bottom; empty rows optional
    hidden: bool = False
    hidden_columns: set[int] = field(default_factory=set)
    merges: list[Area] = field(default_factory=list)
    tables: list[Area] = field(default_factory=list)  # those that the author declared
    links: dict[tuple[int, int], str] = field(default_factory=dict)  # by row and column
    comments: list[Comment] = field(default_factory=list)
    drawings: list[tuple[int, list[Block]]] = field(default_factory=list)  # with their top row
    margins: list[str] = field(default_factory=list)  # lines of the printed header and footer


def spool_lines(lines: list[Line], path: Path) -> Chunk:
    """Append some lines, none of them empty, to a scratch file."""
    rows = [cells for _, cells, _ in lines]
    first, last = lines[0][0], lines[-1][0]
    with path.open("ab") as spool:
        offset = spool.tell()
        size = spool.write(marshal.dumps(lines, 2))
    return Chunk(
        path,
        offset,
        size,
        first,
        last,
        has_gaps=last - first >= len(lines),
        has_hidden=any(flags & HIDDEN_ROW for flags in set(map(itemgetter(2), lines))),
        cell_count=sum(map(len, rows)),
        columns=_used_columns(rows),
    )


def unpacked_size(lines: list[Line]) -> int:
    """What lines count for against the limit on unpacking.

    One far-off cell in each row asks for billions of empty ones. They count for much more, so
    that such a sheet is refused before long.
    """
    rows = [cells for _, cells, _ in lines]
    wide = (cells for cells in rows if len(cells) > _WIDE_ROW)
    padding = sum(empty for cells in wide if (empty := cells.count("")) > 0.99 * len(cells))
    return _CELL_BYTES * sum(map(len, rows)) + _PADDING_BYTES * padding


def _used_columns(rows: list[list[str]]) -> int:
    full = next(filter(all, rows[:20]), [])
    is_widest = len(full) == max(map(len, rows))
    return column_mask(full if is_widest else map(any, zip_longest(*rows)))


def column_mask(cells: Iterable[object]) -> int:
    """Bit 8n is set if cell n is filled. A byte a column, so that no Python loop is needed."""
    return int.from_bytes(bytes(map(bool, cells)), "little")


def mask_columns(mask: int) -> list[int]:
    filled = mask.to_bytes((mask.bit_length() + 7) // 8, "little")
    return [column for column, used in enumerate(filled) if used]


def column_index(letters: str) -> int:
    index = 0
    for letter in letters.upper():
        index = index * 26 + ord(letter) - 64
    return index - 1


def column_letters(index: int) -> str:
    earlier, last = divmod(index, 26)
    return (column_letters(earlier - 1) if earlier else "") + chr(65 + last)


def parse_area(reference: str) -> Area | None:
    """From "B2" or "B2:D5"."""
    corners = _CELL_ADDRESS.findall(reference)[:2]
    if not corners:
        return None
    rows = [int(row) - 1 for _, row in corners]
    columns = [column_index(letters) for letters, _ in corners]
    return Area(min(rows), min(columns), max(rows), max(columns))
