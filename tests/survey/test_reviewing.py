"""`open_survey`: versions, joins, moves, undo and the report."""

import pytest
from flown import CHIP, STRING, shoot

from linepatrol import InputError, inspect
from linepatrol.api.review import (
    Conflict,
    DroppedFile,
    Handover,
    Intake,
    Seen,
    create_survey,
    open_survey,
)
from linepatrol.survey.exports import own_report

pytestmark = pytest.mark.usefixtures("following")


@pytest.fixture
def ann(run_line, line):
    """Findings 1 and 2 share a string in photo 1, and 3 is in photo 2 of the same tower."""
    shoot(line / "2.jpg", [STRING, CHIP], 2, -12, 5)
    with open_survey(run_line().folder, who="ann") as survey:
        yield survey


@pytest.fixture
def bo(ann):
    return ann.signed_by("bo")


def photo(survey, number):
    return survey.photos_by_id([number])[0]


def spot(finding, photo_id):
    return next(seen.spot for seen in finding.sightings if seen.photo.id == photo_id)


FINDING_DECISIONS = {
    "status": lambda survey, seen: survey.reject(seen),
    "label": lambda survey, seen: survey.decide(seen, label="nest"),
    "note": lambda survey, seen: survey.decide(seen, note=survey.who),
    "name": lambda survey, seen: survey.decide(seen, phase=survey.who),
    "box": lambda survey, seen: survey.adjust(seen, 1, (5, 5, 50, 50)),
    "join": lambda survey, seen: survey.join([seen, survey.finding(3)]),
    "split": lambda survey, seen: survey.split(seen, 1),
    "bulk": lambda survey, seen: survey.confirm([survey.finding(2), seen]),
    "accept": lambda survey, seen: survey.accept(seen),
}


def test_any_change_to_a_finding_makes_every_decision_on_it_stale(ann, bo):
    for change in FINDING_DECISIONS.values():
        seen, other = bo.finding(1), bo.finding(3)
        made = change(ann, ann.finding(1))
        after = ann.findings()
        for name, decide in FINDING_DECISIONS.items():
            with pytest.raises(Conflict, match="last changed by ann"):
                bo.join([seen, other]) if name == "join" else decide(bo, seen)
        assert ann.findings() == after
        ann.undo(made)
        assert bo.finding(1).version == seen.version


def test_photos_and_towers_have_versions_too(ann, bo):
    shown, tower = photo(bo, 1), bo.towers()[0]
    ann.draw(photo(ann, 1), (5, 5, 50, 50), "nest")
    for decide in (bo.check, lambda p: bo.move(p, "9"), lambda p: bo.draw(p, CHIP[1], "nest")):
        with pytest.raises(Conflict) as refusal:
            decide(shown)
        assert refusal.value.changes[0].history[0].what == "drew it"
    ann.move(photo(ann, 3), tower.id)
    for decide in (bo.sign_off, lambda seen: bo.count_strings(seen, 4)):
        with pytest.raises(Conflict, match="with 3 photos"):
            decide(tower)


def test_an_undo_is_refused_until_it_names_the_other_change(ann, bo):
    confirmed = ann.confirm(ann.finding(1))
    bo.decide(bo.finding(1), note="mine")
    with pytest.raises(Conflict, match="note “mine”") as refusal:
        ann.undo(confirmed)
    undone = ann.undo(confirmed, overriding=refusal.value)
    assert undone.summary == "Undone: Finding 1: confirmed"
    (kept,) = (finding for finding in ann.contents().findings if finding.id == 1)
    assert (kept.status, kept.note, kept.decided_by) == ("unreviewed", "mine", "bo")
    with pytest.raises(Conflict):
        ann.undo(confirmed)


@pytest.mark.parametrize("named", [1, 3])
@pytest.mark.parametrize("leaving", [1, 2])
def test_a_split_after_a_join_gives_each_string_its_own_name_and_work_order(ann, named, leaving):
    ann.decide(ann.finding(named), circuit="II", phase="L3", note="cracked", disc=4)

    def strings():
        return {f.id: (f.string, f.circuit, f.phase, f.note, f.disc) for f in ann.findings()}

    before = strings()
    ann.join([ann.finding(1), ann.finding(3)])
    assert {(f.string, f.circuit) for f in ann.findings()} == {(before[1][0], "II")}
    ann.split(joined := ann.finding(1), spot(joined, leaving))
    assert strings() == before


