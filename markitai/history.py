"""What is remembered of each conversion, cheaply enough to do for every one.

The journal has a line for each attempt. An origin holds what a Markdown file does not say of
itself, such as where its pages start. Without a usable cache, both last as long as the process.
"""

import json
import os
import time
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from io import FileIO
from pathlib import Path
from typing import Any, Literal, NamedTuple

from markitai.errors import MarkitaiError
from markitai.job import Job, Outcome
from markitai.options import Options
from markitai.result import Result
from markitai.storage import private_dir
from markitai.version import __version__

type Entry = dict[str, Any]

_JOURNAL_BYTES = 4 << 20  # some ten thousand attempts; one earlier journal is kept too
_ORIGINS_KEPT = 20_000
_SAMPLE_BYTES = 4096
_ABOUT_THE_CALL = ("configuration", "name_taken", "needs_llm")

_as_json = json.JSONEncoder(separators=(",", ":")).encode
_unwritten = bytearray()
_unwritten_origins: OrderedDict[str, bytes] = OrderedDict()


class _Setting(NamedTuple):
    """What is the same from one conversion to the next."""

    options: Options
    scope: str
    variant: str
    folder: str


_setting: _Setting | None = None


def record(job: Job, outcome: Outcome) -> None:
    global _setting
    options, setting = job.options, _setting
    if not setting or setting.options != options:
        folder = str(_folder(options))
        setting = _setting = _Setting(options, scope_of(options), variant_of(options), folder)
    source = job.label if isinstance(outcome, MarkitaiError) else outcome.source
    entry: Entry = {"time": time.time(), "source": source, "scope": setting.scope}
    with suppress(OSError):  # the output may be gone already
        if isinstance(outcome, MarkitaiError):
            entry |= {"code": outcome.code, "error": outcome.message[:1000], "hint": outcome.hint}
        else:
            entry |= _success(setting, outcome)
        _append(setting, f"{_as_json(entry)}\n".encode())


def origin_of(result: Result, *, redact: bool) -> Entry:
    """`redact` leaves out all that is in the document's own words."""
    notices = [] if redact else [n for n in result.notices if n.code not in _ABOUT_THE_CALL]
    return {
        "source": result.source,
        "started": time.time() - result.duration_s,
        "confidential": result.confidential,
        "body": result.body_offset,
        "page_count": result.page_count,
        "warnings": [notice.text() for notice in notices],
        "pages": [
            (page.number, page.unit, "" if redact else page.label, page.offset + result.body_offset)
            for page in result.pages
        ],
    }


def find_origin(markdown_file: Path, options: Options) -> Entry | None:
    mark = _mark(markdown_file)
    with suppress(OSError, ValueError):
        data = _unwritten_origins.get(mark) or (_folder(options) / "origins" / mark).read_bytes()
        origin = json.loads(data)
        return origin if isinstance(origin, dict) and "pages" in origin else None
    return None


def latest(options: Options, source: str | None = None) -> Iterator[Entry]:
    """The attempts that these options' user may know of, newest first."""
    scope = scope_of(options)
    needle = b'"source":' + (json.dumps(source).encode() if source else b"")
    for data in _journals(options):
        end = len(data)
        while (found := data.rfind(needle, 0, end)) >= 0:
            end = data.rfind(b"\n", 0, found) + 1
            entry = _parse(data[end : data.find(b"\n", found)])
            if entry and scope in ("", entry["scope"]):
                yield entry


def since(options: Options, last_seen: float) -> list[Entry]:
    """Everyone's attempts after the one whose time is `last_seen`, oldest first."""
    needle = f'{{"time":{last_seen!r},'.encode()
    journals = _journals(options)
    unwritten = next(journals)
    entries: list[Entry] = []
    for data in journals:
        if (found := data.rfind(needle)) >= 0:  # processes need not write in the order of time
            entries[:0] = filter(None, map(_parse, data[found:].splitlines()[1:]))
            break
        entries[:0] = _later(data, last_seen)
    return _later(unwritten, last_seen) + entries


def _later(data: bytes, moment: float) -> list[Entry]:
    return [entry for entry in map(_parse, data.splitlines()) if entry and entry["time"] > moment]


