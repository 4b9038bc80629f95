"""A server's answer, whether it came over plain HTTP or through the browser."""

import re
from collections.abc import Mapping
from email.message import Message
from html import unescape
from http import HTTPStatus
from typing import Literal, NamedTuple
from urllib.parse import unquote, urlsplit

from markitai.errors import MarkitaiError
from markitai.source import Source, public_url

_META = re.compile(
    rb"<!--.*?-->|<noscript.*?</noscript>|<script.*?</script>|(<meta[^>]+>)", re.I | re.S
)
_REFRESH_CONTENT = re.compile(r"""content\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""", re.I)
_REFRESH = re.compile(r"""\s*(\d{1,9})[.\d]*\s*[;,]\s*(?:url\s*=\s*)?['"]?([^'"]+)""", re.I)
_LONGEST_REFRESH_DELAY = 10  # seconds; a later one ends a session rather than forwards a reader
_BOT_CHECK = re.compile(
    rb"captcha|cf-chl|challenge-platform|just a moment|you are (?:a )?human", re.I
)


class Reply(NamedTuple):
    url: str
    status: int
    headers: Mapping[str, str]  # with names in lower case
    body: bytes
    cache_hit: bool = False

    @property
    def is_html(self) -> bool:
        start = self.body[:1024].lstrip(b"\xef\xbb\xbf \t\r\n").lower()
        is_declared = "html" in self.headers.get("content-type", "") and start.startswith(b"<")
        return is_declared or start.startswith((b"<!doctype html", b"<html"))

    def forwards_to(self) -> str | None:
        """The reference in a redirect, or in a refresh that serves as one."""
        if self.status in (301, 302, 303, 307, 308):
            return self.headers.get("location")
        if self.status != HTTPStatus.OK or not self.is_html:
            return None
        instruction = self.headers.get("refresh", "")
        for tag in _META.findall(self.body[:16384]):
            if re.search(rb"http-equiv\W+refresh", tag, re.I):
                content = _REFRESH_CONTENT.search(tag.decode(errors="replace"))
                instruction = unescape(content[content.lastindex or 1]) if content else ""
        refresh = _REFRESH.match(instruction)
        return refresh[2].strip() if refresh and int(refresh[1]) <= _LONGEST_REFRESH_DELAY else None

    def check(self) -> None:
        if self.status < HTTPStatus.MULTIPLE_CHOICES:
            return
        phrase = next((f" {s.phrase}" for s in HTTPStatus if s == self.status), "")
        message = f"HTTP {self.status}{phrase} from {public_url(self.url)}"
        hint = "Check the address."
        if self.status in (403, 429, 503) and _BOT_CHECK.search(self.body):
            message += ", which shows a bot check"
            hint = "Save the page from your own browser and convert that file."
        elif self.status in (401, 403):
            hint = "For a login, configure fetch.playwright.cookies or extra_http_headers."
        elif self.status == HTTPStatus.TOO_MANY_REQUESTS or self.status >= 500:
            hint = "Try again later."
        raise MarkitaiError("HTTP_ERROR", f"{message}.", hint)

    def as_source(self, fetched_by: Literal["static", "playwright"]) -> Source:
        fields = Message()
        for name in ("content-type", "content-disposition"):
            if name in self.headers:
                fields[name] = self.headers[name]
        address = urlsplit(self.url)
        name = fields.get_filename() or unquote(address.path).rstrip("/")
        return Source(
            re.split(r"[/\\]", name)[-1] or (address.hostname or "page").replace(".", "_"),
            data=self.body,
            url=public_url(self.url),
            media_type=fields.get_content_type() if "content-type" in fields else None,
            charset=fields.get_content_charset(),
            fetched_by=fetched_by,
        )
