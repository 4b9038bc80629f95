"""Start worker processes. No event loop is needed, so a command can do it before its imports."""

import os
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress

from markitai.runtime import channel, worker

type Process = subprocess.Popen[bytes]

# A worker is a fresh interpreter, so the caller's script is never run again. -P keeps the
# working folder, which may be someone else's, off its import path.
_START = (
    "import sys; sys.path[:] = sys.argv[3:]; "
    "from markitai.runtime.worker import main; main(*map(int, sys.argv[1:3]))"
)
_ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")
MOST_AHEAD = 4  # workers that start before there is work for them

early: list[Process] = []  # until a pool takes them; they end with this process


def core_count() -> int:
    return os.process_cpu_count() or 1


def launch_early(modules: Sequence[str], count: int = MOST_AHEAD) -> None:
    cores = core_count()
    with suppress(OSError):  # it is reported when a worker is needed
        early.extend(launch(cores, modules) for _ in range(min(count, cores, MOST_AHEAD)))


def launch(cores: int, modules: Sequence[str] = ()) -> Process:
    """A worker that imports `modules`. Its first message says that it has."""
    process = subprocess.Popen(
        [sys.executable, "-P", "-c", _START, str(cores), str(os.getpid()), *_import_path()],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | _ONE_THREAD,
        # Its own group: Ctrl-C is the parent's to handle, and a kill takes its children too.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )
    assert process.stdin
    with suppress(OSError):  # its death shows when its answer is read
        channel.send(process.stdin, worker.warm_up, (modules,))
    return process


def _import_path() -> list[str]:
    untrusted = [""]
    with suppress(OSError):  # the working folder may have been deleted under a running server
        untrusted.append(os.getcwd())
    package_root = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
    kept = [path for path in sys.path if path == package_root or path not in untrusted]
    return [*kept, package_root]
