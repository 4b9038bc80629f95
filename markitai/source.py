"""The bytes to convert, and what is known about where they came from."""

import io
import os
import re
from pathlib import Path, PurePosixPath
from typing import BinaryIO, Literal, NamedTuple

from markitai.errors import MarkitaiError

_CHUNK_BYTES = 1 << 20


class Source(NamedTuple):
    name: str  # a file name, for messages and as a hint of the format
    path: Path | None = None  # `path`, `data` or both are set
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
        return self.path.stat().st_size if self.data is None and self.path else len(self.read())

    def open(self) -> BinaryIO:
        return self.path.open("rb") if self.data is None and self.path else io.BytesIO(self.read())

    def read(self) -> bytes:
        return self.path.read_bytes() if self.data is None and self.path else self.data or b""

    def digest(self) -> str:
        import hashlib

        digest = hashlib.sha256()
        with self.open() as stream:
            while chunk := stream.read(_CHUNK_BYTES):
                digest.update(chunk)
        return digest.hexdigest()


def is_url(text: str) -> bool:
    return text[:8].lower().startswith(("http://", "https://"))


def has_scheme(text: str) -> bool:
    return "://" in text and bool(re.match(r"\s*[a-zA-Z][\w+.-]+://", text))


# The first form is a password that has an unescaped / ? or #, where a port would have to be.
_CREDENTIALS = r"^\s*(\w+://)(?:[^/?#:@\[]*:(?!\d*(?:[/?#]|$))[^/?#@]*[/?#].*@|[^/?#]*@)"
_SECRET_PARAMETER = (
    r"(?i)([?&#;](?:[\w.-]*(?:token|secret|passw(?:or)?d|signature|credential|api[_-]?key)"
    r"|key|sig|auth|pwd|jwt|session[_-]?id|access[_-]?key)=)[^&#;]*"
)


def public_url(url: str) -> str:
    """The URL as it may be shown or stored: no user and password, and no secret parameters."""
    url = re.sub(_CREDENTIALS, r"\1", url) if "@" in url else url
    return re.sub(_SECRET_PARAMETER, r"\1REDACTED", url) if "=" in url else url


def is_secret_file(name: str) -> bool:
    """Whether a file's name says that it holds keys. Those are never converted or searched."""
    name = name.lower()
    return (
        name in (".env", ".envrc", ".netrc", ".npmrc", ".pypirc", ".git-credentials", ".pgpass")
        or name in ("markitai.json", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519")
        or name.startswith(".env.")
        or name.endswith((".env", ".pem", ".p12", ".pfx", ".jks", ".ppk", ".kdbx"))
    )


def locate(text: str | os.PathLike[str]) -> Source:
    """The source that a path, a file: URI or a web address names. Nothing is read yet."""
    text = os.fspath(text)
    if is_url(text.strip()):
        return Source("", url=text.strip())
    if text[:7].lower() == "file://":
        from urllib.parse import urlsplit
        from urllib.request import url2pathname

        text = url2pathname(urlsplit(text).path)
    elif has_scheme(text):
        raise MarkitaiError(
            "INVALID_ARGUMENT",
            f"{public_url(text)} is neither a path nor an http:// or https:// address.",
            "Download it first, then convert the file.",
        )
    if "\0" in text:
        message = f"{text[:300]!r} is not a path, as it has a null character."
        raise MarkitaiError("INVALID_ARGUMENT", message, "Check the path.")
    path = Path(os.path.expanduser(text)).absolute()
    return Source(path.name, path)
