"""One page in a fresh browser context: loaded, left to settle, and read."""

import re
from contextlib import suppress
from typing import Any, NamedTuple, cast
from urllib.parse import urlsplit

import anyio
from playwright.async_api import Error, Page, Request, Response
from playwright.async_api import TimeoutError as PageTimeout

from markitai.errors import MarkitaiError, Notice
from markitai.options import Options
from markitai.source import public_url
from markitai.sources import identity
from markitai.sources.replies import Reply
from markitai.sources.tabs import Tabs

_AWAITED = ("document", "script", "xhr", "fetch", "stylesheet")
_POLL_SECONDS = 0.03
_GRACE_SECONDS = 10  # for reading a page whose waits have used up its time


class Rendered(NamedTuple):
    reply: Reply
    screenshot: bytes | None
    notices: list[Notice]


async def render(tabs: Tabs, url: str, options: Options) -> Rendered | None:
    """None if the address does not lead to a web page."""
    seconds = options.fetch.playwright.timeout / 1000
    visit = _Visit(url, options)
    failures: dict[tuple[str, int], MarkitaiError] = {}
    try:
        with anyio.fail_after(seconds + _GRACE_SECONDS):
            async with tabs.fresh(options) as tab:
                failures = tab.gate.failures
                return await visit.read(tab.page)
    except (TimeoutError, PageTimeout) as error:
        raise MarkitaiError(
            "TIMEOUT",
            f"{public_url(url)} timed out in the browser after {seconds:g} s.",
            "Try again, or raise fetch.playwright.timeout in the configuration.",
        ) from error
    except Error as error:
        if "Download is starting" in error.message or "ERR_ABORTED" in error.message:
            return None
        raise _failure(visit.destination, error, failures) from error


def _failure(
    url: str, error: Error, failures: dict[tuple[str, int], MarkitaiError]
) -> MarkitaiError:
    address = urlsplit(url)
    place = address.hostname or "", address.port or (443 if address.scheme == "https" else 80)
    code = re.search(r"net::\w+", error.message)  # the rest of the message may quote credentials
    hint = "Check the address, the network connection and any configured cookies."
    if "ERR_CERT_AUTHORITY" in error.message:
        hint = "The browser trusts only its own store of authorities, not SSL_CERT_FILE."
    return failures.get(place) or MarkitaiError(
        "NETWORK_ERROR",
        f"The browser could not load {public_url(url)}: {code[0] if code else 'the page failed'}.",
        hint,
    )


class _Visit:
    def __init__(self, url: str, options: Options) -> None:
        self.destination = self._asked = url
        self._options = options
        self._pending: set[Request] = set()
        self._response: Response | None = None
        self._notices: list[Notice] = []

    async def read(self, page: Page) -> Rendered | None:
        settings = self._options.fetch.playwright
        deadline = anyio.current_time() + settings.timeout / 1000
        page.on("request", self._on_request)
        page.on("response", self._on_response)
        page.on("requestfinished", lambda request: self._pending.discard(request))
        page.on("requestfailed", lambda request: self._pending.discard(request))
        if cookies := identity.scoped_cookies(self._asked, settings):
            await page.context.add_cookies(cast("Any", cookies))
        await self._add_secret_headers(page)
        without_login = re.sub(r"^(\w+://)[^/?#]*@", r"\1", self._asked)
        await page.goto(without_login, wait_until=settings.wait_for, timeout=settings.timeout)
        if self._response and "html" not in self._response.headers.get("content-type", "html"):
            return None
        if settings.wait_for_selector:
            await self._await_selector(page, settings.wait_for_selector, deadline)
        await self._settle(page, deadline)
        if not page.url.startswith("http"):
            raise Error("a script led to a page that did not load")
        screenshot = await self._screenshot(page) if self._options.screenshot.enabled else None
        html = str(await page.evaluate("__markitai.html()")).encode(errors="replace")
        status = self._response.status if self._response else 200
        reply = Reply(page.url, status, {"content-type": "text/html; charset=utf-8"}, html)
        reply.check()
        return Rendered(reply, screenshot, self._notices)

    def _on_request(self, request: Request) -> None:
        if request.resource_type in _AWAITED:
            self._pending.add(request)
        if _is_main(request):
            self.destination = request.url

    def _on_response(self, response: Response) -> None:
        if _is_main(response.request):
            self._response = response

    async def _add_secret_headers(self, page: Page) -> None:
        """Playwright's own ways of adding headers would carry them across redirects."""
        secrets = identity.secret_headers(self._asked, self._options.fetch.playwright)
        if not secrets:
            return
        session = await page.context.new_cdp_session(page)

        async def resume(event: dict[str, Any]) -> None:
            request, changes = event["request"], {"requestId": event["requestId"]}
            if identity.is_same_site(self._asked, request["url"]):
                headers = {name.lower(): value for name, value in request["headers"].items()}
                changes["headers"] = [
                    {"name": n, "value": v} for n, v in (headers | secrets).items()
                ]
            with suppress(Error):
                await session.send("Fetch.continueRequest", changes)

        session.on("Fetch.requestPaused", resume)
        await session.send("Fetch.enable")

    async def _await_selector(self, page: Page, selector: str, deadline: float) -> None:
        remaining = max(deadline - anyio.current_time(), 0.001)
        try:
            await page.wait_for_selector(selector, state="attached", timeout=remaining * 1000)
        except Error:
            message = f"Nothing matched {selector} in time, so content may be missing"
            self._notices.append(Notice("selector_missed", message))

    async def _settle(self, page: Page, deadline: float) -> None:
        """Wait until nothing is loading or changing. A blank page's requests get longer."""
        patience = anyio.current_time() + self._options.fetch.playwright.extra_wait_ms / 1000
        was_busy = True
        while (now := anyio.current_time()) < deadline:
            try:
                state = await page.evaluate("__markitai.state()")
            except Error:  # it is moving to another address
                if page.is_closed() or now > patience:
                    return
            else:
                is_busy = bool(self._pending) or was_busy
                was_busy = bool(self._pending)
                if state["isQuiet"] and not state["isBlank"] and not is_busy:
                    return
                if now > patience and not (state["isBlank"] and is_busy):
                    return
            await anyio.sleep(_POLL_SECONDS)

    async def _screenshot(self, page: Page) -> bytes | None:
        view = self._options.screenshot
        try:
            with suppress(PageTimeout):
                await page.evaluate("[...document.images].forEach(i => { i.loading = 'eager' })")
                await page.wait_for_function(
                    "[...document.images].every(i => i.complete)", timeout=2000
                )
            return await page.screenshot(
                type="jpeg",
                quality=view.quality,
                full_page=True,
                clip={"x": 0, "y": 0, "width": view.viewport_width, "height": view.max_height},
                timeout=_GRACE_SECONDS * 700,
            )
        except Error:
            self._notices.append(
                Notice("screenshot_missed", "The browser could not take a screenshot")
            )
            return None


def _is_main(request: Request) -> bool:
    with suppress(Error):  # a service worker's request has no frame
        return request.is_navigation_request() and request.frame.parent_frame is None
    return False
