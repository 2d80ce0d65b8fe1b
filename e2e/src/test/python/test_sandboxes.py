import json
import subprocess
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta, timezone

import pytest
from namespace import eventually, kubectl, names

from sandglass import Client, Clock, Sandbox, SandboxOptions, SandglassError

pytestmark = pytest.mark.usefixtures("_nothing_left")

START = datetime(2025, 3, 1, tzinfo=timezone.utc)
# Only its memory has the secret.
KEEPER = """
secret=$(cat /proc/sys/kernel/random/uuid)
while sleep 0.1; do
  if [ -e /ask ]; then echo $secret >/ask && mv /ask /answer; fi
done
"""


def date(box: Sandbox) -> datetime:
    return datetime.fromtimestamp(int(box.run(["date", "+%s"]).stdout), timezone.utc)


def secret(box: Sandbox) -> str:
    return box.run(": >/ask; until [ -e /answer ]; do sleep 0.1; done; cat /answer; rm /answer", check=True).stdout


@pytest.mark.sandbox(clock_start=START, clock_rate=0)
def test_clock_is_advanced_set_and_sped_up(sandbox: Sandbox) -> None:
    kubectl("patch", "sbx", sandbox.name, "--type=merge", '--patch={"spec": {"clock": {"advance": "P1D"}}}')
    with ThreadPoolExecutor(3) as threads:
        list(threads.map(lambda _: sandbox.clock.advance(timedelta(days=1), step="6h"), range(3)))
    assert date(sandbox) == sandbox.clock.now() == START + timedelta(days=4)

    sandbox.clock.advance_to("2026-01-01T00:00:00Z")
    assert date(sandbox) == datetime(2026, 1, 1, tzinfo=timezone.utc)

    sandbox.clock.set(START)
    with pytest.raises(SandglassError, match="taken back") as failure:
        sandbox.clock.set(offset="-100y")
    assert failure.value.reason == "InvalidClock"
    sandbox.clock.advance(90)
    assert date(sandbox) == START + timedelta(seconds=90)

    sandbox.clock.rate(60)
    assert sandbox.info["clock"] == {
        "start": "2025-03-01T00:00:00Z",
        "pause": "freeze",
        "rate": 60.0,
        "advanced_seconds": 90.0,
    }


def test_followers_move_with_their_clock() -> None:
    with Clock(start=START, rate=0) as clock, Sandbox(clock_follow=clock) as follower:
        clock.advance(timedelta(days=2), step=timedelta(days=1))
        assert date(follower) == clock.now() == follower.clock.now() == START + timedelta(days=2)
        clock.set("2030-01-01T00:00:00Z")
        assert date(follower).year == 2030
        with pytest.raises(SandglassError, match=f"change the Clock {clock.name}"):
            follower.clock.advance(1)


def test_forks_have_the_memory_on_dates_of_their_own_and_survive_a_stop() -> None:
    dates: list[SandboxOptions] = [{"clock_start": f"{year}-06-01T00:00:00Z"} for year in (2010, 2040)]
    with Sandbox(command=["sh", "-c", KEEPER]) as source:
        known = secret(source)
        assert uuid.UUID(known.strip())
        with source.fork(2, each=dates, clock_pause="continue") as forks:
            assert [(secret(fork), date(fork).year) for fork in forks] == [(known, 2010), (known, 2040)]
            eventually(lambda: not names("sandboxsnapshots"))

            forks[0].stop("memory")
            with pytest.raises(SandglassError, match="is stopped; start it") as failure:
                forks[0].run("true")
            assert failure.value.reason == "Stopped"
            forks[0].start()
            assert secret(forks[0]) == known

        with pytest.raises(SandglassError) as failure:
            source.fork(2, each=[{}, {"clock_offset": "-100y"}])
        assert failure.value.reason == "InvalidClock"
        eventually(lambda: names("sbx,sandboxsnapshots") == [f"sandbox.sandglass.dev/{source.name}"])


