"""Speed and memory on generated inputs. Each scenario yields (what, system, figure) rows."""

import json
import os
import shutil
import subprocess
import sys
import time
from statistics import median, quantiles

from bench import corpus, inputs
from bench.browser import browser
from bench.formats import formats
from bench.reading import reading
from bench.systems import BIN, Server, folder, library_peer, programs, run

_BARE_SERVER = """
from mcp.server import MCPServer
server = MCPServer("bare")
@server.tool()
def add(a: int, b: int) -> int:
    return a + b
server.run()
"""
_API_CALLS = """
import markitai, statistics, sys, time
path, out, repeats = sys.argv[1:]
took = []
for _ in range(int(repeats) + 1):
    started = time.perf_counter()
    markitai.convert(path, output_dir=out)
    took.append(time.perf_counter() - started)
print(statistics.median(took[1:]))
"""


def _ms(seconds):
    return f"{seconds * 1000:,.1f} ms" if seconds < 0.1 else f"{seconds * 1000:,.0f} ms"


def _cold(what, path, repeats, peer=None, flags=()):
    """From a cold command line, the systems taking turns."""
    commands = {name: [*program, path, "-q", *flags, "-o"] for name, program in programs().items()}
    if peer and (command := library_peer(peer)):
        commands[peer] = [*command, path]
    runs = {name: [] for name in commands}
    for _ in range(repeats):
        for name, command in list(commands.items()):
            with folder() as home:
                try:
                    runs[name].append(run([*command, home / "out"], home, accept=(0,)))
                except RuntimeError:
                    del commands[name]
    for name, done in runs.items():
        figure = "refuses"
        if done:
            figure = (
                f"{_ms(median(m.seconds for m in done))}, {max(m.peak_mb for m in done):.0f} MB"
            )
        yield f"{what}, CLI", name, figure


def _warm(what, path, repeats):
    """In a running server, and through the Python API after its first call."""
    for name, program in programs().items():
        with folder() as home, Server([*program, "mcp"], home) as server:
            time.sleep(1)
            try:
                took = [server.timed("convert_document", path=path) for _ in range(repeats + 1)]
                figure = _ms(median(took[1:]))
            except RuntimeError:
                figure = "refuses"
        yield f"{what}, MCP", name, figure
    with folder() as home:
        command = [sys.executable, "-c", _API_CALLS, path, home, str(repeats)]
        seconds = subprocess.check_output(command, env=os.environ | {"MARKITAI_HOME": str(home)})
    yield f"{what}, Python", "markitai", _ms(float(seconds))


def _everywhere(what, path, repeats, peer=None):
    yield from _cold(what, path, repeats, peer)
    yield from _warm(what, path, repeats)


def start(work, corpora):
    commands = {name: [*program, "mcp"] for name, program in programs().items()}
    commands["bare SDK server"] = [sys.executable, "-c", _BARE_SERVER]
    runs = {name: [] for name in commands}
    for _ in range(11):
        for name, command in commands.items():
            with Server(command, work) as server:
                runs[name].append(server.start_seconds)
    for name, seconds in runs.items():
        yield "Start to tools/list", name, _ms(median(seconds))
    manual = corpora / "pdf-long/inputs/r-intro.pdf"
    first, later = [], []
    for _ in range(5):
        with folder() as home, Server([BIN / "markitai-mcp"], home) as server:
            time.sleep(1)
            first.append(server.timed("convert_document", path=manual))
            time.sleep(1)
            later.append(server.timed("convert_document", path=manual))
    yield "113-page PDF, first call a second after start", "markitai", _ms(median(first))
    yield "113-page PDF, second call", "markitai", _ms(median(later))


def idle(work, corpora):
    with Server([BIN / "markitai-mcp"], work) as server:
        for path in (corpora / "pdf-long/inputs").iterdir():
            server.timed("convert_document", path=path)
        while len(server.family()) > 1:
            time.sleep(1)
        resident = server.family()[0].memory_info().rss / 2**20
    yield "Idle server, workers gone", "markitai", f"{resident:.0f} MB"


