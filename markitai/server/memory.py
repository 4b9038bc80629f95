"""Give freed memory back. glibc keeps what each thread has freed, unless it is asked for it."""

import asyncio
import sys
from contextlib import suppress

_EVERY_SECONDS = 2.0


class Tidier:
    def __init__(self) -> None:
        self._due = False

    def soon(self) -> None:
        if sys.platform == "linux" and not self._due:
            self._due = True
            asyncio.get_running_loop().call_later(_EVERY_SECONDS, self._release)

    def _release(self) -> None:
        import ctypes

        self._due = False
        with suppress(AttributeError):  # musl gives it back unasked
            ctypes.CDLL(None).malloc_trim(0)
