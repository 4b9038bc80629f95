"""Batches that a server runs in the background and keeps in memory."""

import asyncio
import json
import time
from collections import Counter, OrderedDict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from markitai.batch.runner import Numbered, run_batch
from markitai.errors import MarkitaiError, Notice
from markitai.job import Job, Outcome
from markitai.options import Options
from markitai.pipeline import Pipeline
from markitai.result import Usage
from markitai.source import Source, public_url
from markitai.storage import write_atomically

MANIFEST_VERSION = 1
_FINISHED_KEPT = 100
_PAGE_ITEMS = 100
_PAGE_BYTES = 26_000  # a reply carries its results twice, and must stay under 60 kB


class BatchJob:
    def __init__(
        self,
        job_id: str,
        sources: Sequence[tuple[str, Source | MarkitaiError]],
        options: Options,
        output_dir: Path,
        notices: Sequence[Notice],
    ) -> None:
        """Each source is given as its caller wrote it, and as found or refused."""
        self.id, self.output_dir = job_id, output_dir
        self.folder = output_dir / f"batch-{job_id}"
        self.status: Literal["running", "completed", "cancelled"] = "running"
        self.total = len(sources)
        self.failures: Counter[str] = Counter()
        self.usage: Usage | None = None
        self.notices = list(notices)
        self.ended = asyncio.Event()
        self._sources, self._options = sources, options
        self._started = time.monotonic()
        # Number and JSON text, in the order they finished: a fifth of the size of objects.
        self._finished: list[tuple[int, str, bool]] = []
        self._index_entries: list[tuple[str, str, str]] = []

    async def run(self, pipeline: Pipeline) -> None:
        try:
            lanes = self._options.batch.concurrency
            await run_batch(self._jobs(), self.total, pipeline, lanes, self._record)
            self.status = "completed"
        finally:
            if self.status == "running":
                self.status = "cancelled"
            self._write_manifest()
            self._sources, self._index_entries = (), []
            self.ended.set()

    def summary(self) -> dict[str, Any]:
        finished, failed = len(self._finished), self.failures.total()
        summary: dict[str, Any] = {
            "job_id": self.id,
            "status": self.status,
            "total": self.total,
            "done": finished - failed,
            "failed": failed,
            "finished": finished,
            "output_dir": str(self.output_dir),
            "failures_by_code": dict(self.failures),
            "warnings": [notice.text() for notice in self.notices],
        }
        if self.status != "running":
            summary["manifest"] = str(self.folder / "manifest.json")
        elif finished:
            elapsed = time.monotonic() - self._started
            summary["eta_s"] = round(elapsed / finished * (self.total - finished), 1)
        if self.usage:
            summary |= {"cost_usd": self.usage.cost_usd, "pricing": self.usage.pricing()}
        return summary

    def results(self) -> Iterator[dict[str, Any]]:
        return (json.loads(text) for _, text, _ in sorted(self._finished))

    def page(self, cursor: str | None, *, only: str | None) -> dict[str, Any]:
        """Finished items in input order.

        A cursor covers the items that had finished when it was made, and then those that have
        finished since, so none is skipped or repeated.
        """
        start, end, after = self._read_cursor(cursor)
        if start == end:
            end = len(self._finished)
        waiting = sorted(
            entry
            for entry in self._finished[start:end]
            if entry[0] > after and only in (None, "failed" if entry[2] else "ok")
        )
        results: list[dict[str, Any]] = []
        size = 0
        for number, text, _ in waiting[:_PAGE_ITEMS]:
            size += len(text.encode(errors="replace"))
            if results and size > _PAGE_BYTES:
                break
            results.append(json.loads(text))
            after = number
        if len(results) < len(waiting):
            return {"results": results, "next_cursor": f"{start}.{end}.{after}"}
        more = self.status == "running" or end < len(self._finished)
        return {"results": results, "next_cursor": f"{end}.{end}.0" if more else None}

    def _read_cursor(self, cursor: str | None) -> tuple[int, int, int]:
        with suppress(ValueError):
            start, end, after = map(int, (cursor or "0.0.0").split("."))
            if 0 <= start <= end <= len(self._finished):
                return start, end, after
        hint = "Pass a next_cursor from this job, or none to start again."
        raise MarkitaiError("INVALID_ARGUMENT", "The cursor is not one of this job's.", hint)

    def _jobs(self) -> Iterator[Numbered]:
        for number, (_, source) in enumerate(self._sources, 1):
            if isinstance(source, MarkitaiError):
                self._record(number, source)
            else:
                folder = self.folder / f"{number:04}"
                yield number, Job(source, self._options, folder, keep_chars=0)

    def _record(self, number: int, outcome: Outcome) -> None:
        entry: dict[str, Any] = {
            "index": number,
            "source": public_url(self._sources[number - 1][0]),
        }
        if isinstance(outcome, MarkitaiError):
            self.failures[outcome.code] += 1
            entry |= {"status": "error", "code": outcome.code, "error": str(outcome)}
        else:
            entry |= {
                "status": "ok",
                "markdown_file": str(outcome.markdown_file),
                "cost_usd": outcome.cost_usd,
                "warnings": outcome.warnings,
            }
            if outcome.chunks_file:
                entry["chunks_file"] = str(outcome.chunks_file)
            if self._options.output.profile == "okf" and outcome.markdown_file:
                path = outcome.markdown_file.relative_to(self.folder).as_posix()
                description = str(outcome.frontmatter.get("description", ""))
                self._index_entries.append((path, outcome.title, description))
        if outcome.usage:
            self.usage = self.usage or Usage()
            self.usage.add(outcome.usage)
        text = json.dumps(entry, ensure_ascii=False, separators=(",", ":"))
        self._finished.append((number, text, entry["status"] == "error"))

    def _write_manifest(self) -> None:
        entries = {number: text for number, text, _ in self._finished}
        lines = (
            entries.get(number)
            or json.dumps({"index": number, "source": public_url(given), "status": "cancelled"})
            for number, (given, _) in enumerate(self._sources, 1)
        )
        head = json.dumps({"version": MANIFEST_VERSION} | self.summary())[:-1]
        text = head + ', "results": [\n' + ",\n".join(lines) + "\n]}\n"
        try:
            write_atomically(self.folder / "manifest.json", text.encode(errors="replace"))
            if self._index_entries:
                from markitai.passes.profiles import okf_index

                index = okf_index(sorted(self._index_entries))
                write_atomically(self.folder / "index.md", index.encode(errors="replace"))
        except MarkitaiError as error:
            self.notices.append(Notice("manifest", error.message.removesuffix(".")))


