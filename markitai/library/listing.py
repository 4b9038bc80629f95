"""The files in a folder that can be converted, and the latest conversions."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import islice
from pathlib import Path

from markitai import history
from markitai.errors import MarkitaiError
from markitai.history import Entry
from markitai.library.budget import Budget, Reply, cursor_for, read_cursor
from markitai.options import Options
from markitai.sources.folders import Walk, compile_glob


def in_folder(
    folder: Path, globs: Sequence[str], options: Options, budget: Budget, cursor: str | None
) -> Reply:
    if not os.path.isdir(folder):
        if os.path.exists(folder):
            raise MarkitaiError("INVALID_ARGUMENT", f"{folder} is not a directory.", "Name one.")
        raise MarkitaiError("NOT_FOUND", f"Directory not found: {folder}.", "Check the path.")
    walk = Walk(options, globs)
    paths = [path for path, _ in walk.files(folder)]
    skip = read_cursor(cursor, 0, 1)[0] if cursor else 0
    reply = {"total": len(paths), "skipped": dict(walk.skipped)}
    return _part(map(_file, paths[skip:]), skip, reply, budget)


def recent(globs: Sequence[str], options: Options, budget: Budget, cursor: str | None) -> Reply:
    skip = read_cursor(cursor, 0, 1)[0] if cursor else 0
    chosen = (each for each in conversions(options) if _is_chosen(each["path"], globs))
    return _part(islice(chosen, skip, None), skip, {}, budget)


def conversions(options: Options) -> Iterator[Reply]:
    """The latest success of each source, newest first."""
    seen = set()
    for entry in history.latest(options):
        if "code" not in entry and entry["source"] not in seen:
            seen.add(entry["source"])
            yield {"path": entry["source"]} | described(entry)


def described(entry: Entry) -> Reply:
    reply = {"time": _moment(entry["time"])}
    shown = ("title", "format", "total_chars", "code", "error")
    reply |= {key: entry[key] for key in shown if key in entry}
    if os.path.isfile(entry.get("markdown_file", "")):
        reply["markdown_file"] = entry["markdown_file"]
    return reply


def _is_chosen(path: str, globs: Sequence[str]) -> bool:
    path = path.replace(os.sep, "/").lstrip("/")
    wanted = [glob for glob in globs if not glob.startswith("!")]
    matching = {glob for glob in globs if compile_glob(glob.removeprefix("!")).fullmatch(path)}
    return matching.issubset(wanted) and bool(matching or not wanted)


def _file(path: Path) -> Reply:
    reply: Reply = {"path": str(path)}
    with suppress(OSError):
        status = os.stat(path)
        reply |= {"bytes": status.st_size, "modified": _moment(status.st_mtime)[:10]}
    return reply


def _moment(seconds: float) -> str:
    return datetime.fromtimestamp(max(seconds, 86400)).astimezone().isoformat(timespec="seconds")


def _part(files: Iterator[Reply], skip: int, reply: Reply, budget: Budget) -> Reply:
    shown, more = budget.take(files, reply)
    following = cursor_for(0, skip + len(shown)) if more else None
    return {"files": shown} | reply | {"next_cursor": following}
