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
# All that is read of a record.
_MEMBERS = {
    "row": ("c",),
    "c": ("f", "v", "is"),
    "is": ("t", "r"),
    "si": ("t", "r"),
    "r": ("rPr", "t"),
    "rPr": ("color", "sz"),
}
_WORD = r"[\w.:$-]{1,32}"
_ATTRIBUTES = {
    "row": {"r": "[0-9]{1,9}", "hidden": _WORD, "ht": _WORD},
    "c": {"r": "[A-Z]{1,3}[0-9]+", "s": _WORD, "t": _WORD},
    "f": {"ref": _WORD, "si": _WORD},
    **{name: {} for name in ("v", "is", "si", "r", "t", "rPr")},
}
_FONT_ATTRIBUTES = dict.fromkeys(("val", "rgb", "theme", "indexed", "tint"), _WORD)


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
    record_start, holder_end = b"<" + prefix + record.encode(), b"</" + prefix + holder.encode()
    for count, block in enumerate(chain([b""], blocks)):
        package.context.tick()
        pending += block
        end = pending.find(holder_end)
        cut = end if end >= 0 else max(pending.rfind(record_start), 0)
        records, pending = pending[:cut], pending[cut:]
        if len(pending) > _LONGEST_RECORD:
            raise Irregular
        if records and count % share[1] == share[0]:
            yield _plain_text(records, prefix)
        if end >= 0:
            if not share[0]:
                around.append(
                    package.parse(head + package.gather(part, chain([pending], blocks)), part)
                )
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
            records: list[Element] = [
                found for _, found in parser.read_events() if etree.iselement(found)
            ]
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
    name = local_name(element)
    attributes = "".join(
        f' {key}="{value}"'
        for key, pattern in _ATTRIBUTES.get(name, _FONT_ATTRIBUTES).items()
        if re.fullmatch(
            pattern, value := element.get(key, "").upper() if key == "r" else element.get(key, "")
        )
    )
    if members := _MEMBERS.get(name):
        inside = "".join(_plain_markup(inner) for inner in element if local_name(inner) in members)
    else:
        inside = (element.text or "").translate(_ESCAPES)
    return f"<{name}{attributes}>{inside}</{name}>"
