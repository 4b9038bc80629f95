"""Plain HTTP: redirects, retries, deadlines and the cache, over pooled connections."""

import re
import ssl
import time
from contextlib import aclosing
from functools import cache
from urllib.parse import urljoin

import anyio
import httpx2

from markitai.errors import MarkitaiError, limit_exceeded
from markitai.options import Options
from markitai.source import public_url
from markitai.sources import identity
from markitai.sources.page_cache import PageCache, http_time
from markitai.sources.reach import Reach, Route
from markitai.sources.replies import Reply

_MOST_HOPS = 20
_RETRY_WAITS = (0.25, 1.0)  # seconds, unless the server names its own
_RETRIED_STATUSES = (408, 429, 500, 502, 503, 504)
_OPEN_POOLS = 64
_ERROR_PAGE_BYTES = 1 << 16
_NEXT_ADDRESS_SECONDS = 3
# Bytes that buy one more second. A reply of unknown length may be endless, so it must be quicker.
_PROGRESS_SIZED, _PROGRESS_UNSIZED = 2 << 10, 256 << 10
_ACCEPT = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"


class HttpClient:
    def __init__(self) -> None:
        # Connections go to vetted addresses, so hosts that share one must not share a pool.
        self._pools: dict[tuple[str, str, str | None], httpx2.AsyncHTTPTransport] = {}
        self._in_use: list[httpx2.AsyncHTTPTransport] = []
        self.cache = PageCache()

    async def get(self, url: str, options: Options) -> Reply:
        seconds = options.limits.fetch_stall_seconds
        with anyio.move_on_after(seconds) as deadline:
            return await _Visit(self, url, options, deadline).follow()
        raise MarkitaiError(
            "TIMEOUT",
            f"Fetching {public_url(url)} timed out: it made no real progress for {seconds:g} s.",
            "Try again later, or raise limits.fetch_stall_seconds in the configuration.",
        )

    async def exchange(self, request: httpx2.Request, route: Route, visit: _Visit) -> Reply:
        key = request.url.scheme, request.url.host, route.proxy
        pool = self._pools.pop(key, None) or _new_pool(request.url.scheme, route.proxy)
        self._pools[key] = pool
        self._in_use.append(pool)
        try:
            oldest = next(iter(self._pools))
            if len(self._pools) > _OPEN_POOLS and self._pools[oldest] not in self._in_use:
                await self._pools.pop(oldest).aclose()
            async with aclosing(await _send(pool, request, route)) as response:
                return await visit.receive(request, response)
        finally:
            self._in_use.remove(pool)

    async def aclose(self) -> None:
        while self._pools:
            await self._pools.popitem()[1].aclose()


class _Visit:
    """One fetch, from the address asked for to the last redirect."""

    def __init__(
        self, client: HttpClient, url: str, options: Options, deadline: anyio.CancelScope
    ) -> None:
        self._client, self._asked, self._options, self._deadline = client, url, options, deadline
        self._reach = Reach(options)
        self._jar = httpx2.Cookies()

    async def follow(self) -> Reply:
        url = parse_url(self._asked)
        for _ in range(_MOST_HOPS):
            reply = await self._cached_or_fetched(url)
            target = reply.forwards_to()
            following = parse_url(target, base=str(url), is_named=False) if target else None
            if following is None or (following == url and reply.status == 200):
                reply.check()
                return reply
            url = following
        raise MarkitaiError(
            "HTTP_ERROR",
            f"{public_url(self._asked)} redirects more than {_MOST_HOPS} times.",
            "Check the address; the site may need a login.",
        )

    async def _cached_or_fetched(self, url: httpx2.URL) -> Reply:
        options, cache, address = self._options, self._client.cache, str(url)
        port = url.port or (443 if url.scheme == "https" else 80)
        route = await self._reach.route(url.scheme, url.raw_host.decode(), port)
        request, is_personal = self._request(url)
        if is_personal or not options.cache.enabled or public_url(address) != address:
            return await self._with_retries(request, route)
        key = f"{request.headers['user-agent']} {address}"
        stored = (
            None
            if options.cache.no_cache
            else await anyio.to_thread.run_sync(cache.load, key, options)
        )
        if stored and stored.is_fresh(options.cache.fetch_ttl_seconds):
            return Reply(address, 200, stored.headers, stored.body, cache_hit=True)
        request.headers.update(stored.validators() if stored else {})
        if options.cache.no_cache:
            request.headers["cache-control"] = "no-cache"
        reply = await self._with_retries(request, route)
        if stored and reply.status == 304:
            headers = {**stored.headers, "age": "0", "date": "", **reply.headers}
            headers["content-type"] = stored.headers.get("content-type", "")
            reply = Reply(address, 200, headers, stored.body, cache_hit=True)
        if reply.status == 200:
            await anyio.to_thread.run_sync(cache.store, key, reply.headers, reply.body, options)
        return reply

    def _request(self, url: httpx2.URL) -> tuple[httpx2.Request, bool]:
        """The request, and whether it carries anything that identifies the user."""
        settings = self._options.fetch.playwright
        is_asked = identity.is_same_site(self._asked, str(url))
        secrets = identity.secret_headers(self._asked, settings) if is_asked else {}
        headers = {"user-agent": settings.user_agent or identity.USER_AGENT, "accept": _ACCEPT}
        headers |= {"accept-encoding": "gzip, deflate"} | secrets
        request = httpx2.Request("GET", url, headers=httpx2.Headers(headers, "utf-8"))
        self._jar.set_cookie_header(request)
        pairs = identity.cookie_pairs(identity.scoped_cookies(self._asked, settings), str(url))
        if pairs:
            request.headers["cookie"] = "; ".join(pairs + request.headers.get_list("cookie"))
        return request, bool(secrets) or "cookie" in request.headers

    async def _with_retries(self, request: httpx2.Request, route: Route) -> Reply:
        waits = list(_RETRY_WAITS)
        while True:
            try:
                reply = await self._client.exchange(request, route, self)
            except (httpx2.ReadError, httpx2.WriteError, httpx2.RemoteProtocolError) as error:
                if not waits:
                    raise _unreachable(request, error) from error
                wait = waits.pop(0)
            except (httpx2.RequestError, OSError, ImportError, ValueError) as error:
                raise _unreachable(request, error) from error
            else:
                if reply.status not in _RETRIED_STATUSES or not waits:
                    return reply
                wait = max(waits.pop(0), _retry_after(reply))
                if anyio.current_time() + wait >= self._deadline.deadline:
                    return reply
            await anyio.sleep(wait)

    async def receive(self, request: httpx2.Request, response: httpx2.Response) -> Reply:
        limits, url = self._options.limits, str(request.url)
        response.request = request
        self._jar.extract_cookies(response)
        headers = dict(response.headers)
        stated = headers.get("content-length", "")
        is_sized = stated.isdecimal()
        too_large = limit_exceeded(
            f"{public_url(url)} is too large", "max_download_bytes", limits.max_download_bytes
        )
        if response.is_success and is_sized and float(stated) > limits.max_download_bytes:
            raise too_large
        # A page of unknown length that is still arriving at the deadline is a stream.
        may_take_longer = is_sized or "html" not in headers.get("content-type", "")
        chunks, size = [], 0
        async for chunk in response.aiter_bytes():
            chunks.append(chunk)
            size += len(chunk)
            if not response.is_success and size > _ERROR_PAGE_BYTES:
                break
            if size > limits.max_download_bytes:
                raise too_large
            if may_take_longer:
                earned = len(chunk) / (_PROGRESS_SIZED if is_sized else _PROGRESS_UNSIZED)
                latest = anyio.current_time() + limits.fetch_stall_seconds
                self._deadline.deadline = min(self._deadline.deadline + earned, latest)
        return Reply(url, response.status_code, headers, b"".join(chunks))


