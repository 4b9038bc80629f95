"""Convert several inputs, a folder or a .urls list."""

import asyncio
import os
import signal
import sqlite3
import sys
import time
from argparse import Namespace
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AsyncExitStack, closing, suppress
from pathlib import Path
from typing import Any

from markitai.batch import report
from markitai.batch.ledger import Ledger
from markitai.batch.plan import Item, digest, plan
from markitai.batch.runner import Converter, Numbered, run_batch
from markitai.cli.console import fail, say
from markitai.cli.progress import progress_bar
from markitai.cli.summary import summarise
from markitai.errors import MarkitaiError, Notice, merge_notices
from markitai.job import Job, Outcome
from markitai.options import Options
from markitai.pipeline import Pipeline, require_model
from markitai.source import Source, public_url
from markitai.sources.folders import Walk
from markitai.storage import remove_abandoned_drafts


def convert_many(
    sources: Sequence[Source],
    options: Options,
    output: Path | None,
    flags: Namespace,
    started: float,
) -> int:
    walk = Walk(options, flags.glob, output)
    notices: list[Notice] = []
    items = plan(sources, options, walk, notices)
    if flags.dry_run or not output:
        return _list(items, notices, flags)
    require_model(options)
    names = sorted(os.path.realpath(s.path) if s.path else public_url(s.url or "") for s in sources)
    try:
        with closing(Ledger(output, digest("\n".join(names))[:6], resume=flags.resume)) as ledger:
            batch = _Batch(ledger, options, output, flags)
            interrupted = False
            try:
                asyncio.run(batch.run(items))
            except KeyboardInterrupt, asyncio.CancelledError:
                interrupted = True
            seconds = time.perf_counter() - started
            return batch.finish(merge_notices(notices), dict(walk.skipped), seconds, interrupted)
    except sqlite3.Error as error:
        raise MarkitaiError(
            "WRITE_FAILED",
            f"Cannot keep the batch's state in {output}: {error}.",
            "Check the folder's permissions and free space, then pass `resume: true`.",
        ) from error


def _list(items: Iterable[Item], notices: list[Notice], flags: Namespace) -> int:
    if flags.json:
        entries = (report.entry(item.name, None, is_url=not item.source.path) for item in items)
        pieces = report.envelope(entries, batch=True, seconds=0, error=None, ok=True, dry_run=True)
        sys.stdout.writelines(pieces)
    else:
        count = 0
        for count, item in enumerate(items, 1):  # noqa: B007
            print(f"{item.name} -> {item.target}.md")
        say(f"Would convert {count:,}.")
    for notice in merge_notices(notices):
        say(notice.text("cli"))
    return 0


def _has_output(job: Job) -> bool:
    stem = f"{job.folder}/{job.stem}"
    return any(os.path.exists(stem + suffix) for suffix in (".md", ".llm.md", ".json"))


def _numbered(named: Iterable[tuple[str, report.Entry]]) -> Iterator[tuple[str, report.Entry]]:
    """URLs that differ only in a secret or an output name would share a key in the report."""
    seen: Counter[str] = Counter()
    for name, item in named:
        seen[name] += 1
        yield name if seen[name] == 1 else f"{name} ({seen[name]})", item


