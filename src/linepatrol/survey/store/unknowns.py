"""Finding the files and photos that count against each tower."""

from collections import defaultdict
from collections.abc import Iterator

import sqlalchemy as sa

from linepatrol.photos.files import Problem
from linepatrol.survey.record.statements import Said, values_of
from linepatrol.survey.store.database import Db, put
from linepatrol.survey.store.schema import (
    files,
    is_flown,
    is_standing,
    is_unread,
    looks,
    photo_states,
    photos,
    removed_files,
    statements,
    subjects,
    with_states,
)
from linepatrol.survey.store.settings import setting
from linepatrol.survey.store.statements import read_statements
from linepatrol.survey.store.towers import tower_rows
from linepatrol.survey.towers.register import FOLDER, LIST
from linepatrol.survey.towers.unknowns import (
    UNPLACED,
    UNREACHED,
    UNREAD,
    File,
    Unknown,
    unknowns_by_tower,
)
from linepatrol.survey.towers.visits import REACH

_PATH = sa.type_coerce(files.c.path, sa.LargeBinary)
_WHERE = _PATH, *photos.c["latitude", "longitude", "taken"], files.c.folder_tower


def read_unknowns(db: Db) -> dict[int, list[Unknown]]:
    """By structure."""

    def placed() -> Iterator[File]:
        query = sa.select(*_WHERE, photo_states.c.tower_id).select_from(with_states.join(files))
        rows = db.execute(query.where(photo_states.c.tower_id.is_not(None), is_flown))
        return map(File._make, rows)

    _find_removed(db)
    visited = set(db.scalars(sa.select(photo_states.c.tower_id).distinct().where(is_flown)))
    rows = {row.id: row for row in tower_rows(db)}
    real = [row for row in rows.values() if row.source in (LIST, FOLDER) or row.id in visited]
    against = unknowns_by_tower(list(_unknown(db)), placed, real, setting(db, "reach", REACH))
    in_doubt = photos.c.rival.is_not(None), photo_states.c.has_finding, ~photo_states.c.is_moved
    rivals = sa.select(photos.c.rival, photos.c.digest).select_from(with_states)
    for rival, digest in db.execute(rivals.where(*in_doubt, is_flown)):
        against.setdefault(rival, []).append(Unknown(UNPLACED, digest))
    by_structure = defaultdict(set)
    for tower in against.keys() & rows.keys():
        by_structure[rows[tower].first].update(against[tower])
    return {first: sorted(unknowns) for first, unknowns in by_structure.items()}


def _find_removed(db: Db) -> None:
    unread = sa.select(files.c.key).where(files.c.problem.is_not(None))
    about = sa.select(subjects.c.statement).where(subjects.c.photo.in_(unread))
    said = Said.of(read_statements(db, statements.c.id.in_(about)))
    words = {key: values_of(said.standing(key), "removed") for key in said.about}
    db.execute(removed_files.delete())
    put(db, removed_files, [{"key": key} for key, out in words.items() if out and all(out)])


def _unknown(db: Db) -> Iterator[tuple[File, Unknown]]:
    is_waiting = (files.c.problem == Problem.WAITING) & ~files.c.replaced
    columns = files.c["latitude", "longitude", "taken", "folder_tower"]
    unread = sa.select(is_waiting, files.c.key, _PATH, *columns).where(is_unread)
    for waits, key, *file in db.execute(unread):
        yield File(*file), Unknown(UNREACHED if waits else UNREAD, key)
    # A photo of a span, far from any tower and with no string in it, tells against none.
    may_show = photos.c.latitude.is_(None) | looks.c.strings.is_distinct_from(0)
    matters = photo_states.c.has_finding | (may_show & photo_states.c.judgeable.is_not(False))
    is_new = photos.c.visit.is_(None)
    unplaced = sa.select(is_new, photos.c.digest, *_WHERE).group_by(photos.c.id)
    unplaced = unplaced.select_from(with_states.join(files).join(looks, is_standing))
    unplaced = unplaced.where(photo_states.c.structure.is_(None), is_flown, is_new | matters)
    for waits, key, *file in db.execute(unplaced):
        yield File(*file), Unknown(UNREACHED if waits else UNPLACED, key)
