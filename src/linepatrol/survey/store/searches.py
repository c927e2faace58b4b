"""What a search by example reads of a survey, and adding what it proposes."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

import sqlalchemy as sa

from linepatrol.core.boxes import Box, Size
from linepatrol.survey.record.observations import key_of
from linepatrol.survey.record.searches import Lookalikes, Search
from linepatrol.survey.store.database import Db, add_new, now
from linepatrol.survey.store.observations import homes
from linepatrol.survey.store.schema import (
    is_flown,
    lookalikes,
    photos,
    searches,
    spot_states,
    spots,
    with_states,
)


class ToSearch(NamedTuple):
    id: int
    digest: str
    path: Path
    size: Size


class Marked(NamedTuple):
    """A spot as it has been concluded. It has no `finding` if it is not shown."""

    key: str
    finding: int | None
    label: str
    status: str
    is_reported: bool
    box: Box


def photos_to_search(db: Db) -> list[ToSearch]:
    """In the order of their hashes, so that the first are a random sample."""
    query = sa.select(*photos.c["id", "digest", "width", "height"]).select_from(with_states)
    rows, paths = db.execute(query.where(is_flown).order_by(photos.c.digest)).all(), homes(db)
    return [ToSearch(key, digest, paths[key][0], (x, y)) for key, digest, x, y in rows]


def marked_as(db: Db, label: str) -> dict[str, list[Marked]]:
    """By photo's digest: the spots that have the label, or had it when they were first seen."""
    query = sa.select(spots.c.photo, spots.c.key, *spot_states.c[Marked._fields[1:]])
    query = query.join(spots, spots.c.id == spot_states.c.id).order_by(spots.c.key)
    marked = defaultdict(list)
    for photo, *row in db.execute(
        query.where((spots.c.label == label) | (spot_states.c.label == label))
    ):
        marked[photo].append(Marked._make([*row[:-1], tuple(row[-1])]))
    return dict(marked)


def add_lookalikes(
    db: Db, photo: str, label: str, scores: Mapping[str, float], replaced: Iterable[Lookalikes]
) -> None:
    keys = sorted(one.key for one in replaced)
    row = {"photo": photo, "label": label, "scores": dict(scores), "replaces": keys}
    add_new(db, lookalikes, [row | {"key": key_of(photo, label, sorted(scores.items()), keys)}])


def add_search(db: Db, search: Search) -> None:
    if search not in read_searches(db):
        add_new(db, searches, [search._asdict() | {"at": now()}])


def read_searches(db: Db) -> list[Search]:
    """The latest of each label."""
    rows = db.execute(sa.select(*searches.c[Search._fields]).order_by(*searches.c["label", "at"]))
    return list({row.label: Search._make(row) for row in rows}.values())
