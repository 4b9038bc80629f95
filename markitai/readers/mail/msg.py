"""An Outlook item: MAPI properties in a compound file, [MS-OXMSG]."""

import re
import struct
from datetime import UTC, datetime, timedelta
from email.parser import HeaderParser
from email.utils import format_datetime

from markitai.context import Context
from markitai.document import Document
from markitai.errors import damaged
from markitai.readers.mail import eml
from markitai.readers.mail.message import Attachment, Body, Message, to_document
from markitai.readers.mail.rtf_body import rtf_body
from markitai.readers.office.codepages import codec, page_of_locale
from markitai.readers.office.compound import Storage, overruns_as_damage, utf16
from markitai.readers.text import decode
from markitai.source import Source

# Property identifiers, from [MS-OXPROPS].
_CLASS, _SUBJECT, _TOPIC, _HEADERS = 0x001A, 0x0037, 0x0070, 0x007D
_BODY, _RTF, _HTML = 0x1000, 0x1009, 0x1013
_SUBMITTED, _DELIVERED, _STARTS, _ENDS = 0x0039, 0x0E06, 0x0060, 0x0061
_MESSAGE_PAGE, _INTERNET_PAGE, _LOCALE = 0x3FFD, 0x3FDE, 0x3FF1
_SENDER_NAMES, _SENDER_ADDRESSES = (0x0042, 0x0C1A), (0x5D02, 0x0065, 0x5D01, 0x0C1F)
_RECIPIENT_TYPE, _DISPLAY_NAME, _ADDRESSES = 0x0C15, 0x3001, (0x39FE, 0x3003, 0x403E)
_RECIPIENT_FIELDS = {1: ("To", 0x0E04), 2: ("Cc", 0x0E03), 3: ("Bcc", 0x0E02)}
_FILE_DATA, _FILE_NAMES, _MEDIA_TYPE, _CONTENT_ID = 0x3701, (0x3707, 0x3704, 0x3001), 0x370E, 0x3712
_CONTACT_FIELDS = {
    "Company": 0x3A16, "Job title": 0x3A17, "Business phone": 0x3A08, "Home phone": 0x3A09,
    "Mobile phone": 0x3A1C, "Address": 0x3A15,
}  # fmt: skip
_NAMED_FIELDS = {"Location": 0x8208, "Email": 0x8083}
_EMBEDDED = "__substg1.0_3701000d"
# Mail is sent in these, but Outlook stores 8-bit properties in the Windows page of that script.
_WINDOWS_PAGES = {
    20866: 1251, 21866: 1251, 28595: 1251, 28592: 1250, 28597: 1253, 28599: 1254, 50220: 932,
    50221: 932, 50222: 932, 51932: 932, 50225: 949, 52936: 936,
}  # fmt: skip


