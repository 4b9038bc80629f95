"""CSV and TSV as people save them. Values stay as typed, and a large file is never held whole."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import NamedTuple

from markitai.context import Context
from markitai.document import Block, Document, Paragraph, Table
from markitai.errors import limit_exceeded
from markitai.readers import text
from markitai.source import Source

_SEPARATORS = "\t;|,"  # the rarer in ordinary text, the earlier: that breaks ties
_IN_MEMORY_BYTES = 1 << 20
_SAMPLE_CHARS = 1 << 16
_SAMPLE_ROWS = 60
_BATCH_ROWS = 256  # small enough to stay in the processor's cache
_QUOTED_LINES = 200  # in a file with stray quotes, a longer quotation is taken for one of them
_CELL_CHARS = 1 << 23
_DECLARED = re.compile(r'(?i)"?sep=(\\t|[^"\n])"?[\t;|, ]*\n')
_NUMBER = re.compile(r"[-+]?[\d.,]*\d%?")
_PUNCTUATION = re.compile(r"(?<=\d),(?=\d)|[,;|] ")  # a decimal comma, or one in a sentence
_UNSPLIT = re.compile(r'[\t;|,]|^"|"$')

Record = list[str]


class _Dialect(NamedTuple):
    separator: str
    first_line: int  # 1 after Excel's "sep=" line
    stray_quotes: bool = False

    def records(self, lines: Iterable[str]) -> Iterator[Record]:
        csv.field_size_limit(max(_CELL_CHARS, csv.field_size_limit()))
        lines = islice(lines, self.first_line, None) if self.first_line else lines
        if self.stray_quotes:
            return _forgiving_records(iter(lines), self.separator)
        return _strict_records(lines, self.separator)


class _StreamedRows:
    """The rows of a large file, read from it again on each pass."""

    def __init__(self, source: Source, encoding: str, dialect: _Dialect, skip: int, width: int):
        self.source, self.encoding, self.dialect = source, encoding, dialect
        self.skip, self.width = skip, width

    def __iter__(self) -> Iterator[Record]:
        return chain.from_iterable(self._batches())

    def _batches(self) -> Iterator[list[Record]]:
        with _open(self.source, self.encoding) as lines:
            records = islice(self.dialect.records(lines), self.skip, None)
            while batch := list(islice(records, _BATCH_ROWS)):
                yield _trimmed(batch, self.width)


def read(source: Source, context: Context) -> Document:
    if source.size > _IN_MEMORY_BYTES:
        return _read_large(source, context)
    content = text.decode(source, context)
    if content.startswith("```"):  # pasted from a chat
        content = content.partition("\n")[2].rstrip().removesuffix("```")
    dialect = _dialect(content[:_SAMPLE_CHARS])
    try:
        records = list(dialect.records(io.StringIO(content)))
    except csv.Error:
        records = list(_forgive(dialect, source, context).records(io.StringIO(content)))
    start = _table_start(records[:_SAMPLE_ROWS])
    width = _filled_width(records[start:])
    rows = _trimmed(records[start:], width)
    _refuse_padding_bomb(len(rows) * width, source, context)
    blocks = _preamble(records[:start], dialect.separator) if start else []
    return Document([*blocks, Table(rows, width=width)] if rows else blocks)


def _read_large(source: Source, context: Context) -> Document:
    with source.open() as stream:
        encoding = text.encoding_of(stream, source, context)
    with _open(source, encoding) as lines:
        dialect = _dialect(lines.read(_SAMPLE_CHARS))
    try:
        return _survey(source, encoding, dialect, context)
    except csv.Error:
        return _survey(source, encoding, _forgive(dialect, source, context), context)


def _survey(source: Source, encoding: str, dialect: _Dialect, context: Context) -> Document:
    """A table's width is written before its rows, and the widest row may be the last."""
    with _open(source, encoding) as lines:
        head = list(islice(dialect.records(lines), _SAMPLE_ROWS))
    start = _table_start(head)
    width = _filled_width(head[start:])
    with _open(source, encoding) as lines:
        count = _count_if_regular(_stretches(lines, source, context), dialect.separator, width)
    if count is None:
        with _open(source, encoding) as lines:
            stretches = map(io.StringIO, _stretches(lines, source, context))
            records = islice(dialect.records(chain.from_iterable(stretches)), start, None)
            count = 0
            while batch := list(islice(records, _BATCH_ROWS)):
                count += len(batch)
                if max(map(len, batch)) > width:
                    width = _filled_width(batch, width)
    _refuse_padding_bomb(count * width, source, context)
    table = Table(_StreamedRows(source, encoding, dialect, start, width), width=width)
    blocks = _preamble(head[:start], dialect.separator)
    return Document([*blocks, table] if width else blocks)


