"""What a survey shows, in the world's terms."""

from collections import defaultdict
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from stateful.simple import Sighting
from stateful.world import tower_at

from linepatrol.api.review import Seen
from linepatrol.survey.store.conclusions import read_findings, read_towers
from linepatrol.survey.store.orders import orders_called
from linepatrol.survey.store.schema import photo_states, photos, spot_states, spots, with_states

_CONCLUDED = (column for column in photo_states.c if column.name != "given")
_PHOTOS = with_states.select().with_only_columns(photos.c.digest, *_CONCLUDED)
_ORDERS = spots.join(spot_states, spots.c.id == spot_states.c.id).select()
_ORDERS = _ORDERS.with_only_columns(*spots.c["key", "photo"], *spot_states.c["work_order", "box"])
_LOCAL = {"id", "tower_id", "tower", "spot", "photo_id", "photo"}
"""These differ from copy to copy."""


@dataclass(eq=False)
class Defect:
    """A finding, with its sightings: the `latest` flight's, which a person is shown, and all."""

    finding: Any
    tower: int | None
    latest: frozenset[Sighting]
    every: frozenset[Sighting]

    @property
    def seen(self):
        return Seen(self.finding.id, self.finding.version)

    def __getattr__(self, name):
        return getattr(self.finding, name)

    def __repr__(self):
        return f"<{self.id} {self.work_order} {self.status} {self.label} {sorted(self.every)}>"


class Placed(NamedTuple):
    tower: int | None
    row: Any


class Shown:
    """All findings, also those that are kept only to be recognised; all towers and photos.

    `order_of` has each box's order by its key, and `boxes_in` each order's boxes. Both include
    those that are not shown, as when their photos are out.
    """

    def __init__(self, survey, world_photos):
        with survey.reading() as db:
            self.towers = [tower for tower in read_towers(db) if tower.id]
            rows = db.execute(_PHOTOS).all()
            boxes = db.execute(_ORDERS).all()
            by_id = {tower.id: tower for tower in self.towers}
            files = {row.id: (row.digest, False) for row in rows}
            findings = read_findings(db, by_id=by_id, files=files)
        self.survey = survey
        self.order_of, self.boxes_in = {row.key: row.work_order for row in boxes}, defaultdict(set)
        for key, digest, name, box in boxes:
            photo = world_photos[digest]
            self.boxes_in[name].add(Sighting(key, photo, photo.thing_at(box)))
        at = {tower.id: tower_at(tower.longitude) for tower in self.towers} | {None: None}
        self.photos = {
            world_photos[r.digest]: Placed(at.get(r.tower_id, UNLISTED), r) for r in rows
        }

        def sightings(some):
            seen = ((one, world_photos[one.digest]) for one in some)
            return frozenset(
                Sighting(one.key, photo, photo.thing_at(one.box)) for one, photo in seen
            )

        self.defects = [
            Defect(
                f, at.get(f.tower_id, UNLISTED), sightings(f.sightings), sightings(f.every_sighting)
            )
            for f in findings
        ]
        self.defect_of = {seen: defect for defect in self.defects for seen in defect.every}

    def order(self, name):
        """The findings that a repair of it is about."""
        listed = (defect for defect in self.defects if defect.is_listed)
        return [d for d in listed if d.work_order == name and d.status != "rejected"]

    def found_by(self, name):
        """The present names of the orders that `repair` takes this name for."""
        with self.survey.reading() as db:
            return [order[0].work_order for order in orders_called(db, name)]

    def exactly(self):
        """All of it, to compare with the same survey's at another time."""
        return {
            **{("finding", d.id): asdict(d.finding) for d in self.defects},
            **{("tower", tower.id): asdict(tower) for tower in self.towers},
            **{
                ("photo", photo.name): placed.row._asdict() for photo, placed in self.photos.items()
            },
        }

    def in_any_copy(self, with_towers):
        """Without what is one copy's own: its numbers and, unless `with_towers`, its list."""
        state = {}
        for defect in (defect for defect in self.defects if defect.is_listed):
            values = _shared(asdict(defect.finding)) | {"tower": defect.tower}
            state["finding", min(seen.key for seen in defect.every)] = values
        for photo, (tower, row) in self.photos.items():
            if row.is_own:
                names = "is_removed", "checked", "judgeable", "flaw", "fully_checked"
                values = {name: getattr(row, name) for name in names}
                state["photo", photo.name] = values | {"tower": tower}
        for tower in self.towers if with_towers else ():
            state["tower", tower.title] = _shared(asdict(tower)) | {"version": None}
        return state


UNLISTED = "a tower that is not shown"


def _shared(value):
    if isinstance(value, dict):
        return {name: _shared(item) for name, item in value.items() if name not in _LOCAL}
    return list(map(_shared, value)) if isinstance(value, list) else value
