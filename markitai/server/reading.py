"""The tools that read a part of any document, or search for one."""

import asyncio
import re
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from markitai.errors import MarkitaiError
from markitai.library.budget import Budget, Reply
from markitai.options import Options
from markitai.server.librarian import librarian_of
from markitai.server.service import Service
from markitai.server.tool import Call, Tool, argument
from markitai.source import Source

if TYPE_CHECKING:
    from markitai.library.scopes import Files
    from markitai.library.stored import Stored


async def read_document(call: Call) -> Reply:
    from markitai.library.reading import read

    if call.arguments.get("page_image"):
        return await _page_image(call)
    return await _answer(call, read, "pages", "lines")


async def list_headings(call: Call) -> Reply:
    from markitai.library.headings import outline

    return await _answer(call, outline, "depth")


async def get_section(call: Call) -> Reply:
    from markitai.library.headings import section

    return await _answer(call, section, "heading")


async def find_code_blocks(call: Call) -> Reply:
    from markitai.library.reading import code_blocks

    return await _answer(call, code_blocks, "language")


async def get_frontmatter(call: Call) -> Reply:
    from markitai.library.reading import frontmatter

    return await _answer(call, frontmatter)


async def search_docs(call: Call) -> Reply:
    from markitai.library.search import Request

    given, options = call.arguments, _options(call)
    request = Request(
        given["query"],
        given.get("exact", False),
        given.get("tag"),
        given.get("cursor"),
        _budget(call).max_chars,
    )
    within = _within(call.service, given["within"], options) if given.get("within") else None
    librarian = librarian_of(call.service)
    reply = await librarian.searcher.search(request, within, options, call.progress)
    if librarian.searcher.index_is_behind:
        librarian.tend_when_idle(options, postpone=False)
    return reply


async def list_files(call: Call) -> Reply:
    from markitai.library import listing

    given, options = call.arguments, _options(call)
    arguments = given.get("glob", ()), options, _budget(call), given.get("cursor")
    if not given.get("directory"):
        return await asyncio.to_thread(listing.recent, *arguments)
    folder = call.service.path(given["directory"], "directory", options)
    return await asyncio.to_thread(listing.in_folder, folder, *arguments)


def _options(call: Call) -> Options:
    """Here `pages` picks what to read; all of the document is converted."""
    given = {name: call.arguments[name] for name in _CONVERTING if name in call.arguments}
    return call.service.load(given).options


def _budget(call: Call) -> Budget:
    return Budget(call.arguments.get("max_chars", call.service.defaults.get("max_chars")))


def _within(service: Service, text: str, options: Options) -> Source | Files:
    from markitai.library.scopes import Files

    if not re.fullmatch("[0-9a-f]{8}", text):
        return service.source(text, "within", options)
    job = service.jobs.get(text)
    results = list(job.results())
    outputs = [result["markdown_file"] for result in results if result["status"] == "ok"]
    return Files(outputs, job.total - len(results) if job.status == "running" else 0)


async def _answer(call: Call, reader: Callable[..., Reply], *names: str) -> Reply:
    given = {name: call.arguments[name] for name in (*names, "cursor") if name in call.arguments}
    options, librarian = _options(call), librarian_of(call.service)
    return await librarian.library.read(
        call.service.source(call.arguments["file"], "file", options),
        options,
        partial(reader, budget=_budget(call), **given),
        call.progress,
        continuing="cursor" in given,
    )


async def _page_image(call: Call) -> Reply:
    from markitai.library.page_images import page_image
    from markitai.library.reading import read

    number = call.arguments.get("pages", "1").strip()
    if not number.isdecimal() or len(number) > 9 or call.arguments.keys() & {"lines", "cursor"}:
        message = "page_image draws one page, named by its number in pages."
        raise MarkitaiError("INVALID_ARGUMENT", message, 'Pass it like `pages: "7"`.')

    def text_of_page(document: Stored) -> tuple[Reply, dict[str, Any]]:
        page = document.page_at(document.length)
        # A word-processor file or a workbook has pages only once it is drawn.
        numbered = page and page.unit != "sheet"
        return read(document, _budget(call), number) if numbered else {}, document.facts

    options = _options(call)
    source = call.service.source(call.arguments["file"], "file", options)
    library = librarian_of(call.service).library
    try:
        reply, origin = await library.read(source, options, text_of_page, call.progress)
    except MarkitaiError as error:
        if error.code != "NEEDS_OCR":  # a scan is just what an agent needs to see
            raise
        reply, origin = {}, {}
    call.images.append(await page_image(library, source, origin, int(number), options))
    return reply or {"markdown": "", "page": int(number), "next_cursor": None}


