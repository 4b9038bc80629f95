"""Put Markdown into a store. All of this blocks: it runs in a thread or a worker."""

import codecs
import io
import json
import math
import os
import re
import sqlite3
import time
from contextlib import suppress
from functools import partial
from hashlib import file_digest, sha256
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, TextIO

from markitai import context, history
from markitai.history import Entry
from markitai.library.store import Store, checksum, counter, id_range, set_counter
from markitai.library.structure import Scanner
from markitai.library.terms import index_text
from markitai.options import Options
from markitai.source import Source, is_url
from markitai.writers.output import FINGERPRINT_KEY

_LONGEST_PIECE = 1 << 16  # of a line
_LONGEST_FRONTMATTER = 1 << 20
_FRONTMATTER = re.compile(
    r"(?:---[ \t]*\n(?=(?:\s*#.*\n)*+\s*[^\s#].*:)(?:.*\n)*?(?:---|\.\.\.)"
    r"|\+\+\+\n(?:.*\n)*?\+\+\+)[ \t]*(?:\n\n?|$)"
)
_PASSAGES_AT_ONCE = 500
_DECRYPTED = "\nmarkitai_decrypted: true\n"
ALL_INDEXED = -1


class Name(NamedTuple):
    """How a stored document is found again."""

    source: str
    variant: str  # of the options
    scope: str
    stamp: str  # of the file, if it can be trusted to change with the content
    key: str  # of the content, the options and our version


def is_markdown(path: str | Path) -> bool:
    return os.fspath(path).lower().endswith((".md", ".markdown", ".mdx", ".mdown", ".mkd"))


def is_decrypted(markdown_file: Path) -> bool:
    """Its frontmatter says so, which outlasts its origin."""
    with open(markdown_file, encoding="utf-8-sig", errors="replace") as stream:
        return _DECRYPTED in _read_frontmatter(stream)


def content_key(variant: str, source: str, fingerprint: str) -> str:
    """The name counts too: it can decide the format, and is in the frontmatter."""
    return history.digest(variant, source if is_url(source) else Path(source).name, fingerprint)


def settled_stamp(path: Path, read_at: float) -> str:
    """Empty if the file could have changed again within the same tick of its clock."""
    status = os.stat(path)
    tick = 0.02 if status.st_mtime_ns % 10**9 else 2
    return history.stamp_of(status) if status.st_ctime + tick < read_at else ""


def remember(database: sqlite3.Connection, name: Name, digest: str) -> None:
    row = (os.fsencode(name.source), *name[1:], digest, time.time())
    database.execute("REPLACE INTO names VALUES (?, ?, ?, ?, ?, ?, ?)", row)


def add_file(store: Store, path: Path, name: Name, origin: Entry | None, options: Options) -> str:
    """The digest that the text is stored under."""
    digest, encoding = _identify(path, options)
    with open(path, encoding=encoding, errors="replace") as stream:
        return _add(store, stream, digest, os.stat(path).st_size, name, origin)


def add_text(store: Store, text: str, name: Name, origin: Entry) -> str:
    data = text.encode(errors="replace")
    stream = io.TextIOWrapper(io.BytesIO(data), "utf-8")
    return _add(store, stream, sha256(data).hexdigest(), len(data), name, origin)


def _identify(path: Path, options: Options) -> tuple[str, str]:
    """The digest and the encoding. The usual case, UTF-8, spares the server the detector's size."""
    with open(path, "rb") as stream:
        is_ours = FINGERPRINT_KEY.encode() in stream.read(_LONGEST_PIECE)
        stream.seek(0)
        digest, encoding = file_digest(stream, "sha256"), "utf-8-sig"
        stream.seek(0)
        if not is_ours and (options.encoding or not _is_utf8(stream)):
            from markitai.readers.text import encoding_of

            stream.seek(0)
            blank = context.Context(options, Path(), Path())
            encoding = encoding_of(stream, Source(path.name, path), blank)
    return f"{digest.hexdigest()}{encoding}", encoding


