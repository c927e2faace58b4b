"""From what a person decides, and what they were shown, to statements. Every check is here."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from typing import Any

import numpy as np

from linepatrol.core.boxes import Box, Size, areas, clip
from linepatrol.core.errors import InputError
from linepatrol.survey.record.coverage import SEEN
from linepatrol.survey.record.details import in_words
from linepatrol.survey.record.findings import Finding
from linepatrol.survey.record.observations import spot_key
from linepatrol.survey.record.profile import MOST_STRINGS, UNRATED, Profile
from linepatrol.survey.record.sightings import View
from linepatrol.survey.record.signing import TowerEvidence
from linepatrol.survey.record.statements import (
    CONFIRMED,
    PLACE,
    REJECTED,
    STATUSES,
    Evidence,
    Kind,
    Said,
    Statement,
)
from linepatrol.survey.record.states import Tower
from linepatrol.survey.record.strings import String
from linepatrol.survey.towers.register import CLUSTER

LONGEST = {"note": 5000} | dict.fromkeys((*PLACE, "name"), 200)
MOST_DISCS = 200

Structure = tuple[Tower, TowerEvidence]


@dataclass
class Decided:
    """How many findings a bulk decision `left_alone`, and how many keep a `graver` severity."""

    statements: list[Statement] = field(default_factory=list)
    left_alone: int = 0
    graver: int = 0


def check_values(values: Mapping[str, str], labels: Collection[str], profile: Profile) -> None:
    if values.get("status", CONFIRMED) not in STATUSES:
        raise InputError("`status=` must be {}, {} or {}.".format(*STATUSES))
    if "label" in values and values["label"] not in labels:
        raise InputError(f"There is no label '{values['label']}'. A profile can add it.")
    if not re.fullmatch(r"([1-9][0-9]{0,2})?", values.get("disc", "")):
        raise InputError("A disc is a number, from 1 at the string's tower end.")
    if values.get("severity") and values["severity"] not in profile.codes:
        raise InputError(f"The profile has no severity '{values['severity']}'.")
    for name, most in LONGEST.items():
        if len(values.get(name, "")) > most:
            raise InputError(f"`{name}=` can have at most {most:,} characters.")


def decide(
    findings: Sequence[Finding],
    values: Mapping[str, str],
    only_status: str | None,
    on_strings: Sequence[Finding],
    profile: Profile,
) -> Decided:
    """A severity for several findings lowers none. A string's name goes to those `on_strings`."""
    chosen = [finding for finding in findings if only_status in (None, finding.status)]
    decided = Decided(left_alone=len(findings) - len(chosen))
    for finding in chosen:
        own: dict[str, Any] = dict(values)
        severity = values.get("severity")
        if findings[1:] and severity and profile.rank(finding.severity) < profile.rank(severity):
            decided.graver += 1
            del own["severity"]
        if any(_would_change(finding, name, value) for name, value in own.items()):
            decided.statements.append(_decision(finding, own, finding.damage_counts[1]))
    if place := {part: values[part] for part in PLACE if part in values}:
        ids, orders = {f.id for f in chosen}, {(f.work_order, f.is_carried) for f in chosen}
        decided.statements += [
            Statement(Kind.STRING, _whole_place(other, place), other.evidence())
            for other in on_strings
            if other.id not in ids and (other.work_order, other.is_carried) in orders
            if any(_would_change(other, part, text) for part, text in place.items())
        ]
    return decided


def accept(findings: Sequence[Finding], shown: Mapping[int, str]) -> list[Statement]:
    """Confirm those that have a suggested severity, with it."""
    for finding in findings:
        if shown.get(finding.id, finding.suggested) != finding.suggested:
            raise InputError(
                f"The suggestion for finding {finding.id} is now '{finding.suggested or UNRATED}',"
                " since its string has changed. Look again before you accept it."
            )
    if not (suggested := [finding for finding in findings if finding.suggested]):
        raise InputError("No severity is suggested: they are rated or rejected, or no rule fits.")
    return [
        _decision(f, {"status": CONFIRMED, "severity": f.suggested}, f.damage_counts[0])
        for f in suggested
    ]


def draw(photo: str, size: Size, box: Box, label: str) -> Statement:
    inside = _inside(size, box)
    drawn = Evidence(spot_key(photo, label, inside), photo, label, inside)
    return Statement(Kind.DRAW, {"status": CONFIRMED, "label": label}, [drawn])


def adjust(seen: Evidence, size: Size, box: Box) -> list[Statement]:
    inside = _inside(size, box)
    return [] if inside == seen.box else [Statement(Kind.ADJUST, {"box": inside}, [seen])]


def join(findings: Sequence[Finding], structures: Collection[int | None]) -> Statement:
    """It decides nothing, so a split gives back the findings as they were."""
    if len(findings) < 2:
        raise InputError("Choose at least two findings to join.")
    if any(finding.status == REJECTED for finding in findings):
        raise InputError("A rejected finding can't be joined.")
    if len({finding.label for finding in findings}) > 1:
        raise InputError("Give the findings one label before joining them.")
    if len(structures) > 1:
        raise InputError("These findings are on different towers. Move one's photo first.")
    for name in PLACE:
        if len(named := {getattr(finding, name).casefold() for finding in findings} - {""}) > 1:
            raise InputError(
                f"They differ in {name}: {' and '.join(sorted(named))}. Mend that first."
            )
    parts = [finding.evidence(with_earlier=True) for finding in findings]
    keys = [[seen.spot for seen in part] for part in parts]
    return Statement(Kind.SAME, {"parts": keys}, [seen for part in parts for seen in part])


