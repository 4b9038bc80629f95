"""A zip of XML parts, opened within the limits on unpacking and nesting."""

import os
import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import BinaryIO, NamedTuple, Self, cast

from lxml import etree

from markitai.context import Context
from markitai.errors import MarkitaiError, damaged, limit_exceeded
from markitai.readers.ooxml.prose import real_title
from markitai.source import Source

type Element = etree._Element

_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError)
_ENCRYPTED = 1  # a member's flag
_LIBXML_DEPTH = 256  # what libxml2 allows unless told that the tree is huge
_BOMB_RATIO = 400  # deflate reaches 1,032; generated tables reach about 300
_STRICT_NAMESPACE = re.compile(rb'(?<==["\'])http://purl\.oclc\.org/ooxml/(\w+)/')


class Relationship(NamedTuple):
    kind: str  # the last word of its type, such as "image"
    target: str  # a part's name, or an address if external
    external: bool


class Package:
    """Parts are named without a leading slash, in any letter case."""

    def __init__(self, source: Source, context: Context) -> None:
        self.source = source
        self.context = context
        self._relationships: dict[str, dict[str, Relationship]] = {}
        self._parser = etree.XMLParser(
            resolve_entities=False, collect_ids=False, remove_comments=True, remove_pis=True
        )
        with self._unzipping():
            self._zip = zipfile.ZipFile(source.open() if source.data else source.path or "")
        self._file = cast("BinaryIO", self._zip.fp)
        self._members = {
            info.filename.replace("\\", "/").lstrip("/").lower(): info
            for info in self._zip.infolist()
        }
        self._refuse_bombs()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._zip.close()

    def __contains__(self, name: str) -> bool:
        return self._member(name) is not None

    def names(self) -> list[str]:
        return self._zip.namelist()

    def size(self, name: str) -> int:
        info = self._member(name)
        return info.file_size if info else 0

    def read(self, name: str) -> bytes:
        """A part that must be there."""
        info = self._required(name)
        self._check_parsable(name, info.file_size)
        with self._unzipping():
            if info.compress_type == zipfile.ZIP_DEFLATED and not info.flag_bits & _ENCRYPTED:
                return self._inflate(info)
            with self._zip.open(info) as stream:
                return stream.read(info.file_size + 1)  # unbounded, it would inflate any size

    def stream(self, name: str, block_size: int) -> Iterator[bytes]:
        info = self._required(name)
        with self._unzipping(), self._zip.open(info) as stream:
            while block := stream.read(block_size):
                yield block

    def gather(self, name: str, blocks: Iterable[bytes]) -> bytes:
        """The rest of a streamed part, to be parsed."""
        rest = bytearray()
        for block in blocks:
            rest += block
            self._check_parsable(name, len(rest))
        return bytes(rest)

    def xml(self, name: str) -> Element:
        """A part that must be there, with Strict namespaces changed to the usual ones."""
        return self.parse(self.read(name), name)

    def optional_xml(self, name: str | None, *, without: bytes = b"") -> Element | None:
        """A part that the document can do without. Damage to it is a warning.

        `without` is the tag of a large element that is not worth parsing.
        """
        data = self.optional(name)
        if data and without and (end := data.find(b"</%b>" % without)) >= 0:
            data = data[: data.find(b"<" + without)] + data[end + len(without) + 3 :]
        try:
            return self.parse(data, name or "") if data else None
        except MarkitaiError as error:
            self._skip(name or "", error)
            return None

    def optional(self, name: str | None) -> bytes | None:
        try:
            return self.read(name) if name and name in self else None
        except MarkitaiError as error:
            self._skip(name or "", error)
            return None

    def parse(self, data: bytes, name: str) -> Element:
        if data.find(b"purl.oclc.org/ooxml", 0, 4096) >= 0:
            data = _STRICT_NAMESPACE.sub(rb"http://schemas.openxmlformats.org/\1/2006/", data)
        deepest = self.context.options.limits.max_element_depth
        if deepest >= _LIBXML_DEPTH:
            try:
                return etree.fromstring(data, self._parser)
            except etree.XMLSyntaxError:
                pass  # it may only be past libxml2's own limits, which are lower than ours
        parser = etree.XMLParser(
            resolve_entities=False, huge_tree=True, remove_comments=True, remove_pis=True
        )
        try:
            root = etree.fromstring(data, parser)
        except etree.XMLSyntaxError as error:
            raise self.xml_error(name, error) from error
        depth = 0
        for event, _ in etree.iterwalk(root, events=("start", "end")):
            depth += 1 if event == "start" else -1
            if depth > deepest:
                raise self._too_deep()
        return root

    def xml_error(self, name: str, error: etree.XMLSyntaxError) -> MarkitaiError:
        if "Excessive depth" in str(error):
            return self._too_deep()
        return damaged(self.source.name, f"its part {name} is not well-formed XML")

    def relationships(self, part: str) -> dict[str, Relationship]:
        """By id. Those of the package itself belong to the part ""."""
        if (found := self._relationships.get(part)) is None:
            found = self._relationships[part] = {}
            folder, _, file = part.rpartition("/")
            root = self.optional_xml(f"{folder}/_rels/{file}.rels".lstrip("/"))
            for entry in () if root is None else root:
                target = entry.get("Target", "")
                external = entry.get("TargetMode") == "External"
                kind = entry.get("Type", "").rpartition("/")[2]
                if not external and kind != "hyperlink":
                    target = _resolve(folder, target)
                found[entry.get("Id", "")] = Relationship(kind, target, external)
        return found

    def target(self, part: str, relationship_id: str | None) -> str | None:
        """The part that an id leads to. Nothing outside the package is ever followed."""
        found = self.relationships(part).get(relationship_id) if relationship_id else None
        return found.target if found and not found.external else None

    def address(self, part: str, relationship_id: str | None) -> str | None:
        """Where a hyperlink leads."""
        found = self.relationships(part).get(relationship_id) if relationship_id else None
        return found.target if found and (found.external or found.kind == "hyperlink") else None

    def related(self, part: str, kind: str) -> list[str]:
        found = self.relationships(part).values()
        return [entry.target for entry in found if entry.kind == kind and not entry.external]

    def related_xml(self, part: str, kind: str, *, without: bytes = b"") -> Element | None:
        return self.optional_xml(next(iter(self.related(part, kind)), None), without=without)

    def main_part(self, usual: str) -> str:
        return next((name for name in self.related("", "officeDocument") if name in self), usual)

    def title(self) -> str:
        core = self.related_xml("", "core-properties")
        return "" if core is None else real_title(core.findtext("{*}title", ""))

    def charge(self, size: int) -> None:
        """Count bytes against the limit on what one input may unpack to."""
        self.context.unpacked_bytes += size
        if self.context.unpacked_bytes > self.context.options.limits.max_unpacked_bytes:
            raise self._too_large("unpacks to too much")

    def _inflate(self, info: zipfile.ZipInfo) -> bytes:
        """For a small part, setting up zipfile's stream costs more than inflating."""
        self._file.seek(info.header_offset + 26)  # the lengths of the name and the extra field
        name, extra = (int.from_bytes(self._file.read(2), "little") for _ in range(2))
        self._file.seek(name + extra, os.SEEK_CUR)
        packed = self._file.read(min(info.compress_size, 2 * info.file_size + 1024))
        data = zlib.decompressobj(-zlib.MAX_WBITS).decompress(packed, info.file_size + 1)
        if zlib.crc32(data) != info.CRC:
            raise zipfile.BadZipFile
        return data

    def _member(self, name: str) -> zipfile.ZipInfo | None:
        found = self._members.get(name.lower())
        if found is None and "%" in name:
            from urllib.parse import unquote

            return self._members.get(unquote(name).lower())
        return found

    def _required(self, name: str) -> zipfile.ZipInfo:
        if info := self._member(name):
            return info
        raise damaged(self.source.name, f"its part {name} is missing")

    def _check_parsable(self, name: str, size: int) -> None:
        # Parsing or decoding takes many times the size of the bytes.
        if size > self.context.options.limits.max_unpacked_bytes // 16:
            raise self._too_large(f"has a part, {name}, that is too large to parse")

    def _refuse_bombs(self) -> None:
        limit = self.context.options.limits.max_unpacked_bytes
        members = self._members.values()
        self.charge(sum(info.file_size for info in members))
        overblown = sum(
            info.file_size for info in members if info.file_size > _BOMB_RATIO * info.compress_size
        )
        if overblown > limit // 128:
            raise self._too_large(f"unpacks to over {_BOMB_RATIO} times its size, like a zip bomb")

    def _skip(self, name: str, error: MarkitaiError) -> None:
        if error.code != "DAMAGED":
            raise error
        self.context.warn("damaged_part", "A damaged part of the file was left out", name)

    @contextmanager
    def _unzipping(self) -> Iterator[None]:
        try:
            yield
        except _ZIP_ERRORS as error:
            raise damaged(self.source.name, "its zip container cannot be read") from error

    def _too_large(self, reason: str) -> MarkitaiError:
        limit = self.context.options.limits.max_unpacked_bytes
        return limit_exceeded(f"{self.source.name} {reason}", "max_unpacked_bytes", limit)

    def _too_deep(self) -> MarkitaiError:
        limit = self.context.options.limits.max_element_depth
        return limit_exceeded(
            f"{self.source.name} is nested too deeply", "max_element_depth", limit
        )


@lru_cache(maxsize=1024)  # every file of a kind uses the same few names
def _resolve(folder: str, target: str) -> str:
    return posixpath.normpath(posixpath.join(folder, target.replace("\\", "/"))).lstrip("/")
