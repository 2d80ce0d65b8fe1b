"""Reads and changes a sandbox's clock, or a shared one."""

import time
import uuid
from collections.abc import Callable
from datetime import datetime, timedelta, timezone

from sandglass._client import Client, or_default
from sandglass._errors import SandglassError
from sandglass._handle import Handle
from sandglass._resource import CLOCK, Json, Resource
from sandglass._times import Length, date_text, length_text, parse_date, rate_text, seconds

_ACTION = "change the clock of"
# After these the clock runs on as it was, and the edit would keep the resource Stalled.
_REFUSALS = ("InvalidClock", "RestartNeeded")
# The status has fewer digits than the spec.
_PRECISION = 1e-5


class ClockControl:
    """Each change returns when the guests have it."""

    def __init__(self, client: Client, known: Resource) -> None:
        self._client = client
        self._known = known

    def now(self) -> datetime:
        """The guest's time in UTC, computed from the node's report and this machine's time."""
        current = self._client._waiter.settled(self._known)
        # A follower's own status lags behind its clock's.
        followed = current.at("status.clock.follow")
        return _date(self._client._cluster.get(CLOCK, followed) if followed else current)

    def set(self, to: datetime | str | None = None, *, offset: Length | str | None = None) -> None:
        """Moves the date, forward or back, to a date or to an offset from the node's time. Sleeps keep their length."""
        if (to is None) == (offset is None):
            raise TypeError("set takes either a date or an offset")
        clock: Json = {
            "start": None if to is None else date_text("the date", to),
            "offset": None if offset is None else length_text("offset", offset),
            "reset": uuid.uuid4().hex[:8],
            "advance": None,
            "step": None,
        }
        before = self._steerable("Running", "Paused", "Stopped")
        self._await(before, self._edit(before, clock, _in_place(before)), clock, _has_failing_probe)

    def rate(self, rate: float) -> None:
        """Lets so many seconds pass for the guest in a real one. At 0, time passes only when you advance it."""
        clock = {"rate": rate_text("rate", rate)}
        before = self._steerable("Running", "Paused", "Stopped")
        self._await(
            before,
            self._edit(before, clock, {}),
            clock,
            lambda latest: _has_failing_probe(latest) or latest.reason == "Advancing",
        )

    def advance(
        self, by: Length, *, step: Length | str | None = None, step_timeout: Length | str | None = None
    ) -> None:
        """Skips time, so timers that fall due fire. With a step, the guest finishes its work after each."""
        length = seconds("the advance", by)
        if length < 0:
            raise ValueError(f"the advance is {length:g} seconds; to go back, use set")
        self._advance(lambda _: length, step, step_timeout)

    def advance_to(
        self, date: datetime | str, *, step: Length | str | None = None, step_timeout: Length | str | None = None
    ) -> None:
        """Skips what is left until that date."""
        goal = parse_date("the date", date)

        def distance(current: Resource) -> float:
            present = _date(current)
            if goal < present:
                raise SandglassError(
                    "Invalid", f"cannot advance {current} to {goal}, since its time is already {present}; use set"
                )
            return (goal - present).total_seconds()

        self._advance(distance, step, step_timeout)

    def _advance(
        self, length: Callable[[Resource], float], step: Length | str | None, step_timeout: Length | str | None
    ) -> None:
        clock: Json = {"step": None if step is None else length_text("step", step)}
        if step_timeout is not None:
            clock["stepTimeout"] = length_text("step_timeout", step_timeout)
        deadline = time.monotonic() + self._client._waiter.timeout
        while True:
            # Once earlier steps are taken, the status has the spec's total as a number, whatever format it has there.
            before = self._client._waiter.until_ready(self._steerable("Running", "Paused"), _has_failing_probe)
            if step is not None:
                before.require("take steps in", "Running")
            total = before.advanced_seconds + length(before)
            clock["advance"] = length_text("the advance", total)
            try:
                after = self._edit(before, clock, {}, resourceVersion=before.at("metadata.resourceVersion"))
                break
            except SandglassError as error:
                if error.reason != "Conflict" or time.monotonic() > deadline:
                    raise

        def has_arrived(latest: Resource) -> bool:
            return latest.advanced_seconds >= total - _PRECISION

        reached = self._await(before, after, clock, lambda latest: _has_failing_probe(latest) and has_arrived(latest))
        if reached.phase == "Paused" and not has_arrived(reached):
            raise SandglassError(
                "Paused", f"{reached} was paused before its advance had ended; resume it to take the other steps"
            )

    def _steerable(self, *phases: str) -> Resource:
        current = self._client._waiter.settled(self._known)
        if followed := current.at("status.clock.follow") or current.at("spec.clock.follow"):
            raise SandglassError(
                "Invalid",
                f"cannot {_ACTION} {current} alone, since it follows a shared one; change the Clock {followed}",
            )
        if current.kind != CLOCK and (current.phase == "Pending" or not current.is_observed):
            current = self._client._waiter.until_ready(current, lambda latest: latest.phase != "Pending")
        current.require(_ACTION, *phases)
        return current

    def _edit(self, known: Resource, clock: Json, others: Json, **metadata: str) -> Resource:
        return self._client._cluster.edit(
            known, clock if known.kind == CLOCK else {"clock": clock, **others}, **metadata
        )

    def _await(self, before: Resource, after: Resource, clock: Json, is_enough: Callable[[Resource], bool]) -> Resource:
        try:
            reached = self._client._waiter.until_ready(after, is_enough)
        except SandglassError as error:
            if error.reason not in _REFUSALS:
                raise
            earlier = before.at("spec" if before.kind == CLOCK else "spec.clock", {})
            self._edit(
                after, {key: earlier.get(key) for key in clock}, {"updatePolicy": before.at("spec.updatePolicy")}
            )
            raise SandglassError(error.reason, f"{error}. The request has been taken back") from None
        # A command may well end because its time has come.
        reached.require(_ACTION, "Running", "Paused", "Stopped", "Completed")
        return reached


