"""Put a finished document into its files, and describe them in a `Result`."""

import os
import re
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import Any

from markitai import context
from markitai.document import Document, page_starts
from markitai.errors import MarkitaiError, Notice, merge_notices
from markitai.job import Job
from markitai.result import Result
from markitai.writers.files import versions, write_new
from markitai.writers.frontmatter import frontmatter
from markitai.writers.markdown import MarkdownWriter, to_markdown

FINGERPRINT_KEY = "markitai_fingerprint"
# As a line of frontmatter, or of the JSON form's properties.
_FINGERPRINT = re.compile(
    rf'^(?:{FINGERPRINT_KEY}|    "{FINGERPRINT_KEY}"): \W?(\w+)', re.MULTILINE
)
_FRONTMATTER = re.compile(r"---\n(.*?\n)---\n\n?", re.DOTALL)


def write(job: Job, base: Document, enhanced: Document | None, facts: dict[str, Any]) -> Result:
    options = job.options
    final = enhanced or base
    if not options.screenshot.enabled:  # any page images were only for the model
        for document in filter(None, (base, enhanced)):
            if document.screenshots:
                document.screenshots = []
                for page in page_starts(document.blocks):
                    page.screenshot = None
    result = _describe(job, final, facts)
    as_json = options.output.format == "json"
    if job.folder and enhanced and options.llm.keep_base and not as_json:
        kept = Result(job.label, frontmatter=base.metadata)
        # The base that is out of date was made from the same as the enhanced file that is.
        outdated = job.replaces and _made_alike(job, ".md", _fingerprint_in(job.replaces))
        result.base_file = _save(
            job._replace(replaces=outdated), ".md", _markdown(job, base, kept, 0), kept
        )
    pieces = _markdown(job, final, result, None if as_json or not job.folder else job.keep_chars)
    if job.folder and not as_json:
        result.markdown_file = _save(job, _suffix(job, enhanced=bool(enhanced)), pieces, result)
    else:
        for _ in pieces:
            pass
    if not result.total_chars and not any(n.code != "configuration" for n in result.notices):
        result.notices.append(Notice("empty", "The document has no visible text or pictures"))
    if as_json:
        _write_json(job, base, enhanced, result)
    if job.link_base and options.output.profile == "rag":
        _write_chunks(job, final, result)
    return result


def earlier(job: Job, fingerprint: str) -> Result | None:
    """An output in the folder that was made from the same bytes with the same options."""
    if not job.folder:
        return None
    if job.options.output.format == "json":
        return _earlier_json(job, fingerprint)
    path = _made_alike(job, _suffix(job, enhanced=job.options.llm.enabled), fingerprint)
    if not path:
        return None
    import yaml

    text = path.read_text("utf-8", errors="replace")
    head = _FRONTMATTER.match(text)
    assert head
    metadata = yaml.safe_load(head[1])
    return Result(
        job.label,
        title=str(metadata.get("title", "")),
        frontmatter=metadata,
        markdown=text[head.end() :][: job.keep_chars],
        total_chars=len(text) - head.end(),
        markdown_file=path,
        body_offset=head.end(),
        output_dir=job.folder,
        skip_reason="exists",
        caller=job.options.caller,
    )


def _earlier_json(job: Job, fingerprint: str) -> Result | None:
    import json

    path = _made_alike(job, ".json", fingerprint)
    if not path:
        return None
    data = json.loads(path.read_bytes())
    return Result(
        job.label,
        title=data["title"],
        frontmatter=data["properties"],
        json_file=path,
        output_dir=job.folder,
        skip_reason="exists",
        caller=job.options.caller,
    )


def _suffix(job: Job, *, enhanced: bool) -> str:
    return ".llm.md" if enhanced and (job.options.llm.keep_base or not job.exact) else ".md"


def _made_alike(job: Job, suffix: str, fingerprint: str | None) -> Path | None:
    assert job.folder and job.stem
    taken = takewhile(os.path.exists, versions(job.folder, job.stem, suffix))
    return next((p for p in taken if fingerprint and _fingerprint_in(p) == fingerprint), None)


def _fingerprint_in(path: Path) -> str | None:
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return None
    with path.open(encoding="utf-8", errors="replace") as stream:
        head = stream.read(1 << 16)
    if path.suffix != ".json":
        head = match[1] if (match := _FRONTMATTER.match(head)) else ""
    return found[1] if (found := _FINGERPRINT.search(head)) else None


