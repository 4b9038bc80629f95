"""The synchronous part of a conversion: detect, read, run the passes, write.

A worker runs this; so does the command line for one small file.
"""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import Any

from markitai import context as hosting
from markitai import readers
from markitai.context import Context
from markitai.document import (
    Block,
    Document,
    Heading,
    Paragraph,
    Verbatim,
    page_starts,
    plain_text,
    walk,
)
from markitai.errors import MarkitaiError, NeedsBrowser, limit_exceeded
from markitai.job import Job
from markitai.result import Result
from markitai.sources.detect import detect
from markitai.sources.local import check_file
from markitai.storage import private_dir, scratch_name
from markitai.writers import output
from markitai.writers.files import safe_name, url_stem, write_new

_PAGED = ("pdf", "pptx", "ppt", "odp", "image")
_REOPENED = ("pdf", "image")  # for each range of pages, which could then come from another version
_READ_ONCE_BYTES = 2 << 20  # for the fingerprint, the detection and the reader


def convert(job: Job) -> Result:
    """The whole way, when no model is involved."""
    if job.scratch is None:
        with scratch_folder() as scratch:
            return convert(job._replace(scratch=scratch))
    job, document = read(job)
    return document if isinstance(document, Result) else write(job, document)


def convert_each(jobs: Sequence[Job], scratch: Path) -> None:
    """Small batch items, which travel together. Each outcome is emitted as soon as it is known."""
    for job in jobs:
        started = time.perf_counter()
        try:
            with scratch_folder(scratch):
                result = convert(job._replace(scratch=scratch))
        except MarkitaiError as error:
            hosting.host.emit(error)
        else:
            result.duration_s = time.perf_counter() - started
            hosting.host.emit(result)


@contextmanager
def scratch_folder(path: Path | None = None) -> Iterator[Path]:
    """A name for a job's scratch folder, which is removed at the end if it was ever made."""
    path = path or scratch_name()
    try:
        yield path
    finally:
        if os.path.exists(path):
            import shutil

            shutil.rmtree(path, ignore_errors=True)


def read(job: Job) -> tuple[Job, Document | Result]:
    """The document, or the earlier result that `on_conflict: skip` keeps."""
    with _coded_errors(job):
        size = check_file(job.source.path, job.options) if job.source.path else job.source.size
        _check_size(job, size)
        state = _file_state(job.source.path)
        data = job.source.read() if size < _READ_ONCE_BYTES else job.source.data
        source = job.source._replace(data=data)
        job = job._replace(source=source, stem=output_stem(job), started=time.time())
        fingerprint = fingerprint_of(job)
        if job.options.output.on_conflict == "skip" and (kept := output.earlier(job, fingerprint)):
            return job, kept
        if not job.folder and not job.assets_dir:
            job = job._replace(assets_dir=loose_assets(job))
        context = Context(job.options, job.pictures_dir, job.scratch or scratch_name())
        context.notices += job.notices
        job = job._replace(source=detect(job.source, context))
        document = readers.read(job.source, context)
        document.format = job.source.format
        if document.format in _REOPENED and _file_state(job.source.path) != state:
            message = f"{job.label} changed while it was being converted."
            raise MarkitaiError("CONVERSION_FAILED", message, "Try again once it is saved.")
        _run_passes(job, document, context)
        document.metadata = _frontmatter(job, document, fingerprint)
        document.notices = context.notices + document.notices
        return job, document


def write(
    job: Job,
    document: Document,
    enhanced: Document | None = None,
    facts: dict[str, Any] | None = None,
) -> Result:
    """`facts` are fields of the result that only the pipeline knows."""
    with _coded_errors(job):
        if job.options.output.profile:
            from markitai.passes.profiles import apply_profile

            for version in filter(None, (document, enhanced)):
                apply_profile(version, job.options)
        return output.write(job, document, enhanced, facts or {})


@contextmanager
def _coded_errors(job: Job) -> Iterator[None]:
    name = job.source.name
    try:
        yield
    except MarkitaiError, NeedsBrowser:
        raise
    except RecursionError:
        depth = job.options.limits.max_element_depth
        raise limit_exceeded(f"{name} is nested too deeply", "max_element_depth", depth) from None
    except MemoryError:
        hint = "Convert a part with `pages: ...` or `sheets: ...`, or free some memory."
        raise MarkitaiError("LIMIT_EXCEEDED", f"Memory ran out on {name}.", hint) from None
    except Exception as error:
        raise unexpected(name, error) from error


def unexpected(name: str, error: Exception) -> MarkitaiError:
    return MarkitaiError(
        "CONVERSION_FAILED",
        f"{name} could not be converted, and may be damaged "
        f"({type(error).__name__}: {str(error)[:200]}).",
        "Open it in the program that made it and save it again. If that does not help, "
        "please report the file.",
    )


