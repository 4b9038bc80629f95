"""Count the tokens that enhancement of one file takes, for this project and for markitai 2.3.0.

    python scripts/llm_tokens.py r-intro.pdf /path/to/the/other/markitai

Both talk to a loopback server that finds nothing to repair. A program that asks for the whole
text again gets it back; one that asks for edits gets none. So the tokens sent are exact, and the
tokens received are the least that a real model would write.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from markitai.passes.llm.gateway import load_litellm

SUMMARY = {"description": "A document.", "tags": ["document"]}


class Model(BaseHTTPRequestHandler):
    exchanges: list[tuple[str, str]]

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        system, user = (message["content"] for message in request["messages"])
        answer: dict[str, Any] = {"edits": [], "blocks": [], **SUMMARY}
        if "cleaned_markdown" in system:
            answer = {"cleaned_markdown": user, "frontmatter": SUMMARY}
        text = json.dumps(answer, ensure_ascii=False)
        schema = json.dumps(request["response_format"]) if "response_format" in request else ""
        self.exchanges.append((system + user + schema, text))
        choice = {"message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
        body = json.dumps({"model": request["model"], "choices": [choice]}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *arguments: Any) -> None:
        pass


def measure(command: list[str], document: Path, port: int) -> tuple[int, int, int]:
    """Requests, tokens sent and tokens received, with an empty cache."""
    Model.exchanges = []
    params = {"model": "openai/gpt-4o-mini", "api_key": "x", "api_base": f"http://127.0.0.1:{port}"}
    models = [{"model_name": "default", "litellm_params": params}]
    config = json.dumps({"llm": {"model_list": models, "max_requests_per_document": 1000}})
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(
            [*command, str(document), "--llm", "-q", "-o", "out", "--config-json", config],
            cwd=folder,
            env=os.environ | {"MARKITAI_HOME": folder},
            check=True,
        )
    if not Model.exchanges:
        sys.exit(f"{command[0]} sent nothing")
    count = load_litellm().token_counter
    sent, received = (
        sum(count(model="gpt-4o-mini", text=text) for text in side)
        for side in zip(*Model.exchanges, strict=True)
    )
    return len(Model.exchanges), sent, received


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("document", type=Path)
    parser.add_argument("reference", nargs="+", help="the command that runs markitai 2.3.0")
    arguments = parser.parse_args()
    server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    commands = {"reference": arguments.reference, "ours": [sys.executable, "-m", "markitai"]}
    sent = {}
    for name, command in commands.items():
        requests, sent[name], received = measure(
            command, arguments.document.resolve(), server.server_port
        )
        print(f"{name}: {requests} requests, {sent[name]:,} tokens sent, {received:,} received")
    print(f"ours sends {sent['ours'] / sent['reference']:.1%} of the reference's tokens")


if __name__ == "__main__":
    main()