def _describe(job: Job, document: Document, facts: dict[str, Any]) -> Result:
    return Result(
        job.label,
        format=document.format,
        title=document.title,
        frontmatter=document.metadata,
        output_dir=job.folder,
        screenshots=document.screenshots,
        page_count=document.page_count,
        notices=merge_notices(document.notices),
        confidential=document.confidential,
        fetch_strategy=job.source.fetched_by,
        caller=job.options.caller,
        **facts,
    )


def _markdown(job: Job, document: Document, result: Result, keep: int | None) -> Iterator[str]:
    """The file's text in pieces. Running through them fills in the result."""
    head = "" if job.options.llm.pure else frontmatter(document.metadata)
    result.body_offset = len(head)
    yield head
    writer = MarkdownWriter(document.blocks, job.options, job.link_base, job.pictures_dir)
    kept = []
    for piece in _body(writer, document):
        if keep is None or result.total_chars < keep:
            kept.append(piece)
        result.total_chars += len(piece)
        context.host.tick()
        yield piece
    result.markdown = "".join(kept)[:keep]
    result.pages = writer.pages
    result.assets = list(writer.assets)


def _body(writer: MarkdownWriter, document: Document) -> Iterator[str]:
    yield from writer.pieces()
    for path in document.screenshots:
        if path not in writer.cited:
            number = re.search(r"\.page(\d+)\.jpg$", path.name)
            yield f"\n{writer.cite(path, f'Page {int(number[1])}' if number else 'Screenshot')}\n"


def _save(job: Job, suffix: str, pieces: Iterator[str], result: Result) -> Path:
    assert job.folder and job.stem
    policy = job.options.output.on_conflict
    wanted = job.folder / f"{job.stem}{suffix}"
    source = job.source.path
    if policy == "overwrite" and source and wanted.exists() and wanted.samefile(source):
        raise MarkitaiError(
            "WRITE_FAILED", f"The output would replace its own input, {source}.", "Name another."
        )
    stale = job.replaces
    if stale and re.sub(r"^\.v\d+", "", stale.name.removeprefix(job.stem)) != suffix:
        stale = None  # another kind of file, such as the enhanced one
    if job.redo and not stale and policy != "overwrite":
        finished = _made_alike(job, suffix, result.frontmatter.get(FINGERPRINT_KEY))
        if finished:  # it is whole, and someone may have edited it since
            for _ in pieces:
                pass
            return finished
    path, was_there = write_new(
        job.folder,
        stale.name.removesuffix(suffix) if stale else job.stem,
        suffix,
        (piece.encode(errors="replace") for piece in pieces),
        overwrite=policy == "overwrite" or bool(stale),
        reuse_equal=policy == "skip" or job.redo,
    )
    if was_there and policy == "skip":
        result.skip_reason = "exists"
    elif policy == "skip" and path != wanted and not stale:
        message = f"{wanted.name} is from another source or other options, so this is {path.name}"
        result.notices.append(Notice("name_taken", message))
    return path


def _write_json(job: Job, base: Document, enhanced: Document | None, result: Result) -> None:
    import json

    from markitai.writers.json import document_as_json

    final = enhanced or base
    result.duration_s = time.time() - job.started
    data = document_as_json(
        replace(final, blocks=final.parsed or final.blocks),
        result,
        job.source,
        job.options,
        base_markdown=(
            to_markdown(base.blocks, job.options, job.link_base) if enhanced else result.markdown
        ),
        llm_markdown=result.markdown if enhanced else None,
    )
    if job.folder:
        text = json.dumps(data, ensure_ascii=False, indent=2, default=str)
        result.json_file = _save(job, ".json", iter([text, "\n"]), result)
        result.markdown = result.markdown[: job.keep_chars]
    else:
        result.data = data


def _write_chunks(job: Job, document: Document, result: Result) -> None:
    from markitai.writers.chunks import chunk_lines

    main = result.markdown_file or result.json_file
    assert main and job.folder
    source = job.url or job.source.name
    lines = chunk_lines(document, job.options, source=source, folder=job.folder)
    content = (f"{line.rstrip()}\n".encode(errors="replace") for line in lines)
    # The main file's name is ours by now, so the one that goes with it is too.
    result.chunks_file, _ = write_new(
        job.folder, main.stem, ".chunks.jsonl", content, overwrite=True
    )
