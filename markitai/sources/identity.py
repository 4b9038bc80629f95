"""What a request says about who is asking. Secrets go only to the host they are meant for."""

from base64 import b64encode
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote, urlsplit

from markitai.options import BrowserOptions
from markitai.version import __version__

USER_AGENT = f"Mozilla/5.0 (compatible; markitai/{__version__})"


def secret_headers(asked: str, settings: BrowserOptions) -> dict[str, str]:
    headers = {name.lower(): value for name, value in (settings.extra_http_headers or {}).items()}
    address = urlsplit(asked)
    if address.username or address.password:
        pair = f"{unquote(address.username or '')}:{unquote(address.password or '')}"
        headers["authorization"] = f"Basic {b64encode(pair.encode()).decode()}"
    return headers


def is_same_site(asked: str, url: str) -> bool:
    """The same scheme, host and port, or the same host moved up to HTTPS."""
    first, later = urlsplit(asked), urlsplit(url)
    default = {"http": 80, "https": 443}
    ports = first.port or default[first.scheme], later.port or default.get(later.scheme)
    is_same = first.scheme == later.scheme and ports[0] == ports[1]
    is_upgrade = later.scheme == "https" and ports == (80, 443)
    return first.hostname == later.hostname and (is_same or is_upgrade)


def scoped_cookies(asked: str, settings: BrowserOptions) -> list[dict[str, Any]]:
    return [_scoped(cookie, asked) for cookie in settings.cookies or ()]


def _scoped(cookie: Mapping[str, Any], asked: str) -> dict[str, Any]:
    address = urlsplit(cookie.get("url") or asked)
    return {
        "name": str(cookie.get("name", "")),
        "value": str(cookie.get("value", "")),
        "domain": str(cookie.get("domain") or address.hostname).lower(),
        "path": cookie.get("path") or "/",
        "secure": bool(cookie.get("secure")) or ("url" in cookie and address.scheme == "https"),
    }


def cookie_pairs(cookies: list[dict[str, Any]], url: str) -> list[str]:
    address = urlsplit(url)
    host = f".{address.hostname}"
    return [
        f"{cookie['name']}={cookie['value']}"
        for cookie in cookies
        if (
            host.endswith(cookie["domain"])
            if cookie["domain"][0] == "."
            else host[1:] == cookie["domain"]
        )
        and f"{address.path}/".startswith(cookie["path"].rstrip("/") + "/")
        and (address.scheme == "https" or not cookie["secure"])
    ]
