"""Reads and writes the resources of one namespace."""

import json
import re
import uuid
from collections.abc import Generator
from typing import Any

from sandglass._connection import Connection, Query
from sandglass._errors import SandglassError
from sandglass._resource import API_VERSION, Json, Kind, Resource
from sandglass._sessions import Sessions

_NAME = re.compile(r"[a-z0-9]([a-z0-9.-]*[a-z0-9])?")
_STRICT: Query = [("fieldValidation", "Strict")]


def unique_name(prefix: str) -> str:
    return f"{prefix[:54].rstrip('.-')}-{uuid.uuid4().hex[:8]}"


def _checked(noun: str, name: str) -> str:
    """A name becomes part of a path."""
    if not _NAME.fullmatch(name):
        raise ValueError(f"{name!r} cannot be the name of a {noun}; use lower-case letters, digits and hyphens")
    return name


class Cluster:
    def __init__(self, connection: Connection, namespace: str) -> None:
        self.connection = connection
        self.namespace = _checked("namespace", namespace)
        self.sessions = Sessions()

    def get(self, kind: Kind, name: str) -> Resource:
        return self._request(kind, "GET", self._path(kind, name))

    def require(self, kind: Kind, name: str) -> None:
        """The controller would wait for a missing source to appear, where a person has mistyped a name."""
        try:
            self.get(kind, name)
        except SandglassError as error:
            # To use a source needs no right to read it.
            if error.reason != "Forbidden":
                raise

    def refresh(self, known: Resource) -> Resource:
        """The same object again, and never a later one of its name."""
        try:
            found = self.get(known.kind, known.name)
        except SandglassError as error:
            if error.reason != "NotFound":
                raise
            raise known.deleted() from None
        if found.uid != known.uid:
            raise known.deleted()
        return found

    def create(self, kind: Kind, metadata: Json, spec: Json) -> Resource:
        _checked(kind.noun, metadata["name"])
        manifest = {"apiVersion": API_VERSION, "kind": kind.name, "metadata": metadata, "spec": spec}
        return self._request(kind, "POST", self._collection(kind), manifest, _STRICT)

    def edit(self, known: Resource, spec: Json, **metadata: Any) -> Resource:
        """Merges, so None removes a field. The API server refuses it if another object has taken the name."""
        patch = {"metadata": {"uid": known.uid, **metadata}, "spec": spec}
        return self._request(known.kind, "PATCH", self._path(known.kind, known.name), patch, _STRICT)

    def delete(self, kind: Kind, name: str, uid: str | None) -> None:
        """Does nothing if the object has gone, even if another has its name."""
        options = {"propagationPolicy": "Background", "preconditions": {"uid": uid}}
        try:
            self.connection.request("DELETE", self._path(kind, name), options)
        except SandglassError as error:
            if error.reason not in ("NotFound", "Conflict"):
                raise

    def watch(self, known: Resource, seconds: int) -> Generator[Resource, None, None]:
        """The object's present state and each later one, for at most that long, or until it has gone."""
        query: Query = [
            ("watch", "true"),
            ("fieldSelector", f"metadata.name={known.name}"),
            ("timeoutSeconds", str(seconds)),
        ]
        for line in self.connection.lines(self._collection(known.kind), query):
            event = json.loads(line)
            latest = Resource(known.kind, event["object"])
            if event["type"] in ("DELETED", "ERROR") or latest.uid != known.uid:
                return
            yield latest

    def pod_path(self, sandbox: Resource) -> str:
        return f"/api/v1/namespaces/{self.namespace}/pods/{sandbox.at('status.podName')}"

    def _request(
        self, kind: Kind, method: str, path: str, body: Json | None = None, query: Query | None = None
    ) -> Resource:
        return Resource(kind, json.loads(self.connection.request(method, path, body, query)))

    def _collection(self, kind: Kind) -> str:
        return f"/apis/{API_VERSION}/namespaces/{self.namespace}/{kind.plural}"

    def _path(self, kind: Kind, name: str) -> str:
        return f"{self._collection(kind)}/{_checked(kind.noun, name)}"
