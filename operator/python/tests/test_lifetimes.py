import threading

import pytest
from fake_api import FakeApi, Json, Request

from sandglass import Client, Clock, Pool, Sandbox, SandglassError


def test_closing_the_client_deletes_the_latest_first_and_leaves_what_is_kept(api: FakeApi, client: Client) -> None:
    clock = Clock(client=client)
    box = Sandbox(clock_follow=clock, client=client)
    kept = box.snapshot().keep()

    client.close()

    assert [request.path.split("/")[-1] for request in api.sent("DELETE")] == [box.name, clock.name]
    assert [left["spec"] for left in api.objects.values()] == [{"sandbox": box.name, "type": "filesystem"}]
    assert kept.name.startswith(box.name)
    with pytest.raises(SandglassError, match="has been closed"):
        Sandbox(client=client)


def test_ttl_is_renewed_also_after_a_failure(api: FakeApi) -> None:
    with Client(abandon_after=0.05, timeout=10) as client:
        spec = Sandbox(client=client).resource["spec"]
        with api.changed:
            api.refusals.append((500, {}))
            wanted = len(api.sent("PATCH")) + 3
            assert api.changed.wait_for(lambda: len(api.sent("PATCH")) >= wanted, 60)

    assert (spec["ttl"], spec["deleteAfterFinished"], spec["startTimeout"]) == ("0.05s", "0.05s", "10.05s")
    renewals = [request.body["metadata"]["annotations"]["sandglass.dev/renewal"] for request in api.sent("PATCH")]
    assert len(set(renewals)) == len(renewals)


def test_sandbox_that_could_not_be_kept_is_still_deleted(api: FakeApi, client: Client) -> None:
    with Sandbox(client=client) as box:
        api.refusals.append((500, {}))
        with pytest.raises(SandglassError):
            box.keep()
    assert api.objects == {}


def test_attached_sandbox_is_left_by_close(api: FakeApi, client: Client) -> None:
    box = Sandbox(client=client)
    Sandbox.attach(box.name, client=client).close()
    assert api.sent("DELETE") == []


def test_handle_never_means_a_later_sandbox_of_its_name(client: Client) -> None:
    with Sandbox(name="same", client=client) as first:
        pass
    Sandbox(name="same", client=client)
    with pytest.raises(SandglassError, match="has been deleted"):
        first.pause()


def test_pool_has_a_ttl_and_owns_its_leases(api: FakeApi, client: Client) -> None:
    Pool(size=1, client=client).acquire()

    pool, lease = api.objects.values()
    assert pool["spec"]["ttl"] == "600s"
    assert lease["metadata"]["ownerReferences"][0]["uid"] == pool["metadata"]["uid"]


def test_map_keeps_the_order_and_deletes_each_lease(api: FakeApi, client: Client) -> None:
    with Pool(size=5, client=client) as pool:
        answers = pool.map(lambda box, item: (item, box.name), iter(range(20)))
        assert len(api.objects) == 1

    assert [item for item, _ in answers] == list(range(20))
    assert len({name for _, name in answers}) == 20
    assert api.objects == {}


def test_map_raises_the_first_failure_and_deletes_the_running_leases(api: FakeApi, client: Client) -> None:
    both = threading.Barrier(2, timeout=60)
    outcomes: list[bool] = []

    def task(box: Sandbox, item: int) -> None:
        both.wait()
        if item == 1:
            raise KeyError("the cause")
        with api.changed:
            outcomes.append(api.changed.wait_for(lambda: box.name not in " ".join(api.objects), 60))
        raise OSError("a consequence")

    with Pool(size=2, client=client) as pool, pytest.raises(KeyError, match="the cause"):
        pool.map(task, range(9))
    assert outcomes == [True]


def test_forks_share_one_snapshot_which_is_then_deleted(api: FakeApi, client: Client) -> None:
    box = Sandbox(client=client)

    with box.fork(2, each=[{"clock_offset": 1}, {"clock_rate": 2}], clock_rate=0) as forks:
        specs = [fork.resource["spec"] for fork in forks]
        assert len(api.objects) == 3

    (snapshot,) = [request.body for request in api.sent("POST") if request.body["kind"] == "SandboxSnapshot"]
    assert snapshot["spec"] == {"sandbox": box.name, "type": "memory", "ttl": "600s"}
    assert [spec["from"] for spec in specs] == [{"snapshot": snapshot["metadata"]["name"]}] * 2
    assert [spec["clock"] for spec in specs] == [{"offset": "1s", "rate": "0"}, {"rate": "2"}]
    assert len(api.objects) == 1


def test_mistake_in_a_fork_costs_no_capture(api: FakeApi, client: Client) -> None:
    box = Sandbox(client=client)
    with pytest.raises(ValueError, match="1 entries for 2 forks"):
        box.fork(2, each=[{}])
    with pytest.raises(ValueError, match="at least one"):
        box.fork(0)
    with pytest.raises(TypeError, match="give a list"):
        box.fork(command="sh")
    assert len(api.sent("POST")) == 1


def test_forks_outlive_a_capture_that_cannot_be_deleted(
    api: FakeApi, client: Client, monkeypatch: pytest.MonkeyPatch
) -> None:
    box, answer = Sandbox(client=client), api.answer

    def refusing_to_delete_snapshots(request: Request) -> tuple[int, Json | str]:
        is_refused = request.method == "DELETE" and "/sandboxsnapshots/" in request.path
        return (403, {"message": "no"}) if is_refused else answer(request)

    monkeypatch.setattr(api, "answer", refusing_to_delete_snapshots)

    assert [fork.info["phase"] for fork in box.fork(2)] == ["Running", "Running"]
