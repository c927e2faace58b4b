import shutil

import cv2
import numpy as np
import pytest
from flown import CHIP, STRING, place, shoot, tower_list
from painted import save
from reviewed import survey_in

import linepatrol
from linepatrol import InputError
from linepatrol.datasets.load import load_dataset
from linepatrol.photos.photo import Photo
from linepatrol.survey.pipeline.quality import flaws_of, photo_flaw

pytestmark = pytest.mark.usefixtures("following")


def states(survey):
    return {tower.title: tower.state for tower in survey.towers}


def test_unflown_and_unjudged_towers_are_results_of_their_own(run_line, caplog):
    caplog.set_level("INFO", "linepatrol")
    survey = run_line()
    wanted = ["to review", "no defect seen", "could not judge", "not photographed"]
    assert states(survey) == dict(zip(["007", "<b>8", "9", "10"], wanted, strict=True))
    assert [(t.name, t.remarks) for t in survey.refly] == [("9", "1 photo too dark"), ("10", "")]
    finding = survey.findings[0]
    assert (finding.latitude, finding.longitude) == pytest.approx(place(0, 0), abs=1e-7)
    assert finding.position_of == "tower"
    device, fit = caplog.messages[:2]
    assert device == "The network runs on the processor."
    assert "4 of 4 photos with a position are within 100 m of one: median 12 m" in fit
    assert states(run_line(towers=None)) == states(survey)


@pytest.mark.parametrize(
    ("header", "east", "words"),
    [("tower,longitude,latitude", 0, "axes swapped"), ("tower,lat,lon", 5000, "`crs=")],
)
def test_a_list_that_is_elsewhere_stops_it_before_any_photo(
    run_line, line, model, tmp_path, header, east, words
):
    tower_list(line / "towers.csv", [("1", east, 0)], header)
    with pytest.raises(InputError, match=words):
        run_line()
    assert not model.looked
    assert not (tmp_path / "survey").exists()


def test_too_few_strings_or_an_unread_photo_leave_a_tower_partly_seen(run_line, line):
    tower_list(line / "towers.csv", [("a", 0, 0, 2), ("b", 300, 0, 3)], "tower,lat,lon,strings")
    a, b, rest = run_line().towers
    # Its two photos may show one string twice.
    assert (a.coverage, a.remarks) == (
        "partly seen",
        "1 of 2 strings seen; 2 photos not placed, with no likely focal length",
    )
    assert (b.state, b.remarks) == ("partly seen", "1 of 3 strings seen")
    assert (rest.title, rest.photos, rest.needs_flying) == ("no tower", 1, False)
    (line / "1b.jpg").touch()
    assert run_line().towers[0].remarks == f"{a.remarks}; 1 photo not inspected"


def test_a_doubtful_visit_clears_no_tower_until_a_person_places_it(run_line, line, act, tmp_path):
    tower_list(line / "towers.csv", [("a", 0, 0), ("b", 297, 0), ("c", 303, 1)])
    survey = run_line()
    assert [t.state for t in survey.towers[1:3]] == ["could not judge", "not photographed"]
    act("move", [survey.outcomes[2].id], "c")
    for again in (survey_in(tmp_path / "survey"), run_line()):
        assert [t.state for t in again.towers[1:3]] == ["not photographed", "no defect seen"]
    with pytest.raises(InputError, match="no tower 'd'"):
        act("move", [1], "d")


def test_without_a_list_sites_keep_their_numbers_until_one_replaces_them(run_line, line):
    save(line / "no gps.jpg", [STRING, CHIP])
    survey = run_line(towers=None)
    counts = [(t.title, t.photos, t.position_of) for t in survey.towers]
    assert counts == [(f"site {n}", 1 + (n == 1), "camera") for n in (1, 2, 3)] + [
        ("no tower", 1, "")
    ]
    assert {one.position_of for one in survey.findings} == {"camera", ""}
    shoot(line / "0.jpg", [STRING], -500, 0, -999)
    assert [t.photos for t in run_line(towers=None).towers] == [2, 1, 1, 1, 1]
    assert list(states(run_line())) == ["007", "<b>8", "9", "10", "no tower"]


def test_folders_name_towers_and_lines(line, model, tmp_path):
    for n, folder in enumerate(["L1/T10/DCIM/100MEDIA", "L1/T2", "L2/T2", ""], 1):
        (tmp_path / "in" / folder).mkdir(parents=True, exist_ok=True)
        shutil.copy(line / f"{n}.jpg", tmp_path / "in" / folder)
    survey = linepatrol.inspect(tmp_path / "in", tmp_path / "s", model, towers_from_folders=True)
    assert list(states(survey)) == ["L1 / T2", "L1 / T10", "L2 / T2", "site 1"]
    assert survey.findings[0].tower.name == "T10"


def test_real_photos_are_judged_until_they_are_spoilt(shared):
    for sample in load_dataset(shared / "data/idid/val").samples[::8]:
        path, strings = sample.path, sample.truth.objects.only(["insulator"])
        pixels = Photo(path).view()
        frame = np.pad(pixels, ((0, 100), (0, 14 * pixels.shape[1]), (0, 0)))
        spoilt = {
            None: pixels,
            "dark": (pixels * 2 ** (-3 / 2.2)).astype(np.uint8),
            "overexposed": (pixels * 2 ** (4 / 2.2)).clip(0, 255).astype(np.uint8),
            "hazy": (pixels * 0.15 + 180).astype(np.uint8),
            "blurred": cv2.GaussianBlur(pixels, (0, 0), pixels.shape[1] / 100),
            "distant": frame,
        }
        for flaw, photo in zip(spoilt, map(Photo, spoilt.values()), strict=True):
            assert photo_flaw(photo, strings, flaws_of(photo, strings)) == flaw, path


def test_a_folder_of_unreadable_photos_or_of_another_line_clears_no_tower(line, model, tmp_path):
    for folder in ("South/a", "North/b", "North/c"):
        (tmp_path / "in" / folder).mkdir(parents=True)
    shutil.copy(line / "2.jpg", tmp_path / "in/South/a")
    shutil.copy(line / "3.jpg", tmp_path / "in/North/b")
    (tmp_path / "in/North/c/1.jpg").touch()
    rows = [("a", 0, 0, "North"), ("b", 300, 0, "")]
    listed = tower_list(line / "t.csv", rows, "tower,lat,lon,line")
    survey = linepatrol.inspect(
        tmp_path / "in", tmp_path / "s", model, towers=listed, towers_from_folders=True
    )
    assert [tower.title for tower in survey.refly] == ["North / a", "North / c"]


def test_a_persons_placing_follows_its_tower_into_a_new_list(run_line, line, act):
    act("move", [run_line().outcomes[0].id], "10")
    tower_list(line / "towers.csv", [("007", 0, 0, "N"), ("10", 900, 0, "N")], "tower,lat,lon,line")
    assert [(t.title, t.photos) for t in run_line(replace_towers=True).towers] == [
        ("N / 007", 1),
        ("N / 10", 1),
        ("no tower", 2),
    ]
