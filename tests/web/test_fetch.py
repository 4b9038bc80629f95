import gzip
import socket
import time

import anyio
import pytest

from markitai.errors import MarkitaiError
from markitai.sources.reach import Reach, scope
from tests.support import cli, options

pytestmark = pytest.mark.anyio


async def failure(fetcher, url, config=None):
    with pytest.raises(MarkitaiError) as caught:
        await fetcher.fetch(url, options(config))
    return caught.value


async def test_redirects_refreshes_and_compression_share_one_connection(site, fetcher):
    site.routes = {
        "/a": (302, {"Location": "/b", "Set-Cookie": "seen=1"}, ""),
        "/b": '<html><meta http-equiv="Refresh" content="0; URL=\'c/caf%C3%A9.html\'">',
        "/c/caf%C3%A9.html": (200, {"Content-Encoding": "gzip"}, gzip.compress(b"<p>Here")),
    }
    source = (await fetcher.fetch(f"{site.url}/a#top", options())).source
    assert (source.data, source.name, source.charset) == (b"<p>Here", "café.html", "utf-8")
    assert source.url == f"{site.url}/c/caf%C3%A9.html"
    assert site.headers_for("/b")[0]["Cookie"] == "seen=1"
    assert len({port for _, _, port in site.requests}) == 1


@pytest.mark.parametrize(
    "head",
    [
        '<meta http-equiv="refresh" content="600; url=/logout">',
        '<noscript><meta http-equiv="refresh" content="0; url=/logout"></noscript>',
        '<meta http-equiv="refresh" content="5; url=/">',
    ],
)
async def test_a_refresh_that_does_not_forward_is_not_followed(site, fetcher, head):
    site.routes["/"] = f"<html>{head}<p>Stay"
    assert b"Stay" in (await fetcher.fetch(site.url + "/", options())).source.data


async def test_secrets_stay_with_the_host_asked_for(site, other_site, fetcher):
    elsewhere = other_site.url.replace("127.0.0.1", "localhost")
    site.routes["/"] = (302, {"Location": f"{elsewhere}/"}, "")
    other_site.routes["/"] = "<p>There"
    cookies = [{"name": "session", "value": "s3", "domain": "127.0.0.1"}]
    config = {"fetch": {"playwright": {"extra_http_headers": {"X-Key": "k"}, "cookies": cookies}}}
    await fetcher.fetch(site.url.replace("//", "//ann:pw@") + "/", options(config))
    names = ("X-Key", "Cookie", "Authorization")
    assert [site.headers_for("/")[0][n] for n in names] == ["k", "session=s3", "Basic YW5uOnB3"]
    assert [other_site.headers_for("/")[0][n] for n in names] == [None] * 3


async def test_a_domain_profile_applies_to_its_host(site, fetcher):
    site.routes["/"] = "<p>Hello"
    profiles = {"127.0.0.1": {"user_agent": "mine"}, "example.org": {"user_agent": "other"}}
    await fetcher.fetch(site.url, options({"fetch": {"domain_profiles": profiles}}))
    assert site.headers_for("/")[0]["User-Agent"] == "mine"


async def test_a_retry_waits_as_long_as_the_server_asks(site, fetcher):
    times = []

    def busy_once(_):
        times.append(time.monotonic())
        return (429, {"Retry-After": "1"}, "") if len(times) == 1 else "<p>Now"

    site.routes = {"/": busy_once, "/long": (503, {"Retry-After": "3600"}, "")}
    assert (await fetcher.fetch(site.url, options())).source.data == b"<p>Now"
    assert times[1] - times[0] >= 1
    assert "HTTP 503" in (await failure(fetcher, f"{site.url}/long")).message
    assert len(site.headers_for("/long")) == 1


async def test_failures_name_their_cause(site, fetcher):
    site.routes = {
        "/loop": (302, {"Location": "/loop"}, ""),
        "/file": (302, {"Location": "file:///notes.txt"}, ""),
        "/check": (403, {}, "<title>Just a moment...</title>"),
    }
    missing = await failure(fetcher, site.url.replace("//", "//ann:pw@") + "/gone")
    assert missing.message == f"HTTP 404 Not Found from {site.url}/gone."
    assert "redirects more than" in (await failure(fetcher, f"{site.url}/loop")).message
    assert (await failure(fetcher, f"{site.url}/file")).code == "NOT_ALLOWED"
    assert "bot check" in (await failure(fetcher, f"{site.url}/check")).message
    assert (await failure(fetcher, "http://[broken")).code == "INVALID_ARGUMENT"
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        refused = await failure(fetcher, f"http://127.0.0.1:{deaf.getsockname()[1]}/")
    assert (refused.code, "refused" in refused.message) == ("NETWORK_ERROR", True)


