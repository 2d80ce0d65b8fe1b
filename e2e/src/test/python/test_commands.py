import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from namespace import eventually

from sandglass import CommandError, CommandTimeoutError, Result, Sandbox, SandglassError

AWKWARD = ["", "-n", "two  spaces", 'it\'s "so"', "$(id) `id` $HOME *", "a\\n\\0101%s+&=#", "ends\n\n", "grüße ☃"]
NOT_UTF8 = os.fsdecode(b"caf\xe9 \xff\xfe7\n")
PRINT_EACH = ["sh", "-c", 'printf "%s\\0" "$@"', "sh"]


def sleeps(box: Sandbox, seconds: int) -> int:
    return box.run(["ps", "-o", "args"]).stdout.splitlines().count(f"sleep {seconds}")


def test_result_has_both_outputs_and_the_exit_code(box: Sandbox) -> None:
    assert box.run("cat; echo err >&2; exit 3", input="out") == Result(3, b"out", b"err\n")
    assert box.run("cat; exit 128") == Result(128, b"", b"")
    with pytest.raises(CommandError, match="code 4: broken") as failure:
        box.run("echo broken >&2; exit 4", check=True)
    assert failure.value.result.returncode == 4


@pytest.mark.parametrize("words", [AWKWARD, [*AWKWARD, NOT_UTF8]])
def test_any_text_survives_as_an_argument(box: Sandbox, words: list[str]) -> None:
    assert box.run([*PRINT_EACH, *words], check=True).stdout.split("\0")[:-1] == words


@pytest.mark.parametrize("text", ["".join(AWKWARD), NOT_UTF8])
def test_any_text_survives_as_a_folder_a_variable_and_output(box: Sandbox, text: str) -> None:
    box.files.write_text(f"/tmp/{text}/{text}", text)

    result = box.run('printf %s "$A"; cat ./"$A" >&2', cwd=f"/tmp/{text}", env={"A": text}, check=True)

    assert (result.stdout, result.stderr) == (text, text)
    assert result.stdout_bytes == os.fsencode(text)


def test_what_is_missing_is_named(box: Sandbox) -> None:
    with pytest.raises(SandglassError, match='no program "nothing"') as failure:
        box.run(["nothing"], input="unread")
    assert failure.value.reason == "NoSuchProgram"
    with pytest.raises(SandglassError, match="choose from main"):
        box.run("true", container="other")
    result = box.run("echo ran", cwd="/nowhere")
    assert (result.returncode, result.stdout) == (125, "")
    assert "/nowhere" in result.stderr


def test_timeout_kills_the_command_and_its_children(box: Sandbox) -> None:
    with pytest.raises(CommandTimeoutError, match="has been killed"):
        box.run("trap '' TERM; sleep 1001 & sleep 1001; true", timeout=1)
    assert sleeps(box, 1001) == 0


@pytest.mark.parametrize("timeout", [0.001, 1])
def test_timeout_kills_a_command_whose_input_is_backed_up(box: Sandbox, timeout: float) -> None:
    with pytest.raises(CommandTimeoutError, match="has been killed"):
        box.run(["sleep", "1002"], input=bytes(64 << 20), timeout=timeout)
    assert sleeps(box, 1002) == 0


def test_unread_input_is_dropped(box: Sandbox) -> None:
    assert box.run("head -c 2; exit 5", input=b"ab" * (32 << 20)) == Result(5, b"ab", b"")


def test_input_and_output_flow_at_once(box: Sandbox) -> None:
    data = os.urandom(12 << 20)
    assert box.run(["cat"], input=data).stdout_bytes == data


def test_endless_output_is_refused(box: Sandbox) -> None:
    with pytest.raises(SandglassError, match="more than 16 MiB") as failure:
        box.run(["cat", "/dev/zero"])
    assert failure.value.reason == "OutputTooLarge"


def test_threads_share_a_sandbox(box: Sandbox) -> None:
    with ThreadPoolExecutor(6) as threads:
        echoes = list(threads.map(lambda number: box.run(["cat"], input=str(number)).stdout, range(6)))
    assert echoes == list("012345")


def test_process_answers_line_by_line(box: Sandbox) -> None:
    with box.exec("while read -r line; do echo got $line; done; echo done >&2; exit 6") as process:
        for line in (b"one\n", b"two\n"):
            process.stdin.write(line)
            assert process.stdout.readline() == b"got " + line
        assert process.returncode is None
        process.stdin.close()
        assert (process.wait(), process.stdout.read(), process.stderr.read()) == (6, b"", b"done\n")
        assert process.returncode == 6


def test_leaving_a_process_kills_it_even_with_its_output_backed_up(box: Sandbox) -> None:
    with box.exec("sleep 1003 & cat /dev/zero") as process:
        eventually(lambda: sleeps(box, 1003) == 1)
    assert sleeps(box, 1003) == 0
    assert process.returncode in (128 + signal.SIGTERM, 128 + signal.SIGKILL)


def test_reader_learns_of_a_timeout(box: Sandbox) -> None:
    with box.exec(["sleep", "1004"], timeout=0.2) as process, pytest.raises(CommandTimeoutError):
        process.stdout.read()


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_command_ends_with_its_caller(box: Sandbox, ending: signal.Signals) -> None:
    program = (
        "import sandglass, signal, sys; signal.signal(signal.SIGINT, signal.default_int_handler); "
        "sandglass.Sandbox.attach(sys.argv[1]).run(['sleep', '1005'])"
    )
    with subprocess.Popen([sys.executable, "-c", program, box.name]) as caller:
        try:
            eventually(lambda: sleeps(box, 1005) == 1)
        finally:
            caller.send_signal(ending)
    eventually(lambda: sleeps(box, 1005) == 0)


@pytest.mark.slow
def test_silent_command_outlasts_several_keep_alives(box: Sandbox) -> None:
    with box.exec("sleep 12; cat") as process:
        assert box.run("sleep 12; cat; echo awake").stdout == "awake\n"
        process.stdin.write(b"only this")
        process.stdin.close()
        assert process.stdout.read() == b"only this"


@pytest.mark.slow
def test_timeout_has_the_output_so_far(box: Sandbox) -> None:
    with pytest.raises(CommandTimeoutError) as failure:
        box.run("echo out; echo err >&2; sleep 1006", timeout=20)
    assert (failure.value.stdout, failure.value.stderr) == ("out\n", "err\n")
