"""Two reviewers make random decisions, undos, moves and re-inspections, against a simple model.

The model is each sighting's values, each photo's and each tower's. The survey must equal it after
every move, so no acknowledged decision is lost and no refused one is saved.
LINEPATROL_SEEDS=100 runs more of them.
"""

import os
import random
from collections import Counter
from copy import deepcopy
from pathlib import Path

import pytest
from flown import BURN, CHIP, STRING, shoot, tower_list
from linepatrol.survey.matching import run

import linepatrol
from linepatrol import Detections, InputError
from linepatrol.api.review import Conflict, open_survey

SEVERITIES = ["critical", "high", "medium", "low", ""]
DECIDED = ("status", "severity", "note", "label")
BOXES = [(150, 210, 200, 250), (600, 240, 640, 280), (10, 10, 60, 60)]
VALUES = [
    {"status": "confirmed"},
    {"status": "rejected"},
    {"status": "unreviewed", "severity": ""},
    *({"status": "confirmed", "severity": code} for code in ("critical", "medium", "low")),
    *({"note": note} for note in "ab"),
    {"label": "broken"},
    *({"phase": phase} for phase in ("L1", "")),
]
# Seeds 10 and 25 reach rare cases: a split of a parted finding, and a forced undo after a join.
SEEDS, MOVES = sorted({*range(int(os.environ.get("LINEPATROL_SEEDS", 3))), 10, 25}), 70


class Snapshot:
    """All that a tab could show, and the same as `facts` in the model's form."""

    def __init__(self, survey):
        self.findings = sorted(survey.findings(), key=lambda finding: finding.id)
        self.photos, self.towers = survey.photos(), survey.towers()
        self.facts = facts(self.findings, self.photos, self.towers)


def facts(findings, photos, towers):
    state = {("tower", t.id): {"count": t.expected} for t in towers}
    state |= {("photo", p.id): {"at": p.tower_id, "checked": p.checked} for p in photos}
    for finding in findings:
        assert finding.id in spots_of(finding)
        assert len({seen.photo.tower_id for seen in finding.sightings}) == 1
        for seen in finding.sightings:
            (mark,) = (mark for mark in seen.photo.marks if mark.spot == seen.spot)
            assert mark.status == finding.status
            own = {name: getattr(finding, name) for name in (*DECIDED, "phase", "string")}
            state["spot", seen.spot] = own | {"box": seen.box, "finding": finding.id}
    names = {(own["string"], own["phase"]) for key, own in state.items() if key[0] == "spot"}
    assert len(names) == len(dict(names)), "a string has two names"
    return state


def spots_of(finding):
    return [seen.spot for seen in finding.sightings]


class Reviewer:
    """What one tab has on show, and what it can undo."""

    def __init__(self, survey, now):
        self.survey, self.done = survey, []
        self.look(now)

    def look(self, now):
        self.findings, self.photos, self.towers = now.findings, now.photos, now.towers
        self.saw = now.facts

    def pick(self, *picks):
        return list(
            {f.id: f for f in (self.findings[i % len(self.findings)] for i in picks)}.values()
        )


