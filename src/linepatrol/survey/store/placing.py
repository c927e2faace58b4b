"""Storing the towers that positions, folders and lists propose for a survey's own photos."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np
import sqlalchemy as sa

from linepatrol.core.errors import InputError
from linepatrol.photos.earth import middle
from linepatrol.photos.files import capture
from linepatrol.photos.tags import Position
from linepatrol.survey.store.database import Db, Row, one_of, update_each
from linepatrol.survey.store.marked import is_exported
from linepatrol.survey.store.observations import homes
from linepatrol.survey.store.schema import files, is_standing, looks, photo_states, photos, towers
from linepatrol.survey.store.settings import identity, setting, store_setting
from linepatrol.survey.store.thermal import pair_thermal
from linepatrol.survey.store.towers import (
    INHERITED,
    enter_list,
    find_structures,
    new_tower,
    take_over,
    tower_rows,
)
from linepatrol.survey.towers.by_folder import FolderTree, natural
from linepatrol.survey.towers.lists.listing import TowerList
from linepatrol.survey.towers.placing import Proposal, propose
from linepatrol.survey.towers.register import (
    CLUSTER,
    FOLDER,
    LIST,
    TowerRef,
    apart,
    by_name,
    listed_as,
)
from linepatrol.survey.towers.visits import REACH, Tagged


def place_photos(db: Db) -> None:
    def new_site(name: str, place: Position) -> int:
        return new_tower(db, TowerRef("", name, CLUSTER, *place))

    find_structures(db)
    paths = {photo: path for photo, (path, _) in homes(db).items()}
    query = sa.select(photos.c.id, *photos.c[Tagged._fields[2:]], *photos.c[Proposal._fields])
    rows = db.execute(query.where(photos.c.flight == identity(db))).all()
    before = {row.id: Proposal(*row[-len(Proposal._fields) :]) for row in rows}
    tagged = [Tagged(row.id, paths[row.id], *row[1 : len(Tagged._fields) - 1]) for row in rows]
    proposed = dict(propose(tagged, tower_rows(db), setting(db, "reach", REACH), new_site))
    changed = {photo: new._asdict() for photo, new in proposed.items() if new != before[photo]}
    update_each(db, photos, changed)
    _follow_cameras(db, tagged, proposed)
    _pair_lenses(db, tagged)
    pair_thermal(db)


def add_list(db: Db, listed: TowerList, reach: float | None, replace: bool) -> int:
    """Gives how many towers of earlier lists stay. It raises if photos would lose their tower."""
    inherited = [row for row in tower_rows(db, setting(db, INHERITED, [])) if row.source == LIST]
    earlier = {row.id: row for row in tower_rows(db) if row.source == LIST}
    if earlier and not replace:
        place_photos(db)
    placed = sa.select(photos.c.id, photos.c.tower_id)
    before = {photo: tower for photo, tower in db.execute(placed) if tower in earlier}
    store_setting(db, "reach", reach := reach or setting(db, "reach", REACH))
    heirs = enter_list(db, listed, replace)
    keys = {(tower.line, tower.name) for tower in listed.towers}
    take_over(db, inherited, keys, in_use=set(before.values()))
    now = {row.id: row for row in tower_rows(db) if row.source == LIST}
    staying = {key for key, row in now.items() if row.ref[:2] not in keys}
    renamed = {
        row.structure
        for row in now.values()
        if row.id not in earlier and row.structure in staying
        if row.line == now[row.first].line
    }
    if replace or not before:
        return len(staying)
    place_photos(db)
    after = {row.id: row.tower_id for row in db.execute(placed)}
    moved = {t for t in set(before.values()) if apart(earlier[t], now[heirs.get(t, t)]) > reach}
    lost = [
        tower
        for photo, tower in before.items()
        if after[photo] != heirs.get(tower, tower) or tower in moved or tower in renamed
    ]
    if lost:
        names = list(dict.fromkeys(earlier[key].title for key in lost))
        raise InputError(
            f"{listed.path.name} would take {len(lost)} of this survey's photos from their towers"
            f" ({', '.join(names[:5])}{', ...' if len(names) > 5 else ''}), so nothing was changed."
            " If it is another line's list, give it a `line` column. To have it replace the"
            " survey's lists, add `replace_towers=`."
        )
    return len(staying)


def enter_folders(db: Db, inputs: Sequence[Path], folders: Mapping[Path, Path]) -> None:
    """A folder that is named as one listed tower is that tower.

    `folders` gives, for each that holds photos, the one whose name counts: for frames, their
    video's.
    """
    current = db.execute(files.select().where(~files.c.replaced).order_by(files.c.id)).all()
    entries = {row.id: row for row in current if row.path.parent in folders}
    there = {
        key: (
            folders[row.path.parent],
            None if row.latitude is None else (row.latitude, row.longitude),
        )
        for key, row in entries.items()
    }
    tree = FolderTree(inputs, list(there.values()), known := tower_rows(db))
    named = {entry: key for entry, (folder, _) in there.items() if (key := tree.keys[folder])}
    ids, namesakes = {row.ref[:2]: row.id for row in known}, by_name(known)
    for key in sorted(set(named.values()) - ids.keys(), key=natural):
        listed = listed_as(namesakes, *key)
        ids[key] = listed.id if listed else new_tower(db, TowerRef(*key, FOLDER, None, None))
    if named:
        update_each(db, files, {entry: {"folder_tower": ids[key]} for entry, key in named.items()})
        _choose_folders(db)


def _choose_folders(db: Db) -> None:
    """Of the folders that hold copies of a photo, the most like a tower's takes it.

    One that is left with nothing, such as a selection of the best photos, is no tower.
    """
    query = sa.select(*files.c["photo_id", "path"], *towers.c["id", "name", "source"])
    query = query.join_from(files, towers, towers.c.id == files.c.folder_tower)
    rows = db.execute(query.where(~files.c.replaced).order_by(files.c.id)).all()
    holders: dict[int, dict[int, Row]] = defaultdict(dict)
    for row in (row for row in rows if row.photo_id):
        holders[row.photo_id].setdefault(row.id, row)
    own = Counter(next(iter(holding)) for holding in holders.values() if len(holding) == 1)
    in_export = cache(is_exported)

    def likeness(row: Row) -> tuple[bool, bool, bool, bool]:
        is_numbered = any(map(str.isdigit, row.name))
        return not in_export(row.path.parent), row.source == LIST, is_numbered, own[row.id] > 0

    chosen = {photo: max(holding.values(), key=likeness).id for photo, holding in holders.items()}
    update_each(db, photos, {photo: {"folder_tower": tower} for photo, tower in chosen.items()})
    # A tower's folder that holds only another's photos stays, as not photographed.
    originals = (row for row in rows if not in_export(row.path.parent))
    kept = {row.id for row in originals if not row.photo_id or any(map(str.isdigit, row.name))}
    kept |= set(db.scalars(sa.select(photos.c.folder_tower).distinct()))
    for tower in {row.id for row in rows if row.source == FOLDER} - kept:
        db.execute(files.update().where(files.c.folder_tower == tower), {"folder_tower": None})
        db.execute(towers.delete().where(towers.c.id == tower))


def _follow_cameras(db: Db, tagged: Sequence[Tagged], proposed: Mapping[int, Proposal]) -> None:
    """A folder's tower, or a site, is where its photos were taken."""
    used = {proposal.tower_id or 0 for proposal in proposed.values()}
    db.execute(towers.delete().where(towers.c.source == CLUSTER, ~one_of(towers.c.id, used)))
    cameras = defaultdict(list)
    for row in (row for row in tagged if row.latitude is not None):
        tower, doubt, *_ = proposed[row.id]
        cameras[tower, bool(doubt)].append((row.latitude, row.longitude))
    middles = {
        row.id: dict(zip(("latitude", "longitude"), middle(np.array(places)), strict=True))
        for row in tower_rows(db)
        if row.source in (FOLDER, CLUSTER)
        if (places := cameras[row.id, False] or cameras[row.id, True])
    }
    update_each(db, towers, middles)


def _pair_lenses(db: Db, tagged: Sequence[Tagged]) -> None:
    """A wide frame is there for context. With a good zoom twin, it counts neither way."""
    lenses = {row.id: lens_of for row in tagged if (lens_of := capture(row.path))}
    is_good = looks.c.flaw.is_(None), looks.c.strings > 0
    query = sa.select(photos.c.id).join(looks, is_standing).where(*is_good)
    out = photo_states.c.is_removed | photo_states.c.judgeable.is_(False)
    good = set(db.scalars(query)) - set(db.scalars(sa.select(photo_states.c.id).where(out)))
    zooms = {shot: photo for photo, (shot, lens) in lenses.items() if lens == "Z" and photo in good}
    wide = {photo: shot for photo, (shot, lens) in lenses.items() if lens in "WV"}
    update_each(db, photos, {photo: {"zoom_id": zooms.get(shot)} for photo, shot in wide.items()})
