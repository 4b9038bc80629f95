"""A zip archive: a section for each member."""

import codecs
import io
import re
import zlib
from zipfile import BadZipFile, ZipFile, ZipInfo

from markitai.context import Context
from markitai.document import Block, Document, Heading
from markitai.errors import MarkitaiError, damaged, limit_exceeded
from markitai.readers import nested
from markitai.readers.encrypted import password_required
from markitai.readers.text import encoding_of
from markitai.source import Source

_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_CLUTTER = re.compile(r"(^|/)(__MACOSX/|\.(git|svn|hg)/|\.DS_Store$|\._|Thumbs\.db$|desktop\.ini$)")
_MEMBER_LEVEL = 2
_IN_MEMORY_BYTES = 16 << 20
# Deflate tops out near 1,000 to 1, which only one byte repeated can reach.
_BOMB_RATIO, _BOMB_BYTES = 500, 100 << 20


def read(source: Source, context: Context) -> Document:
    with source.open() as stream:
        try:
            archive = ZipFile(stream)
        except (BadZipFile, NotImplementedError, ValueError, OSError) as error:
            raise damaged(source.name, "its list of members cannot be read") from error
        members = list(zip(_names(archive.infolist(), context), archive.infolist(), strict=True))
        members = [(n, m) for n, m in members if not n.endswith("/") and not _CLUTTER.search(n)]
        _refuse_bomb(source, sum(member.file_size for _, member in members), context)

        blocks: list[Block] = []
        failures: list[MarkitaiError] = []
        for name, member in sorted(members, key=lambda pair: _natural_order(pair[0])):
            blocks.append(Heading(_MEMBER_LEVEL, [name]))
            with nested.failure_as_warning(name, context) as failed:
                blocks += _read_member(archive, member, name, context)
            failures += failed
    if failures and len(failures) == len(members) and failures[0].code != "UNSUPPORTED_FORMAT":
        raise failures[0]
    return Document(blocks, confidential=bool(context.options.password))


def _refuse_bomb(source: Source, declared: int, context: Context) -> None:
    """`zipfile` never yields more than a member declares, so the declared sizes decide."""
    nested.count_unpacked(source.name, declared, context)
    if declared > max(_BOMB_BYTES, source.size * _BOMB_RATIO):
        raise MarkitaiError(
            "LIMIT_EXCEEDED",
            f"{source.name} unpacks to more than {_BOMB_RATIO} times its size, as zip bombs do.",
            "If you trust it, unpack it and convert the folder.",
        )


def _names(members: list[ZipInfo], context: Context) -> list[str]:
    """Without the UTF-8 flag, names are in whatever encoding the packing computer used."""
    unflagged = (
        m.filename for m in members if not (m.flag_bits & _UTF8_NAME or m.filename.isascii())
    )
    stored = "\n".join(unflagged).encode("cp437", "replace")
    # An accent here and there is the format's own code page, which detection would misjudge.
    is_western = not re.search(rb"[\x80-\xff].?[\x80-\xff]", stored)
    encoding = "cp437" if is_western else encoding_of(io.BytesIO(stored), Source(""), context)
    if codecs.lookup(encoding).name == "cp1251" and not context.options.encoding:
        encoding = "cp866"  # Windows packs names in its DOS code page
    names = (
        m.filename
        if m.flag_bits & _UTF8_NAME
        else m.filename.encode("cp437", "replace").decode(encoding, "replace")
        for m in members
    )
    return [name.replace("\\", "/") for name in names]


def _natural_order(name: str) -> list[str]:
    return [
        part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", name.lower())
    ]


def _read_member(archive: ZipFile, member: ZipInfo, name: str, context: Context) -> list[Block]:
    if nested.is_secret(name):
        nested.warn_of_secret(name, context)
        return []
    limit = context.options.limits.max_file_bytes
    if member.file_size > limit:
        raise limit_exceeded(f"{name} is too large", "max_file_bytes", limit)
    source = _unpack(archive, member, name, context)
    with source.open() as stream:
        if nested.is_secret(name, stream.read(1024)):
            nested.warn_of_secret(name, context)
            return []
    return nested.read_member(source, context, below=_MEMBER_LEVEL)


def _unpack(archive: ZipFile, member: ZipInfo, name: str, context: Context) -> Source:
    password = context.options.password
    try:
        with archive.open(member, pwd=password.encode() if password else None) as stream:
            if member.file_size <= _IN_MEMORY_BYTES:
                return Source(name, data=stream.read(member.file_size + 1))
            # Streamed tables are read again when they are written, so the file has to stay.
            context.parts_read += 1
            path = context.scratch() / f"member-{context.parts_read}"
            with path.open("wb") as copy:
                while chunk := stream.read(1 << 20):
                    copy.write(chunk)
                    context.tick()
            return Source(name, path)
    except NotImplementedError as error:
        raise MarkitaiError(
            "CONVERSION_FAILED",
            f"{name} is packed with AES encryption or a compression method that is not supported.",
            "Unpack the archive and convert the folder.",
        ) from error
    except (RuntimeError, BadZipFile, zlib.error, EOFError) as error:
        if member.flag_bits & _ENCRYPTED:
            raise password_required(name, context) from error
        raise damaged(name, "it cannot be unpacked") from error
