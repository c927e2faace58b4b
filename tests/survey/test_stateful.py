"""Random walks through three years of a line's surveys, checked against a simple model.

For a long run, give its steps and its first seed:

    LINEPATROL_WALKS=100000,1000 pytest -n0 -s tests/survey/test_stateful.py -k record_holds
"""

import logging
import os
import tempfile
from collections import Counter
from dataclasses import replace
from datetime import date
from pathlib import Path

import pytest
from stateful.invariants import Broken
from stateful.stand_ins import StandIns
from stateful.walk import STEPS, WEIGHTS, Walk

from linepatrol.api.review import create_survey
from linepatrol.survey.record import naming, orders, signing
from linepatrol.survey.record.repairs import Repair
from linepatrol.survey.record.statements import REJECTED, UNREVIEWED, Kind, values_of
from linepatrol.survey.store import concluding, saying, union
from linepatrol.survey.store.database import now

MEMORY = Path("/dev/shm")


@pytest.fixture(scope="module")
def walk():
    """Makes the walk of a seed. Each step commits, so the surveys are in memory if they can be."""
    home = MEMORY if os.access(MEMORY, os.W_OK) else None
    with tempfile.TemporaryDirectory(dir=home) as name, pytest.MonkeyPatch.context() as patch:
        folder = Path(name).resolve()
        stand_ins = StandIns(patch, folder)
        create_survey(folder / "empty")
        logging.disable(logging.WARNING)
        yield lambda seed: Walk(seed, folder / str(seed), stand_ins, folder / "empty")
        logging.disable(logging.NOTSET)


def test_the_record_holds_in_any_order_of_events(walk):
    steps, seed = map(int, os.environ.get("LINEPATROL_WALKS", f"{3 * STEPS},0").split(","))
    tally, seen, failures = Counter(), Counter(), []
    # A change to the product sends walks other ways, so a few more may be needed for a rare step.
    while tally.total() < steps + 5 * STEPS * (set(tally) != set(WEIGHTS)):
        one, outcome = walk(seed), "held"
        try:
            one.run()
        except Exception as error:  # a long run goes on, to show how rare it is
            failures.append(error)
            outcome = f"FAILED {error!r}"
        print(f"seed {seed}: {one.tally.total()} steps {outcome}", flush=True)
        tally.update(one.tally)
        seen.update(one.seen)
        seed += 1
        if len(failures) > steps // STEPS:
            break
    print(f"{tally.total()} steps: {dict(tally.most_common())}\nstates checked: {dict(seen)}")
    if failures:
        raise failures[0]
    assert set(tally) == set(WEIGHTS)
    assert all(seen.values())


def a_rejection_spreads(patch):
    conclude = orders._Defect.__init__

    def spread(defect, *facts):
        conclude(defect, *facts)
        if defect.status == UNREVIEWED and any(one.status == REJECTED for one in defect.shown):
            defect.status = REJECTED

    patch.setattr(orders._Defect, "__init__", spread)


def a_sign_off_ignores_its_photos(patch):
    lapse = signing._lapse
    patch.setattr(
        signing, "_lapse", lambda said, now: lapse(said, now._replace(photos=said.photos))
    )


def a_repair_covers_later_photos(patch):
    repair_of = orders.repair_of

    def cover_all(shown):
        days = [day for one in shown for day in values_of(one.standing, "repaired")]
        repair = repair_of(shown)
        is_later = days and all(days) and not repair.day
        return Repair(date.fromisoformat(max(days))) if is_later else repair

    patch.setattr(orders, "repair_of", cover_all)


def a_union_drops_drawings(patch):
    add = union.add_statements
    patch.setattr(
        union, "add_statements", lambda db, made: add(db, [s for s in made if s.kind != Kind.DRAW])
    )


def the_copy_merged_last_has_the_last_word(patch):
    add = union.add_statements

    def restamp(db, made):
        in_order = sorted(made, key=lambda said: said.at)
        return add(db, [s if s.kind == Kind.NAME else replace(s, at=now()) for s in in_order])

    patch.setattr(union, "add_statements", restamp)


def a_move_leaves_the_old_tower_stale(patch):
    rehome = concluding._rehome
    patch.setattr(concluding, "_rehome", lambda db, only: (rehome(db, only)[0], set()))


def a_check_is_not_concluded(patch):
    photo_ids = saying.photo_ids

    def but_checked(db, made):
        return photo_ids(db, [said for said in made if "checked" not in said.values])

    patch.setattr(saying, "photo_ids", but_checked)


def names_are_local_numbers(patch):
    def number(_names, string, _own):
        return str(min(one.spot.id for one in string)), {}

    patch.setattr(naming.Names, "of", number)


FAULTS = {
    a_rejection_spreads: ("rejection", ["fly"]),
    a_sign_off_ignores_its_photos: ("coverage", ["move", "remove"]),
    a_repair_covers_later_photos: ("repair", ["fly", "repair on the page"]),
    a_union_drops_drawings: ("confirmation", ["draw", "merge"]),
    the_copy_merged_last_has_the_last_word: ("order of merges", ["note", "merge in any order"]),
    a_move_leaves_the_old_tower_stale: ("coverage", ["move", "sign off"]),
    a_check_is_not_concluded: ("cache", ["check", "delete the cache"]),
    names_are_local_numbers: ("names", ["draw", "merge"]),
}
"""The invariant that each breaks, and the steps to favour so that it shows early."""


@pytest.mark.parametrize("plant", FAULTS, ids=lambda plant: plant.__name__)
def test_a_planted_fault_is_caught(walk, monkeypatch, plant):
    """A change to the product can send a walk another way, so the next seeds are tried too."""
    invariant, favoured = FAULTS[plant]
    plant(monkeypatch)
    for seed in range(12):
        try:
            (one := walk(seed)).run(favoured)
        except Broken as broken:
            print(f"seed {seed}, step {one.tally.total() + 1}: {broken.invariant}")
            if broken.invariant.startswith(invariant):
                return
    pytest.fail("No walk broke that invariant.")
