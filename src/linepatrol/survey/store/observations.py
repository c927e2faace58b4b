"""Adding what the program has seen, and reading it back."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from pydantic import TypeAdapter
from sqlalchemy.dialects.sqlite import insert

from linepatrol.core.boxes import Size
from linepatrol.photos.tags import Tags
from linepatrol.survey.record.naming import name_for
from linepatrol.survey.record.observations import (
    UNPLACED,
    Link,
    LocatedString,
    Look,
    ModelBox,
    PhotoFacts,
    Placing,
    Spot,
)
from linepatrol.survey.record.searches import Lookalikes
from linepatrol.survey.store.database import Db, add_new, among, next_number, now, one_of
from linepatrol.survey.store.schema import (
    CARRIED,
    batches,
    files,
    links,
    lookalikes,
    looks,
    photo_states,
    photos,
    placings,
    runs,
    spots,
)
from linepatrol.survey.store.settings import identity

_BOXES, _PLACING = TypeAdapter(list[ModelBox]), TypeAdapter(Placing)
_STRINGS = TypeAdapter(list[LocatedString])
GIVEN = photos.c["flight", "run", "batch", "doubt", "zoom_id", "taken", "latitude", "longitude"]
"""The columns of a photo that a conclusion reads, and that may change."""


def add_run(db: Db, model: str, card: Mapping[str, Any]) -> tuple[str, set[str]]:
    """Gives when it began, and the digests of the photos that it has looked at."""
    new = insert(runs).values(model=model, card=card, started=now())
    kept = new.on_conflict_do_update(["model"], set_={"card": card})
    started: str = db.execute(kept.returning(runs.c.started)).scalar_one()
    return started, set(db.scalars(sa.select(looks.c.photo).where(looks.c.run == model)))


def add_photo(db: Db, digest: str, size: Size, tags: Tags, run: str) -> int:
    """It is this survey's own from now on, and `run`'s look at it stands. Gives its id."""
    names = ("width", "height", "latitude", "longitude", "target_latitude", "target_longitude")
    numbers = (*size, *(tags.position or (None, None)), *(tags.target or (None, None)))
    values: dict[str, object] = dict(zip(names, numbers, strict=True))
    values |= {"taken": tags.taken, "yaw": tags.yaw, "pitch": tags.pitch, "flight": identity(db)}
    values |= {"run": run, "looked_at": now(), "matched_with": None, "place": None, "path": None}
    day = tags.taken.date() if tags.taken else None
    new = insert(photos).values(digest=digest, day=day or date.today(), **values)
    # A placing goes by the boxes of one look.
    kept = {"day": day or photos.c.day, "batch": sa.case((photos.c.run == run, photos.c.batch))}
    upsert = new.on_conflict_do_update(["digest"], set_=values | kept)
    return int(db.execute(upsert.returning(photos.c.id)).scalar_one())


def retag(db: Db, path: Path, tags: Tags) -> None:
    """For a file whose tags have come from elsewhere since it was inspected."""
    latitude, longitude = tags.position or (None, None)
    photo = sa.select(files.c.photo_id).where(files.c.path == path, ~files.c.replaced)
    change = photos.update().where(photos.c.id.in_(photo)).values(yaw=tags.yaw, pitch=tags.pitch)
    day = tags.taken.date() if tags.taken else photos.c.day
    db.execute(change.values(latitude=latitude, longitude=longitude, taken=tags.taken, day=day))


def add_look(db: Db, digest: str, run: str, look: Look) -> None:
    row = {"photo": digest, "run": run, "strings": look.strings, "flaw": look.flaw}
    add_new(db, looks, [row | {"boxes": _BOXES.dump_json(look.boxes).decode()}])


def add_spots(db: Db, seen: Iterable[Spot], is_carried: bool = False) -> None:
    """Those that are new get this survey's next numbers, in their order."""
    given = {spot.key: spot for spot in seen}
    known = {row.key: row for row in among(db, spots.c.key, given)}
    for row in (row for row in known.values() if given[row.key].observed < row.observed):
        db.execute(spots.update().filter_by(id=row.id), {"observed": given[row.key].observed})
    first = next_number(db, spots.c.id, spots.c.id < CARRIED)
    if is_carried:
        first = max(CARRIED + 1, next_number(db, spots.c.id))
    rows = [
        spot._asdict()
        | {"id": number, "name": name_for(spot.key), "numbered": spot.id if is_carried else None}
        for number, spot in enumerate((s for s in given.values() if s.key not in known), first)
    ]
    add_new(db, spots, rows)


