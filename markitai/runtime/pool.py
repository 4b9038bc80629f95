"""Share worker processes among single calls, batch items and the parts of long documents."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Callable, Coroutine, Sequence
from contextlib import asynccontextmanager
from enum import IntEnum
from typing import Any

from markitai.runtime import launching
from markitai.runtime import worker as remote
from markitai.runtime.process import WorkerProcess

Progress = Callable[[int, int], None]  # parts done, parts in all

IDLE_SECONDS = 45.0


class Priority(IntEnum):
    SMALL_CALL = 0  # it does not queue behind long calls either
    CALL = 1  # someone is waiting: it gets a worker even when every core is busy
    CALL_PART = 2
    BATCH = 3
    BATCH_PART = 4


class Pool:
    def __init__(self, cores: int | None = None, idle_seconds: float = IDLE_SECONDS) -> None:
        self.cores = cores or launching.core_count()
        self._idle_seconds = idle_seconds
        self._idle: dict[WorkerProcess, asyncio.TimerHandle] = {}
        self._lent: dict[WorkerProcess, Priority] = {}
        self._waiting: list[deque[asyncio.Future[WorkerProcess]]] = [deque() for _ in Priority]
        self._background: set[asyncio.Task[None]] = set()

    async def run[Value](
        self,
        function: Callable[..., Value],
        *arguments: Any,
        priority: Priority = Priority.CALL,
        patience: float = 300,
        progress: Progress | None = None,
        on_emit: Callable[[Any], None] | None = None,
    ) -> Value:
        """Call a module-level function in a worker. Cancelling this kills the worker."""
        async with self._borrow(priority) as worker:
            of_parts = Priority.BATCH_PART if priority >= Priority.BATCH else Priority.CALL_PART
            call = _Call(self, worker, of_parts, patience, progress, on_emit)
            value: Value = await call.make(function, *arguments)
            return value

    def warm_up(self, modules: Sequence[str]) -> None:
        """Start workers before they are needed. A call that comes early queues behind this."""
        for _ in range(min(launching.MOST_AHEAD, self.cores) - len(self._idle) - len(self._lent)):
            self._rest(WorkerProcess(launching.launch(self.cores, modules)))

    def adopt_early_workers(self) -> None:
        while launching.early:
            self._rest(WorkerProcess(launching.early.pop()))

    def close(self) -> None:
        for task in self._background:
            task.cancel()
        for worker in [*self._idle, *self._lent]:
            self._dismiss(worker)

    @asynccontextmanager
    async def _borrow(self, priority: Priority) -> AsyncIterator[WorkerProcess]:
        turn: asyncio.Future[WorkerProcess] = asyncio.get_running_loop().create_future()
        self._waiting[priority].append(turn)
        self._hand_out()
        try:
            yield await turn
        finally:
            if turn.done() and not turn.cancelled() and not turn.exception():
                self._take_back(turn.result())

    def _hand_out(self) -> None:
        for priority, queue in zip(Priority, self._waiting, strict=True):
            while queue and (queue[0].done() or self._has_room(priority)):
                turn = queue.popleft()
                if not turn.done():
                    try:
                        worker = self._rested() or WorkerProcess(launching.launch(self.cores))
                    except OSError as error:
                        turn.set_exception(error)
                        continue
                    self._lent[worker] = priority
                    turn.set_result(worker)

    def _has_room(self, priority: Priority) -> bool:
        if priority <= Priority.CALL:
            return sum(lent == priority for lent in self._lent.values()) < self.cores + 2
        return len(self._lent) < self.cores

    def _is_wanted_elsewhere(self, priority: Priority) -> bool:
        return any(not turn.done() for queue in self._waiting[:priority] for turn in queue)

    def _rested(self) -> WorkerProcess | None:
        while self._idle:
            worker, timer = self._idle.popitem()
            timer.cancel()
            if not worker.has_ended():
                return worker
            worker.kill()
        return None

    def _take_back(self, worker: WorkerProcess) -> None:
        del self._lent[worker]
        if worker.busy or worker.retiring:
            worker.kill()
        if worker.alive:
            self._rest(worker)
        self._hand_out()

    def _rest(self, worker: WorkerProcess) -> None:
        loop = asyncio.get_running_loop()
        self._idle[worker] = loop.call_later(self._idle_seconds, self._dismiss, worker)

    def _dismiss(self, worker: WorkerProcess) -> None:
        if timer := self._idle.pop(worker, None):
            timer.cancel()
        worker.kill()

    def _start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._background.add(task)
        task.add_done_callback(self._background.discard)
        return task


class _Call:
    """One call in one worker, which may ask for its parts to be spread over others."""

    def __init__(
        self,
        pool: Pool,
        worker: WorkerProcess,
        part_priority: Priority,
        patience: float,
        progress: Progress | None = None,
        on_emit: Callable[[Any], None] | None = None,
    ) -> None:
        self.pool, self.worker, self.part_priority = pool, worker, part_priority
        self.patience, self.progress, self._on_emit = patience, progress, on_emit

    async def make(self, function: Callable[..., Any], *arguments: Any) -> Any:
        worker = self.worker
        worker.busy = True
        while worker.unheard:
            await worker.receive(self.patience)
            worker.unheard -= 1
        worker.send(function, arguments)
        while True:
            kind, *details = await worker.receive(self.patience)
            if kind in ("done", "failed"):
                value, worker.retiring = details
                worker.busy = False
                if kind == "failed":
                    raise value
                return value
            if kind == "spread":
                await _Spread(self, *details).run()
            elif kind == "emitted" and self._on_emit:
                self._on_emit(details[0])


class _Spread:
    """Deal parts to the worker that asked and to any that become idle."""

    def __init__(self, lead: _Call, count: int, shared: bytes | None) -> None:
        self._lead, self._count, self._shared = lead, count, shared
        self._undealt = deque(range(count))
        self._finished = 0
        self._outcomes: list[tuple[int, bytes]] = []
        self._error: Exception | None = None
        self._news = asyncio.Event()
        self._loading: set[asyncio.Task[Any] | None] = set()

    async def run(self) -> None:
        lead = self._lead
        others = min(lead.pool.cores, self._count) - 1 if self._shared else 0
        helpers = [lead.pool._start(self._help()) for _ in range(others)]
        mine = None
        try:
            while (kind := (await lead.worker.receive(lead.patience))[0]) != "gathered":
                if kind == "next":
                    if mine is not None:
                        self._count_one()
                    while not (self._undealt or self._outcomes or self._error):
                        self._news.clear()
                        await self._news.wait()
                    mine = self._undealt.popleft() if self._undealt else None
                    lead.worker.send(mine, self._outcomes, self._error)
                    self._outcomes = []
            if mine is not None:
                self._count_one()
        finally:
            self._undealt.clear()
            for helper in helpers:
                if helper not in self._loading:  # that one ends by itself, and stays warm
                    helper.cancel()

    async def _help(self) -> None:
        lead, task = self._lead, asyncio.current_task()
        try:
            while self._undealt:
                async with lead.pool._borrow(lead.part_priority) as worker:
                    call = _Call(lead.pool, worker, lead.part_priority, lead.patience)
                    self._loading.add(task)
                    await call.make(remote.load_parts, self._shared)
                    self._loading.discard(task)
                    try:
                        await self._work_through(call)
                    finally:
                        if worker.alive and not worker.busy:
                            worker.send(remote.load_parts, (None,))
                            worker.unheard += 1
        except Exception as error:  # noqa: BLE001 - raised in the worker that asked
            self._error = error
            self._news.set()

    async def _work_through(self, call: _Call) -> None:
        while self._undealt and not call.pool._is_wanted_elsewhere(call.part_priority):
            index = self._undealt.popleft()
            outcome = await call.make(remote.do_part, index)
            self._outcomes.append((index, outcome))
            self._count_one()
            self._news.set()

    def _count_one(self) -> None:
        self._finished += 1
        if self._lead.progress:
            self._lead.progress(self._finished, self._count)
