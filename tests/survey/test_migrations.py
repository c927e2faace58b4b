"""Two flights of one line as release 0.5.0 stored them, and the tables that it exported of them.

In the first, order 1 has a chip in two photos and a flashover. Order 4 has a joined chip, a
flashover and drawn corrosion. A nest, 9, is repaired. Finding 7 was rejected, and then matched with
another photo. Towers C and E were signed off, and E has gained a photo since.

The second was carried from the first. It sees the chip of order 1 again, and a new one, 4, at D.
"""

import csv
import json
import logging
import os
import shutil
import sqlite3
from contextlib import closing, contextmanager
from datetime import date
from pathlib import Path

import pytest
import sqlalchemy as sa
from flown import BURN, CHIP, STRING, shoot

import linepatrol
from linepatrol import InputError, LinepatrolError
from linepatrol.photos.photo import Photo
from linepatrol.survey.store.contents import read_survey
from linepatrol.survey.store.previews import preview_names, previews, store

FIRST, SECOND = "format_3", "format_3_next_year"
HERE = Path(__file__).parent
EXPORTED = json.loads((HERE / "format_3_exports.json").read_text("utf-8"))
LAPSED = "the sign-off by ann has lapsed: it does not say which photos were seen"
RUST = {"suggested_severity": "low", "due": "2026-06-01"} | {
    "action": "Clean and paint it. Look again at the next inspection"
}
NEST = {"suggested_severity": "medium", "due": "2025-11-28"} | {
    "action": "Remove or move it, as the law on nesting birds allows."
    " Repair at the next planned outage"
}
MEANT = {
    # What was unrated gets the catalogue's suggestion.
    (FIRST, "findings", "9"): NEST,
    # Corrosion is no damage to the string in front of it, so it has an order of its own.
    (FIRST, "findings", "10"): {"work_order": "10", "damaged_discs": "0"} | RUST,
    (SECOND, "findings", "1000002"): {"damaged_discs": "0"} | RUST,
    (SECOND, "findings", "1000004"): {"work_order": "1000004"},
    (SECOND, "findings", "1000006"): {"work_order": "1000004"},
    (FIRST, "towers", "D"): {"state": "to review", "unreviewed": "1"},
    (FIRST, "towers", "E"): {"state": "partly seen", "coverage": "partly seen"}
    | {"remarks": f"{LAPSED}; 1 of 2 strings seen"},
}


@pytest.fixture
def stored(tmp_path):
    """Makes a survey of an example, once the `changes` have been run on it."""

    def stored(example, changes="", name=None, renamed=()):
        text = (HERE / f"{example}.sql").read_text("utf-8")
        for old, new in renamed:
            text = text.replace(old, new)
        (folder := tmp_path / (name or {FIRST: "2025", SECOND: "2026"}[example])).mkdir()
        with closing(sqlite3.connect(folder / "survey.sqlite")) as db:
            db.executescript(text + changes)
        return folder

    return stored


def exported(folder, table="findings"):
    linepatrol.export(folder, path := folder.parent / f"{folder.name} {table}.csv", table=table)
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def defects(folder):
    """What a crew is told, by tower and label."""
    listed = [
        (d.tower.name, d.label, d.work_order, d.rating, d.note, d.due, d.first_seen, d.repaired_on)
        for d in read_survey(folder).defects
    ]
    return sorted(listed, key=str)


def repaired(folder):
    return {(d.tower.name, d.label) for d in read_survey(folder).defects if d.repaired_on}


def returned(path, *rows):
    """Rows of a workbook that 0.5.0 wrote, each with a day filled in."""
    lines = (",".join(row) + ",2026-02-01" for row in rows)
    path.write_text("\n".join(["Work order,Findings,Check,Repaired on", *lines]), "utf-8")
    return path


def contents(folder):
    with closing(sqlite3.connect(folder / "survey.sqlite")) as db:
        return list(db.iterdump())


