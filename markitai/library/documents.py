"""Get any file or address into a store, converting it only if need be, and read it there."""

import asyncio
import math
import os
import time
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from pathlib import Path
from typing import Any

from markitai import conversion, history
from markitai.errors import MarkitaiError, NeedsBrowser, limit_exceeded
from markitai.history import Entry
from markitai.job import Job
from markitai.library import catalog, intake
from markitai.library.intake import Name
from markitai.library.store import Held, PrivateStore, Store, StoreLost, StoreUnusable
from markitai.library.stored import Stored
from markitai.options import Options
from markitai.pipeline import Pipeline, cache_rules
from markitai.runtime.pool import Priority, Progress
from markitai.source import Source, public_url
from markitai.sources.local import check_file
from markitai.storage import private_dir
from markitai.writers.frontmatter import frontmatter
from markitai.writers.output import FINGERPRINT_KEY

SMALL_BYTES = 4 << 20  # stored sooner in a thread than a worker could start
_DECRYPTED_BYTES = 256 << 20
_TEMPORARY_BYTES = 2 << 30
_RETRY_UNUSABLE_SECONDS = 60
_ADDRESSES_KEPT = 1000


class Library:
    def __init__(self, pipeline: Pipeline) -> None:
        self.pipeline = pipeline
        self._decrypted = PrivateStore(_DECRYPTED_BYTES, in_memory=True)
        # For when the cache is off or unusable, and for documents too large for it.
        self._temporary = PrivateStore(_TEMPORARY_BYTES, in_memory=False)
        self._unusable_until = 0.0
        self._tasks: dict[object, asyncio.Task[Any]] = {}
        self._refreshed: set[object] = set()
        self._addresses: OrderedDict[object, Held] = OrderedDict()

    @property
    def is_converting(self) -> bool:
        return bool(self._tasks)

    def close(self) -> None:
        for task in self._tasks.values():
            task.cancel()

    async def read[Value](
        self,
        source: Source,
        options: Options,
        reader: Callable[[Stored], Value],
        progress: Progress | None = None,
        *,
        continuing: bool = False,
    ) -> Value:
        def use(held: Held) -> Value:
            with held.store.reading() as database:
                document = Stored(database, held.digest)
                value = reader(document)
            if time.time() - document.used > 0.5:
                held.store.touch([held.digest])
            return value

        async def attempt() -> Value:
            held = await self.hold(source, options, progress, continuing=continuing)
            return await asyncio.to_thread(use, held)

        return await self.persevering(attempt)

    async def persevering[Value](self, attempt: Callable[[], Awaitable[Value]]) -> Value:
        """Trouble with the store costs a conversion, never the answer."""
        for _ in range(2):
            try:
                return await attempt()
            except StoreLost:
                self._addresses.clear()
            except StoreUnusable:
                break
        self._addresses.clear()
        self._unusable_until = time.monotonic() + _RETRY_UNUSABLE_SECONDS
        try:
            return await attempt()
        except StoreLost:
            message = "That is more text than can be held at once."
            raise MarkitaiError("LIMIT_EXCEEDED", message, "Search a smaller folder.") from None

    def main_store(self, options: Options) -> Store:
        usable = options.cache.enabled and time.monotonic() > self._unusable_until
        return Store(options) if usable else self._temporary

    def open_stores(self, options: Options) -> list[Store]:
        """All but the one for decrypted text."""
        main = self.main_store(options)
        return [main, self._temporary] if main.path and self._temporary.is_used else [main]

    def in_background[Value](
        self, key: object, work: Callable[[], Coroutine[Any, Any, Value]]
    ) -> asyncio.Task[Value]:
        """One task for each key. It outlives a call that times out, so the next one finds it."""

        def forget(task: asyncio.Task[Value]) -> None:
            del self._tasks[key]
            if not task.cancelled():
                task.exception()  # whoever still waits is told

        if key not in self._tasks:
            self._tasks[key] = asyncio.create_task(work())
            self._tasks[key].add_done_callback(forget)
        return self._tasks[key]

    def unchanged(self, paths: list[str], options: Options) -> dict[str, Held]:
        """Blocks."""
        options = _free_of_charge(options)
        if options.cache.no_cache or options.cache.no_cache_patterns:
            paths = [path for path in paths if self._may_reuse(path, options)]
        stores = [*self.open_stores(options), *[self._decrypted] * self._decrypted.is_used]
        if not options.password:
            return catalog.unchanged(stores, paths, options)
        return catalog.unchanged([self._decrypted], paths, _sealed(options))

    async def hold(
        self,
        source: Source,
        options: Options,
        progress: Progress | None = None,
        priority: Priority = Priority.CALL,
        *,
        continuing: bool = False,
    ) -> Held:
        """`continuing` reads on in the same copy of a web page, even if the page has changed."""
        options, label = _free_of_charge(options), source.url or str(source.path)
        key = self.key_of(label, options)
        if source.path:
            size, most = check_file(source.path, options), options.limits.max_file_bytes
            if size > most:
                raise limit_exceeded(f"{label} has {size:,} bytes", "max_file_bytes", most)
            if held := (await asyncio.to_thread(self.unchanged, [label], options)).get(label):
                return held
        elif continuing and key in self._addresses:
            return self._addresses[key]
        job = Job(source, options, None)
        stamp = source.path and catalog.stamp_now(source.path)
        task = self.in_background((key, stamp), lambda: self._obtain(job, priority, progress))
        held = await asyncio.shield(task)
        if cache_rules(options, job.label).cache.no_cache:
            self._refreshed.add(key)
        if source.url:
            self._addresses[key] = held
            if len(self._addresses) > _ADDRESSES_KEPT:
                self._addresses.popitem(last=False)
        return held

    def key_of(self, label: str, options: Options) -> str:
        return history.digest(
            label, options.fingerprint(), options.password, options.security, options.cache.enabled
        )

    def _may_reuse(self, label: str, options: Options) -> bool:
        """Under no_cache, only what this process has itself converted under no_cache."""
        skips = cache_rules(options, label).cache.no_cache
        return not skips or self.key_of(label, options) in self._refreshed

    async def _obtain(self, job: Job, priority: Priority, progress: Progress | None) -> Held:
        options, label, started = job.options, job.label, time.time()
        variant = catalog.variant_for(label, _sealed(options))
        path = job.source.path
        stamp = intake.settled_stamp(path, started) if path else ""
        name = Name(label, variant, history.scope_of(options), stamp, "")
        if path and intake.is_markdown(path):
            return await self._add(path, name, history.find_origin(path, options), options)
        asked = job
        if url := job.source.url:  # the fetcher knows when a page may be reused
            fetched = await self.pipeline.fetcher.fetch(url, cache_rules(options, url))
            job = job._replace(
                source=fetched.source, url=public_url(url), notices=tuple(fetched.notices)
            )
        fingerprint = await asyncio.to_thread(conversion.fingerprint_of, job)
        name = name._replace(key=intake.content_key(variant, label, fingerprint))
        if self._may_reuse(label, options):
            stores = [self._decrypted] if options.password else self.open_stores(options)
            if held := await asyncio.to_thread(catalog.by_content, stores, name):
                return held
            if output := await asyncio.to_thread(
                catalog.earlier_output, name, fingerprint, options
            ):
                return await self._add(output, name, history.find_origin(output, options), options)
        try:
            return await self._convert(job, name, priority, progress)
        except NeedsBrowser:
            return await self._convert(asked, name, priority, progress)

    async def _convert(
        self, job: Job, name: Name, priority: Priority, progress: Progress | None
    ) -> Held:
        options = job.options
        with conversion.scratch_folder() as folder:
            if options.password:  # decrypted text and pictures never touch the disk
                output = options.output._replace(text_only=True, format="markdown")
                no_images = type(options.screenshot)()
                job = job._replace(
                    options=options._replace(output=output, screenshot=no_images), assets_dir=folder
                )
            else:
                job = job._replace(folder=private_dir(folder), keep_chars=0)
            result = await self.pipeline.convert(job, priority, progress)
            if result.markdown_file:
                # What was converted may be newer than what was hashed, or built by a browser.
                fingerprint = result.frontmatter.get(FINGERPRINT_KEY, "")
                name = name._replace(key=intake.content_key(name.variant, name.source, fingerprint))
            origin = history.origin_of(result, redact=False)
            if result.markdown_file:
                return await self._add(result.markdown_file, name, origin, options)
        text = frontmatter(result.frontmatter)[: result.body_offset] + result.markdown
        digest = await asyncio.to_thread(intake.add_text, self._decrypted, text, name, origin)
        return Held(self._decrypted, digest)

    async def _add(self, path: Path, name: Name, origin: Entry | None, options: Options) -> Held:
        size = os.stat(path).st_size
        store = self.main_store(options)
        if options.password or (origin and origin["confidential"]) or intake.is_decrypted(path):
            store = self._decrypted
        elif not store.has_room_for(size):
            store = self._temporary
        digest = await self.run(store, size, intake.add_file, path, name, origin, options)
        return Held(store, digest)

    async def run[Value](
        self, store: Store, size: int, function: Callable[..., Value], *arguments: Any
    ) -> Value:
        """Work on `size` bytes of a store, which is the function's first argument."""
        if store.path and size > SMALL_BYTES:
            return await self.pipeline.pool.run(function, store, *arguments)
        return await asyncio.to_thread(function, store, *arguments)

    async def tend(
        self, options: Options, priority: Priority = Priority.BATCH, seconds: float = math.inf
    ) -> bool:
        """`intake.tend`, in a worker; False if there is more to do."""
        work = intake.tend, (store := self.main_store(options)), options, seconds
        with suppress(StoreLost, StoreUnusable, MarkitaiError):
            if store.path:
                return await self.pipeline.pool.run(*work, priority=priority)
            return await asyncio.to_thread(*work)
        return True


def _free_of_charge(options: Options) -> Options:
    """Reading and searching never call a model, whatever is configured for conversions."""
    return options._replace(llm=options.llm._replace(enabled=False))


def _sealed(options: Options) -> Options:
    """Options whose variant differs for each password, so a wrong one finds nothing."""
    if not options.password:
        return options
    return options._replace(encoding=history.digest(options.password, options.encoding))
