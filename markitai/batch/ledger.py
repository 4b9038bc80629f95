"""A batch's plan and outcomes in SQLite, so that memory stays flat and a run can be resumed."""

import asyncio
import json
import os
import sqlite3
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize

from markitai.errors import MarkitaiError
from markitai.storage import write_failed

FORMAT_VERSION = 1
# Outcomes since the last commit are lost to a kill, and those items are simply done again.
_COMMIT_SECONDS = 0.02
_SCHEMA = """
CREATE TABLE IF NOT EXISTS items (
    number INTEGER PRIMARY KEY,
    key BLOB NOT NULL UNIQUE,     -- the file's path, or a digest of the URL, which may hold secrets
    target BLOB NOT NULL UNIQUE,  -- the output's folder and stem, below the output folder
    name BLOB NOT NULL,           -- for the report: a relative path, or the URL without secrets
    is_url INTEGER NOT NULL,
    stamp TEXT NOT NULL,          -- changes with the file and with the options
    run INTEGER NOT NULL,         -- the last run whose input had it
    status TEXT NOT NULL DEFAULT 'pending',
    earlier INTEGER NOT NULL DEFAULT 0,
    output BLOB,
    entry TEXT                    -- the item as --json shows it
)"""


class Planned(NamedTuple):
    number: int
    key: str
    target: str
    is_url: bool
    output: Path | None  # from an earlier run


class Row(NamedTuple):
    name: str
    key: str
    is_url: bool
    status: str
    earlier: bool
    entry: dict[str, Any]


