"""From a web address to a `Source`, by plain HTTP or through the browser."""

from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakValueDictionary

import anyio

from markitai.errors import MarkitaiError, Notice
from markitai.options import BrowserOptions, Options
from markitai.source import Source
from markitai.sources.http import HttpClient, parse_url

if TYPE_CHECKING:
    from markitai.sources.browser import Browser


class Fetched(NamedTuple):
    source: Source
    cache_hit: bool
    screenshot: bytes | None
    notices: list[Notice]


class Fetcher:
    """One for each process, shared by concurrent calls."""

    def __init__(self) -> None:
        self._http = HttpClient()
        self._browser: Browser | None = None
        self._turns: WeakValueDictionary[tuple[str, int], _Turns] = WeakValueDictionary()

    async def fetch(self, url: str, options: Options) -> Fetched:
        options = _with_profile(url, options)
        if options.fetch.strategy == "playwright":
            return await self.render(url, options)
        turns = self._turns_at(url, options)
        async with turns.semaphore:
            reply = await self._http.get(url, options)
        plain = Fetched(reply.as_source("static"), reply.cache_hit, None, [])
        if not (options.screenshot.enabled and reply.is_html):
            return plain
        try:
            rendered = await self.render(url, options)
        except MarkitaiError as error:
            message = f"No screenshot was taken: {error.message.removesuffix('.')}"
            return plain._replace(notices=[Notice("screenshot_missed", message, hint=error.hint)])
        if options.fetch.strategy == "static":
            return rendered._replace(source=plain.source, cache_hit=plain.cache_hit)
        return rendered

    async def render(self, url: str, options: Options) -> Fetched:
        from markitai.sources.browser import Browser
        from markitai.sources.rendering import render

        options = _with_profile(url, options)
        self._browser = self._browser or Browser()
        turns = self._turns_at(url, options)
        async with turns.semaphore:
            async with self._browser.lease(options) as tabs:
                page = await render(tabs, url, options)
            if page is None:  # a document, which a browser only downloads or wraps in a viewer
                reply = await self._http.get(url, options)
                return Fetched(reply.as_source("static"), reply.cache_hit, None, [])
        return Fetched(page.reply.as_source("playwright"), False, page.screenshot, page.notices)

    async def aclose(self) -> None:
        await self._http.aclose()
        if self._browser:
            await self._browser.aclose()

    def _turns_at(self, url: str, options: Options) -> _Turns:
        at_once = max(options.batch.url_concurrency, 1)
        return self._turns.setdefault((parse_url(url).host, at_once), _Turns(at_once))


class _Turns:
    """A host's limit on requests at once. It is forgotten when no request holds it."""

    def __init__(self, at_once: int) -> None:
        self.semaphore = anyio.Semaphore(at_once)


def _with_profile(url: str, options: Options) -> Options:
    """Apply `fetch.domain_profiles`, whose keys cover subdomains too. The longest key wins."""
    address, fetch = parse_url(url), options.fetch
    hosts = (f".{address.host}", f".{address.host}:{address.port}")
    for domain in sorted(fetch.domain_profiles, key=len):
        if any(host.endswith(f".{domain.lower().lstrip('*.')}") for host in hosts):
            profile = options.fetch.domain_profiles[domain]
            settings = {key: profile[key] for key in BrowserOptions._fields if key in profile}
            fetch = fetch._replace(playwright=fetch.playwright._replace(**settings))
            if options.fetch.strategy == "auto" and profile.get("strategy") in (
                "static",
                "playwright",
            ):
                fetch = fetch._replace(strategy=profile["strategy"])
    return options._replace(fetch=fetch)
