"""One gVisor pod with its own clock."""

import uuid
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from typing import Any, Literal

from typing_extensions import Self, Unpack

from sandglass import _run
from sandglass._client import Client, or_default
from sandglass._clock import ClockControl
from sandglass._errors import SandglassError
from sandglass._files import Files
from sandglass._guest import Guest, TooEarlyError, choose_container
from sandglass._handle import Handle, close_all
from sandglass._options import SandboxOptions, require_sources, to_spec
from sandglass._process import Process
from sandglass._resource import SANDBOX, SNAPSHOT, Json, Resource
from sandglass._result import Result
from sandglass._snapshot import Snapshot
from sandglass._text import to_bytes, to_text
from sandglass._times import Length, length_text, positive_seconds
from sandglass._words import Command, Word, command_words

# After these the sandbox runs on, and the request would keep it Stalled.
_REFUSALS = ("PauseRefused", "SaveFailed")


class Sandbox(Handle):
    """Creates a sandbox, and waits until it takes commands. Each method, too, returns when its work is done.

    Unless it is kept, it lasts until it is closed or the program ends.
    """

    _kind = SANDBOX

    def __init__(
        self,
        image: str | None = None,
        *,
        snapshot: Snapshot | str | None = None,
        name: str | None = None,
        client: Client | None = None,
        **options: Unpack[SandboxOptions],
    ) -> None:
        spec = to_spec(options, image=image, snapshot=snapshot)
        client = or_default(client)
        super().__init__(client, submit(client, spec, name))
        # A Service leads to the pod only once that is ready.
        self._ready_or_deleted(lambda latest: latest.takes_commands and "ports" not in spec)

    @property
    def files(self) -> Files:
        return Files(self._client._waiter, self._known)

    @property
    def clock(self) -> ClockControl:
        return ClockControl(self._client, self._known)

    @property
    def info(self) -> dict[str, Any]:
        """Its present state in short. `resource` has all of it."""
        current = self._current()
        return {
            "name": current.name,
            "phase": current.phase,
            "reason": current.reason,
            "pod": current.at("status.podName"),
            "pod_ip": current.at("status.podIP"),
            "node": current.at("status.nodeName"),
            "exit_code": current.at("status.exitCode"),
            "clock": _clock_settings(current.applied_clock),
        }

    def run(
        self,
        command: Command,
        *,
        cwd: Word | None = None,
        env: Mapping[str, Word] | None = None,
        input: str | bytes | None = None,
        timeout: Length | None = None,
        check: bool = False,
        container: str | None = None,
    ) -> Result:
        """Runs a line for the guest's shell, or a list of a program and its arguments, and waits for its end.

        A timeout or Ctrl-C kills the command and its descendants. An exit code other than 0 raises only with `check`.
        """
        words, limit = command_words(command, cwd, env), _limit(timeout)
        stdin = None if input is None else to_bytes(input)
        waiter = self._client._waiter
        waiter.cluster.sessions.ask_ahead(self._known.uid)
        # Input needs a second connection, and too early a start could refuse just one of the two.
        guest = Guest(waiter, self._known, container, may_be_early=stdin is None, is_fresh=self._spend_freshness())
        try:
            return _run.run(guest, words, stdin, limit, check)
        except TooEarlyError:
            return _run.run(Guest(waiter, self._known, container), words, stdin, limit, check)

    def exec(
        self,
        command: Command,
        *,
        cwd: Word | None = None,
        env: Mapping[str, Word] | None = None,
        timeout: Length | None = None,
        container: str | None = None,
    ) -> Process:
        """Starts a command as `run` does, and returns at once with its streams."""
        words, limit = command_words(command, cwd, env), _limit(timeout)
        return Process(Guest(self._client._waiter, self._known, container), words, limit)

    def logs(self, *, container: str | None = None) -> str:
        """What its main command has written."""
        current = self._current()
        if not current.at("status.podName"):
            current.require("read the logs of")
        chosen = choose_container(self._client._waiter, current, container)
        cluster = self._client._cluster
        return to_text(
            cluster.connection.request("GET", cluster.pod_path(current) + "/log", query=[("container", chosen)])
        )

    def pause(self) -> None:
        """Suspends the guest in memory. Its time stands still if its clock freezes."""
        self._reach("Paused", "pause", self._in_phase("pause", "Paused"))

    def resume(self) -> None:
        self._reach("Running", "resume", self._in_phase("resume", "Paused"))

    def stop(self, save: Literal["filesystem", "memory", "none"] | None = None) -> None:
        """Saves it and releases its pod. What to save is for this stop alone; by default it is the files."""
        before = self._current()
        # A stop is the way to retry a start that has failed before it could restore its save.
        if before.phase == "Stopped" or (before.phase == "Failed" and before.at("status.resumesSave")):
            self._reach("Stopped", "stop", before)
            return
        before.require("stop", "Pending", "Running", "Paused")
        stopped = self._reach("Stopped", "stop", before, save and {"type": save, "id": uuid.uuid4().hex})
        wants_save = (save or stopped.at("spec.saveOnStop")) != "none"
        if wants_save and before.phase != "Pending" and not stopped.at("status.resumesSave"):
            raise SandglassError(
                "PodLost", f"{stopped} is stopped, but its pod was lost before it was saved; a start begins anew"
            )

    def start(self) -> None:
        """Starts a stopped sandbox from what it has saved."""
        self._reach("Running", "start", self._in_phase("start", "Stopped"))

    def snapshot(self, state: Literal["filesystem", "memory"] = "filesystem", *, name: str | None = None) -> Snapshot:
        """Captures its files, or its processes too."""
        self._in_phase("capture", "Paused")
        spec = {"sandbox": self.name, "type": state}
        submitted = self._client._temporaries.submit(SNAPSHOT, spec, name, prefix=self.name)
        return Snapshot._of(self._client, submitted)._ready_or_deleted()

    def fork(
        self, count: int = 1, *, each: Sequence[SandboxOptions] | None = None, **options: Unpack[SandboxOptions]
    ) -> "Forks":
        """Starts copies of it, memory included, from one capture. If one fails, none is left.

        The options are for all of them. `each` has further ones for each copy, such as its date.
        """
        if count < 1:
            raise ValueError(f"count is {count}; ask for at least one fork")
        if each is not None and len(each) != count:
            raise ValueError(f"each has {len(each)} entries for {count} forks; give one for each fork")
        # Before the capture, so that a mistake costs none.
        specs = [to_spec({**options, **own}, snapshot="") for own in each or [options] * count]
        forks = Forks()
        temporaries = self._client._temporaries
        saved = self.snapshot("memory")
        with ExitStack() as unfinished:
            unfinished.callback(temporaries.release_or_warn, saved._known)
            for spec in specs:
                submitted = submit(self._client, {**spec, "from": {"snapshot": saved.name}})
                unfinished.enter_context(temporaries.deleting_on_failure(submitted))
                forks.append(Sandbox._of(self._client, submitted))
            for fork in forks:
                fork._ready_or_deleted()
        return forks

    def keep(self, ttl: Length | str | None = None) -> Self:
        """Lets it outlive this program: until it is deleted, or for the ttl."""
        self._client._temporaries.keep(self._known, None if ttl is None else length_text("ttl", ttl))
        return self

    def _current(self) -> Resource:
        self._spend_freshness()
        return self._client._waiter.settled(self._known)

    def _in_phase(self, action: str, other_phase: str) -> Resource:
        current = self._current()
        current.require(action, "Pending", "Running", other_phase)
        return current

    def _reach(self, state: str, action: str, before: Resource, save_once: Json | None = None) -> Resource:
        cluster = self._client._cluster
        asked = cluster.edit(before, {"state": state, "saveOnce": save_once})
        try:
            reached = self._client._waiter.until_ready(asked)
        except SandglassError as error:
            if error.reason not in _REFUSALS:
                raise
            cluster.edit(asked, {"state": "Paused" if before.phase == "Paused" else "Running", "saveOnce": None})
            raise SandglassError(error.reason, f"{error}. The request has been taken back") from None
        reached.require(action, state)
        return reached


class Forks(list[Sandbox]):
    """A list of sandboxes, whose `with` block closes them all."""

    def close(self) -> None:
        close_all(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def submit(client: Client, spec: Json, name: str | None = None, owner: Resource | None = None) -> Resource:
    """Creates a Sandbox, and does not wait."""
    require_sources(client, spec)
    # A program would not notice that its guest and its files had been replaced.
    return client._temporaries.submit(SANDBOX, {"onPodLost": "Fail", **spec}, name, owner=owner)


def _limit(timeout: Length | None) -> float | None:
    return None if timeout is None else positive_seconds("timeout", timeout)


def _clock_settings(applied: Json) -> Json:
    settings: Json = {key: applied[key] for key in ("start", "follow") if key in applied}
    if "offsetSeconds" in applied:
        settings["offset_seconds"] = float(applied["offsetSeconds"])
    if "pause" in applied:
        settings["pause"] = applied["pause"]
    if applied.get("rate", 1) != 1:
        settings["rate"] = float(applied["rate"])
    if applied.get("advancedSeconds"):
        settings["advanced_seconds"] = float(applied["advancedSeconds"])
    return settings