def _count_if_regular(stretches: Iterable[str], separator: str, width: int) -> int | None:
    """The rows, if every quote encloses a whole cell and no row is wider. Faster than parsing."""
    if separator not in _SEPARATORS:
        return None
    inside_cell = f'[^{re.escape(separator)}"\n]'
    stray_quote = re.compile(f'"(?:(?<={inside_cell}")|{inside_cell})')
    too_wide = separator.encode() * width
    other_bytes = bytes(set(range(256)) - {*separator.encode(), *b"\n"})
    count = 0
    unfinished = ""  # the start of a row whose quoted cell runs on into the next stretch
    for stretch in stretches:
        parts = (unfinished + stretch).split('"')
        outside = '"'.join(parts[::2])  # each quoted cell shrinks to a mark
        unfinished = "" if len(parts) % 2 else outside.rpartition("\n")[2].replace('"', "") + '"'
        outline = outside.encode().translate(None, other_bytes)
        huge_cell = len(stretch) > _CELL_CHARS // 4 or (unfinished and '"' not in stretch)
        if huge_cell or too_wide in outline or stray_quote.search(outside + unfinished[-1:]):
            return None
        count += outline.count(b"\n")
    return None if unfinished else count


def _stretches(lines: io.TextIOWrapper, source: Source, context: Context) -> Iterator[str]:
    intact = True
    while stretch := lines.read(_SAMPLE_CHARS) + lines.readline():
        context.tick()
        if intact and "\ufffd" in stretch:
            intact = False
            text.warn_of_lost_characters(source, context)
        yield stretch


@contextmanager
def _open(source: Source, encoding: str) -> Iterator[io.TextIOWrapper]:
    with io.TextIOWrapper(source.open(), encoding, "replace") as lines:
        if lines.read(1) != "\ufeff":
            lines.seek(0)
        yield lines


def _refuse_padding_bomb(cells: int, source: Source, context: Context) -> None:
    limit = context.options.limits.max_unpacked_bytes
    if cells * len("|  ") > limit:
        what = f"{source.name} would fill a table of {cells:,} cells"
        raise limit_exceeded(what, "max_unpacked_bytes", limit)


def _dialect(sample: str) -> _Dialect:
    if declared := _DECLARED.match(sample):
        return _Dialect(declared[1].replace("\\t", "\t"), 1)
    present = [separator for separator in _SEPARATORS if separator in sample]
    first_line = sample.lstrip("\n").partition("\n")[0]
    if len(present) == 1 and present[0] in first_line:
        return _Dialect(present[0], 0)
    lines = sample.split("\n", 4 * _SAMPLE_ROWS)[: 4 * _SAMPLE_ROWS]
    splits = {
        separator: list(
            islice(filter(any, _forgiving_records(iter(lines), separator)), _SAMPLE_ROWS)
        )
        for separator in present
    }
    best = max(splits, key=lambda separator: _fit(splits[separator]), default=",")
    if present and best not in first_line and _is_one_column(splits[best], best):
        best = "\x1f"  # ASCII's own separator, which no text holds
    return _Dialect(best, 0)


def _fit(records: list[Record]) -> float:
    """The right separator splits most rows, splits them alike, and leaves no other in a cell."""
    widths = Counter(len(record) for record in records if len(record) > 1)
    if not widths:
        return 0
    cells = [cell for record in records for cell in record[:_SAMPLE_ROWS]]
    unsplit = sum(1 for cell in cells if _UNSPLIT.search(_PUNCTUATION.sub("", cell)))
    return (widths.total() + max(widths.values()) / 2) / len(records) - unsplit / len(cells) / 2


def _is_one_column(records: list[Record], separator: str) -> bool:
    """A list under a one-word header, whose separators are only punctuation."""
    split = [record for record in records if len(record) > 1]
    if any(separator in _PUNCTUATION.sub("", separator.join(record)) for record in split):
        return False
    widths = set(map(len, split))
    return widths == {2} or 2 * len(split) < len(records)


