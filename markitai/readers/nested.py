"""A document inside another: an archive's member or a mail's attachment."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath

from markitai import readers
from markitai.context import Context
from markitai.document import (
    Block,
    Code,
    Heading,
    Note,
    NoteRef,
    PageStart,
    Paragraph,
    Span,
    Table,
    Verbatim,
    child_blocks,
    walk,
)
from markitai.errors import MarkitaiError, limit_exceeded
from markitai.source import Source
from markitai.sources.detect import detect

_SECRET_NAME = re.compile(
    r"\.env([._-].*)?|.*\.(env|envrc|pem|key|ppk|p8|p12|pfx|jks|keystore|kdbx)"
    r"|id_(rsa|dsa|ecdsa|ed25519)(_sk)?|[._](netrc|npmrc|pypirc|pgpass|git-credentials)"
    r"|credentials(\.json)?|markitai\.json"
)
_PRIVATE_KEY = re.compile(rb"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(\s|\\n)+[\w+/:-]{8}")


def is_secret(name: str, data: bytes = b"") -> bool:
    path = PurePosixPath(name.replace("\\", "/").lower())
    return bool(
        _SECRET_NAME.fullmatch(path.name)
        or path.parts[-2:] == (".markitai", "config.json")
        or _PRIVATE_KEY.search(data, 0, 1024)
    )


def warn_of_secret(name: str, context: Context) -> None:
    context.warn("secret_skipped", "Files that hold keys or passwords were left out", name)


def count_unpacked(name: str, size: int, context: Context) -> None:
    context.unpacked_bytes += size
    limit = context.options.limits.max_unpacked_bytes
    if context.unpacked_bytes > limit:
        raise limit_exceeded(f"{name} unpacks to too much", "max_unpacked_bytes", limit)


@contextmanager
def one_level_down(name: str, context: Context) -> Iterator[None]:
    """Enter a member. Its warnings name it, as their page numbers are not the outer file's."""
    limit = context.options.limits.max_archive_depth
    if context.depth >= limit:
        raise limit_exceeded(f"{name} is nested too deeply", "max_archive_depth", limit)
    first = len(context.notices)
    context.depth += 1
    try:
        yield
    finally:
        context.depth -= 1
        for index, notice in enumerate(context.notices[first:], first):
            places = [f"page {at}" if isinstance(at, int) else at for at in notice.places]
            named = tuple(f"{name}: {place}" for place in places) or (name,)
            context.notices[index] = notice._replace(places=named)


@contextmanager
def failure_as_warning(name: str, context: Context) -> Iterator[list[MarkitaiError]]:
    """One bad member must not cost the others. The list receives the error, if there is one."""
    failures: list[MarkitaiError] = []
    try:
        yield failures
    except MarkitaiError as error:
        is_bomb = context.unpacked_bytes > context.options.limits.max_unpacked_bytes
        if is_bomb or error.code == "WRITE_FAILED":
            raise
        failures.append(error)
    except Exception as error:  # noqa: BLE001 - reported below
        message = f"{name} could not be read ({type(error).__name__})."
        failures.append(MarkitaiError("CONVERSION_FAILED", message, "Convert it on its own."))
    for failure in failures:
        if failure.code == "UNSUPPORTED_FORMAT":
            context.warn("member_skipped", "Files of unsupported formats were not converted", name)
        else:
            reason = f"An enclosed file was not converted: {failure.message.rstrip('.')}"
            context.warn("member_failed", reason, hint=failure.hint)


def read_nested(name: str, data: bytes, context: Context, *, below: int = 0) -> list[Block]:
    """An enclosed file's blocks, or none and a warning. Its headings start under level `below`."""
    if is_secret(name, data):
        warn_of_secret(name, context)
        return []
    with failure_as_warning(name, context):
        count_unpacked(name, len(data), context)
        return read_member(Source(name, data=data), context, below=below)
    return []


def read_member(source: Source, context: Context, *, below: int) -> list[Block]:
    """As `read_nested`, for a caller that counts the bytes and handles failure itself."""
    if not source.size:
        return []
    context.tick()
    with one_level_down(source.name, context):
        source = detect(source, context)
        if source.format == "image" and not context.options.ocr.enabled:
            picture = context.picture(source.read(), PurePosixPath(source.name).name)
            return [Paragraph([picture])] if picture else []
        blocks = _as_section(readers.read(source, context).blocks, context)
    make_keys_unique(blocks, context)
    lower_headings(blocks, below)
    return blocks


def _as_section(blocks: list[Block], context: Context) -> list[Block]:
    """Real blocks without page starts, which would pass for pages of the outer document."""
    kept: list[Block] = []
    for block in blocks:
        if isinstance(block, Verbatim):
            from markitai.readers.markdown import parse_blocks

            kept += parse_blocks(block.markdown, context)
        elif not isinstance(block, PageStart):
            kept.append(block)
        if isinstance(block, Paragraph | Heading):
            block.inlines = [part for part in block.inlines if not isinstance(part, PageStart)]
        elif isinstance(block, Table | Code):
            block.page_starts = {}
        for children in child_blocks(block):
            children[:] = _as_section(children, context)
    return kept


def lower_headings(blocks: list[Block], below: int) -> None:
    headings = [block for block in walk(blocks) if isinstance(block, Heading)]
    shift = max(below + 1 - min((heading.level for heading in headings), default=0), 0)
    for heading in headings:
        heading.level = min(heading.level + shift, 6)


def make_keys_unique(blocks: list[Block], context: Context) -> None:
    """Prefix note keys and heading anchors, which each part of a document counts from one."""
    context.parts_read += 1
    prefix = f"{context.parts_read}-"
    for block in walk(blocks):
        if isinstance(block, Note):
            block.key = prefix + block.key
        elif isinstance(block, Heading) and block.anchor:
            block.anchor = prefix + block.anchor
        for inline in block.inlines if isinstance(block, Paragraph | Heading) else ():
            if isinstance(inline, NoteRef):
                inline.key = prefix + inline.key
            elif isinstance(inline, Span) and inline.link and inline.link.startswith("#"):
                inline.link = f"#{prefix}{inline.link[1:]}"
