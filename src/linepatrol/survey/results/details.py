"""What a report says about the job: for whom, by whom, which line and when."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, fields
from datetime import date

import sqlalchemy as sa
from PIL import Image

from linepatrol.core.errors import InputError
from linepatrol.photos.photo import FORMATS
from linepatrol.photos.tags import read_aircraft, read_pilot
from linepatrol.survey.store.database import setting, store_setting
from linepatrol.survey.store.profile import LONGEST_DETAIL, Profile
from linepatrol.survey.store.schema import files, photos, towers

SAMPLED = 24
"""The most photos that are opened for their tags: one of each day and size."""
NAMED = 4
"""The most lines, pilots or aircraft that are named."""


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


def read_details(db: sa.Connection, profile: Profile) -> Details:
    given = {name: text for name, text in profile if name in NAMES and text}
    return Details(**asdict(_from_photos(db)) | given | setting(db, "details", {}))


def store_details(db: sa.Connection, changes: Mapping[str, str]) -> None:
    """An empty text goes back to what the profile or the photos say."""
    typed = setting(db, "details", {})
    for name, text in changes.items():
        if name not in NAMES:
            raise InputError(f"A report has no detail '{name}'. It has {', '.join(NAMES)}.")
        if len(text) > LONGEST_DETAIL:
            raise InputError(f"`{name}=` can have at most {LONGEST_DETAIL} characters.")
        typed[name] = " ".join(text.split())
    store_setting(db, "details", {name: text for name, text in typed.items() if text})


def in_words(day: date) -> str:
    """A month's name can't be misread in any country.

    >>> in_words(date(2025, 6, 1))
    '1 Jun 2025'
    """
    return f"{day.day} {day:%b} {day.year}"


def _from_photos(db: sa.Connection) -> Details:
    span = db.execute(sa.select(sa.func.min(photos.c.taken), sa.func.max(photos.c.taken))).one()
    lines = sa.select(towers.c.line).group_by(towers.c.line).order_by(sa.func.min(towers.c.rank))
    flown = lines.where(towers.c.id.in_(sa.select(photos.c.tower_id)))
    sample = sa.select(sa.func.min(files.c.path)).join(photos).where(~files.c.replaced)
    sample = sample.group_by(sa.func.date(photos.c.taken), photos.c.width).limit(SAMPLED)
    aircraft, pilots = [], []
    for path in db.scalars(sample):
        with suppress(OSError, ValueError, SyntaxError), Image.open(path, formats=FORMATS) as image:
            aircraft.append(read_aircraft(image))
            pilots.append(read_pilot(image))
    return Details(
        line=_listed(db.scalars(flown)) or _listed(db.scalars(lines)),
        flown=" to ".join(dict.fromkeys(in_words(taken) for taken in span if taken)),
        pilot=_listed(pilots),
        aircraft=_listed(aircraft),
    )


def _listed(names: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(name[:LONGEST_DETAIL] for name in names if name))
    more = len(distinct) - NAMED
    return "; ".join(distinct[:NAMED]) + (f"; and {more} more" if more > 0 else "")
