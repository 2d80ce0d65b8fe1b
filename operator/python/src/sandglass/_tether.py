"""A command that the node ends when its caller goes away.

The tether is a stdin that is open for as long as the command is wanted: its own, or that of a second exec if it needs
its own for input. A word in front of the command asks for that. command_tether.c is the other side.
"""

import json
import threading
import uuid
from collections.abc import Callable
from contextlib import ExitStack, suppress

from sandglass._exec_socket import STATUS, STDERR, STDOUT, ExecSocket, GivenUpError
from sandglass._frames import Frames, Sink
from sandglass._resource import Json

TETHERED = "sandglass:tethered"

# The node sends SIGKILL two seconds after SIGTERM.
END_SECONDS = 30
KILLED = 137


class NotStartedError(Exception):
    """Has the runtime's message."""


class TetheredCommand:
    def __init__(self, connect: Callable[[list[bytes], bool], ExecSocket], words: list[bytes], has_input: bool) -> None:
        """`connect` takes a command, and whether its stdin is the tether."""
        self._is_cut = False
        self.has_exited = False
        if not has_input:
            self.socket = self._tether = connect([TETHERED.encode(), *words], True)
            return
        token = uuid.uuid4().hex
        self._tether = connect([f"sandglass:tether:{token}".encode()], True)
        with ExitStack() as on_failure:
            on_failure.callback(self._tether.close)
            self.socket = connect([f"{TETHERED}:{token}".encode(), *words], False)
            on_failure.callback(self.socket.close)
            self._await_meeting()
            on_failure.pop_all()

    def relay(self, stdout: Sink, stderr: Sink) -> int:
        """Passes on all output, and returns the exit code. Raises ConnectionError if the output was cut short."""
        channels = {STDOUT: Frames(stdout), STDERR: Frames(stderr)}
        try:
            while (code := channels[STDOUT].exit_code) is None or channels[STDERR].exit_code is None:
                channel, data = self.socket.receive()
                if channel in channels:
                    channels[channel].accept(data)
                elif channel == STATUS and data:
                    return self._early_exit_code(json.loads(data))
            self.has_exited = True
            return code
        except ConnectionError as error:
            # An exec that ends with input on its way resets the connection, which can lose the status.
            if self._is_cut and not isinstance(error, GivenUpError):
                return KILLED
            raise
        finally:
            if not self.has_exited:
                self._close()
            elif self.socket is self._tether:
                # Nothing of the command is left in the guest, and the caller need not wait while containerd tidies up.
                threading.Thread(target=self._close_at_end, name="sandglass-exec-end", daemon=True).start()
            else:
                self._close_at_end()

    def cut(self) -> None:
        """Has the node end the command and its descendants, if they still run."""
        if not self._is_cut:
            self._is_cut = True
            self.socket.give_up_after(END_SECONDS)
            self._tether.close_stdin()

    def _await_meeting(self) -> None:
        """The second exec writes a byte once it holds the command. If it were cut earlier, the command would hang."""
        with suppress(ConnectionError):
            while not self._tether.receive()[1]:
                pass

    def _close_at_end(self) -> None:
        try:
            self.cut()
            with suppress(ConnectionError):
                while self.socket.receive()[0] != STATUS:
                    pass
        finally:
            self._close()

    def _close(self) -> None:
        self.socket.close()
        self._tether.close()

    def _early_exit_code(self, status: Json) -> int:
        codes = [
            int(cause["message"])
            for cause in status.get("details", {}).get("causes", [])
            if cause.get("reason") == "ExitCode"
        ]
        if not codes and status.get("status") != "Success":
            raise NotStartedError(status.get("message", ""))
        if not self._is_cut:
            raise ConnectionError("on its way to the node")
        return codes[0] if codes else 0
