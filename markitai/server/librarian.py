"""A server's library, which is loaded when first used, and kept up while the server is idle."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, cached_property
from typing import TYPE_CHECKING

from markitai.options import Options
from markitai.server.service import Service

if TYPE_CHECKING:
    from markitai.library.documents import Library
    from markitai.library.scopes import Searcher

_PATIENCE_SECONDS = 20  # clients end a call at about 60
_IDLE_SECONDS = 1.0
_SLOW_SECONDS = 0.3


class Librarian:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._timer: asyncio.TimerHandle | None = None
        self._converting = 0

    @cached_property
    def library(self) -> "Library":
        from markitai.library.documents import Library

        return Library(self._service.pipeline)

    @cached_property
    def searcher(self) -> "Searcher":
        from markitai.library.scopes import Searcher

        return Searcher(self.library, _PATIENCE_SECONDS)

    @contextmanager
    def converting(self, options: Options) -> Iterator[None]:
        """A slow conversion leaves the server free to load what the first search will need."""
        loading = asyncio.get_running_loop().call_later(_SLOW_SECONDS, lambda: self.searcher)
        self._converting += 1
        try:
            yield
        finally:
            self._converting -= 1
            loading.cancel()
        self.tend_when_idle(options)

    def tend_when_idle(self, options: Options, *, postpone: bool = True) -> None:
        """Store and index the latest conversions, once that cannot slow down the next one."""
        if self._timer and postpone:
            self._timer.cancel()
        if not self._timer or postpone:
            self._timer = asyncio.get_running_loop().call_later(_IDLE_SECONDS, self._tend, options)

    def close(self) -> None:
        if self._timer:
            self._timer.cancel()
        if "library" in vars(self):
            self.library.close()

    def _tend(self, options: Options) -> None:
        self._timer = None
        if self._converting:
            self.tend_when_idle(options)
        else:
            self.library.in_background("tend", lambda: self.library.tend(options))


@cache
def librarian_of(service: Service) -> Librarian:
    return Librarian(service)
