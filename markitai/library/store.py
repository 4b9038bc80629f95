"""The SQLite database of documents. Several processes share it, and any of them may lose it."""

import json
import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

from markitai.errors import MarkitaiError
from markitai.options import Options
from markitai.storage import private_dir

# A row's id is its document's number, then its position, then a bit for "opens a section".
# So one range of ids is a document, and the index needs no join to say where a word is.
DOCUMENT_SHIFT = 36
POSITION_MASK = (1 << DOCUMENT_SHIFT) - 1

_FILE_NAME = "v1.sqlite"
_SCHEMA = """
PRAGMA page_size = 8192;
PRAGMA auto_vacuum = INCREMENTAL;
PRAGMA journal_mode = WAL;
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS documents (
    number INTEGER PRIMARY KEY AUTOINCREMENT, digest TEXT UNIQUE, bytes INTEGER, used REAL,
    length INTEGER, lines INTEGER, passages INTEGER, indexed_to INTEGER, facts TEXT);
CREATE TABLE IF NOT EXISTS names (
    source BLOB, variant TEXT, scope TEXT, stamp TEXT, key TEXT, digest TEXT, added REAL,
    PRIMARY KEY (source, variant, scope)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS names_by_key ON names (key);
CREATE TABLE IF NOT EXISTS passages (
    id INTEGER PRIMARY KEY, line INTEGER, header INTEGER, checksum INTEGER, text TEXT);
CREATE TABLE IF NOT EXISTS headings (
    id INTEGER PRIMARY KEY, stop INTEGER, line INTEGER, level INTEGER, path TEXT);
CREATE TABLE IF NOT EXISTS code (
    id INTEGER PRIMARY KEY, stop INTEGER, language TEXT, fence TEXT, margin TEXT);
CREATE TABLE IF NOT EXISTS pages (
    id INTEGER, place INTEGER, stop INTEGER, number INTEGER, unit TEXT, label TEXT,
    PRIMARY KEY (id, place)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS counters (name TEXT PRIMARY KEY, value REAL) WITHOUT ROWID;
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (
    text, content = '', detail = none, columnsize = 0, tokenize = ascii);
PRAGMA user_version = 1;
COMMIT;
"""
_WAIT_MS = 30_000
_UNUSABLE = ("BUSY", "LOCKED", "READONLY", "CANTOPEN", "FULL", "IOERR", "PERM", "PROTOCOL")
# SQLite checks the structure of its pages, but returns whatever values they hold.
_SIGNS_OF_DAMAGE = (sqlite3.DatabaseError, json.JSONDecodeError, TypeError, AttributeError)
# Text takes about twice its size with its index, and room is kept for words of evicted text.
_TEXT_SHARE = 0.4
_EVICTED_SHARE = 0.15
_BYTES_PER_DOCUMENT = 500


class StoreLost(Exception):
    """What was stored is gone or was damaged. Another try starts from the sources."""


class StoreUnusable(Exception):
    """It cannot be written, as on a full or read-only disk."""


