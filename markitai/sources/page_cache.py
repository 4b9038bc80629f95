"""Replies kept on disk, and reused only as RFC 9111 allows a private cache to."""

import json
import os
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from markitai.errors import MarkitaiError
from markitai.options import Options
from markitai.storage import private_dir, write_atomically

_FOLDER = "pages-v1"
_KEPT_HEADERS = (
    *("content-type", "content-disposition", "refresh", "etag", "last-modified"),
    *("cache-control", "expires", "date", "age"),
)


class Entry(NamedTuple):
    headers: dict[str, str]
    received: float
    body: bytes

    def is_fresh(self, longest: float) -> bool:
        """A reply that states no lifetime is never fresh: guessing one could serve a stale page."""
        control = self.headers.get("cache-control", "").lower()
        if "no-cache" in control:
            return False
        sent = http_time(self.headers.get("date", "")) or self.received
        if max_age := re.search(r'\bmax-age="?(\d{1,12})', control):
            lifetime = float(max_age[1])
        else:
            lifetime = (http_time(self.headers.get("expires", "")) or sent) - sent
        age = self.headers.get("age", "")
        age_on_arrival = max(float(age) if age.isdecimal() else 0, self.received - sent)
        return 0 <= time.time() - self.received < min(lifetime - age_on_arrival, longest)

    def validators(self) -> dict[str, str]:
        pairs = (("if-none-match", "etag"), ("if-modified-since", "last-modified"))
        return {ask: self.headers[name] for ask, name in pairs if name in self.headers}


def http_time(text: str) -> float | None:
    try:
        parts = parsedate_tz(text)
        return mktime_tz(parts) if parts else None
    except ValueError, OverflowError:
        return None


class PageCache:
    """A file for each reply: a line of JSON, then the body. Its failures never fail a fetch."""

    def __init__(self) -> None:
        self._sizes: dict[Path, int] = {}  # by folder, as of the last count plus our own writes

    def load(self, key: str, options: Options) -> Entry | None:
        path = _path(key, options)
        try:
            head, _, body = path.read_bytes().partition(b"\n")
            headers, received, size = json.loads(head)
            os.utime(path)
        except OSError, ValueError, TypeError:
            return None
        return Entry(headers, received, body) if len(body) == size else None

    def store(self, key: str, headers: Mapping[str, str], body: bytes, options: Options) -> None:
        path, limit = _path(key, options), options.cache.max_size_bytes
        entry = Entry({n: headers[n] for n in _KEPT_HEADERS if n in headers}, time.time(), body)
        is_barred = "no-store" in headers.get("cache-control", "").lower() or "*" in headers.get(
            "vary", ""
        )
        is_useful = entry.validators() or entry.is_fresh(options.cache.fetch_ttl_seconds)
        with suppress(OSError, MarkitaiError):
            if is_barred or not is_useful or len(body) > limit // 4:
                path.unlink(missing_ok=True)
                return
            folder = private_dir(path.parent)
            head = json.dumps([entry.headers, entry.received, len(body)]).encode()
            write_atomically(path, head + b"\n" + body)
            self._sizes[folder] = self._sizes.get(folder, limit) + len(head) + len(body)
            if self._sizes[folder] > limit:
                self._sizes[folder] = _trim(folder, limit * 3 // 4)


def _path(key: str, options: Options) -> Path:
    return options.cache_dir / _FOLDER / sha256(key.encode(errors="replace")).hexdigest()


def _trim(folder: Path, size: int) -> int:
    """Remove the least recently used files until the rest fit. Returns their size."""
    files = sorted((e.stat().st_mtime, e.stat().st_size, e.path) for e in os.scandir(folder))
    total = sum(length for _, length, _ in files)
    for _, length, path in files:
        if total <= size:
            break
        Path(path).unlink(missing_ok=True)
        total -= length
    return total
