"""A command's output on its way to the reader."""

import threading
from io import RawIOBase
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

_CAPACITY = 4 << 20


class Pipe(RawIOBase):
    """Unlike one of the system, it can tell its reader that the output was cut short."""

    def __init__(self) -> None:
        self._data = bytearray()
        self._changed = threading.Condition()
        self._has_ended = False
        self._failure: BaseException | None = None
        self._is_lossy = False
        self._is_dropping = False

    def put(self, data: bytes) -> None:
        """Waits for room."""
        with self._changed:
            self._changed.wait_for(lambda: len(self._data) < _CAPACITY or self._is_lossy)
            self._is_dropping |= len(self._data) >= _CAPACITY
            if not self._is_dropping:
                self._data += data
                self._changed.notify_all()

    def stop_blocking(self) -> None:
        """From now on, the output ends where there is no room for it."""
        with self._changed:
            self._is_lossy = True
            self._changed.notify_all()

    def end(self, failure: BaseException | None) -> None:
        with self._changed:
            self._has_ended, self._failure = True, failure
            self._changed.notify_all()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer", /) -> int:
        target = memoryview(buffer).cast("B")
        with self._changed:
            self._changed.wait_for(lambda: self._data or self._has_ended)
            if not self._data and self._failure:
                raise self._failure
            count = min(len(target), len(self._data))
            target[:count] = self._data[:count]
            del self._data[:count]
            self._changed.notify_all()
            return count

    def close(self) -> None:
        self.stop_blocking()
        super().close()
