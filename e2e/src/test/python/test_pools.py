import json
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest
from namespace import PATIENCE, eventually, kubectl, leftovers, names

from sandglass import Pool, Sandbox

pytestmark = pytest.mark.usefixtures("_nothing_left")


@contextmanager
def running_batch(threads: int, abandon_after: int, *more: str) -> Iterator[subprocess.Popen[bytes]]:
    command = [sys.executable, str(Path(__file__).with_name("batch.py")), str(threads), str(abandon_after), *more]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as batch:
        try:
            assert batch.stdout
            assert [batch.stdout.readline() for _ in range(threads)] == [b"running\n"] * threads
            eventually(lambda: len(names("sbx")) == threads + 2)
            yield batch
        finally:
            batch.kill()


@pytest.mark.parametrize(("tasks", "threads"), [(4, 2), pytest.param(200, 20, marks=pytest.mark.slow)])
def test_each_task_gets_a_clean_sandbox(tasks: int, threads: int) -> None:
    all_threads = threading.Barrier(threads, timeout=PATIENCE)

    def task(box: Sandbox, number: int) -> list[str]:
        if number < threads:
            all_threads.wait()
        return box.run(f"echo {number} >>/marks; cat /marks; date -u +%Y; hostname", check=True).stdout.split()

    with Pool(size=threads, warm=2, clock_start="2010-06-01T00:00:00Z") as pool:
        answers = pool.map(task, range(tasks))
        eventually(lambda: not names("sbx"))

    assert [answer[:-1] for answer in answers] == [[str(number), "2010"] for number in range(tasks)]
    assert len({answer[-1] for answer in answers}) == tasks


@pytest.mark.slow
def test_first_failure_ends_the_other_tasks() -> None:
    started: list[int] = []
    is_sleeping = threading.Event()

    def task(box: Sandbox, number: int) -> None:
        started.append(number)
        if number == 1:
            is_sleeping.wait()
            raise KeyError("the cause")
        with box.exec("echo running; sleep 100000") as process:
            process.stdout.readline()
            is_sleeping.set()
            process.wait()

    with Pool(size=2, warm=0) as pool, pytest.raises(KeyError, match="the cause"):
        pool.map(task, range(50))
    assert sorted(started) == [0, 1]


def test_kept_pool_serves_a_lease_on_another_date() -> None:
    with Pool(size=1, warm=0, name="kept", clock_offset=-60) as pool:
        pool.keep()

    with Pool.attach("kept") as attached, attached.acquire(clock_start="2033-06-01T00:00:00Z") as box:
        assert box.run("date -u +%Y").stdout == "2033\n"
    attached.delete()


@pytest.mark.parametrize("threads", [1, pytest.param(20, marks=pytest.mark.slow)])
def test_ctrl_c_leaves_nothing(threads: int) -> None:
    with running_batch(threads, 3600, "snapshot") as batch:
        batch.send_signal(signal.SIGINT)
        assert batch.wait(PATIENCE) == -signal.SIGINT


def test_all_that_a_killed_program_leaves_expires() -> None:
    with running_batch(1, abandon_after=3600) as batch:
        batch.kill()

    # A ttl that the gate could wait for would run out on a crowded machine while the program lives.
    for resource in json.loads(kubectl("get", "sandglass", "--output=json"))["items"]:
        if "ownerReferences" not in resource["metadata"]:
            shorter = {field: "1s" for field in ("ttl", "deleteAfterFinished") if resource["spec"].get(field)}
            assert "ttl" in shorter
            name = f"{resource['kind']}.sandglass.dev/{resource['metadata']['name']}"
            kubectl("patch", name, "--type=merge", "--patch", json.dumps({"spec": shorter}))


@pytest.mark.slow
def test_resources_last_while_their_program_lives_and_not_after_kill_9() -> None:
    abandon_after = 60
    with running_batch(20, abandon_after, "snapshot") as batch:
        before = leftovers()
        time.sleep(1.5 * abandon_after)
        assert leftovers() == before
        assert batch.poll() is None
        batch.kill()
