"""The OLE compound file that holds doc, ppt, xls and msg."""

import io
import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import olefile

from markitai.errors import damaged
from markitai.readers.office.codepages import codec
from markitai.readers.ooxml.prose import real_title
from markitai.source import Source

SIGNATURE = b"\xd0\xcf\x11\xe0"
_CODE_PAGE, _TITLE = 1, 2


def u16(data: bytes, offset: int = 0) -> int:
    return data[offset] | data[offset + 1] << 8


def u32(data: bytes, offset: int = 0) -> int:
    value: int = struct.unpack_from("<I", data, offset)[0]
    return value


def utf16(data: bytes, *, keep_positions: bool = False) -> str:
    """Positions count each half of a surrogate pair; to keep them, a NUL stands for the second."""
    text = data.decode("utf-16-le", "replace")
    if keep_positions and 2 * len(text) < len(data):
        return "".join(letter + "\0" if letter > "\uffff" else letter for letter in text)
    return text


@contextmanager
def overruns_as_damage(name: str) -> Iterator[None]:
    """Binary parsers follow the file's own offsets, so a bad one shows as a read past an end."""
    try:
        yield
    except (struct.error, IndexError, KeyError) as error:
        raise damaged(name, "one of its records points outside the file") from error


class Storage:
    """A folder of streams. Names ignore case."""

    def __init__(self, name: str, ole: Any, entry: Any) -> None:
        self.name, self._ole, self._entry = name, ole, entry

    @classmethod
    def open(cls, source: Source) -> Storage:
        try:
            ole = olefile.OleFileIO(io.BytesIO(source.read()))
        except (OSError, ValueError, OverflowError, struct.error, RecursionError) as error:
            raise damaged(source.name, "its directory cannot be read") from error
        return cls(source.name, ole, ole.root)

    def names(self) -> list[str]:
        return sorted(self._entry.kids_dict)

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._entry.kids_dict

    def folder(self, name: str) -> Storage:
        return Storage(self.name, self._ole, self._entry.kids_dict[name.lower()])

    def stream(self, name: str) -> bytes:
        """Empty if there is none."""
        entry = self._entry.kids_dict.get(name.lower())
        if entry is None or entry.entry_type != olefile.STGTY_STREAM:
            return b""
        # olefile follows a looping chain of sectors for as long as the declared size asks.
        if max(entry.size, self._ole.root.size) > self._ole._filesize:
            raise damaged(self.name, "a stream is longer than the file")
        try:
            data: bytes = self._ole._open(entry.isectStart, entry.size).read()
        except (OSError, ValueError, OverflowError) as error:
            raise damaged(self.name, "a stream cannot be read") from error
        return data

    def title(self) -> str:
        """From the summary property set, [MS-OLEPS] 2.20. A broken one costs only the title."""
        data = self.stream("\x05SummaryInformation")
        with suppress(struct.error, IndexError, KeyError):
            start = u32(data, 44)
            count = min(u32(data, start + 4), 64)
            offsets = dict(struct.iter_unpack("<II", data[start + 8 : start + 8 + 8 * count]))
            at = start + offsets[_TITLE]
            encoding = codec(u16(data, start + offsets[_CODE_PAGE] + 4))
            text = data[at + 8 : at + 8 + u32(data, at + 4)].decode(encoding, "replace")
            return real_title(text.partition("\0")[0])
        return ""
