import shutil

import pytest
from filelock import FileLock
from flown import BURN, CHIP, STRING
from painted import save
from PIL import Image
from reviewed import survey_in

from linepatrol import InputError, inspect
from linepatrol.core.classes import assume_classes

pytestmark = pytest.mark.usefixtures("following")


@pytest.fixture
def photos(tmp_path):
    folder = tmp_path / "photos"
    save(folder / "card 1/DJI_0001.JPG", [STRING, CHIP])
    save(folder / "card 2/DJI_0001.JPG", [STRING])
    save(folder / "card 2/ground.jpg", [])
    whole = save(folder / "half.jpg", [STRING, BURN]).read_bytes()
    (folder / "half.jpg").write_bytes(whole[: len(whole) // 2])
    return folder


@pytest.fixture
def run(photos, tmp_path, model):
    return lambda source=photos, **options: inspect(source, tmp_path / "survey", model, **options)


def test_each_photo_ends_in_one_of_three_ways(run, photos):
    before = {path: path.read_bytes() for path in photos.rglob("*.*")}
    survey = run()
    assert survey.with_strings == [photos / "card 1/DJI_0001.JPG", photos / "card 2/DJI_0001.JPG"]
    assert survey.no_string == [photos / "card 2/ground.jpg"]
    assert [one.photo for one in survey.not_inspected] == [photos / "half.jpg"]
    (finding,) = survey.findings
    assert (finding.label, finding.box) == ("broken", pytest.approx(CHIP[1], abs=2))
    assert {path: path.read_bytes() for path in photos.rglob("*.*")} == before


def test_a_second_run_looks_only_at_what_is_new_or_mended(run, photos, model):
    first = run()
    model.looked.clear()
    save(photos / "half.jpg", [STRING, BURN])
    shutil.copy(photos / "card 1/DJI_0001.JPG", photos / "a copy.jpg")
    second = run()
    assert model.looked == [str(photos / "half.jpg")]
    assert (second.photos, second.inspected, second.copies) == (4, 4, 1)
    assert second.findings[0] == first.findings[0]
    assert second.findings[1].label == "flashover"


def test_an_interrupted_run_says_so_and_resumes_to_the_same_survey(run, photos, tmp_path, model):
    def stop(progress):
        if progress.done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(on_progress=stop)
    partial = survey_in(tmp_path / "survey")
    assert (partial.photos, partial.inspected) == (4, 1)
    assert "not reached" in partial.not_inspected[0].reason
    resumed, unbroken = run(), inspect(photos, tmp_path / "other", model)
    assert resumed.findings == unbroken.findings
    assert resumed.summary() | {"report": ""} == unbroken.summary() | {"report": ""}


def test_another_card_at_the_same_path_loses_no_finding(run, photos):
    run()
    save(photos / "card 1/DJI_0001.JPG", [STRING, BURN])
    old, new = run().findings
    assert (old.label, new.label, new.note) == ("broken", "flashover", "")
    assert "replaced" in old.note


def test_moved_photos_keep_their_findings_and_are_not_counted_twice(run, photos, tmp_path):
    (photos / "half.jpg").unlink()
    run()
    survey = run(photos.rename(tmp_path / "moved"))
    assert (survey.photos, survey.copies) == (3, 0)
    assert [(f.id, f.photo) for f in survey.findings] == [
        (1, tmp_path / "moved/card 1/DJI_0001.JPG")
    ]


def test_a_deleted_bad_file_is_forgotten(run, photos):
    run()
    (photos / "half.jpg").unlink()
    assert not run().not_inspected


def test_another_model_looks_again_and_keeps_finding_numbers(run, model):
    (first,) = run().findings
    model.looked.clear()
    card = model.card
    model.card = card.model_copy(update={"looks": card.looks.model_copy(update={"size": 320})})
    assert [finding.id for finding in run().findings] == [first.id]
    assert len(model.looked) == 4

    strict = {n: c.model_copy(update={"threshold": 0.95}) for n, c in card.classes.items()}
    model.card = card.model_copy(update={"classes": strict})
    survey = run()
    assert (survey.findings, survey.superseded) == ([], 1)
    model.card = card
    assert run().findings == [first]


def test_the_report_shows_the_defect_and_rebuilds_lost_previews(run, tmp_path):
    run()
    shutil.rmtree(tmp_path / "survey/previews")
    page = run().report.read_text(encoding="utf-8")
    (crop,) = tmp_path.glob("survey/previews/*/*-close.jpg")
    assert crop.relative_to(tmp_path / "survey").as_posix() in page
    with Image.open(crop) as image:
        assert image.getpixel((200, 150)) == pytest.approx((255, 0, 255), abs=20)
    assert "cut short" in page


def test_a_survey_inside_the_photos_is_not_inspected_itself(photos, model):
    assert [inspect(photos, photos / "survey", model).photos for _ in range(2)] == [4, 4]


def test_the_photos_folder_is_refused_as_a_survey(photos, model):
    with pytest.raises(InputError, match="not a survey"):
        inspect(photos, photos, model)


def test_a_model_that_cannot_see_defects_does_not_report_none(run, model):
    model.classes = assume_classes(["insulator"])
    with pytest.raises(InputError, match="no defect class"):
        run()


def test_a_second_writer_is_refused(run, tmp_path):
    with FileLock(run().folder / "inspect.lock"), pytest.raises(InputError, match="Another"):
        run()


def stop_at_once(progress):
    raise KeyboardInterrupt


def test_unreached_photos_stay_listed_when_another_card_takes_their_path(run, photos):
    with pytest.raises(KeyboardInterrupt):
        run(on_progress=stop_at_once)
    shutil.rmtree(photos)
    save(photos / "card 1/DJI_0001.JPG", [], ground=90)
    survey = run()
    assert (survey.inspected, len(survey.not_inspected)) == (1, 4)
    assert not run(forget_missing=True).not_inspected


def test_unreached_photos_are_cleared_when_inspected_at_another_path(run, photos, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        run(on_progress=stop_at_once)
    survey = run(photos.rename(tmp_path / "moved"))
    assert [one.photo for one in survey.not_inspected] == [tmp_path / "moved/half.jpg"]


def test_findings_follow_the_copy_once_the_card_is_gone(run, photos, tmp_path):
    run()
    run(laptop := shutil.copytree(photos, tmp_path / "laptop"))
    shutil.rmtree(photos)
    survey = run(laptop)
    assert (survey.findings[0].photo, survey.copies, survey.photos) == (
        laptop / "card 1/DJI_0001.JPG",
        0,
        4,
    )


def test_a_thermal_frame_is_skipped(run, photos):
    xmp = b'<x drone-dji:ImageSource="InfraredCamera"/>'
    Image.new("RGB", (640, 512)).save(photos / "DJI_0002_T.JPG", xmp=xmp)
    survey = run()
    assert (survey.photos, [one.photo.name for one in survey.skipped]) == (4, ["DJI_0002_T.JPG"])


@pytest.mark.parametrize("interrupted", [False, True])
def test_a_bad_file_stays_listed_however_often_the_next_card_is_inspected(run, photos, interrupted):
    run()
    shutil.rmtree(photos)
    save(photos / "next.png", [])
    if interrupted:
        with pytest.raises(KeyboardInterrupt):
            run(on_progress=stop_at_once)
    for _ in range(2):
        assert [one.photo for one in run().not_inspected] == [photos / "half.jpg"]


def test_a_bad_file_stays_listed_when_its_card_is_ejected_beside_another(run, photos, tmp_path):
    save(tmp_path / "other card/1.png", [])
    run(tmp_path)
    shutil.rmtree(photos)
    assert [one.photo for one in run(tmp_path).not_inspected] == [photos / "half.jpg"]


def test_a_reused_path_reads_after_a_model_with_no_class_for_strings(run, photos, model):
    run()
    save(photos / "card 1/DJI_0001.JPG", [STRING, BURN])
    model.classes = assume_classes(["broken", "flashover"])
    assert run().with_strings.count(photos / "card 1/DJI_0001.JPG") == 2


def test_an_empty_file_is_not_taken_as_mended_by_another_cards_photo(run, photos):
    shutil.rmtree(photos)
    photos.mkdir()
    (photos / "DJI_0001.JPG").touch()
    run()
    save(photos / "DJI_0001.JPG", [STRING])
    assert [one.photo for one in run().not_inspected] == [photos / "DJI_0001.JPG"]


def test_a_photo_that_merely_starts_alike_does_not_clear_an_unread_one(run, photos, tmp_path):
    shutil.rmtree(photos)
    save(photos / "a.bmp", [STRING], ground=9)
    with pytest.raises(KeyboardInterrupt):
        run(on_progress=stop_at_once)
    shutil.rmtree(photos)
    other = save(tmp_path / "other/b.bmp", [STRING, BURN], ground=9)
    assert [one.photo for one in run(other).not_inspected] == [photos / "a.bmp"]
