"""Outcomes as the JSON of `--json`, and the files that describe a batch."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from markitai.errors import MarkitaiError, respell
from markitai.job import Outcome
from markitai.options import Options
from markitai.result import ModelUsage, Result, Usage
from markitai.sources.folders import is_okf_index
from markitai.version import __version__
from markitai.writers.files import write_new

VERSION = "1.0"
Entry = dict[str, Any]


def entry(source: str, outcome: Outcome | None, *, is_url: bool) -> Entry:
    """One item. Without an outcome it is pending."""
    result = outcome if isinstance(outcome, Result) else Result(source)
    usage = outcome and outcome.usage
    output = result.markdown_file or result.json_file
    fields: Entry = {
        "kind": "url" if is_url else "file",
        "source": source,
        "status": "pending" if not outcome else "skipped" if result.skip_reason else "completed",
        "output": output and str(output),
        "error": None,
        "code": None,
        "hint": None,
        "warnings": result.warnings,
        "skip_reason": result.skip_reason,
        "llm_error": result.llm_error,
        "title": result.title,
        "description": str(result.frontmatter.get("description", "")),
        "images": len(result.assets),
        "screenshots": len(result.screenshots),
        "chunks_file": result.chunks_file and str(result.chunks_file),
        "earlier_run": False,
        "cost_usd": usage.cost_usd if usage else 0.0,
        "duration_s": round(result.duration_s, 4),
        "cache_hit": result.fetch_cache_hit or result.llm_cache_hit,
        "fetch_cache_hit": result.fetch_cache_hit,
        "llm_cache_hit": result.llm_cache_hit,
        "fetch_strategy": result.fetch_strategy,
        "source_file": None,  # the .urls list that named it
        "llm_usage": {name: asdict(m) for name, m in usage.by_model.items()} if usage else {},
        "page_sources": [
            {"page": page.number, "source": "ocr" if page.ocr else "text"}
            for page in result.pages
            if page.unit == "page"
        ],
    }
    if isinstance(outcome, MarkitaiError):
        hint = respell(outcome.hint, "cli")
        if outcome.code == "NEEDS_OCR":  # on the command line, a picture is skipped
            warning = f"{outcome.message} {hint}"
            return fields | {
                "status": "skipped",
                "skip_reason": "image_only",
                "warnings": [warning],
            }
        fields |= {"status": "failed", "error": outcome.message, "code": outcome.code, "hint": hint}
    return fields


class Totals:
    def __init__(self) -> None:
        self.statuses: Counter[str] = Counter()
        self.usage = Usage()
        self.this_run_cost = 0.0

    def counting(self, entries: Iterable[Entry]) -> Iterator[Entry]:
        for item in entries:
            self.statuses[item["status"]] += 1
            if models := item["llm_usage"]:
                self.usage.add(Usage({name: ModelUsage(**used) for name, used in models.items()}))
                self.this_run_cost += 0 if item["earlier_run"] else item["cost_usd"]
            yield item


def envelope(
    entries: Iterable[Entry], *, batch: bool, seconds: float, error: str | None, **more: Any
) -> Iterator[str]:
    """The text of `--json`, in pieces: a batch's items are never all in memory."""
    totals = Totals()
    yield f'{{"version": "{VERSION}", "batch": {json.dumps(batch)}, "items": ['
    yield from _separated(map(json.dumps, totals.counting(entries)))
    counts = {key: totals.statuses[key] for key in ("completed", "failed", "skipped", "pending")}
    rest = {
        "ok": not (error or counts["failed"] or counts["pending"]),
        "error": error,
        "totals": {
            "total": totals.statuses.total(),
            **counts,
            "cost_usd": totals.usage.cost_usd,
            "this_run_cost_usd": totals.this_run_cost,
            "duration_s": round(seconds, 3),
        },
    }
    yield f"], {json.dumps(rest | more)[1:]}\n"


def write_report(
    folder: Path,
    batch_id: str,
    options: Options,
    groups: Mapping[str, Iterable[tuple[str, Entry]]],
    **more: Any,
) -> Path:
    """`groups` has the named entries of "documents" and of "urls"."""

    def pieces() -> Iterator[str]:
        switches = {
            "llm": options.llm.enabled,
            "ocr": options.ocr.enabled,
            "screenshot": options.screenshot.enabled,
            "alt": options.image.alt_enabled,
            "desc": options.image.desc_enabled,
            "profile": options.output.profile,
            "concurrency": options.batch.concurrency,
        }
        yield json.dumps({"version": VERSION, "markitai": __version__, "options": switches})[:-1]
        summary, usage = {}, Usage()
        for kind, named in groups.items():
            totals = Totals()
            yield f',\n"{kind}": {{'
            yield from _separated(
                f"{json.dumps(name)}: {json.dumps(next(totals.counting([item])))}"
                for name, item in named
            )
            yield "}"
            usage.add(totals.usage)
            summary[f"total_{kind}"] = totals.statuses.total()
            for status in ("completed", "failed", "skipped", "pending"):
                summary[f"{status}_{kind}"] = totals.statuses[status]
        yield ",\n" + json.dumps({"summary": summary, "llm_usage": usage.as_json(), **more})[1:]

    reports = folder / ".markitai" / "reports"
    content = (piece.encode() for piece in pieces())
    return write_new(reports, f"markitai.{batch_id}", ".report.json", content, overwrite=True)[0]


def write_index(folder: Path, options: Options, entries: Iterable[Entry]) -> None:
    """The list of outputs that `-f json` and the okf profile each call for."""
    outputs = (
        (Path(item["output"]).relative_to(folder).as_posix(), item)
        for item in entries
        if item["output"]
    )
    if options.output.format == "json":
        lines = (
            json.dumps({"source": item["source"], "title": item["title"], "json": path})
            for path, item in outputs
        )
        text = f'{{"schema_version": "{VERSION}", "documents": [{"".join(_separated(lines))}]}}\n'
        write_new(folder, "markitai.index", ".json", [text.encode()], overwrite=True)
    elif options.output.profile == "okf":
        from markitai.passes.profiles import okf_index

        text = okf_index((path, item["title"], item["description"]) for path, item in outputs)
        index = folder / "index.md"
        # Someone's own index.md stays: only one that says it is such a list is replaced.
        ours = not index.is_file() or is_okf_index(index)
        content = [text.encode(errors="replace")]
        write_new(folder, "index", ".md", content, overwrite=ours, reuse_equal=True)


def _separated(lines: Iterable[str]) -> Iterator[str]:
    separator = "\n"
    for line in lines:
        yield separator + line
        separator = ",\n"
    yield "\n"
