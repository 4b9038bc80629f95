"""Serve Streamable HTTP to clients that have the token."""

import hmac
import secrets
import socket
import sys
from collections.abc import Sequence

import uvicorn
from mcp.server.transport_security import TransportSecuritySettings
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from markitai.errors import MarkitaiError
from markitai.server.app import build
from markitai.server.service import Service, Settings

_LARGEST_REQUEST = 16 << 20  # a 12 MB document as base64


def serve(settings: Settings, host: str, port: int, allowed_hosts: Sequence[str]) -> None:
    service = Service(settings._replace(shared=True))
    token = service.load({}).options.variable("MARKITAI_HTTP_TOKEN")
    listener = _listen(host, port)
    port = listener.getsockname()[1]
    shown = f"[{host}]" if ":" in host else host
    print(f"Serving MCP at http://{shown}:{port}/mcp", file=sys.stderr)
    if not token:
        token = secrets.token_urlsafe(32)
        print(f"Bearer token (set MARKITAI_HTTP_TOKEN to choose one): {token}", file=sys.stderr)
    hosts = [f"{name}:{port}" for name in ("127.0.0.1", "localhost", "[::1]", shown)]
    hosts += [form for name in allowed_hosts for form in (name, f"{name}:*")]
    app = build(service).streamable_http_app(
        max_request_body_size=_LARGEST_REQUEST,
        transport_security=TransportSecuritySettings(
            enable_dns_rebinding_protection=True,
            allowed_hosts=hosts,
            allowed_origins=[
                f"{scheme}://{name}" for name in hosts for scheme in ("http", "https")
            ],
        ),
    )
    config = uvicorn.Config(
        _requiring(token, app), log_level="warning", ws="none", timeout_graceful_shutdown=2
    )
    uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        message = f"Cannot listen on {host}:{port}: {error}."
        raise MarkitaiError("NETWORK_ERROR", message, "Choose another `port: ...`.") from None


def _requiring(token: str, app: ASGIApp) -> ASGIApp:
    refusal = JSONResponse(
        {"error": "Send the header Authorization: Bearer <token>."},
        status_code=401,
        headers={"WWW-Authenticate": "Bearer"},
    )

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan":
            scheme, _, given = dict(scope["headers"]).get(b"authorization", b"").partition(b" ")
            if scheme.lower() != b"bearer" or not hmac.compare_digest(given, token.encode()):
                await refusal(scope, receive, send)
                return
        await app(scope, receive, send)

    return guarded
