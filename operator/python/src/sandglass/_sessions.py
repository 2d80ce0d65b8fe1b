"""One client's sessions: at most one for a container, from its second command until it has been idle for a while."""

import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from sandglass._errors import SandglassError
from sandglass._exec_socket import ExecSocket
from sandglass._session import Session, SessionCommand, fits

_LONGEST_IDLE_SECONDS = 30
_SWEEP_SECONDS = 5


class Place(NamedTuple):
    """A pod that is being deleted may still run beside its successor of the same name, but not at the same address."""

    sandbox: str
    pod: str
    address: str
    container: str | None


@dataclass
class _Slot:
    idle: Session | None = None
    is_taken: bool = False
    is_refused: bool = False  # until the slot is swept away
    last_use: float = field(default_factory=time.monotonic)


class Sessions:
    def __init__(self) -> None:
        self.enabled = True
        self._slots: dict[Place, _Slot] = {}
        self._lock = threading.Lock()
        self._is_sweeping = False
        self._process = os.getpid()

    def ask_ahead(self, sandbox: str) -> None:
        """Asks its idle sessions whether they still answer, so that the answer travels while the Sandbox is read."""
        if self._are_ours():
            with self._lock, suppress(ConnectionError):
                for place, slot in self._slots.items():
                    if slot.idle and not slot.is_taken and place.sandbox == sandbox:
                        slot.idle.ask()

    def start(self, place: Place, words: list[bytes], connect: Callable[[], ExecSocket]) -> SessionCommand | None:
        """None if the command needs an exec of its own."""
        slot = self._claim(place) if self._are_ours() and fits(words) else None
        if slot is None:
            return None
        session, slot.idle = slot.idle, None
        is_usable = False
        try:
            is_usable = session is not None and session.is_usable()
            if not is_usable:
                if session:
                    session.socket.close()
                session = Session(connect())
                is_usable = session.is_usable()
                slot.is_refused = not is_usable
        except SandglassError:
            # The command's own exec either gets through or tells why.
            slot.is_refused = True
        finally:
            if not is_usable:
                self._give_back(place, slot, session, is_sound=False)
        if not (session and is_usable):
            return None
        return SessionCommand(session, words, lambda is_sound: self._give_back(place, slot, session, is_sound))

    def close(self, sandbox: str | None = None) -> None:
        """Those of the sandbox with this uid, or all. A session that is in use closes after its command."""
        if self._are_ours():
            with self._lock:
                self._close_if(lambda place, _: sandbox in (None, place.sandbox))

    def _are_ours(self) -> bool:
        """A forked child must leave its parent's connections alone."""
        return self.enabled and os.getpid() == self._process

    def _claim(self, place: Place) -> _Slot | None:
        with self._lock:
            slot = self._slots.get(place)
            if slot is None:
                self._slots[place] = _Slot()
                if not self._is_sweeping:
                    self._is_sweeping = True
                    threading.Thread(target=self._sweep, name="sandglass-sessions", daemon=True).start()
                return None
            if slot.is_taken or slot.is_refused:
                return None
            slot.is_taken = True
            return slot

    def _give_back(self, place: Place, slot: _Slot, session: Session | None, is_sound: bool) -> None:
        with self._lock:
            slot.is_taken, slot.last_use = False, time.monotonic()
            if is_sound and self._slots.get(place) is slot:
                slot.idle = session
            elif session:
                session.socket.close()

    def _sweep(self) -> None:
        while True:
            time.sleep(_SWEEP_SECONDS)
            with self._lock:
                self._close_if(lambda _, slot: not slot.is_taken and _is_stale(slot))
                if not self._slots:
                    self._is_sweeping = False
                    return

    def _close_if(self, condition: Callable[[Place, _Slot], bool]) -> None:
        for place, slot in list(self._slots.items()):
            if condition(place, slot):
                del self._slots[place]
                if slot.idle and not slot.is_taken:
                    slot.idle.socket.close()


def _is_stale(slot: _Slot) -> bool:
    return time.monotonic() - slot.last_use > _LONGEST_IDLE_SECONDS
