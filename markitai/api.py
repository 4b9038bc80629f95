"""The Python interface."""

import asyncio
import os
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, TypedDict, Unpack

from markitai.config import load_options
from markitai.errors import MarkitaiError
from markitai.job import Job
from markitai.options import Profile, Strategy
from markitai.pipeline import shared_pipeline
from markitai.result import Result
from markitai.source import Source, locate

StrPath = str | PathLike[str]


class ConvertOptions(TypedDict, total=False):
    output_dir: StrPath | None  # without it, no Markdown file is written
    name: str | None  # the file name of a source given as bytes
    config: StrPath | Mapping[str, Any] | None  # a file, or settings that go over the usual one
    preset: str | None
    llm: bool | None
    ocr: bool | None
    screenshot: bool | None
    alt: bool | None
    desc: bool | None
    profile: Profile | None
    pages: str | None
    sheets: Sequence[str] | None
    password: str | None
    encoding: str | None
    accurate: bool | None
    ocr_lang: str | None
    whole_page: bool | None
    strategy: Strategy | None
    refresh: bool | None
    page_markers: bool | None
    text_only: bool | None
    pure: bool | None


def convert(source: StrPath | bytes, **options: Unpack[ConvertOptions]) -> Result:
    """Convert a path, a URL or bytes. Raises `MarkitaiError`. Safe to call from many threads."""
    loop, _ = shared_pipeline()
    return loop.run(_convert(source, dict(options)))


async def aconvert(source: StrPath | bytes, **options: Unpack[ConvertOptions]) -> Result:
    """`convert` for asyncio. Cancelling it stops the work."""
    loop, _ = shared_pipeline()
    return await asyncio.wrap_future(loop.submit(_convert(source, dict(options))))


async def _convert(given: StrPath | bytes, arguments: dict[str, Any]) -> Result:
    output_dir, name, config = (
        arguments.pop(key, None) for key in ("output_dir", "name", "config")
    )
    try:
        if isinstance(config, Mapping):
            loaded = load_options(overrides=config, arguments=arguments)
        else:
            loaded = load_options(config, arguments=arguments)
        if isinstance(given, bytes | bytearray | memoryview):
            source = Source(os.path.basename(name or "document"), data=bytes(given))
        else:
            source = locate(given)
        folder = Path(output_dir).expanduser().absolute() if output_dir else None
        job = Job(source, loaded.options, folder, notices=tuple(loaded.notices))
        return await shared_pipeline()[1].convert(job)
    except MarkitaiError as error:
        raise error.for_caller("python") from None
