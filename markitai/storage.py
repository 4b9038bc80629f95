"""Files that appear whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from markitai.errors import MarkitaiError

DRAFT_PREFIX = ".markitai-draft-"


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
    path = folder / f"{DRAFT_PREFIX}{os.getpid()}-{os.urandom(6).hex()}"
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


def scratch_name() -> Path:
    from tempfile import gettempdir

    return Path(gettempdir(), f"markitai-scratch-{os.urandom(8).hex()}")
