"""A loopback server that speaks OpenAI's and Anthropic's protocols, with scripted answers."""

import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SUMMARY = {"description": "A report about sales.", "tags": ["sales", "annual report"]}
INPUT_TOKENS, OUTPUT_TOKENS = 1000, 100


@dataclass
class Reply:
    content: object = field(
        default_factory=lambda: SUMMARY | {"edits": []}
    )  # JSON, unless it is a string
    status: int = 200
    ending: str = "done"  # or "cut" or "refused"
    delay: float = 0
    headers: dict = field(default_factory=dict)
    raw: bytes | None = None  # the whole body


@dataclass
class Request:
    path: str
    headers: dict
    body: dict
    time: float

    @property
    def parts(self):
        content = self.body["messages"][-1]["content"]
        return [{"type": "text", "text": content}] if isinstance(content, str) else content

    @property
    def text(self):
        return "".join(part.get("text", "") for part in self.parts)

    @property
    def pictures(self):
        return [part for part in self.parts if part["type"].startswith("image")]


class Provider(ThreadingHTTPServer):
    """`script` is a list of replies, the last of which repeats. Each may be a function."""

    daemon_threads = True
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.script = [Reply()]
        self.requests = []
        self.lock = threading.Lock()
        self.active = self.most_active = 0
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def entry(self, model="openai/gpt-4o-mini", group="default", info=None, **params):
        params = {"model": model, "api_base": self.url, "api_key": "sk-secret-key"} | params
        return {"model_name": group, "litellm_params": params, "model_info": info or {}}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        sent = self.rfile.read(int(self.headers["Content-Length"]))
        body = json.loads(sent) if sent.startswith(b"{") else {}
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.path, headers, body, time.monotonic())
        with server.lock:
            reply = server.script[min(len(server.requests), len(server.script) - 1)]
            server.requests.append(request)
            server.active += 1
            server.most_active = max(server.most_active, server.active)
        reply = reply(request) if callable(reply) else reply
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        time.sleep(reply.delay)
        data = reply.raw or json.dumps(answer(request, reply)).encode()
        with server.lock:
            server.active -= 1
        with suppress(OSError):  # the client may have given up
            self.send_response(reply.status)
            for name, value in ({"Content-Type": "application/json"} | reply.headers).items():
                self.send_header(name, value)
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *arguments):
        pass


def answer(request, reply):
    text = reply.content if isinstance(reply.content, str) else json.dumps(reply.content)
    common = {"id": "answer", "model": request.body.get("model")}
    if reply.status != 200:
        return {"type": "error", "error": {"type": "api_error", "message": text}}
    if request.path.endswith("/messages"):
        ending = {"done": "end_turn", "cut": "max_tokens", "refused": "refusal"}[reply.ending]
        return common | {
            "type": "message",
            "role": "assistant",
            "content": [{"type": "text", "text": text}],
            "stop_reason": ending,
            "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS},
        }
    message = {"role": "assistant", "content": text}
    if reply.ending == "refused":
        message |= {"content": None, "refusal": "I cannot help with that."}
    ending = "length" if reply.ending == "cut" else "stop"
    return common | {
        "object": "chat.completion",
        "created": 0,
        "choices": [{"index": 0, "message": message, "finish_reason": ending}],
        "usage": {
            "prompt_tokens": INPUT_TOKENS,
            "completion_tokens": OUTPUT_TOKENS,
            "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
        },
    }
