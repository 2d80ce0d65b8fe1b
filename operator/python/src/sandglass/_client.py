"""The settings that sandboxes, pools, snapshots and clocks share."""

import atexit
import os
import threading

from typing_extensions import Self

from sandglass._cluster import Cluster
from sandglass._connection import Connection
from sandglass._temporaries import Temporaries
from sandglass._times import Length, positive_seconds
from sandglass._waiter import Waiter


class Client:
    """One namespace of a cluster. Threads may share it. Closing it, or the program's end, deletes what it has created.

    `timeout` limits each wait and each copy. `abandon_after` is how long its resources outlive a killed program.
    With `sessions`, a sandbox's commands may share one exec, and then do not show in the cluster's audit log.
    """

    def __init__(
        self,
        *,
        kubeconfig: str | os.PathLike[str] | None = None,
        context: str | None = None,
        namespace: str | None = None,
        timeout: Length = 300,
        abandon_after: Length = 600,
        sessions: bool = True,
    ) -> None:
        timeout = positive_seconds("timeout", timeout)
        abandon_after = positive_seconds("abandon_after", abandon_after)
        connection = Connection(kubeconfig, context)
        self._cluster = Cluster(connection, connection.namespace if namespace is None else namespace)
        self._cluster.sessions.enabled = sessions
        self._waiter = Waiter(self._cluster, timeout)
        self._temporaries = Temporaries(self._cluster, timeout, abandon_after)
        self._process = os.getpid()
        atexit.register(self.close)

    @property
    def namespace(self) -> str:
        return self._cluster.namespace

    def close(self) -> None:
        # A forked child has a copy of the client, but the resources are its parent's.
        if os.getpid() != self._process:
            return
        self._cluster.sessions.close()
        try:
            self._temporaries.close()
        finally:
            self._cluster.connection.close()
        atexit.unregister(self.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


_defaults: dict[int, Client] = {}
_defaults_lock = threading.Lock()


def or_default(client: Client | None) -> Client:
    """Each process has its own default, since a forked child can use neither its parent's sockets nor its threads."""
    if client:
        return client
    with _defaults_lock:
        if os.getpid() not in _defaults:
            _defaults[os.getpid()] = Client()
        return _defaults[os.getpid()]
