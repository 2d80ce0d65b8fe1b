from collections.abc import Callable
from datetime import datetime

import pytest
from fake_api import FakeApi

from sandglass import Client, ClockControl, Sandbox, SandglassError


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda clock: clock.advance(-1), "to go back, use set"),
        (lambda clock: clock.advance("1d"), "give a timedelta"),
        (lambda clock: clock.advance_to("soon"), "not in ISO 8601"),
        (lambda clock: clock.advance_to("2030-01-01T00:00:00"), "has no time zone"),
        (lambda clock: clock.advance_to("2001-01-01T00:00:00Z"), "its time is already"),
        (lambda clock: clock.set(datetime.fromisoformat("2030-01-01")), "has no time zone"),
        (lambda clock: clock.set(), "either a date or an offset"),
        (lambda clock: clock.set(offset=0), "Recreate would restart it"),
    ],
)
def test_mistake_edits_nothing(
    api: FakeApi, client: Client, change: Callable[[ClockControl], None], words: str
) -> None:
    box = Sandbox(spec={"updatePolicy": "Recreate"}, client=client)
    with pytest.raises((TypeError, ValueError, SandglassError), match=words):
        change(box.clock)
    assert api.sent("PATCH") == []