def add_links(db: Db, proposed: Collection[Link]) -> None:
    keys = (key for link in proposed for key in (link.a, link.b))
    photo = {row.key: row.photo for row in among(db, spots.c.key, keys)}
    pairs = ((link.is_defect, *sorted((link.a, link.b))) for link in proposed)
    rows = [
        {"is_defect": is_defect, "a": a, "b": b, "photo_a": photo[a], "photo_b": photo[b]}
        for is_defect, a, b in pairs
    ]
    add_new(db, links, rows)


def add_batch(
    db: Db, batch: str, strings: list[LocatedString], placed: Mapping[str, Placing]
) -> None:
    """`placed` is by digest."""
    add_new(db, batches, [{"batch": batch, "strings": _STRINGS.dump_json(strings).decode()}])
    rows = [
        {"photo": digest, "batch": batch, "body": _PLACING.dump_json(placing).decode()}
        for digest, placing in placed.items()
    ]
    add_new(db, placings, rows)


def own_photos(db: Db) -> dict[str, int]:
    """The ids of those that this survey has inspected, by digest."""
    query = sa.select(photos.c.digest, photos.c.id).where(photos.c.flight == identity(db))
    return dict(db.execute(query).all())


def spots_in(db: Db, digests: Iterable[str]) -> list[Spot]:
    query = sa.select(*spots.c[Spot._fields]).where(one_of(spots.c.photo, digests))
    rows = db.execute(query.order_by(spots.c.id))
    return [Spot._make(row)._replace(box=tuple(row.box)) for row in rows]


def lookalikes_in(db: Db, digests: Iterable[str]) -> dict[str, list[Lookalikes]]:
    by_photo = defaultdict(list)
    for row in among(db, lookalikes.c.photo, digests):
        by_photo[row.photo].append(Lookalikes(row.key, row.label, row.scores, row.replaces))
    return by_photo


def read_photos(db: Db, ids: Iterable[int]) -> list[PhotoFacts]:
    """Each is at the tower that it has been concluded to be of."""
    query = sa.select(*photos.c["id", "digest", "day", "matched_with"], *GIVEN, placings.c.body)
    query = query.add_columns(photo_states.c.tower_id).select_from(photos)
    query = query.outerjoin(photo_states, photo_states.c.id == photos.c.id).outerjoin(
        placings, (placings.c.photo == photos.c.digest) & (placings.c.batch == photos.c.batch)
    )
    rows = db.execute(query.where(one_of(photos.c.id, ids)).order_by(photos.c.id)).all()
    digests = [row.digest for row in rows]
    looked: dict[str, dict[str, Look]] = defaultdict(dict)
    for look in among(db, looks.c.photo, digests):
        looked[look.photo][look.run] = Look(
            look.strings, look.flaw, _BOXES.validate_json(look.boxes)
        )
    own = defaultdict(list)
    for spot in spots_in(db, digests):
        own[spot.photo].append(spot)
    proposed = lookalikes_in(db, own) if own else {}
    return [
        PhotoFacts(
            *(row.id, row.digest, row.flight, row.day, row.taken, row.latitude, row.longitude),
            tower_id=row.tower_id,
            doubt=row.doubt if row.tower_id else None,
            has_zoom_twin=bool(row.zoom_id),
            is_matched=bool(row.matched_with),
            run=row.run,
            looks=looked[row.digest],
            placing=_PLACING.validate_json(row.body) if row.body else UNPLACED,
            spots=own[row.digest],
            lookalikes=proposed.get(row.digest, ()),
        )
        for row in rows
    ]


def located_strings(db: Db, seen: Sequence[PhotoFacts]) -> dict[int, list[LocatedString]]:
    """By photo's id: all the strings of the batch that it is placed in."""
    placed = (photo.id for photo in seen if photo.placing is not UNPLACED)
    query = sa.select(photos.c.id, photos.c.batch).where(one_of(photos.c.id, placed))
    batch_of = dict(db.execute(query).all())
    rows = among(db, batches.c.batch, set(batch_of.values())) if batch_of else ()
    strings = {row.batch: _STRINGS.validate_json(row.strings) for row in rows}
    return {photo: strings[batch] for photo, batch in batch_of.items()}


def homes(db: Db, only: Iterable[int] | None = None) -> dict[int, tuple[Path, bool]]:
    """The file that stands for each photo, and whether another has since taken its path."""
    ids = None if only is None else list(only)
    earlier = sa.select(photos.c.id, photos.c.path, sa.false()).where(photos.c.path.is_not(None))
    own = sa.select(*files.c["photo_id", "path", "replaced"]).where(files.c.photo_id.is_not(None))
    if ids is not None:
        earlier = earlier.where(one_of(photos.c.id, ids))
        own = own.where(one_of(files.c.photo_id, ids))
    rows = (
        *db.execute(earlier),
        *db.execute(own.order_by(files.c.replaced.desc(), files.c.id.desc())),
    )
    return {photo: (path, bool(replaced)) for photo, path, replaced in rows}
