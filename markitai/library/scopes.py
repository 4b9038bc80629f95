"""Search a file, a folder, a list of files or all that is stored, and answer in time."""

import asyncio
import os
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from markitai import history
from markitai.errors import MarkitaiError
from markitai.library import catalog, intake
from markitai.library.budget import Reply
from markitai.library.documents import SMALL_BYTES, Library
from markitai.library.search import Request, search
from markitai.library.store import Held
from markitai.options import Options
from markitai.runtime.pool import Priority, Progress
from markitai.source import Source, is_url, public_url
from markitai.sources.folders import Walk
from markitai.sources.local import confine

_FAILURES_SHOWN = 3
_FEW_DOCUMENTS = 30
_UNEXPECTED_SKIPS = ("skipped_too_deep", "skipped_link", "skipped_unreadable")


class Files(NamedTuple):
    """Such as a job's outputs."""

    paths: Sequence[str]
    pending: int = 0


class Searcher:
    def __init__(self, library: Library, patience: float | None) -> None:
        """After `patience` seconds, a search answers from what is ready and the rest goes on."""
        self._library, self._patience = library, patience
        self._failures: dict[object, MarkitaiError] = {}
        self._filling: dict[object, dict[str, Held]] = {}
        self.index_is_behind = False

    async def search(
        self,
        request: Request,
        within: Source | Files | None,
        options: Options,
        progress: Progress | None = None,
    ) -> Reply:
        request.check()
        deadline = self._patience and time.monotonic() + self._patience

        async def attempt() -> Reply:
            status: Reply = {}
            if within is None:
                files, status = await self._everything(options, deadline)
            elif isinstance(within, Files):
                files, status = await self._gather(within, options, deadline)
            elif within.path and os.path.isdir(within.path):
                walk = Walk(options, output=within.path)
                paths = await asyncio.to_thread(_paths_in, walk, within.path)
                files, status = await self._gather(Files(paths), options, deadline)
                notices = (n for n in walk.notices() if n.code in _UNEXPECTED_SKIPS or not paths)
                if skipped := [notice.text() for notice in notices]:
                    status["warnings"] = status.get("warnings", []) + skipped
            else:
                continuing = bool(request.cursor)
                held = await self._library.hold(within, options, progress, continuing=continuing)
                files = {public_url(within.url) if within.url else str(within.path): held}
            reply, self.index_is_behind = await asyncio.to_thread(search, request, files, status)
            return reply

        return await self._library.persevering(attempt)

    async def _everything(
        self, options: Options, deadline: float | None
    ) -> tuple[dict[str, Held], Reply]:
        library = self._library
        store = library.main_store(options)
        waiting = await asyncio.to_thread(intake.backlog, store, options)
        outputs = [entry for entry in waiting if "stamp" in entry]
        if len(outputs) > _FEW_DOCUMENTS or sum(e["total_chars"] for e in outputs) > SMALL_BYTES:
            await _until(deadline, library.in_background("tend", lambda: library.tend(options)))
            waiting = await asyncio.to_thread(intake.backlog, store, options)
        elif waiting:
            await asyncio.to_thread(intake.catch_up, store, options)
            waiting = []
        scope = history.scope_of(options)
        pending = sum("stamp" in entry and scope in ("", entry["scope"]) for entry in waiting)
        files, changed = await asyncio.to_thread(self._still_true, options)
        fresh, status = await self._gather(Files(changed, pending), options, deadline)
        return files | fresh, status

    def _still_true(self, options: Options) -> tuple[dict[str, Held], list[str]]:
        """What is stored of files that are unchanged, and the files that have changed."""
        files, changed = {}, []
        listed = catalog.everything(self._library.open_stores(options), options)
        for name in sorted(listed, key=intake.is_markdown):  # a source before its Markdown file
            stamp = listed[name].stamp if is_url(name) else catalog.stamp_now(name)
            if stamp == listed[name].stamp:
                files[name] = listed[name].held
            elif stamp:
                changed.append(name)
        return files, changed

    async def _gather(
        self, wanted: Files, options: Options, deadline: float | None
    ) -> tuple[dict[str, Held], Reply]:
        library = self._library
        files = await asyncio.to_thread(library.unchanged, list(wanted.paths), options)
        setting = library.key_of("", options)
        keys = {p: (p, setting, catalog.stamp_now(p)) for p in wanted.paths if p not in files}
        if missing := {path: key for path, key in keys.items() if key not in self._failures}:
            ready = self._filling.setdefault(job := (setting, *wanted.paths), {})
            filling = library.in_background(job, lambda: self._fill(missing, ready, options))
            filling.add_done_callback(lambda _: self._filling.pop(job, None))
            await _until(deadline, filling)
            files |= {path: ready[path] for path in missing if path in ready}
        failed = {path: self._failures[key] for path, key in keys.items() if key in self._failures}
        status: Reply = {"pending": wanted.pending + len(wanted.paths) - len(files) - len(failed)}
        if status["pending"]:
            status["warnings"] = ["Some files are still being converted. Search again for them."]
        if failed:
            status["failed"] = len(failed)
            status["warnings"] = status.get("warnings", []) + _explain(failed)
        return files, status

    async def _fill(
        self,
        missing: dict[str, tuple[str, str, str | None]],
        ready: dict[str, Held],
        options: Options,
    ) -> None:
        library, queue = self._library, iter(missing.items())

        async def lane() -> None:
            for name, key in queue:
                try:
                    source = Source(os.path.basename(name), confine(Path(name), options))
                    ready[name] = await library.hold(source, options, None, Priority.BATCH)
                except MarkitaiError as error:
                    self._failures[key] = MarkitaiError(error.code, error.message, error.hint)
                except OSError as error:  # as when it is moved away meanwhile
                    self._failures[key] = MarkitaiError("NOT_FOUND", str(error), "Check the file.")

        await asyncio.gather(*(lane() for _ in range(library.pipeline.pool.cores + 1)))
        store = library.main_store(options)
        size = await asyncio.to_thread(intake.unindexed_bytes, store)
        await library.run(store, size, intake.index)


def _paths_in(walk: Walk, folder: Path) -> list[str]:
    return [str(path) for path, _ in walk.files(folder)]


async def _until(deadline: float | None, task: asyncio.Task[object]) -> None:
    await asyncio.wait([task], timeout=deadline and max(deadline - time.monotonic(), 0))
    if task.done():
        task.result()


def _explain(failed: dict[str, MarkitaiError]) -> list[str]:
    by_code: dict[str, list[str]] = {}
    for path, error in failed.items():
        by_code.setdefault(error.code, []).append(path)
    return [
        f"Not searched ({code}): {os.path.basename(paths[0])}"
        + (f" and {len(paths) - 1} more." if len(paths) > 1 else ".")
        + (f" {failed[paths[0]].hint}" if code in ("NEEDS_OCR", "PASSWORD_REQUIRED") else "")
        for code, paths in list(by_code.items())[:_FAILURES_SHOWN]
    ]
