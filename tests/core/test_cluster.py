import asyncio
from types import SimpleNamespace

import pytest

from markitai.batch.cluster import Cluster
from markitai.errors import MarkitaiError
from markitai.job import Job
from markitai.result import Result
from markitai.source import Source
from tests.support import options

distributed = pytest.importorskip("distributed")


class OneWorker:
    """Like Dask's scheduler, it blames every task that a worker held when it died."""

    def __init__(self):
        self.held = []

    def submit(self, convert, pure):
        jobs = convert.__self__.jobs
        future = asyncio.Future()
        self.held.append((future, jobs))
        asyncio.get_running_loop().call_soon(self.work)
        future.release = lambda: None
        return future

    def work(self):
        held, self.held = self.held, []
        dies = any(job.label == "poison" for _, jobs in held for job in jobs)
        for future, jobs in held:
            if dies:
                future.set_exception(distributed.KilledWorker("task", SimpleNamespace(), 3))
            else:
                future.set_result([Result(job.label) for job in jobs])


@pytest.mark.anyio
async def test_items_that_shared_a_worker_with_its_killer_do_not_fail():
    cluster, failed = Cluster(OneWorker()), {}

    async def convert(*names):
        def done(place, outcome):
            failed[names[place]] = isinstance(outcome, MarkitaiError)

        jobs = [Job(Source(name, data=b"words"), options(), None) for name in names]
        await cluster.convert_group(jobs, done)

    await asyncio.gather(convert("poison", "same group"), convert("same worker"))
    assert failed == {"poison": True, "same group": False, "same worker": False}
