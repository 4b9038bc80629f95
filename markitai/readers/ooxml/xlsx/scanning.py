"""A huge part as blocks of whole records (rows or strings), spelled in one plain way.

Patterns read such text several times quicker than a parser builds elements. Nearly every
program writes plain XML; for the rest, the parser rewrites each record into it.
"""

import os
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from lxml import etree

from markitai.errors import damaged
from markitai.readers.ooxml.names import local_name
from markitai.readers.ooxml.package import Element, Package

BLOCK_SIZE = 1 << 19
_LONGEST_RECORD = 64 * BLOCK_SIZE
_OTHER_ENCODING = re.compile(rb"""(?i)<\?xml[^>]*encoding=["'](?!utf-8)""")
_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"})


class Irregular(Exception):
    """The XML may be well-formed, but is not plain."""


def scratch_file(package: Package) -> Path:
    return package.context.scratch() / f"sheet-{os.urandom(8).hex()}"


def plain_records(
    package: Package,
    part: str,
    holder: str,
    record: str,
    around: list[Element],
    share: tuple[int, int] = (0, 1),
) -> Iterator[str]:
    """Finally, `around` gets the part's root without its records.

    With a `share` of (n, m), only every mth block is given, from the nth on.
    """
    blocks = package.stream(part, BLOCK_SIZE)
    pending = next(blocks, b"")
    opening = re.search(rb"<(\w+:)?%b(?:\s[^>]*)?(?<!/)>" % holder.encode(), pending)
    if not opening or _OTHER_ENCODING.search(pending, 0, 200):
        raise Irregular
    head, pending, prefix = pending[: opening.end()], pending[opening.end() :], opening[1] or b""
    if b"<!" in head:
        raise Irregular
    record_end, holder_end = (b"</%b%b>" % (prefix, name.encode()) for name in (record, holder))
    for count, block in enumerate(chain([b""], blocks)):
        package.context.tick()
        pending += block
        records, end, after = pending.rpartition(record_end)
        if len(after) > _LONGEST_RECORD:
            raise Irregular
        pending = after
        if end and count % share[1] == share[0]:
            yield _plain_text(records + end, prefix)
        if (at := pending.find(holder_end)) >= 0:
            if not share[0]:
                yield _plain_text(pending[:at], prefix)  # records with no content
                tail = package.gather(part, chain([pending[at:]], blocks))
                around.append(package.parse(head + tail, part))
            return
    raise Irregular


def _plain_text(records: bytes, prefix: bytes) -> str:
    # Looking for one character is many times quicker, and usually enough.
    if (b"!" in records and b"<!" in records) or (b"?" in records and b"<?" in records):
        raise Irregular
    if prefix:
        records = records.replace(b"<" + prefix, b"<").replace(b"</" + prefix, b"</")
    try:
        return records.decode()
    except UnicodeDecodeError as error:
        raise Irregular from error


def rewritten_records(
    package: Package, part: str, record: str, around: list[Element]
) -> Iterator[str]:
    parser = etree.XMLPullParser(
        ("end",), tag="{*}" + record, resolve_entities=False, remove_comments=True, remove_pis=True
    )
    unbroken = 0
    try:
        for block in package.stream(part, BLOCK_SIZE):
            package.context.tick()
            parser.feed(block)
            records: list[Element] = [element for _, element in parser.read_events()]
            unbroken = 0 if records else unbroken + len(block)
            if unbroken > _LONGEST_RECORD:
                raise damaged(package.source.name, f"its part {part} has an endless record")
            yield "".join(map(_plain_markup, records))
            for element in records:
                if (parent := element.getparent()) is not None:
                    element.clear()
                    parent.remove(element)
        around.append(package.parse(etree.tostring(parser.close()), part))
    except etree.XMLSyntaxError as error:
        raise package.xml_error(part, error) from error


def _plain_markup(element: Element) -> str:
    if not isinstance(element.tag, str):  # an entity, which is never expanded
        return ""
    name = local_name(element)
    attributes = "".join(
        f' {key}="{value.translate(_ESCAPES)}"'
        for key in ("r", "s", "t", "hidden", "ht", "si", "ref")
        if (value := element.get(key)) is not None
    )
    inside = "".join(map(_plain_markup, element)) or (element.text or "").translate(_ESCAPES)
    if name in ("row", "c", "si", "is", "r") and not len(element):
        inside = ""
    return f"<{name}{attributes}>{inside}</{name}>"
