"""How well each tower was seen, and what state that leaves it in."""

from dataclasses import dataclass, field

import sqlalchemy as sa

from linepatrol.survey import schema
from linepatrol.survey.schema import CONFIRMED, UNREVIEWED, outcomes, photos, spots, towers
from linepatrol.survey.towers.register import FOLDER, FORMER, LIST, title

NOT_PHOTOGRAPHED, UNJUDGED, PARTLY, SEEN = COVERAGES = (
    *("not photographed", "could not judge", "partly seen", "seen"),
)
NEEDS_CREW, TO_REVIEW, NO_DEFECT = "needs a crew", "to review", "no defect seen"
STATES = (NEEDS_CREW, TO_REVIEW, NOT_PHOTOGRAPHED, UNJUDGED, PARTLY, NO_DEFECT)
NO_TOWER = "no tower"
_FLAWS = {
    "dark": "too dark",
    "distant": "too distant",
    "blurred": "too blurred",
    schema.NO_STRING: "with no string seen",
    schema.UNFIT: "marked unfit",
}


@dataclass
class Tower:
    """With no `id`, the photos that have no tower.

    `judged` photos are good enough and surely of this tower. `strings` counts theirs; one that
    shows in several counts again unless they could be matched, so it is an upper bound.
    """

    id: int | None
    line: str = ""
    name: str = ""
    source: str = ""
    latitude: float | None = None
    longitude: float | None = None
    expected: int | None = None
    extra: dict[str, str] = field(default_factory=dict)
    unread: int = 0
    photos: int = 0
    judged: int = 0
    doubtful: int = 0
    checked: int = 0
    strings: int | None = None
    flaws: dict[str, int] = field(default_factory=dict)
    confirmed: int = 0
    unreviewed: int = 0

    @property
    def title(self) -> str:
        return title(self.line, self.name) if self.id else NO_TOWER

    @property
    def position_of(self) -> str:
        if self.latitude is None:
            return ""
        return "tower" if self.source in (LIST, FORMER) else "camera"

    @property
    def is_short(self) -> bool:
        return self.strings is not None and self.strings < (self.expected or 0)

    @property
    def coverage(self) -> str:
        if not self.judged:
            return UNJUDGED if self.photos else NOT_PHOTOGRAPHED
        return PARTLY if self.is_short or self.unread else SEEN

    @property
    def state(self) -> str:
        if self.confirmed or self.unreviewed:
            return NEEDS_CREW if self.confirmed else TO_REVIEW
        return NO_DEFECT if self.coverage == SEEN else self.coverage

    @property
    def needs_flying(self) -> bool:
        return self.id is not None and self.coverage != SEEN

    @property
    def remarks(self) -> str:
        """What was wrong with its photos."""
        counts = [(self.flaws.get(key, 0), words) for key, words in _FLAWS.items()]
        counts += [(self.doubtful, "in a doubtful visit"), (self.unread, "not inspected")]
        said = [f"{n} photo{'s' * (n > 1)} {words}" for n, words in counts if n]
        short = f"{self.strings} of {self.expected} strings seen"
        return "; ".join([short] * self.is_short + said)


def bare_towers(db: sa.Connection, *only: sa.ColumnElement[bool]) -> dict[int | None, Tower]:
    """In the list's order, with nothing counted, and last the one for photos that have none."""
    stored = towers.c["id", "line", "name", "source", "latitude", "longitude", "expected", "extra"]
    rows = db.execute(sa.select(*stored, towers.c.unread).where(*only).order_by(towers.c.rank))
    return {row.id: Tower(*row) for row in rows} | {None: Tower(None)}


def read_towers(db: sa.Connection) -> list[Tower]:
    by_id = bare_towers(db)
    flaw, is_doubtful = schema.flaw.label("why"), photos.c.doubt.is_not(None).label("doubtful")
    fresh = sa.func.sum(outcomes.c.strings - sa.func.coalesce(photos.c.repeats, 0))
    checked = sa.func.count().filter(schema.is_fully_checked)
    kinds = (photos.c.tower_id, flaw, is_doubtful)
    query = sa.select(*kinds, sa.func.count(), fresh, checked).select_from(schema.with_outcomes)
    for key, why, doubtful, count, strings, done in db.execute(query.group_by(*kinds)):
        tower = by_id[key]
        tower.photos += count
        tower.checked += done
        if why:
            tower.flaws[why] = tower.flaws.get(why, 0) + count
        elif doubtful and key:
            tower.doubtful += count
        else:
            tower.judged += count
            tower.strings = tower.strings if strings is None else strings + (tower.strings or 0)
    findings = sa.select(
        photos.c.tower_id, spots.c.status, sa.func.count(spots.c.finding.distinct())
    )
    findings = findings.join_from(spots, photos).where(schema.is_shown)
    for key, status, count in db.execute(findings.group_by(photos.c.tower_id, spots.c.status)):
        if status in (CONFIRMED, UNREVIEWED):
            setattr(by_id[key], status, count)
    return [tower for tower in by_id.values() if tower.photos or tower.source in (LIST, FOLDER)]
