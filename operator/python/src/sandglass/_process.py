"""A command with streams."""

from io import BufferedReader, RawIOBase

from typing_extensions import Self

from sandglass._guest import Guest
from sandglass._job import Job
from sandglass._pipe import Pipe


class Process:
    """Comes from `Sandbox.exec`. Leaving its `with` block kills it, if it still runs.

    `stdout` and `stderr` are binary, and hold 4 MiB each. The command waits while one is full, so read or close both.
    """

    def __init__(self, guest: Guest, words: list[bytes], timeout: float | None) -> None:
        self._pipes = stdout, stderr = Pipe(), Pipe()
        self.stdout = BufferedReader(stdout)
        self.stderr = BufferedReader(stderr)
        self._job = Job(
            guest,
            words,
            stdout.put,
            stderr.put,
            has_input=True,
            timeout=timeout,
            on_kill=self._stop_blocking,
            on_end=self._end_output,
        )
        assert self._job.stdin
        self.stdin: RawIOBase = self._job.stdin

    @property
    def returncode(self) -> int | None:
        """None while it runs."""
        return self._job.wait(0)

    def wait(self) -> int:
        """Returns the exit code."""
        return self._job.finish(None)

    def kill(self) -> None:
        """Ends the command and its descendants, with SIGTERM and two seconds later SIGKILL, and waits for that."""
        self._job.kill()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    def _stop_blocking(self) -> None:
        for pipe in self._pipes:
            pipe.stop_blocking()

    def _end_output(self, failure: BaseException | None) -> None:
        for pipe in self._pipes:
            pipe.end(failure)
