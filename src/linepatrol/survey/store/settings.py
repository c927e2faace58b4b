"""What a survey keeps for all its towers: its profile, its models and its other settings."""

import base64
import io
from functools import lru_cache
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from PIL import Image

from linepatrol.core.settings import read_toml, validated
from linepatrol.photos.photo import FORMATS, Photo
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
        strings=setting(db, "strings") or profile.strings,
        strings_before=setting(db, "strings before"),
    )


def standing_models(db: Db) -> list[dict[str, Any]]:
    """The name, version, classes and limits of each model whose results stand."""
    in_use = sa.exists().select_from(with_states).where(photos.c.run == runs.c.model, is_flown)
    rows = db.execute(sa.select(runs.c.card, runs.c.model).where(in_use))
    return [card | {"version": digest[:12]} for card, digest in rows]


def known_labels(db: Db) -> list[str]:
    searched = db.scalars(sa.select(searches.c.label).distinct().order_by(searches.c.label))
    labels = [*defect_labels(standing_models(db)), *stored_profile(db).labels, *searched]
    return list(dict.fromkeys(labels))


def read_profile(path: Path) -> Profile:
    profile = validated(Profile, read_toml(path), path)
    if not profile.logo:
        return profile
    Photo(source := path.parent / profile.logo).view(size=(1, 1))  # names the fault, if any
    with Image.open(source, formats=FORMATS) as image:
        (logo := image.convert("RGBA")).thumbnail((600, 200))
    logo.save(encoded := io.BytesIO(), "PNG")
    return profile.model_copy(update={"logo": base64.b64encode(encoded.getvalue()).decode()})
