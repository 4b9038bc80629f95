"""`markitai init`."""

import os
import sys
from argparse import ArgumentParser
from pathlib import Path

from markitai.cli.console import say
from markitai.cli.flags import new_parser
from markitai.config import files, schema
from markitai.config.environment import home_folder
from markitai.options import Options

_OFTEN_CHANGED = (
    "output.on_conflict",
    "output.profile",
    "output.page_markers",
    "llm.enabled",
    "llm.model_list",
    "image.max_width",
    "ocr.enabled",
    "ocr.lang",
)


def build_parser() -> ArgumentParser:
    parser = new_parser("init", "Write a starting configuration. An existing one is kept.")
    add = parser.add_argument
    add("-y", "--yes", action="store_true", help="do not ask")
    add("--local", action="store_true", help="write ./markitai.json, which sets how output looks")
    add("-o", "--output", metavar="PATH", help="write this file, or markitai.json in this folder")
    return parser


def main(argv: list[str]) -> int:
    flags = build_parser().parse_args(argv)
    named = flags.output or flags.config or (files.LOCAL_NAME if flags.local else None)
    path = Path(named).expanduser().absolute() if named else home_folder() / "config.json"
    if os.path.isdir(path):
        path /= files.LOCAL_NAME
    if os.path.exists(path):
        say(f"{path} exists and is unchanged. Use `markitai config set KEY VALUE`.")
        return 0
    if not flags.yes and sys.stdin.isatty() and input(f"Write {path}? [Y/n] ").lower()[:1] == "n":
        return 0
    defaults = dict(schema.flatten(Options()))
    settings = schema.nest({key: defaults[key] for key in _OFTEN_CHANGED})
    if path.name == files.LOCAL_NAME:
        settings = {
            name: values for name, values in files.only_looks(settings)[0].items() if values
        }
    files.write_settings(path, settings)
    say(f"Wrote {path}. Model keys go in {home_folder() / '.env'}.")
    return 0
