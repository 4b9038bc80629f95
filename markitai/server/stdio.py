"""Serve one client on stdin and stdout."""

import asyncio
import os
import signal
import sys
from contextlib import suppress
from typing import Any

from mcp.server.stdio import stdio_server

from markitai.server import pipes
from markitai.server.app import build
from markitai.server.service import Service, Settings


def serve(settings: Settings) -> None:
    asyncio.run(_serve(Service(settings)))


async def _serve(service: Service) -> None:
    async def stop() -> None:
        await service.aclose()
        os._exit(0)  # the thread that reads stdin cannot be interrupted

    stopping = []
    for name in (signal.SIGTERM, signal.SIGINT):
        with suppress(NotImplementedError):  # Windows
            asyncio.get_running_loop().add_signal_handler(
                name, lambda: stopping.append(asyncio.create_task(stop()))
            )
    server = build(service)
    wire: Any = None
    if pipes.are_usable():
        await (wire := pipes.Pipes()).open()
    async with stdio_server(wire, wire) as (incoming, outgoing):
        # The SDK gives stdout back at the end, when a library's buffered print would reach it.
        sys.stdout = sys.stderr
        await server.run(incoming, outgoing, server.create_initialization_options())
