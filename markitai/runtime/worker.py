"""A worker's side: run the calls that arrive on stdin, one at a time."""

import gc
import os
import pickle
import sys
import time
from _thread import start_new_thread
from collections.abc import Callable, Sequence
from importlib import import_module
from queue import SimpleQueue
from typing import IO, Any

from markitai import context
from markitai.runtime.channel import receive, send
from markitai.storage import abandon_work

# Native libraries keep what they once allocated, so a worker that grew this far is replaced.
_RETIRING_GROWTH_BYTES = 900 << 20

_shared: tuple[Callable[[Any], Any], Sequence[Any]] | None = None  # another worker's parts


class Worker(context.Host):
    def __init__(self, cores: int, outgoing: IO[bytes]) -> None:
        self.cores = cores
        self.inbox: SimpleQueue[bytes] = SimpleQueue()
        self._outgoing = outgoing
        self._last_tick = 0.0
        self._spreading = False
        self._first_peak = _peak_bytes()  # it may be the parent's, which Linux hands down

    def serve(self) -> None:
        while True:
            data = self.inbox.get()
            try:
                function, arguments = pickle.loads(data)
                del data
                send(self._outgoing, "done", function(*arguments), self._has_grown())
            except Exception as error:  # noqa: BLE001 - raised again in the parent
                send(self._outgoing, "failed", _portable(error), self._has_grown())
            function = arguments = None

    def _has_grown(self) -> bool:
        return _peak_bytes() - self._first_peak > _RETIRING_GROWTH_BYTES

    def emit(self, value: object) -> None:
        send(self._outgoing, "emitted", value)

    def tick(self) -> None:
        if (now := time.monotonic()) - self._last_tick > 0.25:
            self._last_tick = now
            send(self._outgoing, "tick")

    def map[Part, Outcome](
        self, work: Callable[[Part], Outcome], parts: Sequence[Part]
    ) -> list[Outcome]:
        """The parent hands each part to this worker or to an idle one."""
        if len(parts) < 2 or self._spreading or _shared:
            return super().map(work, parts)
        outcomes: dict[int, Outcome] = {}
        shared = pickle.dumps((work, parts), pickle.HIGHEST_PROTOCOL) if self.cores > 1 else None
        send(self._outgoing, "spread", len(parts), shared)
        del shared
        self._spreading = True
        try:
            while len(outcomes) < len(parts):
                send(self._outgoing, "next")
                mine, theirs, error = pickle.loads(self.inbox.get())
                if error:
                    raise error
                outcomes |= {index: pickle.loads(outcome) for index, outcome in theirs}
                if mine is not None:
                    outcomes[mine] = work(parts[mine])
        finally:
            self._spreading = False
            send(self._outgoing, "gathered")
        return [outcomes[index] for index in range(len(parts))]


def load_parts(shared: bytes | None) -> None:
    global _shared
    _shared = pickle.loads(shared) if shared else None


def do_part(index: int) -> bytes:
    assert _shared
    work, parts = _shared
    return pickle.dumps(work(parts[index]), pickle.HIGHEST_PROTOCOL)


def warm_up(modules: Sequence[str]) -> None:
    for module in modules:
        import_module(module)
    gc.freeze()


def main(cores: int, parent: int) -> None:
    # The pipes move aside, so that what a library prints or reads cannot reach them.
    incoming, outgoing = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    context.relax_garbage_collection()
    worker = context.host = Worker(cores, outgoing)
    start_new_thread(_listen, (incoming, worker.inbox, parent))
    try:
        worker.serve()
    except BrokenPipeError:
        _end(parent)


def _listen(incoming: IO[bytes], inbox: SimpleQueue[bytes], parent: int) -> None:
    """In a thread of its own, so that the parent's death is seen in the middle of a task too."""
    while (data := receive(incoming)) is not None:
        inbox.put(data)
        del data
    _end(parent)


def _end(parent: int) -> None:
    abandon_work(parent)
    if sys.platform != "win32" and os.getpgrp() == os.getpid():
        os.killpg(0, 9)  # with any program that it started
    os._exit(0)


def _portable(error: Exception) -> Exception:
    try:
        pickle.loads(pickle.dumps(error))
    except Exception:  # noqa: BLE001 - native libraries' errors fail here in many ways
        return RuntimeError(f"{type(error).__name__}: {error}")
    return error


def _peak_bytes() -> int:
    if sys.platform == "win32":
        return 0
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak * (1 if sys.platform == "darwin" else 1024)
