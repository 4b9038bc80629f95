"""A progress bar with rate and time left, shown only on a terminal."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress


class Bar:
    def __init__(self, display: Progress | None, title: str, unit: str) -> None:
        self._display, self._unit = display, unit
        self._started = time.monotonic()
        if display is not None:
            self._task = display.add_task(title, total=None, rate="")

    def update(self, done: int, total: int) -> None:
        if self._display is not None:
            rate = f"{done / max(time.monotonic() - self._started, 0.001):,.1f} {self._unit}/s"
            self._display.update(self._task, completed=done, total=total, rate=rate)


@contextmanager
def progress_bar(title: str, unit: str, *, quiet: bool) -> Iterator[Bar]:
    if quiet or not sys.stderr.isatty():
        yield Bar(None, title, unit)
        return
    from rich import progress
    from rich.console import Console

    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TextColumn("{task.fields[rate]}"),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    ) as display:
        yield Bar(display, title, unit)
