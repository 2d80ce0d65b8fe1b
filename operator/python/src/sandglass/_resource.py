"""A resource as the API server gave it. It stays JSON, because the operator may be newer than this client."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from sandglass._errors import SandglassError

API_VERSION = "sandglass.dev/v1alpha1"

Json = dict[str, Any]


class Kind(NamedTuple):
    name: str
    plural: str
    noun: str


SANDBOX = Kind("Sandbox", "sandboxes", "sandbox")
POOL = Kind("SandboxPool", "sandboxpools", "pool")
SNAPSHOT = Kind("SandboxSnapshot", "sandboxsnapshots", "snapshot")
CLOCK = Kind("SandboxClock", "sandboxclocks", "clock")

_PHASES = {
    "Pending": "has not started yet; wait for it",
    "Running": "is running",
    "Paused": "is paused; resume it",
    "Stopped": "is stopped; start it",
    "Completed": "has completed, since its main command has exited; create one whose command stays up",
    "Expired": "has expired, since its ttl has run out; create another",
}


@dataclass(frozen=True)
class Resource:
    kind: Kind
    json: Json

    def at(self, path: str, default: Any = None) -> Any:
        """The value at a path such as `status.clock.rate`."""
        value: Any = self.json
        for key in path.split("."):
            value = value.get(key)
            if value is None:
                return default
        return value

    @property
    def name(self) -> str:
        return str(self.at("metadata.name"))

    @property
    def uid(self) -> str:
        return str(self.at("metadata.uid"))

    @property
    def generation(self) -> int:
        return int(self.at("metadata.generation"))

    @property
    def is_observed(self) -> bool:
        """Whether the status describes this spec, and not an earlier one."""
        return int(self.at("status.observedGeneration", -1)) >= self.generation

    @property
    def is_being_deleted(self) -> bool:
        return self.at("metadata.deletionTimestamp") is not None

    @property
    def phase(self) -> str:
        return str(self.at("status.phase", "Pending"))

    @property
    def reason(self) -> str:
        """The reason of the condition Ready, which tells of progress and of failure too."""
        return str(self._condition("Ready").get("reason", ""))

    @property
    def message(self) -> str:
        return str(self._condition("Ready").get("message", ""))

    @property
    def applied_clock(self) -> Json:
        """What the node has applied to a sandbox, or where a SandboxClock is."""
        return dict(self.at("status" if self.kind == CLOCK else "status.clock", {}))

    @property
    def advanced_seconds(self) -> float:
        return float(self.applied_clock.get("advancedSeconds", 0))

    def holds(self, condition: str) -> bool:
        return self._condition(condition).get("status") == "True"

    @property
    def takes_commands(self) -> bool:
        """Whether a sandbox runs, in the moment before the kubelet notices and it is Ready."""
        return self.is_observed and self.is_about_to_be_ready

    @property
    def lacks_pool(self) -> bool:
        return self.reason == "WaitingForPool"

    @property
    def is_about_to_be_ready(self) -> bool:
        """The same, by a status that may be of an earlier spec."""
        return bool(self.at("status.takesCommands"))

    def require(self, action: str, *phases: str) -> None:
        """Refuses a sandbox that is in another phase."""
        if self.kind != SANDBOX or self.phase in phases:
            return
        if self.phase == "Failed":
            raise SandglassError(
                self.reason, f"cannot {action} {self}, which has failed: {self.message} ({self.reason})"
            )
        raise SandglassError(self.phase, f"cannot {action} {self}, which {_PHASES.get(self.phase, 'is ' + self.phase)}")

    def deleted(self) -> SandglassError:
        return SandglassError("NotFound", f"{self} has been deleted; create another")

    def _condition(self, wanted: str) -> Json:
        return next((found for found in self.at("status.conditions", []) if found["type"] == wanted), {})

    def __str__(self) -> str:
        return f"{self.kind.noun} {self.name}"