def cores(work, corpora):
    manual = corpora / "pdf-long/inputs/r-intro.pdf"
    for allowed in ("0", "0,1"):
        with Server(["taskset", "-c", allowed, BIN / "markitai-mcp"], work) as server:
            took = []
            for _ in range(10):
                time.sleep(0.5)
                took.append(server.timed("convert_document", path=manual))
        yield f"113-page PDF on cores {allowed}, MCP", "markitai", _ms(median(took[1:]))


def pdf(work, corpora):
    manual = corpora / "pdf-long/inputs/r-intro.pdf"
    yield from _everywhere(
        "1-page PDF", corpora / "pdf-long/inputs/form-tagged.pdf", 7, "liteparse"
    )
    yield from _everywhere("113-page PDF", manual, 5, "liteparse")
    long = inputs.repeated_pdf(work / "long.pdf", manual, 10)
    yield from _everywhere("1,130-page PDF", long, 1, "liteparse")


def docx(work, corpora):
    for pages, repeats in ((2, 21), (500, 5), (5000, 1)):
        path = inputs.docx(work / f"{pages}.docx", pages)
        yield from _everywhere(f"{pages:,}-page docx", path, repeats, "anydoc")


def xlsx(work, corpora):
    for rows, repeats in ((100, 11), (100_000, 3)):
        path = inputs.xlsx(work / f"{rows}.xlsx", rows)
        yield from _everywhere(f"{rows:,}-row xlsx", path, repeats, "anydoc")
    yield from _cold("1,000,000-row xlsx", inputs.xlsx(work / "million.xlsx", 1_000_000), 1)


def csv(work, corpora):
    yield from _everywhere("100-row CSV", inputs.csv(work / "small.csv", 100), 11, "anydoc")
    yield from _cold("100 MB CSV", inputs.csv(work / "large.csv", 1_700_000), 1)


def mixed(work, corpora):
    (work / "all").mkdir()
    for name in ("pdf", "pdf-long", "office"):
        corpus.stage(corpora / name, work / "all" / name)
    for name, program in programs().items():
        runs = []
        for _ in range(3):
            with folder() as home:
                runs.append(corpus.over_cli(program, work / "all", home / "out", home, ()).seconds)
        yield "The pdf, pdf-long and office corpora, CLI", name, _ms(median(runs))


def _finish(server, job):
    while (status := server.call("job_status", job_id=job["job_id"]))["status"] == "running":
        time.sleep(0.25)
    return status


def jobs(work, corpora):
    sources = list(inputs.tiny_csvs(work / "tiny", 10_000))
    small = inputs.docx(work / "small.docx", 2)
    heavy = sorted((corpora / "pdf-long/inputs").iterdir()) * 8
    for name, program in programs().items():
        with folder() as home, Server([*program, "mcp"], home) as server:
            time.sleep(1)
            started = time.perf_counter()
            status = _finish(server, server.call("batch_convert", sources=sources))
            assert status["done"] == len(sources)
            yield "10,000 tiny CSVs, MCP", name, _ms(time.perf_counter() - started)
            yield "job_status reply for them", name, f"{server.last_reply_bytes / 1000:,.0f} kB"
            job = server.call("batch_convert", sources=heavy)
            took = []
            for _ in range(40):
                time.sleep(0.03)
                took.append(server.timed("convert_document", path=small))
            assert server.call("job_status", job_id=job["job_id"])["status"] == "running"
            yield "A small call during a batch of PDFs, p95", name, _ms(quantiles(took, n=20)[-1])


def files(work, corpora):
    for count in (10_000, 100_000):
        list(inputs.tiny_csvs(work / "tiny", count))
        limit = json.dumps({"batch": {"scan_max_files": count}})
        command = [
            BIN / "markitai",
            work / "tiny",
            "-o",
            work / f"out{count}",
            "--config-json",
            limit,
        ]
        seconds, peak = run(command, work, accept=(0,))
        yield (
            f"{count:,} files, CLI",
            "markitai",
            f"{seconds / count * 1e6:.0f} µs a file, {peak:.0f} MB",
        )
    shutil.rmtree(work / "tiny")


SCENARIOS = {
    scenario.__name__: scenario
    for scenario in (
        *(start, idle, cores, pdf, docx, xlsx, csv, formats),
        *(mixed, jobs, files, reading, browser),
    )
}
