"""`markitai INPUT...`: decide between one conversion and a batch."""

import os
import sys
import time
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from contextlib import suppress
from functools import partial
from pathlib import Path

from markitai.cli import COMMANDS
from markitai.cli.console import fail
from markitai.cli.flags import add_reading_flags, load, new_parser
from markitai.errors import MarkitaiError
from markitai.source import Source, locate
from markitai.version import __version__

_EXAMPLES = """\
examples:
  markitai report.pdf                      Markdown on stdout
  markitai https://example.com/ -o out     a web page's main content
  markitai docs/ -o out --profile rag      a folder, with chunks for an index
  markitai scan.pdf --ocr --pages 1-5      OCR, offline
"""


def build_parser() -> ArgumentParser:
    commands = "".join(f"  {name:<10}{purpose}\n" for name, (_, purpose) in COMMANDS.items())
    parser = new_parser(
        "",
        "Convert documents, web pages and pictures to Markdown.",
        f"commands (markitai COMMAND --help):\n{commands}\n{_EXAMPLES}",
    )
    parser.usage = "markitai INPUT... [-o OUTPUT] [options]\n       markitai COMMAND ..."
    add = parser.add_argument
    add("inputs", nargs="*", metavar="INPUT", help="a file, URL, folder or .urls list; - is stdin")
    add("--name", help="a file name for stdin, which helps to detect its format")
    add("-p", "--preset", help="minimal, standard (llm, alt, desc), rich (and screenshot) or yours")
    add("-q", "--quiet", action="store_true", help="print only errors")
    add("-v", "--verbose", action="store_true", help="print every item and warning")
    add("-V", "--version", action="version", version=f"markitai {__version__}")

    add = parser.add_argument_group("output").add_argument
    switch = partial(add, action=BooleanOptionalAction)
    add("-o", "--output", metavar="PATH", help="a folder, or for one input an exact .md file")
    add("-f", "--format", choices=("markdown", "json"), help="json gives the document as data")
    add("--json", action="store_true", help="print what was done as JSON; needs -o")
    add("--profile", choices=("rag", "obsidian", "okf"), type=str.lower, help="shape the output")
    add("--on-conflict", choices=("rename", "overwrite", "skip"), help="when a name is taken")
    add("--pages", help='only these pages or slides, such as "1-5,9"')
    add("--sheets", action="append", metavar="NAME", help="only this sheet; repeatable")
    switch("--page-markers", help="a comment where each page or slide starts")
    switch("--pure", help="no frontmatter")
    switch("--text-only", help="no pictures")
    switch("--compress", help="shrink large pictures")
    switch("--screenshot", help="also write page images")
    switch("--screenshot-only", help="write page images and no text")

    add_reading_flags(parser)

    add = parser.add_argument_group("models").add_argument
    switch = partial(add, action=BooleanOptionalAction)
    switch("--llm", help="repair the text with a model, and add a description and tags")
    switch("--alt", help="with --llm: write alt text")
    switch("--desc", help="with --llm: describe pictures in images.json")
    switch("--keep-base", help="with --llm: also keep the unrepaired Markdown")
    add("--llm-concurrency", type=int, metavar="N", help="model requests at once")
    add("--no-cache-for", type=_split, action="extend", metavar="GLOBS", help="comma-separated")
    add("--no-remote-fetch", action="store_true", help="always so: no remote reader is ever used")

    add = parser.add_argument_group("batches").add_argument
    add(
        "-j", "--batch-concurrency", dest="concurrency", type=int, metavar="N", help="items at once"
    )
    add("--url-concurrency", type=int, metavar="N", help="requests at once to one host")
    add("-g", "--glob", action="append", default=[], help="filter a folder; repeatable; ! excludes")
    add("--max-depth", type=int, metavar="N", help="folder levels below the input (default 5)")
    add("--max-files", type=int, metavar="N", help="refuse a larger folder (default 10000; 0: any)")
    add("--dry-run", action="store_true", help="only list what would be converted")
    add("--resume", action="store_true", help="keep what is completed and unchanged; do the rest")
    add("--cluster", metavar="ADDRESS", help="run on this Dask scheduler")
    return parser


def main(argv: list[str]) -> int:
    started = time.perf_counter()
    parser = build_parser()
    flags = parser.parse_intermixed_args(argv)
    if not flags.inputs and sys.stdin.isatty():
        parser.print_help(sys.stderr)
        return 2
    try:
        return _run(parser, flags, started)
    except MarkitaiError as error:
        if flags.json:
            from markitai.batch.report import envelope

            message = str(error.for_caller("cli"))
            sys.stdout.writelines(envelope([], batch=False, seconds=0, error=message))
        return fail(error)


def _run(parser: ArgumentParser, flags: Namespace, started: float) -> int:
    options = load(parser, flags, report=not flags.quiet).options
    sources = [_source(parser, flags, text) for text in flags.inputs or ["-"]]
    first = sources[0]
    many = len(sources) > 1 or first.extension == "urls" or os.path.isdir(first.path or "")
    named = flags.output or (options.output.dir if many or flags.json else None)
    output = Path(os.path.abspath(os.path.expanduser(named))) if named and named != "-" else None
    if flags.json and not output:
        parser.error("--json needs -o, as stdout would otherwise carry the Markdown")
    if not (many or flags.dry_run or flags.cluster):
        from markitai.cli.single import convert_one

        return convert_one(first, options, output, flags, started)
    if not output and not flags.dry_run:
        parser.error("several inputs, a folder or a .urls list need -o FOLDER")
    if (
        output
        and output.suffix.lower() == ".md"
        and not os.path.isdir(output)
        and not flags.dry_run
    ):
        parser.error("with several inputs, -o must be a folder")
    if any(source.data is not None for source in sources):
        parser.error("stdin or a pipe cannot be part of a batch")
    if not (flags.dry_run or flags.cluster):
        from markitai.runtime.launching import launch_early

        launch_early(["markitai.conversion"], options.batch.concurrency)
    from markitai.cli.batch import convert_many

    return convert_many(sources, options, output, flags, started)


def _source(parser: ArgumentParser, flags: Namespace, text: str) -> Source:
    if text != "-":
        source = locate(text)
        with suppress(OSError):  # the conversion will say what is wrong
            if source.path and source.path.is_fifo():  # as the shell's <(command) gives
                return Source(os.path.basename(flags.name or source.name), data=source.read())
        return source
    data = sys.stdin.buffer.read()
    if not data and not flags.inputs:
        parser.error("name a file, URL or folder to convert")
    return Source(os.path.basename(flags.name or "stdin"), data=data)


def _split(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()]
