"""The tools that convert one file or address."""

import asyncio
import base64
import binascii
from contextlib import suppress
from typing import Any

from markitai.config import Loaded
from markitai.errors import MarkitaiError
from markitai.job import Job
from markitai.result import Result, Usage
from markitai.server.librarian import librarian_of
from markitai.server.tool import Call, Tool, argument
from markitai.source import Source, is_url, locate, public_url
from markitai.writers.files import safe_name

WHOLE_UP_TO = 40_000  # characters
PREVIEW = 2_000

COMMON_ARGUMENTS = {
    "output_dir": argument("string", "Absolute folder; default: a new temporary one"),
    "llm": argument("boolean", "Repair the text with the configured model; may cost money"),
    "ocr": argument("boolean", "Read scans and pictures locally"),
    "screenshot": argument("boolean", "Also save page images"),
    "alt": argument("boolean", "With llm: write alt text"),
    "desc": argument("boolean", "With llm: describe pictures"),
    "profile": argument(
        "string", "Shape the output; rag adds chunks", enum=["rag", "obsidian", "okf"]
    ),
    "ocr_lang": argument("string", "OCR language if not Latin, Chinese or Japanese, e.g. ru"),
    "accurate": argument("boolean", "Slower PDF layout model for hard tables"),
    "page_markers": argument("boolean", "Mark page starts with comments"),
    "password": argument("string", "For encrypted PDF or Office files"),
}
PART_ARGUMENTS = {
    "pages": argument("string", 'Pages or slides, e.g. "1-5,9"'),
    "sheets": argument("strings", "Sheet names"),
    "encoding": argument("string", "Of a text file, if misdetected"),
    "whole_page": argument("boolean", "HTML: keep navigation and everything else"),
}
WEB_ARGUMENTS = {
    "strategy": argument(
        "string", "playwright forces a browser", enum=["auto", "static", "playwright"]
    ),
    "refresh": argument("boolean", "Bypass the cache"),
}
_RESULT = {
    "source": "string",
    "markdown": "string",
    "truncated": "boolean",
    "markdown_file": "string?",
    "output_dir": "string",
    "assets": "array",
    "screenshots": "array",
    "cost_usd": "number",
    "skip_reason": "string?",
    "duration_s": "number",
    "warnings": "array",
    "title": "string",
    "frontmatter": "object",
    "total_chars": "integer",
    "page_count": "integer?",
    "outline": "array",
    "next_cursor": "string",
    "read_on": "string",
    "chunks_file": "string",
    "pricing": "object",
}


async def convert_document(call: Call) -> dict[str, Any]:
    loaded = call.service.load(call.arguments)
    name = call.arguments["path"]
    if "content" in call.arguments:
        return await _convert(call, _inline(name, call.arguments["content"]), loaded)
    path = call.service.path(name, "path", loaded.options)
    return await _convert(call, Source(path.name, path), loaded)


async def convert_url(call: Call) -> dict[str, Any]:
    url = call.arguments["url"].strip()
    if not is_url(url):
        raise MarkitaiError(
            "INVALID_ARGUMENT",
            f'url must start with http:// or https://, unlike "{public_url(url)[:200]}".',
            "Use convert_document for a local file.",
        )
    return await _convert(call, locate(url), call.service.load(call.arguments))


def diagnostics(usage: Usage, error: str | None) -> dict[str, Any]:
    status = "error" if error else "done"
    attempt = {"operation": "convert", "status": status, "error": error, "usage": usage.as_json()}
    return {"last_attempt": attempt}


def _inline(name: str, content: str) -> Source:
    try:
        data = base64.b64decode("".join(content.split()), validate=True)
    except binascii.Error, ValueError:
        hint = "Encode the file's bytes as base64."
        raise MarkitaiError("INVALID_ARGUMENT", "content is not base64.", hint) from None
    return Source(safe_name(name.replace("\\", "/").rpartition("/")[2]), data=data)


async def _convert(call: Call, source: Source, loaded: Loaded) -> dict[str, Any]:
    folder, temporary = call.service.output_dir(call.arguments, loaded.options)
    job = Job(source, loaded.options, folder, keep_chars=WHOLE_UP_TO, notices=tuple(loaded.notices))
    try:
        with librarian_of(call.service).converting(loaded.options):
            result = await call.service.pipeline.convert(job, progress=call.progress)
    except BaseException:
        if temporary:
            with suppress(OSError):  # it stays if anything was written
                folder.rmdir()
        raise
    reply = _present(result)
    if reply["truncated"]:
        from markitai.library.overview import way_to_read_on

        reply |= await asyncio.to_thread(way_to_read_on, result, PREVIEW)
    return reply


def _present(result: Result) -> dict[str, Any]:
    truncated = result.total_chars > WHOLE_UP_TO
    reply: dict[str, Any] = {
        "source": result.source,
        "title": result.title,
        "markdown": result.markdown[:PREVIEW] if truncated else result.markdown,
        "truncated": truncated,
        "total_chars": result.total_chars,
        "page_count": result.page_count,
        "markdown_file": result.markdown_file and str(result.markdown_file),
        "output_dir": str(result.output_dir),
        "frontmatter": result.frontmatter,
        "assets": list(map(str, result.assets)),
        "screenshots": list(map(str, result.screenshots)),
        "cost_usd": result.cost_usd,
        "skip_reason": result.skip_reason,
        "duration_s": round(result.duration_s, 3),
        "warnings": result.warnings,
    }
    if result.chunks_file:
        reply["chunks_file"] = str(result.chunks_file)
    if result.usage:
        reply["pricing"] = result.usage.pricing()
        reply["diagnostics"] = diagnostics(result.usage, result.llm_error)
    return reply


TOOLS = [
    Tool(
        "convert_document",
        "Convert a file",
        "Convert a local file (PDF, Office, mail, HTML, EPUB, CSV, picture, zip and more) to "
        "Markdown and save it. Above 40,000 characters the reply is a preview; for a question, "
        "search_docs is cheaper. For OCR of many pages use batch_convert, which cannot time out.",
        convert_document,
        {
            "path": argument("string", "Absolute path; with content, just the file name"),
            "content": argument(
                "string", "A small file's bytes as base64, instead of reading path"
            ),
            **COMMON_ARGUMENTS,
            **PART_ARGUMENTS,
        },
        ("path",),
        _RESULT,
    ),
    Tool(
        "convert_url",
        "Convert a web address",
        "Like convert_document, for a web page's main content or a document at a URL.",
        convert_url,
        {
            "url": argument("string", "http(s) address"),
            **COMMON_ARGUMENTS,
            **PART_ARGUMENTS,
            **WEB_ARGUMENTS,
        },
        ("url",),
        _RESULT,
        open_world=True,
    ),
]
