"""An event loop in a thread, for callers that are synchronous or have a loop of their own."""

import asyncio
import threading
from collections.abc import Coroutine
from concurrent.futures import Future
from typing import Any


class BackgroundLoop:
    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, name="markitai", daemon=True).start()

    def submit[Value](self, work: Coroutine[Any, Any, Value]) -> Future[Value]:
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    def run[Value](self, work: Coroutine[Any, Any, Value]) -> Value:
        future = self.submit(work)
        try:
            return future.result()
        finally:
            future.cancel()  # on Ctrl-C the work must stop too
