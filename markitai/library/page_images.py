"""A page of a document as a picture."""

import asyncio
import os
from contextlib import suppress
from functools import partial
from pathlib import Path

from markitai import conversion, history
from markitai.context import Context
from markitai.errors import MarkitaiError
from markitai.history import Entry
from markitai.library.documents import Library
from markitai.library.intake import is_markdown
from markitai.options import Options
from markitai.pipeline import Pipeline
from markitai.source import Source, locate
from markitai.sources.local import check_file, confine
from markitai.storage import private_dir, write_atomically

_MOST_KEPT = 20


async def page_image(
    library: Library, source: Source, origin: Entry, number: int, options: Options
) -> bytes:
    """The work outlives a call that times out, as LibreOffice can take longer than clients wait."""
    if source.path and is_markdown(source.path):
        source = _original(origin, options)
    key = number, library.key_of(source.url or str(source.path), options)
    work = partial(_fetch_and_draw, library.pipeline, source, number, options)
    return await asyncio.shield(library.in_background(key, work))


async def _fetch_and_draw(
    pipeline: Pipeline, source: Source, number: int, options: Options
) -> bytes:
    if source.url:
        source = (await pipeline.fetcher.fetch(source.url, options)).source
    with conversion.scratch_folder() as scratch:
        patience = options.limits.worker_stall_seconds
        return await pipeline.pool.run(_draw, source, options, scratch, number, patience=patience)


def _original(origin: Entry, options: Options) -> Source:
    """What a Markdown file was made from, if it is still the same and may be read."""
    try:
        source = locate(origin["source"])
        if not source.path:
            return source
        if os.path.isabs(origin["source"]):
            check_file(confine(source.path, options), options)
            if os.stat(source.path).st_mtime <= origin["started"]:
                return source
    except KeyError, MarkitaiError:
        pass  # the reason could name a path outside the roots
    message = "The document that this Markdown was made from is unknown, gone or changed."
    raise MarkitaiError("NOT_FOUND", message, "Pass the original as `file: ...`.")


def _draw(source: Source, options: Options, scratch: Path, number: int) -> bytes:
    from markitai.passes import libreoffice
    from markitai.passes.screenshots import render_page
    from markitai.sources.detect import detect

    context = Context(options, scratch, scratch)
    source = source if source.format else detect(source, context)
    if source.format not in libreoffice.FORMATS or options.password or not options.cache.enabled:
        return render_page(source, context, number)
    kept = options.cache_dir / "drawn" / "v1" / f"{source.digest()}.{source.format}.pdf"
    if not options.cache.no_cache:
        with suppress(OSError, MarkitaiError):  # it may be gone or damaged
            os.utime(kept)
            return render_page(Source(source.name, kept, format="pdf"), context, number)
    pdf = libreoffice.to_pdf(source, context)
    with suppress(OSError, MarkitaiError):
        _keep(pdf, kept, options.cache.max_size_bytes // 8)
    return render_page(Source(source.name, pdf, format="pdf"), context, number)


def _keep(pdf: Path, kept: Path, room: int) -> None:
    """LibreOffice takes seconds and lays out every page, so its latest PDFs serve later calls."""
    write_atomically(private_dir(kept.parent) / kept.name, pdf.read_bytes())
    history.keep_newest(kept.parent, _MOST_KEPT, room)