def test_an_undone_drawing_stays_away_when_its_string_is_edited(ann):
    ann.undo(ann.draw(photo(ann, 1), (600, 240, 640, 280), "broken"))
    ann.decide(ann.finding(1), phase="A")
    ann.join([ann.finding(1), ann.finding(3)])
    assert sorted(finding.id for finding in ann.findings()) == [1, 2]


def test_moving_a_photo_away_and_back_doubles_no_finding(ann):
    ann.join([ann.finding(1), ann.finding(3)])
    ann.confirm(ann.finding(1), severity="high", note="cracked")
    before = [(f.id, len(f.sightings), f.severity, f.note) for f in ann.findings()]
    for moved in (1, 2):
        ann.move(photo(ann, moved), "9")
        assert len(ann.findings(status="confirmed")) == 2
        ann.move(photo(ann, moved), "007")
        assert [(f.id, len(f.sightings), f.severity, f.note) for f in ann.findings()] == before


def test_a_move_can_be_undone_after_an_inspection_found_its_site_empty(run_line):
    with open_survey(run_line(towers=None).folder) as survey:
        home = photo(survey, 3).tower
        moved = survey.move(photo(survey, 3), "elsewhere")
        run_line(towers=None)
        survey.undo(moved)
        assert photo(survey, 3).tower == home


def test_a_bulk_severity_lowers_none_but_a_single_one_does(ann):
    ann.confirm(ann.finding(1), severity="critical")
    ann.confirm(ann.finding(2), severity="low")
    assert "1 had a graver severity" in ann.confirm(ann.findings(), severity="medium").summary
    assert [ann.finding(n).severity for n in (1, 2, 3)] == ["critical", "medium", "medium"]
    ann.confirm(ann.finding(1), severity="low")
    assert ann.finding(1).severity == "low"


def test_a_suggestion_is_accepted_only_as_it_was_shown(ann, bo):
    shown = ann.finding(1)
    added = bo.draw(photo(bo, 1), (600, 240, 640, 280), "broken")
    assert "" != shown.suggested != ann.finding(1).suggested
    with pytest.raises(InputError, match="suggestion for finding 1 is now"):
        ann.accept(shown)
    bo.undo(added)
    suggested = {finding.id: finding.suggested for finding in ann.findings()}
    ann.accept(ann.findings())
    assert {f.id: f.severity for f in ann.findings(status="confirmed")} == suggested


def test_repairs_and_details_are_refused_when_stale(ann, bo):
    client, repair = Handover(bo).details()[0], bo.finding(1).repair
    today = ann.contents().findings[0].first_seen
    Handover(ann).set_detail(Seen(client.id, client.version), "Grid")
    Handover(ann).mark_repaired(Seen(1, repair.version), today)
    with pytest.raises(Conflict, match="“Grid”"):
        Handover(bo).set_detail(Seen(client.id, client.version), "Other")
    with pytest.raises(Conflict, match="last changed by ann"):
        Handover(bo).mark_repaired(Seen(1, repair.version), None)
    assert bo.finding(2).repair.day == today