def _strict_records(lines: Iterable[str], separator: str) -> Iterator[Record]:
    return csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=separator != " ")


def _forgive(dialect: _Dialect, source: Source, context: Context) -> _Dialect:
    message = f"{source.name} has quotation marks that do not pair up; they were kept as text"
    context.warn("stray_quotes", message)
    return dialect._replace(stray_quotes=True)


def _forgiving_records(lines: Iterator[str], separator: str) -> Iterator[Record]:
    """A record that breaks the quoting rules is one line, so it cannot swallow those after it."""
    taken: list[str] = []
    returned: deque[str] = deque()

    def feed() -> Iterator[str]:
        while len(taken) < _QUOTED_LINES:
            line = returned.popleft() if returned else next(lines, None)
            if line is None:
                return
            taken.append(line)
            yield line

    while True:
        try:
            for record in _strict_records(feed(), separator):
                taken.clear()
                yield record
        except csv.Error:
            returned.extendleft(reversed(taken[1:]))
            yield _split_loosely(taken[0].rstrip("\n"), separator)
            taken.clear()
        else:
            return


def _split_loosely(line: str, separator: str) -> Record:
    mark = re.escape(separator)
    # A quote closes a cell only before a separator, and not after a backslash.
    cell = rf'{mark}(?: *"(.{{0,2000}}?)(?<!\\)" *(?={mark}|$)|([^{mark}]*))'
    cells = re.findall(cell, separator + line)
    return [quoted.replace('""', '"').replace('\\"', '"') or bare for quoted, bare in cells]


def _filled_width(records: list[Record], width: int = 0) -> int:
    """The columns up to the last that holds anything."""
    for record in records:
        if len(record) > width and "".join(record[width:]).strip():
            width = len(record)
            while not record[width - 1].strip():
                width -= 1
    return width


def _trimmed(records: list[Record], width: int) -> list[Record]:
    """Without empty rows and the empty cells past the table's edge."""
    return [
        record if len(record) <= width else record[:width]
        for record in records
        if record and (record[0].strip() or "".join(record).strip())
    ]


def _table_start(records: list[Record]) -> int:
    """The header's index, after any title, comments or block of details above it."""
    if not records or (
        all(records[0]) and len(records[0]) == max(map(len, records[1:] or records))
    ):
        return 0
    widths = [_filled_width([record]) for record in records]
    filled = [width for width in widths if width]
    if not filled:
        return 0
    usual = max(filled[len(filled) // 2 :], key=filled.count)
    lengths = [len(record) for record, width in zip(records, widths, strict=True) if width]
    start = 0
    for index, (record, width) in enumerate(zip(records, widths, strict=True)):
        is_comment = _is_comment(record, lengths[-1]) or _is_amid_comments(records, index)
        if is_comment or width < min(usual, 2):
            if start == index:
                start += 1
        elif width < usual:
            continue  # details, if an empty row sets them apart; else a header with blanks
        else:
            above = next((earlier for earlier in reversed(range(index)) if widths[earlier]), index)
            apart = above < index - 1
            if apart and not _has_numbers(record):
                return index
            # "name," over "Ann,3" is a header with a blank, not a title.
            padded = len(records[above]) == len(record) and not _is_comment(records[above], 0)
            if start == index and padded and not apart and _has_numbers(record[:2]):
                return above
            break
    return start if any(widths[start:]) else 0


def _is_comment(record: Record, columns: int) -> bool:
    return bool(record) and record[0].startswith("#") and len(record) != columns


def _is_amid_comments(records: list[Record], index: int) -> bool:
    """A comment may split as the rows do. Only the last one, right above them, is their header."""
    lines = ["".join(record) for record in records[index : index + 2]]
    return lines[0].startswith("# ") and len(lines) > 1 and lines[1][:2] in ("", "#", "# ")


def _has_numbers(record: Record) -> bool:
    """Years head columns as often as words do."""
    return any(
        _NUMBER.fullmatch(cell) and not re.fullmatch(r"(19|20)\d\d", cell) for cell in record
    )


def _preamble(records: list[Record], separator: str) -> list[Block]:
    joint = f"{separator} " if separator in ",;" else " "
    lines = (joint.join(filter(None, map(str.strip, record))) for record in records)
    return [Paragraph([line]) for line in lines if line]
