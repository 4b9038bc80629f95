"""A MIME message. The parser's older policy is used: it is several times faster than the newer."""

import re
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message as Part
from email.parser import BytesParser
from email.policy import Compat32
from email.utils import collapse_rfc2231_value
from typing import Any, cast

from markitai.context import Context
from markitai.document import Document
from markitai.errors import damaged, limit_exceeded
from markitai.readers.mail.message import Attachment, Body, Message, to_document
from markitai.readers.mail.plain import unflow
from markitai.readers.text import decode
from markitai.source import Source

_FIELDS = ("From", "To", "Cc", "Bcc", "Date")
_PLAIN = {"text/plain", "text/enriched", "text/rfc822-headers", "message/delivery-status"}
_ENCODED_WORDS = re.compile(r"(?:=\?[^?\s]+\?[bBqQ]\?[^?]*\?=(?:\s+(?==\?))?)+")


class _RawHeaders(Compat32):
    def header_fetch_parse(self, name: str, value: str) -> str:
        return value  # the base class would blank bytes that are not ASCII


def read(source: Source, context: Context) -> Document:
    return to_document(parse(source, context), context)


def parse(source: Source, context: Context) -> Message:
    data = source.read().removeprefix(b"\xef\xbb\xbf").lstrip()
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        data = data.decode("utf-16", "replace").encode()
    try:
        return _message(BytesParser(policy=_RawHeaders()).parsebytes(data), context)
    except RecursionError as error:
        limit = context.options.limits.max_element_depth
        what = f"{source.name} is nested too deeply"
        raise limit_exceeded(what, "max_element_depth", limit) from error
    except HeaderParseError as error:
        raise damaged(source.name, "its headers cannot be read") from error


def _message(root: Part, context: Context) -> Message:
    def header(name: str) -> str:
        values = root.get_all(name, [])
        return ", ".join(
            header_text(value, root.get_content_charset(), context) for value in values
        )

    message = Message(header("Subject"), {name: header(name) for name in _FIELDS})
    message.bodies = _collect(root, message.attachments, context)
    is_addressed = any(root[name] for name in ("To", "Cc", "Message-ID", "Received"))
    message.is_web_archive = root.get_content_type() == "multipart/related" and not is_addressed
    return message


def _text(data: bytes, charset: str | None, context: Context) -> str:
    # Mailers declare ASCII without looking at the text.
    declared = None if charset in ("us-ascii", "ascii") else charset
    return decode(Source("The mail", data=data, charset=declared), context)


def header_text(value: str, charset: str | None, context: Context) -> str:
    def decode_words(match: re.Match[str]) -> str:
        try:
            pieces = decode_header(match[0])
        except HeaderParseError:
            return match[0]
        return "".join(
            piece if isinstance(piece, str) else _text(piece, name and name.split("*")[0], context)
            for piece, name in pieces
        )

    if not value.isascii():
        raw = value.encode("utf-8", "surrogateescape")
        try:
            value = raw.decode()  # RFC 6532
        except UnicodeDecodeError:
            value = _text(raw, charset, context)
    return " ".join(_ENCODED_WORDS.sub(decode_words, " ".join(value.split())).split())


def _collect(part: Part, attachments: list[Attachment], context: Context) -> list[list[Body]]:
    """The bodies under a part. What is no body is added to `attachments`."""
    media_type = part.get_content_type()
    if media_type.startswith("multipart/") and part.is_multipart():
        if media_type == "multipart/encrypted":
            context.warn("encrypted_mail", "The mail's body is encrypted and was not read")
        found = [_collect(child, attachments, context) for child in _children(part)]
        is_wrapped = any(child.get_content_subtype() == "ms-tnef" for child in _children(part))
        if is_wrapped or media_type.endswith("/alternative"):
            return _choose(found)
        return [versions for bodies in found for versions in bodies]
    if media_type.endswith("ms-tnef") or "winmail.dat" in str(part.get_filename()).lower():
        from markitai.readers.mail import tnef

        if (data := _payload(part)).startswith(tnef.SIGNATURE):
            bodies, files = tnef.unwrap(data, context)
            attachments += files
            return [bodies] if any(body.text for body in bodies) else []
    name = _file_name(part, context)
    is_text = media_type in (*_PLAIN, "text/html") or media_type.startswith("multipart/")
    is_named_file = name and (media_type != "text/html" or bool(attachments))
    if is_text and part.get_content_disposition() != "attachment" and not is_named_file:
        return [[_body(part, context)]]
    attachments.append(_attachment(part, name, len(attachments) + 1, context))
    return []


def _choose(alternatives: list[list[list[Body]]]) -> list[list[Body]]:
    """The last alternative is the richest (RFC 2046), though some mailers put HTML first."""
    ranked = sorted(filter(None, alternatives), key=lambda found: found[0][0].kind == "html")[::-1]
    if not ranked or len(ranked[0]) > 1:
        return ranked[0] if ranked else []
    return [[version for found in ranked for version in found[0]]]


def _children(part: Part) -> list[Part]:
    return cast(list[Part], part.get_payload())


def _payload(part: Part) -> bytes:
    if part.is_multipart():
        unfolded = _RawHeaders(max_line_length=0)
        return b"\n".join(child.as_bytes(policy=unfolded) for child in _children(part))
    # The parser compares the encoding's name with no allowance for a trailing space or semicolon.
    if encoding := part["Content-Transfer-Encoding"]:
        part.replace_header("Content-Transfer-Encoding", encoding.strip(" \t\r\n;"))
    return cast(bytes, part.get_payload(decode=True)) or b""


def _body(part: Part, context: Context) -> Body:
    text = _text(_payload(part), part.get_content_charset(), context)
    if part.get_content_subtype() == "html":
        return Body("html", text)
    if part.get_content_subtype() == "enriched":
        text = re.sub(r"<param>[^<]*</param>|<(<)|</?[\w-]+>", r"\1", text)
    if str(part.get_param("format")).lower() == "flowed":
        text = unflow(text, delete_space=str(part.get_param("delsp")).lower() == "yes")
    return Body("plain", text)


def _file_name(part: Part, context: Context) -> str:
    value: Any = part.get_param("filename", None, "Content-Disposition") or part.get_param("name")
    name = header_text(collapse_rfc2231_value(value), None, context) if value else ""
    return name.replace("\\", "/").rpartition("/")[2]


def _attachment(part: Part, name: str, number: int, context: Context) -> Attachment:
    media_type = part.get_content_type()
    if media_type in ("message/rfc822", "message/global") and part.is_multipart():
        inner = _children(part)[0]
        name = name or f"{header_text(inner['Subject'] or 'message', None, context)}.eml"
        if "base64" in part.get("Content-Transfer-Encoding", "").lower():  # Exchange does this
            inner["Content-Transfer-Encoding"] = "base64"
            return Attachment(name, _payload(inner), media_type="message/rfc822")
        return Attachment(name, _payload(part), open_message=lambda: _message(inner, context))
    if not name:
        from mimetypes import guess_extension

        name = f"attachment-{number}{guess_extension(media_type) or ''}"
    identifier = part.get("Content-ID", "").strip("<> \t\r\n")
    references = (f"cid:{identifier or name}", part.get("Content-Location", name).strip())
    return Attachment(name, _payload(part), references, media_type, part.get_content_charset())
