"""From the defects of one string to the findings of its work order."""

import math
import zlib
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from linepatrol.survey.record import severity
from linepatrol.survey.record.facts import Facts, SpotNow
from linepatrol.survey.record.findings import Finding, OnString, Sighting
from linepatrol.survey.record.grouping import (
    Defect,
    disc_of,
    is_on_string,
    label_of,
    latest_first,
    located,
    vouched,
)
from linepatrol.survey.record.naming import Names
from linepatrol.survey.record.profile import UNRATED
from linepatrol.survey.record.repairs import repair_of, repaired_before
from linepatrol.survey.record.severity import Damage, DamagedDisc, Rating
from linepatrol.survey.record.statements import (
    CONFIRMED,
    PLACE,
    REJECTED,
    UNREVIEWED,
    Clash,
    values_of,
)
from linepatrol.survey.record.strings import String, Twins
from linepatrol.survey.record.whereabouts import on_tower

TYPED = ("status", "severity", "label", "note", "disc", *PLACE)


def version_of(*state: object) -> int:
    """A checksum of what a person can see of something, and never 0. An undo gives it back."""
    return zlib.crc32(ascii(state).encode()) + 1


class _Defect:
    """What follows for one defect by itself. `latest` are its spots in the last flight."""

    def __init__(self, spots: Defect, facts: Facts) -> None:
        self.spots, self.shown = spots, [one for one in spots if one.is_shown]
        self.parts = severity.by_flight(self.shown)
        self.latest = sorted(self.parts[-1], key=_clarity, reverse=True)
        self.is_on_string = is_on_string(spots, facts)
        self.label, self.disc = label_of(spots), disc_of(spots) if self.is_on_string else None
        self.repair = repair_of([one for part in self.parts for one in part])
        self.first_seen = min(one.photo.day for one in self.parts[0])
        self.is_own = self.latest[0].is_own
        # A confirmation spreads to the whole defect. A rejection covers only what its author saw.
        statuses = {one.status for one in self.shown}
        self.status = UNREVIEWED
        if CONFIRMED in statuses or statuses == {REJECTED}:
            self.status = CONFIRMED if CONFIRMED in statuses else REJECTED
        self.counts = self.status == CONFIRMED or (self.is_own and self.status == UNREVIEWED)
        in_photos = frozenset(
            (one.photo.id, one.reported.disc)
            for one in self.shown
            if one.reported and one.reported.disc
        )
        is_damage = self.label in facts.setting.parts or vouched(spots, "disc")
        self.damage = [DamagedDisc(self.label, self.disc, in_photos)] if is_damage else []


