"""One stored document, while a connection to its store is open."""

import json
import sqlite3
from bisect import bisect_left
from collections.abc import Iterator
from typing import Any, NamedTuple

from markitai.library.store import POSITION_MASK, StoreLost, checksum, id_range

PATH_SEPARATOR = " > "
_LONGEST_CAPTION = 200
_LONGEST_PATH = 400
_PASSAGE = "line, header, checksum, text"


class Piece(NamedTuple):
    """A passage."""

    start: int
    line: int
    header: int | None  # where its table starts
    text: str


class Section(NamedTuple):
    start: int
    end: int
    line: int
    level: int
    path: list[str]


class Page(NamedTuple):
    start: int
    end: int
    number: int
    unit: str
    label: str

    @property
    def name(self) -> int | str:
        return self.label or self.number if self.unit == "sheet" else self.number


class Code(NamedTuple):
    start: int
    end: int
    language: str
    fence: str
    margin: str


class Stored:
    def __init__(self, database: sqlite3.Connection, digest: str) -> None:
        self._database = database
        found = "SELECT number, used, length, lines, facts FROM documents WHERE digest = ?"
        row = database.execute(found, [digest]).fetchone()
        if not row:
            raise StoreLost("the document was evicted")
        self._base = id_range(row[0])[0]
        self.used: float = row[1]
        self.length: int = row[2]
        self.lines: int = row[3]
        self.facts: dict[str, Any] = json.loads(row[4])
        self.body: int = self.facts["body"]  # where reading starts

    @property
    def frontmatter(self) -> str:
        return self.text(0, self.facts["frontmatter_chars"])

    def text(self, start: int, end: int) -> str:
        first = self.piece_at(start).start
        rows = self._between("passages", _PASSAGE, first, end)
        text = "".join(_intact(*row).text for row in rows)
        if first + len(text) < min(end, self.length):
            raise sqlite3.DatabaseError("a passage is missing")
        return text[start - first : end - first]

    def piece_at(self, position: int) -> Piece:
        row = self._before("passages", _PASSAGE, position)
        return _intact(*row) if row else Piece(0, 1, None, "")

    def line_at(self, position: int) -> int:
        piece = self.piece_at(position)
        return piece.line + piece.text.count("\n", 0, position - piece.start)

    def line_start(self, line: int) -> int:
        return bisect_left(range(self.length), line, key=self.line_at)

    def table_header(self, piece: Piece) -> str:
        """The header row and the row of dashes."""
        if piece.header is None:
            return ""
        return "\n".join(self.piece_at(piece.header).text.split("\n", 2)[:2])

    def table_caption(self, piece: Piece) -> str:
        """The end of the line above its table."""
        if not piece.header:
            return ""
        above = self.text(max(piece.header - _LONGEST_CAPTION, self.body), piece.header)
        return "\n" + above.rstrip().rpartition("\n")[2]

    def sections(self) -> list[Section]:
        rows = self._between("headings", "stop, line, level, path", 0, self.length)
        return [Section._make((*row[:4], row[4].split("\n"))) for row in rows]

    def heading_path(self, position: int) -> list[str]:
        row = self._before("headings", "path", position)
        return list(row[1].split("\n")) if row else []

    def pages(self, start: int = 0, end: int = POSITION_MASK >> 1) -> list[Page]:
        """Those that start in a range."""
        return [Page(*r) for r in self._between("pages", "stop, number, unit, label", start, end)]

    def page_at(self, position: int) -> Page | None:
        row = self._before("pages", "stop, number, unit, label", position, ", place DESC")
        return Page(*row) if row else None

    def code_blocks(self) -> Iterator[Code]:
        rows = self._between("code", "stop, language, fence, margin", 0, self.length)
        return (Code(*row) for row in rows)

    def code_at(self, position: int) -> Code | None:
        row = self._before("code", "stop, language, fence, margin", position)
        return Code(*row) if row and position < row[1] else None

    def page_fields(self, position: int) -> dict[str, Any]:
        if not (page := self.page_at(position)):
            return {}
        printed = page.unit == "page" and page.label not in ("", str(page.number))
        return {page.unit: page.name} | ({"page_label": page.label} if printed else {})

    def cite(self, position: int) -> dict[str, Any]:
        titles = self.heading_path(position)
        if sum(map(len, titles)) > _LONGEST_PATH:
            size = _LONGEST_PATH // len(titles)
            titles = [title if len(title) <= size else f"{title[:size]}…" for title in titles]
        path = PATH_SEPARATOR.join(titles)
        return {"heading_path": path, "line": self.line_at(position), **self.page_fields(position)}

    def _before(self, table: str, columns: str, position: int, order: str = "") -> Any:
        return self._database.execute(
            f"SELECT (id & {POSITION_MASK}) >> 1, {columns} FROM {table} "
            f"WHERE id BETWEEN ? AND ? ORDER BY id DESC{order} LIMIT 1",
            [self._base, self._base | position << 1 | 1],
        ).fetchone()

    def _between(self, table: str, columns: str, start: int, end: int) -> Iterator[Any]:
        return self._database.execute(
            f"SELECT (id & {POSITION_MASK}) >> 1, {columns} FROM {table} WHERE id >= ? AND id < ?",
            [self._base | start << 1, self._base | end << 1],
        )


def _intact(start: int, line: int, header: int | None, expected: int, text: str) -> Piece:
    if checksum(start, line, text) != expected:
        raise sqlite3.DatabaseError("a passage is damaged")
    return Piece(start, line, header, text)
