"""`conclude`: all that follows from one tower's observations and statements."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from linepatrol.core.boxes import Box
from linepatrol.survey.record.coverage import (
    BLIND,
    NO_STRING,
    UNFIT,
    WIDE,
    PhotoEvidence,
    cover,
)
from linepatrol.survey.record.facts import Facts, SpotNow, is_removed, spots_now
from linepatrol.survey.record.findings import Finding
from linepatrol.survey.record.grouping import find_twins, group
from linepatrol.survey.record.naming import Names
from linepatrol.survey.record.observations import ModelBox, PhotoFacts
from linepatrol.survey.record.orders import Order, version_of
from linepatrol.survey.record.signing import TowerEvidence, expected_strings, sign_off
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
    """`evidence` is what a count or a sign-off of the structure would rest on."""

    findings: list[Finding]
    spots: list[SpotOutcome]
    photos: list[PhotoNow]
    towers: list[Tower]
    evidence: TowerEvidence


def conclude(facts: Facts) -> Conclusion:
    """It is a pure function, and neither the order nor the repetition of statements matters."""
    said, own = Said.of(facts.statements), facts.setting.own
    removed = {photo.id for photo in facts.photos if is_removed(photo, said)}
    spots = [
        one
        for photo in facts.photos
        for one in spots_now(photo, said, photo.flight == own, photo.id in removed)
    ]
    findings, outcomes = _findings(spots, facts, said)
    marks: dict[int, list[SpotOutcome]] = {photo.id: [] for photo in facts.photos}
    for outcome in (outcome for outcome in sorted(outcomes) if outcome.finding):
        marks[outcome.photo_id].append(outcome)
    photos = [
        _photo(photo, said.standing(photo.digest), marks[photo.id], own, photo.id in removed)
        for photo in facts.photos
    ]
    flown = [
        (photo, now)
        for photo, now in zip(facts.photos, photos, strict=True)
        if now.is_own and not now.is_removed
    ]
    expected, count_clashes = expected_strings(facts, said)
    evidence = TowerEvidence(
        photos=sorted(photo.digest for photo, _ in flown),
        unfit=sorted(photo.digest for photo, now in flown if now.judgeable is False),
        unknowns=sorted(f"{unknown.reason} {unknown.key}" for unknown in facts.unknowns),
        expected=expected,
        said=sorted(statement.id for statement in said.of_kind(Kind.COUNT, Kind.SIGN_OFF)),
    )
    signed_by, lapsed = sign_off(facts, said, evidence)
    shown = [_evidence(photo, now, facts) for photo, now in flown]
    against = sum((Counter({one.reason: one.files}) for one in facts.unknowns), Counter[str]())
    covered = cover(shown, expected, against, signed_by)
    towers = [
        Tower(
            *(row.id, row.line, row.name, row.source, row.latitude, row.longitude, row.extra),
            expected=expected,
            photos=len(flown),
            checked=sum(now.fully_checked for _, now in flown),
            covered=covered,
            lapsed=lapsed,
            clashes=count_clashes,
            shared_with=[other.title for other in facts.towers if other is not row],
            version=version_of(evidence, signed_by),
        )
        for row in facts.towers
    ]
    for tower in towers:
        for finding in (f for f in findings if f.tower_id == tower.id and f.is_listed):
            tower.add(finding.status, finding.is_carried, work_of(finding, facts))
    for tower in towers:
        tower.state = state_of(towers)
    return Conclusion(findings, outcomes, photos, towers, evidence)


def work_of(finding: Finding, facts: Facts) -> str:
    """The state that it calls for at its tower, if any."""
    if finding.status != CONFIRMED:
        return TO_REVIEW if finding.status == UNREVIEWED else ""
    is_repaired = bool(finding.repaired_on)
    return work_state(facts.setting.profile, finding.severity, is_repaired, finding.suggested)


def is_judged(string: ModelBox, judgeable: bool | None) -> bool:
    """Whether a box is of a string that can be judged. A person's word on the photo comes first."""
    return string.is_string and (not string.flaw if judgeable is None else judgeable)


def _findings(
    spots: Sequence[SpotNow], facts: Facts, said: Said
) -> tuple[list[Finding], list[SpotOutcome]]:
    names, twins = Names(said, spots), find_twins(facts.strings) if spots else {}
    findings, outcomes = [], []
    for string in group(spots, facts, said, twins):
        order, finding_of = Order(string, facts, names, twins), dict[int, Finding]()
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
    checks, words = values_of(standing, "checked"), values_of(standing, "judgeable")
    checked = bool(checks) and all(checks)
    judgeable = next((word for word in (False, None, True) if word in words), None)
    homes = {move.tower[:2] for move in standing.get("moved", ()) if move.tower}
    doubt = photo.doubt if not homes else MOVED_TWICE if len(homes) > 1 else None
    statuses = {mark.status for mark in marks}
    boxes = [(mark.id, mark.finding, mark.box) for mark in marks]
    return PhotoNow(
        *(photo.id, photo.flight == own, is_out, bool(homes), doubt, checked, judgeable),
        flaw=_flaw(photo, judgeable),
        has_finding=bool(statuses - {REJECTED}),
        fully_checked=checked and UNREVIEWED not in statuses,
        version=version_of(checked, judgeable, photo.tower_id, sorted(homes), is_out, boxes),
    )


def _flaw(photo: PhotoFacts, judgeable: bool | None) -> str | None:
    if judgeable is not None:
        return None if judgeable else UNFIT
    if photo.has_zoom_twin:
        return WIDE
    if photo.look.flaw or photo.look.strings:
        return photo.look.flaw
    return BLIND if photo.look.strings is None else NO_STRING


def _evidence(photo: PhotoFacts, now: PhotoNow, facts: Facts) -> PhotoEvidence:
    boxes, placing = photo.look.boxes, photo.placing
    usable = [
        i
        for i, box in enumerate(boxes)
        if is_judged(box, now.judgeable) and i not in placing.strays
    ]
    # Two sightings of one string in space are one, whatever the photo alone suggests.
    distinct = {placing.strings.get(i, i) for i in usable if boxes[i].certain}
    in_space = (facts.strings[placing.strings[i]] for i in usable if i in placing.strings)
    located = frozenset((string.batch, string.key) for string in in_space if string.counted)
    return PhotoEvidence(now.flaw, len(distinct), located, bool(now.doubt), photo.is_matched)
