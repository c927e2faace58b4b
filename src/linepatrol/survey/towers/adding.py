"""Adding a tower list to a survey without taking photos from the towers that they have."""

import sqlalchemy as sa

from linepatrol.core.errors import InputError
from linepatrol.survey.store.database import setting, store_setting
from linepatrol.survey.store.schema import photos, towers
from linepatrol.survey.towers.lists.listing import TowerList
from linepatrol.survey.towers.placing import place_photos
from linepatrol.survey.towers.register import LIST, apart, enter_list, find_structures, title
from linepatrol.survey.towers.visits import REACH


def add_list(db: sa.Connection, listed: TowerList, reach: float | None, replace: bool) -> int:
    """Gives how many towers of earlier lists stay. It raises if photos would lose their tower."""
    earlier = {row.id: row for row in db.execute(towers.select().where(towers.c.source == LIST))}
    if earlier and not replace:
        place_photos(db)
    placed = sa.select(photos.c.id, photos.c.tower_id)
    before = {photo: tower for photo, tower in db.execute(placed) if tower in earlier}
    store_setting(db, "reach", reach := reach or setting(db, "reach", REACH))
    heirs = enter_list(db, listed, replace)
    find_structures(db)
    now = {row.id: row for row in db.execute(towers.select().where(towers.c.source == LIST))}
    keys = {(tower.line, tower.name) for tower in listed.towers}
    staying = {key for key, row in now.items() if (row.line, row.name) not in keys}
    if replace or not before:
        return len(staying)
    place_photos(db)
    after = {row.id: row.tower_id for row in db.execute(placed)}
    moved = {key for key in earlier if apart(earlier[key], now[heirs.get(key, key)]) > reach}
    renamed = {
        row.structure
        for row in now.values()
        if row.id not in earlier and row.structure in staying
        if row.line == now[row.structure].line
    }
    lost = [
        tower
        for photo, tower in before.items()
        if after[photo] != heirs.get(tower, tower) or tower in moved or tower in renamed
    ]
    if lost:
        names = list(dict.fromkeys(title(earlier[key].line, earlier[key].name) for key in lost))
        raise InputError(
            f"{listed.path.name} would take {len(lost)} of this survey's photos from their towers"
            f" ({', '.join(names[:5])}{', ...' if len(names) > 5 else ''}), so nothing was changed."
            " If it is another line's list, give it a `line` column. To have it replace the"
            " survey's lists, add `replace_towers=`."
        )
    return len(staying)
