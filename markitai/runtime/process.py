"""The parent's handle on one worker process."""

import asyncio
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any

from markitai.errors import MarkitaiError
from markitai.runtime import channel
from markitai.runtime.launching import Process

_PIPE_BYTES = 1 << 16


class WorkerLost(MarkitaiError):
    """The process crashed or hung, and is gone."""


class WorkerProcess:
    def __init__(self, process: Process) -> None:
        self.alive = True
        self.busy = False  # a call was sent and its answer has not come
        self.unheard = 1  # calls whose answers nobody waits for; the first is its warming up
        self.retiring = False
        self._inbox: asyncio.Queue[bytes | None] = asyncio.Queue()
        self._process = process
        self.pid = self._process.pid
        assert self._process.stdout
        _listen(self._process.stdout, self._inbox.put_nowait)

    def has_ended(self) -> bool:
        return not self.alive or self._process.poll() is not None

    def send(self, *message: Any) -> None:
        assert self._process.stdin
        with suppress(OSError):  # `receive` reports the death
            channel.send(self._process.stdin, *message)

    async def receive(self, patience: float) -> tuple[Any, ...]:
        try:
            async with asyncio.timeout(patience):
                data = await self._inbox.get()
        except TimeoutError:
            self.kill()
            raise WorkerLost(
                "TIMEOUT",
                f"The conversion made no progress for {patience:g} seconds and was stopped.",
                "Convert a part with `pages: ...`, or raise limits.worker_stall_seconds.",
            ) from None
        if data is None:
            self.kill()
            raise WorkerLost(
                "CONVERSION_FAILED",
                f"The worker crashed or was killed (status {self._process.returncode}).",
                "Try again. If it repeats, the file is probably damaged or too large for memory.",
            )
        message: tuple[Any, ...] = pickle.loads(data)
        return message

    def kill(self) -> None:
        if not self.alive:
            return
        self.alive = False
        if sys.platform == "win32":
            subprocess.run(
                ["taskkill", "/F", "/T", "/PID", str(self.pid)],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                check=False,
            )
        else:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.pid, 9)
        self._process.wait()
        with suppress(OSError):
            assert self._process.stdin
            self._process.stdin.close()


def _listen(pipe: IO[bytes], deliver: Callable[[bytes | None], None]) -> None:
    """Deliver each message on the event loop, and None when the worker is gone."""
    loop = asyncio.get_running_loop()
    unread = bytearray()

    def take(data: bytes) -> None:
        unread.extend(data)
        for message in channel.whole_messages(unread):
            deliver(message)
        if not data:
            deliver(None)

    def read() -> None:
        take(data := os.read(pipe.fileno(), _PIPE_BYTES))
        if not data:
            loop.remove_reader(pipe)
            pipe.close()

    def read_in_thread() -> None:
        with pipe, suppress(RuntimeError):  # the loop may have closed
            while data := os.read(pipe.fileno(), _PIPE_BYTES):
                loop.call_soon_threadsafe(take, data)
            loop.call_soon_threadsafe(take, b"")

    if sys.platform == "win32":  # its loop cannot watch such a pipe
        threading.Thread(target=read_in_thread, daemon=True).start()
    else:
        loop.add_reader(pipe, read)
