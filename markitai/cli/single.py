"""Convert one input, to stdout or to a file."""

import os
import sys
import time
from argparse import Namespace
from pathlib import Path

from markitai import conversion, history
from markitai.cli.console import fail, say
from markitai.errors import MarkitaiError
from markitai.job import Job, Outcome
from markitai.options import Options
from markitai.result import Result
from markitai.source import Source
from markitai.storage import private_dir
from markitai.writers.frontmatter import frontmatter

# Below these sizes, starting workers takes longer than converting.
_SMALL_BYTES = 1 << 20
_SMALL_PDF_BYTES = 200 << 10


def convert_one(
    source: Source, options: Options, output: Path | None, flags: Namespace, started: float
) -> int:
    job = Job(source, options, output, keep_chars=0)
    if output and output.suffix.lower() in (".md", ".json") and not os.path.isdir(output):
        if output.suffix.lower() == ".json" and not flags.format:
            options = options._replace(output=options.output._replace(format="json"))
        job = job._replace(options=options, folder=output.parent, stem=output.stem, exact=True)
    outcome: Outcome
    try:
        outcome = _convert(job, quiet=flags.quiet) if output else _print(job, quiet=flags.quiet)
    except MarkitaiError as error:
        outcome = error
    if flags.json or (job.folder and options.output.report):
        _describe(job, outcome, flags, time.perf_counter() - started)
    if isinstance(outcome, MarkitaiError):
        if outcome.code != "NEEDS_OCR":
            return fail(outcome)
        say(f"skipped: {outcome.for_caller('cli')}")
    elif not flags.quiet:
        for warning in outcome.warnings:
            say(f"warning: {warning}")
        if output:
            verb = "Kept" if outcome.skip_reason else "Wrote"
            cost = f" (${outcome.cost_usd:.4f})" if outcome.cost_usd else ""
            say(f"{verb} {outcome.markdown_file or outcome.json_file}{cost}")
    return 0


def _print(job: Job, *, quiet: bool) -> Result:
    if _size(job.source) < _SMALL_BYTES or job.options.output.format == "json":
        result = _convert(job, quiet=quiet)
        if result.data:
            import json

            print(json.dumps(result.data, ensure_ascii=False, indent=2, default=str))
        else:
            head = "" if job.options.llm.pure else frontmatter(result.frontmatter)
            sys.stdout.writelines([head, result.markdown])
        return result
    import shutil

    with conversion.scratch_folder() as folder:  # by way of a file, it is never all in memory
        spooled = job._replace(folder=private_dir(folder), assets_dir=conversion.loose_assets(job))
        result = _convert(spooled, quiet=quiet)
        assert result.markdown_file
        with result.markdown_file.open("rb") as markdown:
            shutil.copyfileobj(markdown, sys.stdout.buffer)
    return result


def _convert(job: Job, *, quiet: bool) -> Result:
    small = _SMALL_PDF_BYTES if job.source.extension == "pdf" else _SMALL_BYTES
    if job.weight < small:
        return _here(job)
    from markitai.runtime.launching import launch_early

    if job.source.extension == "pdf":
        launch_early(["markitai.conversion", "markitai.readers.pdf"])
    elif job.needs_fetch:
        launch_early(["markitai.conversion", "markitai.readers.html.page"], 1)
    else:
        launch_early(["markitai.conversion"], 1)
    import asyncio

    from markitai.cli.progress import progress_bar
    from markitai.pipeline import Pipeline

    async def in_workers() -> Result:
        pipeline = Pipeline()
        pipeline.pool.adopt_early_workers()
        try:
            with progress_bar(job.source.name or "Converting", "parts", quiet=quiet) as bar:
                return await pipeline.convert(job, progress=bar.update)
        finally:
            await pipeline.aclose()

    return asyncio.run(in_workers())


def _here(job: Job) -> Result:
    """Convert in this process, where a library's print must not land among the Markdown."""
    started = time.perf_counter()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # starting its threads slows numpy's import
    stdout = os.dup(1)
    os.dup2(2, 1)
    try:
        result = conversion.convert(job)
    except MarkitaiError as error:
        history.record(job, error)
        raise
    finally:
        sys.stdout.flush()
        os.dup2(stdout, 1)
        os.close(stdout)
    result.duration_s = time.perf_counter() - started
    history.record(job, result)
    return result


def _size(source: Source) -> int:
    try:
        return source.size
    except OSError, ValueError:
        return 0  # the conversion will say what is wrong


def _describe(job: Job, outcome: Outcome, flags: Namespace, seconds: float) -> None:
    from markitai.batch import report
    from markitai.batch.plan import digest

    as_typed = flags.inputs[0] if job.source.path else job.label
    item = report.entry(as_typed, outcome, is_url=job.needs_fetch)
    if job.folder and job.options.output.report:
        named = [(job.source.name or job.label, item)]
        groups = {"documents": named * (not job.needs_fetch), "urls": named * job.needs_fetch}
        report.write_report(job.folder, digest(job.label)[:6], job.options, groups)
    if flags.json:
        pieces = report.envelope([item], batch=False, seconds=seconds, error=item["error"])
        sys.stdout.writelines(pieces)
