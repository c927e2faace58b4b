"""`merge`: copies of one survey that people have worked on apart."""

import shutil
from datetime import date
from operator import attrgetter

import pytest
from flown import BURN, CHIP, tower_list

import linepatrol

CLEARED = "no defect seen"


def outcome(survey):
    """All that must be the same in two surveys, which number their findings by themselves."""
    decided = attrgetter("label", "status", "severity", "note", "place", "repaired_on", "remarks")
    findings = [
        (sorted(seen.key for seen in f.sightings), f.work_order, f.tower.title, *decided(f))
        for f in survey.defects
    ]
    towers = [(t.title, t.state, t.photos, t.expected, t.remarks) for t in survey.towers]
    return sorted(findings), towers, survey.rejected, survey.is_draft


def merged_both_ways(crew):
    crew.copy("ann", "ann before")
    merged = crew.merge("ann", "bo")
    crew.merge("bo", "ann before")
    survey = crew.read("ann")
    assert outcome(survey) == outcome(crew.read("bo"))
    return survey, merged.clashes


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def copies(crew):
    """Two copies, with a chip at tower A and a sound string at B."""
    crew.shoot("2025/a", CHIP)
    crew.shoot("2025/b", at=300)
    crew.inspect(survey="ann")
    crew.copy("ann", "bo")
    with crew.open("ann", "ann") as ann, crew.open("bo", "bo") as bo:
        yield ann, bo


def test_where_decisions_clash_the_graver_stands_until_someone_decides_again(crew):
    pairs = {
        "status": ({"status": "confirmed"}, {"status": "rejected"}),
        "severity": ({"severity": "critical"}, {"severity": "low"}),
        "label": ({"label": "nest"}, {"label": "other"}),
        "phase": ({"phase": "L1"}, {"phase": "L2"}),
        "disc": ({"disc": 3}, {"disc": 8}),
        "note": ({"note": "cracked"}, {"note": "a bird"}),
        "agreed": ({"status": "confirmed"}, {"status": "confirmed"}),
    }
    for n, name in enumerate(pairs):
        crew.shoot(f"2025/{name}", CHIP, at=300 * n)
    crew.inspect(survey="ann", towers="ABCDEFG")
    crew.copy("ann", "bo")
    for side, who in enumerate(("ann", "bo")):
        with crew.open(who, who) as survey:
            for finding in survey.findings():
                survey.decide(finding, **pairs[finding.sightings[0].photo.path.stem][side])
    survey, clashes = merged_both_ways(crew)
    found = {finding.photo.stem: finding for finding in survey.findings}
    assert (found["status"].status, found["severity"].severity) == ("confirmed", "critical")
    assert found["note"].note == "cracked\na bird"
    assert {name: [clash.about for clash in one.clashes] for name, one in found.items()} == {
        name: [name] * (name not in ("note", "agreed")) for name in pairs
    }
    assert len(clashes) == 5
    assert "at A: reviewers differ on its status (ann: confirmed; bo: rejected)." in str(clashes)
    with crew.open("ann", "cy") as opened:
        for name, (_, milder) in pairs.items():
            opened.decide(opened.finding(found[name].id), **milder)
    assert crew.merge("bo", "ann", "ann before").clashes == []
    assert crew.read("bo").rejected == 1


def test_where_words_on_photos_and_towers_clash_the_one_that_makes_more_work_stands(crew, copies):
    ann, bo = copies
    for survey, is_milder, count in ((ann, False, 6), (bo, True, 1)):
        survey.count_strings(survey.towers()[0], count)
        survey.check(survey.photos()[0])
        survey.sign_off(survey.towers()[0])
        survey.judge(survey.photos()[1], is_milder)
    ann.check(ann.photos()[0], False)
    ann.sign_off(ann.towers()[0], False)
    bo.sign_off(bo.towers()[1])
    survey, clashes = merged_both_ways(crew)
    a, b = survey.towers
    assert (a.expected, a.coverage, ann.photos()[0].checked) == (6, "partly seen", False)
    assert (b.state, b.lapsed[0]) == ("could not judge", "bo")
    assert clashes == ["Tower A: reviewers differ on its count (ann: 6; bo: 1)."]


def test_an_order_that_one_copy_reopened_is_open_although_the_other_repaired_it(crew, critical):
    crew.copy("old", "ann", "bo")
    for who in ("ann", "bo"):
        crew.repair(who, critical.work_order, on="2025-07-10", name=who)
    linepatrol.reopen(crew.home / "ann", critical.work_order, name="ann")
    survey, (clash,) = merged_both_ways(crew)
    assert (survey.towers[0].state, "its repair" in clash) == ("needs a crew", True)
    assert crew.repair("ann", critical.work_order, on="2025-07-10").repaired == 1
    assert crew.merge("bo", "ann").clashes == []


