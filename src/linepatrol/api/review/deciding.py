"""What can be decided in an open survey."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import ExitStack
from copy import copy
from dataclasses import dataclass, field
from pathlib import Path
from textwrap import shorten
from typing import Self

from linepatrol.api.review.reading import SurveyReader
from linepatrol.core.boxes import Box
from linepatrol.core.errors import InputError
from linepatrol.core.wording import counted
from linepatrol.survey.record import deciding
from linepatrol.survey.record.findings import Finding
from linepatrol.survey.record.history import describe
from linepatrol.survey.record.profile import Profile
from linepatrol.survey.record.statements import (
    CONFIRMED,
    REJECTED,
    UNREVIEWED,
    Evidence,
    Said,
    Statement,
)
from linepatrol.survey.record.statements import Kind as Says
from linepatrol.survey.record.strings import String
from linepatrol.survey.store.conclusions import findings_by_id, on_orders, orders_in, structures
from linepatrol.survey.store.contents import use_profile
from linepatrol.survey.store.database import Db, Engine
from linepatrol.survey.store.places import tower_to_move_to
from linepatrol.survey.store.removing import to_put_back, to_take_out
from linepatrol.survey.store.saying import photo_ids, say
from linepatrol.survey.store.settings import known_labels, stored_profile
from linepatrol.survey.store.sheets import conclusions
from linepatrol.survey.store.statements import of_step, on_photos, read_statements
from linepatrol.survey.store.tower_views import TowerView
from linepatrol.survey.store.towers import tower_rows
from linepatrol.survey.store.versions import (
    Conflict,
    Kind,
    Versions,
    require,
    touched_by,
    versions_of,
)
from linepatrol.survey.store.views import (
    FindingView,
    PhotoView,
    StoredPhoto,
    findings_of,
    stored_photos,
)


@dataclass(frozen=True)
class Seen:
    """Stands for a finding, photo or tower of which only the id and version are at hand."""

    id: int
    version: int


Versioned = FindingView | PhotoView | TowerView | Seen
"""A finding, photo or tower as it was read."""
Targets = Versioned | Iterable[Versioned]
_VIEWS = {"finding": FindingView, "photo": PhotoView, "tower": TowerView}


@dataclass(frozen=True)
class _Edit:
    """`words` say what it does. They may name, as {}, the findings of the spots `made`."""

    statements: Sequence[Statement]
    words: str
    made: Sequence[str] = ()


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

    def __init__(self, folder: Path, engine: Engine, resources: ExitStack, who: str) -> None:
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
        """It is no defect, as far as these photos show. A new sighting brings it back to review."""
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

        def edit(db: Db, ids: list[int]) -> _Edit:
            profile, chosen = stored_profile(db), findings_by_id(db, ids)
            deciding.check_values(values, known_labels(db) if label else (), profile)
            is_naming = any(part is not None for part in (circuit, phase, position))
            beside = on_orders(db, {one.work_order for one in chosen}) if is_naming else ()
            done = deciding.decide(chosen, values, only_status or None, beside, profile)
            subject = (
                counted(len(ids) - done.left_alone, "finding") if ids[1:] else f"Finding {ids[0]}"
            )
            words = f"{subject}: {shorten(describe(values), 90, placeholder='…')}"
            if done.left_alone:
                words += f" ({done.left_alone} had another decision, which stays)"
            if done.graver:
                words += f" ({done.graver} had a graver severity, which stays)"
            if status == UNREVIEWED and any(one.carried_from and one.earlier for one in chosen):
                words += " (what an earlier survey has confirmed stays confirmed)"
            return _Edit(done.statements, words)

        return self._save("finding", findings, edit)

    def accept(self, findings: Targets, suggested: Mapping[int, str] | None = None) -> Decision:
        """Confirm each finding with the severity that is suggested for it, if one is.

        It is refused if a suggestion has changed, as it does when another disc of the string is
        confirmed to be damaged.

        Args:
            suggested: The suggestions that were seen, by id, of findings given only as `Seen`.

        Example:
            survey.accept(survey.findings(status="confirmed", severity="unrated"))
        """
        listed = _listed(findings)
        shown = {view.id: view.suggested for view in listed if isinstance(view, FindingView)}

        def edit(db: Db, ids: list[int]) -> _Edit:
            made = deciding.accept(findings_by_id(db, ids), shown | dict(suggested or {}))
            if not ids[1:]:
                code = made[0].values["severity"]
                return _Edit(made, f"Finding {ids[0]}: confirmed, severity {code} as suggested")
            left = f" ({len(ids) - len(made)} had none)" if len(made) < len(ids) else ""
            words = f"{counted(len(made), 'finding')}: confirmed, severity as suggested{left}"
            return _Edit(made, words)

        return self._save("finding", listed, edit)

    def adjust(self, finding: Versioned, spot: int, box: Box) -> Decision:
        """Move the box of one sighting, to (x1, y1, x2, y2) in the photo's pixels.

        Example:
            survey.adjust(finding, finding.sightings[0].spot, (410, 220, 470, 290))
        """

        def edit(db: Db, ids: list[int]) -> _Edit:
            _, photo, seen = _sighting(db, ids[0], spot)
            size = stored_photos(db, [photo])[0].size
            return _Edit(deciding.adjust(seen, size, box), f"Finding {ids[0]}: box moved")

        return self._save("finding", finding, edit)

    def draw(self, photo: Versioned, box: Box, label: str) -> Decision:
        """Add a defect that the model missed, as a confirmed finding.

        Example:
            (number,) = survey.draw(survey.photos()[0], (410, 220, 470, 290), "nest").findings
        """

        def edit(db: Db, ids: list[int]) -> _Edit:
            deciding.check_values({"label": label}, known_labels(db), stored_profile(db))
            if (stored := stored_photos(db, ids)[0]).values["removed"]:
                raise InputError("That photo has been taken out of the survey. Put it back first.")
            drawn = deciding.draw(stored.digest, stored.size, box, label)
            return _Edit(
                [drawn], f"Finding {{}}: drawn and confirmed, as {label}", [drawn.spots[0].spot]
            )

        return self._save("photo", photo, edit)

    def join(self, findings: Targets) -> Decision:
        """They are one defect. It has the lowest number, the gravest severity and every note."""

        def edit(db: Db, ids: list[int]) -> _Edit:
            chosen = findings_by_id(db, ids)
            firsts = {row.id: row.first for row in tower_rows(db, [f.tower_id for f in chosen])}
            same = deciding.join(chosen, {firsts.get(one.tower_id or 0) for one in chosen})
            is_on_several = len({one.work_order for one in chosen}) > 1
            more = ". Their strings are now one work order" * is_on_several
            listed = shorten(", ".join(map(str, sorted(ids))), 60)
            words = f"Findings {listed}: joined as finding {{}}{more}"
            return _Edit([same], words, [same.spots[0].spot])

        return self._save("finding", findings, edit)

    def split(self, finding: Versioned, spot: int) -> Decision:
        """That sighting is another defect. Each part keeps what was decided on it.

        If a person joined it, all that it was joined with goes back to its own string. A finding's
        only sighting is parted from last year's defect, or with none, taken out of its work order.
        """

        def edit(db: Db, ids: list[int]) -> _Edit:
            whole, _, seen = _sighting(db, ids[0], spot)
            said = Said.of(read_statements(db, on_photos([seen.photo])))
            different = deciding.split(whole, seen, said)
            rest = different.values["from"][:1]
            what = "split into {}" if rest else "taken off its string"
            return _Edit([different], f"Finding {ids[0]}: {what}", [seen.spot, *rest])

        return self._save("finding", finding, edit)

    def tell_apart(self, finding: Versioned, other: Versioned) -> Decision:
        """They are two defects, such as this year's and last year's. Neither leaves its string."""

        def edit(db: Db, ids: list[int]) -> _Edit:
            if len(ids) < 2:
                raise InputError("Give two findings to tell apart.")
            ours, theirs = (findings_by_id(db, [number])[0] for number in ids)
            words = f"Finding {ids[0]}: another defect than that of {theirs.work_order}"
            return _Edit([deciding.tell_apart(ours, theirs)], words)

        return self._save("finding", [finding, other], edit)

    def check(self, photos: Targets, checked: bool = True) -> Decision:
        """A person has searched all of each photo for defects."""
        return self._mark(photos, "checked", checked)

    def judge(self, photos: Targets, judgeable: bool | None) -> Decision:
        """Overrule whether each photo is good enough to judge. None goes back to the program's."""
        return self._mark(photos, "judgeable", judgeable)

    def remove(self, photos: Targets, removed: bool = True) -> Decision:
        """Take photos out of the survey, with the findings that only they show, or put them back.

        Example:
            survey.remove(survey.photos("removed"), removed=False)
        """

        def edit(db: Db, ids: list[int]) -> _Edit:
            stored = stored_photos(db, ids)
            keys = [photo.digest for photo in stored if photo.values["removed"] != removed]
            return _removal(db, keys, removed, _photos(stored))

        return self._save("photo", photos, edit)

    def remove_files(
        self, paths: Sequence[Path], removed: bool = True, *, only_unread: bool = False
    ) -> tuple[Decision, list[Path]]:
        """As `remove`, by their files or folders, so also those that can't be read. Gives those.

        Args:
            only_unread: Leave alone an inspected photo, which another card may have at that path.
        """
        with self.changing() as db:
            asked = db, self.folder, paths, only_unread
            chosen, spared = to_take_out(*asked) if removed else (to_put_back(*asked), 0)
            subject = chosen[0].path.name if len(chosen) == 1 else counted(len(chosen), "photo")
            edit = _removal(db, [one.key for one in chosen], removed, subject)
            step = say(db, self.author, edit.statements)
            words = edit.words + f" ({spared} that are also elsewhere stay)" * bool(spared)
            return self.decision(db, step, words, [], {}), [one.path for one in chosen]

    def move(self, photos: Targets, tower: int | str) -> Decision:
        """Put photos at a tower, by its id or title. Without a tower list, a new name makes one.

        Example:
            survey.move(survey.photos(tower=0), "North / 12")
        """

        def edit(db: Db, ids: list[int]) -> _Edit:
            stored = stored_photos(db, ids)
            there, ref = tower_to_move_to(db, tower, [one.place for one in stored if one.place])
            moves = [
                Statement(Says.MOVE, {"moved": True}, photos=[photo.digest], tower=ref)
                for photo in stored
                if not there or photo.values["moved"] != there
            ]
            return _Edit(moves, f"{_photos(stored)}: now at {ref.title}")

        return self._save("photo", photos, edit)

    def count_strings(self, towers: Targets, strings: int | None) -> Decision:
        """How many strings each tower has. It overrules the list; None goes back to that."""

        def edit(db: Db, ids: list[int]) -> _Edit:
            chosen = structures(db, ids)
            words = f"{_towers(chosen, len(ids))}: {describe({'count': strings})}"
            return _Edit(list(deciding.count_strings(chosen, strings)), words)

        return self._save("tower", towers, edit)

    def sign_off(
        self, towers: Targets, signed: bool = True, *, components: Collection[str] | None = None
    ) -> Decision:
        """A person saw every string in each tower's photos, so its coverage is "seen".

        That holds for the photos, unknowns and count that it has now. Among several, those with no
        photo that can be judged are left out.

        Args:
            components: Those of the catalogue that were looked over, in place of the strings. Only
                the strings' own clears a tower, unless its count is 0.

        Example:
            survey.sign_off([tower for tower in survey.towers() if tower.name == "12"])
        """

        def edit(db: Db, ids: list[int]) -> _Edit:
            named = [components] if isinstance(components, str) else components
            chosen = structures(db, ids)
            done = deciding.sign_off(chosen, signed, named, stored_profile(db))
            words = "signed off" if signed else "sign-off withdrawn"
            words += f" for {shorten(', '.join(named), 80)}" if named else ""
            if done.left_alone:
                words += f" ({done.left_alone} with no photo that can be judged left out)"
            return _Edit(done.statements, f"{_towers(chosen, len(ids) - done.left_alone)}: {words}")

        return self._save("tower", towers, edit)

    def look_along(
        self, tower: Versioned, strings: Collection[str] | None = None, *, sound: bool = True
    ) -> Decision:
        """A person has looked along strings on a tower's sheet, and saw nothing but what is marked.

        They are then seen, except for what is out of frame. It decides no finding.

        Args:
            strings: Their keys, from `tower_contents`. Default: all.
            sound: False takes it back.

        Example:
            survey.look_along(survey.towers()[0])
        """

        def edit(db: Db, ids: list[int]) -> _Edit:
            every = _strings(db, ids[0])
            chosen = every.values() if strings is None else [_string(every, key) for key in strings]
            if not chosen:
                raise InputError("That tower has no string to look along.")
            looks = deciding.look_along(list(chosen), sound)
            what = f"{'' if sound else 'not '}looked along {counted(len(looks), 'string')}"
            return _Edit(looks, f"{_towers(structures(db, ids), 1)}: {what}")

        return self._save("tower", tower, edit)

    def name_string(self, tower: Versioned, string: str, name: str) -> Decision:
        """Rename the string with that key, in later years too. "" goes back to the program's name.

        Example:
            (tower,) = survey.towers([1])
            survey.name_string(tower, survey.tower_contents(1).strings[0].key, "L1, east")
        """

        def edit(db: Db, ids: list[int]) -> _Edit:
            every, text = _strings(db, ids[0]), " ".join(name.split())
            said = deciding.name_string(_string(every, string), list(every.values()), text)
            return _Edit([said], f"{_towers(structures(db, ids), 1)}: {describe({'named': text})}")

        return self._save("tower", tower, edit)

    def count_discs(self, tower: Versioned, string: str, discs: int | None) -> Decision:
        """How many discs the string with that key has. None goes back to the model's count."""

        def edit(db: Db, ids: list[int]) -> _Edit:
            said = deciding.count_discs(_string(_strings(db, ids[0]), string), discs)
            return _Edit([said], f"{_towers(structures(db, ids), 1)}: {describe({'discs': discs})}")

        return self._save("tower", tower, edit)

    def undo(self, decision: Decision, *, overriding: Conflict | None = None) -> Decision:
        """Take a decision back, as if it had not been made. The history keeps both.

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
            if not (undoing := deciding.undo(made := of_step(db, decision.step))):
                raise InputError(f"The survey has no decision {decision.step}.")
            require(db, seen, touched_by(db, made))
            step = say(db, self.author, undoing)
            return self.decision(db, step, f"Undone: {decision.summary}", [], seen)

    def use_profile(self, profile: Profile) -> None:
        """`open_survey` calls this for its `profile`."""
        with self.changing() as db:
            use_profile(db, profile)

    def decision(
        self,
        db: Db,
        step: int | None,
        summary: str,
        findings: list[int],
        named: Mapping[Kind, Collection[int]],
    ) -> Decision:
        """For the other modules of `api`: a step that has just been said, and what it `named`."""
        versions = touched_by(db, of_step(db, step)) if step else {}
        for kind, ids in named.items():
            versions[kind] = versions_of(db, kind, ids) | versions.get(kind, {})
        return Decision(step, summary, findings, versions)

    def _mark(self, photos: Targets, name: str, value: bool | None) -> Decision:
        def edit(db: Db, ids: list[int]) -> _Edit:
            stored = stored_photos(db, ids)
            marks = [
                Statement(Says.MARK, {name: value}, photos=[photo.digest])
                for photo in stored
                if photo.values[name] != value
            ]
            return _Edit(marks, f"{_photos(stored)}: {describe({name: value})}")

        return self._save("photo", photos, edit)

    def _save(
        self, kind: Kind, targets: Targets, edit: Callable[[Db, list[int]], _Edit]
    ) -> Decision:
        seen = _versions(kind, targets)
        with self.changing() as db:
            now = versions_of(db, kind, seen)
            require(db, {kind: seen}, {kind: now})
            if unknown := [key for key, version in now.items() if not version]:
                raise InputError(f"The survey has no {kind} {unknown[0]}.")
            done = edit(db, list(seen))
            step, made = say(db, self.author, done.statements), findings_of(db, done.made)
            numbers = " and ".join(map(str, sorted(made)))
            words = done.words.replace("{}", numbers, 1) if made else done.words
            return self.decision(db, step, words, made, {kind: seen})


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


def _sighting(db: Db, number: int, spot: int) -> tuple[Finding, int, Evidence]:
    """With its finding, and its photo's id."""
    (finding,) = findings_by_id(db, [number])
    for seen, evidence in zip(finding.sightings, finding.evidence(), strict=True):
        if seen.spot == spot:
            return finding, seen.photo_id, evidence
    raise InputError(f"Finding {number} has no sighting {spot}.")


