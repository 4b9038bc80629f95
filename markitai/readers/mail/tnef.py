"""winmail.dat, in which Outlook wraps a mail's rich body and attachments: [MS-OXTNEF]."""

import struct
from collections.abc import Iterator
from contextlib import suppress

from markitai.context import Context
from markitai.readers.mail.message import Attachment, Body
from markitai.readers.mail.rtf_body import rtf_body
from markitai.readers.office.codepages import codec
from markitai.readers.text import decode
from markitai.source import Source

SIGNATURE = b"\x78\x9f\x3e\x22"
_TEXT, _FILE_DATA, _FILE_NAME, _FILE_START, _CODE_PAGE = 0x800C, 0x800F, 0x8010, 0x9002, 0x9007
_MAIL_PROPERTIES, _FILE_PROPERTIES = 0x9003, 0x9005
_RTF, _HTML, _DATA, _LONG_NAME, _CONTENT_ID = 0x1009, 0x1013, 0x3701, 0x3707, 0x3712
_OBJECT, _NARROW, _WIDE, _BINARY, _MULTIPLE = 0x0D, 0x1E, 0x1F, 0x102, 0x1000
_SIZES = {0x05: 8, 0x06: 8, 0x07: 8, 0x14: 8, 0x40: 8, 0x48: 16}  # by type; the rest take 4 bytes


def unwrap(data: bytes, context: Context) -> tuple[list[Body], list[Attachment]]:
    """The versions of the body, and the files."""
    mail: dict[int, bytes] = {}
    files: list[dict[int, bytes]] = []
    encoding, position = "cp1252", 6
    while position + 9 <= len(data):
        kind, length = struct.unpack_from("<xH2xI", data, position)
        value = data[position + 9 : position + 9 + length]
        position += length + 11
        if kind == _FILE_START:
            files.append({})
        elif kind == _CODE_PAGE:
            encoding = codec(int.from_bytes(value[:4], "little"))
        holder = files[-1] if files and kind != _MAIL_PROPERTIES else mail
        if kind in (_MAIL_PROPERTIES, _FILE_PROPERTIES):
            with suppress(struct.error):
                holder.update(_properties(value, encoding))
        else:
            holder[kind] = _as_utf8(value, encoding) if kind in (_TEXT, _FILE_NAME) else value

    html = decode(Source("The mail", data=mail[_HTML]), context) if mail.get(_HTML) else ""
    rich = Body("html", html) if html else rtf_body(mail.get(_RTF, b""), context)
    bodies = [*filter(None, [rich]), Body("plain", _text(mail, _TEXT))]
    attachments = [
        Attachment(
            _text(file, _LONG_NAME) or _text(file, _FILE_NAME) or f"attachment-{number}",
            file.get(_DATA) or file.get(_FILE_DATA, b""),
            (f"cid:{_text(file, _CONTENT_ID)}",),
        )
        for number, file in enumerate(files, 1)
    ]
    return bodies, attachments


def _as_utf8(data: bytes, encoding: str) -> bytes:
    return data.decode(encoding, "replace").rstrip("\0").encode()


def _text(values: dict[int, bytes], tag: int) -> str:
    return values.get(tag, b"").decode(errors="replace")


def _properties(data: bytes, encoding: str) -> Iterator[tuple[int, bytes]]:
    position = 4

    def number() -> int:
        nonlocal position
        position += 4
        return int(struct.unpack_from("<I", data, position - 4)[0])

    def counted() -> bytes:
        nonlocal position
        length = number()
        start, position = position, position + (length + 3 & ~3)
        return data[start : start + length]

    while position < len(data):
        tag, kind = divmod(number(), 0x10000)
        if tag >= 0x8000:  # named by a GUID and a number or a text
            position += 16
            counted() if number() else number()
        single = kind & ~_MULTIPLE
        if single not in (_OBJECT, _NARROW, _WIDE, _BINARY):
            count = number() if kind & _MULTIPLE else 1
            position += count * _SIZES.get(single, 4)
            continue
        for value in [counted() for _ in range(number())][:1]:
            if single in (_NARROW, _WIDE):
                value = _as_utf8(value, encoding if single == _NARROW else "utf-16-le")
            if tag < 0x8000:
                yield tag, value[16:] if single == _OBJECT else value
