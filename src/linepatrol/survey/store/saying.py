"""`say`: the one way in for what people decide, by page, command, Python or workbook."""

import secrets
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

import sqlalchemy as sa

from linepatrol.survey.record.findings import Finding
from linepatrol.survey.record.naming import claim_names, settle_names
from linepatrol.survey.record.observations import Spot
from linepatrol.survey.record.statements import Kind, Statement
from linepatrol.survey.store import concluding
from linepatrol.survey.store.conclusions import findings_around
from linepatrol.survey.store.database import Db, among, now, one_of
from linepatrol.survey.store.observations import add_spots
from linepatrol.survey.store.places import resolve_places
from linepatrol.survey.store.schema import photos, places, statements, subjects
from linepatrol.survey.store.settings import identity
from linepatrol.survey.store.statements import add_statements, place_key

_MOVING = {Kind.MOVE, Kind.REMOVE}
"""These can change what counts against other towers."""


def say(db: Db, who: str, drafts: Sequence[Statement]) -> int | None:
    """Add the statements as one step, and conclude again. Gives its number, if there were any."""
    if not drafts:
        return None
    made = _signed(db, who, drafts)
    named = photo_ids(db, made)
    step, before = last_step(db) + 1, findings_around(db, {*named, *_rivals(db, made)})
    around = {*named, *(finding.sightings[0].photo_id for finding in before)}

    def name(naming: Iterable[Statement], findings: list[Finding]) -> list[Finding]:
        if not (names := _signed(db, who, list(naming))):
            return findings
        add_statements(db, names, step)
        return concluding.refresh(db, {*around, *photo_ids(db, names)})

    # A merge or an inspection may have left an order with a name that another has claimed too, or
    # that it has not claimed.
    before = name(settle_names((), before, before), before)
    before = name(claim_names(before), before)
    add_statements(db, made, step)
    drawn = (one for one in made if one.kind == Kind.DRAW)
    add_spots(db, (Spot(0, *seen, one.at) for one in drawn for seen in one.spots))
    if any(one.subject_kind in _MOVING for one in made):
        conclude = partial(concluding.settle, db)
    else:
        resolve_places(db, keys := {place_key(one.tower) for one in made if one.tower})
        at = [row.tower_id for row in among(db, places.c.key, keys) if row.tower_id]
        conclude = partial(concluding.refresh, db, at=at)
    after = conclude(named)
    after = name(settle_names(made, before, after), after)
    name(claim_names(after), after)
    return step


def photo_ids(db: Db, made: Sequence[Statement]) -> list[int]:
    digests = {digest for one in made for digest in one.digests}
    return list(db.scalars(sa.select(photos.c.id).where(one_of(photos.c.digest, digests))))


def last_step(db: Db) -> int:
    return db.scalar(sa.select(sa.func.max(statements.c.step))) or 0


def _rivals(db: Db, made: Sequence[Statement]) -> list[int]:
    """The photos that claim a name which these claim too. A merge can leave them at two towers."""
    digests = {digest for one in made for digest in one.digests}
    claims = subjects.join(statements, statements.c.id == subjects.c.statement)
    names = sa.select(statements.c.name).select_from(claims)
    names = names.where(one_of(subjects.c.photo, digests)).correlate(None)
    query = sa.select(photos.c.id).select_from(
        claims.join(photos, photos.c.digest == subjects.c.photo)
    )
    return list(db.scalars(query.where(statements.c.name.in_(names))))


def _signed(db: Db, who: str, drafts: Sequence[Statement]) -> list[Statement]:
    """A decision is checked against what its author saw, so they have seen all that it is about."""
    if not drafts:
        return []
    digests = {digest for one in drafts for digest in (*one.digests, *one.beside)}
    query = sa.select(subjects).join(statements, statements.c.id == subjects.c.statement)
    is_plain = statements.c.kind.not_in((Kind.NAME, Kind.UNDO, Kind.REMARK, Kind.SIGN_OFF))
    earlier = defaultdict(list)
    for photo, key in db.execute(query.where(one_of(subjects.c.photo, digests), is_plain)):
        earlier[photo].append(key)
    at, flight, made = now(), identity(db), []
    for one in drafts:
        is_about_photos = one.kind not in (Kind.NAME, Kind.UNDO) and not one.is_about_tower
        there = (*one.digests, *one.beside) if is_about_photos else ()
        seen = sorted({*one.seen, *(key for digest in there for key in earlier[digest])})
        signature = {"id": secrets.token_hex(8), "who": who, "at": at, "flight": flight}
        made.append(replace(one, seen=seen, beside=(), **signature))  # type: ignore[arg-type]
    return made
