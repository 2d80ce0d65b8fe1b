import pickle
from pathlib import Path

import pytest
from fake_api import FakeApi, Json

from sandglass import Client, CommandError, CommandTimeoutError, Result, Sandbox, SandglassError


def test_context_gives_the_namespace_and_the_credentials(api: FakeApi) -> None:
    with Client() as first, Client(context="second") as second, Client(namespace="own") as own:
        Sandbox(client=second)
    assert (first.namespace, second.namespace, own.namespace) == ("of-first", "of-second", "own")
    assert api.requests[0].path == "/apis/sandglass.dev/v1alpha1/namespaces/of-second/sandboxes"
    assert api.requests[0].authorization == "Bearer word"


@pytest.mark.parametrize("content", [None, "", "a: [", "words", "- a", "current-context: gone\ncontexts: []"])
def test_unusable_kubeconfig_is_named(tmp_path: Path, content: str | None) -> None:
    if content is not None:
        (tmp_path / "broken").write_text(content)
    with pytest.raises(SandglassError, match="broken") as failure:
        Client(kubeconfig=tmp_path / "broken")
    assert failure.value.reason == "InvalidConfig"


@pytest.mark.parametrize(
    ("code", "body", "reason", "words"),
    [
        (401, {}, "Unauthorized", "log in again"),
        (403, {"message": "me cannot create"}, "Forbidden", "me cannot create"),
        (404, "404 page not found", "NotInstalled", "Helm chart"),
        (404, {"message": "no namespace x", "details": {"name": "x"}}, "NotFound", "no namespace x"),
        (409, {"reason": "AlreadyExists"}, "AlreadyExists", "another name"),
        (422, {"message": "spec.clock is wrong"}, "Invalid", "spec.clock is wrong"),
        (431, "", "Invalid", "too long"),
        (502, "<html>gateway</html>", "ServerError", "502: <html>gateway"),
    ],
)
def test_refusal_has_a_reason_and_the_servers_words(
    api: FakeApi, client: Client, code: int, body: Json | str, reason: str, words: str
) -> None:
    api.refusals.append((code, body))
    with pytest.raises(SandglassError, match=words) as failure:
        Sandbox(client=client)
    assert failure.value.reason == reason


def test_throttled_request_is_sent_again(api: FakeApi, client: Client) -> None:
    api.refusals.append((429, {}))
    Sandbox(client=client)
    assert (len(api.sent("POST")), len(api.objects)) == (2, 1)


def test_cluster_that_does_not_answer_is_unreachable(api: FakeApi, client: Client) -> None:
    api.shutdown()
    api.server_close()
    with pytest.raises(SandglassError, match=f"127.0.0.1:{api.server_port}") as failure:
        Sandbox(client=client)
    assert failure.value.reason == "Unreachable"


@pytest.mark.parametrize("name", ["", "..", "../../secrets/a", "a?watch=true", "Upper", "a\n"])
def test_name_cannot_change_the_path(api: FakeApi, client: Client, name: str) -> None:
    with pytest.raises(ValueError, match="cannot be the name of a sandbox"):
        Sandbox.attach(name, client=client)
    assert api.requests == []


@pytest.mark.parametrize(
    "error",
    [SandglassError("Why", "said"), CommandError("said", Result(1, b"", b"")), CommandTimeoutError("said", "a")],
)
def test_errors_can_cross_to_another_process(error: SandglassError) -> None:
    copy = pickle.loads(pickle.dumps(error))
    assert (type(copy), str(copy), vars(copy)) == (type(error), "said", vars(error))
