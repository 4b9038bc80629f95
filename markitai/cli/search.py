"""`markitai search`."""

from argparse import ArgumentParser
from contextlib import suppress

from markitai.cli.console import say
from markitai.cli.reading import place, reading_options, reading_parser, show, with_library
from markitai.library import intake
from markitai.library.budget import Reply
from markitai.library.documents import SMALL_BYTES, Library
from markitai.library.scopes import Searcher
from markitai.library.search import Request
from markitai.library.store import StoreLost, StoreUnusable
from markitai.source import locate


def build_parser() -> ArgumentParser:
    parser = reading_parser(
        "search",
        "Find the passages that best match a query, converting files as needed.",
        'examples:\n  markitai search "notice period" contracts/\n'
        '  markitai search --exact "POST /orders" api.pdf',
    )
    add = parser.add_argument
    add("query", help="words or a question")
    add("place", nargs="?", metavar="WITHIN", help="a file, folder or URL; default: all stored")
    add("--within", metavar="PATH", help="the same as WITHIN")
    add("--exact", action="store_true", help="list every occurrence of the literal text")
    add("--tag", help="only documents with this frontmatter tag")
    return parser


def main(argv: list[str]) -> int:
    parser = build_parser()
    flags = parser.parse_intermixed_args(argv)
    options = reading_options(parser, flags)
    request = Request(flags.query, flags.exact, flags.tag, flags.cursor, flags.max_chars)
    within = flags.within or flags.place

    async def search(library: Library) -> Reply:
        searcher = Searcher(library, patience=None)
        reply = await searcher.search(request, locate(within) if within else None, options)
        show(reply, flags, _as_text)
        store = library.main_store(options)
        with suppress(StoreLost, StoreUnusable):  # so that the next search need not scan
            behind = store.path and searcher.index_is_behind
            if behind and intake.unindexed_bytes(store) > SMALL_BYTES:
                intake.index(store)
        return reply

    with_library(search)
    return 0


def _as_text(reply: Reply) -> str:
    if not reply["results"]:
        say(f"No matches in {reply['documents']} document(s).")
    if "words_not_found" in reply:
        say(f"Found nowhere: {', '.join(reply['words_not_found'])}")
    return "".join(
        f"[{'; '.join(filter(None, [hit['file'], hit['heading_path'], place(hit)]))}]\n"
        f"{hit['markdown']}\n\n"
        for hit in reply["results"]
    )