def test_a_repair_does_not_close_what_the_other_copy_drew_on_that_string(crew, critical):
    crew.copy("old", "ann", "bo")
    crew.repair("ann", critical.work_order, on="2025-07-10")
    with crew.open("bo", "bo") as bo:
        bo.draw(bo.photos()[0], (600, 240, 640, 280), "broken")
    survey, _ = merged_both_ways(crew)
    assert {f.score is None: f.repaired_on for f in survey.findings} == {
        False: date(2025, 7, 10),
        True: None,
    }


def test_a_removal_does_not_take_out_what_the_other_copy_confirmed(crew, copies):
    ann, bo = copies
    ann.confirm(ann.findings(), severity="critical")
    bo.remove(bo.photos())
    survey, _ = merged_both_ways(crew)
    assert [tower.state for tower in survey.towers] == ["needs a crew", "not photographed"]


def test_a_photo_that_was_moved_to_two_towers_clears_neither(crew):
    crew.shoot("2025/a")
    crew.inspect(survey="ann", towers="ABC")
    crew.copy("ann", "bo")
    for who, tower in (("ann", "B"), ("bo", "C")):
        with crew.open(who, who) as opened:
            opened.move(opened.photos(), tower)
    survey, _ = merged_both_ways(crew)
    assert CLEARED not in survey.states
    with crew.open("ann") as opened:
        assert "different towers" in opened.photos()[0].doubt
        opened.move(opened.photos(), "C")
        assert opened.towers()[2].state == CLEARED


def test_a_miss_that_both_drew_is_one_order_that_has_both_names(crew, copies):
    names = []
    for survey, shift in zip(copies, (0, 4), strict=True):
        drawn = survey.draw(survey.photos()[1], (10 + shift, 10, 90, 90), "nest")
        names.append(survey.finding(*drawn.findings).repair.work_order)
    survey, _ = merged_both_ways(crew)
    assert [f.work_order for f in survey.findings if f.label == "nest"] == names[:1]
    assert crew.repair("ann", names[1]).changed == names[:1]


def test_order_and_repetition_do_not_matter_and_an_undo_is_merged_too(crew, copies):
    ann, bo = copies
    crew.copy("ann", "cy", "first", "second")
    confirmed = ann.confirm(ann.findings(), severity="critical")
    bo.reject(bo.findings(), note="a shadow")
    with crew.open("cy", "cy") as cy:
        cy.draw(cy.photos()[1], (10, 10, 90, 90), "nest")
    assert crew.merge("first", "ann", "bo", "cy").decisions == 3
    assert [crew.merge("second", who).decisions for who in ("cy", "bo", "cy", "ann")] == [
        1,
        1,
        0,
        1,
    ]
    assert crew.merge("second", "first", "second").decisions == 0
    assert outcome(crew.read("first")) == outcome(crew.read("second"))
    ann.undo(confirmed)
    assert crew.merge("first", "ann", "second").clashes == []
    assert [finding.label for finding in crew.read("first").findings] == ["nest"]


def test_surveys_that_were_inspected_apart_merge_and_carry_over_as_copies(crew):
    crew.shoot("2025/a/1", CHIP)
    crew.shoot("2025/b/2", BURN, at=300)
    shutil.copytree(crew.home / "2025", crew.home / "laptop")
    crew.inspect(survey="ann")
    crew.inspect("laptop/b", "bo")
    crew.inspect("laptop", "bo")
    for who, label in (("ann", "broken"), ("bo", "flashover")):
        with crew.open(who, who) as opened:
            opened.confirm(opened.findings(label=label), severity="high")
            opened.sign_off(opened.towers()[who == "bo"])
    survey, clashes = merged_both_ways(crew)
    assert (survey.photos, survey.copies, survey.is_draft, clashes) == (2, 0, False, [])
    assert [tower.remarks for tower in survey.towers] == ["signed off by ann", "signed off by bo"]
    crew.carry("ann")
    assert outcome(crew.carry("bo"))[0] == outcome(survey)[0]


def test_photos_that_only_a_copy_has_come_along_with_what_it_could_not_read(crew, copies):
    crew.shoot("more/c", BURN, at=300)
    unread = crew.spoil("more/d")
    crew.inspect("more", "bo")
    survey, _ = merged_both_ways(crew)
    assert (survey.inspected, [one.photo for one in survey.not_inspected]) == (3, [unread])
    assert [tower.state for tower in survey.towers] == ["to review"] * 2
    crew.shows.clear()  # no photo is looked at again
    assert outcome(crew.inspect("more", "ann")) == outcome(survey)


def test_a_rejection_does_not_cover_a_view_that_only_the_other_copy_has(crew):
    crew.shoot("2025/a", CHIP, ground=1)
    crew.inspect(survey="ann")
    crew.copy("ann", "bo")
    with crew.open("ann") as ann:
        ann.reject(ann.findings())
    crew.shoot("2025/b", CHIP, ground=1)
    crew.inspect(survey="bo")
    (finding,) = merged_both_ways(crew)[0].findings
    assert (finding.status, finding.rejected_by) == ("unreviewed", ["ann"])


