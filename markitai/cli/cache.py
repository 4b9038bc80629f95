"""`markitai cache`."""

import json
import os
import shutil
import sys
from argparse import ArgumentParser
from contextlib import suppress
from pathlib import Path

from markitai.cli.console import say
from markitai.cli.flags import load, new_parser
from markitai.errors import MarkitaiError
from markitai.options import Options
from markitai.storage import write_failed


def build_parser() -> ArgumentParser:
    parser = new_parser(
        "cache",
        "Show or clear stored conversions, history, fetched pages, OCR results, model answers\n"
        "and the pictures of Markdown that was printed. Files in output folders are never touched.",
    )
    parser.add_argument("action", choices=("stats", "clear"))
    parser.add_argument("--json", action="store_true", help="for stats")
    parser.add_argument("-y", "--yes", action="store_true", help="clear without asking")
    return parser


def main(argv: list[str]) -> int:
    parser = build_parser()
    flags = parser.parse_args(argv)
    options = load(parser, flags).options
    parts = _parts(options)
    sizes = {path.name: _measure(path) for path in parts}
    total = sum(size["bytes"] for size in sizes.values())
    if flags.action == "clear":
        if parts and not flags.yes and not _confirmed(total):
            return 1
        for path in parts:
            _remove(path)
        say(f"Cleared {_readable(total)}.")
    elif flags.json:
        limits = {"enabled": options.cache.enabled, "max_size_bytes": options.cache.max_size_bytes}
        found = {"path": str(options.cache_dir), "total_bytes": total, "caches": sizes}
        print(json.dumps({"version": 1} | found | limits, indent=2))
    else:
        for name, size in sizes.items():
            print(f"{name:<12}{_readable(size['bytes']):>10}  {size['files']:,} file(s)")
        print(f"{'total':<12}{_readable(total):>10}  in {options.cache_dir}")
    return 0


def _parts(options: Options) -> list[Path]:
    paths = [*sorted(options.cache_dir.glob("*")), options.home / "py-assets"]
    return [path for path in paths if os.path.lexists(path)]


def _measure(path: Path) -> dict[str, int]:
    sizes = []
    files = (Path(folder, name) for folder, _, names in os.walk(path) for name in names)
    for file in files if path.is_dir() else [path]:
        with suppress(OSError):  # a running server may just have removed it
            sizes.append(file.lstat().st_size)
    return {"files": len(sizes), "bytes": sum(sizes)}


def _confirmed(total: int) -> bool:
    print(f"Clear {_readable(total)} of caches? [y/N] ", end="", file=sys.stderr, flush=True)
    if not (answer := sys.stdin.readline()):
        say("")
        raise MarkitaiError("INVALID_ARGUMENT", "Nothing was cleared.", "Pass -y to confirm.")
    return answer.strip().lower() in ("y", "yes")


def _remove(path: Path) -> None:
    try:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()
    except FileNotFoundError:
        shutil.rmtree(path, ignore_errors=True)  # a running server removed a part first
    except OSError as error:
        raise write_failed(path, error) from error


def _readable(size: int) -> str:
    return f"{size / 1e6:,.1f} MB" if size >= 100_000 else f"{size / 1e3:.1f} kB"
