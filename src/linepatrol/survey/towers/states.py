"""Reading each tower with its evidence, and the state that leaves it in."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

import sqlalchemy as sa

from linepatrol.survey.pipeline import quality
from linepatrol.survey.results.assessing import assess
from linepatrol.survey.store import schema
from linepatrol.survey.store.database import setting
from linepatrol.survey.store.history import carried_defects, carried_here, is_seen_again, repair_of
from linepatrol.survey.store.profile import Profile, stored_profile
from linepatrol.survey.store.schema import (
    CONFIRMED,
    UNREVIEWED,
    photos,
    sightings,
    spots,
    strings,
    towers,
)
from linepatrol.survey.towers import coverage
from linepatrol.survey.towers.coverage import (
    NOT_PHOTOGRAPHED,
    PARTLY,
    SEEN,
    UNJUDGED,
    UNVERIFIED,
    Coverage,
    Evidence,
    PhotoEvidence,
    SignOff,
    cover,
)
from linepatrol.survey.towers.register import FOLDER, FORMER, LIST, title
from linepatrol.survey.towers.unknowns import count_unknowns

NEEDS_CREW, TO_REVIEW, NO_DEFECT = "needs a crew", "to review", "no defect seen"
TO_WATCH, REPAIRED = "to watch", "repaired"
STATES = (
    *(NEEDS_CREW, TO_REVIEW, NOT_PHOTOGRAPHED, UNJUDGED, PARTLY),
    *(TO_WATCH, UNVERIFIED, REPAIRED, NO_DEFECT),
)
"""A tower has the first that applies."""
NO_TOWER = "no tower"
Condition = sa.ColumnElement[bool]
_REASONS = {
    quality.DARK: "too dark",
    quality.GLARE: "overexposed",
    quality.HAZY: "too hazy",
    quality.DISTANT: "too distant",
    quality.BLURRED: "too blurred",
    schema.NO_STRING: "with no string seen",
    schema.BLIND: "inspected by a model that looks for no strings",
    schema.UNFIT: "marked unfit",
    coverage.DOUBTFUL: "in a doubtful visit",
    coverage.UNREAD: "not inspected",
    coverage.UNPLACED: "nearby with no sure tower",
    coverage.UNREACHED: "not yet reached; run inspect again",
    coverage.UNMATCHED: "not yet matched; run inspect again",
}


@dataclass
class Tower:
    """With no `id`, the photos that have no tower.

    Listed towers at one position are one structure, as a double circuit's are. Each has the
    evidence and the state of the whole, and names the others in `shared_with`.

    `work` counts its own defects by the state that each calls for, carried ones too.
    """

    id: int | None
    line: str = ""
    name: str = ""
    source: str = ""
    latitude: float | None = None
    longitude: float | None = None
    extra: dict[str, str] = field(default_factory=dict)
    expected: int | None = None
    photos: int = 0
    checked: int = 0
    confirmed: int = 0
    unreviewed: int = 0
    unknowns: int = 0
    work: Counter[str] = field(default_factory=Counter)
    covered: Coverage = field(default_factory=Coverage)
    state: str = NOT_PHOTOGRAPHED
    shared_with: list[str] = field(default_factory=list)

    @property
    def title(self) -> str:
        return title(self.line, self.name) if self.id else NO_TOWER

    @property
    def position_of(self) -> str:
        if self.latitude is None:
            return ""
        return "tower" if self.source in (LIST, FORMER) else "camera"

    @property
    def coverage(self) -> str:
        return self.covered.code

    @property
    def judged(self) -> int:
        """Photos that are good enough, and surely of this tower."""
        return self.covered.judged

    @property
    def doubtful(self) -> int:
        return self.covered.reasons.get(coverage.DOUBTFUL, 0)

    @property
    def strings(self) -> int | None:
        """Distinct strings that could be judged. There may have been more, but not fewer."""
        return self.covered.strings if self.id and self.judged else None

    @property
    def needs_flying(self) -> bool:
        return self.id is not None and self.coverage not in (SEEN, UNVERIFIED)

    @property
    def remarks(self) -> str:
        """Why it has its coverage."""
        reasons, said = self.covered.reasons, []
        if self.covered.signed_by:
            said.append(f"signed off by {self.covered.signed_by}")
        elif self.strings is not None and not self.expected:
            said.append("no count of its strings is given")
        if self.strings is not None and self.strings < (self.expected or 0):
            said += [] if coverage.UNMATCHED in reasons else [self._short]
        for reason, words in _REASONS.items():
            if count := reasons.get(reason):
                said.append(f"{count} photo{'s' * (count > 1)} {words}")
        if self.shared_with:
            said.append(f"one structure with {', '.join(self.shared_with)}")
        return "; ".join(said)

    @property
    def _short(self) -> str:
        return f"{self.strings} of {self.expected} strings seen"


def bare_towers(db: sa.Connection, *only: Condition) -> dict[int | None, Tower]:
    """In the list's order, with nothing counted, and last the one for photos that have none."""
    stored = towers.c["id", "line", "name", "source", "latitude", "longitude", "extra"]
    rows = db.execute(sa.select(*stored).where(*only).order_by(towers.c.rank))
    return {row.id: Tower(*row) for row in rows} | {None: Tower(None)}


