"""What a survey keeps for all its towers: its profile, its models and its other settings."""

from functools import lru_cache
from typing import Any

import sqlalchemy as sa

from linepatrol.survey.record.facts import Flight, Setting
from linepatrol.survey.record.profile import Profile
from linepatrol.survey.record.survey import defect_labels
from linepatrol.survey.store.database import Db, put
from linepatrol.survey.store.schema import (
    flights,
    is_flown,
    photos,
    runs,
    searches,
    settings,
    with_states,
)

_parsed = lru_cache(16)(Profile.model_validate_json)


def setting(db: Db, name: str, default: Any = None) -> Any:
    value = db.scalar(sa.select(settings.c.value).where(settings.c.name == name))
    return default if value is None else value


def store_setting(db: Db, name: str, value: object) -> None:
    put(db, settings, [{"name": name, "value": value}])


def identity(db: Db) -> str:
    """Its key as a flight. Its copies have the same."""
    return str(setting(db, "identity"))


def stored_profile(db: Db) -> Profile:
    text = sa.select(sa.cast(settings.c.value, sa.Text)).where(settings.c.name == "profile")
    return _parsed(db.scalar(text) or "{}")


def read_setting(db: Db) -> Setting:
    own, profile = identity(db), stored_profile(db)
    earlier = {
        row.key: Flight(row.name, _parsed(row.profile)) for row in db.execute(flights.select())
    }
    classes = (
        item for card in db.scalars(sa.select(runs.c.card)) for item in card["classes"].items()
    )
    return Setting(
        own,
        flights=earlier | {own: Flight("", profile)},
        parts=sorted({name for name, spec in classes if spec.get("part_of")}),
        strings=setting(db, "strings", profile.strings),
        strings_before=setting(db, "strings before"),
    )


def standing_models(db: Db) -> list[dict[str, Any]]:
    """The name, version, classes and limits of each model whose results stand."""
    in_use = sa.exists().select_from(with_states).where(photos.c.run == runs.c.model, is_flown)
    rows = db.execute(sa.select(runs.c.card, runs.c.model).where(in_use))
    return [card | {"version": digest[:12]} for card, digest in rows]


def known_labels(db: Db) -> list[str]:
    """The models' first, then the profile's own, its catalogue's, and any that was searched for."""
    profile, known = stored_profile(db), dict[str, str]()
    listed = (entry.label for entry in profile.entries)
    searched = db.scalars(sa.select(searches.c.label).distinct().order_by(searches.c.label))
    for label in (*defect_labels(standing_models(db)), *profile.labels, *listed, *searched):
        known.setdefault(label.casefold(), label)
    return list(known.values())
