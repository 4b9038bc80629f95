"""Files that appear whole or not at all."""

import os
import sys
from _thread import allocate_lock
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import BinaryIO

from markitai.errors import MarkitaiError

DRAFT_PREFIX = ".markitai-draft-"
# A folder may be shared by several machines, whose process ids mean nothing here.
_MACHINE = "" if sys.platform == "win32" else f"{os.uname().nodename[:40]}-"
_MACHINE_PREFIX = DRAFT_PREFIX + _MACHINE
_SCRATCH_PREFIX = f"markitai-scratch-{_MACHINE}"

_open_drafts: set[Path] = set()
_opening = allocate_lock()


def write_failed(path: Path, error: OSError) -> MarkitaiError:
    return MarkitaiError(
        "WRITE_FAILED",
        f"Cannot write to {path}: {error.strerror or error}.",
        "Check the folder's permissions and free space, or pass another `output_dir: ...`.",
    )


@contextmanager
def draft(folder: Path) -> Iterator[tuple[Path, BinaryIO]]:
    """A hidden file to fill, close and rename. Whatever is left of it is removed.

    Its name has the process id, so that the drafts of a killed process can be found.
    """
    path = folder / f"{_MACHINE_PREFIX}{os.getpid()}-{os.urandom(6).hex()}"
    _open_drafts.add(path)
    try:
        with _opening:
            try:
                stream = path.open("xb")
            except FileNotFoundError:
                folder.mkdir(parents=True, exist_ok=True)
                stream = path.open("xb")
        with stream:
            yield path, stream
    except OSError as error:
        raise write_failed(folder, error) from error
    finally:
        with suppress(OSError):
            os.unlink(path)
        _open_drafts.discard(path)


def write_atomically(path: Path, data: bytes) -> None:
    with draft(path.parent) as (temporary, stream):
        stream.write(data)
        stream.close()
        os.replace(temporary, path)


def private_dir(path: Path) -> Path:
    """Create a folder, and any missing parents, that only this user can enter."""
    if not os.path.isdir(path):
        private_dir(path.parent)
        try:
            path.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise write_failed(path, error) from error
    return path


def scratch_name(prefix: str | None = None) -> Path:
    """A name in the temporary folder. With a prefix of its own, it may outlive this process."""
    from tempfile import gettempdir

    prefix = prefix or f"{_SCRATCH_PREFIX}{os.getpid()}"
    return Path(gettempdir(), f"{prefix}-{os.urandom(8).hex()}")


def abandon_work(owner: int) -> None:
    """For a worker whose parent died: delete its own drafts and the parent's scratch folders."""
    _opening.acquire(timeout=1)  # for good: the thread that converts must not begin another draft
    _remove_scratch(lambda process_id: process_id == owner)
    for path in list(_open_drafts):
        with suppress(OSError):
            os.unlink(path)


@cache
def remove_abandoned_scratch() -> None:
    """Once in a process, delete the scratch folders of those killed along with their workers."""
    if sys.platform != "win32":  # it has no harmless signal to ask whether a process runs
        _remove_scratch(lambda process_id: not _may_be_writing(process_id))


def _remove_scratch(is_over: Callable[[int], bool]) -> None:
    from shutil import rmtree
    from tempfile import gettempdir

    for path, process_id in _owned(gettempdir(), _SCRATCH_PREFIX):
        if is_over(process_id):
            rmtree(path, ignore_errors=True)


def remove_abandoned_drafts(folder: Path) -> None:
    """Delete the drafts of this machine's processes that no longer run."""
    for path, process_id in _owned(folder, _MACHINE_PREFIX):
        if not _may_be_writing(process_id):
            with suppress(OSError):
                os.unlink(path)


def _owned(folder: Path | str, prefix: str) -> Iterator[tuple[str, int]]:
    """The entries whose names are the prefix, a process id and a random part."""
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.startswith(prefix):
                process_id = entry.name.removeprefix(prefix).rpartition("-")[0]
                if process_id.isdecimal() and len(process_id) < 10:
                    yield entry.path, int(process_id)


def _may_be_writing(process_id: int) -> bool:
    if sys.platform == "win32":
        return False  # there, a file that is still open cannot be deleted
    try:
        os.kill(process_id, 0)
    except OSError as error:
        return not isinstance(error, ProcessLookupError)
    with suppress(OSError):  # in a container, a dead orphan may never be reaped
        return b") Z " not in Path(f"/proc/{process_id}/stat").read_bytes()
    return True
