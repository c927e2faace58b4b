"""A random walk of two people through three years of surveys, in the product and in the model."""

import shutil
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import timedelta
from functools import partial
from itertools import count
from pathlib import Path
from random import Random

from stateful import invariants
from stateful.invariants import SEVERITIES, require, same
from stateful.shown import Shown
from stateful.simple import Knowledge, Sighting, Signed
from stateful.world import DISCS, MODELS, SCORES, TOWERS, YEARS, World, position, tower_at

import linepatrol
from linepatrol.api.review import Conflict, Handover, OpenSurvey, Seen
from linepatrol.core.errors import InputError
from linepatrol.survey.record.observations import spot_key
from linepatrol.survey.store import concluding
from linepatrol.survey.store.layout import SURVEY_FILE
from linepatrol.survey.store.settings import store_setting

STEPS = 300
"""Of one walk."""
WEIGHTS = {
    **{"confirm": 50, "reject": 70, "unreview": 10, "in bulk": 10, "rate": 25, "accept": 15},
    **{"note": 15, "relabel": 15, "name a string": 25, "disc": 20, "draw": 20, "adjust": 12},
    **{"join": 90, "split": 25, "check": 20, "judge": 35, "move": 15, "move back": 12},
    **{"remove": 10, "put back": 20, "remove a file": 10, "count": 35, "sign off": 50},
    **{"withdraw": 10, "undo": 50, "repair on the page": 35, "reopen on the page": 15},
    **{"repair": 3, "reopen": 3, "returned file": 3, "returned again": 3},
    **{"fly": 5, "new model": 2, "new list": 2, "copy": 1, "merge": 6, "carry over": 5},
    **{"merge in any order": 2, "carry over in any order": 2, "delete the cache": 6},
}


class NotNow(Exception):
    """There is nothing to take this step on, so it is not counted."""


@dataclass(eq=False)
class Copy:
    """A survey, what its people know, and what it showed after its last step."""

    folder: Path
    survey: OpenSurvey
    known: Knowledge
    shown: Shown = None
    names: dict = field(default_factory=dict)
    former_names: list = field(default_factory=list)
    decisions: list = field(default_factory=list)
    model: int = 0

    @property
    def who(self):
        return self.survey.who


