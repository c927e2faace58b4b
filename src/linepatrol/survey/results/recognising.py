"""Recognising an earlier survey's towers and strings in a later one."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import sqlalchemy as sa

from linepatrol.photos.earth import metres
from linepatrol.survey.store.schema import photos, sightings, strings
from linepatrol.survey.towers.placing import SAME_SITE
from linepatrol.survey.towers.register import CLUSTER
from linepatrol.survey.towers.states import Tower


class Counterparts:
    """A site's number means nothing in another survey, so sites go by position."""

    def __init__(self, towers: Sequence[Tower]) -> None:
        self.named = {(t.line, t.name): t for t in towers if t.id and t.source != CLUSTER}
        self.placed = [tower for tower in towers if tower.latitude is not None]
        self.places = np.array([(t.latitude, t.longitude) for t in self.placed]).reshape(-1, 2)

    def of(self, tower: Tower) -> Tower | None:
        if tower.source != CLUSTER and (same := self.named.get((tower.line, tower.name))):
            return same
        if tower.latitude is None or tower.longitude is None:
            return None
        away = metres(self.places, (tower.latitude, tower.longitude))
        near = [self.placed[i] for i in np.flatnonzero(away <= SAME_SITE)]
        near = [t for t in near if t.name == tower.name or CLUSTER in (tower.source, t.source)]
        return near[0] if len(near) == 1 else None


def batches_at(db: sa.Connection) -> dict[int | None, list[str]]:
    """By tower."""
    query = sa.select(photos.c.tower_id, strings.c.batch).distinct().order_by(strings.c.batch)
    seen = sightings.join(photos).join(strings, strings.c.id == sightings.c.string_id)
    batches = defaultdict(list)
    for tower, batch in db.execute(query.select_from(seen)):
        batches[tower].append(batch)
    return batches
