"""The last resort: MarkItDown's feed converter, and its installed plugins if they are enabled.

Converters are called directly, because a `MarkItDown` object loads a file-type model.
"""

import io
from importlib.metadata import entry_points
from typing import Any
from urllib.parse import urljoin
from xml.etree.ElementTree import fromstring
from xml.parsers.expat import ExpatError

from markitai import readers
from markitai.context import Context
from markitai.document import Document, Heading, Span, plain_text
from markitai.errors import MarkitaiError
from markitai.readers import xml
from markitai.readers.code import fenced, warn_of_unparsed
from markitai.readers.markdown import parse_blocks
from markitai.readers.text import decode
from markitai.source import Source
from markitai.sources.detect import detect


class _Registry:
    """What a plugin's `register_converters` is given."""

    def __init__(self) -> None:
        self.converters: list[tuple[float, Any]] = []

    def register_converter(self, converter: Any, *, priority: float = 0) -> None:
        self.converters.insert(0, (priority, converter))  # among equals, the latest goes first


def read(source: Source, context: Context) -> Document:
    return (_read_feed if source.format == "feed" else _read_with_plugins)(source, context)


def _read_feed(source: Source, context: Context) -> Document:
    text = decode(source, context).strip()
    if xml.find_fault(text, source, context):
        return xml.read(source, context)
    from markitdown import StreamInfo
    from markitdown.converters import RssConverter

    # The declaration may name an encoding that the text no longer has.
    body = text.partition("?>")[2] if text.startswith("<?xml") else text
    try:
        result = RssConverter().convert(io.BytesIO(body.encode()), StreamInfo(url=source.url))
    except (ValueError, ExpatError) as error:  # not a feed after all, or one that declares entities
        warn_of_unparsed(source, error, context)
        return fenced(text, "xml")
    document = _document(result, context)
    _link_entries(document, body, source.url or "")
    return document


def _link_entries(document: Document, feed: str, base_url: str) -> None:
    """MarkItDown leaves out the address of each entry, which is what a feed is read for."""
    root = fromstring(feed)
    addresses: dict[str, list[str]] = {}
    for entry in reversed(root.findall(".//item") + root.findall("{*}entry")):
        links = (
            link for link in entry.findall("{*}link") if link.get("rel") in (None, "alternate")
        )
        address = next((link.get("href") or link.text or "" for link in links), "").strip()
        title = " ".join(entry.findtext("{*}title", "").split())
        addresses.setdefault(title, []).append(address and urljoin(base_url, address))
    for block in document.blocks:
        if isinstance(block, Heading) and block.level == 2:
            title = plain_text(block.inlines)
            if addresses.get(title) and (address := addresses[title].pop()):
                block.inlines = [Span(title, link=address)]


def _read_with_plugins(source: Source, context: Context) -> Document:
    from markitdown import StreamInfo

    info = StreamInfo(
        mimetype=source.media_type,
        extension=f".{source.extension}" if source.extension else None,
        charset=context.options.encoding or source.charset,
        filename=source.name,
        url=source.url,
    )
    for converter in _plugin_converters(context):
        try:
            with source.open() as stream:
                if converter.accepts(stream, info):
                    stream.seek(0)
                    return _document(converter.convert(stream, info), context)
        except Exception as error:
            raise MarkitaiError(
                "CONVERSION_FAILED",
                f"The plugin converter {type(converter).__name__} failed on {source.name}: {error}",
                "Report it to the plugin's makers, or turn markitdown.plugins off.",
            ) from error
    return readers.read(detect(source, context, plugins=False), context)


def _plugin_converters(context: Context) -> list[Any]:
    registry = _Registry()
    for entry in entry_points(group="markitdown.plugin"):
        try:
            entry.load().register_converters(registry)
        except Exception as error:  # noqa: BLE001  (one broken plugin must not stop the others)
            context.warn("plugin_failed", f"The plugin {entry.name} could not be loaded: {error}")
    return [converter for _, converter in sorted(registry.converters, key=lambda pair: pair[0])]


def _document(result: Any, context: Context) -> Document:
    return Document(parse_blocks(result.markdown, context), result.title or "")