def read_towers(
    db: sa.Connection, profile: Profile | None = None, only: Collection[int | None] | None = None
) -> list[Tower]:
    """With `only`, those towers and the rest of their structures. 0 or None is for "no tower"."""
    is_wanted: Condition = sa.true()
    is_there = is_carried_there = is_wanted
    if only is not None:
        structure = sa.func.coalesce(towers.c.structure, towers.c.id)
        ids = db.scalars(sa.select(structure).where(towers.c.id.in_(only))).all()
        is_wanted = is_carried_there = structure.in_(ids)
        is_there = photos.c.tower_id.in_(sa.select(towers.c.id).where(is_wanted))
        if not all(only):
            is_there |= photos.c.tower_id.is_(None)
            is_carried_there |= towers.c.id.is_(None)
    by_id, structures = bare_towers(db, is_wanted), defaultdict(list)
    for row in db.execute(towers.select().where(is_wanted).order_by(towers.c.rank)):
        structures[row.structure or row.id].append(row)
    shown, checked = _photos(db, is_there)
    unknowns = count_unknowns(db)
    profile = profile or stored_profile(db)
    usual = setting(db, "strings") or profile.strings
    _count_findings(db, by_id, profile, is_there)
    _count_carried(db, by_id, profile, is_there, is_carried_there)
    for rows in [*structures.values(), []]:
        members = [by_id[row.id] for row in rows] or [by_id[None]]
        against = sum((unknowns[row.id] for row in rows), Counter[str]())
        counted = next((row.counted for row in rows if row.counted), None)
        listed = [row.expected for row in rows if row.expected]
        # Each row gives its own circuit's strings, so with one blank the sum is not known.
        whole = sum(listed) if len(listed) == len(rows) else usual and max(usual, sum(listed))
        evidence = Evidence(
            [photo for tower in members for photo in shown[tower.id]],
            counted or whole or None,
            unread=against[coverage.UNREAD],
            unreached=against[coverage.UNREACHED],
            unplaced=against[coverage.UNPLACED],
            signed=next((SignOff(**row.signed) for row in rows if row.signed), None),
        )
        covered = cover(evidence)
        for tower in members:
            tower.expected, tower.photos = evidence.expected, len(evidence.photos)
            tower.checked = sum(checked[member.id] for member in members)
            tower.covered, tower.unknowns = covered, evidence.unknowns
            tower.state = _state(members, covered)
            tower.shared_with = [other.title for other in members if other is not tower]
    return [
        tower
        for tower in by_id.values()
        if tower.photos or tower.work or tower.source in (LIST, FOLDER)
    ]


def work_state(profile: Profile, severity: str, is_repaired: bool, suggested: str = "") -> str:
    """What a confirmed defect calls for. A suggestion can call for a crew, but not call it off."""
    if is_repaired:
        return REPAIRED
    is_urgent = any(profile.severity(code).crew for code in (severity, suggested or severity))
    return NEEDS_CREW if is_urgent else TO_WATCH