def _is_utf8(stream: BinaryIO) -> bool:
    blocks = iter(partial(stream.read, _LONGEST_PIECE), b"")
    with suppress(UnicodeDecodeError):
        return not any("\0" in text for text in codecs.iterdecode(blocks, "utf-8"))
    return False


def _add(
    store: Store, stream: TextIO, digest: str, size: int, name: Name, origin: Entry | None
) -> str:
    digest = history.digest(digest, origin and origin["pages"])
    with store.writing() as database:
        touch = "UPDATE documents SET used = ? WHERE digest = ?"
        if not database.execute(touch, [time.time(), digest]).rowcount:
            new = "INSERT INTO documents (digest, bytes, used, indexed_to) VALUES (?, ?, ?, 0)"
            number = database.execute(new, [digest, size, time.time()]).lastrowid
            assert number
            _fill(database, number, stream, origin or {})
            store.evict(database)
        remember(database, name, digest)
    return digest


def _read_frontmatter(stream: TextIO) -> str:
    opening = stream.readline(100)
    lines, size = [opening], 0
    if opening.rstrip() in ("---", "+++"):
        while size < _LONGEST_FRONTMATTER and (line := stream.readline(_LONGEST_PIECE)):
            lines.append(line)
            size += len(line)
            if line.rstrip() in (opening.rstrip(), "..."):
                break
    match = _FRONTMATTER.match("".join(lines) + stream.read(1))
    stream.seek(0)
    return stream.read(match.end() if match else 0)


def _fill(database: sqlite3.Connection, number: int, stream: TextIO, origin: Entry) -> None:
    base = id_range(number)[0]
    frontmatter = _read_frontmatter(stream)
    scanner = Scanner()
    passages = scanner.passages(frontmatter, iter(partial(stream.readline, _LONGEST_PIECE), ""))
    rows = (
        (base | p.start << 1 | p.opens_section, p.line, p.table, checksum(*p[:3]), p.text)
        for p in passages
    )
    count = 0
    while batch := list(islice(rows, _PASSAGES_AT_ONCE)):
        database.executemany("INSERT INTO passages VALUES (?, ?, ?, ?, ?)", batch)
        count += len(batch)
        context.host.tick()
    database.executemany(
        "INSERT INTO headings VALUES (?, ?, ?, ?, ?)",
        (
            (base | h.start << 1, h.end, h.line, h.level, "\n".join(h.path))
            for h in scanner.headings
        ),
    )
    database.executemany(
        "INSERT INTO code VALUES (?, ?, ?, ?, ?)",
        ((base | c.start << 1, c.end, c.language, c.fence, c.margin) for c in scanner.code),
    )
    pages = origin.get("pages") or scanner.markers
    stops = [page[3] for page in pages[1:]] + [scanner.length]
    database.executemany(
        "INSERT INTO pages VALUES (?, ?, ?, ?, ?, ?)",
        ((base | page[3] << 1, at, stops[at], *page[:3]) for at, page in enumerate(pages)),
    )
    facts: dict[str, Any] = {key: value for key, value in origin.items() if key != "pages"}
    facts["frontmatter_chars"] = len(frontmatter)
    # The frontmatter that we add is no part of the document; an author's is.
    generated = f"\n{FINGERPRINT_KEY}: " in frontmatter
    facts["body"] = origin.get("body", len(frontmatter) if generated else 0)
    facts["page_count"] = origin.get("page_count") or (len(pages) or None)
    database.execute(
        "UPDATE documents SET length = ?, lines = ?, passages = ?, facts = ? WHERE number = ?",
        [scanner.length, scanner.lines, count, json.dumps(facts), number],
    )


