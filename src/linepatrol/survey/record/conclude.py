"""`conclude`: all that follows from one tower's observations and statements."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from linepatrol.core.boxes import Box
from linepatrol.survey.record.coverage import (
    BLIND,
    DOUBTFUL,
    NO_STRING,
    PARTLY,
    SEEN,
    UNFIT,
    UNVERIFIED,
    WIDE,
    Coverage,
    PhotoEvidence,
    cover,
)
from linepatrol.survey.record.facts import Facts, SpotNow, is_removed, spots_now
from linepatrol.survey.record.findings import Finding
from linepatrol.survey.record.grouping import find_twins, group
from linepatrol.survey.record.naming import Names
from linepatrol.survey.record.observations import PhotoFacts
from linepatrol.survey.record.orders import Order, version_of
from linepatrol.survey.record.sightings import View
from linepatrol.survey.record.signing import STRINGS, TowerEvidence, expected_strings, sign_offs
from linepatrol.survey.record.statements import (
    CONFIRMED,
    REJECTED,
    UNREVIEWED,
    Kind,
    Said,
    Standing,
    values_of,
)
from linepatrol.survey.record.states import TO_REVIEW, Tower, state_of, work_state
from linepatrol.survey.record.strings import WAITING, String, Twins, gather

MOVED_TWICE = "reviewers have put it at different towers"


class PhotoNow(NamedTuple):
    """`flaw` is why it can't be judged, and `judgeable` a person's word on that, if given."""

    id: int
    is_own: bool
    is_removed: bool
    is_moved: bool
    doubt: str | None
    checked: bool
    judgeable: bool | None
    flaw: str | None
    has_finding: bool
    fully_checked: bool
    version: int


class SpotOutcome(NamedTuple):
    """A spot with no `finding` is not shown. It `is_reported` by the standing model."""

    id: int
    photo_id: int
    work_order: str
    finding: int | None
    is_reported: bool
    label: str
    status: str
    box: Box


@dataclass(frozen=True)
class Conclusion:
    """`evidence` is what a count or a sign-off of the structure would rest on.

    The `strings` of this survey's flight, and `spots_now`, are for pictures, and are not cached.
    """

    findings: list[Finding]
    spots: list[SpotOutcome]
    photos: list[PhotoNow]
    towers: list[Tower]
    evidence: TowerEvidence
    strings: list[String]
    spots_now: list[SpotNow]


def conclude(facts: Facts) -> Conclusion:
    """It is a pure function, and neither the order nor the repetition of statements matters."""
    said, own = Said.of(facts.statements), facts.setting.own
    standing = {photo.id: said.standing(photo.digest) for photo in facts.photos}
    removed = {photo.id for photo in facts.photos if is_removed(photo, said)}
    fit = {
        photo.digest
        for photo in facts.photos
        if photo.id not in removed and _judgeable(standing[photo.id]) is not False
    }
    spots = [
        one
        for photo in facts.photos
        for one in spots_now(photo, said, photo.flight == own, photo.id in removed, fit)
    ]
    twins = find_twins(facts.strings)
    views = (
        view
        for photo in facts.photos
        if photo.id not in removed
        for view in _views(photo, standing[photo.id])
    )
    strings = gather(views, facts.strings, twins, said, own)
    hosts = {(view.photo.id, view.index): (s, view) for s in strings for view in s.views}
    for one in (one for one in spots if (one.photo.id, one.host) in hosts):
        string, view = hosts[one.photo.id, one.host or 0]
        one.on = string.on_disc(view, one.box)
    findings, outcomes = _findings(spots, facts, said, twins, {s.key: s for s in strings})
    strings = [string for string in strings if string.is_own]
    marks: dict[int, list[SpotOutcome]] = {photo.id: [] for photo in facts.photos}
    for outcome in (outcome for outcome in sorted(outcomes) if outcome.finding):
        marks[outcome.photo_id].append(outcome)
    expected, count_clashes = expected_strings(facts, said)
    photos = [
        _photo(photo, standing[photo.id], marks[photo.id], own, photo.id in removed)
        for photo in facts.photos
    ]
    if expected == 0:
        photos = [now._replace(flaw=None) if now.flaw == NO_STRING else now for now in photos]
    flown = [
        (photo, now)
        for photo, now in zip(facts.photos, photos, strict=True)
        if now.is_own and not now.is_removed
    ]
    evidence = TowerEvidence(
        photos=sorted(photo.digest for photo, _ in flown),
        unfit=sorted(photo.digest for photo, now in flown if now.judgeable is False),
        unknowns=sorted(f"{unknown.reason} {unknown.key}" for unknown in facts.unknowns),
        expected=expected,
        said=sorted(statement.id for statement in said.of_kind(Kind.COUNT, Kind.SIGN_OFF)),
    )
    signed, lapsed = sign_offs(facts, said, evidence)
    # What has no strings is seen once a person has looked over any of its components.
    signed_by = next(iter(signed.values()), None) if expected == 0 else signed.get(STRINGS)
    of_strings = facts.setting.profile.of_strings
    covered = _covered(flown, strings, facts, expected, signed_by)
    sheet = [(s.key, [statement.id for statement in s.said], s.views[0].seen.box) for s in strings]
    towers = [
        Tower(
            *(row.id, row.line, row.name, row.source, row.latitude, row.longitude, row.extra),
            expected=expected,
            photos=len(flown),
            checked=sum(now.fully_checked for _, now in flown),
            covered=covered,
            signed_for={name or of_strings: who for name, who in signed.items()},
            lapsed_for={name or of_strings: lapse for name, lapse in lapsed.items()},
            clashes=count_clashes,
            shared_with=[other.title for other in facts.towers if other is not row],
            version=version_of(evidence, signed, sheet),
        )
        for row in facts.towers
    ]
    for tower in towers:
        for finding in (f for f in findings if f.tower_id == tower.id and f.is_listed):
            tower.add(finding.status, finding.is_carried, work_of(finding, facts))
    for tower in towers:
        tower.state = state_of(towers)
    return Conclusion(findings, outcomes, photos, towers, evidence, strings, spots)


def work_of(finding: Finding, facts: Facts) -> str:
    """The state that it calls for at its tower, if any."""
    if finding.status != CONFIRMED:
        return TO_REVIEW if finding.status == UNREVIEWED else ""
    is_repaired = bool(finding.repaired_on)
    return work_state(facts.setting.profile, finding.severity, is_repaired, finding.suggested)


def _views(photo: PhotoFacts, standing: Standing) -> Iterator[View]:
    """A person's word on the photo comes before the program's on each string."""
    judgeable = _judgeable(standing)
    for index, box in enumerate(photo.look.boxes):
        if box.is_reported_string and index not in photo.placing.strays:
            flaw = _flaw(photo, judgeable) or (None if judgeable else box.flaw)
            yield View(photo, index, flaw or (DOUBTFUL if _doubt(photo, standing) else None))


def _findings(
    spots: Sequence[SpotNow], facts: Facts, said: Said, twins: Twins, strings: Mapping[str, String]
) -> tuple[list[Finding], list[SpotOutcome]]:
    names = Names(said, spots)
    findings, outcomes = [], []
    # Proposals join only each other, so that none reopens, rates or renames what people decided.
    kinds = ([one for one in spots if one.is_proposal == kind] for kind in (False, True))
    for string in (s for some in kinds if some for s in group(some, facts, said, twins, strings)):
        order, finding_of = Order(string, facts, names, twins, strings), dict[int, Finding]()
        for finding, defect in order.findings():
            findings.append(finding)
            finding_of |= {one.spot.id: finding for one in defect if one.is_shown}
        for one in order.spots:
            own = finding_of.get(one.spot.id)
            where = one.spot.id, one.photo.id, order.name, own.id if own else None
            label, status = (own.label, own.status) if own else (one.label, one.status)
            outcomes.append(SpotOutcome(*where, bool(one.reported), label, status, one.box))
    return sorted(findings, key=lambda finding: finding.id), outcomes


def _photo(
    photo: PhotoFacts, standing: Standing, marks: Sequence[SpotOutcome], own: str, is_out: bool
) -> PhotoNow:
    """Where people differ, the word that makes more work stands."""
    checks, judgeable = values_of(standing, "checked"), _judgeable(standing)
    checked, homes, doubt = bool(checks) and all(checks), _homes(standing), _doubt(photo, standing)
    statuses = {mark.status for mark in marks}
    boxes = [(mark.id, mark.finding, mark.box) for mark in marks]
    return PhotoNow(
        *(photo.id, photo.flight == own, is_out, bool(homes), doubt, checked, judgeable),
        flaw=_flaw(photo, judgeable),
        has_finding=bool(statuses - {REJECTED}),
        fully_checked=checked and UNREVIEWED not in statuses,
        version=version_of(checked, judgeable, photo.tower_id, sorted(homes), is_out, boxes),
    )


def _judgeable(standing: Standing) -> bool | None:
    words = values_of(standing, "judgeable")
    return next((word for word in (False, None, True) if word in words), None)


def _homes(standing: Standing) -> set[tuple[str, str]]:
    return {move.tower[:2] for move in standing.get("moved", ()) if move.tower}


def _doubt(photo: PhotoFacts, standing: Standing) -> str | None:
    homes = _homes(standing)
    return photo.doubt if not homes else MOVED_TWICE if len(homes) > 1 else None


def _flaw(photo: PhotoFacts, judgeable: bool | None) -> str | None:
    if judgeable is not None:
        return None if judgeable else UNFIT
    if photo.has_zoom_twin:
        return WIDE
    if photo.look.flaw or photo.look.strings:
        return photo.look.flaw
    return BLIND if photo.look.strings is None else NO_STRING


def _covered(
    flown: Sequence[tuple[PhotoFacts, PhotoNow]],
    strings: Sequence[String],
    facts: Facts,
    expected: int | None,
    signed_by: str | None,
) -> Coverage:
    against = sum((Counter({one.reason: one.files}) for one in facts.unknowns), Counter[str]())

    def if_seen(*states: str) -> Coverage:
        seen: dict[int, list[tuple[String, View]]] = defaultdict(list)
        for string in (string for string in strings if string.state in states):
            for view in (view for view in string.views if not view.flaw):
                seen[view.photo.id].append((string, view))
        shown = [_evidence(photo, now, seen[photo.id]) for photo, now in flown]
        is_short = any(string.is_counted and string.state not in states for string in strings)
        return cover(shown, expected, against, signed_by, is_short)

    if (covered := if_seen(SEEN)).code == SEEN:
        return covered
    # Where some strings have a place, any other sighting may be one more view of those.
    told = [string for string in strings if string.is_counted] or strings
    waiting = Counter(string.kind for string in told if string.state == WAITING)
    code = covered.code
    if waiting and if_seen(SEEN, WAITING).code in (SEEN, UNVERIFIED):
        code = UNVERIFIED
    missing = [(s.name, s.missing) for s in told if s.state == PARTLY or (s.name and s.missing)]
    lacks = Counter(photo.placing.lacks for photo, now in flown if not now.flaw)
    is_few = covered.judged > 1 and covered.strings < (expected or 0)
    return replace(
        covered,
        code=code,
        missing=list(dict.fromkeys(missing)),
        waiting=dict(sorted(waiting.items())),
        unplaced={lack: count for lack, count in sorted(lacks.items()) if lack and is_few},
    )


def _evidence(
    photo: PhotoFacts, now: PhotoNow, seen: Sequence[tuple[String, View]]
) -> PhotoEvidence:
    # Two sightings of one string in space are one, whatever the photo alone suggests.
    distinct = {string.key for string, view in seen if view.seen.certain}
    located = frozenset((s.located.batch, s.key) for s, _ in seen if s.located and s.is_counted)
    return PhotoEvidence(now.flaw, len(distinct), located, bool(now.doubt), photo.is_matched)
