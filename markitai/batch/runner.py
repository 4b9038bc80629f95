"""Feed jobs to a pipeline or a cluster through a bounded window."""

import asyncio
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Protocol

from markitai.job import Job, Outcome

Numbered = tuple[int, Job]

# Small files travel together, as the trip to a worker costs as much as converting one.
_GROUP_FILES = 64
_GROUP_BYTES = 1 << 20


class Converter(Protocol):
    async def convert_group(
        self, jobs: Sequence[Job], done: Callable[[int, Outcome], None]
    ) -> None: ...


async def run_batch(
    jobs: Iterable[Numbered],
    total: int,
    converter: Converter,
    concurrency: int,
    done: Callable[[int, Outcome], None],
) -> None:
    """Call `done` with each job's number and outcome. Jobs are drawn only as room comes free."""
    groups = _groups(jobs, total, concurrency)

    async def lane() -> None:
        for group in groups:
            numbers, members = zip(*group, strict=True)
            await converter.convert_group(
                members,
                lambda place, outcome, numbers=numbers: done(numbers[place], outcome),  # type: ignore[misc]
            )

    try:
        async with asyncio.TaskGroup() as lanes:
            for _ in range(min(concurrency, total)):
                lanes.create_task(lane())
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None


def _groups(jobs: Iterable[Numbered], total: int, lanes: int) -> Iterator[list[Numbered]]:
    group: list[Numbered] = []
    weight = 0.0
    for drawn, entry in enumerate(jobs):
        size = entry[1].weight
        # Groups shrink towards the end, so that all cores finish together.
        most = min(_GROUP_FILES, (total - drawn) // (2 * lanes))
        if group and (len(group) >= most or weight + size > _GROUP_BYTES):
            yield group
            group, weight = [], 0
        group.append(entry)
        weight += size
    if group:
        yield group
