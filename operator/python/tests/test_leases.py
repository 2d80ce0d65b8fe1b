"""What the client sends for a lease."""

import threading
from collections.abc import Iterator

import pytest
from fake_api import FakeApi

from sandglass import Client, Pool, SandglassError
from sandglass._guest import choose_container
from sandglass._resource import SANDBOX, Resource


def test_lease_takes_a_write_and_a_deletion(api: FakeApi, client: Client) -> None:
    pool = Pool.attach(Pool(1, client=client).keep().name, client=client)
    api.requests.clear()

    pool.acquire().close()

    assert [request.method for request in api.requests] == ["POST", "DELETE"]


def test_lease_of_a_pool_that_has_gone_fails_and_is_deleted(api: FakeApi, client: Client) -> None:
    pool = Pool(1, client=client)
    api.objects.clear()
    api.first_status = {
        "observedGeneration": 1,
        "conditions": [{"type": "Ready", "status": "False", "reason": "WaitingForPool"}],
    }

    with pytest.raises(SandglassError) as failure:
        pool.acquire()

    assert failure.value.reason == "NotFound"
    assert not api.objects


def test_only_container_needs_no_read_of_the_pod(api: FakeApi, client: Client) -> None:
    sandbox = Resource(SANDBOX, {"status": {"podName": "pod", "container": "app"}})

    assert choose_container(client._waiter, sandbox, None) == "app"
    assert not api.requests
    with pytest.raises(SandglassError):
        choose_container(client._waiter, sandbox, "other")


def test_only_a_few_watches_stay_open_after_their_waits(client: Client, monkeypatch: pytest.MonkeyPatch) -> None:
    server_ends = threading.Event()
    closed = threading.Semaphore(0)

    class Answer:
        def __iter__(self) -> Iterator[bytes]:
            yield b"first"
            server_ends.wait()

        def close(self) -> None:
            closed.release()

        def release_conn(self) -> None:
            pass

    connection = client._cluster.connection
    monkeypatch.setattr(connection, "_send", lambda *_: Answer())

    for _ in range(20):
        assert next(connection.lines("/watch", [])) == b"first"

    assert sum(closed.acquire(blocking=False) for _ in range(20)) == 12
    server_ends.set()
    assert all(closed.acquire(timeout=60) for _ in range(8))