@contextmanager
def sqlite_with(pragma):
    def connected(raw, _):
        raw.execute(f"PRAGMA {pragma}")

    sa.event.listen(sa.Engine, "connect", connected)
    try:
        yield
    finally:
        sa.event.remove(sa.Engine, "connect", connected)


@pytest.mark.parametrize("example", [FIRST, SECOND])
def test_it_exports_what_its_own_release_did(stored, example):
    folder = stored(example)
    for table, key in (("findings", "finding"), ("towers", "tower")):
        now = {row[key]: row for row in exported(folder, table)}
        if (example, table) == (FIRST, "findings"):
            assert now.pop("7")["status"] == "unreviewed"
        for row in EXPORTED[f"{example} {table}"]:
            wanted = row | MEANT.get((example, table, row[key]), {})
            wanted |= {"report_status": "draft"} if example == FIRST else {}
            assert now.pop(row[key]).items() >= wanted.items()
        assert not now


def test_what_cant_be_tied_to_its_evidence_goes_back_to_review_and_is_said(stored, caplog):
    with linepatrol.open_survey(stored(FIRST)) as survey:
        finding, signed = survey.finding(7), [t.signed_by for t in survey.towers()]
    assert finding.remarks == "rejected by ann in only some of these views"
    assert any("so it is to review again" in event.what for event in finding.history)
    assert (finding.note, signed) == ("glare", [None, None, "ann", None, None])
    reopened, lapsed = caplog.messages
    assert "1 finding that a rejection hid" in reopened
    assert "1 sign-off that can't be tied" in lapsed


@pytest.mark.parametrize(
    ("action", "subject", "before", "after", "change", "lapse"),
    [
        (
            "count",
            "NULL, 3",
            {"counted": None},
            {"counted": 12},
            "towers SET counted = 12",
            "count",
        ),
        ("mark", "5, NULL", {"judgeable": None}, {"judgeable": False}, "", "unfit"),
        ("move", "5, NULL", {"tower_id": 3}, {"tower_id": 5}, "photos SET tower_id = 5", "photos"),
    ],
)
def test_a_sign_off_rests_on_what_there_was_then(
    stored, action, subject, before, after, change, lapse
):
    changes = f"""
        INSERT INTO decisions (step, at, who, action, photo_id, tower_id, before, after) VALUES
        (99, '2027-02-01T00:00:00+00:00', 'bo', '{action}', {subject},
            '{json.dumps(before)}', '{json.dumps(after)}');
    """
    changes += f"UPDATE {change} WHERE id = {3 if action == 'count' else 5};" if change else ""
    assert read_survey(stored(FIRST, changes)).towers[2].lapsed == ("ann", lapse)


def test_another_label_that_a_rejection_hid_is_a_finding(stored):
    folder = stored(SECOND, "UPDATE sightings SET label = 'broken' WHERE spot_id = 2;")
    other = """
        INSERT INTO runs SELECT 2, 'later', card, started FROM runs;
        INSERT INTO outcomes SELECT photo_id, 2, strings, flaw FROM outcomes WHERE photo_id = 1;
        INSERT INTO sightings (photo_id, run_id, label, score, x1, y1, x2, y2, spot_id)
            SELECT 1, 2, 'broken', 0.99, x1, y1, x2, y2, 2 FROM spots WHERE id = 2;
        UPDATE photos SET run_id = 2 WHERE id = 1;
    """
    assert read_survey(folder).unreviewed == 0  # a person gave it its label, and so had seen it
    survey = read_survey(stored(SECOND, other, "two models"))
    (new,) = (finding for finding in survey.findings if finding.status == "unreviewed")
    assert (new.label, new.score, survey.rejected) == ("broken", 0.99, 1)


def test_the_history_is_kept_and_a_join_can_be_split(stored):
    with linepatrol.open_survey(stored(FIRST)) as survey:
        told = {n: [event.what for event in survey.finding(n).history] for n in (4, 5, 10)}
        moved = survey.photos_by_id([5])[0].history
        survey.split(survey.finding(4), 6)
        assert [len(survey.finding(n).sightings) for n in (4, 6)] == [1, 1]
    assert told == {
        4: ["joined findings", "confirmed, severity low"],
        5: [
            *("confirmed, severity medium", "undid a decision: now unreviewed", "rejected"),
            "joined findings",
        ],
        10: ["drew it"],
    }
    assert [event.what for event in moved] == ["undid a decision: now moved to C", "moved to D"]


