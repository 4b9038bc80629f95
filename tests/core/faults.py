"""Work for real worker processes, which import this module."""

import ctypes
import os
import subprocess
import sys
import time
from pathlib import Path

from markitai import context


def crash():
    ctypes.string_at(0)


def babble():
    os.write(1, b"noise\n")
    print("more noise", flush=True)
    return sys.stdin.read()


def hang(note):
    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
    Path(f"{note}.new").write_text(f"{os.getpid()} {child.pid}")
    os.rename(f"{note}.new", note)
    time.sleep(600)


def hang_with_files(scratch, folder, note):
    from markitai.storage import draft

    Path(scratch).mkdir()
    with draft(Path(folder)):
        hang(note)


def meet(task):
    """Ends only once two processes have each taken a part."""
    folder, number, fault = task
    Path(folder, str(os.getpid())).touch()
    while len(os.listdir(folder)) < 2:
        time.sleep(0.01)
    if fault and os.getpid() != fault:
        crash()
    return number * number


def spread(folder, count, helper_crashes=False):
    fault = helper_crashes and os.getpid()
    return context.host.map(meet, [(folder, number, fault) for number in range(count)])


def crash_on_poison(jobs, scratch):
    from markitai import conversion

    for job in jobs:
        if job.source.name == "poison.txt":
            crash()
        conversion.convert_each([job], scratch)
