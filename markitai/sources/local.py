"""Whether a path is a file that we may read."""

import os
import re
import stat
from pathlib import Path

from markitai.errors import MarkitaiError
from markitai.options import Options
from markitai.source import is_secret_file


def check_file(path: Path, options: Options) -> int:
    """The file's size."""
    try:
        status = os.lstat(path)
        real = path
        if stat.S_ISLNK(status.st_mode):
            status, real = os.stat(path), path.resolve()
    except FileNotFoundError, NotADirectoryError:
        raise MarkitaiError("NOT_FOUND", f"File not found: {path}.", _look_again(path)) from None
    except PermissionError:
        raise _unreadable(path) from None
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        message = f"File not found: {str(path)[:300]!r} ({reason})."
        raise MarkitaiError("NOT_FOUND", message, "Check the path.") from None
    if stat.S_ISDIR(status.st_mode):
        if not is_listable(path):
            raise _unreadable(path)
        raise MarkitaiError(
            "INVALID_ARGUMENT",
            f"{path} is a directory, not a file.",
            "Name a file in it. Over MCP, batch_convert takes a folder and list_files lists one.",
        )
    if not stat.S_ISREG(status.st_mode):
        message = f"{path} is a device, pipe or socket, not a file."
        raise MarkitaiError("INVALID_ARGUMENT", message, "Save its content to a file first.")
    if is_secret_file(path.name) or is_secret_file(real.name) or _is_our_config(real, options):
        raise MarkitaiError(
            "NOT_ALLOWED",
            f"{path} is a kind of file that holds keys, so it is never converted.",
            "If it holds none, copy it to another name.",
        )
    if not os.access(path, os.R_OK):
        raise _unreadable(path)
    return status.st_size


def is_listable(path: Path) -> bool:
    """Whether this is a folder that opens. On macOS, its permissions alone do not say."""
    try:
        os.scandir(path).close()
    except OSError, ValueError:
        return False
    return True


def confine(path: Path, options: Options) -> Path:
    """The path, if it lies in one of the configured roots, with links and ".." resolved."""
    if not options.security.roots:
        return path
    real = Path(os.path.realpath(path))
    roots = [Path(root).expanduser().resolve() for root in options.security.roots]
    if not any(map(real.is_relative_to, roots)):
        raise MarkitaiError(
            "NOT_ALLOWED",
            f"{path} is outside the folders that this server may use.",
            f"Use a path under {' or '.join(map(str, roots))}.",
        )
    return real if ".." in path.parts else path


def _is_our_config(path: Path, options: Options) -> bool:
    return any(
        ours and path.name.lower() == ours.name.lower() and ours.exists() and ours.samefile(path)
        for ours in (options.config_file, options.home / "config.json")
    )


def _unreadable(path: Path) -> MarkitaiError:
    return MarkitaiError(
        "NOT_ALLOWED", f"No permission to read {path}.", "Check its permissions and its folder's."
    )


def _look_again(path: Path) -> str:
    from difflib import get_close_matches
    from itertools import islice

    try:
        with os.scandir(path.parent) as entries:
            names = [entry.name for entry in islice(entries, 2000)]
    except OSError:
        return "Its folder does not exist either. Check the path."
    # Many names share an extension, so it only chooses among those with the closest stem.
    stems = {name: _stem(name) for name in names}
    for stem in get_close_matches(_stem(path.name), set(stems.values()), n=1, cutoff=0.7):
        namesakes = [name for name in names if stems[name] == stem and name != path.name]
        if closest := get_close_matches(path.name, namesakes, n=1, cutoff=0):
            return f"Did you mean {closest[0]}?"
    return "Check the path."


def _stem(name: str) -> str:
    """Without up to two extensions, as in a.tar.gz or a.pdf.md."""
    return re.sub(r"(?<=.)(\.[a-z][a-z0-9]{0,3})?\.[a-z][a-z0-9]*$", "", name.casefold())