def split(finding: Finding, spot: Evidence, said: Said) -> Statement:
    """If a person joined the sighting, the finding that it came from goes with it.

    Otherwise matching is at fault, so it also leaves the string, unless only earlier flights'
    sightings stay behind. Each sighting keeps what was decided on it.
    """
    every = finding.evidence(with_earlier=True)
    keys = {seen.spot for seen in every}
    values: dict[str, Any] = {}
    for joined in reversed(said.of_kind(Kind.SAME)):
        parts = [keys.intersection(part) for part in joined.values["parts"]]
        leaving = next((part for part in parts if spot.spot in part), set())
        if leaving and sum(map(bool, parts)) > 1:
            break
    else:
        leaving = {spot.spot}
        if finding.sightings[1:] or not finding.earlier:
            values = dict.fromkeys((*PLACE, "disc"), "") | {"apart": True}
    return Statement(
        Kind.DIFFERENT,
        values | {"from": sorted(keys - leaving)},
        [seen for seen in every if seen.spot in leaving],
        photos=sorted({seen.photo for seen in every if seen.spot not in leaving}),
    )


def outlast(
    findings: Sequence[Finding], leaving: Collection[str]
) -> tuple[list[Statement], list[Finding]]:
    """What keeps defects confirmed in their other photos, and the open ones that have no other."""
    kept, lost = [], []
    for finding in (finding for finding in findings if finding.status != REJECTED):
        rest = [seen for seen in finding.sightings if seen.digest not in leaving]
        if not rest and not finding.repaired_on:
            lost.append(finding)
        elif (
            rest
            and rest != finding.sightings
            and finding.status == CONFIRMED != finding.typed.get("status")
        ):
            values = {"status": CONFIRMED, "label": finding.label, "note": finding.typed["note"]}
            values |= {} if finding.severity == UNRATED else {"severity": finding.severity}
            kept.append(
                _decision(replace(finding, sightings=rest), values, finding.damage_counts[1])
            )
    return kept, lost


def shown_by(findings: Sequence[Finding], day: date) -> set[str]:
    """The keys of their sightings that were not photographed after that day."""
    every = (seen for finding in findings for seen in finding.every_sighting)
    return {seen.key for seen in every if not seen.taken or seen.taken.date() <= day}


def repair(order: Sequence[Finding], day: date, note: str, today: date) -> list[Statement]:
    """Of those of a work order's findings that were photographed by that day."""
    # Where the repair was made, it may be tomorrow already.
    if day > today + timedelta(1):
        raise InputError(f"{in_words(day)} is in the future. Mark a repair once it is done.")
    if len(note) > LONGEST["note"]:
        raise InputError(f"`note=` can have at most {LONGEST['note']:,} characters.")
    values, statements = {"repaired": day.isoformat(), "repair_note": note}, []
    if not (earlier := shown_by(order, day)):
        first = min(seen.taken for one in order for seen in one.every_sighting if seen.taken)
        raise InputError(
            f"Work order {order[0].work_order} can't have been repaired on {in_words(day)}: a"
            f" photo of {in_words(first)} shows the defect."
        )
    for finding in order:
        covered = [seen for seen in finding.evidence(with_earlier=True) if seen.spot in earlier]
        is_whole = len(covered) == len(finding.every_sighting)
        if is_whole:
            is_new = (finding.repaired_on, finding.repair_note) != (day, note)
        else:  # a later repair stands, and an earlier one is said only once
            is_new = not finding.repaired_on and finding.seen_after_repair != day
        if covered and is_new:
            statements.append(Statement(Kind.REPAIR, values, covered))
    return statements


def reopen(order: Sequence[Finding]) -> list[Statement]:
    return [
        Statement(Kind.REPAIR, {"repaired": None}, finding.evidence(with_earlier=True))
        for finding in order
        if finding.repaired_on or finding.seen_after_repair or _is_contested(finding, "repaired")
    ]


def count_strings(structures: Sequence[Structure], count: int | None) -> Iterator[Statement]:
    """A site is only its photos, so its count follows them."""
    if count is not None and not 0 <= count <= MOST_STRINGS:
        raise InputError(f"A tower's strings must number from 0 to {MOST_STRINGS}.")
    for tower, evidence in structures:
        photos = evidence.photos if tower.source == CLUSTER else ()
        if count is not None or evidence.said:
            values = {"count": count}
            yield Statement(Kind.COUNT, values, photos=photos, tower=tower.ref, seen=evidence.said)


