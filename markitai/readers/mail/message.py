"""A mail from either file format, and its blocks."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Literal, NamedTuple
from urllib.parse import unquote

from markitai.context import Context
from markitai.document import BOLD, Block, Document, Heading, Inline, Paragraph, Span
from markitai.readers import nested
from markitai.readers.mail.plain import plain_blocks
from markitai.source import Source

_ATTACHMENT_LEVEL = 3


class Body(NamedTuple):
    kind: Literal["html", "plain", "rtf"]
    text: str  # RTF is held as Latin-1


class Attachment(NamedTuple):
    name: str
    data: bytes
    references: tuple[str, ...] = ()  # what an HTML body may call it, such as "cid:logo"
    media_type: str | None = None
    charset: str | None = None
    open_message: Callable[[], Message] | None = None  # a mail that is no file of its own


@dataclass(slots=True)
class Message:
    subject: str
    fields: dict[str, str]  # such as "From", in the order shown
    # Shown one after another. Each is a list of versions of one content, the richest first.
    bodies: list[list[Body]] = field(default_factory=list)
    attachments: list[Attachment] = field(default_factory=list)
    is_web_archive: bool = False  # a page saved as MHTML, whose other parts only serve it


def to_document(message: Message, context: Context) -> Document:
    confidential = bool(context.options.password)
    return Document(_blocks(message, context), title=message.subject, confidential=confidential)


def _blocks(message: Message, context: Context) -> list[Block]:
    blocks: list[Block] = [Heading(1, [message.subject])] if message.subject else []
    lines: list[Inline] = []
    for label, value in message.fields.items():
        if value:
            lines += ["\n", Span(f"{label}:", BOLD), f" {value}"]
    if lines:
        blocks.append(Paragraph(lines[1:]))

    referable = {name.lower(): part for part in message.attachments for name in part.references}
    by_file_name = {name.rpartition("/")[2]: part for name, part in referable.items()}
    shown: set[int] = set()

    def resolve_picture(address: str) -> bytes | None:
        part = referable.get(address.lower()) or referable.get(unquote(address).lower())
        if not part and ":" not in address:  # relative to where the page once was
            part = by_file_name.get(address.lower().rpartition("/")[2])
        shown.add(id(part))
        return part.data if part else None

    body_start = len(blocks)
    for versions in message.bodies:
        readings = (_body_blocks(body, resolve_picture, context) for body in versions)
        blocks += next(filter(None, readings), [])
    if message.is_web_archive and blocks[body_start:]:
        return blocks[body_start:]
    # Pictures that the body shows, and signatures, are only named: there is nothing to convert.
    named: list[Inline] = []
    sections: list[Block] = []
    for part in message.attachments:
        if id(part) in shown or (part.media_type or "").endswith("-signature"):
            named += [", ", _stored(part, context)]
        else:
            sections += _attachment_blocks(part, context)
    if message.attachments:
        blocks.append(Heading(_ATTACHMENT_LEVEL - 1, ["Attachments"]))
        blocks += [Paragraph(named[1:]), *sections] if named else sections
    return blocks


def _body_blocks(
    body: Body, resolve_picture: Callable[[str], bytes | None], context: Context
) -> list[Block]:
    if body.kind == "plain":
        return plain_blocks(body.text)
    if body.kind == "rtf":
        from markitai.readers.office import rtf

        return rtf.read(Source("The body", data=body.text.encode("latin-1")), context).blocks
    from markitai.readers.html import read_fragment

    return read_fragment(body.text, context, resolve_picture=resolve_picture)


def _stored(attachment: Attachment, context: Context) -> Inline:
    """Its name, as a link to the stored file."""
    name, data = attachment.name, attachment.data
    if not data or context.options.output.text_only or nested.is_secret(name, data):
        return name
    path = context.attachment(data, PurePosixPath(name).suffix[1:])
    return Span(name, link=path.absolute().as_uri())


def _attachment_blocks(attachment: Attachment, context: Context) -> list[Block]:
    name, data = attachment.name, attachment.data
    heading = Heading(_ATTACHMENT_LEVEL, [_stored(attachment, context)])
    if nested.is_secret(name, data):
        nested.warn_of_secret(name, context)
        return [heading]
    with nested.failure_as_warning(name, context):
        nested.count_unpacked(name, len(data), context)
        if not attachment.open_message:
            source = Source(name, None, data, None, attachment.media_type, attachment.charset)
            return [heading, *nested.read_member(source, context, below=_ATTACHMENT_LEVEL)]
        with nested.one_level_down(name, context):
            blocks = _blocks(attachment.open_message(), context)
        nested.make_keys_unique(blocks, context)
        nested.lower_headings(blocks, _ATTACHMENT_LEVEL)
        return [heading, *blocks]
    return [heading]