def index(store: Store, deadline: float = math.inf) -> bool:
    """Add what the word index lacks, in turns short enough for other writers; True once done."""
    lacking = "SELECT number, indexed_to FROM documents WHERE indexed_to >= 0 LIMIT 1"
    following = "SELECT id, text FROM passages WHERE id BETWEEN ? AND ? LIMIT ?"
    while True:
        with store.writing() as database:
            room = _PASSAGES_AT_ONCE
            while room and (document := database.execute(lacking).fetchone()):
                first, last = id_range(document[0])
                rows = database.execute(following, [first + document[1], last, room]).fetchall()
                words = ((row_id, index_text(text)) for row_id, text in rows)
                database.executemany("INSERT INTO words (rowid, text) VALUES (?, ?)", words)
                room -= len(rows)
                reached = ALL_INDEXED if room else rows[-1][0] - first + 1
                progress = "UPDATE documents SET indexed_to = ? WHERE number = ?"
                database.execute(progress, [reached, document[0]])
        if room or time.monotonic() > deadline:
            return bool(room)
        context.host.tick()
        time.sleep(0.003)


def unindexed_bytes(store: Store) -> int:
    with store.reading() as database:
        lacking = "SELECT total(bytes) FROM documents WHERE indexed_to >= 0"
        return int(database.execute(lacking).fetchone()[0])


def intact_output(entry: Entry) -> Path | None:
    """The Markdown file of a past conversion, if it may be stored and is as it was written."""
    with suppress(OSError):
        if "stamp" in entry and history.stamp_of(os.stat(entry["markdown_file"])) == entry["stamp"]:
            return Path(entry["markdown_file"])
    return None


def backlog(store: Store, options: Options) -> list[Entry]:
    """The journal's conversions that the store has not yet seen."""
    with store.reading() as database:
        return history.since(options, counter(database, "journal"))


def catch_up(store: Store, options: Options, deadline: float = math.inf) -> bool:
    """True once done."""
    entries = backlog(store, options)
    latest = {(entry["source"], entry.get("variant"), entry["scope"]): entry for entry in entries}
    for done, entry in enumerate(entries, 1):
        is_latest = latest[entry["source"], entry.get("variant"), entry["scope"]] is entry
        if "stamp" in entry and (is_latest or not _has_address(entry)):
            _take_in(store, entry, options)
        is_late = time.monotonic() > deadline
        if is_late or done % 100 == 0 or done == len(entries):
            with store.writing() as database:
                set_counter(database, "journal", entry["time"])
        if is_late:
            return False
    return True


def tend(store: Store, options: Options, seconds: float = math.inf) -> bool:
    """Store the conversions that the journal has, and index what is stored; True once done."""
    deadline = time.monotonic() + seconds
    return catch_up(store, options, deadline) and index(store, deadline)


def _take_in(store: Store, entry: Entry, options: Options) -> None:
    if path := intact_output(entry):
        with suppress(OSError):
            if store.has_room_for(os.stat(path).st_size) and not is_decrypted(path):
                origin = history.find_origin(path, options)
                add_file(store, path, _name_of(entry, path), origin, options)
    elif os.path.isabs(entry["source"]):
        # A name without a stamp counts as changed, so a search of everything converts it again.
        row = os.fsencode(entry["source"]), entry["variant"], entry["scope"]
        with store.writing() as database:
            database.execute("INSERT OR IGNORE INTO names VALUES (?, ?, ?, '', '', '', 0)", row)


def _has_address(entry: Entry) -> bool:
    """Bytes that came with a call or on stdin have only a name."""
    return is_url(entry["source"]) or os.path.isabs(entry["source"])


def _name_of(entry: Entry, markdown_file: Path) -> Name:
    source, variant = entry["source"], entry["variant"]
    key = content_key(variant, source, entry["fingerprint"])
    if not _has_address(entry):
        return Name(str(markdown_file), "", entry["scope"], entry["stamp"], "")
    if is_markdown(source) and not is_url(source):  # it is read as it is, so needs a fresh look
        return Name(source, "", entry["scope"], "", "")
    stamp = "" if is_url(source) else settled_stamp(Path(source), entry["started"])
    return Name(source, variant, entry["scope"], stamp, key)
