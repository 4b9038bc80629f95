"""The converters under test, and how one run of each is measured."""

import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

import psutil

BIN = Path(sys.executable).parent
PEERS = Path(os.environ.get("MARKITAI_PEERS") or Path(__file__).parents[2] / ".peers")
PEER_PACKAGES = {
    "reference": ["markitai==2.3.0"],
    "others": ["liteparse", "firecrawl-anydoc", "trafilatura", "rapidocr", "onnxruntime"],
}
# A network namespace of its own leaves a peer nothing but loopback.
OFFLINE = ["unshare", "--map-root-user", "--net"]


class Measure(NamedTuple):
    seconds: float
    peak_mb: float  # of the largest process


def install_peers():
    for name, packages in PEER_PACKAGES.items():
        subprocess.run([sys.executable, "-m", "venv", PEERS / name], check=True)
        subprocess.run([PEERS / name / "bin/pip", "install", "--quiet", *packages], check=True)


def programs():
    """The command of each system that has the markitai interface."""
    found = {"markitai": [BIN / "markitai"]}
    if (PEERS / "reference").exists():
        found["reference"] = [*OFFLINE, PEERS / "reference/bin/markitai"]
    return found


def library_peer(name):
    """A command that takes an input folder or file and an output folder, if it is installed."""
    python = PEERS / "others/bin/python"
    return python.exists() and [*OFFLINE, python, Path(__file__).with_name("peers.py"), name]


@contextmanager
def folder():
    with tempfile.TemporaryDirectory(prefix="markitai-benchmark-") as name:
        yield Path(name)


def run(command, home, accept=(0, 10)):
    """Time a command from a cold start."""
    environment = os.environ | {"MARKITAI_HOME": str(home)}
    with tempfile.TemporaryFile() as log, tempfile.NamedTemporaryFile("r") as peak:
        # A child inherits its parent's peak memory, so a small process stands between.
        launcher = [sys.executable, "-S", "-c", _LAUNCHER, peak.name, *command]
        subprocess.run(launcher, env=environment, stdout=log, stderr=log, check=True)
        seconds, kilobytes, status = peak.read().split()
        if int(status) not in accept:
            log.seek(0)
            raise RuntimeError(f"exit {status}: {log.read()[-300:].decode(errors='replace')}")
    return Measure(float(seconds), int(kilobytes) / 1024)


_LAUNCHER = """
import os, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
seconds = time.perf_counter() - started
with open(sys.argv[1], "w") as note:
    print(seconds, usage.ru_maxrss, os.waitstatus_to_exitcode(status), file=note)
"""


class Server:
    """A bare MCP client, so that the SDK's own work is not counted against any server."""

    def __init__(self, command, home):
        started = time.perf_counter()
        self.process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"MARKITAI_HOME": str(home), "TMPDIR": str(home)},
        )
        self._ids, self._answers, self._writing = count(1), {}, threading.Lock()
        threading.Thread(target=self._listen, daemon=True).start()
        client = {"name": "benchmark", "version": "1"}
        self.request("initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo=client)
        self.send(method="notifications/initialized")
        self.request("tools/list")
        self.start_seconds = time.perf_counter() - started

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.stdin.close()
        self.process.wait(60)

    def send(self, **message):
        with self._writing:
            self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            self.process.stdin.flush()

    def begin(self, method, **parameters):
        number = next(self._ids)
        answer = self._answers[number] = Future()
        self.send(id=number, method=method, params=parameters)
        return number, answer

    def request(self, method, **parameters):
        line = self.begin(method, **parameters)[1].result(900)
        self.last_reply_bytes = line["bytes"]
        return line["result"]

    def call(self, tool, **arguments):
        """The structured reply, or None if the call failed."""
        arguments = json.loads(json.dumps(arguments, default=str))
        reply = self.request("tools/call", name=tool, arguments=arguments)
        return None if reply.get("isError") else reply["structuredContent"]

    def timed(self, tool, **arguments):
        started = time.perf_counter()
        if self.call(tool, **arguments) is None:
            raise RuntimeError(f"{tool} failed")
        return time.perf_counter() - started

    def family(self):
        parent = psutil.Process(self.process.pid)
        return [parent, *parent.children(recursive=True)]

    def peak_mb(self):
        peaks = []
        for member in self.family():
            with suppress(OSError, IndexError):
                status = Path(f"/proc/{member.pid}/status").read_text()
                peaks.append(int(status.split("VmHWM:")[1].split()[0]) / 1024)
        return max(peaks)

    def _listen(self):
        for line in self.process.stdout:
            message = json.loads(line)
            if answer := self._answers.pop(message.get("id"), None):
                answer.set_result(message | {"bytes": len(line)})
        for answer in list(self._answers.values()):
            answer.set_exception(RuntimeError("the server ended"))
