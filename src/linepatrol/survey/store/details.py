"""The report's details: those that a person typed, else the profile's, else the photos'."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict
from datetime import datetime

import sqlalchemy as sa
from PIL import Image

from linepatrol.core.errors import InputError
from linepatrol.photos.photo import FORMATS
from linepatrol.photos.tags import read_aircraft, read_pilot
from linepatrol.survey.record.details import NAMES, Details, in_words
from linepatrol.survey.record.texts import LONGEST_DETAIL
from linepatrol.survey.store.database import Db
from linepatrol.survey.store.schema import (
    files,
    is_flown,
    photo_states,
    photos,
    towers,
    with_states,
)
from linepatrol.survey.store.settings import setting, store_setting, stored_profile
from linepatrol.survey.towers.register import FOLDER, LIST

SAMPLED = 24
"""The most photos that are opened for their tags: one of each day and size."""
NAMED = 4
"""The most lines, pilots or aircraft that are named."""


def read_details(db: Db) -> Details:
    given = {name: text for name, text in stored_profile(db) if name in NAMES and text}
    return Details(**asdict(_from_photos(db)) | given | setting(db, "details", {}))


def store_details(db: Db, changes: Mapping[str, str]) -> None:
    """An empty text goes back to what the profile or the photos say."""
    typed = setting(db, "details", {})
    for name, text in changes.items():
        if name not in NAMES:
            raise InputError(f"A report has no detail '{name}'. It has {', '.join(NAMES)}.")
        if len(text) > LONGEST_DETAIL:
            raise InputError(f"`{name}=` can have at most {LONGEST_DETAIL} characters.")
        typed[name] = " ".join(text.split())
    store_setting(db, "details", {name: text for name, text in typed.items() if text})


def flown(db: Db) -> list[datetime]:
    """When its first and last photos were taken, if any says."""
    span = sa.select(sa.func.min(photos.c.taken), sa.func.max(photos.c.taken))
    return list(filter(None, db.execute(span.select_from(with_states).where(is_flown)).one()))


def _from_photos(db: Db) -> Details:
    lines = sa.select(towers.c.line).group_by(towers.c.line).order_by(sa.func.min(towers.c.rank))
    visited = lines.where(towers.c.id.in_(sa.select(photo_states.c.tower_id).where(is_flown)))
    listed = lines.where(towers.c.source.in_((LIST, FOLDER)))
    sample = sa.select(sa.func.min(files.c.path)).select_from(with_states.join(files))
    sample = sample.where(~files.c.replaced, is_flown).group_by(photos.c.day, photos.c.width)
    aircraft, pilots = [], []
    for path in db.scalars(sample.limit(SAMPLED)):
        with suppress(OSError, ValueError, SyntaxError), Image.open(path, formats=FORMATS) as image:
            aircraft.append(read_aircraft(image))
            pilots.append(read_pilot(image))
    return Details(
        line=_listed(db.scalars(visited)) or _listed(db.scalars(listed)),
        flown=" to ".join(dict.fromkeys(map(in_words, flown(db)))),
        pilot=_listed(pilots),
        aircraft=_listed(aircraft),
    )


def _listed(names: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(name[:LONGEST_DETAIL] for name in names if name))
    more = len(distinct) - NAMED
    return "; ".join(distinct[:NAMED]) + (f"; and {more} more" if more > 0 else "")
