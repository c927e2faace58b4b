"""What can be decided in an open survey."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from copy import copy
from dataclasses import dataclass, field
from pathlib import Path
from textwrap import shorten
from typing import Self

import sqlalchemy as sa

from linepatrol.api.review.reading import SurveyReader
from linepatrol.core.boxes import Box
from linepatrol.core.errors import InputError
from linepatrol.core.wording import counted
from linepatrol.survey.results.findings import homes
from linepatrol.survey.review import edits
from linepatrol.survey.review.history import describe
from linepatrol.survey.review.log import Step, shows
from linepatrol.survey.review.tower_views import TowerView
from linepatrol.survey.review.versions import (
    Conflict,
    Kind,
    Versions,
    require,
    touched_by,
    versions_of,
)
from linepatrol.survey.review.views import FindingView, PhotoView
from linepatrol.survey.store.database import store_setting
from linepatrol.survey.store.profile import Profile
from linepatrol.survey.store.schema import CONFIRMED, REJECTED, spots, towers
from linepatrol.survey.towers.register import title


@dataclass(frozen=True)
class Seen:
    """Stands for a finding, photo or tower of which only the id and version are at hand."""

    id: int
    version: int


Versioned = FindingView | PhotoView | TowerView | Seen
"""A finding, photo or tower as it was read."""
Targets = Versioned | Iterable[Versioned]
_VIEWS = {"finding": FindingView, "photo": PhotoView, "tower": TowerView}
_Done = tuple[str, list[int]]
"""What an edit did, in words, and the findings that it made."""


@dataclass(frozen=True)
class Decision:
    """A saved decision, which `undo` takes. `step` is None if it changed nothing.

    `findings` are those that a drawing, join or split made. `versions` are the new ones of all
    that it named or changed.
    """

    step: int | None
    summary: str
    findings: list[int] = field(default_factory=list)
    versions: Versions = field(default_factory=dict)


class OpenSurvey(SurveyReader):
    """A survey to read and to decide in, from `linepatrol.open_survey`.

    A decision takes findings, photos or towers as they were read. If one has changed since, it
    saves nothing and raises `Conflict`, which says who changed what. To override that, or to go on
    from a decision of your own, read it again.

    Example:
        with linepatrol.open_survey("survey") as survey:
            decision = survey.reject(survey.finding(7), note="a bird")
            survey.undo(decision)
    """

    def __init__(self, folder: Path, engine: sa.Engine, resources: ExitStack, who: str) -> None:
        super().__init__(folder, engine, resources)
        self.who = who

    @property
    def author(self) -> str:
        """`who`, which must not be blank."""
        if not self.who.strip():
            raise InputError("A decision needs your name: fill in `who=`.")
        return self.who.strip()

    def signed_by(self, who: str) -> Self:
        """The same open survey, for another person's decisions. Closing either closes both."""
        (other := copy(self)).who = who
        return other

    def confirm(
        self, findings: Targets, *, severity: str | None = None, note: str | None = None
    ) -> Decision:
        """The defect is real, in all of its photos.

        Example:
            survey.confirm(survey.findings(label="broken", least=0.9), severity="high")
        """
        return self.decide(findings, status=CONFIRMED, severity=severity, note=note)

    def reject(self, findings: Targets, *, note: str | None = None) -> Decision:
        """It is no defect. Reports leave it out, and no later model brings it back."""
        return self.decide(findings, status=REJECTED, note=note)

    def decide(
        self,
        findings: Targets,
        *,
        status: str | None = None,
        severity: str | None = None,
        label: str | None = None,
        note: str | None = None,
        circuit: str | None = None,
        phase: str | None = None,
        position: str | None = None,
        disc: int | str | None = None,
        only_status: str | None = None,
    ) -> Decision:
        """Set what is given; "" empties a field. A severity for several findings lowers none.

        Args:
            circuit: With `phase` and `position`, it names the string, for all findings on that.
            disc: Counted from 1 at the string's tower end.
            only_status: Leave alone those of the findings that have another status.

        Example:
            survey.decide(survey.finding(3), circuit="II", phase="L1", disc=4)
        """
        given = {"status": status, "severity": severity, "label": label, "note": note}
        given |= {"circuit": circuit, "phase": phase, "position": position}
        given["disc"] = None if disc is None else str(disc)
        if not (values := {name: text.strip() for name, text in given.items() if text is not None}):
            raise InputError("Give something to decide, such as `status=`.")

        def edit(step: Step, ids: list[int]) -> _Done:
            spared = edits.decide(step, ids, values, {"status": only_status} if only_status else {})
            subject = f"Finding {ids[0]}"
            if len(ids) > 1:
                subject = counted(len(ids) - spared.left_alone, "finding")
            words = f"{subject}: {shorten(describe(values), 90, placeholder='…')}"
            if spared.left_alone:
                words += f" ({spared.left_alone} had another decision, which stays)"
            if spared.graver:
                words += f" ({spared.graver} had a graver severity, which stays)"
            return words, []

        return self._save("decide", "finding", findings, edit)

    def accept(self, findings: Targets, suggested: Mapping[int, str] | None = None) -> Decision:
        """Confirm each finding with the severity that is suggested for it, if one is.

        It is refused if a suggestion has changed, as it does when another disc of the string is
        found to be damaged.

        Args:
            suggested: The suggestions that were seen, by id, of findings given only as `Seen`.

        Example:
            survey.accept(survey.findings(status="confirmed", severity="unrated"))
        """
        listed = _listed(findings)
        shown = {view.id: view.suggested for view in listed if isinstance(view, FindingView)}

        def edit(step: Step, ids: list[int]) -> _Done:
            now = edits.accept(step, ids, shown | dict(suggested or {}))
            if not ids[1:]:
                return f"Finding {ids[0]}: confirmed, severity {now[ids[0]]} as suggested", []
            left = f" ({len(ids) - len(now)} had none)" if len(now) < len(ids) else ""
            return f"{counted(len(now), 'finding')}: confirmed, severity as suggested{left}", []

        return self._save("decide", "finding", listed, edit)

    def adjust(self, finding: Versioned, spot: int, box: Box) -> Decision:
        """Move the box of one sighting, to (x1, y1, x2, y2) in the photo's pixels.

        Example:
            survey.adjust(finding, finding.sightings[0].spot, (410, 220, 470, 290))
        """

        def edit(step: Step, ids: list[int]) -> _Done:
            edits.adjust(step, _sighting(step, ids[0], spot), box)
            return f"Finding {ids[0]}: box moved", []

        return self._save("box", "finding", finding, edit)

    def draw(self, photo: Versioned, box: Box, label: str) -> Decision:
        """Add a defect that the model missed, as a confirmed finding.

        Example:
            (number,) = survey.draw(survey.photos()[0], (410, 220, 470, 290), "nest").findings
        """

        def edit(step: Step, ids: list[int]) -> _Done:
            number = edits.draw(step, ids[0], box, label)
            return f"Finding {number}: drawn and confirmed, as {label}", [number]

        return self._save("draw", "photo", photo, edit)

    def join(self, findings: Targets) -> Decision:
        """They are one defect. It gets the lowest number, the gravest severity and every note."""

        def edit(step: Step, ids: list[int]) -> _Done:
            more = ". Their strings are now one work order" * edits.are_on_several_strings(
                step, ids
            )
            number, listed = edits.join(step, ids), ", ".join(map(str, sorted(ids)))
            return f"Findings {shorten(listed, 60)}: joined as finding {number}{more}", [number]

        return self._save("join", "finding", findings, edit)

    def split(self, finding: Versioned, spot: int) -> Decision:
        """That sighting is another defect. Both findings are then unreviewed.

        If a person joined it, all that it was joined with goes back to its own string. A finding's
        only sighting is taken out of its work order.
        """

        def edit(step: Step, ids: list[int]) -> _Done:
            numbers = edits.split(step, _sighting(step, ids[0], spot))
            if len(numbers) == 1:
                return f"Finding {ids[0]}: taken off its string", numbers
            parts = " and ".join(map(str, sorted(numbers)))
            return f"Finding {ids[0]}: split into {parts}, both unreviewed", numbers

        return self._save("split", "finding", finding, edit)

    def check(self, photos: Targets, checked: bool = True) -> Decision:
        """A person has searched all of each photo for defects."""
        return self._mark(photos, {"checked": checked})

    def judge(self, photos: Targets, judgeable: bool | None) -> Decision:
        """Overrule whether each photo is good enough to judge. None goes back to the program's."""
        return self._mark(photos, {"judgeable": judgeable})

    def move(self, photos: Targets, tower: int | str) -> Decision:
        """Put photos at a tower, by its id or title. Without a tower list, a new name makes one.

        Example:
            survey.move(survey.photos(tower=0), "North / 12")
        """

        def edit(step: Step, ids: list[int]) -> _Done:
            home = edits.assign(step, ids, tower)
            return f"{_photos(step, ids)}: now at {home}", []

        return self._save("move", "photo", photos, edit)

    def count_strings(self, towers: Targets, strings: int | None) -> Decision:
        """How many strings each tower has. It overrules the list; None goes back to that."""

        def edit(step: Step, ids: list[int]) -> _Done:
            edits.count_strings(step, ids, strings)
            return f"{_towers(step, ids, 0)}: {describe({'counted': strings})}", []

        return self._save("count", "tower", towers, edit)

    def sign_off(self, towers: Targets, signed: bool = True) -> Decision:
        """A person saw every string in each tower's photos, so its coverage is "seen".

        Among several, those with no photo that can be judged are left out.

        Example:
            survey.sign_off([tower for tower in survey.towers() if tower.name == "12"])
        """

        def edit(step: Step, ids: list[int]) -> _Done:
            left = edits.sign_off(step, ids, signed)
            words = "signed off" if signed else "sign-off withdrawn"
            more = f" ({left} with no photo that can be judged left out)" if left else ""
            return f"{_towers(step, ids, left)}: {words}{more}", []

        return self._save("sign off", "tower", towers, edit)

    def undo(self, decision: Decision, *, overriding: Conflict | None = None) -> Decision:
        """Put back exactly what a decision changed. The log keeps both.

        Args:
            overriding: The `Conflict` that an earlier try raised, to undo in spite of it.
        """
        if decision.step is None:
            return Decision(None, "There was nothing to undo")
        newer = overriding.versions if overriding else {}
        seen = {
            kind: decision.versions.get(kind, {}) | newer.get(kind, {})
            for kind in (*decision.versions, *newer)
        }
        with self.changing() as db:
            if not (touched := touched_by(db, decision.step)):
                raise InputError(f"The survey has no decision {decision.step}.")
            require(db, seen, touched)
            edits.undo(step := Step(db, self.author, "undo"), decision.step)
            now = {kind: versions_of(db, kind, versions) for kind, versions in seen.items()}
            return self._decision(step, (f"Undone: {decision.summary}", []), now)

    def use_profile(self, profile: Profile) -> None:
        """`open_survey` calls this for its `profile`."""
        with self.changing() as db:
            store_setting(db, "profile", profile.model_dump())

    def _mark(self, photos: Targets, values: dict[str, bool | None]) -> Decision:
        def edit(step: Step, ids: list[int]) -> _Done:
            edits.mark(step, ids, values)
            return f"{_photos(step, ids)}: {describe(values)}", []

        return self._save("mark", "photo", photos, edit)

    def _save(
        self, action: str, kind: Kind, targets: Targets, edit: Callable[[Step, list[int]], _Done]
    ) -> Decision:
        seen = _versions(kind, targets)
        with self.changing() as db:
            now = versions_of(db, kind, seen)
            require(db, {kind: seen}, {kind: now})
            if unknown := [key for key, version in now.items() if not version]:
                raise InputError(f"The survey has no {kind} {unknown[0]}.")
            done = edit(step := Step(db, self.author, action), list(seen))
            return self._decision(step, done, {kind: versions_of(db, kind, seen)})

    def _decision(self, step: Step, done: _Done, named: Versions) -> Decision:
        touched = touched_by(step.db, step.number)
        versions = {kind: named.get(kind, {}) | touched.get(kind, {}) for kind in named | touched}
        return Decision(step.number if step.changed else None, *done, versions)


def _listed(targets: Targets) -> list[Versioned]:
    return list(targets) if isinstance(targets, Iterable) else [targets]


def _versions(kind: Kind, targets: Targets) -> dict[int, int]:
    if not (listed := _listed(targets)):
        raise InputError(f"No {kind} is given.")
    for target in listed:
        if not isinstance(target, (Seen, _VIEWS[kind])):
            raise InputError(
                f"Give each {kind} as the open survey's {kind}s() returns it, not as"
                f" {type(target).__name__}. That tells whether it has changed since you saw it."
            )
    return {target.id: target.version for target in listed}


def _sighting(step: Step, finding: int, spot: int) -> int:
    row = edits.row_of(step.db, spots, spot)
    if row.finding != finding or not shows(row):
        raise InputError(f"Finding {finding} has no sighting {spot}.")
    return spot


def _photos(step: Step, ids: list[int]) -> str:
    return counted(len(ids), "photo") if ids[1:] else homes(step.db, ids)[ids[0]].path.name


def _towers(step: Step, ids: list[int], left_alone: int) -> str:
    if ids[1:]:
        return counted(len(ids) - left_alone, "tower")
    row = edits.row_of(step.db, towers, ids[0])
    return f"Tower {title(row.line, row.name)}"