def test_a_carried_defect_keeps_its_pictures(stored):
    with closing(sqlite3.connect((folder := stored(SECOND)) / "survey.sqlite")) as db:
        for number, facts in db.execute("SELECT id, facts FROM carried_defects"):
            names = preview_names(*json.loads(facts)["sighting"][:2])
            store(folder, dict.fromkeys(names, str(number).encode()))
    carried = read_survey(folder).carried
    assert len(carried) == 4
    for one in carried:
        close, _ = previews(folder, one.photo, one.sightings[0].digest, one.box)
        assert close == str(one.id).encode()


def test_a_number_finds_its_order_or_is_refused_with_the_candidates(stored):
    folder = stored(FIRST)
    assert linepatrol.repair(folder, 2, on="2026-02-01").towers == {"1": "A"}
    with pytest.raises(InputError, match=r"Name one of these: .*broken at B.*corrosion at B"):
        linepatrol.repair(folder, 4)
    later = stored(SECOND)
    with pytest.raises(InputError, match=r"broken at D") as refusal:
        linepatrol.repair(later, 4)
    assert "broken at B" in str(refusal.value)
    assert linepatrol.repair(later, 1000003, on="2026-02-01").towers == {"1": "A"}


@pytest.mark.parametrize("home", ["itself", "a new survey", "the next", "the next, carried again"])
def test_a_workbook_that_was_delivered_is_still_taken(stored, tmp_path, home):
    old = folder = stored(FIRST)
    if home != "itself":
        folder = tmp_path / "new" if home == "a new survey" else stored(SECOND)
    if home in ("a new survey", "the next, carried again"):
        linepatrol.carry_over(old, folder)
    before = repaired(folder)
    file = returned(tmp_path / "returned.csv", ("4", "4; 5; 10", "K13C60"))
    linepatrol.repair(folder, returned=file)
    assert repaired(folder) - before == {("B", "broken"), ("B", "flashover"), ("B", "corrosion")}
    if home.startswith("the next"):
        linepatrol.repair(folder, returned=returned(file, ("4", "4", "K9ED83")))
        assert ("D", "broken") in repaired(folder)


def test_carrying_over_again_doubles_nothing_and_brings_later_repairs(stored):
    old, new = stored(FIRST), stored(SECOND)
    linepatrol.repair(new, 1000004, on="2026-02-01")
    before = defects(new)
    linepatrol.carry_over(old, new)
    assert defects(new) == before
    assert not any(defect.clashes for defect in read_survey(new).defects)
    # The flashover is in no later photo. The chip is, although its box was moved before.
    linepatrol.repair(old, 1, on="2025-08-01")
    linepatrol.carry_over(old, new)
    (chip,) = (defect for defect in read_survey(new).defects if defect.tower.name == "A")
    assert (chip.label, chip.seen_after_repair) == ("broken", date(2025, 8, 1))
    linepatrol.repair(old, 1, on="2026-03-01")
    linepatrol.carry_over(old, new)
    assert ("A", "broken") in repaired(new)


def test_this_years_order_keeps_a_number_that_last_years_had_too(stored):
    unreviewed_at_b = """
        UPDATE photos SET tower_id = 2 WHERE tower_id = 4;
        UPDATE spots SET status = 'unreviewed' WHERE id = 4;
    """
    before = defects(new := stored(SECOND, unreviewed_at_b))
    linepatrol.carry_over(stored(FIRST), new)
    assert defects(new) == before


def test_a_third_year_gets_all_that_is_open(stored, tmp_path):
    old, new = stored(FIRST), stored(SECOND)
    for source in (new, old):
        linepatrol.carry_over(source, tmp_path / "2027")
        assert defects(tmp_path / "2027") == defects(new)


