"""The one way from a job to a result: fetch, read in a worker, enhance, write."""

import asyncio
import os
import threading
import time
from collections.abc import Awaitable, Callable, Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

from markitai import conversion, history
from markitai.document import Document
from markitai.errors import MarkitaiError, NeedsBrowser, Notice
from markitai.job import Job, Outcome
from markitai.options import Options
from markitai.result import Result
from markitai.runtime.pool import Pool, Priority, Progress
from markitai.runtime.process import WorkerLost
from markitai.source import public_url
from markitai.storage import remove_abandoned_drafts

if TYPE_CHECKING:
    from markitai.passes.llm import Enhancer
    from markitai.runtime.background import BackgroundLoop
    from markitai.sources.fetch import Fetched, Fetcher


_SMALL_CALL_BYTES = 256 << 10
_Run = Callable[..., Awaitable[Any]]  # `Pool.run` with this conversion's settings


def require_model(options: Options) -> None:
    """Fail before any work if enhancement is asked for and no model is configured."""
    if options.llm.enabled:
        from markitai.passes.llm.models import resolve_models

        resolve_models(options)


class Pipeline:
    """Holds what conversions share: workers, connections, the browser and the model router."""

    def __init__(self, pool: Pool | None = None) -> None:
        self.pool = pool or Pool()

    @cached_property
    def fetcher(self) -> Fetcher:
        from markitai.sources.fetch import Fetcher

        return Fetcher()

    @cached_property
    def enhancer(self) -> Enhancer:
        from markitai.passes.llm import Enhancer

        return Enhancer()

    async def aclose(self) -> None:
        self.pool.close()
        for name in ("fetcher", "enhancer"):
            if part := vars(self).pop(name, None):
                await part.aclose()

    async def convert(
        self, job: Job, priority: Priority = Priority.CALL, progress: Progress | None = None
    ) -> Result:
        started = time.perf_counter()
        require_model(job.options)
        patience = job.options.limits.worker_stall_seconds

        def run(function: Callable[..., Any], job: Job, *more: Any) -> Awaitable[Any]:
            small = priority == Priority.CALL and job.weight < _SMALL_CALL_BYTES
            rank = Priority.SMALL_CALL if small else priority
            return self.pool.run(
                function, job, *more, priority=rank, patience=patience, progress=progress
            )

        with conversion.scratch_folder() as scratch:
            job = job._replace(scratch=scratch)
            try:
                result = await (self._from_web if job.needs_fetch else self._from_bytes)(job, run)
            except asyncio.CancelledError:
                _clean_up_after(job)
                raise
            except MarkitaiError as error:
                if isinstance(error, WorkerLost):
                    _clean_up_after(job)
                history.record(job, error)
                raise
        result.duration_s = time.perf_counter() - started
        history.record(job, result)
        return result

    async def convert_group(
        self, jobs: Sequence[Job], done: Callable[[int, Outcome], None]
    ) -> None:
        """Convert batch items, and report each with its place in `jobs` as it ends."""
        if len(jobs) == 1 or any(job.needs_fetch or job.options.llm.enabled for job in jobs):
            for place, job in enumerate(jobs):
                done(place, await self._outcome(job))
            return
        finished = 0

        def count(outcome: Outcome) -> None:
            nonlocal finished
            finished += 1
            history.record(jobs[finished - 1], outcome)
            done(finished - 1, outcome)

        while finished < len(jobs):
            with conversion.scratch_folder() as scratch:
                try:
                    await self.pool.run(
                        conversion.convert_each,
                        jobs[finished:],
                        scratch,
                        priority=Priority.BATCH,
                        patience=jobs[0].options.limits.worker_stall_seconds,
                        on_emit=count,
                    )
                except (WorkerLost, OSError) as error:  # only the item in hand fails
                    if finished < len(jobs):
                        _clean_up_after(job := jobs[finished])
                        count(_coded(job, error))
                except asyncio.CancelledError:
                    for job in {job.folder: job for job in jobs[finished:]}.values():
                        _clean_up_after(job)
                    raise

    async def _outcome(self, job: Job) -> Outcome:
        try:
            return await self.convert(job, Priority.BATCH)
        except Exception as error:  # noqa: BLE001 - one item must not end its batch
            return _coded(job, error)

    async def _from_web(self, job: Job, run: _Run) -> Result:
        url = job.source.url or ""
        options = cache_rules(job.options, url)
        fetched = await self.fetcher.fetch(url, options)
        try:
            result = await self._from_bytes(_with_page(job, fetched), run)
        except NeedsBrowser:
            try:
                fetched = await self.fetcher.render(url, options)
            except MarkitaiError as error:
                reason = error.message.removesuffix(".")
                message = f"The page needs scripts, so content may be missing ({reason})"
                fetched.notices.append(Notice("needs_browser", message, hint=error.hint))
            settled = options._replace(fetch=options.fetch._replace(strategy="static"))
            result = await self._from_bytes(_with_page(job._replace(options=settled), fetched), run)
        result.fetch_cache_hit = fetched.cache_hit
        return result

    async def _from_bytes(self, job: Job, run: _Run) -> Result:
        if not job.options.llm.enabled:
            result: Result = await run(conversion.convert, job)
            return result
        job, document = await run(conversion.read, job)
        return document if isinstance(document, Result) else await self._enhance(job, document, run)

    async def _enhance(self, job: Job, base: Document, run: _Run) -> Result:
        answer = await self.enhancer.enhance(
            base,
            cache_rules(job.options, job.label),
            source_name=job.label,
            assets_dir=job.pictures_dir,
        )
        failure = answer.error
        facts: dict[str, Any] = {"usage": answer.usage, "llm_cache_hit": answer.cache_hit}
        if failure:
            message = f"{failure.message} This is the base Markdown"
            base.notices.append(Notice("llm_failed", message, hint=failure.hint))
            facts["llm_error"] = failure.message
        try:
            enhanced = None if failure else answer.document
            result: Result = await run(conversion.write, job, base, enhanced, facts)
            if failure and job.options.llm.on_failure == "fail":
                kept = f" The base Markdown is in {result.markdown_file}." * bool(job.folder)
                raise MarkitaiError(failure.code, failure.message + kept, failure.hint)
        except MarkitaiError as error:
            error.usage = answer.usage
            raise
        return result