class Walk:
    """In half of the walks people `are_careless`: they join and name things wrongly too."""

    def __init__(self, seed, folder, stand_ins, empty):
        self.seed, self.folder, self.stand_ins, self.empty = seed, folder, stand_ins, empty
        self.random, self.ticks = Random(seed), count()
        stand_ins.begin(Random(seed))
        self.world, self.are_careless = World(self.random), bool(seed % 2)
        self.copies, self.ever, self.meant, self.labels_given = {}, {}, {}, {}
        self.tally, self.seen, self.log = Counter(), Counter(), []

    def run(self, favoured=()):
        """The `favoured` kinds of step come as often as the commonest."""
        self.weights = WEIGHTS | dict.fromkeys(favoured, max(WEIGHTS.values()))
        try:
            while (done := self.tally.total()) < STEPS:
                self._step(YEARS[done * len(YEARS) // STEPS])
        except Exception as error:
            error.add_note("\n".join([f"Seed {self.seed}, step {done + 1}:", *self.log[-30:]]))
            raise
        finally:
            for copy in self.copies.values():
                copy.survey.close()
            shutil.rmtree(self.folder)

    def _step(self, year):
        random = self.random
        if (year, "ann") not in self.copies:
            self._open(year, "ann", self.empty, Knowledge(year), identity=f"flight {year}")
        if year > YEARS[0] and random.random() < 0.2:  # the earlier surveys are still in use
            year = random.randrange(YEARS[0], year)
        copy = self.copies.get((year, random.choice(("ann", "bo")))) or self.copies[year, "ann"]
        (kind,) = random.choices(list(self.weights), list(self.weights.values()))
        if not copy.known.looks:
            is_carried_first = year > YEARS[0] and not copy.known.words and random.random() < 0.5
            kind = "carry over" if is_carried_first else "fly"
        elif (year, "bo") not in self.copies and random.random() < 0.1:
            kind = "copy"
        elif year > YEARS[0] and not self._has_carried(copy):
            kind = "carry over" if random.random() < 0.1 else kind
        self.log.append(f"{self.tally.total() + 1}. {copy.who} {year}: {kind}")
        try:
            getattr(self, kind.replace(" ", "_"))(copy)
        except NotNow:
            self.log.pop()
        else:
            self.tally[kind] += 1

    def _has_carried(self, copy):
        return any(word.year < copy.known.year for word in copy.known.words)

    # Checking.

    def _check(self, copy, *sources, is_inspected=False):
        """`sources` are the surveys that it has just been united with."""
        was, known = copy.shown, copy.known
        shown = copy.shown = self._read(copy.survey)
        invariants.nothing_is_hidden(shown, known)
        invariants.defects_stay_open(shown, known)
        invariants.cleared_towers_are_covered(shown, known)
        if not self.are_careless:
            invariants.nothing_is_mixed_up(shown)
        invariants.names_do_not_repeat(shown, self.ever, self.meant)
        earlier = [was, *(source.shown for source in sources)]
        theirs = [source.known.partings for source in sources]
        shared = known.partings.intersection(*theirs)
        parted = (invariants.partings(state, shown) for state in earlier if state)
        known.partings = known.partings.union(*theirs, *parted)
        unshared = known.partings - shared if sources else ()
        for one in (copy, *sources):
            names = one.names
            if sources or is_inspected:  # a name that a union made lasts from the next decision on
                claimed = {n for state in earlier for d in state.defects for n in d.names}
                names = {name: names[name] for name in names if name in claimed}
            for name, heir in invariants.names_last(names, shown, earlier, known, unshared):
                invariants.was_joined(name, heir, shown, earlier, self.ever, unshared)
                copy.former_names.append(name)
                self.seen["orders joined"] += 1
        copy.names = invariants.delivered(shown, known)
        for one in (one for defect in shown.defects for one in defect.sightings if one.score):
            first = self.labels_given.setdefault(one.key, one.score)
            require(first == one.score, "sightings", "another label took the place of", one)
        self.seen["cleared towers"] += sum(t.state in invariants.CLEARED for t in shown.towers)
        self.seen["lapsed sign-offs"] += sum(bool(tower.lapsed) for tower in shown.towers)
        self.seen["defects in two years"] += sum(bool(d.earlier) for d in shown.defects)
        self.seen["seen after repair"] += sum(bool(d.seen_after_repair) for d in shown.defects)
        self.seen["clashes"] += sum(bool(d.clashes) for d in shown.defects)

    def _read(self, survey):
        return Shown(survey, self.stand_ins.photos)

    def _said(self, copy, decision, *words):
        """Each word is (topic, value, subjects). A decision that changed nothing said nothing."""
        self.log[-1] += f" -> {decision.summary} {[word[1:] for word in words]}"
        if decision.step is None:
            raise NotNow
        copy.decisions.append((decision, [copy.known.say(*word) for word in words]))
        self._check(copy)

    def _told(self, copy, words):
        """As `_said`, for the verbs that give no decision to undo."""
        for word in words:
            copy.known.say(*word)
        self._check(copy)

    # Choosing.

    def _one(self, options):
        if not (options := list(options)):
            raise NotNow
        return self.random.choice(options)

    def _defect(self, copy, wanted=lambda defect: True):
        return self._one(d for d in copy.shown.defects if d.is_listed and wanted(d))

    def _photo(self, copy, wanted=lambda photo, row: not row.is_removed):
        rows = ((photo, row) for photo, (_, row) in copy.shown.photos.items() if row.is_own)
        photo, row = self._one(pair for pair in rows if wanted(*pair))
        return photo, Seen(row.id, row.version)

    def _tower(self, copy, wanted=lambda tower: True):
        tower = self._one(filter(wanted, copy.shown.towers))
        return tower, tower_at(tower.longitude), Seen(tower.id, tower.version)

    def _thing(self, defect):
        """What a person takes it for."""
        thing = min(defect.latest).thing
        if self.are_careless and self.random.random() < 0.3:
            return thing._replace(string=self.random.randrange(2), disc=self.random.choice(DISCS))
        return thing

    # Findings.

    def _decide(self, copy, defect, **values):
        words = [
            (topic, values[topic], defect.latest)
            for topic in ("status", "severity")
            if topic in values
        ]
        if "severity" in values and defect.status == "confirmed":  # to rate is to stand by it
            words.append(("status", "confirmed", defect.latest))
        self._said(copy, copy.survey.decide(defect.seen, **values), *words)

    def confirm(self, copy):
        defect = self._defect(copy, lambda d: d.status != "confirmed" or self.random.random() < 0.3)
        self._said(copy, copy.survey.confirm(defect.seen), ("status", "confirmed", defect.latest))

    def reject(self, copy):
        odds = {"unreviewed": 1, "confirmed": 0.1, "rejected": 0}
        defect = self._defect(copy, lambda d: self.random.random() < odds[d.status])
        self._said(copy, copy.survey.reject(defect.seen), ("status", "rejected", defect.latest))

    def unreview(self, copy):
        self._decide(copy, self._defect(copy), status="unreviewed")

    def in_bulk(self, copy):
        tower, status = self._defect(copy).tower, self.random.choice(("confirmed", "rejected"))
        there = [d for d in copy.shown.defects if d.is_listed and d.tower == tower]
        decision = copy.survey.decide(
            [d.seen for d in there], status=status, only_status="unreviewed"
        )
        words = (("status", status, d.latest) for d in there if d.status == "unreviewed")
        self._said(copy, decision, *words)

    def rate(self, copy):
        self._decide(copy, self._defect(copy), severity=self.random.choice(SEVERITIES[:-1]))

    def accept(self, copy):
        defect = self._defect(copy, lambda d: d.suggested)
        decision = copy.survey.accept(defect.seen, {defect.id: defect.suggested})
        said = ("status", "confirmed"), ("severity", defect.suggested)
        self._said(copy, decision, *((*word, defect.latest) for word in said))

    def note(self, copy):
        self._decide(copy, self._defect(copy), note=f"note {next(self.ticks)}")

    def relabel(self, copy):
        self._photo(copy)  # a survey has a model's labels only while it has one of its photos
        defect = self._defect(copy, lambda d: d.label in SCORES)
        self._decide(copy, defect, label=self.random.choice([*SCORES]))

    def name_a_string(self, copy):
        defect = self._defect(copy, lambda d: d.label in SCORES)
        self._decide(copy, defect, **self._thing(defect).place)

    def disc(self, copy):
        defect = self._defect(copy, lambda d: d.label in SCORES)
        self._decide(copy, defect, disc=self._thing(defect).disc)

    def draw(self, copy):
        photo, seen = self._photo(copy)
        thing = self._one(photo.things)
        box, label = thing.box(self.random.choice((7, 9))), self.world.labels[thing]
        decision = copy.survey.draw(seen, box, label)
        drawn = Sighting(spot_key(photo.name, label, box), photo, thing)
        self._said(copy, decision, ("status", "confirmed", [drawn]))

    def adjust(self, copy):
        defect = self._defect(copy)
        one = self.random.choice(defect.sightings)
        box = self.stand_ins.photos[one.digest].thing_at(one.box).box(self.random.randrange(20))
        self._said(copy, copy.survey.adjust(defect.seen, one.spot, box))

    def join(self, copy):
        def fits(other):
            places = ((getattr(d, part) for d in (first, other)) for part in ("phase", "position"))
            is_alike = (other.tower_id, other.label) == (first.tower_id, first.label)
            is_alike &= all(len(set(given) - {""}) < 2 for given in places)
            is_true = self.are_careless or min(other.latest).thing == min(first.latest).thing
            return other is not first and other.status != "rejected" and is_alike and is_true

        first = self._defect(copy, lambda d: d.status != "rejected")
        self._said(copy, copy.survey.join([first.seen, self._defect(copy, fits).seen]))

    def split(self, copy):
        defect = self._defect(copy, lambda d: len(d.every) > 1 or self.random.random() < 0.2)
        self._said(copy, copy.survey.split(defect.seen, self.random.choice(defect.sightings).spot))

    # Photos and towers.

    def check(self, copy):
        self._said(copy, copy.survey.check(self._photo(copy)[1], self.random.random() < 0.7))

    def judge(self, copy):
        (photo, seen), word = self._photo(copy), self.random.choice((True, False, None))
        self._said(copy, copy.survey.judge(seen, word), ("judgeable", word, [photo]))

    def move(self, copy):
        (photo, seen), (tower, at, _) = self._photo(copy), self._tower(copy)
        self._said(copy, copy.survey.move(seen, tower.id), ("tower", at, [photo]))

    def move_back(self, copy):
        photo, seen = self._photo(copy, lambda p, _: copy.shown.photos[p].tower != p.tower)
        tower, at, _ = self._tower(copy, lambda tower: tower_at(tower.longitude) == photo.tower)
        self._said(copy, copy.survey.move(seen, tower.id), ("tower", at, [photo]))

    def remove(self, copy):
        """Whoever takes a photo out stands by its confirmed defects, in their other photos."""
        (photo, seen), known = self._photo(copy), copy.known
        words = [("removed", True, [photo])]
        for defect in (d for d in copy.shown.defects if d.status == "confirmed" and d.is_listed):
            rest = {one for one in defect.latest if one.photo is not photo}
            is_spread = any("confirmed" not in known.values("status", one) for one in defect.latest)
            if rest and rest != defect.latest and is_spread:
                words.append(("status", "confirmed", rest))
                words += [("severity", defect.severity, rest)] * (defect.severity != "unrated")
        self._said(copy, copy.survey.remove(seen), *words)

    def put_back(self, copy):
        photo, seen = self._photo(copy, lambda _, row: row.is_removed)
        self._said(copy, copy.survey.remove(seen, False), ("removed", False, [photo]))

    def remove_a_file(self, copy):
        photo = self._one(photo for photo in copy.known.looks if photo.is_unreadable)
        is_out = not copy.known.is_removed(photo)
        decision, _ = copy.survey.remove_files([self._path(photo)], is_out)
        self._said(copy, decision, ("removed", is_out, [photo]))

    def count(self, copy):
        (tower, at, seen), strings = self._tower(copy), self.random.choice((None, 1, 2, 3, 3, 4))
        word = "count", (strings, tower.source != "list"), [at]
        self._said(copy, copy.survey.count_strings(seen, strings), word)

    def sign_off(self, copy):
        (tower, at, seen), known = self._tower(copy, lambda tower: tower.photos), copy.known
        there = invariants.photos_at(copy.shown, at)
        unfit = frozenset(filter(known.is_unfit, there))
        signed = Signed(there, unfit, frozenset(known.looks), tower.expected or 0)
        self._said(copy, copy.survey.sign_off(seen), ("signed", signed, [(known.year, at)]))
        (after,) = (one for one in copy.shown.towers if one.id == tower.id)
        require(after.coverage == "seen", "effect", "a sign-off left", after)

    def withdraw(self, copy):
        _, at, seen = self._tower(copy, lambda tower: tower.covered.signed_by or tower.lapsed)
        word = "signed", None, [(copy.known.year, at)]
        self._said(copy, copy.survey.sign_off(seen, False), word)

    def undo(self, copy):
        """Mostly the last decision, which may be an undo. An older one may have to be forced."""
        recent = copy.decisions[self.random.choice((-1, -1, -5, 0)) :]
        decision, words = self._one(recent)
        try:
            undone = copy.survey.undo(decision)
        except Conflict as conflict:
            undone = copy.survey.undo(decision, overriding=conflict)
        self._said(copy, undone, ("undo", None, words))

    # Repairs.

    def _to_repair(self, copy):
        """A confirmed defect, and a day near that of one of its order's photos."""
        defect = self._defect(copy, lambda d: d.status == "confirmed")
        photos = (seen.photo for one in copy.shown.order(defect.work_order) for seen in one.every)
        day = self.random.choice(sorted(photo.day for photo in photos))
        day += timedelta(self.random.choice((-1, 0, 5, 5, 200, 400)))
        self.log[-1] += f" {defect.work_order} on {day}"
        return defect, day

    def _repair(self, copy, make):
        """It is about the order's open defects, if it has any. `make` may give a decision."""
        defect, day = self._to_repair(copy)
        order = copy.shown.order(defect.work_order)
        order = [one for one in order if not one.repaired_on] or order
        if not (words := _repairs(order, day)):
            require(_is_refused(make, defect, day), "repair", "before its photos:", defect, day)
        elif decision := make(defect, day):
            self._said(copy, decision, *words)
        else:
            self._told(copy, words)
        whole = (one for one in order if all(seen.photo.day <= day for seen in one.every))
        self._require_repaired(copy, whole)

    def _require_repaired(self, copy, defects, is_repaired=True):
        for defect in defects:
            now = copy.shown.defect_of[min(defect.latest)]
            require(bool(now.repaired_on) == is_repaired, "effect", "of a repair on", now)

    def _on_the_page(self, copy, defect, day):
        return Handover(copy.survey).mark_repaired(Seen(defect.id, defect.repair_version), day)

    def repair_on_the_page(self, copy):
        self._repair(copy, lambda defect, day: self._on_the_page(copy, defect, day))

    def repair(self, copy):
        def make(defect, day):
            former = [n for n in copy.former_names if copy.shown.found_by(n) == [defect.work_order]]
            name = self.random.choice([defect.work_order, *former])
            linepatrol.repair(copy.folder, name, on=day, name=copy.who)

        self._repair(copy, make)

    def returned_file(self, copy):
        self._import(copy, *self._to_repair(copy))

    def _import(self, copy, defect, day):
        """A row may be refused or passed over. It closes no more than it covers."""
        path = self.folder / "returned.csv"
        path.write_text(f"Work order,Repaired on\n{defect.work_order},{day}\n")
        order = [one for one in copy.shown.defects if one.work_order == defect.work_order]
        is_refused = _is_refused(partial(linepatrol.repair, copy.folder, returned=path, name="cy"))
        self._told(copy, [] if is_refused else _repairs(order, day))

    def _reopening(self, copy):
        defect = self._defect(copy, lambda d: d.repaired_on and d.status != "rejected")
        closed = [one for one in copy.shown.order(defect.work_order) if one.repaired_on]
        return defect, closed, [("repaired", None, one.every) for one in closed]

    def reopen_on_the_page(self, copy):
        defect, closed, words = self._reopening(copy)
        self._said(copy, self._on_the_page(copy, defect, None), *words)
        self._require_repaired(copy, closed, False)

    def reopen(self, copy):
        defect, closed, words = self._reopening(copy)
        linepatrol.reopen(copy.folder, defect.work_order, name=copy.who)
        self._told(copy, words)
        self._require_repaired(copy, closed, False)
        return defect

    def returned_again(self, copy):
        """The utility's file still has the repair that a person has taken back."""
        defect = self.reopen(copy)
        self._import(copy, defect, defect.repaired_on)
        self._require_repaired(copy, [defect], False)

    # Inspections.

    def _path(self, photo):
        return self.folder / "photos" / photo.visit / f"{photo.name}.jpg"

    def _inspect(self, copy, photos, listed=None):
        options, known = {}, copy.known
        if listed:
            rows = zip(TOWERS, *listed, strict=True)
            lines = ("{},{},{},{}".format(name, *position(t), n or "") for t, name, n in rows)
            path = self.folder / "towers.csv"
            path.write_text("\n".join(["tower,latitude,longitude,strings", *lines]))
            is_update = known.listed and known.listed.names == listed.names
            options = {"towers": path, "replace_towers": not is_update}
            known.listed = listed
        self.log[-1] += f" {photos} with model {copy.model} {listed or ''}"
        folders = sorted({self._path(photo).parent for photo in photos})
        linepatrol.inspect(folders, copy.folder, self.stand_ins.models[copy.model], **options)
        for photo in photos:
            if known.looks.get(photo, (0, None))[1] != copy.model:
                known.looks[photo] = next(self.ticks), copy.model
        self._check(copy, is_inspected=True)

    def fly(self, copy):
        """A first flight of some towers, a re-flight, or one that the other copy has too."""
        year, random, is_first = copy.known.year, self.random, not copy.known.looks
        theirs = [visit for visit in self.world.visits[year] if visit[0] not in copy.known.looks]
        if theirs and random.random() < 0.5:
            return self._inspect(copy, random.choice(theirs))
        towers = random.sample(TOWERS, random.choice((2, 3)) if is_first else 1)
        photos = [photo for tower in towers for photo in self.world.fly(year, tower)]
        for photo in photos:
            self.stand_ins.save(photo, self._path(photo))
        is_listed = is_first and random.random() < 0.75
        return self._inspect(copy, photos, self.world.tower_list() if is_listed else None)

    def _some_visit(self, copy):
        visits = self.world.visits[copy.known.year]
        return self._one(visit for visit in visits if visit[0] in copy.known.looks)

    def new_model(self, copy):
        copy.model = self.random.choice([model for model in MODELS if model != copy.model])
        photos = dict.fromkeys([*self._some_visit(copy), *self._some_visit(copy)])
        self._inspect(copy, list(photos))

    def new_list(self, copy):
        self._inspect(copy, self._some_visit(copy), self.world.tower_list())

    # Copies, unions and the cache.

    def _open(self, year, who, source, known, identity=None):
        if old := self.copies.get((year, who)):
            old.survey.close()
        folder = _copied(source, self.folder / who / str(year))
        copy = self.copies[year, who] = Copy(folder, linepatrol.open_survey(folder, who=who), known)
        if identity:
            with copy.survey.changing() as db:
                store_setting(db, "identity", identity)
                concluding.settle(db)
        self._check(copy)
        return copy

    def _other(self, copy):
        year = copy.known.year
        return self._one(c for (y, _), c in self.copies.items() if y == year and c is not copy)

    def _earlier(self, copy):
        return [c for (y, _), c in self.copies.items() if y < copy.known.year and c.known.looks]

    def copy(self, copy):
        """The other person starts again from this one's folder."""
        who = "bo" if copy.who == "ann" else "ann"
        new = self._open(copy.known.year, who, copy.folder, copy.known.copy())
        new.model = copy.model
        same(copy.shown.exactly(), new.shown.exactly(), "copying")

    def _unite(self, copy, other):
        self.log[-1] += f" from {other.who} {other.known.year}"
        if other.known.year == copy.known.year:
            linepatrol.merge(copy.folder, other.folder)
        else:
            linepatrol.carry_over(other.folder, copy.folder)
        copy.known.learn(other.known)
        self._check(copy, other)

    def merge(self, copy):
        self._unite(copy, self._other(copy))

    def carry_over(self, copy):
        self._unite(copy, self._one(self._earlier(copy)))

    @contextmanager
    def _spare(self, copy):
        """The survey as it is now, in another folder of the same name."""
        folder = _copied(copy.folder, self.folder / "spare" / copy.folder.name)
        with linepatrol.open_survey(folder) as survey:
            yield survey

    def merge_in_any_order(self, copy):
        """Each takes in the other as it was. Then merging again, either way, changes nothing."""
        other = self._other(copy)
        lists = [[(t.ref, t.source) for t in one.shown.towers] for one in (copy, other)]
        is_one_list = (
            lists[0] == lists[1] and copy.known.listed and copy.known.listed == other.known.listed
        )
        with self._spare(copy) as before:
            was = Copy(before.folder, before, copy.known.copy(), copy.shown, copy.names)
            self._unite(copy, other)
            self._unite(other, was)
            states = (one.shown.in_any_copy(is_one_list) for one in (copy, other))
            same(*states, "order of merges")
            merged = copy.shown.exactly()
            linepatrol.merge(copy.folder, [other.folder, before.folder])
        self._check(copy)
        same(merged, copy.shown.exactly(), "repeated merges")

    def carry_over_in_any_order(self, copy):
        first = self._one(self._earlier(copy))
        second = self._one(one for one in self._earlier(copy) if one is not first)
        with self._spare(copy) as spare:
            for other in (second, first, second)[: self.random.choice((2, 3))]:
                linepatrol.carry_over(other.folder, spare.folder)
            reverse = self._read(spare).in_any_copy(with_towers=False)
        for other in (first, second):
            self._unite(copy, other)
        same(copy.shown.in_any_copy(with_towers=False), reverse, "order of carrying over")

    def delete_the_cache(self, copy):
        before = copy.shown.exactly()
        with copy.survey.changing() as db:
            concluding.forget(db)
        linepatrol.open_survey(copy.folder).close()
        self._check(copy)
        same(before, copy.shown.exactly(), "cache")


def _repairs(order, day):
    covered = ([seen for seen in defect.every if seen.photo.day <= day] for defect in order)
    return [("repaired", day, sightings) for sightings in covered if sightings]


def _copied(source, folder):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    shutil.copy(source / SURVEY_FILE, folder)
    return folder


def _is_refused(make, *arguments):
    try:
        make(*arguments)
    except InputError:
        return True
    return False
