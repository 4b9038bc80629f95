"""Give memory back after calls.

Left alone, a busy server grows for many minutes: Python seldom makes the full collection that frees
old cycles and its lists of spare objects, and glibc keeps what each thread has freed.
"""

import asyncio
import gc
import sys
import time
from contextlib import suppress

_LEAST_SECONDS = 2.0
_SHARE_OF_TIME = 0.002


class Tidier:
    def __init__(self) -> None:
        self._due = False
        self._pause = _LEAST_SECONDS

    def soon(self) -> None:
        if not self._due:
            self._due = True
            asyncio.get_running_loop().call_later(self._pause, self._release)

    def _release(self) -> None:
        started = time.thread_time()
        gc.collect()
        if sys.platform == "linux":
            import ctypes

            with suppress(AttributeError):  # musl gives it back unasked
                ctypes.CDLL(None).malloc_trim(0)
        self._due = False
        self._pause = max(_LEAST_SECONDS, (time.thread_time() - started) / _SHARE_OF_TIME)