@pytest.mark.parametrize("example", [FIRST, SECOND])
def test_copies_that_were_migrated_apart_can_be_merged(stored, example):
    ours, theirs = stored(example), stored(example, name="copy")
    before = exported(ours)
    assert linepatrol.merge(ours, theirs).decisions == 0
    with linepatrol.open_survey(theirs, who="cy") as survey:
        survey.decide(survey.finding(4), severity="critical")
    assert linepatrol.merge(ours, theirs).clashes == []
    assert exported(ours) == exported(theirs) != before


def test_a_copy_that_went_on_in_the_old_release_overrules_the_one_that_did_not(stored):
    lowered = """
        UPDATE spots SET severity = 'low', decided_by = 'bo' WHERE id = 5;
        INSERT INTO decisions (step, at, who, action, photo_id, spot_id, before, after)
            SELECT 99, decided_at, 'bo', 'decide', photo_id, id, '{"severity": "medium"}',
            '{"severity": "low"}' FROM spots WHERE id = 5;
    """
    ours, theirs = stored(FIRST), stored(FIRST, lowered, "copy")
    assert linepatrol.merge(ours, theirs).clashes == []
    assert {one.id: one.severity for one in read_survey(ours).findings}[5] == "low"


def test_inspecting_again_keeps_every_decision(stored, tmp_path, model):
    photos = [
        shoot(tmp_path / "in/a1.jpg", [STRING, CHIP, BURN], 0, -12, 200 * 86400),
        shoot(tmp_path / "in/a2.jpg", [STRING, CHIP], 2, -12, 200 * 86400 + 5),
    ]
    # Another JPEG library may give them other bytes.
    with closing(sqlite3.connect(stored(SECOND, name="as stored") / "survey.sqlite")) as db:
        old = [digest for (digest,) in db.execute("SELECT digest FROM photos WHERE id < 3")]
    folder = stored(SECOND, renamed=zip(old, (Photo(p).digest for p in photos), strict=True))
    before, towers = defects(folder), exported(folder, "towers")
    survey = linepatrol.inspect(photos, folder, model)
    assert (defects(folder), survey.rejected, survey.unreviewed) == (before, 1, 0)
    towers[0]["remarks"] += "; 2 photos not placed, with no likely focal length"
    towers[1]["remarks"] += "; 2 photos not placed, with no file at hand to read the lens from"
    assert exported(folder, "towers") == towers


def test_a_migration_that_is_killed_leaves_the_old_survey(stored, tmp_path, monkeypatch):
    """A kill leaves what a copy has that is taken once all is written, before the commit."""
    before = contents(folder := stored(FIRST))
    untouched, killed = (folder / "survey.sqlite").read_bytes(), tmp_path / "killed"
    monkeypatch.setattr(
        logging.getLogger("linepatrol"),
        "warning",
        lambda _: shutil.copytree(folder, killed, dirs_exist_ok=True),
    )
    with sqlite_with("cache_size = 1"):
        wanted = defects(folder)
    monkeypatch.undo()
    assert (killed / "survey.sqlite").read_bytes() != untouched
    assert contents(killed) == before
    assert defects(killed) == wanted


def test_a_migration_that_meets_a_full_disk_leaves_the_old_survey(stored):
    before = contents(folder := stored(FIRST))
    with sqlite_with("max_page_count = 1"), pytest.raises(LinepatrolError, match="disk is full"):
        read_survey(folder)
    assert contents(folder) == before
    assert len(read_survey(folder).findings) == 7


def test_a_read_only_survey_is_exported_and_stays_as_it_was(stored, monkeypatch):
    before = ((folder := stored(SECOND)) / "survey.sqlite").read_bytes()
    monkeypatch.setattr(
        "os.access", lambda path, mode: mode != os.W_OK or not Path(path).is_relative_to(folder)
    )
    assert len(exported(folder)) == len(EXPORTED[f"{SECOND} findings"])
    assert [path.read_bytes() for path in folder.iterdir()] == [before]
