"""Python's dates and lengths of time, in the API's formats. Strings are the API's to check."""

import math
from datetime import datetime, timedelta, timezone
from decimal import Decimal

from dateutil.parser import isoparse

Length = timedelta | float


def seconds(name: str, length: Length) -> float:
    if isinstance(length, timedelta):
        return length.total_seconds()
    if isinstance(length, bool) or not isinstance(length, int | float):
        raise TypeError(f"{name} is {length!r}; give a timedelta or a number of seconds")
    if not math.isfinite(length):
        raise ValueError(f"{name} is {length}; give a finite number of seconds")
    return length


def positive_seconds(name: str, length: Length) -> float:
    count = seconds(name, length)
    if count <= 0:
        raise ValueError(f"{name} is {count:g} seconds; give more than 0")
    return count


def rate_text(name: str, rate: float) -> str:
    if isinstance(rate, bool) or not isinstance(rate, int | float):
        raise TypeError(f"{name} is {rate!r}; give a number, such as 60")
    return _number_text(rate)


def _number_text(number: float) -> str:
    """Has no exponent, and no more than the six decimals that a timedelta and a rate can have."""
    return f"{Decimal(f'{number:.6f}').normalize():f}"


def length_text(name: str, length: Length | str) -> str:
    return length if isinstance(length, str) else _number_text(seconds(name, length)) + "s"


def _aware(name: str, date: datetime) -> datetime:
    if not isinstance(date, datetime):
        raise TypeError(f'{name} is {date!r}; give a datetime or a string such as "2025-03-01T09:00:00Z"')
    if date.utcoffset() is None:
        raise ValueError(f"{name} {date.isoformat()} has no time zone; add one, such as tzinfo=timezone.utc")
    return date.astimezone(timezone.utc)


def parse_date(name: str, date: datetime | str) -> datetime:
    """Python's own parser takes neither Z nor nanoseconds before 3.11."""
    try:
        parsed = isoparse(date) if isinstance(date, str) else date
    except ValueError:
        raise ValueError(f'{name} {date!r} is not in ISO 8601; write it like "2025-03-01T09:00:00Z"') from None
    return _aware(name, parsed)


def date_text(name: str, date: datetime | str) -> str:
    return date if isinstance(date, str) else _aware(name, date).isoformat().replace("+00:00", "Z")
