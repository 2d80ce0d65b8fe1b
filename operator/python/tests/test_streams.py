"""The exec protocol, against a node that a test plays over a pair of sockets."""

import json
import os
import socket
from collections.abc import Iterator

import pytest
from websocket import ABNF, WebSocket

from sandglass._exec_socket import ExecSocket
from sandglass._frames import Frames
from sandglass._tether import NotStartedError, TetheredCommand


def frame(data: bytes) -> bytes:
    return len(data).to_bytes(4, "big") + data


def last(code: int) -> bytes:
    return (-1 - code).to_bytes(4, "big", signed=True)


def message(data: bytes, opcode: int = ABNF.OPCODE_BINARY, is_final: bool = True) -> bytes:
    return bytes(ABNF(fin=int(is_final), opcode=opcode, mask_value=0, data=data).format())


def status(**fields: str) -> bytes:
    return message(b"\3" + json.dumps(fields).encode())


@pytest.fixture
def sockets() -> Iterator[tuple[socket.socket, TetheredCommand]]:
    node, near = socket.socketpair()
    opened = WebSocket()
    opened.sock = near
    with node, near:
        yield node, TetheredCommand(lambda _, is_tether: ExecSocket(opened, is_tether=is_tether), [b"true"], False)


@pytest.mark.parametrize("size", [1, 2, 3, 5, 100])
def test_frames_may_arrive_in_any_pieces(size: int) -> None:
    stream = frame(b"hello ") + frame(b"\xff\xff\xff\xff") + last(7)
    output = bytearray()
    frames = Frames(output.extend)
    for start in range(0, len(stream), size):
        assert frames.exit_code is None
        frames.accept(stream[start : start + size])
    assert (output, frames.exit_code) == (bytearray(b"hello \xff\xff\xff\xff"), 7)


def test_proxy_may_split_messages_and_ping(sockets: tuple[socket.socket, TetheredCommand]) -> None:
    node, command = sockets
    node.sendall(message(b"\1" + frame(b"out"), is_final=False) + message(b"\2", ABNF.OPCODE_PING))
    node.sendall(message(last(3), ABNF.OPCODE_CONT) + message(b"\2" + last(3)) + status(status="Success"))
    stdout, stderr = bytearray(), bytearray()

    assert command.relay(stdout.extend, stderr.extend) == 3
    assert (stdout, stderr) == (bytearray(b"out"), bytearray())


@pytest.mark.parametrize("ending", [status(status="Success"), message(b"", ABNF.OPCODE_CLOSE), b""])
def test_output_that_is_cut_short_is_no_success(sockets: tuple[socket.socket, TetheredCommand], ending: bytes) -> None:
    node, command = sockets
    node.sendall(message(b"\1" + frame(b"a part")) + message(b"\2" + last(0)) + ending)
    node.shutdown(socket.SHUT_WR)
    with pytest.raises(ConnectionError):
        command.relay(len, len)


def test_failed_start_has_the_runtimes_words(sockets: tuple[socket.socket, TetheredCommand]) -> None:
    node, command = sockets
    node.sendall(status(status="Failure", message="it is paused"))
    with pytest.raises(NotStartedError, match="it is paused"):
        command.relay(len, len)


def test_silent_node_is_not_taken_for_a_kill(sockets: tuple[socket.socket, TetheredCommand]) -> None:
    _, command = sockets
    command.cut()
    command.socket.give_up_after(0)
    with pytest.raises(ConnectionError, match="did not answer"):
        command.relay(len, len)


@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
def test_forked_child_keeps_no_connection_open(sockets: tuple[socket.socket, TetheredCommand]) -> None:
    node, command = sockets
    held, release = os.pipe()
    if (child := os.fork()) == 0:
        os.close(release)
        os.read(held, 1)
        os._exit(0)
    try:
        command.socket.close()
        node.settimeout(30)
        assert node.recv(1) == b""
    finally:
        os.close(held)
        os.close(release)
        os.waitpid(child, 0)
