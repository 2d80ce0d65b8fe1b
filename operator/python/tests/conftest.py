import json
import threading
from collections.abc import Iterator
from pathlib import Path

import pytest
from fake_api import FakeApi

from sandglass import Client


@pytest.fixture
def api(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Iterator[FakeApi]:
    with FakeApi() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        kubeconfig = {
            "current-context": "first",
            "contexts": [
                {"name": name, "context": {"cluster": "fake", "user": "me", "namespace": f"of-{name}"}}
                for name in ("first", "second")
            ],
            "clusters": [{"name": "fake", "cluster": {"server": f"http://127.0.0.1:{server.server_port}"}}],
            "users": [{"name": "me", "user": {"token": "word"}}],
        }
        (tmp_path / "kubeconfig").write_text(json.dumps(kubeconfig))
        monkeypatch.setenv("KUBECONFIG", str(tmp_path / "kubeconfig"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server
        server.shutdown()


@pytest.fixture
def client(api: FakeApi) -> Iterator[Client]:
    with Client() as opened:
        yield opened
