"""One container of a running sandbox: starts commands there, and explains why one has failed."""

import json
import re
from dataclasses import replace
from functools import cached_property

from sandglass._connection import Query
from sandglass._errors import SandglassError
from sandglass._exec_socket import PROTOCOL, ExecSocket
from sandglass._resource import Resource
from sandglass._session import WORD, SessionCommand
from sandglass._sessions import Place
from sandglass._tether import TETHERED, NotStartedError, TetheredCommand
from sandglass._text import printable
from sandglass._waiter import Waiter
from sandglass._words import as_utf8

_ACTION = "run a command in"
_NO_PROGRAM = re.compile("(error finding executable|failed to load) .*: no such file or directory")
# The kubelet's and containerd's words. After any others, the command may have run.
_TOO_EARLY = re.compile(r"container not found|container is in \w+ state")
# The API server, the kubelet and containerd each put their words around the runtime's.
_WRAPPING = re.compile(r"(?s)^(.*OCI runtime exec failed: )?(executing processes for container: )?|\s*: unknown$")
# What a command returns whose sandbox dies under it. The status tells why only a little later.
_ENDS_WITH_SANDBOX = (128, 137)
_STATUS_DELAY = 30


def choose_container(waiter: Waiter, sandbox: Resource, asked: str | None) -> str:
    """Chooses as kubectl does."""
    if (only := sandbox.at("status.container")) and asked in (None, only):
        return str(only)
    pod = json.loads(waiter.cluster.connection.request("GET", waiter.cluster.pod_path(sandbox)))
    names: list[str] = [found["name"] for found in pod["spec"]["containers"] + pod["spec"].get("initContainers", [])]
    if asked is not None and asked not in names:
        raise SandglassError("NotFound", f'{sandbox} has no container "{asked}"; choose from {", ".join(names)}')
    preferred = asked or pod["metadata"].get("annotations", {}).get("kubectl.kubernetes.io/default-container")
    return preferred if preferred in names else names[0]


class TooEarlyError(SandglassError):
    """A command has not started in a sandbox that is not Ready yet, so it can be tried again once that is."""


class Guest:
    def __init__(
        self,
        waiter: Waiter,
        known: Resource,
        container: str | None,
        *,
        may_be_early: bool = False,
        is_fresh: bool = False,
    ) -> None:
        """Waits for a sandbox that is on its way to running, and refuses any other that does not run."""
        sandbox = known if is_fresh else waiter.cluster.refresh(known)
        wants_to_run = sandbox.at("spec.state", "Running") == "Running"
        is_coming = sandbox.phase == "Pending" or (wants_to_run and sandbox.phase in ("Paused", "Stopped"))
        # A command that began now would hang as soon as the pause took hold.
        is_leaving = not wants_to_run and sandbox.phase == "Running" and not sandbox.holds("Stalled")
        if may_be_early and sandbox.takes_commands:
            self.sandbox = sandbox
        else:
            self.sandbox = waiter.until_ready(sandbox) if is_coming or is_leaving else sandbox
            self.sandbox.require(_ACTION, "Running")
        self._waiter = waiter
        self._asked = container

    def start(self, words: list[bytes], has_input: bool) -> TetheredCommand | SessionCommand:
        words, at = as_utf8(words), self.sandbox.at
        # An early pod has no address yet by which to tell its session.
        if not has_input and not self.sandbox.takes_commands:
            place = Place(self.sandbox.uid, at("status.podName"), at("status.podIP"), self._asked)
            if command := self._waiter.cluster.sessions.start(place, words, lambda: self._connect([WORD], True)):
                return command
        try:
            return TetheredCommand(self._connect, words, has_input)
        except SandglassError as error:
            if self.sandbox.takes_commands and error.reason == "ServerError":
                raise TooEarlyError(error.reason, str(error)) from None
            raise

    def explain(self, words: list[bytes], failure: NotStartedError | ConnectionError) -> SandglassError:
        """Raises the sandbox's state instead, if that has changed: it is the better cause."""
        program = printable(as_utf8(words)[0])
        cause = _WRAPPING.sub("", str(failure))
        if isinstance(failure, ConnectionError):
            self.require_alive()
            cause = f"the connection ended before the command did ({cause})"
        elif self.sandbox.takes_commands and _TOO_EARLY.search(cause):
            return TooEarlyError("ExecFailed", cause)
        elif TETHERED in cause:
            cause = "its node has the first release of Sandglass; upgrade the Helm chart"
        elif _NO_PROGRAM.search(cause):
            advice = (
                "command lines, cwd, env and files need an image with a shell"
                if program == "sh"
                else "check its name and the image, or give a command line as one string"
            )
            return SandglassError("NoSuchProgram", f'{self.sandbox} has no program "{program}"; {advice}')
        self._require_running(self._waiter.cluster.refresh(self.sandbox))
        return SandglassError("ExecFailed", f"cannot run {program} in {self.sandbox}: {cause}")

    def check_exit(self, code: int) -> None:
        if code in _ENDS_WITH_SANDBOX:
            self.require_alive()

    def require_alive(self) -> None:
        if self._answers():
            return
        try:
            waiter = replace(self._waiter, timeout=_STATUS_DELAY)
            latest = waiter.until(self.sandbox, lambda latest: latest.phase != "Running" and not latest.takes_commands)
        except SandglassError as error:
            if error.reason != "Timeout":
                raise
        else:
            self._require_running(latest)

    def _require_running(self, latest: Resource) -> None:
        if latest.is_being_deleted:
            raise latest.deleted()
        if not latest.takes_commands:
            latest.require(_ACTION, "Running")

    def _answers(self) -> bool:
        """Only a live guest can say that it lacks a program, so git's own 128 costs no wait."""
        try:
            probe = TetheredCommand(self._connect, [b"/.no-program"], has_input=False)
            probe.socket.give_up_after(_STATUS_DELAY)
            probe.relay(len, len)
        except NotStartedError as failure:
            return _NO_PROGRAM.search(str(failure)) is not None
        except (SandglassError, ConnectionError):
            pass
        return False

    @cached_property
    def _container(self) -> str:
        return choose_container(self._waiter, self.sandbox, self._asked)

    def _connect(self, words: list[bytes], is_tether: bool) -> ExecSocket:
        query: Query = [("container", self._container), ("stdin", "true"), ("stdout", "true"), ("stderr", "true")]
        query += [("command", word) for word in words]
        cluster = self._waiter.cluster
        opened = cluster.connection.websocket(cluster.pod_path(self.sandbox) + "/exec", query, PROTOCOL)
        return ExecSocket(opened, is_tether=is_tether)