_FILE = {"file": argument("string", "Absolute path, URL or markdown_file")}
_CONVERTING = {
    "ocr": argument("boolean", "Read scans"),
    "password": argument("string", "If encrypted"),
}
_BOUNDS = {
    "cursor": argument("string", "A next_cursor"),
    "max_chars": argument("integer", "Reply size", minimum=1),
}
_LISTING = {"next_cursor": "string?", "warnings": "array"}
_TEXT = _LISTING | {
    "markdown": "string",
    "heading_path": "string",
    "line": "integer",
    "end_line": "integer",
    "page": "integer",
    "slide": "integer",
    "table_header": "string",
    "page_starts": "object",
}
_reading_tool = partial(Tool, read_only=True, open_world=True)

TOOLS = [
    _reading_tool(
        "search_docs",
        "Search documents",
        "Find the best passages in documents of any format, each with its heading path, line and "
        "page. Start here for a question about a long file or a folder.",
        search_docs,
        {
            "query": argument("string", "Words likely to be in the passage"),
            "within": argument(
                "string", "Absolute file or folder, URL or job_id; default: all converted so far"
            ),
            "exact": argument("boolean", "List every occurrence of the literal text"),
            "tag": argument("string", "Only documents with this frontmatter tag"),
            **_BOUNDS,
            **_CONVERTING,
        },
        ("query",),
        _LISTING | {"results": "array", "documents": "integer", "pending": "integer"},
    ),
    _reading_tool(
        "list_headings",
        "Outline a document",
        "A document's outline, with each section's position and size.",
        list_headings,
        {
            **_FILE,
            "depth": argument("integer", "Deepest heading level", minimum=1),
            **_BOUNDS,
            **_CONVERTING,
        },
        ("file",),
        _LISTING | {"headings": "array", "total_headings": "integer", "total_chars": "integer"},
    ),
    _reading_tool(
        "get_section",
        "Read a section",
        "One section with its subsections.",
        get_section,
        {
            **_FILE,
            "heading": argument("string", 'Its title, or "Parent > Child" among duplicates'),
            **_BOUNDS,
            **_CONVERTING,
        },
        ("file", "heading"),
        _TEXT | {"matches": "array"},
    ),
    _reading_tool(
        "read_document",
        "Read a document",
        "Read any document as Markdown, about 8,000 tokens at a time, from the start or a place.",
        read_document,
        {
            **_FILE,
            "pages": argument("string", 'Pages or slides, e.g. "3-5,9", or a sheet name'),
            "lines": argument("string", 'Line range, e.g. "120-180"'),
            "page_image": argument("boolean", "Also show the one page in pages as an image"),
            **_BOUNDS,
            **_CONVERTING,
        },
        ("file",),
        _TEXT | {"total_chars": "integer", "page_count": "integer"},
    ),
    _reading_tool(
        "find_code_blocks",
        "Find code",
        "A document's code blocks, with language and position.",
        find_code_blocks,
        {
            **_FILE,
            "language": argument("string", "Only this one, e.g. python"),
            **_BOUNDS,
            **_CONVERTING,
        },
        ("file",),
        _LISTING | {"blocks": "array", "total": "integer"},
    ),
    _reading_tool(
        "get_frontmatter",
        "Read metadata",
        "A document's metadata, such as title, author and tags.",
        get_frontmatter,
        {**_FILE, **_BOUNDS, "password": _CONVERTING["password"]},
        ("file",),
        _LISTING | {"frontmatter": "object"},
    ),
    Tool(
        "list_files",
        "List files",
        "The convertible files in a folder or, without one, recent conversions.",
        list_files,
        {
            "directory": argument("string", "Absolute folder"),
            "glob": argument("strings", 'Filter, e.g. "*.pdf"; "!" excludes'),
            **_BOUNDS,
        },
        (),
        _LISTING | {"files": "array", "total": "integer", "skipped": "object"},
        read_only=True,
    ),
]