class Order:
    """The defects of one string, or one defect that is on none."""

    def __init__(
        self,
        string: Sequence[Defect],
        facts: Facts,
        names: Names,
        twins: Twins,
        hosts: Mapping[str, String],
    ) -> None:
        self.facts, self.twins, self.strings = facts, twins, hosts.values()
        self.spots = [one for defect in string for one in defect]
        self.shown = sorted(one.spot.key for one in self.spots if one.is_shown)
        self.name, self.names = names.of(self.spots, facts.setting.own)
        self.place = {part: vouched(self.spots, part) for part in PLACE}
        self.defects = [_Defect(d, facts) for d in string if any(one.is_shown for one in d)]
        counting = [defect for defect in self.defects if defect.counts] or self.defects
        highest = max((defect.disc or 0 for defect in counting), default=0)
        spots = latest_first(one for d in counting if d.is_on_string for one in d.shown)
        on = [
            hosts[one.on.string] for one in spots if one.on and one.on.string and not one.is_apart
        ]
        # A later flight has its string under the name that it bears now.
        same = (hosts.get(key) for host in on for key in twins.get(host.key, {}).values())
        self.hosts = [*(host for host in same if host and host.is_own), *on]
        self.hosts.sort(key=lambda host: (not host.is_own, not host.is_counted))
        given = [count for host in self.hosts for count in host.given("discs") if count]
        total = severity.total_discs([defect.spots for defect in counting], highest, facts)
        self.discs = given[0] if given and given[0] >= highest else total

    def findings(self) -> Iterator[tuple[Finding, Defect]]:
        return ((self._finding(defect), defect.spots) for defect in self.defects)

    def _beside(self, defect: _Defect) -> list[_Defect]:
        """Discs that have been replaced don't count towards the damage that is left."""
        if not defect.counts:
            return [defect]
        is_open = not defect.repair.day
        return [d for d in self.defects if d.counts and is_open == (not d.repair.day)]

    def _damage(self, defect: _Defect, among: Sequence[_Defect]) -> Damage:
        damaged = [disc for other in among for disc in other.damage]
        return severity.damage(defect.label, damaged, self.discs)

    def _known_damage(self, defect: _Defect, part: Sequence[SpotNow]) -> Damage:
        """What a suggestion rests on: this defect, and those confirmed by that flight or before."""
        photo = part[0].photo
        known = [
            other
            for other in self._beside(defect)
            if other is defect or other.status == CONFIRMED
            if part[0].is_own
            or other.first_seen <= photo.day
            or any(one.photo.flight == photo.flight for one in other.shown)
        ]
        return self._damage(defect, known)

    def _finding(self, defect: _Defect) -> Finding:
        setting, latest, repair = self.facts.setting, defect.latest, defect.repair
        damage_in = partial(self._known_damage, defect)
        rating = severity.rate(defect.parts, defect.label, self.discs, damage_in, setting)
        if defect.status == REJECTED:
            rating = Rating(rating.severity)
        shown_damage = self._damage(defect, self._beside(defect))
        verdicts = [s for one in defect.shown for s in one.standing.get("status", ())]
        confirmed_before = [
            s for s in verdicts if s.values["status"] == CONFIRMED and s.flight != setting.own
        ]
        rejections = {s.who for s in verdicts if s.values["status"] == REJECTED}
        rejected_by = sorted(rejections) if defect.status == UNREVIEWED else []
        # It bears the name only of someone who saw this flight, and whose word on it stands.
        signed = [
            statement
            for one in latest
            for statement in one.signed
            if not rejected_by and statement.values.get("status", defect.status) == defect.status
        ]
        last = max(signed, key=lambda statement: (statement.at, statement.id), default=None)
        on = self._located(defect) if defect.is_on_string else None
        clashes = _clashes(defect.shown, latest) + rating.clashes
        place = located(defect.spots) if on else None
        is_closed_before = bool(repair.day) and setting.own not in repair.flights
        note, typed = _note(defect.parts), _typed(latest)
        decided = defect.status, rating.severity, defect.label, note, typed, self.place, clashes
        numbered = [one for one in defect.spots if one.photo.flight == latest[0].photo.flight]
        return Finding(
            id=min(one.spot.id for one in numbered),
            label=defect.label,
            score=max((one.score for one in latest if one.score is not None), default=None),
            status=defect.status,
            severity=rating.severity or UNRATED,
            suggested=rating.suggested,
            note=note,
            work_order=self.name,
            circuit=self.place["circuit"],
            phase=self.place["phase"],
            position=self.place["position"],
            decided_by=last.who if last else None,
            decided_at=last.second if last else None,
            sightings=list(map(_sighting, latest)),
            earlier=[_sighting(one) for one in defect.shown if one not in latest],
            is_carried=not defect.is_own,
            carried_from=setting.flights[min(confirmed_before, key=lambda s: s.at).flight].name
            if confirmed_before
            else "",
            views=max(place.views, len(latest)) if place and place.views else None,
            located=on,
            on_tower=None if on else on_tower(latest, self.strings, self.facts.photos),
            string_name=next(filter(None, (host.name for host in self.hosts)), ""),
            disc=defect.disc,
            discs=self.discs,
            damaged_discs=shown_damage[1],
            first_seen=defect.first_seen,
            due=rating.due,
            repaired_on=repair.day,
            repair_note=repair.note,
            seen_after_repair=None if repair.day else repaired_before(defect.shown, self.spots),
            rejected_by=rejected_by,
            clashes=clashes,
            tower_id=latest[0].photo.tower_id,
            is_listed=defect.is_own or (defect.status == CONFIRMED and not is_closed_before),
            version=version_of(
                *decided, last and last.id, [(one.spot.key, one.box) for one in defect.shown]
            ),
            repair_version=version_of(self.name, self.shown, repair.day, repair.note),
            typed=typed,
            damage_counts=(rating.basis, shown_damage),
            names=self.names,
            apart_from=sorted({key for one in defect.spots for key in _parted_from(one)}),
        )

    def _located(self, defect: _Defect) -> OnString | None:
        if not (on := located(defect.spots)) or not on.string:
            return None
        string, twins = self.facts.strings[on.string], dict(self.twins.get(on.string, {}))
        return OnString(string.key, string.batch, on.along, string.height, string.bearing, twins)


def _parted_from(one: SpotNow) -> list[str]:
    return [key for statement in one.signed for key in statement.values.get("from", ())]


def _clarity(one: SpotNow) -> tuple[float, str]:
    """A sure box that is also large is the best to judge by."""
    x1, y1, x2, y2 = one.box
    return (one.score or 1) * math.sqrt(math.hypot(x2 - x1, y2 - y1)), one.spot.key


def _sighting(one: SpotNow) -> Sighting:
    photo, score = one.photo, one.score
    camera = photo.latitude, photo.longitude, photo.taken
    return Sighting(one.spot.id, one.spot.key, photo.id, photo.digest, one.box, score, *camera)


def _note(parts: Sequence[Sequence[SpotNow]]) -> str:
    """Every note that stands, oldest first, unless a later one has taken it in."""
    said = (s for part in parts for one in part for s in one.standing.get("note", ()))
    notes = list(dict.fromkeys(s.values["note"] for s in sorted(said, key=lambda s: (s.at, s.id))))
    kept = (note for i, note in enumerate(notes) if not _is_within(note, notes[i + 1 :]))
    return "\n".join(filter(None, kept))


def _is_within(note: str, later: Sequence[str]) -> bool:
    return any(f"\n{note}\n" in f"\n{other}\n" for other in later)


def _typed(latest: Sequence[SpotNow]) -> dict[str, str]:
    """`note` and `disc` are as the page's fields hold them, even if only some spots have them."""
    typed = {"note": _note([latest]), "disc": vouched(latest, "disc")}
    statuses = {one.status for one in latest}
    severities = {"/".join(values_of(one.standing, "severity")) for one in latest}
    for name, given in (("status", statuses), ("severity", severities)):
        if len(given) == 1:
            typed[name] = given.pop()
    return typed


def _clashes(shown: Sequence[SpotNow], latest: Sequence[SpotNow]) -> list[Clash]:
    """A word on the latest flight's photos settles the earlier flights' clashes."""
    settled = {name for one in latest for name in one.standing}
    clashes = [
        clash
        for one in shown
        for name, rivals in one.standing.items()
        if len(rivals) > 1 and name != "note" and name in (*TYPED, "repaired")
        if one in latest or name not in settled
        for clash in Clash.among(name, rivals)
    ]
    clashes += [one.kept_in for one in latest if one.kept_in]
    return list({clash.about: clash for clash in sorted(clashes)}.values())
