from collections.abc import Iterable, Iterator
from typing import cast

import pytest

from sandglass import SandglassError
from sandglass._cluster import Cluster
from sandglass._resource import SANDBOX, Resource
from sandglass._waiter import Waiter


def state(reason: str, holds: str = "Reconciling", observed: int = 2, advanced: int = 0) -> Resource:
    ready = {"type": "Ready", "status": str(holds == "Ready"), "reason": reason, "message": "Its words"}
    status = {
        "observedGeneration": observed,
        "conditions": [ready, {"type": holds, "status": "True"}],
        "clock": {"advancedSeconds": advanced},
    }
    return Resource(SANDBOX, {"metadata": {"name": "a", "generation": 2}, "status": status})


class Script:
    """A cluster that shows the next state every 20 seconds."""

    def __init__(self, states: Iterable[Resource | SandglassError]) -> None:
        self._states = iter(states)
        self.now = 0

    def watch(self, *_: object) -> Iterator[Resource]:
        for later in self._states:
            self.now += 20
            if isinstance(later, SandglassError):
                raise later
            yield later
        pytest.fail("the wait has gone on after the last state")


def wait(first: Resource, *later: Resource | SandglassError) -> Resource:
    script = Script(later)
    return Waiter(cast(Cluster, script), 100, lambda: script.now).until_ready(first)


READY = state("Running", "Ready")


@pytest.mark.parametrize(
    "before",
    [
        [state("Paused", "Ready", observed=1), state("InvalidClock", "Stalled", observed=1)],
        [state("ImagePullFailed")] * 2,
        [state("Advancing", advanced=seconds) for seconds in range(20)],
    ],
    ids=["earlier spec", "short failure", "long advance"],
)
def test_wait_goes_on(before: list[Resource]) -> None:
    assert wait(before[0], *before[1:], READY) is READY


@pytest.mark.parametrize(
    ("before", "reason"),
    [
        ([state("PodSecurity", "Stalled")], "PodSecurity"),
        ([state("ImagePullFailed")] * 3, "ImagePullFailed"),
        ([state("Advancing")] * 6, "Timeout"),
    ],
)
def test_wait_ends_with_the_resources_words(before: list[Resource], reason: str) -> None:
    with pytest.raises(SandglassError, match=rf"sandbox a.*Its words \({before[0].reason}\)") as failure:
        wait(before[0], *before[1:], READY)
    assert failure.value.reason == reason


def test_wait_outlasts_an_outage_but_not_a_refusal() -> None:
    assert wait(state("Starting"), SandglassError("Unreachable", "down"), READY) is READY
    with pytest.raises(SandglassError, match="cannot watch"):
        wait(state("Starting"), SandglassError("Forbidden", "cannot watch"), READY)