def test_only_what_is_kept_outlives_its_program() -> None:
    program = """
from sandglass import Sandbox
with Sandbox(name="kept", env={"A": "$(HOME) $$"}, resources={"limits": {"memory": "200Mi"}}) as box:
    box.keep().snapshot(name="saved").keep()
    box.snapshot()
"""
    subprocess.run([sys.executable, "-c", program], check=True)

    with Sandbox.attach("kept") as kept:
        assert kept.run('printf %s "$A"').stdout == "$(HOME) $$"
    assert not {"ttl", "deleteAfterFinished", "startTimeout"} & kept.resource["spec"].keys()
    assert kept.keep(timedelta(hours=1)).resource["spec"]["ttl"] == "3600s"
    pod = json.loads(kubectl("get", "pod", "kept", "--output=json"))
    assert pod["spec"]["containers"][0]["resources"]["limits"] == {"memory": "200Mi"}
    eventually(lambda: names("sandboxsnapshots") == ["sandboxsnapshot.sandglass.dev/saved"])
    kubectl("delete", "sandboxsnapshot", "saved", "--wait=false")

    with kept.exec("echo started; sleep 1000") as process:
        process.stdout.readline()
        kept.delete()
        with pytest.raises(SandglassError, match="sandbox kept has been deleted"):
            process.wait()


def test_errors_carry_the_reason() -> None:
    mistakes: list[tuple[SandboxOptions, str, str]] = [
        ({"clock_start": "2025-03-01 09:00"}, "Invalid", "time zone"),
        ({"clock_offset": "-100y"}, "InvalidClock", "1970"),
        ({"clock_follow": "missing"}, "NotFound", "missing"),
    ]
    for options, reason, words in mistakes:
        with pytest.raises(SandglassError, match=words) as failure:
            Sandbox(**options)
        assert failure.value.reason == reason


@pytest.mark.slow
def test_failed_sandbox_tells_why_and_keeps_its_logs() -> None:
    greedy = ["sh", "-c", "until [ -e /grow ]; do sleep 0.1; done; exec dd if=/dev/zero of=/dev/null bs=400M"]
    with Sandbox(command=greedy, resources={"limits": {"memory": "64Mi"}}) as box:
        with pytest.raises(SandglassError, match="out of memory") as failure:
            box.run("touch /grow; sleep 1000")
        assert failure.value.reason == "OutOfMemory"
    with Sandbox(command=["echo", "last words"]) as box:
        eventually(lambda: box.info["phase"] == "Completed")
        assert box.logs() == "last words\n"


@pytest.mark.slow
def test_refused_pause_is_taken_back() -> None:
    probe = {"tcpSocket": {"port": 80}, "periodSeconds": 3600, "initialDelaySeconds": 3600}
    containers: list[dict[str, object]] = [
        {"name": name, "image": "busybox:stable", "stdin": True, "env": [{"name": "A", "value": name}]}
        for name in ("first", "second")
    ]
    containers[0]["livenessProbe"] = probe
    pod = {"spec": {"containers": containers, "terminationGracePeriodSeconds": 0}}
    with Sandbox(spec={"podTemplate": pod}) as box:
        for _ in range(2):
            with pytest.raises(SandglassError, match="taken back") as failure:
                box.pause()
            assert failure.value.reason == "PauseRefused"
        assert [box.run("echo $A", container=name).stdout for name in (None, "second")] == ["first\n", "second\n"]


@pytest.mark.slow
def test_missing_image_ends_the_wait_early() -> None:
    pod = {"spec": {"containers": [{"name": "main", "image": "localhost/missing:1", "imagePullPolicy": "Never"}]}}
    with Client(timeout=3600) as client, pytest.raises(SandglassError) as failure:
        Sandbox(spec={"podTemplate": pod}, client=client)
    assert failure.value.reason == "ImagePullFailed"