def test_towers_that_only_a_copy_lists_come_along_with_their_photos(crew, copies):
    crew.shoot("spur/c", BURN, at=900)
    crew.inspect("spur", "bo", towers=tower_list(crew.home / "spur.csv", [("S", 900, 0)]))
    crew.confirm("bo")
    crew.merge("ann", "bo")
    assert sorted(finding.tower.title for finding in crew.read("ann").findings) == ["A", "S"]


def test_the_higher_count_of_two_copies_lists_stands(crew, copies):
    crew.inspect(survey="bo", count=6)
    crew.merge("ann", "bo")
    assert crew.read("ann").towers[1].state == "partly seen"


def test_photos_that_were_dropped_into_a_copy_can_be_opened_after_a_merge(crew, copies):
    for who in ("ann", "bo"):
        crew.drop(who, crew.shoot(f"desk/{who}", BURN, at=300))
    crew.merge("ann", "bo")
    shutil.rmtree(crew.home / "bo/dropped")
    photos = {one.path.stem: one.path for one in crew.read("ann").outcomes}
    for who in ("ann", "bo"):
        assert photos[who].read_bytes() == (crew.home / f"desk/{who}.jpg").read_bytes()


def test_what_is_no_copy_is_refused_and_nothing_is_merged(crew, copies):
    ann, bo = copies
    bo.confirm(bo.findings())
    crew.shoot("2026/c", year=2026)
    crew.inspect("2026", "new")
    crew.carry("bo")
    for other, refusal in (("new", "is no copy of"), ("2026", "is not a survey")):
        with pytest.raises(linepatrol.InputError, match=refusal):
            crew.merge("ann", "bo", other)
    assert ann.findings()[0].status == "unreviewed"
    with pytest.raises(linepatrol.InputError, match="use carry-over"):
        crew.merge("new", "bo")


def test_the_command_shows_clashes_writes_the_report_and_only_reads_the_others(crew, copies, cli):
    ann, bo = copies
    ann.reject(ann.findings())
    bo.confirm(bo.findings())
    before = files_in(bo.folder)
    done = cli("merge", "ann", "bo")
    assert "Added 1 decision to ann. Clashes to settle in review: 1." in done.stdout
    assert "ann: rejected; bo: confirmed" in done.stderr
    assert "ann: rejected; bo: confirmed" in (ann.folder / "report.html").read_text("utf-8")
    assert files_in(bo.folder) == before


def test_a_file_that_one_copy_could_read_is_inspected_in_both(crew):
    crew.shoot("2025/a")
    crew.spoil("2025/b")
    crew.inspect(survey="ann")
    crew.copy("ann", "bo")
    crew.shoot("2025/b")
    crew.inspect(survey="bo")
    survey, _ = merged_both_ways(crew)
    assert (survey.photos, survey.inspected, survey.towers[0].state) == (2, 2, CLEARED)


@pytest.mark.parametrize("how", ["move", "undo"])
def test_an_order_that_comes_back_to_a_tower_does_not_take_a_name_that_a_copy_gave_it(crew, how):
    for name in "ab":
        crew.shoot(f"2025/{name}", CHIP)
    crew.inspect(survey="ann")
    with crew.open("ann") as ann:
        ann.confirm(ann.finding(1))
    crew.copy("ann", "bo")
    with crew.open("ann") as ann, crew.open("bo", "bo") as bo:
        bo.join(bo.findings())
        moved = ann.move(ann.photos()[1], "B")
        ann.confirm(ann.finding(2))
        crew.merge("ann", "bo")
        ann.reject(ann.finding(1))
        (was,) = ann.contents().defects
        ann.move(ann.photos()[1], "A") if how == "move" else ann.undo(moved)
        (now,) = ann.contents().defects
    assert (was.tower.title, now.tower.title, now.work_order) == ("B", "A", was.work_order)


@pytest.mark.parametrize("parted", [1, 2])
def test_a_dropped_orders_name_does_not_pass_to_the_part_that_a_merge_took_off(crew, parted):
    crew.shoot("2025/a", CHIP)
    crew.shoot("2025/b", BURN)
    crew.inspect(survey="ann")
    crew.copy("ann", "bo")
    (name,) = {finding.work_order for finding in crew.confirm("ann", disc="3").defects}
    with crew.open("bo", "bo") as bo:
        bo.decide(bo.finding(parted), circuit="II", phase="L3", position="top")
        bo.remove(bo.photos())  # so a photo stays only while its finding is confirmed
    crew.merge("ann", "bo")
    with crew.open("ann") as ann:
        holder, other = sorted(ann.contents().defects, key=lambda one: one.work_order != name)
        assert holder.work_order == name != other.work_order
        ann.reject(ann.finding(holder.id))
        assert [one.work_order for one in ann.contents().defects] == [other.work_order]
