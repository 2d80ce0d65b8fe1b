"""Watches a resource until the controller has done what was asked, or will not."""

import logging
import time
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass

from sandglass._cluster import Cluster
from sandglass._errors import SandglassError
from sandglass._resource import Resource

# The controller keeps trying after these, but their cause is mostly a typing error, so a wait gives up early.
_LIKELY_MISTAKES = ("ImagePullFailed", "NameTaken")
_LONGEST_WAIT_ON_MISTAKE = 30
_WATCH_SECONDS = 3
_PAUSE_BETWEEN_WATCHES = 0.1
# As while the API server restarts.
_PASSING_FAILURES = ("Unreachable", "ServerError")
_PAUSE_AFTER_FAILURE = 1

_log = logging.getLogger("sandglass")


@dataclass(frozen=True)
class Waiter:
    cluster: Cluster
    timeout: float
    monotonic: Callable[[], float] = time.monotonic

    def until_ready(self, written: Resource, is_enough: Callable[[Resource], bool] = lambda _: False) -> Resource:
        """Returns the resource once it is Ready for this spec or a later one, or its status passes the test."""
        reason, reason_since = written.reason, self.monotonic()

        def is_ready(latest: Resource) -> bool:
            nonlocal reason, reason_since
            if latest.reason != reason:
                reason, reason_since = latest.reason, self.monotonic()
            if not latest.is_observed or latest.generation < written.generation:
                return False
            if is_enough(latest) or latest.holds("Ready"):
                return True
            is_mistake = reason in _LIKELY_MISTAKES and self.monotonic() - reason_since >= _LONGEST_WAIT_ON_MISTAKE
            if is_mistake or latest.holds("Stalled"):
                raise SandglassError(reason, f"{latest}: {latest.message} ({reason})")
            return False

        return self.until(written, is_ready)

    def settled(self, known: Resource) -> Resource:
        """Its present state, but not that of the moment between a sandbox's start and its readiness."""
        current = self.cluster.refresh(known)
        if not current.is_about_to_be_ready:
            return current
        return self.until(current, lambda latest: not latest.is_about_to_be_ready)

    def until(self, known: Resource, test: Callable[[Resource], bool]) -> Resource:
        earlier, moved_at = known, self.monotonic()
        with closing(self._states(known)) as states:
            while not (latest := next(states)).is_being_deleted:
                if test(latest):
                    return latest
                # An advance may take any time, as long as it moves.
                if latest.reason == "Advancing" and latest.advanced_seconds != earlier.advanced_seconds:
                    moved_at = self.monotonic()
                if self.monotonic() - moved_at >= self.timeout:
                    raise self._timed_out(latest)
                earlier = latest
        raise known.deleted()

    def _states(self, known: Resource) -> Generator[Resource, None, None]:
        """Never ends, and is never silent for long, so that its reader can look at the time."""
        yield known
        latest = known
        while True:
            try:
                for latest in self.cluster.watch(known, _WATCH_SECONDS):
                    yield latest
                latest = self.cluster.refresh(known)
            except SandglassError as error:
                if error.reason not in _PASSING_FAILURES:
                    raise
                _log.warning("Could not watch %s, and will try again: %s", known, error)
                time.sleep(_PAUSE_AFTER_FAILURE)
            yield latest
            time.sleep(_PAUSE_BETWEEN_WATCHES)

    def _timed_out(self, latest: Resource) -> SandglassError:
        state = (
            f"{latest.message} ({latest.reason}); give the Client a longer timeout if it needs one"
            if latest.is_observed
            else "the controller has not seen it; run sandglass doctor"
        )
        return SandglassError("Timeout", f"gave up on {latest} after {self.timeout:g} s: {state}")