def loose_assets(job: Job) -> Path:
    """Where pictures go when the Markdown has no folder."""
    if job.options.password:  # a decrypted document's must not stay in the home folder
        return private_dir(scratch_name("markitai-pictures"))
    with suppress(MarkitaiError):  # a read-only home matters only once there is a picture
        private_dir(job.options.home)
    return job.options.home / "py-assets"


def _file_state(path: Path | None) -> tuple[int, int, int] | None:
    with suppress(FileNotFoundError):
        if path:
            status = path.stat()
            return status.st_ino, status.st_size, status.st_mtime_ns
    return None


def _check_size(job: Job, size: int) -> None:
    if not size:
        raise MarkitaiError(
            "DAMAGED", f"{job.label} is empty.", "Check that it was saved or downloaded whole."
        )
    if size > (most := job.options.limits.max_file_bytes):
        raise limit_exceeded(f"{job.label} has {size:,} bytes", "max_file_bytes", most)


def output_stem(job: Job) -> str:
    if job.exact and job.stem:
        return job.stem
    stem = safe_name(job.stem or (url_stem(job.url) if job.url else job.source.name))
    if not job.options.output.profile:
        return stem
    from markitai.passes.profiles import safe_stem

    return safe_stem(stem, job.options)


def fingerprint_of(job: Job) -> str:
    from hashlib import sha256

    return sha256(f"{job.source.digest()}{job.options.fingerprint()}".encode()).hexdigest()[:16]


def _run_passes(job: Job, document: Document, context: Context) -> None:
    options = job.options
    if options.pages and document.format not in _PAGED and document.page_count is None:
        context.warn("pages_ignored", "This format has no pages, so all of it was converted")
    if options.llm.enabled or options.output.format == "json":
        document.parsed = _parsed(document.blocks)
    if options.ocr.enabled and document.format not in ("pdf", "image"):
        from markitai.passes.picture_text import add_picture_text

        add_picture_text(document, context)
    if options.screenshot.enabled:
        _add_screenshots(job, document, context)
    elif options.llm.enabled and options.ocr.enabled and document.format == "pdf":
        from markitai.passes.screenshots import add_screenshots

        add_screenshots(document, job.source, context, context.scratch(), "page")
    if options.screenshot.screenshot_only and document.screenshots and not options.llm.enabled:
        document.blocks = [page for page in page_starts(document.blocks) if page.screenshot]


def _parsed(blocks: list[Block]) -> list[Block] | None:
    if Verbatim not in map(type, blocks):
        return None
    from markitai.readers.markdown import parse_blocks

    return [
        parsed
        for block in blocks
        for parsed in (parse_blocks(block.markdown, None) if type(block) is Verbatim else [block])
    ]


def _add_screenshots(job: Job, document: Document, context: Context) -> None:
    """Page images are made in the scratch folder, so that a same-named document's stay."""
    folder = (job.link_base or job.pictures_dir) / ".markitai" / "screenshots"
    overwrite = job.options.output.on_conflict == "overwrite"

    def keep(stem: str, suffix: str, data: bytes) -> Path:
        return write_new(folder, stem, suffix, [data], overwrite=overwrite, reuse_equal=True)[0]

    if job.url and document.format == "html":
        if job.screenshot:
            stem = url_stem(job.url, whole_path=True)
            document.screenshots = [keep(stem, ".full.jpg", job.screenshot)]
        return
    from markitai.passes.screenshots import add_screenshots

    add_screenshots(document, job.source, context, context.scratch(), "page")
    kept = {
        path: keep(job.stem or "", path.name.removeprefix("page"), path.read_bytes())
        for path in document.screenshots
    }
    document.screenshots = list(kept.values())
    for page in page_starts(document.blocks):
        page.screenshot = page.screenshot and kept[page.screenshot]


def _frontmatter(job: Job, document: Document, fingerprint: str) -> dict[str, Any]:
    source = job.source
    document.title = " ".join(document.title.split()) or PurePosixPath(source.name).stem
    ours: dict[str, Any] = {"title": document.title, "source": job.url or source.name}
    if job.url and source.fetched_by:
        from urllib.parse import urlsplit

        ours |= {"fetch_strategy": source.fetched_by, "domain": urlsplit(job.url).netloc}
    if document.format == "html":
        ours["word_count"] = _word_count(document.blocks)
    now = datetime.now().astimezone()
    stamps: dict[str, Any] = {
        "markitai_processed": now.isoformat(timespec="milliseconds"),
        output.FINGERPRINT_KEY: fingerprint,
    }
    if document.confidential:  # so that reading this file later does not put it in a cache
        stamps["markitai_decrypted"] = True
    return ours | document.metadata | stamps


def _word_count(blocks: list[Block]) -> int:
    texts = [plain_text(b.inlines) for b in walk(blocks) if isinstance(b, (Paragraph, Heading))]
    return sum(map(len, map(str.split, texts)))
