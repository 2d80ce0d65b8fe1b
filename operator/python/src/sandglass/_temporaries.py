"""The resources that must not outlive this process.

Closing deletes them. In case the process dies instead, each has a ttl that is renewed meanwhile.
"""

import logging
import threading
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from sandglass._cluster import Cluster, unique_name
from sandglass._errors import SandglassError
from sandglass._resource import API_VERSION, SANDBOX, Json, Kind, Resource
from sandglass._times import length_text

_LABELS = {"app.kubernetes.io/managed-by": "sandglass-client"}
_SANDBOX_LIFETIMES = ("ttl", "startTimeout", "deleteAfterFinished")
# After a silence of half the ttl, a renewal still comes in time.
_RENEWALS_PER_TTL = 5

_log = logging.getLogger("sandglass")


def _renewal() -> Json:
    return {"sandglass.dev/renewal": uuid.uuid4().hex}


class Temporaries:
    def __init__(self, cluster: Cluster, timeout: float, abandon_after: float) -> None:
        self._cluster = cluster
        self._timeout = timeout
        self._abandon_after = abandon_after
        self._by_uid: dict[str, Resource] = {}
        self._closed = threading.Event()
        threading.Thread(target=self._renew_until_closed, name="sandglass-renewals", daemon=True).start()

    def submit(
        self, kind: Kind, spec: Json, name: str | None = None, *, prefix: str = "", owner: Resource | None = None
    ) -> Resource:
        """Creates the resource, and does not wait."""
        self._require_open()
        metadata: Json = {"name": unique_name(prefix or kind.noun) if name is None else name, "labels": _LABELS}
        if owner:
            reference = {"apiVersion": API_VERSION, "kind": owner.kind.name, "name": owner.name, "uid": owner.uid}
            metadata["ownerReferences"] = [reference]
        try:
            created = self._cluster.create(kind, metadata, {**spec, **self._lifetimes(kind, spec)})
        except KeyboardInterrupt:
            # The request may have arrived. A name that the user has chosen may be somebody else's, though.
            if name is None:
                self._cluster.delete(kind, metadata["name"], None)
            raise
        with self.deleting_on_failure(created):
            self._by_uid[created.uid] = created
            self._require_open()
        return created

    @contextmanager
    def deleting_on_failure(self, resource: Resource) -> Iterator[None]:
        try:
            yield
        except BaseException:
            self.release_or_warn(resource)
            raise

    def release_or_warn(self, resource: Resource) -> None:
        try:
            self.release(resource)
        except SandglassError as error:
            _log.warning("Could not delete %s, which is left to expire: %s", resource, error)

    def holds(self, resource: Resource) -> bool:
        return resource.uid in self._by_uid

    def keep(self, resource: Resource, ttl: str | None) -> None:
        """Gives it that ttl or none, and renews it no more. If that fails, it is still temporary."""
        spec: Json = {"ttl": ttl}
        if resource.kind == SANDBOX:
            spec.update(startTimeout=None, deleteAfterFinished=ttl)
        metadata: Json = {"ownerReferences": None} if self.holds(resource) else {}
        kept = self._cluster.edit(resource, spec, annotations=_renewal(), **metadata)
        if kept.is_being_deleted:
            raise kept.deleted()
        self.forget(resource)

    def forget(self, resource: Resource) -> None:
        self._by_uid.pop(resource.uid, None)

    def release(self, resource: Resource) -> None:
        """Deletes the resource, if it is one of these. If that fails, it is left to expire."""
        if not self.holds(resource):
            return
        try:
            self._cluster.delete(resource.kind, resource.name, resource.uid)
        except SandglassError:
            self.forget(resource)
            raise
        # Not after Ctrl-C, so that the program's end tries again.
        self.forget(resource)

    def close(self) -> None:
        self._closed.set()
        with ExitStack() as latest_first:
            for resource in self._by_uid.copy().values():
                latest_first.callback(self.release, resource)

    def _require_open(self) -> None:
        if self._closed.is_set():
            raise SandglassError("Closed", "the client has been closed; create another")

    def _lifetimes(self, kind: Kind, spec: Json) -> Json:
        for field in _SANDBOX_LIFETIMES:
            if field in spec:
                raise ValueError(f"spec has {field}, which the client sets; use keep(ttl), or the Client's settings")
        ttl = length_text("abandon_after", self._abandon_after)
        if kind != SANDBOX:
            return {"ttl": ttl}
        # The ttl begins only at readiness, so the startTimeout covers a sandbox that never gets that far.
        start_timeout = length_text("timeout", self._timeout + self._abandon_after)
        return {"ttl": ttl, "startTimeout": start_timeout, "deleteAfterFinished": ttl}

    def _renew_until_closed(self) -> None:
        while not self._closed.wait(self._abandon_after / _RENEWALS_PER_TTL):
            for resource in self._by_uid.copy().values():
                self._renew(resource)

    def _renew(self, resource: Resource) -> None:
        try:
            self._cluster.edit(resource, {}, annotations=_renewal())
        except Exception as error:
            if isinstance(error, SandglassError) and error.reason == "NotFound":
                self.forget(resource)
            elif self.holds(resource):
                _log.warning("Could not renew the ttl of %s, and will try again: %s", resource, error)