class Store:
    """The one in the cache folder. A connection for each use, as the file may be deleted."""

    def __init__(self, options: Options) -> None:
        self.path: Path | None = options.cache_dir / "library" / _FILE_NAME
        self.max_bytes = options.cache.max_size_bytes

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Store) and self._place == other._place)

    def __hash__(self) -> int:
        return hash(self._place)

    @property
    def _place(self) -> Path | int:
        return self.path or id(self)

    def has_room_for(self, size: int) -> bool:
        return size + _BYTES_PER_DOCUMENT <= self.max_bytes * _TEXT_SHARE

    @contextmanager
    def open(self) -> Iterator[sqlite3.Connection]:
        assert self.path
        try:
            private_dir(self.path.parent)
        except MarkitaiError as error:
            raise StoreUnusable(error.message) from error
        try:
            with closing(_connect(self.path)) as database:
                yield database
        except _SIGNS_OF_DAMAGE as error:
            kind = getattr(error, "sqlite_errorname", "").removeprefix("SQLITE_")
            if kind.startswith(_UNUSABLE):
                raise StoreUnusable(str(error)) from error
            for suffix in ("", "-wal", "-shm"):
                with suppress(OSError):
                    os.unlink(f"{self.path}{suffix}")
            raise StoreLost(str(error)) from error

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        with self.open() as database, database:
            database.execute("BEGIN IMMEDIATE")
            yield database

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with self.open() as database, database:
            database.execute("BEGIN")
            yield database

    def evict(self, database: sqlite3.Connection) -> None:
        """Drop the least recently used documents, never the newest, until the rest fit."""
        count, size = database.execute("SELECT count(*), total(bytes) FROM documents").fetchone()
        excess = size + count * _BYTES_PER_DOCUMENT - self.max_bytes * _TEXT_SHARE
        if excess <= 0:
            return
        evicted = counter(database, "evicted")
        oldest = "SELECT number, bytes, indexed_to FROM documents ORDER BY used LIMIT ?"
        for number, size, indexed_to in database.execute(oldest, [count - 1]).fetchall():
            for table in ("passages", "headings", "code", "pages"):
                database.execute(f"DELETE FROM {table} WHERE id BETWEEN ? AND ?", id_range(number))
            database.execute("DELETE FROM documents WHERE number = ?", [number])
            evicted += size if indexed_to else 0
            excess -= size + _BYTES_PER_DOCUMENT
            if excess <= 0:
                break
        database.execute("DELETE FROM names WHERE digest NOT IN (SELECT digest FROM documents)")
        # Removing a document's words takes as long as adding them, so they go all at once.
        if evicted > self.max_bytes * _EVICTED_SHARE:
            database.execute("INSERT INTO words (words) VALUES ('delete-all')")
            database.execute("UPDATE documents SET indexed_to = 0")
            evicted = 0
        set_counter(database, "evicted", evicted)
        for _ in range(database.execute("PRAGMA freelist_count").fetchone()[0]):
            database.execute("PRAGMA incremental_vacuum(1)")

    def touch(self, digests: list[str]) -> None:
        """Note a use, unless that means waiting for a writer."""
        with suppress(StoreUnusable), self.open() as database:
            database.execute("PRAGMA busy_timeout = 0")
            database.execute(
                "UPDATE documents SET used = ? WHERE digest IN (SELECT value FROM json_each(?))",
                [time.time(), json.dumps(digests)],
            )


class PrivateStore(Store):
    """One that ends with this process: in memory, or in a file that SQLite deletes itself."""

    def __init__(self, max_bytes: int, *, in_memory: bool) -> None:
        self.path, self.max_bytes = None, max_bytes
        self._in_memory = in_memory
        self._database: sqlite3.Connection | None = None
        self._lock = threading.RLock()

    @property
    def is_used(self) -> bool:
        return self._database is not None

    @contextmanager
    def open(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            if not self._database:
                self._database = _connect(":memory:" if self._in_memory else "")
                if self._in_memory:
                    self._database.execute("PRAGMA temp_store = MEMORY")
            yield self._database


class Held(NamedTuple):
    """A document in a store."""

    store: Store
    digest: str


def id_range(document: int) -> tuple[int, int]:
    return document << DOCUMENT_SHIFT, document << DOCUMENT_SHIFT | POSITION_MASK


def checksum(start: int, line: int, text: str) -> int:
    return crc32(text.encode(), start + line)


def counter(database: sqlite3.Connection, name: str) -> Any:
    row = database.execute("SELECT value FROM counters WHERE name = ?", [name]).fetchone()
    return row[0] if row else 0


def set_counter(database: sqlite3.Connection, name: str, value: float) -> None:
    database.execute("REPLACE INTO counters VALUES (?, ?)", [name, value])


def _connect(path: Path | str) -> sqlite3.Connection:
    database = sqlite3.connect(
        path, timeout=_WAIT_MS / 1000, isolation_level=None, check_same_thread=False
    )
    try:
        # No waiting for the disk: a store that a power cut damages is made again.
        database.executescript("PRAGMA synchronous = OFF; PRAGMA journal_size_limit = 1048576")
        if not database.execute("PRAGMA user_version").fetchone()[0]:
            _create(database)
    except sqlite3.Error:
        database.close()
        raise
    return database


def _create(database: sqlite3.Connection) -> None:
    # A change of journal mode does not wait its turn when processes start together.
    for _ in range(50):
        try:
            database.executescript(_SCHEMA)
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname != "SQLITE_BUSY":
                raise
            time.sleep(0.02)
    database.executescript(_SCHEMA)
