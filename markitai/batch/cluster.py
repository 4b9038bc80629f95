"""Run batch items on a Dask cluster whose workers see the same files."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Any

from markitai.errors import MarkitaiError
from markitai.job import Job, Outcome
from markitai.pipeline import shared_pipeline


class Cluster:
    def __init__(self, client: Any) -> None:
        self._client = client
        self._trial = asyncio.Lock()

    @classmethod
    async def connect(cls, address: str) -> Cluster:
        try:
            from distributed import Client
        except ImportError:
            raise MarkitaiError(
                "MISSING_COMPONENT",
                "Running on a cluster needs Dask, which is not installed.",
                'Install the extra from the checkout: pip install ".[cluster]".',
            ) from None
        try:
            return cls(await Client(address, asynchronous=True, timeout=10, set_as_default=False))
        except (OSError, ValueError) as error:
            raise MarkitaiError(
                "NETWORK_ERROR",
                f"Cannot reach a Dask scheduler at {address}: {error}.",
                "Start one with `dask scheduler`, and pass its address, such as tcp://HOST:8786.",
            ) from None

    async def threads(self) -> int:
        """How many groups the workers can run at once. Waits for the first worker."""
        await self._client.wait_for_workers(1)
        return sum((await self._client.nthreads()).values())

    async def aclose(self) -> None:
        await self._client.close()

    async def convert_group(
        self, jobs: Sequence[Job], done: Callable[[int, Outcome], None]
    ) -> None:
        if outcomes := await self._attempt(jobs):
            for place, outcome in enumerate(outcomes):
                done(place, outcome)
            return
        for place, job in enumerate(jobs):
            # Dask blames every task that a lost worker held, so suspects are tried one at a time.
            async with self._trial:
                outcomes = await self._attempt([job])
            done(place, outcomes[0] if outcomes else _killed_workers(job))

    async def _attempt(self, jobs: Sequence[Job]) -> list[Outcome] | None:
        """None if one worker after another died with these jobs in hand."""
        from distributed import KilledWorker

        future = self._client.submit(_Group(list(jobs)).convert, pure=False)
        try:
            outcomes: list[Outcome] = await future
        except KilledWorker:
            return None
        except Exception as error:
            raise _cluster_failed(error) from error
        except asyncio.CancelledError as error:
            task = asyncio.current_task()
            if task and not task.cancelling():  # how Dask reports that the scheduler is gone
                raise _cluster_failed(error) from error
            raise
        finally:
            future.release()
        return outcomes


class _Group:
    """An object, because Dask would search lists and tuples for tasks."""

    def __init__(self, jobs: list[Job]) -> None:
        self.jobs = jobs

    def convert(self) -> list[Outcome]:
        """On a Dask worker. Parsing still happens in our own processes, which can be killed."""
        loop, pipeline = shared_pipeline()
        outcomes: list[Outcome] = []
        loop.run(pipeline.convert_group(self.jobs, lambda _, outcome: outcomes.append(outcome)))
        return outcomes


def _killed_workers(job: Job) -> MarkitaiError:
    return MarkitaiError(
        "CONVERSION_FAILED",
        f"{job.label} killed each cluster worker that took it.",
        "Convert it alone, or give the workers more memory.",
    )


def _cluster_failed(error: BaseException) -> MarkitaiError:
    return MarkitaiError(
        "NETWORK_ERROR",
        f"The cluster failed ({type(error).__name__}: {error}).",
        "Check the scheduler, and that every worker has this markitai; then pass `resume: true`.",
    )
