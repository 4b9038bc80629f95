"""Shortcuts that many tests share."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import asynccontextmanager, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from markitai import conversion
from markitai.config import load_options
from markitai.source import Source


def options(config=None, **arguments):
    """Options from a configuration such as {"ocr": {"enabled": True}} and call arguments."""
    return load_options(overrides=config, arguments=arguments).options


def convert(path, config=None, **arguments):
    """Convert a file in this process, into a fresh folder beside it."""
    path = Path(path)
    folder = Path(tempfile.mkdtemp(prefix="out-", dir=path.parent))
    job = conversion.Job(Source(path.name, path), options(config, **arguments), folder)
    return conversion.convert(job)


def cli(*arguments, stdin=b"", **popen):
    """Run the real command; stdout and stderr come back as text."""
    command = [sys.executable, "-m", "markitai", *map(str, arguments)]
    done = subprocess.run(command, input=stdin, capture_output=True, check=False, **popen)
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    return done


@asynccontextmanager
async def mcp_client(*arguments, **client_options):
    """The SDK's client, connected to the real server in a subprocess."""
    from mcp import Client, StdioServerParameters

    command = ["-m", "markitai", "mcp", *map(str, arguments)]
    server = StdioServerParameters(command=sys.executable, args=command, env=dict(os.environ))
    async with Client(server, **client_options) as client:
        yield client


async def call(client, tool, **arguments):
    """A successful call's structured reply."""
    reply = await client.call_tool(tool, arguments)
    assert not reply.is_error, reply.content[0].text
    return reply.structured_content


async def refusal(client, tool, **arguments):
    """A failed call's code and text."""
    reply = await client.call_tool(tool, arguments)
    assert reply.is_error, reply.structured_content
    assert reply.structured_content["hint"]
    return reply.structured_content["code"], reply.content[0].text


@contextmanager
def web_server(pages):
    """A loopback server. `pages` maps a path to (media type, body) or to a function giving that."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            page = pages.get(self.path.partition("?")[0])
            media_type, body = (page() if callable(page) else page) or ("text/plain", b"no")
            with suppress(OSError):
                self.send_response(200 if page else 404)
                self.send_header("Content-Type", media_type)
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.server_port}"
    finally:
        server.shutdown()
        server.server_close()


def make_pdf(path, pages):
    """A PDF with one paragraph on each page."""
    import pymupdf

    with pymupdf.open() as document:
        for text in pages:
            document.new_page().insert_textbox((72, 200, 520, 700), text, fontsize=11)
        document.save(path)
    return path


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.01)
    return value


def is_gone(process_id):
    import psutil

    try:
        return psutil.Process(process_id).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
