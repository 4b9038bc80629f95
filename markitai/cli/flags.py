"""Flags that several commands share, and the options that they give."""

import os
from argparse import ArgumentParser, BooleanOptionalAction, Namespace, RawDescriptionHelpFormatter
from functools import partial

from markitai.cli.console import say
from markitai.config import Loaded, load_options
from markitai.config.arguments import ARGUMENTS, apply_arguments
from markitai.config.files import parse_settings
from markitai.errors import MarkitaiError
from markitai.options import Options


def new_parser(command: str, description: str, epilog: str | None = None) -> ArgumentParser:
    parser = ArgumentParser(
        prog=f"markitai {command}".strip(),
        description=description,
        epilog=epilog,
        allow_abbrev=False,
        formatter_class=partial(RawDescriptionHelpFormatter, width=100, max_help_position=34),
    )
    parser.add_argument("-c", "--config", metavar="PATH", help="the configuration file")
    parser.add_argument("--config-json", metavar="JSON", help="settings that go over the file's")
    return parser


def add_reading_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("reading").add_argument
    switch = partial(add, action=BooleanOptionalAction)
    switch("--ocr", help="read scans and pictures, locally")
    add("--ocr-lang", metavar="LANG", help="if not Latin, Chinese or Japanese: ru, ko, ar, ...")
    add("--password", help="for an encrypted PDF or Office file")
    add("--encoding", metavar="NAME", help="of a text file, if it is misdetected")
    switch("--accurate", help="use a slower layout model for hard PDF tables")
    switch("--whole-page", help="keep a web page's navigation and everything else")
    add("-s", "--strategy", choices=("auto", "static", "playwright"), help="how to fetch URLs")
    switch("--cache", help="--no-cache skips reading caches, but still writes them")
    add("--refresh", action="store_true", default=None, help="the same as --no-cache")


def load(parser: ArgumentParser, flags: Namespace, *, report: bool = True) -> Loaded:
    """The options for these flags. `report` prints the configuration's warnings."""
    if flags.config and not os.path.isfile(os.path.expanduser(flags.config)):
        parser.error(f"the configuration file {flags.config} was not found")
    arguments = {name: value for name, value in vars(flags).items() if name in ARGUMENTS}
    if getattr(flags, "cache", None) is not None and not flags.refresh:
        arguments["refresh"] = not flags.cache
    try:
        apply_arguments(Options(), arguments | {"preset": None})
    except MarkitaiError as error:
        parser.error(str(error.for_caller("cli")))
    overrides = parse_settings(flags.config_json, "--config-json") if flags.config_json else None
    loaded = load_options(flags.config, overrides, arguments, "cli")
    for notice in loaded.notices if report else ():
        say(f"warning: {notice.text('cli')}")
    return loaded
