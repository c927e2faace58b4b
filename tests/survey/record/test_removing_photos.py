"""`remove`: taking photos out of a survey, and putting them back."""

import shutil

import pytest
from flown import BURN, CHIP

import linepatrol

CLEARED = "no defect seen"


@pytest.fixture
def remove(crew):
    def remove(*names, survey="old", **options):
        return linepatrol.remove(crew.home / survey, [crew.home / n for n in names], **options)

    return remove


def test_a_folder_goes_with_its_findings_stays_out_and_comes_back_as_it_was(crew, remove):
    crew.shoot("2025/right/a")
    wrong = [crew.shoot(f"2025/wrong/{n}", BURN, at=300, ground=1) for n in "bc"]
    unread = crew.spoil("2025/wrong/d")
    crew.inspect()
    before = crew.confirm()
    assert sorted(remove("2025/wrong").photos) == [*wrong, unread]
    for after in (crew.read(), crew.inspect()):
        assert (after.photos, after.findings, after.is_draft) == (1, [], False)
        assert [tower.state for tower in after.towers] == [CLEARED, "not photographed"]
    assert remove("2025/wrong").photos == []
    assert len(remove("2025/wrong", undo=True).photos) == 3
    back = crew.read()
    assert (back.summary(), back.findings) == (before.summary(), before.findings)


def test_a_removed_photo_stays_out_under_another_name_and_another_model(crew, remove):
    crew.shoot("2025/a")
    path = crew.shoot("2025/wrong/b", CHIP)
    crew.inspect()
    path.parent.rename(crew.home / "2025/sorted")
    assert remove("2025/wrong").photos == [path]
    crew.change_model()
    again = crew.inspect()
    assert (again.photos, again.findings, again.superseded) == (1, [], 0)


def test_the_command_says_that_a_confirmed_defect_goes(crew, critical, command):
    said = command("remove", "old", "chip.jpg", "--name", "bo")
    assert "with 1 confirmed finding at A" in said
    assert critical.photo.is_file()
    assert not crew.carry().defects
    command("remove", "old", "chip.jpg", "--undo")
    assert [defect.work_order for defect in crew.carry().defects] == [critical.work_order]


@pytest.mark.parametrize("name", ["a", "b"])
def test_a_defect_that_another_photo_shows_keeps_its_order(crew, remove, name):
    for photo in "ab":
        crew.shoot(f"2025/{photo}", CHIP, ground=1)
    crew.inspect()
    (was,) = crew.confirm().findings
    assert "confirmed" not in remove(f"2025/{name}.jpg").summary
    for survey in (crew.read(), crew.carry()):
        (now,) = survey.defects
        assert (now.work_order, now.severity, len(now.sightings)) == (was.work_order, "critical", 1)


def test_a_confirmation_is_not_lost_in_silence_with_the_photo_that_it_was_made_on(crew, remove):
    crew.shoot("2025/a", CHIP, ground=1)
    crew.inspect()
    crew.confirm()
    crew.shoot("2025/b", CHIP, ground=1)
    assert [(f.status, len(f.sightings)) for f in crew.inspect().findings] == [("confirmed", 2)]
    summary = remove("2025/a.jpg").summary
    (finding,) = crew.read().findings
    assert finding.status == "confirmed" or "confirmed finding" in summary


def test_exports_count_removed_photos_and_have_nothing_else_of_them(crew, remove):
    crew.shoot("2025/kept", CHIP)
    crew.shoot("2025/stray", BURN, at=300, year=2024)
    crew.inspect()
    crew.confirm()
    with crew.open() as survey:
        survey.check(survey.photos())
    remove("2025/stray.jpg")
    assert [row["label"] for row in crew.rows()] == ["broken"]
    linepatrol.export(crew.home / "old", crew.home / "out/labels", labels="yolo")
    delivery = linepatrol.deliver(crew.home / "old", crew.home / "out/delivery")
    assert (delivery.is_draft, delivery.is_complete, delivery.photos) == (False, True, 1)
    assert not [path for path in (crew.home / "out").rglob("*") if "stray" in path.name]
    readme = (delivery.folder / "README.txt").read_text("utf-8")
    assert "Photos taken out of the survey: 1." in readme
    assert "Flown on: 1 Jun 2025" in readme
    assert "Photos taken out" in (delivery.folder / "report.html").read_text("utf-8")


@pytest.mark.parametrize("by_folder", [False, True], ids=["sites", "folders"])
def test_another_lines_photos_leave_no_tower_to_fly_again(crew, remove, by_folder):
    crew.shoot("2025/mast 1/a")
    crew.shoot("2025/mast 900/b", at=2_700_000)
    assert len(crew.inspect(towers=None, towers_from_folders=by_folder, strings=1).towers) == 2
    remove("2025/mast 900")
    assert crew.read().states == {CLEARED: 1}


def test_an_unread_file_that_was_removed_comes_in_once_it_is_mended(crew, remove):
    crew.shoot("2025/a")
    crew.spoil("2025/b")
    assert crew.inspect().towers[0].state == "partly seen"
    remove("2025/b.jpg")
    assert crew.inspect().towers[0].state == CLEARED
    crew.shoot("2025/b", CHIP)
    assert crew.inspect().towers[0].state == "to review"


def test_a_name_that_fits_no_photo_or_two_removes_nothing(crew):
    paths = [crew.shoot(f"2025/{folder}/DJI_0001") for folder in "ab"]
    folder = crew.inspect().folder
    for name, refusal in (("DJI_0002.jpg", "has no photo at"), ("DJI_0001.jpg", "whole path")):
        with pytest.raises(linepatrol.InputError, match=refusal):
            linepatrol.remove(folder, [paths[0], name])
    assert crew.read().removed == []
    assert linepatrol.remove(folder, "b/DJI_0001.jpg").photos == paths[1:]


def test_removing_what_a_card_holds_now_leaves_what_it_held_before(crew, remove):
    crew.shoot("card/DJI_0001", CHIP)
    crew.inspect("card")
    (was,) = crew.confirm().findings
    crew.shoot("card/DJI_0001", BURN, at=300)
    assert len(crew.inspect("card").findings) == 2
    remove("card/DJI_0001.jpg")
    assert [finding.work_order for finding in crew.read().findings] == [was.work_order]


def test_removing_a_folder_of_copies_leaves_the_originals_in(crew, critical, remove):
    shutil.copytree(crew.home / "2025", crew.home / "best")
    crew.shoot("best/stray", at=300)
    assert crew.inspect("best").copies == 1
    remove("best")
    assert [tower.state for tower in crew.read().towers] == ["needs a crew", "not photographed"]


def test_a_removal_says_that_a_finding_goes_unreviewed(crew, remove):
    crew.shoot("2025/a", CHIP)
    crew.inspect()
    assert "1 unreviewed finding at A" in remove("2025/a.jpg").summary
