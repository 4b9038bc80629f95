"""Messages for people. They go to stderr, as stdout carries results."""

import io
import os
import sys

from markitai.errors import MarkitaiError, respell

# A file's name or title must not be able to drive the terminal.
_VISIBLE = {code: f"\\x{code:02x}" for code in [*range(32), *range(127, 160)] if code != 10}


def prepare_streams() -> None:
    if sys.stderr is None:  # closed, so messages would go to stdout or to the next file opened
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        os.set_inheritable(2, True)
        sys.stderr = open(2, "w", encoding="utf-8")  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")


def say(text: str) -> None:
    print(text.translate(_VISIBLE), file=sys.stderr)


def fail(error: MarkitaiError) -> int:
    say(f"error: {error.message} [{error.code}]\nhint: {respell(error.hint, 'cli')}")
    return 1
