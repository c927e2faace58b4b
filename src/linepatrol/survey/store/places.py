"""Which tower each photo is at: where a person has put it, or else where it is proposed to be."""

import json
from collections.abc import Collection, Iterator, Sequence

import numpy as np
import sqlalchemy as sa

from linepatrol.core.errors import InputError
from linepatrol.photos.earth import in_space, middle
from linepatrol.photos.tags import Position
from linepatrol.survey.record.statements import Kind, Said
from linepatrol.survey.store.database import Condition, Db, Row, one_of, put
from linepatrol.survey.store.observations import GIVEN
from linepatrol.survey.store.schema import photo_states, photos, places, statements
from linepatrol.survey.store.settings import identity
from linepatrol.survey.store.statements import on_photos, place_key, read_statements
from linepatrol.survey.store.towers import new_tower, tower_rows
from linepatrol.survey.towers.register import (
    CLUSTER,
    ELSEWHERE,
    FORMER,
    LIST,
    PERSON,
    SAME_SITE,
    Counterparts,
    TowerRef,
    TowerRow,
    apart,
)

EARLIER = "earlier"
"""It marks the line of a tower whose name means another in this survey."""


def resolve_places(db: Db, only: Collection[str] | None = None) -> None:
    """Find the tower that each reference means. One that photos are at is added if need be."""
    named = sa.select(*statements.c["place", "kind", "flight"]).distinct()
    wanted = statements.c.place.is_not(None) if only is None else one_of(statements.c.place, only)
    said, own = db.execute(named.where(wanted)).all(), identity(db)
    with_photos = {row.place for row in said if row.kind == Kind.MOVE}
    if only is None:
        with_photos |= set(db.scalars(sa.select(photos.c.place).distinct())) - {None}
        db.execute(places.delete())
    if not (
        keys := sorted(
            with_photos | {row.place for row in said}, key=lambda k: (k not in with_photos, k)
        )
    ):
        return
    rows = tower_rows(db)
    counterparts, stand_ins = Counterparts(rows), _StandIns(db, rows)
    said_here, found = {row.place for row in said if row.flight == own}, []
    for key in keys:
        ref = TowerRef(*json.loads(key))
        # A person who names a new tower means that it is none of those that are there.
        is_new = ref.source == PERSON and key in said_here and not ref.line.startswith(EARLIER)
        tower = counterparts.of(ref, by_position=not is_new)
        tower = tower or stand_ins.of(ref, may_add=key in with_photos)
        found.append({"key": key, "tower_id": tower.id if tower else None})
    put(db, places, found)


def photo_homes(db: Db, only: Collection[int] | None = None) -> Iterator[tuple[Row, int | None]]:
    """Each photo with its tower's id. The row also has what it was last concluded from."""
    query = sa.select(*photos.c["id", "digest", "tower_id", "place"], *GIVEN)
    query = query.add_columns(
        photos.c.matched_with.is_(None), *photo_states.c["given", "structure"]
    )
    query = query.outerjoin(photo_states, photo_states.c.id == photos.c.id)
    rows = db.execute(query if only is None else query.where(one_of(photos.c.id, only))).all()
    moving: list[Condition] = [
        statements.c.place.is_not(None),
        statements.c.kind.in_((Kind.MOVE, Kind.UNDO)),
    ]
    moving += [] if only is None else [on_photos(row.digest for row in rows)]
    said = Said.of(read_statements(db, *moving))
    keys = {row.id: row.place for row in rows if row.place}
    for row in (row for row in rows if row.digest in said.about):
        if (moves := said.standing(row.digest).get("moved")) and (ref := moves[-1].tower):
            keys[row.id] = place_key(ref)
    resolved = places.select().where(one_of(places.c.key, set(keys.values())))
    towers: dict[str, int | None] = dict(db.execute(resolved).all()) if keys else {}
    return ((row, towers.get(keys[row.id]) if row.id in keys else row.tower_id) for row in rows)


def tower_to_move_to(
    db: Db, tower: int | str, cameras: Sequence[Position]
) -> tuple[int | None, TowerRef]:
    """By its id or title. Without a list, a new name is a new tower, where the `cameras` are."""
    rows = tower_rows(db)
    if isinstance(tower, int):
        if not (named := [row for row in rows if row.id == tower]):
            raise InputError(f"The survey has no tower {tower}.")
    else:
        named = [row for row in rows if row.title == tower]
        named = named or [row for row in rows if row.name.casefold() == tower.casefold()]
    if len(named) > 1:
        raise InputError(f"Several lines have a tower '{tower}'. Choose it with its line.")
    if named:
        return named[0].id, named[0].ref
    if not str(tower).strip() or any(row.source == LIST for row in rows):
        raise InputError(f"The list has no tower '{tower}'.")
    latitude, longitude = middle(cameras) if cameras else (None, None)
    return None, TowerRef("", str(tower), PERSON, latitude, longitude)


class _StandIns:
    """For the towers that no list, folder or site of this survey is."""

    def __init__(self, db: Db, rows: Sequence[TowerRow]) -> None:
        self.db, self.by_title = db, {row.ref[:2]: row for row in rows}
        self.sites = [row for row in rows if row.source == PERSON and row.line.startswith(EARLIER)]
        self.points = in_space(np.array([row.ref[3:] for row in self.sites], float).reshape(-1, 2))

    def of(self, ref: TowerRef, may_add: bool) -> TowerRow | None:
        """Earlier surveys' sites go by position alone."""
        line, is_site = ref.line, ref.source == CLUSTER
        if is_site:
            line, point = EARLIER, in_space(np.array(ref[3:], float))
            away = np.nan_to_num(np.linalg.norm(self.points - point, axis=1), nan=np.inf)
            if away.min(initial=np.inf) <= SAME_SITE:
                return self.sites[int(away.argmin())]
        while row := self.by_title.get((line, ref.name)):
            if not is_site and row.source in (FORMER, PERSON) and not apart(ref, row) > ELSEWHERE:
                return row
            line = f"{line} {EARLIER}".strip()
        if not may_add:
            return None
        source = FORMER if ref.source in (LIST, FORMER) else PERSON
        (row,) = tower_rows(self.db, [new_tower(self.db, ref._replace(line=line, source=source))])
        self.by_title[line, ref.name] = row
        if is_site:
            self.sites.append(row)
            self.points = np.vstack([self.points, point])
        return row
