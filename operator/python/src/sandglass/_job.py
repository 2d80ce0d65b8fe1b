"""A command while it runs. A thread passes on its output, so that a timeout or Ctrl-C can always end it."""

import threading
from collections.abc import Callable
from contextlib import suppress
from io import RawIOBase
from typing import TYPE_CHECKING

from sandglass._errors import CommandTimeoutError
from sandglass._exec_socket import ExecSocket
from sandglass._frames import Sink
from sandglass._guest import Guest
from sandglass._tether import NotStartedError

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer


class Stdin(RawIOBase):
    """Each write sends all its bytes, or raises BrokenPipeError once the command has ended."""

    def __init__(self, socket: ExecSocket) -> None:
        self._socket = socket

    def writable(self) -> bool:
        return True

    def write(self, data: "ReadableBuffer", /) -> int:
        if self.closed:
            raise ValueError("the command's stdin has been closed")
        view = memoryview(data).cast("B")
        self._socket.write_stdin(view)
        return len(view)

    def close(self) -> None:
        if not self.closed:
            super().close()
            self._socket.close_stdin()


Feed = Callable[[Stdin], object]


class Job:
    def __init__(
        self,
        guest: Guest,
        words: list[bytes],
        stdout: Sink,
        stderr: Sink,
        *,
        has_input: bool,
        timeout: float | None,
        on_kill: Callable[[], object] = lambda: None,
        on_end: Callable[[BaseException | None], object] = lambda _: None,
    ) -> None:
        """`on_kill` must free a sink that blocks. `on_end` gets the failure, if there is one."""
        self._guest = guest
        self._words = words
        self._on_kill = on_kill
        self._on_end = on_end
        self._is_killed = False
        self._outlasted: float | None = None
        self._failure: BaseException | None = None
        self._ended = threading.Event()
        self.returncode: int | None = None
        self._command = guest.start(words, has_input)
        self.stdin = Stdin(self._command.socket) if has_input else None
        _in_background(lambda: self._relay(self._guarded(stdout), self._guarded(stderr)))
        if timeout is not None:
            _in_background(lambda: self._kill_after(timeout))

    def wait(self, seconds: float | None = None) -> int | None:
        """The exit code, or None if the command still runs after that long."""
        if not self._ended.wait(seconds):
            return None
        if self._failure:
            raise self._failure
        return self.returncode

    def kill(self) -> None:
        """Returns once the command has ended, or the node has been given up on."""
        self._cut()
        self._ended.wait()

    def finish(self, feed: Feed | None) -> int:
        """Sends the input, and returns the exit code. However this ends, the command ends too."""
        try:
            if feed and (stdin := self.stdin):
                _in_background(lambda: self._feed(feed, stdin))
            code = self.wait()
        except BaseException:
            self.kill()
            raise
        assert code is not None
        return code

    def _feed(self, feed: Feed, stdin: Stdin) -> None:
        try:
            # A command may end before it has read all its input. Its exit code says how.
            with suppress(BrokenPipeError):
                feed(stdin)
        except Exception as failure:
            # Stdin stays open, or a part of the input would look like the whole.
            self._fail(failure)
        else:
            stdin.close()

    def _guarded(self, sink: Sink) -> Sink:
        def write(data: bytes) -> None:
            try:
                if not self._failure:
                    sink(data)
            except Exception as failure:
                self._fail(failure)

        return write

    def _fail(self, failure: BaseException) -> None:
        self._failure = self._failure or failure
        self._cut()

    def _cut(self) -> None:
        if not self._ended.is_set():
            self._is_killed = True
            self._on_kill()
            self._command.cut()

    def _kill_after(self, timeout: float) -> None:
        if not self._ended.wait(timeout) and not self._command.has_exited and not self._is_killed:
            self._outlasted = timeout
            self._cut()

    def _relay(self, stdout: Sink, stderr: Sink) -> None:
        try:
            self.returncode = self._exit_code(stdout, stderr)
        except Exception as failure:
            self._failure = self._failure or failure
        finally:
            self._ended.set()
            self._on_end(self._failure)

    def _exit_code(self, stdout: Sink, stderr: Sink) -> int:
        try:
            code = self._command.relay(stdout, stderr)
        except (NotStartedError, ConnectionError) as failure:
            self._require_in_time("may still be running")
            raise self._guest.explain(self._words, failure) from None
        self._require_in_time("has been killed")
        if not self._is_killed:
            self._guest.check_exit(code)
        return code

    def _require_in_time(self, fate: str) -> None:
        if self._outlasted is not None:
            raise CommandTimeoutError(
                f"the command in {self._guest.sandbox} did not end within {self._outlasted:g} s, and {fate}; "
                "give it a longer timeout if it needs one"
            )


def _in_background(work: Callable[[], None]) -> None:
    threading.Thread(target=work, name="sandglass-command", daemon=True).start()
