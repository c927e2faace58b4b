"""What a report says about the job: for whom, by whom, which line and when."""

from dataclasses import dataclass, fields
from datetime import date


@dataclass(frozen=True)
class Details:
    """Each is what a person typed, else the profile's, else what the photos say, else empty."""

    client: str = ""
    line: str = ""
    flown: str = ""
    contractor: str = ""
    pilot: str = ""
    aircraft: str = ""
    reference: str = ""


NAMES = tuple(field.name for field in fields(Details))


def in_words(day: date) -> str:
    """A month's name can't be misread in any country.

    >>> in_words(date(2025, 6, 1))
    '1 Jun 2025'
    """
    return f"{day.day} {day:%b} {day.year}"
