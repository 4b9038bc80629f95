"""Finished readings on disk, so that a conversion that was cut off continues where it stopped."""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path

from markitai.errors import MarkitaiError
from markitai.ocr.reading import Reading, TextLine
from markitai.options import Options
from markitai.storage import private_dir, write_atomically
from markitai.version import __version__

_FORMAT = 2
# Each shelf is bounded on its own, so that storing a page never lists the whole cache.
_SHELVES = 16


def entry_path(options: Options, *ingredients: bytes | memoryview) -> Path:
    digest = hashlib.sha256(f"{_FORMAT} {__version__}".encode())
    for ingredient in ingredients:
        digest.update(ingredient)
    key = digest.hexdigest()
    return options.cache_dir / "ocr" / f"{int(key, 16) % _SHELVES:x}" / f"{key}.json"


def load(path: Path) -> Reading | None:
    try:
        width, height, lines, rules, illustrations, *rest = json.loads(path.read_bytes())
        lines = [TextLine(list(map(tuple, words)), *measures) for words, *measures in lines]
        rules, illustrations = list(map(tuple, rules)), list(map(tuple, illustrations))
        os.utime(path)
        return Reading(width, height, lines, rules, illustrations, *rest)
    except OSError, ValueError, TypeError, IndexError:
        return None


def save(path: Path, reading: Reading, options: Options) -> None:
    """A cache that cannot be written is no reason to fail."""
    with suppress(MarkitaiError, OSError):
        private_dir(path.parent)
        write_atomically(path, json.dumps(reading).encode())
        room = options.cache.max_size_bytes / _SHELVES
        entries = [(entry.stat(), entry) for entry in path.parent.glob("*.json")]
        for status, entry in sorted(entries, key=lambda pair: -pair[0].st_mtime_ns):
            room -= status.st_size
            if room < 0:
                entry.unlink(missing_ok=True)