class _Batch:
    def __init__(self, ledger: Ledger, options: Options, output: Path, flags: Namespace) -> None:
        self._ledger, self._options, self._output, self._flags = ledger, options, output, flags
        self._urls: dict[str, Item] = {}  # by key: they may hold secrets, so they are not stored
        self._in_hand: dict[int, Job] = {}

    async def run(self, items: Iterable[Item]) -> None:
        task = asyncio.current_task()
        assert task
        with suppress(NotImplementedError):  # Windows
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
        async with AsyncExitStack() as stack:
            converter, lanes = await self._connect(stack)
            await self._plan(items)
            total = sum(
                n for (_, status), n in self._ledger.counts().items() if status == "pending"
            )
            bar = stack.enter_context(progress_bar("Converting", "files", quiet=self._flags.quiet))
            finished = 0

            def done(number: int, outcome: Outcome) -> None:
                nonlocal finished
                self._record(number, outcome)
                finished += 1
                bar.update(finished, total)

            bar.update(0, total)
            await run_batch(self._jobs(), total, converter, lanes, done)

    def finish(
        self, notices: list[Notice], passed_over: dict[str, int], seconds: float, interrupted: bool
    ) -> int:
        warnings = [notice.text("cli") for notice in notices]
        more = {"passed_over": passed_over, "warnings": warnings}
        path = unwritten = None
        try:
            path = self._write_listings(more)
        except MarkitaiError as failure:  # on a full disk, the summary is needed all the more
            unwritten = failure
        if self._flags.json:
            error = "Interrupted." if interrupted else unwritten.message if unwritten else None
            sys.stdout.writelines(
                report.envelope(self._entries(), batch=True, seconds=seconds, error=error, **more)
            )
        failed = summarise(self._named(), warnings, seconds, path, quiet=self._flags.quiet)
        if unwritten:
            fail(unwritten)
        if interrupted:
            say("Interrupted. Run the same command with --resume to continue.")
        return 130 if interrupted else 10 if failed or unwritten else 0

    def _write_listings(self, more: dict[str, Any]) -> Path | None:
        report.write_index(self._output, self._options, self._entries())
        if self._options.output.report is False:
            return None
        groups = {"documents": self._named(urls=False), "urls": _numbered(self._named(urls=True))}
        return report.write_report(self._output, self._ledger.id, self._options, groups, **more)

    async def _connect(self, stack: AsyncExitStack) -> tuple[Converter, int]:
        lanes = self._options.batch.concurrency
        if self._flags.cluster:
            from markitai.batch.cluster import Cluster

            cluster = await Cluster.connect(self._flags.cluster)
            stack.push_async_callback(cluster.aclose)
            if not self._flags.quiet:
                say("Connected to the scheduler. The batch starts once it has a worker.")
            return cluster, self._flags.concurrency or max(lanes, 2 * await cluster.threads())
        pipeline = Pipeline()
        stack.push_async_callback(pipeline.aclose)
        pipeline.pool.adopt_early_workers()
        # The default must not leave a large machine's cores idle.
        is_default = lanes == Options().batch.concurrency and not self._flags.concurrency
        return pipeline, max(lanes, pipeline.pool.cores) if is_default else lanes

    async def _plan(self, items: Iterable[Item]) -> None:
        settings = digest(self._options.fingerprint())
        for count, item in enumerate(items):
            if item.source.url:
                self._urls[item.key] = item
            stamp = f"{settings} {item.stamp()}"
            self._ledger.add(item.key, item.target, item.name, stamp, is_url=not item.source.path)
            if not count % 1000:
                await asyncio.sleep(0)  # lets Ctrl-C in
        self._ledger.end_plan()

    def _jobs(self) -> Iterator[Numbered]:
        resume = self._flags.resume
        last_below, folder = None, self._output
        swept: set[str] = set()
        for number, key, target, is_url, earlier in self._ledger.pending():
            below, _, stem = target.rpartition("/")
            source = self._urls[key].source if is_url else Source(os.path.basename(key), Path(key))
            job = Job(source, self._options, folder, stem, 0, redo=resume, replaces=earlier)
            if below != last_below:
                last_below, folder = below, self._output / below
                job = job._replace(folder=folder)
                if resume and below not in swept:
                    swept.add(below)
                    remove_abandoned_drafts(folder)
                    remove_abandoned_drafts(job.pictures_dir)
            if self._flags.cluster and not _has_output(job):
                job = job._replace(redo=True)  # Dask runs a lost worker's items again
            self._in_hand[number] = job
            yield number, job

    def _record(self, number: int, outcome: Outcome) -> None:
        job = self._in_hand.pop(number)
        item = report.entry(job.label, outcome, is_url=job.needs_fetch)
        self._ledger.record(number, item)
        if self._flags.verbose:
            say(f"{item['status']}: {job.label} {item['error'] or ''}".rstrip())
            for warning in item["warnings"]:
                say(f"  warning: {warning}")

    def _named(self, *, urls: bool | None = None) -> Iterator[tuple[str, report.Entry]]:
        for row in self._ledger.rows(urls=urls):
            item = row.entry or report.entry(row.name, None, is_url=row.is_url)
            listed_in = self._urls[row.key].listed_in if row.key in self._urls else None
            item |= {"source": row.name, "source_file": listed_in, "earlier_run": row.earlier}
            yield row.name, item

    def _entries(self) -> Iterator[report.Entry]:
        return (item for _, item in self._named())
