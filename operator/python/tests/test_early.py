"""The moment in which a sandbox takes commands and is not yet Ready."""

from collections.abc import Iterator

import pytest
from fake_api import FakeApi

from sandglass import Client, Sandbox
from sandglass._guest import Guest, TooEarlyError
from sandglass._resource import Resource
from sandglass._tether import NotStartedError

EARLY = {"observedGeneration": 1, "phase": "Pending", "takesCommands": True}


@pytest.mark.parametrize(
    ("message", "is_tried_again"),
    [
        ('unable to upgrade connection: container not found ("main")', True),
        ("error executing command in container: container is in CONTAINER_CREATED state", True),
        ("error executing command in container: ttrpc: closed", False),
    ],
)
def test_command_is_tried_again_only_if_it_cannot_have_run(
    api: FakeApi, client: Client, message: str, is_tried_again: bool
) -> None:
    box = Sandbox(client=client)
    (stored,) = api.objects.values()
    stored["status"] = EARLY

    failure = Guest(client._waiter, box._known, None, may_be_early=True).explain([b"x"], NotStartedError(message))

    assert isinstance(failure, TooEarlyError) == is_tried_again


def test_state_is_told_once_it_is_ready_also_after_an_edit(
    api: FakeApi, client: Client, monkeypatch: pytest.MonkeyPatch
) -> None:
    box = Sandbox(client=client)
    (stored,) = api.objects.values()
    stored["status"], stored["metadata"]["generation"] = EARLY, 2

    def watch(*_: object) -> Iterator[Resource]:
        yield box._known

    monkeypatch.setattr(client._cluster, "watch", watch)

    assert box.info["phase"] == "Running"


def test_command_with_input_waits_until_it_is_ready(
    api: FakeApi, client: Client, monkeypatch: pytest.MonkeyPatch
) -> None:
    ready = api.first_status
    api.first_status = EARLY
    box = Sandbox(client=client)
    later = Resource(box._known.kind, {**box._known.json, "status": ready})
    monkeypatch.setattr(client._cluster, "watch", lambda *_: iter([later]))
    monkeypatch.setattr("sandglass._run.run", lambda guest, *_: phases.append(guest.sandbox.phase))
    phases: list[str] = []

    box.run("cat")
    box.run("cat", input="text")

    assert phases == ["Pending", "Running"]
