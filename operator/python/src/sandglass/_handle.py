"""What sandboxes, pools, snapshots and clocks have in common."""

import math
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from typing import Any, ClassVar

from typing_extensions import Self

from sandglass._client import Client, or_default
from sandglass._resource import POOL, Kind, Resource

# About what it takes to read a sandbox and start a command, so a state this old is as good as a new one.
_FRESH_SECONDS = 0.02


class Handle:
    """One resource, and never a later one of the same name. Threads may share it."""

    _kind: ClassVar[Kind]

    def __init__(self, client: Client, known: Resource) -> None:
        self._client = client
        self._known = known
        self._is_attached = False
        self._fresh_until = -math.inf

    @classmethod
    def attach(cls, name: str, *, client: Client | None = None) -> Self:
        """Gives one that exists. Closing it does not delete it."""
        client = or_default(client)
        handle = cls._of(client, client._cluster.get(cls._kind, name))
        handle._is_attached = True
        return handle

    @property
    def name(self) -> str:
        return self._known.name

    @property
    def resource(self) -> dict[str, Any]:
        """The whole resource, as the API server has it now."""
        return self._current().json

    def keep(self) -> Self:
        """Lets it outlive this program, until it is deleted."""
        self._client._temporaries.keep(self._known, None)
        return self

    def close(self) -> None:
        """Deletes it, unless it is kept or attached. Does not wait for its pods to go."""
        self._spend_freshness()
        self._client._cluster.sessions.close(self._known.uid)
        if not self._is_attached:
            self._client._temporaries.release(self._known)

    def delete(self) -> None:
        """Deletes it, even if it is kept or attached."""
        self._spend_freshness()
        self._client._cluster.sessions.close(self._known.uid)
        self._client._cluster.delete(self._kind, self.name, self._known.uid)
        self._client._temporaries.forget(self._known)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}>"

    @classmethod
    def _of(cls, client: Client, known: Resource) -> Self:
        """The public constructors create a resource, and this one does not."""
        handle = cls.__new__(cls)
        Handle.__init__(handle, client, known)
        return handle

    def _current(self) -> Resource:
        return self._client._cluster.refresh(self._known)

    def _ready_or_deleted(self, is_enough: Callable[[Resource], bool] = lambda _: False) -> Self:
        waiter = self._client._waiter
        with self._client._temporaries.deleting_on_failure(self._known):
            answered = waiter.until_ready(self._known, lambda latest: is_enough(latest) or latest.lacks_pool)
            if answered.lacks_pool:
                self._client._cluster.require(POOL, answered.at("spec.from.pool"))
                answered = waiter.until_ready(answered, is_enough)
        self._known, self._fresh_until = answered, time.monotonic() + _FRESH_SECONDS
        return self

    def _spend_freshness(self) -> bool:
        """Whether it has become ready a moment ago, and this is its first use."""
        until, self._fresh_until = self._fresh_until, -math.inf
        return time.monotonic() < until


def close_all(handles: Iterable[Handle]) -> None:
    """One that fails does not keep the others open."""
    with ExitStack() as stack:
        for handle in handles:
            stack.callback(handle.close)
