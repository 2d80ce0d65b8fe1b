"""Sandboxes that are started in advance."""

import threading
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import FIRST_EXCEPTION, CancelledError, ThreadPoolExecutor, wait
from typing import Any, Literal, TypeVar

from typing_extensions import Unpack

from sandglass._client import Client, or_default
from sandglass._handle import Handle, close_all
from sandglass._options import ClockOptions, PoolOptions, require_sources, to_spec
from sandglass._resource import POOL
from sandglass._sandbox import Sandbox, submit
from sandglass._snapshot import Snapshot

_Item = TypeVar("_Item")
_Answer = TypeVar("_Answer")


class Pool(Handle):
    """Creates a pool, and waits until its warm members are ready. Closing it deletes it, with its leases."""

    _kind = POOL

    def __init__(
        self,
        size: int,
        *,
        warm: int | None = None,
        idle: Literal["Running", "Frozen"] | None = None,
        image: str | None = None,
        snapshot: Snapshot | str | None = None,
        name: str | None = None,
        client: Client | None = None,
        **options: Unpack[PoolOptions],
    ) -> None:
        spec = to_spec(options, size=size, warm=warm, idle=idle, image=image, snapshot=snapshot)
        client = or_default(client)
        require_sources(client, spec)
        super().__init__(client, client._temporaries.submit(POOL, spec, name))
        self._ready_or_deleted()

    def acquire(self, **clock: Unpack[ClockOptions]) -> Sandbox:
        """Leases a clean sandbox, and waits for a free slot if need be. Each clock option replaces the pool's."""
        return self._lease(clock)._ready_or_deleted()

    def map(
        self, function: Callable[[Sandbox, _Item], _Answer], items: Iterable[_Item], *, workers: int | None = None
    ) -> list[_Answer]:
        """Calls `function(sandbox, item)` for each item, on a lease of its own, and returns the answers in order.

        `workers` threads do that, by default as many as the pool has slots. The first exception, or Ctrl-C, starts no
        more tasks and deletes the leases. It is raised once the functions that were running have ended.
        """
        if workers is not None and workers < 1:
            raise ValueError(f"workers is {workers}; give at least 1")
        leases: set[Sandbox] = set()
        is_over = threading.Event()
        failures: list[BaseException] = []

        def task(item: _Item) -> _Answer:
            if is_over.is_set():
                raise CancelledError
            try:
                with self._lease({}) as lease:
                    leases.add(lease)
                    try:
                        # If this lease came too late to be closed with the others, the flag shows that.
                        if is_over.is_set():
                            raise CancelledError
                        return function(lease._ready_or_deleted(), item)
                    finally:
                        leases.discard(lease)
            except BaseException as failure:
                failures.append(failure)
                is_over.set()
                raise

        with ThreadPoolExecutor(workers or max(1, self._current().at("spec.size")), "sandglass-task") as threads:
            try:
                tasks = [threads.submit(task, item) for item in items]
                wait(tasks, return_when=FIRST_EXCEPTION)
                if failures:
                    raise failures[0]
                return [finished.result() for finished in tasks]
            finally:
                is_over.set()
                close_all(leases.copy())

    def _lease(self, clock: Mapping[str, Any]) -> Sandbox:
        # A lease that waits for a slot has no ttl yet, and should not outlast its pool.
        owner = self._known if self._client._temporaries.holds(self._known) else None
        return Sandbox._of(self._client, submit(self._client, to_spec(clock, pool=self), owner=owner))
