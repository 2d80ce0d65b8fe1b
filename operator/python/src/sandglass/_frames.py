"""Unpacks a tethered command's stdout or stderr.

A frame is a length and that many bytes, and the last is -1 less the exit code. Kubernetes' own status cannot be
trusted: it says "Success" if its connection to the node breaks. command_output.c is the other side.
"""

from collections.abc import Callable

Sink = Callable[[bytes], object]

_HEADER = 4


class Frames:
    def __init__(self, sink: Sink) -> None:
        self._sink = sink
        self._header = b""
        self._left = 0

    @property
    def exit_code(self) -> int | None:
        """Known once all the output has come."""
        return -1 - self._left if self._left < 0 else None

    def accept(self, piece: bytes) -> None:
        """Takes the next piece, which may begin and end anywhere in a frame."""
        while piece and self._left >= 0:
            wanted = self._left or _HEADER - len(self._header)
            taken, piece = piece[:wanted], piece[wanted:]
            if self._left:
                self._left -= len(taken)
                self._sink(taken)
            elif len(taken) < wanted:
                self._header += taken
            else:
                self._left = int.from_bytes(self._header + taken, "big", signed=True)
                self._header = b""
