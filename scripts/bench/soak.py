"""Keep a server busy with good and damaged files, cancellations, kills and slow sites."""

import json
import random
import shutil
import threading
import time
from collections import Counter
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median

import psutil

from bench.systems import BIN, Server, folder

_GROWTH_ALLOWED = 1.05


class SlowSite(BaseHTTPRequestHandler):
    def do_GET(self):
        with suppress(OSError):
            if self.path == "/silent":
                time.sleep(5)
            self.send_response(404 if self.path == "/missing" else 200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            for _ in range(30 if self.path == "/drip" else 2):
                self.wfile.write(b"<p>A line of the page.</p>")
                time.sleep(0.2)

    def log_message(self, *_):
        pass


def _sources(corpora, work, chance, site):
    good = [p for name in ("pdf", "pdf-long", "office") for p in (corpora / name).glob("inputs/*")]
    damaged = []
    for path in chance.sample(good, 120):
        data = bytearray(path.read_bytes())
        for _ in range(20):
            data[chance.randrange(len(data))] = chance.randrange(256)
        damaged.append(work / f"damaged-{path.name}")
        damaged[-1].write_bytes(data[: chance.choice([len(data), len(data) // 2])])
    base = f"http://127.0.0.1:{site.server_port}"
    urls = [f"{base}/{page}" for page in ("slow", "drip", "silent", "missing")] * 3
    return list(map(str, good + damaged)), urls


def _round(server, chance, files, urls, output, tally):
    sources = chance.sample(files + urls, 60)
    job = server.call("batch_convert", sources=sources, output_dir=output)["job_id"]
    for _ in range(4):
        time.sleep(chance.random() / 5)
        action = chance.choice(["call", "abandon", "kill", "call", "abandon", "cancel"])
        tally[action] += 1
        arguments = {"path": chance.choice(files), "output_dir": str(output)}
        if action == "call":
            server.call("convert_document", **arguments)
        elif action == "abandon":
            number, _ = server.begin("tools/call", name="convert_document", arguments=arguments)
            time.sleep(chance.random() / 50)
            server.send(method="notifications/cancelled", params={"requestId": number})
        elif action == "kill":
            with suppress(psutil.Error, IndexError):
                chance.choice(server.family()[1:]).kill()
        elif chance.random() < 0.5:
            server.call("job_cancel", job_id=job)
    status = server.call("job_status", job_id=job, wait_s=120, only="failed")
    assert status["status"] != "running", "a job never ended"
    results = json.loads(Path(status["manifest"]).read_text())["results"]
    assert [item["source"] for item in results] == sources, "an item is not accounted for"
    for item in results:
        tally[item.get("code", item["status"])] += 1
        assert item["status"] != "ok" or Path(item["markdown_file"]).is_file(), item
        assert item["status"] != "cancelled" or status["status"] == "cancelled", item


def run(corpora, minutes):
    chance, tally, memory, workers, strays = random.Random(1), Counter(), [], set(), []
    site = ThreadingHTTPServer(("127.0.0.1", 0), SlowSite)
    threading.Thread(target=site.serve_forever, daemon=True).start()
    settings = json.dumps({"limits": {"fetch_stall_seconds": 2, "worker_stall_seconds": 30}})
    with folder() as work, folder() as home:
        files, urls = _sources(corpora, work, chance, site)
        with Server([BIN / "markitai-mcp", "--config-json", settings], home) as server:
            deadline = time.monotonic() + minutes * 60
            while time.monotonic() < deadline:
                output = work / f"out-{len(memory)}"
                _round(server, chance, files, urls, output, tally)
                parent, *children = server.family()
                workers.update(children)
                memory.append(parent.memory_info().rss / 2**20)
                time.sleep(0.2)  # an abandoned call may still be ending
                strays += output.rglob(".markitai-draft-*")
                shutil.rmtree(output)
        strays += [*home.rglob(".markitai-draft-*"), *home.glob("markitai-scratch-*")]
    strays += [worker for worker in workers if worker.is_running()]
    quarter = max(len(memory) // 4, 1)
    early, late = median(memory[quarter : 2 * quarter] or memory), median(memory[-quarter:])
    print(f"{len(memory)} jobs, {len(workers)} workers: {dict(tally)}")
    print(f"Server memory: {early:.0f} MB in the second quarter, {late:.0f} MB in the last")
    print(f"Stray files and processes: {strays or 'none'}")
    return int(bool(strays) or late > early * _GROWTH_ALLOWED)
