"""Reading and searching through a running server. Yields (what, system, figure) rows."""

import random
import time
from statistics import median

from bench import inputs
from bench.systems import BIN, Server, folder

_REPEATS = 15
_QUESTION = "how to read a table from a file"
_MANUALS = (
    ("English", "r-intro.pdf", 4, _QUESTION, "read.table(", "missing values"),
    (
        "Japanese",
        "maint-guide-ja.pdf",
        6,
        "設定ファイルが上書きされないようにするには",
        "dh_make",
        "conffiles",
    ),
)
_DOCUMENTS = 1000
_PARAGRAPHS = 120  # in each


def reading(work, corpora):
    for language, name, times, *asked in _MANUALS:
        manual = inputs.repeated_pdf(work / name, corpora / "pdf-long/inputs" / name, times)
        yield from _long_document(language, manual, *asked)
    yield from _many_documents(work / "many", corpora / "pdf-long/inputs/r-intro.pdf")
    yield from _long_table(inputs.csv(work / "rows.csv", 1_000_000))


def _timed(what, server, tool, repeats=_REPEATS, **arguments):
    """The server's own CPU time is the figure to compare on a busy machine."""
    process = server.family()[0]
    before = sum(process.cpu_times()[:2])
    seconds = median(server.timed(tool, **arguments) for _ in range(repeats))
    cpu = (sum(process.cpu_times()[:2]) - before) / repeats
    return what, "markitai", f"{seconds * 1000:,.1f} ms ({cpu * 1000:,.0f} ms of server CPU)"


def _at_rest(what, server):
    time.sleep(2)
    resident = server.family()[0].memory_info().rss / 2**20
    return f"Idle server after {what}", "markitai", f"{resident:.0f} MB"


def _long_document(language, manual, question, literal, heading):
    with folder() as home, Server([BIN / "markitai-mcp"], home) as server:
        time.sleep(1)
        pages = server.call("convert_document", path=manual)["page_count"]
        name = f"{pages}-page {language} PDF"
        search = {"query": question, "within": manual}
        yield _timed(f"{name}, first search", server, "search_docs", 1, **search)
        time.sleep(3)  # it is indexed meanwhile
        yield _timed(f"{name}, later search", server, "search_docs", **search)
        exact = search | {"query": literal, "exact": True}
        yield _timed(f"{name}, exact search", server, "search_docs", **exact)
        for tool, arguments in (
            ("read_document", {}),
            ("read_document", {"pages": "200-203"}),
            ("read_document", {"lines": "9000-9100"}),
            ("list_headings", {}),
            ("get_section", {"heading": heading}),
            ("find_code_blocks", {}),
            ("get_frontmatter", {}),
        ):
            what = " by ".join([f"{name}, {tool}", *arguments])
            yield _timed(what, server, tool, file=manual, **arguments)
        yield _at_rest(f"reading the {name}", server)


def _many_documents(place, manual):
    with folder() as home, Server([BIN / "markitai-mcp"], home) as server:
        text = server.call("read_document", file=manual, max_chars=10**6)["markdown"]
        paragraphs = [each for each in text.split("\n\n") if "```" not in each]
        chance = random.Random(1)
        place.mkdir()
        for number in range(_DOCUMENTS):
            chosen = [*chance.sample(paragraphs, _PARAGRAPHS), f"ticket T{number}x\n"]
            (place / f"{number}.md").write_text("\n\n".join(chosen), "utf-8")
        while server.call("search_docs", query="ticket", within=place)["pending"]:
            pass
        time.sleep(3)
        for scope, within in (("stored documents", None), ("files in a folder", place)):
            for kind, query, exact in (
                ("a question", _QUESTION, False),
                ("common words", "function data value", False),
                ("a rare word", "T77x", False),
                ("a common literal", "read.table(", True),
                ("a rare literal", "T77x", True),
            ):
                what = f"{_DOCUMENTS:,} {scope}, search for {kind}"
                yield _timed(what, server, "search_docs", query=query, exact=exact, within=within)
        yield _at_rest(f"searching {_DOCUMENTS:,} documents", server)


def _long_table(table):
    with folder() as home, Server([BIN / "markitai-mcp"], home) as server:
        server.timed("convert_document", path=table)
        name, search = "1,000,000-row CSV", {"query": "765432", "within": table}
        yield _timed(f"{name}, first search", server, "search_docs", 1, **search)
        lines = {"file": table, "lines": "900000-900002"}
        yield _timed(f"{name}, read_document by lines", server, "read_document", **lines)
        time.sleep(20)
        yield _timed(f"{name}, later search", server, "search_docs", 3, **search)
        yield _at_rest(f"reading the {name}", server)