_starting = threading.Lock()


@cache
def _shared(process_id: int) -> tuple[BackgroundLoop, Pipeline]:
    import atexit

    from markitai.runtime.background import BackgroundLoop

    loop, pipeline = BackgroundLoop(), Pipeline()
    atexit.register(lambda: os.getpid() == process_id and loop.run(pipeline.aclose()))
    return loop, pipeline


def shared_pipeline() -> tuple[BackgroundLoop, Pipeline]:
    """This process's pipeline for library callers, with the loop that it runs on."""
    with _starting:
        return _shared(os.getpid())  # a forked child has neither the thread nor the workers


def _coded(job: Job, error: Exception) -> MarkitaiError:
    return error if isinstance(error, MarkitaiError) else conversion.unexpected(job.label, error)


def _with_page(job: Job, fetched: Fetched) -> Job:
    return job._replace(
        source=fetched.source,
        url=public_url(job.source.url or ""),
        notices=(*job.notices, *fetched.notices),
        screenshot=fetched.screenshot,
    )


def cache_rules(options: Options, source: str) -> Options:
    from fnmatch import fnmatch

    patterns = options.cache.no_cache_patterns
    if any(fnmatch(source, pattern) or fnmatch(source, f"*/{pattern}") for pattern in patterns):
        return options._replace(cache=options.cache._replace(no_cache=True))
    return options


def _clean_up_after(job: Job) -> None:
    """A killed worker cannot remove what it was writing."""
    if job.folder:
        remove_abandoned_drafts(job.folder)
        remove_abandoned_drafts(job.pictures_dir)
