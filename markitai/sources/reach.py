"""Which addresses a fetch may connect to, and by which route."""

import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Literal, NamedTuple

import anyio

from markitai.errors import MarkitaiError
from markitai.options import Options

# Cloud metadata services that lie outside the link-local ranges.
_METADATA = {ip_address("fd00:ec2::254"), ip_address("100.100.100.200")}
_NAT64 = ip_network("64:ff9b::/96")


class Route(NamedTuple):
    addresses: list[str]  # vetted; connect to these, as a second lookup may answer differently
    proxy: str | None


def scope(address: str) -> Literal["public", "private", "forbidden"]:
    ip = ip_address(address.partition("%")[0])
    if isinstance(ip, IPv6Address):
        translated = IPv4Address(int(ip) & 0xFFFFFFFF) if ip in _NAT64 else None
        ip = ip.ipv4_mapped or ip.sixtofour or translated or ip
    if ip.is_link_local or ip.is_multicast or ip in _METADATA:
        return "forbidden"
    return "public" if ip.is_global else "private"


class Reach:
    """The rule for one fetch: private addresses are open only if it began at one."""

    def __init__(self, options: Options) -> None:
        self._is_configured = options.security.allow_private_urls is not False
        self._private_is_open = self._is_configured
        self._has_begun = False

    async def route(self, scheme: str, host: str, port: int, *, navigates: bool = True) -> Route:
        proxy = _proxy_for(scheme, host, port)
        try:
            found = await anyio.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        except (OSError, UnicodeError) as error:
            if not proxy:
                raise MarkitaiError(
                    "NETWORK_ERROR",
                    f"The host name {host} could not be resolved.",
                    "Check the address and the network connection.",
                ) from error
            found = []  # behind a proxy, outside names often resolve only there
        addresses = list(dict.fromkeys(str(entry[4][0]) for entry in found))
        self.admit(host, addresses, navigates=navigates)
        is_local = bool(addresses) and all(ip_address(a).is_loopback for a in addresses)
        return Route(addresses, None if is_local else proxy)

    def admit(self, host: str, addresses: list[str], *, navigates: bool = True) -> None:
        scopes = set(map(scope, addresses))
        if "forbidden" in scopes:
            raise _refused(f"{host} is a link-local or metadata address, which is never fetched.")
        if "private" in scopes and not self._is_configured:
            raise MarkitaiError(
                "NOT_ALLOWED",
                f"{host} is a private address, which this server does not fetch.",
                "Its operator can set security.allow_private_urls to true.",
            )
        if "private" in scopes and not self._private_is_open:
            raise _refused(f"A public page led to the private address {host}.")
        if scopes != {"private"} and (navigates or not self._has_begun):
            self._private_is_open = False
        self._has_begun = True


def _refused(message: str) -> MarkitaiError:
    return MarkitaiError("NOT_ALLOWED", message, "Download the file yourself and convert that.")


def _proxy_for(scheme: str, host: str, port: int) -> str | None:
    from urllib.request import getproxies, proxy_bypass

    proxies = getproxies()
    proxy = proxies.get(scheme) or proxies.get("all")
    if not proxy or proxy_bypass(f"{host}:{port}"):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"