class _Properties:
    def __init__(self, storage: Storage, header: int, context: Context, page: int = 0) -> None:
        self.storage, self.context = storage, context
        table = storage.stream("__properties_version1.0")[header:]
        entries = struct.iter_unpack("<HH4xQ", table[: len(table) & ~15])
        self.numbers = {
            tag: value & 0xFFFFFFFF if kind == 3 else value
            for kind, tag, value in entries
            if kind in (3, 0x40)
        }
        self.page = page or self._code_page()

    def _code_page(self) -> int:
        sent = self.numbers.get(_INTERNET_PAGE, 0)
        locale = self.numbers.get(_LOCALE)
        candidates = (
            self.numbers.get(_MESSAGE_PAGE, 0),
            page_of_locale(locale) if locale else 0,
            _WINDOWS_PAGES.get(sent, sent),
        )
        # A Western page is what a store says when it knows nothing, so any other one wins.
        return next((p for p in candidates if p not in (0, 1200, 1252, 20127, 28591, 65001)), 0)

    def data(self, tag: int, kind: str = "0102") -> bytes:
        return self.storage.stream(f"__substg1.0_{tag:04x}{kind}")

    def decode(self, data: bytes, page: int) -> str:
        source = Source(self.storage.name, data=data, charset=codec(page) if page else None)
        return decode(source, self.context) if data else ""

    def text(self, *tags: int) -> str:
        """The first of these that is set."""
        for tag in tags:
            wide = utf16(self.data(tag, "001f"))
            text = wide or self.decode(self.data(tag, "001e").rstrip(b"\0"), self.page)
            if text := text.strip("\0 \r\n"):
                return text
        return ""

    def time(self, *tags: int) -> str:
        ticks = next(filter(None, map(self.numbers.get, tags)), 0)
        if not 0 < ticks < 1 << 61:
            return ""
        moment = datetime(1601, 1, 1, tzinfo=UTC) + timedelta(microseconds=ticks // 10)
        return format_datetime(moment)

    def mailbox(self, names: tuple[int, ...], addresses: tuple[int, ...]) -> str:
        """Exchange's own "/O=..." addresses mean nothing to a reader."""
        name = self.text(*names).strip("'")
        address = next((text for tag in addresses if "@" in (text := self.text(tag))), "")
        return f"{name} <{address}>" if name and address and name != address else name or address

    def children(self, prefix: str) -> list[_Properties]:
        names = (name for name in self.storage.names() if name.startswith(prefix))
        return [_Properties(self.storage.folder(n), 8, self.context, self.page) for n in names]


def read(source: Source, context: Context) -> Document:
    with overruns_as_damage(source.name):
        root = Storage.open(source)
        if not any(name.startswith("__substg1.0_") for name in root.names()):
            raise damaged(source.name, "it holds no Outlook item")
        message = _message(_Properties(root, 32, context), _named_tags(root))
    return to_document(message, context)


def _named_tags(root: Storage) -> dict[int, int]:
    """The tag that this file gave each numbered named property."""
    if "__nameid_version1.0" not in root:
        return {}
    table = root.folder("__nameid_version1.0").stream("__substg1.0_00030102")
    entries = struct.iter_unpack("<IHH", table[: len(table) & ~7])
    return {number: 0x8000 + index for number, kind, index in entries if not kind & 1}


def _message(item: _Properties, named: dict[int, int]) -> Message:
    message = Message(item.text(_SUBJECT, _TOPIC), _fields(item, named), [_bodies(item)])
    for number, part in enumerate(item.children("__attach_version1.0_"), 1):
        message.attachments.append(_attachment(part, number, named))
    if item.text(_CLASS).endswith("MultipartSigned") and len(message.attachments) == 1:
        signed = eml.parse(Source("The mail", data=message.attachments[0].data), item.context)
        message.bodies, message.attachments = signed.bodies or message.bodies, signed.attachments
    return message


def _fields(item: _Properties, named: dict[int, int]) -> dict[str, str]:
    # Outlook starts the copy of the Internet headers with a line of its own.
    headers = HeaderParser().parsestr(re.sub(r"\AMicrosoft Mail.*\s+", "", item.text(_HEADERS)))
    fields = {"From": item.mailbox(_SENDER_NAMES, _SENDER_ADDRESSES)}
    recipients = item.children("__recip_version1.0_")
    for kind, (label, summary) in _RECIPIENT_FIELDS.items():
        chosen = (
            one for one in recipients if (one.numbers.get(_RECIPIENT_TYPE, 1) & 3 or 1) == kind
        )
        mailboxes = ", ".join(one.mailbox((_DISPLAY_NAME,), _ADDRESSES) for one in chosen)
        fields[label] = mailboxes or item.text(summary)
    for label, value in fields.items():
        if "@" not in value and headers[label]:
            fields[label] = eml.header_text(str(headers[label]), None, item.context)
    fields["Date"] = " ".join(str(headers["Date"] or item.time(_SUBMITTED, _DELIVERED)).split())
    kind_of_item = item.text(_CLASS).lower()
    if kind_of_item.startswith(("ipm.appointment", "ipm.schedule")):
        fields["Start"] = item.time(named.get(0x820D, 0), _STARTS)
        fields["End"] = item.time(named.get(0x820E, 0), _ENDS)
    if kind_of_item.startswith("ipm.contact"):
        fields |= {label: item.text(tag) for label, tag in _CONTACT_FIELDS.items()}
    return fields | {label: item.text(named[n]) for label, n in _NAMED_FIELDS.items() if n in named}


def _bodies(item: _Properties) -> list[Body]:
    html = item.text(_HTML) or item.decode(item.data(_HTML), item.numbers.get(_INTERNET_PAGE, 0))
    rich = Body("html", html) if html else rtf_body(item.data(_RTF), item.context)
    return [*filter(None, [rich]), Body("plain", item.text(_BODY))]


def _attachment(part: _Properties, number: int, named: dict[int, int]) -> Attachment:
    name = part.text(*_FILE_NAMES) or f"attachment-{number}"
    if _EMBEDDED in part.storage:
        inner = part.storage.folder(_EMBEDDED)
        if "__properties_version1.0" in inner:
            item = _Properties(inner, 24, part.context)
            return Attachment(name, b"", open_message=lambda: _message(item, named))
        # An OLE object: those of newer programs hold a whole file.
        data = inner.stream("CONTENTS") or inner.stream("Package")
        if not data:
            part.context.warn("object_skipped", "An embedded object was not converted", name)
        return Attachment(name, data)
    references = (f"cid:{part.text(_CONTENT_ID).strip('<>')}", f"cid:{name}", name)
    media_type = part.text(_MEDIA_TYPE).lower() or None
    return Attachment(name, part.data(_FILE_DATA), references, media_type)
