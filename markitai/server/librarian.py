"""A server's library, which is loaded when first used, and kept up while the server is idle."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, cached_property
from importlib import import_module
from typing import TYPE_CHECKING

from markitai.options import Options
from markitai.runtime.pool import Priority
from markitai.server.service import Service

if TYPE_CHECKING:
    from markitai.library.documents import Library
    from markitai.library.scopes import Searcher

_PATIENCE_SECONDS = 20  # clients end a call at about 60
_IDLE_SECONDS = 1.0
_TURN_SECONDS = 0.03  # of tending
_GRACE_SECONDS = 0.15  # for a turn to end: stopping it costs a warm worker


class Librarian:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._timer: asyncio.TimerHandle | None = None
        self._tending: asyncio.Task[None] | None = None
        self._converting = 0

    @cached_property
    def library(self) -> Library:
        from markitai.library.documents import Library

        return Library(self._service.pipeline)

    @cached_property
    def searcher(self) -> Searcher:
        from markitai.library.scopes import Searcher

        return Searcher(self.library, _PATIENCE_SECONDS)

    def warm_up(self) -> None:
        """Load what the first long reply and the first search will need."""
        for module in ("overview", "scopes"):
            import_module(f"markitai.library.{module}")

    @contextmanager
    def converting(self, options: Options) -> Iterator[None]:
        later = asyncio.get_running_loop().call_later
        grace = self._tending and later(_GRACE_SECONDS, self._tending.cancel)
        self._converting += 1
        try:
            yield
        finally:
            self._converting -= 1
            if grace:
                grace.cancel()
            self.tend_when_idle(options)

    def tend_when_idle(self, options: Options, *, postpone: bool = True) -> None:
        """Store and index the latest conversions, once that cannot slow down the next one."""
        if self._timer and postpone:
            self._timer.cancel()
        if not self._timer or postpone:
            self._timer = asyncio.get_running_loop().call_later(_IDLE_SECONDS, self._start, options)

    def close(self) -> None:
        for pending in (self._timer, self._tending):
            if pending:
                pending.cancel()
        if "library" in vars(self):
            self.library.close()

    def _start(self, options: Options) -> None:
        self._timer = None
        if self._tending and not self._tending.done():
            self.tend_when_idle(options)
        else:
            self._tending = asyncio.create_task(self._tend(options))

    async def _tend(self, options: Options) -> None:
        """In short turns at the lowest priority, so that any other work takes the core back."""
        while not (self._converting or self.library.is_converting):
            if await self.library.tend(options, Priority.BATCH_PART, _TURN_SECONDS):
                return
        self.tend_when_idle(options)


@cache
def librarian_of(service: Service) -> Librarian:
    return Librarian(service)