class TwoReviewers:
    def __init__(self, survey, inspect, tally):
        self.survey, self.inspect, self.tally = survey, inspect, tally
        self.first, self.now = survey.contents(), Snapshot(survey)
        self.reviewers = {who: Reviewer(survey.signed_by(who), self.now) for who in ("ann", "bo")}
        self.model, self.steps, self.was_reinspected = deepcopy(self.now.facts), [], False

    def read(self):
        self.now = Snapshot(self.survey)
        return deepcopy(self.now.facts)

    def play(self, rng):
        who, (pick, other, third) = rng.choice(["ann", "bo"]), rng.choices(range(12), k=3)
        picks = [pick, other, third][: rng.choice([1, 1, 3])]
        moves = {
            lambda: self.decide(who, picks, rng.choice(VALUES)): 6,
            lambda: self.adjust(who, pick, rng.choice(BOXES)): 1,
            lambda: self.draw(who, pick, rng.choice(BOXES)): 1,
            lambda: self.join(who, pick, other): 4,
            lambda: self.split(who, pick): 2,
            lambda: self.move(who, pick, rng.choice([1, 2])): 3,
            lambda: self.check_or_count(who, pick, rng.choice([2, 3])): 2,
            lambda: self.undo(who, overrides=rng.random() < 0.5): 5,
            lambda: self.inspect_again(rng.choice([0, 3])): 0.4,
        }
        before = self.now
        rng.choices(list(moves), list(moves.values()))[0]()
        assert (self.read() if self.now is before else self.now.facts) == self.model
        self.reviewers[who].look(self.now)

    def attempt(self, reviewer, keys, decide, foresee):
        """`keys` are what it depends on. `foresee` changes the model, given the survey's facts."""
        is_stale = any(reviewer.saw[key] != self.model.get(key) for key in keys)
        before = deepcopy(self.model)
        try:
            decision = decide(reviewer.survey)
        except Conflict:
            self.tally["refused"] += 1
            return
        except InputError:
            return
        assert not is_stale, "a stale decision was saved"
        foresee(decision, self.read())
        if decision.step:
            self.steps.append(decision)
            reviewer.done.append((decision, before, deepcopy(self.model)))
            self.tally[foresee.__name__] += 1

    def adopt(self, now, *names):
        """Numbers, and what follows from them, are the survey's to choose."""
        for key, own in self.model.items():
            own.update({name: now[key][name] for name in names if name in own})

    def on_findings(self, reviewer, findings, decide, foresee):
        keys = [("spot", spot) for finding in findings for spot in spots_of(finding)]
        self.attempt(reviewer, keys, decide, foresee)

    def sightings(self, findings):
        return [self.model["spot", spot] for finding in findings for spot in spots_of(finding)]

    def decide(self, who, picks, values):
        findings = (reviewer := self.reviewers[who]).pick(*picks)

        def decided(*_):
            strings = {own["string"] for own in self.sightings(findings)}
            for own in self.sightings(findings):
                gravest = min(own["severity"], values.get("severity", ""), key=SEVERITIES.index)
                own |= values
                if findings[1:] and values.get("severity"):
                    own["severity"] = gravest
            for own in self.model.values():
                if "phase" in values and own.get("string") in strings:
                    own["phase"] = values["phase"]

        self.on_findings(reviewer, findings, lambda s: s.decide(findings, **values), decided)

    def adjust(self, who, pick, box):
        (finding,) = (reviewer := self.reviewers[who]).pick(pick)
        spot = spots_of(finding)[0]

        def adjusted(*_):
            self.model["spot", spot]["box"] = box

        self.on_findings(reviewer, [finding], lambda s: s.adjust(finding, spot, box), adjusted)

    def draw(self, who, pick, box):
        photo = (reviewer := self.reviewers[who]).photos[pick % len(reviewer.photos)]

        def drawn(decision, now):
            key = "spot", decision.findings[0]
            self.model[key] = now[key] | {"status": "confirmed", "label": "broken", "box": box}

        self.attempt(reviewer, [("photo", photo.id)], lambda s: s.draw(photo, box, "broken"), drawn)

    def join(self, who, pick, other):
        (first,) = (reviewer := self.reviewers[who]).pick(pick)
        alike = [f for f in reviewer.findings if f.tower_id == first.tower_id and f is not first]
        findings = sorted([first, *alike[other % (len(alike) or 1) :][:1]], key=lambda f: f.id)

        def joined(_, now):
            is_confirmed = any(finding.status == "confirmed" for finding in findings)
            for own in self.sightings(findings):
                own["status"] = "confirmed" if is_confirmed else "unreviewed"
                own["severity"] = min((f.severity for f in findings), key=SEVERITIES.index)
                own["note"] = "\n".join(dict.fromkeys(f.note for f in findings if f.note))
                own["finding"] = findings[0].id
            self.adopt(now, "string", "phase")

        self.on_findings(reviewer, findings, lambda s: s.join(findings), joined)

    def split(self, who, pick):
        reviewer = self.reviewers[who]
        several = [finding for finding in reviewer.findings if finding.sightings[1:]]
        finding = several[pick % len(several)] if several else reviewer.pick(pick)[0]
        spots = spots_of(finding)

        def split(_, now):
            parts = [now["spot", spot] for spot in spots]
            assert len({own["finding"] for own in parts}) == min(2, len(spots))
            lines = {line for own in parts for line in own["note"].splitlines()}
            assert lines == set(finding.note.splitlines())
            for own, part in zip(self.sightings([finding]), parts, strict=True):
                own |= {"status": "unreviewed", "severity": ""} if spots[1:] else {}
                own |= {"finding": part["finding"], "note": part["note"]}
            self.adopt(now, "string", "phase")

        leaving = spots[pick % len(spots)]
        self.on_findings(reviewer, [finding], lambda s: s.split(finding, leaving), split)

    def move(self, who, pick, tower):
        photo = (reviewer := self.reviewers[who]).photos[pick % len(reviewer.photos)]

        def moved(_, now):
            self.model["photo", photo.id]["at"] = tower
            self.adopt_reunions(now)

        self.attempt(reviewer, [("photo", photo.id)], lambda s: s.move(photo, tower), moved)

    def adopt_reunions(self, now):
        """Parts that are one again may gain each other's decisions, and lose none."""
        for key, own in self.model.items():
            if key[0] == "spot":
                assert own["status"] in ("unreviewed", now[key]["status"])
                assert own["severity"] in ("", now[key]["severity"])
                assert own["note"] in now[key]["note"]
        self.adopt(now, "finding", "status", "severity", "note")

    def check_or_count(self, who, pick, count):
        reviewer = self.reviewers[who]
        photo, tower = reviewer.photos[pick % len(reviewer.photos)], reviewer.towers[pick % 2]

        def checked(*_):
            self.model["photo", photo.id]["checked"] = not photo.checked

        def counted(*_):
            self.model["tower", tower.id]["count"] = count

        if pick < 6:
            key, check = ("photo", photo.id), not photo.checked
            self.attempt(reviewer, [key], lambda s: s.check(photo, check), checked)
        else:
            key = "tower", tower.id
            self.attempt(reviewer, [key], lambda s: s.count_strings(tower, count), counted)

    def undo(self, who, overrides):
        if not (reviewer := self.reviewers[who]).done:
            return
        decision, before, after = reviewer.done.pop()
        changed = [key for key in after if before.get(key) != after[key]]
        try:
            self.steps.append(reviewer.survey.undo(decision))
        except Conflict as conflict:
            self.tally["undo refused"] += 1
            if overrides:  # the result is the reviewer's choice, and must only hang together
                self.steps.append(reviewer.survey.undo(decision, overriding=conflict))
                self.model = self.read()
            return
        assert all(self.model.get(key) == after[key] for key in changed), "a stale undo was saved"
        now, is_exact = self.read(), self.model == after and not self.was_reinspected
        for key in changed:
            self.model.pop(key)
            self.model |= {key: dict(before[key])} if key in before else {}
        if not is_exact:
            self.adopt(now, "phase", *(["box"] if self.was_reinspected else []))
            self.adopt_reunions(now)
        self.tally["undone"] += 1

    def inspect_again(self, shift):
        """The other model's boxes are a little to the right. Only undecided ones follow it."""
        self.inspect(self.survey.folder, shift)
        now, self.was_reinspected = self.read(), True
        for key, own in self.model.items():
            is_free = key[0] == "spot" and own["status"] == "unreviewed"
            if is_free and own["box"][0] != 150 and abs(own["box"][0] - now[key]["box"][0]) == 3:
                own["box"] = now[key]["box"]
        self.tally["inspected"] += 1

    def undo_everything(self):
        for decision in reversed(self.steps):
            try:
                self.survey.undo(decision)
            except Conflict as conflict:
                if not self.was_reinspected:
                    raise
                self.survey.undo(decision, overriding=conflict)
        last = self.inspect(self.survey.folder, 0) if self.was_reinspected else None
        assert (last or self.survey.contents()) == self.first