@pytest.mark.parametrize(
    ("chunk", "pause", "code"),
    [(b"x", 0.02, "TIMEOUT"), (b"x" * 65536, 0, "LIMIT_EXCEEDED")],
    ids=["drip", "flood"],
)
async def test_an_endless_reply_is_ended(site, fetcher, chunk, pause, code):
    def endless(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\n\r\n")
        while True:
            handler.wfile.write(chunk)
            time.sleep(pause)

    site.routes["/"] = endless
    limits = {"fetch_stall_seconds": 0.3 if pause else 30, "max_download_bytes": 1 << 20}
    assert (await failure(fetcher, site.url, {"limits": limits})).code == code


async def test_one_host_gets_a_limited_number_of_requests_at_once(site, fetcher):
    running, counts = [], []

    def slow(_):
        running.append(1)
        counts.append(len(running))
        time.sleep(0.05)
        running.pop()
        return "<p>Done"

    site.routes["/"] = slow
    async with anyio.create_task_group() as group:
        for _ in range(6):
            group.start_soon(fetcher.fetch, site.url, options({"batch": {"url_concurrency": 2}}))
    assert (len(counts), max(counts) <= 2) == (6, True)


@pytest.mark.parametrize(
    ("headers", "config", "reused"),
    [
        ({"Cache-Control": "max-age=60"}, {}, True),
        ({"Expires": "Fri, 01 Jan 2100 00:00:00 GMT"}, {}, True),
        ({}, {}, False),
        ({"Cache-Control": "max-age=60", "Age": "61"}, {}, False),
        ({"Cache-Control": "max-age=60, no-store"}, {}, False),
        ({"Cache-Control": "max-age=60", "Vary": "*"}, {}, False),
        ({"Cache-Control": "max-age=60"}, {"cache": {"no_cache": True}}, False),
        ({"Cache-Control": "max-age=60"}, {"cache": {"fetch_ttl_seconds": 0}}, False),
        (
            {"Cache-Control": "max-age=60"},
            {"fetch": {"playwright": {"extra_http_headers": {"X-Key": "k"}}}},
            False,
        ),
    ],
)
async def test_a_page_is_reused_only_as_http_allows(site, fetcher, headers, config, reused):
    site.routes["/"] = (200, headers, "first")
    await fetcher.fetch(site.url, options(config))
    site.routes["/"] = (200, headers, "second")
    again = await fetcher.fetch(site.url, options(config))
    assert (again.cache_hit, again.source.data) == (reused, b"first" if reused else b"second")


async def test_a_stale_page_is_revalidated(site, fetcher):
    site.routes["/"] = lambda handler: (
        (304, {}, "")
        if handler.headers["If-None-Match"] == '"1"'
        else (200, {"ETag": '"1"'}, "kept")
    )
    await fetcher.fetch(site.url, options())
    again = await fetcher.fetch(site.url, options())
    assert (again.cache_hit, again.source.data, len(site.requests)) == (True, b"kept", 2)


async def test_the_cache_stays_within_its_size(site, fetcher):
    small = options({"cache": {"max_size_bytes": 5000}})
    for number in range(12):
        site.routes[f"/{number}"] = (200, {"Cache-Control": "max-age=60"}, "x" * 1000)
        await fetcher.fetch(f"{site.url}/{number}", small)
    assert 1000 < sum(path.stat().st_size for path in small.cache_dir.glob("pages*/*")) <= 5000


async def test_a_proxy_from_the_environment_is_used(site, fetcher, monkeypatch):
    async def unknown(*_, **__):
        raise socket.gaierror

    monkeypatch.setattr(anyio, "getaddrinfo", unknown)  # no lookup may leave the machine
    monkeypatch.setenv("http_proxy", site.url)
    site.routes["http://outside.invalid/page"] = "<p>Relayed"
    fetched = await fetcher.fetch("http://outside.invalid/page", options())
    assert fetched.source.data == b"<p>Relayed"


async def test_private_addresses_can_be_closed(site, fetcher):
    error = await failure(fetcher, site.url, {"security": {"allow_private_urls": False}})
    assert (error.code, site.requests) == ("NOT_ALLOWED", [])


@pytest.mark.parametrize(
    ("kind", "addresses"),
    [
        (
            "forbidden",
            "169.254.1.1 fe80::1%eth0 ::ffff:169.254.1.1 64:ff9b::a9fe:101 fd00:ec2::254",
        ),
        (
            "private",
            "127.0.0.1 ::1 10.1.2.3 0.0.0.0 100.64.0.1 ::ffff:10.0.0.1 2002:7f00:1:: fc00::1",
        ),
        ("public", "93.184.215.14 2606:2800::1"),
    ],
)
def test_address_scopes(kind, addresses):
    assert {scope(address) for address in addresses.split()} == {kind}


def test_a_public_page_cannot_lead_to_a_private_address():
    public, private = ["93.184.215.14"], ["10.0.0.1"]
    for hops in (
        [public, private],
        [private, public, private],
        [[], private],
        [public, public + private],
    ):
        reach = Reach(options())
        for addresses in hops[:-1]:
            reach.admit("host", addresses)
        with pytest.raises(MarkitaiError, match="private address"):
            reach.admit("host", hops[-1])


def test_https_needs_a_trusted_certificate_for_that_name(secure_site, tmp_path, monkeypatch):
    secure_site.routes["/"] = "<p>Sealed"
    assert "SSL_CERT_FILE" in cli(secure_site.url).stderr
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "site.pem"))
    assert cli(secure_site.url).stdout.endswith("Sealed\n")
    assert "not trusted" in cli(secure_site.url.replace("localhost", "127.0.0.1")).stderr
