"""One exec's connection, in Kubernetes' streaming protocol: each message begins with its channel's number."""

import os
import selectors
import socket
import ssl
import threading
import time
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar, cast

from websocket import ABNF, WebSocket, WebSocketException

# Version 4 cannot close stdin, so that cat would never end.
PROTOCOL = "v5.channel.k8s.io"
STDIN, STDOUT, STDERR, STATUS = range(4)

_CLOSE = 255
_CHUNK = 32 * 1024
_KEEP_ALIVE_SECONDS = 5
_TICK_SECONDS = 0.5

_T = TypeVar("_T")

_sockets: weakref.WeakSet[socket.socket] = weakref.WeakSet()


def _close_inherited() -> None:
    """A child's copy would keep the connection open, and its command running, after the parent has ended."""
    for inherited in list(_sockets):
        inherited.close()


if hasattr(os, "register_at_fork"):  # Windows has no fork.
    os.register_at_fork(after_in_child=_close_inherited)


class GivenUpError(ConnectionError):
    """This side has ended the connection."""


class _SharedSocket:
    """Lets one thread read while another writes. OpenSSL allows one call at a time, so none of them may block."""

    def __init__(self, connected: socket.socket) -> None:
        connected.setblocking(False)
        _sockets.add(connected)
        self._socket = connected
        self._lock = threading.Lock()
        self.deadline = float("inf")

    def recv(self, count: int) -> bytes:
        return self._when_ready(lambda: self._socket.recv(count), selectors.EVENT_READ)

    def send(self, data: bytes) -> int:
        return self._when_ready(lambda: self._socket.send(data), selectors.EVENT_WRITE)

    def gettimeout(self) -> float:
        """Keeps websocket-client from waiting on the socket itself."""
        return 0

    def close(self) -> None:
        with self._lock:
            self.deadline = 0
            self._socket.close()

    def _when_ready(self, call: Callable[[], _T], event: int) -> _T:
        while True:
            with self._lock:
                if time.monotonic() > self.deadline:
                    raise GivenUpError("the node did not answer")
                try:
                    return call()
                except (BlockingIOError, ssl.SSLWantReadError, ssl.SSLWantWriteError):
                    selector = selectors.DefaultSelector()
                    selector.register(self._socket, event)
            with selector:
                selector.select(_TICK_SECONDS)


class ExecSocket:
    """Raises ConnectionError once the connection has ended."""

    def __init__(self, opened: WebSocket, *, is_tether: bool) -> None:
        self._websocket = opened
        self._socket = _SharedSocket(cast(socket.socket, opened.sock))
        opened.sock = cast(socket.socket, self._socket)
        self._is_tether = is_tether
        self._channel = STDOUT
        self._ping: bytes | None = None
        self._closed = threading.Event()
        threading.Thread(target=self._keep_alive, name="sandglass-keep-alive", daemon=True).start()

    def receive(self) -> tuple[int, bytes]:
        """The next channel and data. Nothing is read ahead, so a slow reader slows the command down."""
        while True:
            try:
                frame = self._websocket.recv_frame()
            except GivenUpError:
                raise
            except (WebSocketException, OSError) as error:
                raise ConnectionError(str(error)) from error
            data = cast(bytes, frame.data)
            if frame.opcode == ABNF.OPCODE_CLOSE:
                raise ConnectionError("the cluster has closed it")
            if frame.opcode == ABNF.OPCODE_PING:
                # The answer could wait behind input that the command reads only once its output has been taken.
                self._ping = data
            elif frame.opcode == ABNF.OPCODE_BINARY and data:
                self._channel = data[0]
                return self._channel, data[1:]
            elif frame.opcode == ABNF.OPCODE_CONT:
                return self._channel, data

    def write_stdin(self, data: memoryview) -> None:
        for start in range(0, len(data), _CHUNK):
            self._send(bytes([STDIN]) + data[start : start + _CHUNK])

    def close_stdin(self) -> None:
        self._is_tether = False
        with suppress(ConnectionError):
            self._send(bytes([_CLOSE, STDIN]))

    def give_up_after(self, seconds: float) -> None:
        self._socket.deadline = min(self._socket.deadline, time.monotonic() + seconds)

    @contextmanager
    def within(self, seconds: float) -> Iterator[None]:
        """Gives up if the block takes longer."""
        before = self._socket.deadline
        self.give_up_after(seconds)
        yield
        self._socket.deadline = before

    def close(self) -> None:
        self._closed.set()
        self._socket.close()

    def _send(self, message: bytes, opcode: int = ABNF.OPCODE_BINARY) -> None:
        try:
            self._websocket.send(message, opcode)
        except (WebSocketException, OSError) as error:
            raise BrokenPipeError("the command no longer reads its input") from error

    def _keep_alive(self) -> None:
        """Only a write finds out that a connection has been dropped, and it keeps proxies from dropping an idle one.

        A tether's byte goes as far as containerd. The server does not read the other channel.
        """
        with suppress(ConnectionError):
            while not self._closed.wait(_KEEP_ALIVE_SECONDS):
                self._send(bytes([STDIN, 0] if self._is_tether else [STDOUT]))
                ping, self._ping = self._ping, None
                if ping is not None:
                    self._send(ping, ABNF.OPCODE_PONG)