@pytest.fixture
def inspect(tmp_path, model, monkeypatch):
    # Painted photos all look alike. What matching does to decisions is in test_posing.py.
    monkeypatch.setattr(run, "FEWEST", 99)
    monkeypatch.setattr(run, "join_overlapping", lambda *_: None)
    scenes = {"1": [CHIP, BURN], "2": [CHIP], "3": [CHIP], "4": []}
    for second, (name, defects) in enumerate(scenes.items()):
        shoot(tmp_path / f"in/{name}.jpg", [STRING, *defects], 300 * (second // 2), -12, second)
    towers, looks = tower_list(tmp_path / "t.csv", [("A", 0, 0), ("B", 300, 0)]), model.card.looks

    def inspect(folder, shift):
        def detector(photo):
            labels, boxes = zip(STRING, *scenes[Path(photo.name).stem], strict=True)
            shifted = [(x1 + shift, y1, x2 + shift, y2) for x1, y1, x2, y2 in boxes]
            return Detections.of(shifted, labels, [0.9] * len(labels))

        other = looks.model_copy(update={"size": looks.size + 32 * shift})
        model.card, model.detector = model.card.model_copy(update={"looks": other}), detector
        return linepatrol.inspect(tmp_path / "in", folder, model, towers=towers, strings=1)

    return inspect


def test_no_decision_is_lost_and_undoing_everything_gives_the_first_survey(inspect, tmp_path):
    tally = Counter()
    for seed in SEEDS:
        print(f"seed {seed}")
        with open_survey(inspect(tmp_path / f"survey {seed}", 0).folder) as survey:
            reviewers, rng = TwoReviewers(survey, inspect, tally), random.Random(seed)
            for _ in range(MOVES):
                reviewers.play(rng)
            reviewers.undo_everything()
    kinds = ["decided", "adjusted", "drawn", "joined", "split", "moved", "checked", "counted"]
    assert set(tally) == {*kinds, "refused", "undone", "undo refused", "inspected"}