class Jobs:
    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        self._running: dict[str, tuple[BatchJob, asyncio.Task[None]]] = {}
        self._finished: OrderedDict[str, BatchJob] = OrderedDict()
        self._forgotten: set[str] = set()

    async def start(self, job: BatchJob) -> None:
        task = asyncio.create_task(job.run(self._pipeline))
        self._running[job.id] = job, task
        task.add_done_callback(lambda _: self._retire(job))
        await asyncio.sleep(0)  # a task cancelled before it began would leave no manifest

    def get(self, job_id: str) -> BatchJob:
        if job_id in self._running:
            return self._running[job_id][0]
        if job_id in self._finished:
            return self._finished[job_id]
        hint = "Its files and manifest.json remain in its batch folder."
        if job_id in self._forgotten:
            message = f"Job {job_id} was forgotten: the latest {_FINISHED_KEPT} are kept."
            raise MarkitaiError("NOT_FOUND", message, hint)
        hint = "Use a job_id from batch_convert. Jobs end with the server; their files remain."
        raise MarkitaiError("NOT_FOUND", f"Unknown job {job_id[:40]}.", hint)

    async def cancel(self, job_id: str) -> BatchJob:
        job = self.get(job_id)
        if job_id in self._running:
            self._running[job_id][1].cancel()
            await job.ended.wait()
        return job

    async def aclose(self) -> None:
        await asyncio.gather(*map(self.cancel, list(self._running)))

    def _retire(self, job: BatchJob) -> None:
        del self._running[job.id]
        self._finished[job.id] = job
        if len(self._finished) > _FINISHED_KEPT:
            self._forgotten.add(self._finished.popitem(last=False)[0])
