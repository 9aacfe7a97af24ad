"""An OpenAI-compatible server on loopback that plays prepared replies, and the settings that point at it."""

import json
import os
import socket
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

import pytest

KEY = "sk-scripted-5f1c9e7a42"
MODEL = "scripted-7b"
HANG = object()
SETTINGS = (
    *("BASE_URL", "API_KEY", "MODEL", "PROVIDER", "MAX_CALLS_PER_DAY", "EVAL_WORKERS", "TIMEOUT"),
    *("PORT", "RECORDED_RUN", "REPEAT_RUN"),
)

# The rules hold this note. The storekeeper means 5000 - 60.
FIRST, SECOND = "Net weight: 5000 kg", "Denny reckons knock 60 kg off for the wet ones, and so do I"
HELD_NOTE = {"a.txt": f"Despatch note DN-11\nBatch A-1\n{FIRST}\n{SECOND}\n"}


@dataclass
class Raw:
    status: int
    body: object
    headers: dict = field(default_factory=dict)


def completion(content, finish="stop"):
    message = {"content": content if isinstance(content, str) else json.dumps(content)}
    usage = {"prompt_tokens": 1000, "completion_tokens": 50, "prompt_tokens_details": {"cached_tokens": 400}}
    return Raw(200, {"choices": [{"message": message, "finish_reason": finish}], "usage": usage})


def refusal(status, message="no", **headers):
    return Raw(status, {"error": {"message": message}}, headers)


def reading(*figures):
    """Each figure is a line and a signed number."""
    claims = [{"line": line, "figure": abs(kg), "action": "add" if kg >= 0 else "subtract"} for line, kg in figures]
    return {"can_tell": True, "figures": claims}


RIGHT = reading((FIRST, 5000), (SECOND, -60))


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests.append(body)
        server.keys.append(self.headers["Authorization"])
        reply = server.script.pop(0) if len(server.script) > 1 else server.script[0]
        reply = reply(body["messages"][-1]["content"]) if callable(reply) else reply
        if reply is HANG:
            server.hanging.set()
            server.stopping.wait()
            return
        reply = reply if isinstance(reply, Raw) else completion(reply)
        data = json.dumps(reply.body).encode()
        self.send_response(reply.status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(data), **reply.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


class Scripted(ThreadingHTTPServer):
    """The last reply of its `script` is given for ever. A function is called with the question."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.script, self.requests, self.keys = [RIGHT], [], []
        self.hanging, self.stopping = Event(), Event()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    @property
    def questions(self):
        return [each["messages"][-1]["content"] for each in self.requests]


@pytest.fixture
def no_settings(tmp_path, monkeypatch):
    """A working folder with no .env, an empty cache, and nothing from the developer's environment."""
    for name in list(os.environ):
        if name.removeprefix("TOLLCHECK_") in SETTINGS or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TOLLCHECK_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def server(no_settings, monkeypatch):
    with Scripted() as scripted:
        Thread(target=scripted.serve_forever, args=[0.01], daemon=True).start()
        for name, value in {"BASE_URL": scripted.url, "API_KEY": KEY, "MODEL": MODEL}.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setattr("tollcheck.llm.client.FIRST_WAIT_S", 0)
        yield scripted
        scripted.stopping.set()
        scripted.shutdown()


@pytest.fixture
def dead_url():
    """A port that is ours, and on which nothing listens."""
    with socket.socket() as own:
        own.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{own.getsockname()[1]}/v1"