class Clock(Handle, ClockControl):
    """One clock for many sandboxes and pools, which take it as `clock_follow`."""

    _kind = CLOCK

    def __init__(
        self,
        *,
        start: datetime | str | None = None,
        offset: Length | str | None = None,
        rate: float | None = None,
        name: str | None = None,
        client: Client | None = None,
    ) -> None:
        spec: Json = {}
        if start is not None:
            spec["start"] = date_text("start", start)
        if offset is not None:
            spec["offset"] = length_text("offset", offset)
        if rate is not None:
            spec["rate"] = rate_text("rate", rate)
        client = or_default(client)
        super().__init__(client, client._temporaries.submit(CLOCK, spec, name))
        self._ready_or_deleted()


def _has_failing_probe(sandbox: Resource) -> bool:
    """The guest has its clock then. The new date may be the very cause."""
    return sandbox.reason == "PodNotReady"


def _in_place(current: Resource) -> Json:
    """What a set must edit beside the clock, so that it acts on the running guest."""
    if current.kind == CLOCK or current.at("spec.from.pool"):
        return {}
    if current.at("spec.updatePolicy") == "Recreate":
        raise SandglassError(
            "Invalid",
            f"cannot set the clock of {current}, whose updatePolicy: Recreate would restart it; change that to InPlace",
        )
    if current.at("status.resumesSave") and current.at("spec.clock.onRestore", "").strip().lower() == "continue":
        raise SandglassError(
            current.phase, f"cannot set the clock of {current}, which goes on from the date of its save; start it first"
        )
    return {"updatePolicy": "InPlace"}


def _date(current: Resource) -> datetime:
    current.require("read the clock of", "Running", "Paused")
    clock = current.applied_clock
    now = datetime.now(timezone.utc)
    if "frozenAt" in clock:
        return parse_date("frozenAt", clock["frozenAt"])
    if "date" in clock:
        return parse_date("date", clock["date"]) + (now - parse_date("at", clock["at"])) * float(clock["rate"])
    if current.kind == CLOCK:
        raise SandglassError("Pending", f"{current} has no date yet; run sandglass doctor")
    return now + timedelta(seconds=float(clock.get("effectiveOffsetSeconds", 0)))
