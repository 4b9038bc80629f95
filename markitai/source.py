"""The bytes to convert, and what is known about where they came from."""

import io
from pathlib import Path, PurePosixPath
from typing import BinaryIO, Literal, NamedTuple


class Source(NamedTuple):
    name: str  # a file name, for messages and as a hint of the format
    path: Path | None = None  # one of `path` and `data` is set
    data: bytes | None = None
    url: str | None = None  # after redirects, without credentials
    media_type: str | None = None  # as declared by a server or a mail, lower case
    charset: str | None = None  # as declared by a server or a mail
    fetched_by: Literal["static", "playwright"] | None = None
    format: str = ""  # a key of `readers.READERS`, once detected

    @property
    def extension(self) -> str:
        return PurePosixPath(self.name).suffix[1:].lower()

    @property
    def size(self) -> int:
        return self.path.stat().st_size if self.path else len(self.data or b"")

    def open(self) -> BinaryIO:
        return self.path.open("rb") if self.path else io.BytesIO(self.data or b"")

    def read(self) -> bytes:
        return self.path.read_bytes() if self.path else self.data or b""

    def digest(self) -> str:
        import hashlib

        with self.open() as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()  # type: ignore[arg-type]