def parse_url(reference: str, base: str = "", *, is_named: bool = True) -> httpx2.URL:
    """The address to request, without credentials or fragment. `is_named`: the caller gave it."""
    try:
        url = httpx2.URL(urljoin(base, reference))
        has_host = re.fullmatch(rb"[\w.:-]+", url.raw_host)
        if url.scheme in ("http", "https") and has_host and 0 < (url.port or 80) < 65536:
            return url.copy_with(userinfo=b"", fragment=None)
    except httpx2.InvalidURL, ValueError:
        pass
    message = f"{public_url(reference)} is not a valid http:// or https:// address."
    if is_named:
        raise MarkitaiError("INVALID_ARGUMENT", message, "Check the address.")
    raise MarkitaiError("NOT_ALLOWED", f"A redirect was refused: {message}", "Check the address.")


def _new_pool(scheme: str, proxy: str | None) -> httpx2.AsyncHTTPTransport:
    # Loading the trusted roots is slow, and a context that trusts none serves plain HTTP.
    roots = _trusted_roots() if scheme == "https" else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    return httpx2.AsyncHTTPTransport(verify=roots, proxy=proxy)


@cache
def _trusted_roots() -> ssl.SSLContext:
    return httpx2.create_ssl_context()


async def _send(
    pool: httpx2.AsyncHTTPTransport, request: httpx2.Request, route: Route
) -> httpx2.Response:
    async def send_to(address: str, patience: float | None) -> httpx2.Response:
        extensions = {
            "sni_hostname": request.url.raw_host.decode(),
            "timeout": {"connect": patience},
        }
        url = request.url.copy_with(host=address)
        pinned = httpx2.Request("GET", url, headers=request.headers, extensions=extensions)
        return await pool.handle_async_request(pinned)

    if route.proxy:
        return await pool.handle_async_request(request)
    *spares, last = sorted(route.addresses, key=lambda address: ":" in address)
    for address in spares:
        try:
            return await send_to(address, _NEXT_ADDRESS_SECONDS)
        except (httpx2.ConnectError, httpx2.ConnectTimeout) as error:
            if "SSL" in str(error):
                raise
    return await send_to(last, None)


def _retry_after(reply: Reply) -> float:
    value = reply.headers.get("retry-after", "").strip()
    return float(value) if value.isdecimal() else (http_time(value) or 0) - time.time()


def _unreachable(request: httpx2.Request, error: BaseException) -> MarkitaiError:
    reason = str(error) or "the connection was closed"
    hint = "Check the address, the network connection and any proxy settings."
    if refusal := re.search(r"certificate verify failed: (.+?)(?: \(_ssl.*)?$", reason):
        reason = f"its certificate is not trusted ({refusal[1].rstrip('.')})"
        hint = "If a private authority signed it, name that authority's file in SSL_CERT_FILE."
    elif isinstance(
        error, httpx2.LocalProtocolError | ValueError
    ):  # these quote what was to be sent
        reason = "a configured header, cookie or proxy is not valid"
    elif "All connection attempts failed" in reason:
        reason = "the connection was refused or the host is unreachable"
    return MarkitaiError(
        "NETWORK_ERROR",
        f"Cannot fetch {public_url(str(request.url))}: {reason.rstrip('.')}.",
        hint,
    )
