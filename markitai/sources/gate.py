"""A proxy on loopback for one page, so that the address rules hold for all that it connects to.

Intercepting requests in the browser would miss redirects and web sockets, and a name could resolve
differently for the browser than for the check.
"""

import asyncio
import re
from base64 import b64encode
from contextlib import suppress
from typing import Self
from urllib.parse import unquote, urlsplit

from markitai.errors import MarkitaiError, limit_exceeded
from markitai.options import Options
from markitai.sources.reach import Reach

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]

_CONNECTION_HEADER = re.compile(rb"^(?:proxy-)?connection:.*\n", re.I | re.M)
_NEXT_ADDRESS_SECONDS = 3


class Gate:
    def __init__(self) -> None:
        self._reach: Reach | None = None  # nothing passes until there is a page
        self.failures: dict[tuple[str, int], MarkitaiError] = {}  # by host and port
        self._limit = self._received = 0
        self._tasks: set[asyncio.Task[None]] = set()

    async def open(self) -> Self:
        self._server = await asyncio.start_server(self._accept, "127.0.0.1", 0)
        self.url = f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        return self

    def admit_by(self, options: Options) -> None:
        self._reach = Reach(options)
        self._limit = options.limits.max_download_bytes

    def close(self) -> None:
        self._server.close()
        for task in self._tasks:
            task.cancel()

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        task = asyncio.create_task(self._serve(reader, writer))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        task.add_done_callback(lambda _: writer.close())

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        if self._reach is None:
            return
        with suppress(OSError, EOFError, ValueError, asyncio.LimitOverrunError):
            line, _, headers = (await reader.readuntil(b"\r\n\r\n")).partition(b"\r\n")
            method, target, version = line.decode().split(" ")
            is_tunnel = method == "CONNECT"
            url = urlsplit(f"https://{target}" if is_tunnel else target)
            place = url.hostname or "", url.port or 80
            try:
                route = await self._reach.route(url.scheme, *place, navigates=False)
                upstream = await (
                    _to_proxy(route.proxy) if route.proxy else _to_host(route.addresses, *place)
                )
                try:
                    if not is_tunnel:  # or the browser would send other hosts' requests this way
                        headers = b"Connection: close\r\n" + _CONNECTION_HEADER.sub(b"", headers)
                    if route.proxy:
                        upstream[1].write(line + b"\r\n" + _proxy_login(route.proxy) + headers)
                    elif is_tunnel:
                        writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
                    else:
                        path = "/" + target.split("/", 3)[3]
                        upstream[1].write(f"{method} {path} {version}\r\n".encode() + headers)
                    await self._relay((reader, writer), upstream, is_tunnel=is_tunnel)
                finally:
                    upstream[1].close()
            except MarkitaiError as error:
                self.failures[place] = error

    async def _relay(self, page: Streams, server: Streams, *, is_tunnel: bool) -> None:
        async def upload() -> None:
            with suppress(OSError):
                while data := await page[0].read(1 << 16):
                    server[1].write(data)
                    await server[1].drain()
            server[1].close()

        uploading = asyncio.create_task(upload())
        try:
            if not is_tunnel:
                page[1].write(await server[0].readline() + b"Proxy-Connection: close\r\n")
            while data := await server[0].read(1 << 16):
                self._received += len(data)
                if self._received > self._limit:
                    raise limit_exceeded(
                        "The page loads too much", "max_download_bytes", self._limit
                    )
                page[1].write(data)
                await page[1].drain()
        finally:
            uploading.cancel()


async def _to_host(addresses: list[str], host: str, port: int) -> Streams:
    ordered = sorted(addresses, key=lambda address: ":" in address)
    for address in ordered:
        with suppress(OSError):
            async with asyncio.timeout(None if address == ordered[-1] else _NEXT_ADDRESS_SECONDS):
                return await asyncio.open_connection(address, port)
    raise MarkitaiError(
        "NETWORK_ERROR",
        f"Cannot connect to {host}:{port}: the connection was refused or the host is unreachable.",
        "Check the address and the network connection.",
    )


async def _to_proxy(proxy: str) -> Streams:
    url = urlsplit(proxy)
    is_secure = url.scheme == "https"
    if is_secure or url.scheme == "http":
        with suppress(OSError):
            port = url.port or (443 if is_secure else 80)
            return await asyncio.open_connection(url.hostname, port, ssl=is_secure or None)
    raise MarkitaiError(
        "NETWORK_ERROR",
        f"The browser cannot use the {url.scheme} proxy at {url.hostname}.",
        "Set HTTPS_PROXY and HTTP_PROXY to an HTTP proxy that is running.",
    )


def _proxy_login(proxy: str) -> bytes:
    url = urlsplit(proxy)
    if not url.username:
        return b""
    pair = f"{unquote(url.username)}:{unquote(url.password or '')}"
    return b"Proxy-Authorization: Basic " + b64encode(pair.encode()) + b"\r\n"
