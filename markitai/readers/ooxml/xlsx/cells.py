"""A sheet's rows as displayed text, in memory or, past a size, on disk."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from operator import itemgetter

from markitai.readers.ooxml.names import TRUE
from markitai.readers.ooxml.package import Package
from markitai.readers.ooxml.xlsx.formulas import Formulas, hyperlink
from markitai.readers.ooxml.xlsx.scanning import Irregular, scratch_file
from markitai.readers.ooxml.xlsx.strings import FAINT_RUN, rich_text
from markitai.readers.ooxml.xlsx.uniform import (
    WIDEST,
    Column,
    content_kind,
    split_uniform,
    uniform_rows,
)
from markitai.readers.ooxml.xlsx.values import Shows, plain_attributes
from markitai.readers.sheets.model import (
    BOLD_ROW,
    HIDDEN_ROW,
    Area,
    Chunk,
    Line,
    column_index,
    spool_lines,
    unpacked_size,
)

_ROW = re.compile(r'<row(?: r="([0-9]{1,9})")?([^>]*)>')
# A cell's column, other attributes, and then its value or else all that is inside it.
_CELL = re.compile(
    r'<c(?: r="([A-Z]{1,3})[0-9]+")?([^>]*+)>'
    r"(?:<v>([^<]++)</v></c>|(?<=/>)|((?:[^<]++|<(?!/?c[ >]))*+)</c>)"
)
_INLINE_STRING = re.compile(r'<is><t(?: xml:space="preserve")?>([^<]+)</t></is>').fullmatch
_VALUE = re.compile(r"<v(?:\s[^>]*)?>([^<]+)</v>").search
_FAR_RIGHT = re.compile('<c r="[A-Z]{3}').search
_WIDEST = 16_384
_CELLS_PER_CHUNK = 200_000  # more than a block of XML can hold
_WORTH_A_PATTERN = 100_000  # characters
_SAMPLE = 20_000  # characters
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
    lost_strings: bool = False
    has_bare_formulas: bool = False


class CellReader:
    def __init__(self, package: Package, shows: Shows, spooled: bool, restyled: list[Area]) -> None:
        """Cells in `restyled` areas may look otherwise than their style says, so they are kept."""
        self._package, self._shows, self._restyled = package, shows, restyled
        self._spool = scratch_file(package) if spooled else None
        self._columns, self._row_flags, self._formulas = _Columns(), _RowFlags(), Formulas()
        self._found = Cells()
        self._row = -1

    def read(self, blocks: Iterator[str], *, numbered: bool = False) -> Cells:
        """With `numbered`, blocks are missing between these, so rows must say where they are."""
        for block in blocks:
            if "</c>" not in block and block.count("<row") == block.count('<row r="'):
                continue  # rows that are formatted but empty
            if len(block) > _WORTH_A_PATTERN and self._read_uniform(block):
                continue
            pieces = _ROW.split(block)
            if numbered and not all(pieces[1::3]):
                raise Irregular
            for lines in self._read_rows(pieces):
                self._keep(lines)
        self._found.blanked = self._shows.blanked
        self._found.lost_strings = self._shows.lost_strings
        return self._found

    def _read_uniform(self, block: str) -> bool:
        columns = self._usual_columns(block)
        if not columns or "HYPERLINK" in block:
            return False
        pieces, others = split_uniform(block, columns)
        other_pieces = _ROW.split(others)
        if 2 * len(others) > len(block) or not all(other_pieces[1::3]) or _FAR_RIGHT(others):
            return False
        numbers, markups, cells = uniform_rows(pieces, columns, self._shows)
        bold = BOLD_ROW if columns[-1].markup in self._shows.bold else 0
        flags = self._row_flags
        lines = [
            (int(number) - 1, row, flags[markup] | bold)
            for number, markup, row in zip(numbers, markups, cells, strict=True)
            if any(row)
        ]
        lines += chain.from_iterable(self._read_rows(other_pieces))
        if others:
            lines.sort(key=itemgetter(0))
        self._keep(lines)
        self._row = max(self._row, int(numbers[-1]) - 1)
        return True

    def _usual_columns(self, block: str) -> tuple[Column, ...]:
        """As in some rows at the block's end, which are past any titles."""
        sample = block[block.find("<row", len(block) - _SAMPLE) :]
        counts = Counter(
            Column(letters, self._columns[letters], markup, content_kind(inside))
            for letters, markup, value, inside in _CELL.findall(sample)
            if value or inside
        )
        usual = {column.position: column for column, _ in reversed(counts.most_common())}
        columns = tuple(usual[position] for position in sorted(usual))
        is_plain = columns and 0 <= min(usual) <= max(usual) < WIDEST
        return (
            columns if is_plain and all(self._shows.is_visible(c.markup) for c in columns) else ()
        )

    def _read_rows(self, pieces: list[str]) -> Iterator[list[Line]]:
        shows, columns, row_flags = self._shows, self._columns, self._row_flags
        bold, doubtful, cells_in = shows.bold, shows.doubtful, _CELL.findall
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
                if markup in doubtful or ("<rPr>" in inside and FAINT_RUN(inside)):
                    text = self._visible_part(text, (markup, value, inside), row, column)
                if not text:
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
                    self._spool = self._spool or scratch_file(self._package)
                    self._package.charge(unpacked_size(lines))
                    yield lines
                    lines, size = [], 0
        self._row = row
        yield lines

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

    def _visible_part(self, text: str, cell: tuple[str, str, str], row: int, column: int) -> str:
        shown = self._shows.visible_part(text, *cell)
        if shown == text or any(area.holds(row, column) for area in self._restyled):
            return text
        top, left, bottom, right = self._found.unseen or (row, column, row, column)
        self._found.unseen = Area(
            min(top, row), min(left, column), max(bottom, row), max(right, column)
        )
        return shown
