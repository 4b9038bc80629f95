"""`markitai outline`."""

from argparse import ArgumentParser
from functools import partial

from markitai.cli.console import say
from markitai.cli.reading import answer, place, positive, reading_parser, show
from markitai.library.budget import Reply
from markitai.library.headings import outline


def build_parser() -> ArgumentParser:
    parser = reading_parser(
        "outline",
        "List a document's headings, with each section's place and size.",
        "example:\n  markitai outline manual.pdf --depth 2",
    )
    parser.add_argument("file", help="a path or URL")
    parser.add_argument("--depth", type=positive, metavar="N", help="the deepest heading level")
    return parser


def main(argv: list[str]) -> int:
    parser = build_parser()
    flags = parser.parse_args(argv)
    return show(answer(parser, flags, partial(outline, depth=flags.depth)), flags, _as_text)


def _as_text(reply: Reply) -> str:
    if not reply["total_headings"]:
        say("This document has no headings.")
    elif "deeper_headings" in reply:
        say(f"{reply['deeper_headings']} headings below --depth {reply['depth']} are left out.")
    return "".join(
        f"{'#' * each['level']} {each['title']}  ({place(each)}; {each['chars']:,} chars)\n"
        for each in reply["headings"]
    )
