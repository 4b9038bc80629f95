"""What the commands that read and search documents share."""

import asyncio
import json
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Awaitable, Callable
from functools import partial

from markitai.cli.console import say
from markitai.cli.flags import add_reading_flags, load, new_parser
from markitai.errors import respell
from markitai.library.budget import Budget, Reply
from markitai.library.documents import Library
from markitai.options import Options
from markitai.pipeline import Pipeline
from markitai.source import locate


def reading_parser(command: str, description: str, epilog: str) -> ArgumentParser:
    parser = new_parser(command, description, epilog)
    parser.add_argument("--cursor", help="go on from where an earlier call stopped")
    parser.add_argument("--max-chars", type=positive, metavar="N", help="the size of the answer")
    parser.add_argument("--json", action="store_true", help="print what the MCP tool would return")
    add_reading_flags(parser)
    return parser


def positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise ArgumentTypeError("must be a whole number, 1 or more")
    return int(text)


def reading_options(parser: ArgumentParser, flags: Namespace) -> Options:
    """Those of the user's own, who is not confined to a server's roots."""
    options = load(parser, flags).options
    return options._replace(
        output=options.output._replace(format="markdown"),
        security=options.security._replace(roots=()),
    )


def with_library(work: Callable[[Library], Awaitable[Reply]]) -> Reply:
    async def run() -> Reply:
        library = Library(Pipeline())  # it starts workers only if something must be converted
        try:
            return await work(library)
        finally:
            library.close()
            await library.pipeline.aclose()

    return asyncio.run(run())


def answer(parser: ArgumentParser, flags: Namespace, reader: Callable[..., Reply]) -> Reply:
    options = reading_options(parser, flags)
    bounded = partial(reader, budget=Budget(flags.max_chars), cursor=flags.cursor)
    return with_library(lambda library: library.read(locate(flags.file), options, bounded))


def show(reply: Reply, flags: Namespace, as_text: Callable[[Reply], str]) -> int:
    if "warnings" in reply:
        reply["warnings"] = [respell(warning, "cli") for warning in reply["warnings"]]
    if flags.json:
        print(json.dumps(reply, ensure_ascii=False, indent=2))
        return 0
    print(as_text(reply), end="", flush=True)
    for warning in reply.get("warnings", ()):
        say(f"warning: {warning}")
    if reply.get("next_cursor"):
        say(f"More follows: add --cursor {reply['next_cursor']}")
    return 0


def place(position: Reply) -> str:
    units = [f"{unit} {position[unit]}" for unit in ("page", "slide", "sheet") if unit in position]
    return ", ".join([*units, f"line {position['line']}"])
