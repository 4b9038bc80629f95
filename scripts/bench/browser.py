"""A page that scripts build, converted by a server whose browser is already running."""

import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from statistics import median

from bench.systems import BIN, Server, folder

_SENTENCE = "High water is at noon, and the ferry leaves an hour before it."
_SHELL = """<!doctype html><title>Tides</title><div id=root></div><script src=/app.js></script>"""
_APP = """fetch("/data").then((reply) => reply.text()).then((text) => {
  root.innerHTML = "<h1>Tides</h1>" + `<p>${text}</p>`.repeat(20);
})"""
_FILES = {"/app.js": ("text/javascript", _APP), "/data": ("text/plain", _SENTENCE)}


class _Site(BaseHTTPRequestHandler):
    def do_GET(self):
        kind, text = _FILES.get(self.path, ("text/html", _SHELL))
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


def browser(work, corpora):
    """Ours alone: a peer's network namespace cannot reach this server."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Site) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{site.server_port}"
        with folder() as home, Server([BIN / "markitai-mcp"], home) as server:
            time.sleep(1)
            first = _seconds(server, f"{url}/first")
            yield "A script-built page, browser started for it", "markitai", _ms(first)
            for manner, pause in (("a second apart", 1), ("back to back", 0)):
                took = []
                for number in range(7):
                    time.sleep(pause)
                    took.append(_seconds(server, f"{url}/{pause}/{number}"))
                yield (
                    f"A script-built page, browser running, {manner}",
                    "markitai",
                    _ms(median(took)),
                )
        site.shutdown()


def _seconds(server, url):
    started = time.perf_counter()
    reply = server.call("convert_url", url=url)
    if not reply or _SENTENCE not in reply["markdown"]:
        raise RuntimeError("the page was not rendered")
    return time.perf_counter() - started


def _ms(seconds):
    return f"{seconds * 1000:,.0f} ms"
