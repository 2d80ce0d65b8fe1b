"""An exec over which the node runs one command after another. command_session.c is the other side."""

import json
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from sandglass._exec_socket import STATUS, STDERR, STDOUT, ExecSocket, GivenUpError
from sandglass._frames import Frames, Sink
from sandglass._tether import END_SECONDS, KILLED, NotStartedError

WORD = b"sandglass:session"

# A request fits in one message, so that no keep-alive gets into it.
_REQUEST_MAX = 32_000
_NOT_STARTED = 256
_PATIENCE_SECONDS = 5
# The cluster checks a user's rights only when a connection opens.
_LONGEST_USE_SECONDS = 300
# An answer to an older question says too little about the connection.
_OLDEST_QUESTION_SECONDS = 1


def fits(words: list[bytes]) -> bool:
    return sum(len(word) + 1 for word in words) <= _REQUEST_MAX


class Session:
    def __init__(self, socket: ExecSocket) -> None:
        self.socket = socket
        self._opened = time.monotonic()
        self._asked_at: float | None = None

    def ask(self) -> None:
        """Sends the question of `is_usable` or `last_failure`, unless it is on its way."""
        if self._asked_at is None:
            self.socket.write_stdin(memoryview(b"?"))
            self._asked_at = time.monotonic()

    def is_usable(self) -> bool:
        """Asked before each command, since one that is sent over a dead connection cannot be sent again."""
        with suppress(ConnectionError):
            if time.monotonic() - self._opened < _LONGEST_USE_SECONDS:
                if self._asked_at is not None and time.monotonic() - self._asked_at > _OLDEST_QUESTION_SECONDS:
                    self.last_failure()
                self.last_failure()
                return True
        return False

    def last_failure(self) -> str:
        """Why the last command has not started."""
        log = bytearray()
        frames = Frames(log.extend)
        with self.socket.within(_PATIENCE_SECONDS):
            self.ask()
            self._asked_at = None
            while frames.exit_code is None:
                channel, data = self.socket.receive()
                if channel == STDOUT:
                    frames.accept(data)
                elif data:
                    raise ConnectionError("the session has ended")
        try:
            return str(json.loads(log.splitlines()[-1])["msg"])
        except (IndexError, KeyError, ValueError):
            return "the node has not said why"


class SessionCommand:
    """Behaves as a TetheredCommand without input. To cut it is to end its session."""

    def __init__(self, session: Session, words: list[bytes], give_back: Callable[[bool], None]) -> None:
        """`give_back` is told whether the session can take another command."""
        self._session = session
        self._words = b"".join(word + b"\0" for word in words)
        self._give_back = give_back
        self._lock = threading.Lock()
        self._is_cut = False
        self.has_exited = False
        self.socket = session.socket

    def relay(self, stdout: Sink, stderr: Sink) -> int:
        """Passes on all output, and returns the exit code. Raises ConnectionError if the output was cut short."""
        channels = {STDOUT: Frames(stdout), STDERR: Frames(stderr)}
        is_sound = False
        try:
            self.socket.write_stdin(memoryview(b"!" + len(self._words).to_bytes(4, "big") + self._words))
            while (code := channels[STDOUT].exit_code) is None or channels[STDERR].exit_code is None:
                channel, data = self.socket.receive()
                if channel in channels:
                    channels[channel].accept(data)
                elif channel == STATUS and data:
                    raise ConnectionError("on its way to the node")
            with self._lock:
                self.has_exited = True
            failure = self._session.last_failure() if code == _NOT_STARTED else None
            is_sound = not self._is_cut
            if failure is not None:
                raise NotStartedError(failure)
            return code
        except ConnectionError as error:
            if self._is_cut and not isinstance(error, GivenUpError):
                return KILLED
            raise
        finally:
            self._give_back(is_sound)

    def cut(self) -> None:
        """Has the node end the command and its descendants, if they still run."""
        with self._lock:
            # After the exit, the session may be another command's.
            if self._is_cut or self.has_exited:
                return
            self._is_cut = True
        self.socket.give_up_after(END_SECONDS)
        self.socket.close_stdin()
