"""A sheet's rows as displayed text, in memory or, past a size, on disk."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from markitai.readers.ooxml.names import TRUE
from markitai.readers.ooxml.xlsx.formulas import Formulas, hyperlink
from markitai.readers.ooxml.xlsx.scanning import Irregular
from markitai.readers.ooxml.xlsx.strings import rich_text
from markitai.readers.ooxml.xlsx.values import Shows, plain_attributes
from markitai.readers.sheets.model import (
    BOLD_ROW,
    HIDDEN_ROW,
    Area,
    Chunk,
    Line,
    column_index,
    spool_lines,
)

_ROW = re.compile(r'<row(?: r="([0-9]{1,9})")?([^>]*)>')
# A cell's column, other attributes, and then its value or else all that is inside it.
_CELL = re.compile(
    r'<c(?: r="([A-Z]{1,3})[0-9]+")?([^>]*+)>'
    r"(?:<v>([^<]++)</v></c>|(?<=/>)|((?:[^<]++|<(?!/?c[ >]))*+)</c>)"
)
_INLINE_STRING = re.compile(r'<is><t(?: xml:space="preserve")?>([^<]+)</t></is>').fullmatch
_VALUE = re.compile(r"<v(?:\s[^>]*)?>([^<]+)</v>").search
_WIDEST = 16_384
_CELLS_PER_CHUNK = 100_000
_MOST_LINKS = 200_000


class _Columns(dict[str, int]):
    def __missing__(self, letters: str) -> int:
        index = self[letters] = min(column_index(letters), _WIDEST)
        return index


class _RowFlags(dict[str, int]):
    def __missing__(self, markup: str) -> int:
        attributes = plain_attributes(markup)
        if "r" in attributes:
            raise Irregular
        if len(self) > 10_000:
            self.clear()
        is_hidden = attributes.get("hidden") in TRUE or attributes.get("ht") == "0"
        flags = self[markup] = HIDDEN_ROW if is_hidden else 0
        return flags


@dataclass(slots=True)
class Cells:
    lines: list[Line | Chunk] = field(default_factory=list)
    links: dict[tuple[int, int], str] = field(default_factory=dict)
    unseen: Area | None = None  # around the cells that were left out for their colour or size
    blanked: bool = False
    has_bare_formulas: bool = False


class CellReader:
    def __init__(
        self, shows: Shows, new_spool: Callable[[], Path], spooled: bool, restyled: list[Area]
    ) -> None:
        """Cells in `restyled` areas may look otherwise than their style says, so they are kept."""
        self._shows, self._new_spool, self._restyled = shows, new_spool, restyled
        self._spool = new_spool() if spooled else None
        self._columns, self._row_flags, self._formulas = _Columns(), _RowFlags(), Formulas()
        self._found = Cells()
        self._row = -1

    def read(self, blocks: Iterator[str], *, numbered: bool = False) -> Cells:
        """With `numbered`, blocks are missing between these, so rows must say where they are."""
        for block in blocks:
            pieces = _ROW.split(block)
            if numbered and not all(pieces[1::3]):
                raise Irregular
            self._read_rows(pieces)
        self._found.blanked = self._shows.blanked
        return self._found

    def _read_rows(self, pieces: list[str]) -> None:
        shows, columns, row_flags = self._shows, self._columns, self._row_flags
        bold, invisible, cells_in = shows.bold, shows.invisible, _CELL.findall
        lines: list[Line] = []
        row, size = self._row, 0
        if pieces[0].strip():
            raise Irregular
        for number, row_markup, content in zip(
            pieces[1::3], pieces[2::3], pieces[3::3], strict=True
        ):
            row = int(number) - 1 if number else row + 1
            flags = row_flags[row_markup]
            found = cells_in(content)
            if len(found) != content.count("<c") and len(found) != len(
                re.findall(r"<c\b", content)
            ):
                raise Irregular
            cells: list[str] = []
            column, last_markup = -1, ""
            for letters, markup, value, inside in found:
                column = columns[letters] if letters else column + 1
                if value:
                    text = shows[markup](value)
                elif inside:
                    text = self._complex_cell(markup, inside, row, column)
                else:
                    continue
                if not text or (markup in invisible and self._is_unseen(row, column)):
                    continue
                last_markup = markup
                if column == len(cells):
                    cells.append(text)
                else:
                    cells += [""] * (column + 1 - len(cells))
                    cells[column] = text
            if cells:
                lines.append((row, cells, flags | BOLD_ROW if last_markup in bold else flags))
                size += len(cells)
                if size > _CELLS_PER_CHUNK:
                    # A few cells far to the right make long rows out of a small part.
                    self._spool = self._spool or self._new_spool()
                    self._keep(lines)
                    lines, size = [], 0
        self._keep(lines)
        self._row = row

    def _keep(self, lines: list[Line]) -> None:
        if self._spool and lines:
            self._found.lines.append(spool_lines(lines, self._spool))
        else:
            self._found.lines += lines

    def _complex_cell(self, markup: str, inside: str, row: int, column: int) -> str:
        show = self._shows[markup]
        if plain := _INLINE_STRING(inside):
            return show(plain[1])
        if "<is>" in inside:
            return show(rich_text(inside).replace("&", "&amp;").replace("_x", "_x005F_x"))
        value = _VALUE(inside)
        if value and "ref=" not in inside and "HYPERLINK" not in inside:
            return show(value[1])
        formula = self._formulas.text(inside, row, column)
        link = hyperlink(formula)
        if link and len(self._found.links) < _MOST_LINKS:
            self._found.links[row, column] = link[0]
        if value:
            return show(value[1])
        if link and link[1]:
            return link[1]
        if not formula or ('t="str"' in markup and "<v" in inside):  # its result is empty text
            return ""
        self._found.has_bare_formulas = True
        return formula

    def _is_unseen(self, row: int, column: int) -> bool:
        if any(area.holds(row, column) for area in self._restyled):
            return False
        top, left, bottom, right = self._found.unseen or (row, column, row, column)
        self._found.unseen = Area(
            min(top, row), min(left, column), max(bottom, row), max(right, column)
        )
        return True
