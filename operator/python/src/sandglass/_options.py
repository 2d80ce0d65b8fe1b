"""Turns keyword arguments into a spec. Which of them go together, and their defaults, are the API's to say."""

import re
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import Any, Literal, TypedDict

from sandglass._client import Client
from sandglass._clock import Clock
from sandglass._handle import Handle
from sandglass._resource import CLOCK, SANDBOX, SNAPSHOT, Json
from sandglass._times import Length, date_text, length_text, rate_text

DEFAULT_IMAGE = "busybox:stable"


class ClockOptions(TypedDict, total=False):
    clock_start: datetime | str | None
    clock_offset: Length | str | None
    clock_pause: Literal["freeze", "continue"] | None
    clock_rate: float | None
    clock_follow: Clock | str | None


class PoolOptions(ClockOptions, total=False):
    clock_time_zone: str | None
    clock_on_restore: Literal["Restart", "Continue"] | None
    command: Sequence[str] | None
    env: Mapping[str, str] | None
    resources: Mapping[str, Mapping[str, str | float]] | None
    network: Literal["Cluster", "None", "Internet"]
    ports: Sequence[int | Mapping[str, Any]] | None
    spec: Mapping[str, Any] | None


class SandboxOptions(PoolOptions, total=False):
    """The keyword arguments of `Sandbox` and `fork`."""

    volume_claim_templates: Sequence[Mapping[str, Any]] | None


def _as_given(_: str, value: Any) -> Any:
    return value


def _name(_: str, resource: Handle | str) -> str:
    return resource if isinstance(resource, str) else resource.name


def _literal(option: str, text: str) -> str:
    """Kubernetes would replace $(NAME) by a variable's value, and $$ by $."""
    if not isinstance(text, str):
        raise TypeError(f"{option} has {text!r}; give a string")
    return re.sub(r"\$(?=[$(])", "$$", text)


def _command(option: str, words: Sequence[str]) -> list[str]:
    if isinstance(words, str):
        raise TypeError(f'{option} is a string; give a list, such as ["sh", "-c", {words!r}]')
    return [_literal(option, word) for word in words]


def _env(option: str, variables: Mapping[str, str]) -> list[Json]:
    return [{"name": name, "value": _literal(option, value)} for name, value in variables.items()]


def _resources(option: str, resources: Mapping[str, Mapping[str, str | float]]) -> Json:
    if not all(isinstance(amounts, Mapping) for amounts in resources.values()):
        raise TypeError(f'{option} is {resources!r}; write it like {{"limits": {{"memory": "1Gi"}}}}')
    return {kind: {name: str(amount) for name, amount in amounts.items()} for kind, amounts in resources.items()}


def _ports(_: str, ports: Sequence[int | Mapping[str, Any]]) -> list[Json]:
    return [dict(port) if isinstance(port, Mapping) else {"port": port} for port in ports]


# For each option: its object in the spec, if any, its field, and how to write its value.
_FIELDS: dict[str, tuple[str | None, str, Callable[[str, Any], Any]]] = {
    "image": (None, "image", _as_given),
    "snapshot": ("from", "snapshot", _name),
    "pool": ("from", "pool", _name),
    "size": (None, "size", _as_given),
    "warm": (None, "warm", _as_given),
    "idle": (None, "idle", _as_given),
    "clock_start": ("clock", "start", date_text),
    "clock_offset": ("clock", "offset", length_text),
    "clock_pause": ("clock", "pause", _as_given),
    "clock_rate": ("clock", "rate", rate_text),
    "clock_follow": ("clock", "follow", _name),
    "clock_time_zone": ("clock", "timeZone", _as_given),
    "clock_on_restore": ("clock", "onRestore", _as_given),
    "command": (None, "command", _command),
    "env": (None, "env", _env),
    "resources": (None, "resources", _resources),
    "network": (None, "network", _as_given),
    "ports": (None, "ports", _ports),
    "volume_claim_templates": (None, "volumeClaimTemplates", lambda _, claims: [dict(claim) for claim in claims]),
}


def to_spec(options: Mapping[str, Any], **more: Any) -> Json:
    """An option that is None is left out. The others are written over the option `spec`."""
    given = {**options, **more}
    spec = dict(given.pop("spec", None) or {})
    if given.get("network", "") is None:
        raise ValueError('network is None; write "None" for loopback only, or leave it out')
    for option, value in given.items():
        if option not in _FIELDS:
            raise TypeError(f"there is no option {option}; choose from {', '.join(SandboxOptions.__annotations__)}")
        parent, field, write = _FIELDS[option]
        if value is None:
            continue
        if parent:
            spec[parent] = {**spec.get(parent, {}), field: write(option, value)}
        else:
            spec[field] = write(option, value)
    if not spec.keys() & {"image", "podTemplate", "from"}:
        spec["image"] = DEFAULT_IMAGE
    return spec


_SOURCES = (
    (SNAPSHOT, "from", "snapshot"),
    (SANDBOX, "from", "sandbox"),
    (CLOCK, "clock", "follow"),
)


def require_sources(client: Client, spec: Json) -> None:
    """A missing pool is found by the wait for its lease, which spares each lease a read."""
    for kind, parent, field in _SOURCES:
        if name := spec.get(parent, {}).get(field):
            client._cluster.require(kind, name)
