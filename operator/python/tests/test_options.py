from datetime import date, datetime, timedelta, timezone
from typing import Any

import pytest
from fake_api import FakeApi

from sandglass import Client, Pool, Sandbox
from sandglass._options import to_spec

CLAIM = {
    "metadata": {"name": "workspace"},
    "mountPath": "/workspace",
    "spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}},
}
DNS = {"port": 53, "name": "dns", "targetPort": 5353, "protocol": "UDP"}


@pytest.mark.parametrize(
    ("options", "clock"),
    [
        ({"clock_offset": timedelta(days=-30)}, {"offset": "-2592000s"}),
        ({"clock_offset": timedelta(days=36500, microseconds=1)}, {"offset": "3153600000.000001s"}),
        ({"clock_offset": -0.25, "clock_pause": "continue"}, {"offset": "-0.25s", "pause": "continue"}),
        ({"clock_offset": 0, "clock_rate": 0}, {"offset": "0s", "rate": "0"}),
        ({"clock_offset": "-30 days", "clock_start": None}, {"offset": "-30 days"}),
        (
            {"clock_start": datetime(2025, 3, 1, 2, tzinfo=timezone(timedelta(hours=2)))},
            {"start": "2025-03-01T00:00:00Z"},
        ),
        (
            {"clock_start": "2025-03-01 09:00", "clock_time_zone": "CET"},
            {"start": "2025-03-01 09:00", "timeZone": "CET"},
        ),
        ({"clock_rate": 1e-6, "spec": {"clock": {"step": "1m"}}}, {"rate": "0.000001", "step": "1m"}),
    ],
)
def test_clock_options_take_the_apis_formats(options: dict[str, Any], clock: dict[str, str]) -> None:
    assert to_spec(options) == {"image": "busybox:stable", "clock": clock}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"clock_start": datetime.fromisoformat("2025-03-01")}, "has no time zone; add one"),
        ({"clock_start": date(2025, 3, 1)}, "give a datetime"),
        ({"clock_offset": True}, "give a timedelta"),
        ({"clock_offset": float("nan")}, "finite"),
        ({"clock_rate": "fast"}, "give a number"),
        ({"clock_ofset": 1}, "no option clock_ofset; choose from .*clock_offset"),
        ({"command": "sleep 9"}, "give a list"),
        ({"env": {"A": 1}}, "give a string"),
        ({"resources": {"memory": "1Gi"}}, "limits"),
        ({"network": None}, 'write "None"'),
        ({"spec": {"ttl": "1h"}}, "use keep"),
    ],
)
def test_mistake_is_refused_before_any_request(
    api: FakeApi, client: Client, options: dict[str, Any], words: str
) -> None:
    with pytest.raises((TypeError, ValueError), match=words):
        Sandbox(client=client, **options)
    assert api.requests == []


def test_sandbox_passes_on_ports_network_and_volumes(client: Client) -> None:
    box = Sandbox("web", ports=[80, DNS], network="Internet", volume_claim_templates=[CLAIM], client=client)

    spec = box.resource["spec"]
    assert spec["ports"] == [{"port": 80}, DNS]
    assert (spec["image"], spec["network"], spec["volumeClaimTemplates"]) == ("web", "Internet", [CLAIM])


def test_pool_sets_nothing_but_an_image_and_a_ttl_unasked(client: Client) -> None:
    pool = Pool(size=3, ports=[80], network="None", resources={"requests": {"cpu": 0.5}}, client=client)

    assert pool.resource["spec"] == {
        "size": 3,
        "ttl": "600s",
        "image": "busybox:stable",
        "ports": [{"port": 80}],
        "network": "None",
        "resources": {"requests": {"cpu": "0.5"}},
    }


def test_kubernetes_expands_nothing_in_a_command_or_a_variable() -> None:
    spec = to_spec({"command": ["echo", "$(A) $$ $B"], "env": {"A": "$(B)"}})
    assert (spec["command"], spec["env"]) == (["echo", "$$(A) $$$ $B"], [{"name": "A", "value": "$$(B)"}])


def test_other_source_gets_no_default_image() -> None:
    assert to_spec({}, snapshot="saved") == {"from": {"snapshot": "saved"}}
    assert to_spec({"spec": {"podTemplate": {}}}) == {"podTemplate": {}}
