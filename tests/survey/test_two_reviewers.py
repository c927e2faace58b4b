"""Two reviewers make random decisions and undos in one survey, each from what they last read.

LINEPATROL_SEEDS=100 runs more of them.
"""

import os
import random
import shutil
from collections import Counter
from dataclasses import replace
from operator import methodcaller

from flown import BURN, CHIP, STRING, shoot, tower_list

import linepatrol
from linepatrol import InputError
from linepatrol.api.review import Conflict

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
WEIGHTS = {"decide": 6, "adjust": 1, "draw": 1, "join": 4, "split": 2, "move": 3, "check": 1}
WEIGHTS |= {"count_strings": 1, "undo": 5}
SEEDS, MOVES = range(int(os.environ.get("LINEPATROL_SEEDS", 3))), 70


class Tab:
    """All that is on show. `facts` are what people have set, by sighting, photo and tower."""

    def __init__(self, survey):
        self.findings = sorted(survey.findings(), key=lambda finding: finding.id)
        self.photos, self.towers = survey.photos(), survey.towers()
        self.last_step = survey.overview().last_step
        self.facts = {("tower", tower.id): tower.expected for tower in self.towers}
        self.facts |= {("photo", p.id): (p.tower_id, p.checked) for p in self.photos}
        for f in self.findings:
            decided = f.id, f.status, f.severity, f.note, f.label, f.phase
            self.facts |= {("spot", seen.spot): (*decided, seen.box) for seen in f.sightings}

    def choose(self, verb, rng):
        """The keys of the facts that a decision rests on, and the call that makes it."""
        photo, tower, box = rng.choice(self.photos), rng.choice(self.towers), rng.choice(BOXES)
        if verb == "count_strings":
            return [("tower", tower.id)], lambda s: s.count_strings(tower, rng.choice([2, 3]))
        on_photo = {"draw": (box, "broken"), "move": (tower.id,), "check": (not photo.checked,)}
        if verb in on_photo:
            return [("photo", photo.id)], lambda s: getattr(s, verb)(photo, *on_photo[verb])
        joined = [finding for finding in self.findings if finding.sightings[1:]]
        first = rng.choice(joined if joined and verb == "split" else self.findings)
        others = [f for f in self.findings if f.tower_id == first.tower_id and f is not first]
        more = {"join": 1, "decide": rng.choice([0, 0, 2])}.get(verb, 0)
        chosen = [first, *rng.sample(others, min(more, len(others)))]
        spot = rng.choice(first.sightings).spot
        calls = {
            "decide": lambda s: s.decide(chosen, **rng.choice(VALUES)),
            "adjust": lambda s: s.adjust(first, spot, box),
            "join": lambda s: s.join(chosen),
            "split": lambda s: s.split(first, spot),
        }
        return [("spot", seen.spot) for f in chosen for seen in f.sightings], calls[verb]

    def differs(self, other, keys):
        return any(self.facts.get(key) != other.facts.get(key) for key in keys)


def play(survey, rng, tally):
    """Gives every decision that was saved, undos too."""
    now, saved = Tab(survey), []
    tabs, to_undo = {"ann": now, "bo": now}, {"ann": [], "bo": []}
    for verb in rng.choices(list(WEIGHTS), list(WEIGHTS.values()), k=MOVES):
        who, before, refusal = rng.choice(list(tabs)), now, None
        if verb != "undo":
            seen, (keys, call) = tabs[who], tabs[who].choose(verb, rng)
        elif to_undo[who]:
            made, keys, seen = to_undo[who].pop()
            call = methodcaller("undo", made)
        else:
            continue
        try:
            decision = call(survey.signed_by(who))
        except (Conflict, InputError) as error:
            refusal = error
        now = Tab(survey)
        if refusal:
            assert (now.facts, now.last_step) == (before.facts, before.last_step)
            tally["refused", verb == "undo"] += isinstance(refusal, Conflict)
            if verb == "undo" and rng.random() < 0.5:
                saved.append(survey.signed_by(who).undo(made, overriding=refusal))
                now = Tab(survey)
        else:
            assert not seen.differs(before, keys), f"a stale {verb} was saved"
            if decision.step:
                saved.append(decision)
                tally[verb] += 1
            if decision.step and verb != "undo":
                changed = [key for key in now.facts if now.differs(before, [key])]
                to_undo[who].append((decision, changed, now))
        tabs[who] = now
    return saved


def unnamed(survey):
    """With each work order's first finding for its name, since a name is never taken back."""
    firsts = {f.work_order: f.id for f in sorted(survey.findings, key=lambda f: -f.id)}
    findings = [replace(f, work_order=firsts[f.work_order]) for f in survey.findings]
    return replace(survey, findings=findings)


def test_nothing_stale_is_saved_and_undoing_everything_gives_the_first_survey(following, tmp_path):
    for second, defects in enumerate([[CHIP, BURN], [CHIP], [CHIP], []]):
        shoot(tmp_path / f"in/{second}.jpg", [STRING, *defects], 300 * (second // 2), -12, second)
    towers, tally = tower_list(tmp_path / "t.csv", [("A", 0, 0), ("B", 300, 0)]), Counter()
    inspected = linepatrol.inspect(
        tmp_path / "in", tmp_path / "survey", following, towers=towers, strings=1
    )
    for seed in SEEDS:
        print(f"seed {seed}")
        copy = shutil.copytree(inspected.folder, tmp_path / f"survey {seed}")
        with linepatrol.open_survey(copy) as survey:
            first = unnamed(survey.contents())
            for decision in reversed(play(survey, random.Random(seed), tally)):
                survey.undo(decision)
            assert unnamed(survey.contents()) == first
    assert set(+tally) == {*WEIGHTS, ("refused", False), ("refused", True)}
