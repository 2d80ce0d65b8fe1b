"""Requests to one API server, over the connections and with the credentials of the package `kubernetes`."""

import json
import os
import threading
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import urllib3
import websocket
import yaml
from kubernetes import config
from kubernetes.client import ApiClient, Configuration
from kubernetes.config.kube_config import KubeConfigLoader, KubeConfigMerger
from kubernetes.stream.ws_client import create_websocket

from sandglass._errors import SandglassError
from sandglass._resource import Json
from sandglass._text import printable

Query = list[tuple[str, str | bytes]]

_POD_NAMESPACE = Path("/var/run/secrets/kubernetes.io/serviceaccount/namespace")
_TIMEOUT = urllib3.Timeout(connect=10, read=60)
_CONNECTIONS = 100
_DRAINS_AT_ONCE = 8


def _load_kubeconfig(files: str, context: str | None, settings: Configuration) -> str:
    """Returns the context's namespace, which the package's `load_kube_config` does not tell."""
    merged = KubeConfigMerger(files)
    if merged.config is None:
        raise config.ConfigException("there is no such file")
    loader = KubeConfigLoader(merged.config, context, config_base_path=None, config_persister=merged.save_changes)
    loader.load_and_set(settings)
    return loader.current_context["context"].get("namespace") or "default"


def _lines_of(answer: urllib3.BaseHTTPResponse) -> Generator[bytes, None, None]:
    try:
        with suppress(urllib3.exceptions.HTTPError):
            yield from answer
    finally:
        answer.close()
        answer.release_conn()


class Connection:
    def __init__(self, kubeconfig: str | os.PathLike[str] | None, context: str | None) -> None:
        """Reads the configuration, and sends nothing yet."""
        self._drains = threading.Semaphore(_DRAINS_AT_ONCE)
        self._settings = Configuration()
        self._settings.connection_pool_maxsize = _CONNECTIONS
        named = os.fspath(kubeconfig) if kubeconfig else os.environ.get("KUBECONFIG")
        files = named or os.fspath(Path.home() / ".kube" / "config")
        try:
            if "KUBERNETES_SERVICE_HOST" in os.environ and not (named or context or Path(files).exists()):
                config.load_incluster_config(self._settings)
                self.namespace = _POD_NAMESPACE.read_text().strip()
            else:
                self.namespace = _load_kubeconfig(files, context, self._settings)
        except (config.ConfigException, yaml.YAMLError, OSError, TypeError) as error:
            raise SandglassError(
                "InvalidConfig", f"cannot use the kubeconfig {files} ({error}); name one that works in KUBECONFIG"
            ) from error
        self._server = self._settings.host.rstrip("/")
        # The generated methods differ between the package's versions in how they patch, time out and stream.
        self._pool: urllib3.PoolManager = ApiClient(self._settings).rest_client.pool_manager

    def request(self, method: str, path: str, body: Json | None = None, query: Query | None = None) -> bytes:
        with self._translating():
            return self._send(method, path, body, query).data

    def lines(self, path: str, query: Query) -> Iterator[bytes]:
        """The lines of an answer as they come, until it ends or breaks. The server must end it soon."""
        with self._translating():
            answer = self._send("GET", path, None, query)
        lines = _lines_of(answer)
        try:
            for line in lines:  # noqa: UP028, since `yield from` would close them
                yield line
        except GeneratorExit:
            # An answer that is read to its end leaves its connection open, which spares a later request a handshake.
            if self._drains.acquire(blocking=False):
                threading.Thread(target=self._drain, args=(lines,), name="sandglass-watch-end", daemon=True).start()
            else:
                lines.close()
            raise

    def websocket(self, path: str, query: Query, protocol: str) -> websocket.WebSocket:
        """The package's `stream` is of no use here: it patches a client that threads share, and buffers all output."""
        url = self._url(path, query).replace("http", "ws", 1)
        with self._translating():
            try:
                opened: websocket.WebSocket = create_websocket(
                    self._settings, url, {**self._credentials(), "sec-websocket-protocol": protocol}
                )
            except websocket.WebSocketBadStatusException as error:
                raise self._refusal(error.status_code, error.resp_body or b"") from None
        return opened

    def close(self) -> None:
        self._pool.clear()

    def _drain(self, lines: Iterator[bytes]) -> None:
        try:
            deque(lines, maxlen=0)
        finally:
            self._drains.release()

    def _send(self, method: str, path: str, body: Json | None, query: Query | None) -> urllib3.BaseHTTPResponse:
        content_type = "application/merge-patch+json" if method == "PATCH" else "application/json"
        answer = self._pool.request(
            method,
            self._url(path, query),
            body=None if body is None else json.dumps(body, ensure_ascii=False).encode(),
            headers={**self._credentials(), "Content-Type": content_type, "User-Agent": "sandglass-python"},
            timeout=_TIMEOUT,
            preload_content=False,
            redirect=False,
            retries=urllib3.Retry(
                total=5,
                # A write whose answer was lost may have been made, and must not count twice.
                read=None if method in ("GET", "DELETE") else False,
                allowed_methods=None,
                status_forcelist=[429],
                backoff_factor=0.1,
                raise_on_status=False,
            ),
        )
        if answer.status >= 300:
            raise self._refusal(answer.status, answer.data)
        return answer

    def _url(self, path: str, query: Query | None) -> str:
        return self._server + path + ("?" + urlencode(query) if query else "")

    def _credentials(self) -> dict[str, str]:
        """Asked for at each request, since a token may have to be refreshed."""
        settings: Any = self._settings.auth_settings()
        return {setting["key"]: setting["value"] for setting in settings.values() if setting["value"]}

    @contextmanager
    def _translating(self) -> Iterator[None]:
        try:
            yield
        except (urllib3.exceptions.HTTPError, websocket.WebSocketException, OSError) as error:
            cause = error.reason if isinstance(error, urllib3.exceptions.MaxRetryError) else error
            raise SandglassError(
                "Unreachable",
                f"cannot reach the cluster at {self._server} ({cause}); "
                "check that it runs, and that the kubeconfig and its context are the right ones",
            ) from error

    def _refusal(self, code: int, body: bytes) -> SandglassError:
        try:
            status = dict(json.loads(body))
        except (ValueError, TypeError):
            status = {"message": printable(body).strip()}
        said = status.get("message", "")
        match code:
            case 401:
                return SandglassError(
                    "Unauthorized", f"the cluster at {self._server} does not accept your credentials; log in again"
                )
            case 403:
                return SandglassError("Forbidden", said)
            # The answer for an object names it; the one for a kind that the server does not know names nothing.
            case 404 if status.get("details", {}).get("name"):
                return SandglassError("NotFound", f"{said}; check the name and the namespace")
            case 404:
                return SandglassError(
                    "NotInstalled",
                    f"the cluster at {self._server} lacks a CRD of Sandglass; install or upgrade its Helm chart",
                )
            case 409 if status.get("reason") == "AlreadyExists":
                return SandglassError("AlreadyExists", f"{said}; choose another name, or delete that one")
            case 409:
                return SandglassError("Conflict", said)
            case 400 | 422:
                return SandglassError("Invalid", said)
            case 414 | 431:
                return SandglassError(
                    "Invalid", "the command is too long for the cluster; pass it as input or as a file"
                )
        return SandglassError("ServerError", f"the cluster at {self._server} answered {code}: {said}")
