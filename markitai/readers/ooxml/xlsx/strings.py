"""Text in a workbook: its escapes, rich runs, and the table of shared strings."""

import re
from array import array
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import accumulate
from pathlib import Path
from typing import BinaryIO, NamedTuple

from markitai.readers.ooxml.package import Package
from markitai.readers.ooxml.xlsx.scanning import (
    Irregular,
    plain_records,
    rewritten_records,
    scratch_file,
)

_IN_MEMORY_BYTES = 16 << 20
_STRING_OVERHEAD = 60  # bytes that Python adds to each
_MOST_COLOURED = 20_000
# White or tiny, so worth a closer look.
FAINT_RUN = re.compile(
    r'(?i)<color (?:rgb="(?:..)?F.F.F."|theme="0"|indexed="[19]")|<sz val="[0-2][."]'
).search
_ITEM = re.compile(r'<si>(?:<t(?: xml:space="preserve")?>([^<]*)</t>|((?s:.*?)))</si>|<si ?/>')
_TEXT = re.compile(r"<t(?:\s[^>]*)?>([^<]*)</t>")
_PHONETIC = re.compile(r"(?s)<rPh[ >].*?</rPh>")
_ENTITY = re.compile(r"&(?:#([0-9]{1,7})|#x([0-9a-fA-F]{1,6})|(amp|lt|gt|quot|apos));")
_NAMED = {"amp": "&", "lt": "<", "gt": ">", "quot": '"', "apos": "'"}
_CHARACTER_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")


def decoded(raw: str) -> str:
    """Text as it is between tags, as a cell shows it."""
    if "&" in raw:
        raw = _ENTITY.sub(_entity, raw)
    if "_x" in raw:
        raw = _CHARACTER_ESCAPE.sub(lambda found: _character(int(found[1], 16)), raw)
    if "\r" in raw:
        raw = raw.replace("\r\n", "\n").replace("\r", "\n")
    return raw.strip()


def rich_text(markup: str) -> str:
    return decoded(
        "".join(_TEXT.findall(_PHONETIC.sub("", markup) if "<rPh" in markup else markup))
    )


def _entity(found: re.Match[str]) -> str:
    if found[3]:
        return _NAMED[found[3]]
    return _character(int(found[1]) if found[1] else int(found[2], 16))


def _character(code: int) -> str:
    return chr(code) if code < 0xD800 or 0xDFFF < code < 0x110000 else "\ufffd"


class SharedStrings(NamedTuple):
    """The first strings are kept in memory, and any more in a scratch file."""

    first: list[str]
    ends: array[int]  # where each of the others starts in the file, then where the last ends
    path: Path | None
    coloured: dict[int, str]  # the markup of strings with runs in their own colour or size
    has_faint_runs: bool

    @contextmanager
    def opened(self) -> Iterator[StringLookup]:
        if not self.path:
            yield StringLookup(self, None)
            return
        with self.path.open("rb", buffering=4096) as overflow:
            yield StringLookup(self, overflow)


class StringLookup(NamedTuple):
    strings: SharedStrings
    overflow: BinaryIO | None

    def beyond_first(self, index: int) -> str | None:
        first, ends = self.strings[:2]
        index -= len(first)
        if not self.overflow or not 0 <= index < len(ends) - 1:
            return None
        self.overflow.seek(ends[index])
        return self.overflow.read(ends[index + 1] - ends[index]).decode()


def read_shared_strings(package: Package, part: str) -> SharedStrings:
    if part not in package:
        return SharedStrings([], array("Q"), None, {}, False)
    try:
        return _collect(package, plain_records(package, part, "sst", "si", []))
    except Irregular:
        return _collect(package, rewritten_records(package, part, "si", []))


def _collect(package: Package, blocks: Iterator[str]) -> SharedStrings:
    first: list[str] = []
    ends, path = array("Q", [0]), None
    coloured: dict[int, str] = {}
    room = _IN_MEMORY_BYTES
    for block in blocks:
        items = _ITEM.findall(block)
        if len(items) != block.count("<si"):
            raise Irregular
        if "&" in block or "_x" in block or "\r" in block:
            texts = [decoded(plain) if plain else rich_text(rich) for plain, rich in items]
        else:
            texts = [plain.strip() if plain else rich_text(rich) for plain, rich in items]
        if "<rPr>" in block and len(coloured) < _MOST_COLOURED:
            numbered = enumerate(items, len(first) + len(ends) - 1)
            coloured |= {index: rich for index, (_, rich) in numbered if "<rPr>" in rich}
        if room > 0:
            first += texts
            room -= sum(map(len, texts)) + _STRING_OVERHEAD * len(texts)
            continue
        path = path or scratch_file(package)
        encoded = [text.encode() for text in texts]
        ends.extend(accumulate(map(len, encoded), initial=ends.pop()))
        with path.open("ab") as overflow:
            overflow.write(b"".join(encoded))
    return SharedStrings(first, ends, path, coloured, any(map(FAINT_RUN, coloured.values())))
