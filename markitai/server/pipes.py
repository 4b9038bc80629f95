"""Stdin and stdout on the event loop itself.

The SDK reads and writes them in threads, which is a quarter of the time of a small call.
"""

import asyncio
import os
import stat
import sys
from collections.abc import AsyncIterator
from contextlib import suppress

_LONGEST_LINE = 1 << 30


def are_usable() -> bool:
    """The loop takes only POSIX pipes and sockets, and makes them non-blocking for all sharers."""
    if sys.platform == "win32":
        return False
    with suppress(OSError):
        modes = [os.fstat(descriptor).st_mode for descriptor in (0, 1)]
        piped = all(stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode) for mode in modes)
        return piped and not (os.path.sameopenfile(0, 1) or os.path.sameopenfile(1, 2))
    return False


class Pipes:
    """As much of a text file as the SDK's `stdio_server` uses."""

    async def open(self) -> None:
        # The protocol moves aside, so that what a library or a child prints or reads misses it.
        incoming, outgoing = os.fdopen(os.dup(0), "rb", 0), os.fdopen(os.dup(1), "wb", 0)
        with open(os.devnull, "rb") as nothing:
            os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)
        loop = asyncio.get_running_loop()
        self._reader = asyncio.StreamReader(_LONGEST_LINE)
        await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(self._reader), incoming)
        transport, protocol = await loop.connect_write_pipe(
            lambda: asyncio.StreamReaderProtocol(asyncio.StreamReader()), outgoing
        )
        transport.set_write_buffer_limits(0)  # so that `flush` leaves nothing behind
        self._writer = asyncio.StreamWriter(transport, protocol, None, loop)

    async def __aiter__(self) -> AsyncIterator[str]:
        async for line in self._reader:
            yield line.decode(errors="replace")

    async def write(self, text: str) -> None:
        if not self._writer.is_closing():
            self._writer.write(text.encode())

    async def flush(self) -> None:
        with suppress(ConnectionError):  # the client is gone, and stdin is about to say so
            await self._writer.drain()