def sign_off(
    structures: Sequence[Structure],
    is_signed: bool,
    components: Collection[str] | None,
    profile: Profile,
) -> Decided:
    """Among several, a tower needs a photo that can be judged. One by one, any photo will do.

    With no `components` it signs off the strings, or withdraws every sign-off.
    """
    known = {name.casefold(): name for name in (profile.of_strings, *profile.components)}
    if unknown := [name for name in components or () if name.casefold() not in known]:
        raise InputError(f"There is no component '{unknown[0]}': {', '.join(known.values())}.")
    if components is not None and not components:
        raise InputError("Give at least one of `components=`.")
    chosen = list(dict.fromkeys(known[name.casefold()] for name in components or ()))
    decided = Decided()
    for tower, evidence in structures:
        if is_signed and not (tower.judged if structures[1:] else tower.photos):
            decided.left_alone += 1
            continue
        names = chosen or [profile.of_strings]
        if not is_signed:
            standing = [*tower.signed_for, *tower.lapsed_for]
            names = [name for name in dict.fromkeys(standing) if name in (chosen or standing)]
        for name in names:
            values = {"signed": is_signed, "expected": evidence.expected}
            despite = {"unfit": evidence.unfit, "unknowns": evidence.unknowns}
            which = {} if name == profile.of_strings else {"component": name}
            signed = Statement(Kind.SIGN_OFF, values | which | despite, photos=evidence.photos)
            decided.statements.append(replace(signed, tower=tower.ref, seen=evidence.said))
    if decided.left_alone == len(structures) > 1:
        raise InputError("These towers have no photo that can be judged. Look at each by itself.")
    if decided.left_alone == len(structures):
        raise InputError("A tower with no photo can't be signed off.")
    return decided


def look_along(strings: Sequence[String], is_sound: bool) -> list[Statement]:
    """It covers the views that the sheet shows. Findings on them are still to be decided."""
    if is_sound:
        fresh = (s for s in strings if not s.looks or s.state != SEEN)
        return [_look(s.best_views, sound=True) for s in fresh if not s.best_views[0].flaw]
    return [_look(string.views, sound=False) for string in strings if string.looks]


def name_string(string: String, others: Sequence[String], name: str) -> Statement:
    """With no `name`, it goes back to the program's."""
    if len(name) > LONGEST["name"]:
        raise InputError(f"`name=` can have at most {LONGEST['name']} characters.")
    if name and any(s is not string and s.name.casefold() == name.casefold() for s in others):
        raise InputError(f"Another string of this tower is named '{name}'. Rename that first.")
    return replace(_look(string.views, named=name), seen=[said.id for said in string.said])


def count_discs(string: String, discs: int | None) -> Statement:
    if discs is not None and not 1 <= discs <= MOST_DISCS:
        raise InputError(f"A string's discs must number from 1 to {MOST_DISCS}.")
    return replace(_look(string.views, discs=discs), seen=[said.id for said in string.said])


def tell_apart(finding: Finding, other: Finding) -> Statement:
    """They are two defects, and neither leaves its string."""
    keys, photos = zip(*((s.key, s.digest) for s in other.every_sighting), strict=True)
    return Statement(
        Kind.DIFFERENT, {"from": sorted(keys)}, finding.evidence(), sorted(set(photos))
    )


def undo(step: Sequence[Statement]) -> list[Statement]:
    """A name is given once, so that alone is never taken back."""
    return [
        Statement(
            Kind.UNDO,
            {"undoes": said.id, "of": said.subject_kind},
            said.spots,
            said.photos,
            said.tower,
        )
        for said in step
        if said.kind != Kind.NAME
    ]


def _look(views: Sequence[View], **values: object) -> Statement:
    boxes = {view.photo.digest: list(view.seen.box) for view in reversed(views)}
    return Statement(Kind.LOOK, {"views": boxes} | values, photos=sorted(boxes))


def _is_contested(finding: Finding, name: str) -> bool:
    return any(clash.about == name for clash in finding.clashes)


def _would_change(finding: Finding, name: str, value: str) -> bool:
    now = getattr(finding, name) if name in ("label", *PLACE) else finding.typed.get(name)
    is_answer = name == "severity" and bool(value and finding.suggested)
    return now != value or is_answer or _is_contested(finding, name)


def _whole_place(finding: Finding, values: Mapping[str, str]) -> dict[str, str]:
    """The parts that it has from the rest of its string stay with it."""
    return {part: text for part in PLACE if (text := getattr(finding, part))} | dict(values)


def _decision(finding: Finding, values: Mapping[str, Any], damage: tuple[int, int]) -> Statement:
    values = _whole_place(finding, values) if values.keys() & set(PLACE) else dict(values)
    if values.get("severity"):
        # To rate a confirmed defect is to stand by it, whatever another copy has said since.
        status = {"status": CONFIRMED} if finding.status == CONFIRMED else {}
        values = status | values | {"damage": damage}
    beside = [seen.digest for seen in finding.earlier]
    return Statement(Kind.DECIDE, values, finding.evidence(), beside=beside)


def _inside(size: Size, box: Box) -> Box:
    if not areas(kept := clip(np.array(box, float), size)) >= 4:
        raise InputError("The box is too small, or outside the photo.")
    x1, y1, x2, y2 = kept.tolist()
    return x1, y1, x2, y2
