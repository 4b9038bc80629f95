"""The tools that start, watch and stop batches."""

import asyncio
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from markitai.batch.jobs import BatchJob
from markitai.errors import MarkitaiError
from markitai.options import Options
from markitai.pipeline import require_model
from markitai.server.convert import COMMON_ARGUMENTS, WEB_ARGUMENTS
from markitai.server.service import Service, require_absolute
from markitai.server.tool import Call, Tool, argument
from markitai.source import Source, public_url
from markitai.sources.folders import Walk
from markitai.sources.local import is_listable
from markitai.storage import write_failed

_MOST_SOURCES = 10_000
_LONGEST_WAIT = 3600
_DRY_RUN_LISTED = 100


async def batch_convert(call: Call) -> dict[str, Any]:
    service, arguments = call.service, call.arguments
    given = arguments["sources"]
    if not 1 <= len(given) <= _MOST_SOURCES:
        message = f"sources must have 1 to {_MOST_SOURCES:,} entries, not {len(given):,}."
        raise MarkitaiError("INVALID_ARGUMENT", message, "A folder counts as one entry.")
    for text in given:
        require_absolute(text, "sources")
    if "concurrency" in arguments:
        arguments["concurrency"] = max(arguments["concurrency"], 1)
    loaded = service.load(arguments)
    options = loaded.options
    require_model(options)
    named = arguments.get("output_dir")
    output = service.path(named, "output_dir", options) if named else None
    walk = Walk(options, arguments.get("glob", ()), output)
    sources = await asyncio.to_thread(_expand, given, walk, service, options)
    notices = loaded.notices + walk.notices()
    reply = {"total": len(sources), "warnings": [notice.text() for notice in notices]}
    if arguments.get("dry_run"):
        listed = [public_url(text) for text, _ in sources[:_DRY_RUN_LISTED]]
        return reply | {"status": "dry_run", "sources": listed, "skipped": dict(walk.skipped)}
    output_dir, _ = service.output_dir(arguments, options)
    job = BatchJob(os.urandom(4).hex(), sources, options, output_dir, notices)
    try:
        job.folder.mkdir(parents=True)
    except OSError as error:
        raise write_failed(output_dir, error) from error
    await service.jobs.start(job)
    return {"job_id": job.id, "status": "running", "output_dir": str(output_dir)} | reply


def _expand(
    given: Sequence[str], walk: Walk, service: Service, options: Options
) -> list[tuple[str, Source | MarkitaiError]]:
    sources: list[tuple[str, Source | MarkitaiError]] = []
    for text in given:
        try:
            source = service.source(text, "sources", options)
        except MarkitaiError as error:
            sources.append((text, error))
            continue
        if source.path and is_listable(source.path):
            sources += (_found(path) for path, _ in walk.files(source.path))
        else:
            sources.append((text, source))
    return sources


def _found(path: Path) -> tuple[str, Source]:
    return str(path), Source(path.name, path)


async def job_status(call: Call) -> dict[str, Any]:
    job = call.service.jobs.get(call.arguments["job_id"])
    if wait := min(call.arguments.get("wait_s", 0), _LONGEST_WAIT):
        with suppress(TimeoutError):
            async with asyncio.timeout(wait):
                await job.ended.wait()
    return job.summary() | job.page(call.arguments.get("cursor"), only=call.arguments.get("only"))


async def job_cancel(call: Call) -> dict[str, Any]:
    return (await call.service.jobs.cancel(call.arguments["job_id"])).summary()


_JOB_ID = {"job_id": argument("string", "From batch_convert")}
_SUMMARY = {
    "job_id": "string",
    "status": "string",
    "total": "integer",
    "done": "integer",
    "failed": "integer",
    "finished": "integer",
    "output_dir": "string",
    "failures_by_code": "object",
    "warnings": "array",
    "manifest": "string",
    "eta_s": "number",
    "cost_usd": "number",
    "pricing": "object",
}

TOOLS = [
    Tool(
        "batch_convert",
        "Convert many",
        "Start converting files, folders and URLs in the background. Returns a job_id for "
        "job_status.",
        batch_convert,
        {
            "sources": argument("strings", "1 to 10,000 absolute paths, folders or URLs"),
            "glob": argument("strings", 'Filter for folders, e.g. "*.pdf"; "!" excludes'),
            "dry_run": argument("boolean", "Only list what would be converted"),
            "concurrency": argument("integer", "Items at once; default 10"),
            **COMMON_ARGUMENTS,
            **WEB_ARGUMENTS,
        },
        ("sources",),
        {key: _SUMMARY[key] for key in ("job_id", "status", "total", "output_dir", "warnings")}
        | {"sources": "array", "skipped": "object"},
        open_world=True,
    ),
    Tool(
        "job_status",
        "Check a batch",
        "A batch's counts and up to 100 finished items.",
        job_status,
        {
            **_JOB_ID,
            "cursor": argument("string", "A next_cursor"),
            "only": argument("string", "List only these items", enum=["failed", "ok"]),
            "wait_s": argument("number", "Wait this long for the end; keep under 50", minimum=0),
        },
        ("job_id",),
        _SUMMARY | {"results": "array", "next_cursor": "string?"},
        read_only=True,
    ),
    Tool(
        "job_cancel",
        "Stop a batch",
        "Stop a batch. Finished files stay.",
        job_cancel,
        _JOB_ID,
        ("job_id",),
        _SUMMARY,
    ),
]
