"""What the client sends for a lease."""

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