@pytest.mark.parametrize(
    ("decide", "words"),
    [
        (lambda s: s.confirm(1), "not as int"),
        (lambda s: s.confirm(s.photos()[0]), "not as PhotoView"),
        (lambda s: s.confirm([]), "No finding"),
        (lambda s: s.confirm(Seen(99, 0)), "no finding 99"),
        (lambda s: s.decide(s.finding(1)), "something to decide"),
        (lambda s: s.decide(s.finding(1), status="maybe"), "`status=`"),
        (lambda s: s.decide(s.finding(1), note="x" * 5001), "`note=`"),
        (lambda s: s.decide(s.finding(1), disc=0), "A disc is a number"),
        (lambda s: s.confirm(s.finding(1), severity="grave"), "no severity"),
        (lambda s: s.adjust(s.finding(1), 2, CHIP[1]), "no sighting 2"),
        (lambda s: s.adjust(s.finding(1), 1, (float("nan"),) * 4), "too small"),
        (lambda s: s.move(s.photos()[0], "typo"), "no tower 'typo'"),
        (lambda s: s.signed_by(" ").confirm(s.finding(1)), "`who=`"),
        (lambda s: s.findings(status="open"), "`status=`"),
        (lambda s: s.finding(2**70), f"no finding {2**70}"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(ann, decide, words):
    with pytest.raises(InputError, match=words):
        decide(ann)
    assert (ann.overview().last_step, ann.is_report_current) == (0, True)


def test_the_report_is_withdrawn_by_a_decision_and_written_on_closing(ann):
    path = ann.folder / "report.html"
    ann.confirm(ann.finding(1), note="first note")
    assert path.read_bytes() == own_report.WITHDRAWN
    ann.close()
    assert "first note" in path.read_text("utf-8")
    with pytest.raises(InputError, match="closed"):
        ann.findings()


def test_a_report_that_a_decision_overtook_is_not_put_in_place(ann, bo, monkeypatch):
    write = own_report.write_report

    def slowly(*arguments):
        write(*arguments)
        bo.reject(bo.finding(2))

    ann.confirm(ann.finding(1))
    with monkeypatch.context() as patch:
        patch.setattr(own_report, "write_report", slowly)
        ann.refresh_report()
    assert not ann.is_report_current
    assert not list(ann.folder.glob("*.partial"))


def drop(survey, paths, only=None, folder="card/"):
    intake = Intake(survey)
    announced = intake.announce([DroppedFile(folder + p.name, p.stat().st_size, 1) for p in paths])
    for path, number in list(zip(paths, announced.numbers, strict=True))[:only]:
        if number:
            with intake.expect(number) as arrival:
                arrival.write(path.read_bytes())
                arrival.keep()
    return announced


def test_a_drop_counts_once_however_it_is_cut_short_or_repeated(line, tmp_path, model):
    paths = sorted(line.iterdir())
    create_survey(tmp_path / "new")
    with open_survey(tmp_path / "new") as survey:
        first = drop(survey, paths, only=1)
        assert [call.photos for call in Intake(survey).unfinished()] == [first.folders]
        partial = inspect(first.folders, survey.folder, model)
        assert (partial.inspected, partial.photos) == (1, 5)
        assert survey.outcomes() == {"not copied": 4, "findings": 1}
        drop(survey, paths[2:], only=1, folder="")
        again = drop(survey, paths)
        assert [bool(number) for number in again.numbers] == [False, True, False, True, True]
        whole = inspect(again.folders, survey.folder, model)
        assert (whole.inspected, whole.photos, whole.copies) == (4, 4, 0)
        assert survey.outcomes()["not a photo"] == 1
        assert not any(drop(survey, paths).numbers)
        assert not survey.overview().can_resume
    renamed = (tmp_path / "new").rename(tmp_path / "renamed")
    with open_survey(renamed) as survey:
        kept = [shown.path.read_bytes() for shown in survey.photos()]
        assert kept == [path.read_bytes() for path in paths[:4]]


def test_part_of_a_file_is_not_kept_and_what_never_came_can_be_forgotten(ann):
    intake = Intake(ann)
    (number,) = intake.announce([DroppedFile("a.jpg", 10, 1)]).numbers
    with intake.expect(number) as arrival:
        arrival.write(b"half")
        with pytest.raises(InputError, match="Only part"):
            arrival.keep()
    assert not [path for path in (ann.folder / "dropped").rglob("*") if path.is_file()]
    assert "no defect seen" not in ann.contents().states
    intake.forget_missing()
    assert (ann.overview().not_inspected, ann.contents().states["no defect seen"]) == (0, 1)


def test_a_mistyped_path_makes_no_survey(tmp_path):
    with pytest.raises(InputError, match="not a survey"):
        open_survey(tmp_path / "typo")
    with pytest.raises(InputError, match="no folder"):
        create_survey(tmp_path / "typo/new")
    with pytest.raises(InputError, match="not a survey"):
        create_survey(tmp_path / "new", earlier=tmp_path / "typo")
    assert not list(tmp_path.iterdir())
