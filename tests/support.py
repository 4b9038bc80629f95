"""Shortcuts that many tests share."""

import subprocess
import sys
import tempfile
from pathlib import Path

from markitai import conversion
from markitai.config import load_options
from markitai.source import Source


def options(config=None, **arguments):
    """Options from a configuration such as {"ocr": {"enabled": True}} and call arguments."""
    return load_options(overrides=config, arguments=arguments).options


def convert(path, config=None, **arguments):
    """Convert a file in this process, into a fresh folder beside it."""
    path = Path(path)
    folder = Path(tempfile.mkdtemp(prefix="out-", dir=path.parent))
    job = conversion.Job(Source(path.name, path), options(config, **arguments), folder)
    return conversion.convert(job)


def cli(*arguments, stdin=b"", **popen):
    """Run the real command; stdout and stderr come back as text."""
    command = [sys.executable, "-m", "markitai", *map(str, arguments)]
    done = subprocess.run(command, input=stdin, capture_output=True, check=False, **popen)
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    return done