def _count_findings(
    db: sa.Connection, by_id: dict[int | None, Tower], profile: Profile, only: Condition
) -> None:
    is_repaired = sa.func.min(repair_of(spots.c.id).is_not(None)).label("is_repaired")
    is_seen_before = sa.func.max(spots.c.id.in_(sa.select(carried_defects.c.spot_id)).is_(True))
    each = sa.select(
        photos.c.tower_id,
        *spots.c["status", "severity"],
        is_repaired,
        is_seen_before.label("is_seen_before"),
    )
    each = each.join_from(spots, photos).where(schema.is_shown, only).group_by(spots.c.finding)
    alike = each.subquery().c
    counts = sa.select(
        alike.tower_id,
        alike.status,
        alike.severity,
        alike.is_repaired,
        alike.is_seen_before,
        sa.func.count(),
    ).group_by(*alike)
    for key, status, severity, repaired, seen_before, count in db.execute(counts):
        tower = by_id[key]
        if status == CONFIRMED:
            tower.confirmed += count
            if not seen_before:
                tower.work[work_state(profile, severity, repaired)] += count
        elif status == UNREVIEWED:
            tower.unreviewed += count
            tower.work[TO_REVIEW] += count


def _count_carried(
    db: sa.Connection,
    by_id: dict[int | None, Tower],
    profile: Profile,
    is_there: Condition,
    is_carried_there: Condition,
) -> None:
    """Carried defects, and the findings that stand for them, whether or not those are reviewed."""
    alone = sa.select(carried_defects.c.id, towers.c.id).select_from(carried_here)
    again = sa.select(spots.c.finding, photos.c.tower_id).join_from(spots, photos)
    again = again.where(spots.c.id.in_(sa.select(carried_defects.c.spot_id).where(is_seen_again())))
    queries = alone.where(~is_seen_again(), is_carried_there), again.where(is_there)
    if not (homes := {number: key for query in queries for number, key in db.execute(query)}):
        return
    for number, defect in assess(db, profile, only=homes).items():
        if number in homes:
            state = work_state(profile, defect.severity, bool(defect.repaired_on), defect.suggested)
            by_id[homes[number]].work[state] += 1


def _state(structure: list[Tower], covered: Coverage) -> str:
    applying = {state for tower in structure for state in tower.work}
    applying.add(NO_DEFECT if covered.code == SEEN else covered.code)
    return min(applying, key=STATES.index)


def _photos(
    db: sa.Connection, only: Condition
) -> tuple[dict[int | None, list[PhotoEvidence]], Counter[int | None]]:
    """Each tower's photos, and how many of them a person has fully checked."""
    usable = (schema.is_standing, schema.is_judged, ~sightings.c.stray)
    located = defaultdict(set)
    in_space = sa.select(photos.c.id, strings.c.batch, strings.c.id).where(
        *usable, sightings.c.string_id == strings.c.id, strings.c.counted, only
    )
    for photo, batch, string in db.execute(in_space):
        located[photo].add((batch, string))
    # Two sightings of one string in space are one, whatever the photo alone suggests.
    identity = sa.func.coalesce(sightings.c.string_id, -sightings.c.id)
    alone = sa.select(sa.func.count(identity.distinct())).where(*usable, sightings.c.certain)
    query = sa.select(
        *photos.c["id", "tower_id"],
        schema.flaw,
        alone.correlate(photos).scalar_subquery(),
        photos.c.doubt.is_not(None) & photos.c.tower_id.is_not(None),
        photos.c.matched_with.is_not(None) & photos.c.tagged,
        schema.is_fully_checked,
    )
    shown, checked = defaultdict(list), Counter[int | None]()
    for photo, tower, *rest in db.execute(query.select_from(schema.with_outcomes).where(only)):
        flaw, count, is_doubtful, is_matched, is_checked = rest
        there = frozenset(located.get(photo, ()))
        shown[tower].append(PhotoEvidence(flaw, count, there, is_doubtful, is_matched))
        checked[tower] += is_checked
    return shown, checked
