"""`markitai read`."""

import json
from argparse import ArgumentParser
from functools import partial

from markitai.cli.console import say
from markitai.cli.reading import answer, place, reading_parser, show
from markitai.library import headings, reading
from markitai.library.budget import Reply


def build_parser() -> ArgumentParser:
    parser = reading_parser(
        "read",
        "Print a part of any document as Markdown, about 8,000 tokens at a time.",
        "examples:\n  markitai read manual.pdf --pages 12-14\n"
        '  markitai read manual.pdf --section "Install > Linux"',
    )
    parser.add_argument("file", help="a path or URL")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--pages", dest="part", metavar="LIST", help="pages or slides, such as 3-5,9, or a sheet")
    add("--lines", metavar="RANGE", help="such as 120-180")
    add("--section", "--heading", metavar="HEADING", help="with its subsections")
    add("--code", nargs="?", const="", metavar="LANGUAGE", help="the code blocks")
    add("--frontmatter", action="store_true", help="the metadata")
    return parser


def main(argv: list[str]) -> int:
    parser = build_parser()
    flags = parser.parse_args(argv)
    if flags.frontmatter:
        return show(answer(parser, flags, reading.frontmatter), flags, _metadata)
    if flags.code is not None:
        blocks = answer(parser, flags, partial(reading.code_blocks, language=flags.code))
        return show(blocks, flags, _code)
    if flags.section:
        reader = partial(headings.section, heading=flags.section)
    else:
        reader = partial(reading.read, pages=flags.part, lines=flags.lines)
    return show(answer(parser, flags, reader), flags, _text)


def _text(reply: Reply) -> str:
    """Only the text goes to stdout, so that the parts add up to the whole."""
    say(f"[{_citation(reply)}]")
    for other in reply.get("matches", ())[1:]:
        say(f"Also matches: {_citation(other)}")
    if "table_header" in reply:
        say(f"The table's header is:\n{reply['table_header']}")
    return str(reply["markdown"])


def _citation(position: Reply) -> str:
    return "; ".join(filter(None, [position["heading_path"], place(position)]))


def _code(reply: Reply) -> str:
    return "".join(
        f"[{block['language'] or 'code'}; {_citation(block)}]\n{block['markdown']}\n"
        + (f"[goes on to line {block['end_line']}]\n\n" if "read_cursor" in block else "\n")
        for block in reply["blocks"]
    )


def _metadata(reply: Reply) -> str:
    return json.dumps(reply["frontmatter"], ensure_ascii=False, indent=2) + "\n"
