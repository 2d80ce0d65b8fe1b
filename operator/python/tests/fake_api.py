"""A stand-in for the API server on loopback, which stores what it is sent and calls it ready."""

import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple
from urllib.parse import urlsplit

Json = dict[str, Any]


class Request(NamedTuple):
    method: str
    path: str
    body: Json
    authorization: str | None


def merged(known: Json, patch: Json) -> Json:
    result = {
        key: merged(known.get(key, {}), value) if isinstance(value, dict) else value for key, value in patch.items()
    }
    return {key: value for key, value in {**known, **result}.items() if value is not None}


class FakeApi(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.objects: dict[str, Json] = {}
        self.requests: list[Request] = []
        # Each is the answer to one request, before any other.
        self.refusals: list[tuple[int, Json | str]] = []
        ready = {"type": "Ready", "status": "True"}
        self.first_status: Json = {"observedGeneration": 1, "phase": "Running", "conditions": [ready]}
        self.changed = threading.Condition()

    def sent(self, method: str) -> list[Request]:
        return [request for request in self.requests if request.method == method]

    def answer(self, request: Request) -> tuple[int, Json | str]:
        self.requests.append(request)
        self.changed.notify_all()
        if self.refusals:
            return self.refusals.pop(0)
        if request.method == "POST":
            metadata = {"uid": uuid.uuid4().hex, "generation": 1}
            created = merged(request.body, {"metadata": metadata, "status": self.first_status})
            self.objects[f"{request.path}/{created['metadata']['name']}"] = created
            return 201, created
        if request.path not in self.objects:
            return 404, {"message": "not found", "details": {"name": request.path}}
        if request.method == "DELETE":
            return 200, self.objects.pop(request.path)
        self.objects[request.path] = merged(self.objects[request.path], request.body)
        return 200, self.objects[request.path]


class _Handler(BaseHTTPRequestHandler):
    server: FakeApi

    def answer(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        request = Request(self.command, urlsplit(self.path).path, body, self.headers["Authorization"])
        with self.server.changed:
            code, answer = self.server.answer(request)
        self.send_response(code)
        self.end_headers()
        self.wfile.write((answer if isinstance(answer, str) else json.dumps(answer)).encode())

    do_GET = do_POST = do_PATCH = do_DELETE = answer  # noqa: N815

    def log_message(self, *_: object) -> None:
        pass
