"""Names in the output folder, and what happens when one is taken."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path

from markitai.storage import draft

_LONGEST_STEM_BYTES = 220  # of the usual 255, leaving room for ".v2.page0001.jpg"
_FORBIDDEN = re.compile(r'[\x00-\x1f\x7f/\\<>:"|?*\ud800-\udfff]')
_WINDOWS_DEVICES = {"con", "prn", "aux", "nul", "conin$", "conout$"} | {
    f"{port}{number}" for port in ("com", "lpt") for number in range(1, 10)
}


def safe_name(name: str) -> str:
    """One path component that every file system takes."""
    name = _FORBIDDEN.sub("_", name).strip(" .") or "document"
    if name.partition(".")[0].lower() in _WINDOWS_DEVICES:
        name = f"_{name}"
    encoded = name.encode()
    if len(encoded) > _LONGEST_STEM_BYTES:
        from zlib import crc32

        name = f"{encoded[: _LONGEST_STEM_BYTES - 9].decode(errors='ignore')}-{crc32(encoded):08x}"
    return name


def url_stem(url: str, *, whole_path: bool = False) -> str:
    from urllib.parse import unquote, urlsplit

    parts = urlsplit(url)
    host = re.sub(r"\W", "_", parts.netloc.rpartition("@")[2])
    segments = [unquote(segment) for segment in parts.path.split("/") if segment]
    if whole_path or not segments:
        return safe_name("_".join([host, *segments]))
    return safe_name(f"{host}_{segments[-1]}" if parts.query else segments[-1])


def versions(folder: Path, stem: str, suffix: str) -> Iterator[Path]:
    yield folder / f"{stem}{suffix}"
    for number in count(2):
        yield folder / f"{stem}.v{number}{suffix}"


def write_new(
    folder: Path,
    stem: str,
    suffix: str,
    content: Iterable[bytes],
    *,
    overwrite: bool = False,
    reuse_equal: bool = False,
) -> tuple[Path, bool]:
    """Write under the first free version of a name. Says too whether an equal file was there."""
    with draft(folder) as (temporary, stream):
        stream.writelines(content)
        stream.close()
        names = versions(folder, stem, suffix)
        path = next(names)
        if overwrite:
            os.replace(temporary, path)
            return path, False
        while not _claim(temporary, path):
            if reuse_equal and _same_content(temporary, path):
                return path, True
            path = next(names)
        return path, False


def _claim(temporary: Path, path: Path) -> bool:
    """Give the file this name unless it is taken, in one step, as other processes compete."""
    try:
        try:
            os.link(temporary, path)
        except FileExistsError:
            raise
        except OSError:  # FAT and some network file systems have no hard links
            path.touch(exist_ok=False)
            os.replace(temporary, path)
    except FileExistsError:
        return False
    return True


def _same_content(first: Path, second: Path) -> bool:
    import filecmp

    return second.is_file() and filecmp.cmp(first, second, shallow=False)