def _strings(db: Db, tower: int) -> dict[str, String]:
    return {string.key: string for _, now in conclusions(db, [tower]) for string in now.strings}


def _string(strings: Mapping[str, String], key: str) -> String:
    if key not in strings:
        raise InputError(f"That tower has no string '{key}'. Take its key from tower_contents.")
    return strings[key]


def _removal(db: Db, keys: Sequence[str], removed: bool, subject: str) -> _Edit:
    made = [Statement(Says.REMOVE, {"removed": removed}, photos=[key]) for key in keys]
    words = f"{subject}: {describe({'removed': removed})}"
    shown = on_orders(db, orders_in(db, photo_ids(db, made))) if removed else []
    kept, lost = deciding.outlast(shown, set(keys))
    for status in (CONFIRMED, UNREVIEWED):
        if at := [finding.tower.title for finding in lost if finding.status == status]:
            towers = shorten(", ".join(dict.fromkeys(at)), 60)
            words += f", with {counted(len(at), f'{status} finding')} at {towers}"
    return _Edit([*made, *kept], words)


def _photos(stored: Sequence[StoredPhoto]) -> str:
    return counted(len(stored), "photo") if stored[1:] else stored[0].path.name


def _towers(chosen: Sequence[deciding.Structure], count: int) -> str:
    return counted(count, "tower") if chosen[1:] else f"Tower {chosen[0][0].title}"
