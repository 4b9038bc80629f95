"""Models' answers on disk, shared by processes. The least recently used go first."""

import json
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from typing import Any

from markitai.errors import MarkitaiError
from markitai.options import Options
from markitai.storage import private_dir

_SCHEMA = """
PRAGMA auto_vacuum = FULL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS answers (key TEXT PRIMARY KEY, used REAL, answer TEXT);
CREATE INDEX IF NOT EXISTS by_use ON answers (used);
"""
_SIZE = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
_FREE = "SELECT freelist_count * page_size FROM pragma_freelist_count, pragma_page_size"
_EVICT = "DELETE FROM answers WHERE key = (SELECT key FROM answers ORDER BY used LIMIT 1)"
# A cache that cannot be used costs a request, never a conversion.
_UNUSABLE = (sqlite3.Error, OSError, MarkitaiError)


class AnswerCache:
    """Its methods block, so call them in a thread."""

    def __init__(self, options: Options, *, confidential: bool) -> None:
        self._path = options.cache_dir / "answers" / "v1.sqlite"
        self._max_bytes = options.cache.max_size_bytes
        self.writes = options.cache.enabled and not confidential
        self.reads = self.writes and not options.cache.no_cache

    def get(self, keys: Sequence[str]) -> dict[str, Any]:
        found = {}
        if self.reads and keys:
            with suppress(*_UNUSABLE), self._open() as database:
                touch = "UPDATE answers SET used = ? WHERE key = ?"
                database.executemany(touch, [(time.time(), key) for key in keys])
                for key in keys:
                    for row in database.execute("SELECT answer FROM answers WHERE key = ?", [key]):
                        found[key] = json.loads(row[0])
        return found

    def put(self, key: str, answer: Any) -> None:
        if not self.writes:
            return
        with suppress(*_UNUSABLE), self._open() as database:
            row = (key, time.time(), json.dumps(answer))
            database.execute("REPLACE INTO answers VALUES (?, ?, ?)", row)
            used = f"SELECT ({_SIZE}) - ({_FREE})"
            while database.execute(used).fetchone()[0] > self._max_bytes:
                if not database.execute(_EVICT).rowcount:
                    break

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        private_dir(self._path.parent)
        try:
            with closing(sqlite3.connect(self._path, timeout=10)) as database, database:
                database.executescript(_SCHEMA)
                yield database
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorname in ("SQLITE_CORRUPT", "SQLITE_NOTADB"):
                self._path.unlink()
            raise