def scope_of(options: Options) -> str:
    """Empty if any file may be read. A confined server knows only of work in its own scope."""
    security = options.security
    if not security.roots:
        return ""
    roots = sorted(os.path.realpath(os.path.expanduser(root)) for root in security.roots)
    return digest(roots, security.allow_private_urls)


def variant_of(options: Options) -> str:
    return digest(__version__, options.fingerprint())


def stamp_of(status: os.stat_result) -> str:
    return f"{status.st_size}.{status.st_mtime_ns}.{status.st_ctime_ns}.{status.st_ino}"


def digest(*parts: object) -> str:
    return sha256(ascii(parts).encode()).hexdigest()[:24]


def keep_newest(folder: Path, count: int, room: int) -> None:
    """Delete the files beyond that many, or beyond `room` bytes."""
    with suppress(OSError), os.scandir(folder) as entries:
        newest_first = sorted(entries, key=lambda entry: -entry.stat().st_mtime)
        for place, entry in enumerate(newest_first):
            room -= entry.stat().st_size
            if room < 0 or place >= count:
                os.unlink(entry.path)


def _success(setting: _Setting, result: Result) -> Entry:
    entry: Entry = {
        "started": time.time() - result.duration_s,
        "format": result.format,
        "total_chars": result.total_chars,
    }
    if not result.confidential:
        entry["title"] = result.title[:200]
    if path := result.markdown_file:
        entry["markdown_file"] = os.path.abspath(path)
        if result.pages or result.notices or result.confidential:
            origin = origin_of(result, redact=result.confidential)
            _keep_origin(setting, _mark(path), _as_json(origin).encode())
        if not (result.confidential or setting.options.password or result.skip_reason):
            entry |= {
                "stamp": stamp_of(os.stat(path)),
                "variant": "" if result.llm_error else setting.variant,
                "fingerprint": result.frontmatter.get("markitai_fingerprint"),
            }
    return entry


def _folder(options: Options) -> Path:
    return options.cache_dir / "history" / "v1"


def _journals(options: Options) -> Iterator[bytes]:
    yield bytes(_unwritten)
    for name in ("journal.jsonl", "earlier.jsonl") if options.cache.enabled else ():
        with suppress(OSError):
            yield (_folder(options) / name).read_bytes()


def _parse(line: bytes) -> Entry | None:
    with suppress(ValueError):
        entry = json.loads(line)
        if isinstance(entry, dict) and entry.keys() >= {"time", "source", "scope"}:
            return entry
    return None


def _open(path: str, mode: Literal["ab", "wb"]) -> FileIO:
    try:
        return FileIO(path, mode)
    except FileNotFoundError:
        private_dir(Path(path).parent)
        return FileIO(path, mode)


def _append(setting: _Setting, line: bytes) -> None:
    options = setting.options
    if options.cache.enabled:
        with suppress(OSError, MarkitaiError):
            journal = f"{setting.folder}/journal.jsonl"
            with _open(journal, "ab") as stream:  # one write, so lines do not mix
                stream.write(line)
                size = stream.tell()
            if size > min(_JOURNAL_BYTES, options.cache.max_size_bytes // 16):
                os.replace(journal, f"{setting.folder}/earlier.jsonl")
                room = options.cache.max_size_bytes // 4
                keep_newest(_folder(options) / "origins", _ORIGINS_KEPT, room)
            return
    _unwritten.extend(line)
    del _unwritten[:-_JOURNAL_BYTES]


def _keep_origin(setting: _Setting, mark: str, data: bytes) -> None:
    if setting.options.cache.enabled:
        path = f"{setting.folder}/origins/{mark}"
        with suppress(OSError, MarkitaiError), _open(path, "wb") as stream:
            stream.write(data)
            return
    _unwritten_origins[mark] = data
    if len(_unwritten_origins) > _ORIGINS_KEPT:
        _unwritten_origins.popitem(last=False)


def _mark(path: Path) -> str:
    """Knows a file again after a move, without reading it all. Pages survive a same-size edit."""
    with FileIO(path) as stream:
        head = stream.read(_SAMPLE_BYTES)
        size = stream.seek(0, os.SEEK_END)
        stream.seek(max(size - _SAMPLE_BYTES, 0))
        return sha256(b"%d %b%b" % (size, head, stream.read())).hexdigest()[:24]
