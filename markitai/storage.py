"""Files that appear whole or not at all."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from markitai.errors import MarkitaiError

DRAFT_PREFIX = ".markitai-draft-"
# A folder may be shared by several machines, whose process ids mean nothing here.
_MACHINE_PREFIX = DRAFT_PREFIX + ("" if sys.platform == "win32" else f"{os.uname().nodename[:40]}-")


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
    try:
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


def write_atomically(path: Path, data: bytes) -> None:
    with draft(path.parent) as (temporary, stream):
        stream.write(data)
        stream.close()
        os.replace(temporary, path)


def private_dir(path: Path) -> Path:
    """Create a folder, and any missing parents, that only this user can enter."""
    if not path.is_dir():
        private_dir(path.parent)
        try:
            path.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise write_failed(path, error) from error
    return path


def scratch_name(prefix: str = "markitai-scratch") -> Path:
    from tempfile import gettempdir

    return Path(gettempdir(), f"{prefix}-{os.urandom(8).hex()}")


def remove_abandoned_drafts(folder: Path) -> None:
    """Delete the drafts of this machine's processes that no longer run."""
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.startswith(_MACHINE_PREFIX):
                process_id = entry.name.removeprefix(_MACHINE_PREFIX).partition("-")[0]
                if process_id.isdecimal() and not _may_be_writing(int(process_id)):
                    with suppress(OSError):
                        os.unlink(entry.path)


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