class Ledger:
    def __init__(self, output_dir: Path, batch_id: str, *, resume: bool) -> None:
        folder = output_dir / ".markitai" / "states"
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise write_failed(output_dir, error) from error
        # The same batch may be running twice; each run holds the lock on a ledger of its own.
        self.id = batch_id
        while not (database := _open(folder / f"py-markitai.{self.id}.sqlite")):
            self.id = f"{(int(self.id, 16) + 1) % (1 << 24):06x}"
        self._database = database
        if not resume:
            database.execute("DELETE FROM items")
        self._run = database.execute("SELECT coalesce(max(run), 0) + 1 FROM items").fetchone()[0]
        self._reserve_stored_names()
        self._inside = os.fsencode(os.path.join(output_dir, ""))
        self._commit_due = False
        self._failure: sqlite3.Error | None = None

    def _reserve_stored_names(self) -> None:
        """Of stored items whose names collide, one result may be lost, so they are done again."""
        database = self._database
        database.create_function("folded", 1, lambda raw: _folded(os.fsdecode(raw)))
        database.execute("CREATE TEMP TABLE taken (name BLOB PRIMARY KEY) WITHOUT ROWID")
        database.execute("INSERT OR IGNORE INTO taken SELECT folded(target) FROM items")
        clashes = "SELECT folded(target) FROM items GROUP BY 1 HAVING count(*) > 1"
        firsts = "SELECT min(number) FROM items GROUP BY folded(target)"
        query = "SELECT (SELECT count(*) FROM items) > (SELECT count(*) FROM taken)"
        if database.execute(query).fetchone()[0]:
            database.execute(f"UPDATE items SET stamp = '' WHERE folded(target) IN ({clashes})")
            database.execute(f"DELETE FROM items WHERE number NOT IN ({firsts})")

    def add(self, key: str, target: str, name: str, stamp: str, *, is_url: bool) -> None:
        """Plan an item. One that an earlier run completed stays so, unless something changed."""
        execute = self._database.execute
        raw_key = os.fsencode(key)
        query = "SELECT number, stamp, status, output FROM items WHERE key = ?"
        if known := execute(query, (raw_key,)).fetchone():
            number, old_stamp, status, output = known
            kept = status == "completed" and old_stamp == stamp
            # The output folder may be a copy of the one that the state describes.
            kept = kept and output.startswith(self._inside) and os.path.exists(output)
            execute(
                "UPDATE items SET stamp = ?, run = ?, status = ?, earlier = ? WHERE number = ?",
                (stamp, self._run, "completed" if kept else "pending", kept, number),
            )
            return
        # Inputs with one name get names of their own here, so that none overwrites another.
        for version in count(1):
            unique = target if version == 1 else f"{target}.v{version}"
            if execute("INSERT OR IGNORE INTO taken VALUES (?)", (_folded(unique),)).rowcount:
                break
        values = (raw_key, os.fsencode(unique), os.fsencode(name), is_url, stamp, self._run)
        columns = "key, target, name, is_url, stamp, run"
        execute(f"INSERT INTO items ({columns}) VALUES (?,?,?,?,?,?)", values)

    def end_plan(self) -> None:
        self._database.execute("DELETE FROM items WHERE run != ?", (self._run,))
        self._database.commit()

    def pending(self) -> Iterator[Planned]:
        query = (
            "SELECT number, key, target, is_url, output FROM items "
            "WHERE number > ? AND status = 'pending' ORDER BY number LIMIT 500"
        )
        last = 0
        while rows := self._database.execute(query, (last,)).fetchall():
            for last, key, target, is_url, output in rows:
                earlier_output = Path(os.fsdecode(output)) if output else None
                yield Planned(last, os.fsdecode(key), os.fsdecode(target), is_url, earlier_output)

    def record(self, number: int, entry: dict[str, Any]) -> None:
        self._raise_failure()
        output = entry["output"] and os.fsencode(entry["output"])
        self._database.execute(
            "UPDATE items SET status = ?, output = coalesce(?, output), entry = ? WHERE number = ?",
            (entry["status"], output, json.dumps(entry), number),
        )
        if entry["llm_error"]:  # only the base Markdown exists, so a resumed run tries again
            self._database.execute("UPDATE items SET stamp = '' WHERE number = ?", (number,))
        if not self._commit_due:
            self._commit_due = True
            asyncio.get_running_loop().call_later(_COMMIT_SECONDS, self._commit)

    def _commit(self) -> None:
        self._commit_due = False
        try:
            self._database.commit()
        except sqlite3.Error as error:  # a timer has no caller to raise it to
            self._failure = error

    def _raise_failure(self) -> None:
        if self._failure:
            raise self._failure

    def counts(self) -> dict[tuple[bool, str], int]:
        """By whether the item is a URL, and its status."""
        query = "SELECT is_url, status, count(*) FROM items GROUP BY 1, 2"
        return {(bool(url), status): n for url, status, n in self._database.execute(query)}

    def rows(self, *, urls: bool | None = None) -> Iterator[Row]:
        self._raise_failure()
        query = "SELECT name, key, is_url, status, earlier, entry FROM items WHERE is_url IN (?, ?)"
        kinds = (False, True) if urls is None else (urls, urls)
        for name, key, is_url, status, earlier, entry in self._database.execute(query, kinds):
            fields = json.loads(entry) if status != "pending" else {}
            yield Row(os.fsdecode(name), os.fsdecode(key), is_url, status, bool(earlier), fields)

    def close(self) -> None:
        self._database.commit()
        self._database.close()


def _folded(target: str) -> bytes:
    """The same for names that a disk may take for one, as on macOS and Windows."""
    # Windows compares in upper case, which also joins a dotless i with an i.
    folded = normalize("NFD", normalize("NFD", target).upper().casefold())
    return folded.encode(errors="surrogatepass")


def _open(path: Path) -> sqlite3.Connection | None:
    """The database, locked; None if another run has it."""
    database = sqlite3.connect(path, timeout=0)
    try:
        database.executescript(
            "PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = OFF; BEGIN EXCLUSIVE; COMMIT"
        )
        version = database.execute("PRAGMA user_version").fetchone()[0]
    except sqlite3.DatabaseError as error:
        database.close()
        if error.sqlite_errorname == "SQLITE_BUSY":
            return None
        if error.sqlite_errorname not in ("SQLITE_NOTADB", "SQLITE_CORRUPT"):
            raise
        path.unlink()  # every item is then done again, and replaces its own output
        return _open(path)
    if version > FORMAT_VERSION:
        raise MarkitaiError(
            "INVALID_ARGUMENT", f"{path} is from a later markitai.", "Upgrade markitai."
        )
    database.execute(_SCHEMA)
    database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
    return database
