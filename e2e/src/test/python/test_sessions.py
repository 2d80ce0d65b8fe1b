from concurrent.futures import ThreadPoolExecutor

import pytest
from namespace import PATIENCE, eventually, kubectl

from sandglass import Client, CommandTimeoutError, Result, Sandbox, SandglassError
from sandglass._connection import Connection, Query


@pytest.fixture
def execs(box: Sandbox, monkeypatch: pytest.MonkeyPatch) -> list[str | bytes]:
    """The first word of each exec, which is what the API server gets to see."""
    # Until then, each command has an exec of its own.
    kubectl("wait", f"sbx/{box.name}", "--for=condition=Ready", f"--timeout={PATIENCE}s")
    seen: list[str | bytes] = []
    connect = Connection.websocket

    def noting(self: Connection, path: str, query: Query, protocol: str) -> object:
        seen.append(next(value for key, value in query if key == "command"))
        return connect(self, path, query, protocol)

    monkeypatch.setattr(Connection, "websocket", noting)
    return seen


def echo(box: Sandbox, number: int) -> None:
    word = f'"☃\\ $HOME\n{number}'
    result = box.run(["sh", "-c", 'printf %s "$0"; printf $1 >&2; exit $1', word, str(number)])
    assert result == Result(number, word.encode(), b"%d" % number)


def test_commands_after_the_first_share_one_exec(box: Sandbox, execs: list[str | bytes]) -> None:
    with Client() as client:
        own = Sandbox.attach(box.name, client=client)
        for number in range(20):
            echo(own, number)
        with pytest.raises(SandglassError, match='has no program "no-such-program"'):
            own.run(["no-such-program"])
        assert own.run("head -c 3000000 /dev/zero").stdout_bytes == bytes(3_000_000)
    assert execs == [b"sandglass:tethered", b"sandglass:session"]


def test_sessions_can_be_turned_off(box: Sandbox, execs: list[str | bytes]) -> None:
    with Client(sessions=False) as client:
        for number in range(3):
            echo(Sandbox.attach(box.name, client=client), number)
    assert execs == [b"sandglass:tethered"] * 3


def test_node_that_knows_no_sessions_is_asked_once(
    box: Sandbox, execs: list[str | bytes], monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setattr("sandglass._guest.WORD", b"sandglass:unknown")
    monkeypatch.setattr("sandglass._sessions._LONGEST_IDLE_SECONDS", 3600)
    with Client() as client:
        for number in range(3):
            echo(Sandbox.attach(box.name, client=client), number)
    assert execs == [b"sandglass:tethered", b"sandglass:unknown", b"sandglass:tethered", b"sandglass:tethered"]


def test_threads_get_their_own_results(box: Sandbox) -> None:
    with ThreadPoolExecutor(3) as threads:
        assert len(list(threads.map(lambda number: echo(box, number), range(15)))) == 15


def test_timeout_kills_the_command_and_the_next_one_runs(box: Sandbox) -> None:
    echo(box, 0)
    with pytest.raises(CommandTimeoutError, match="has been killed"):
        box.run("sleep 7202 & sleep 7202", timeout=1)
    eventually(lambda: "7202" not in box.run(["ps", "-o", "args"]).stdout)


def test_open_session_stops_no_pause_or_snapshot_and_follows_a_new_pod(box: Sandbox) -> None:
    echo(box, 0)
    box.run("echo kept > /note", check=True)
    box.pause()
    with pytest.raises(SandglassError, match="aused"):
        box.run(["true"])
    box.resume()
    echo(box, 1)
    box.snapshot("filesystem").close()
    echo(box, 2)
    box.snapshot("memory").close()
    echo(box, 3)
    box.stop()
    box.start()
    for _ in range(3):
        assert box.run(["cat", "/note"]).stdout == "kept\n"
