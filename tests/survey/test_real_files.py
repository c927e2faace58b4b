"""Files as cameras and cards give them."""

import csv
import json
import shutil

import cv2
import numpy as np
import pytest
from flown import CHIP, STRING, place, shoot, tower_list
from painted import paint, save
from PIL import Image

import linepatrol
from linepatrol.photos.photo import Photo


def test_every_sample_is_inspected_or_skipped_from_a_folder_with_a_chinese_name(
    shared, cli, tmp_path
):
    for name in ("drone", "thermal", "orientation"):
        shutil.copytree(shared / "samples" / name, tmp_path / "线路 é" / name)
    shutil.copy(shared / "samples/full-size/161423.jpg", tmp_path / "线路 é/塔.JPEG")
    for clutter in ("._塔.JPEG", "Thumbs.db", "DJI_0001.LRF"):
        (tmp_path / "线路 é" / clutter).write_bytes(b"x")
    before = {path: path.stat().st_mtime_ns for path in (tmp_path / "线路 é").rglob("*")}
    summary = json.loads(cli("inspect", "线路 é", "-o", "调查", "--json").stdout)
    assert (summary["photos"], summary["inspected"], len(summary["skipped"])) == (11, 11, 3)
    cli("export", "调查", "-o", "缺陷.csv")
    with (tmp_path / "缺陷.csv").open(encoding="utf-8-sig") as file:
        assert any(row["photo"].endswith("塔.JPEG") for row in csv.DictReader(file))
    assert {path: path.stat().st_mtime_ns for path in (tmp_path / "线路 é").rglob("*")} == before


def test_all_eight_orientations_show_one_scene(shared):
    first, *others = (
        Photo(p).view(size=(60, 40)) for p in (shared / "samples/orientation").glob("*.jpg")
    )
    assert [np.abs(one.astype(int) - first).mean() < 3 for one in others] == [True] * 7


@pytest.mark.parametrize("suffix", ["PNG", "Tif", "webp", "HEIC"])
def test_other_formats_give_the_same_finding(suffix, model, tmp_path):
    Image.fromarray(paint([STRING, CHIP], ground=60)).save(tmp_path / f"a.{suffix}")
    (finding,) = linepatrol.inspect(tmp_path, tmp_path / "survey", model).findings
    assert finding.box == pytest.approx(CHIP[1], abs=3)


def test_a_captures_thermal_frame_is_skipped_and_its_zoom_stands_for_its_wide_frame(
    model, tmp_path
):
    far = ("insulator", (400, 300, 440, 312))
    for name, objects in {
        "01_0001_W": [far],
        "02_0001_Z": [STRING],
        "01_0001_T": [],
        "09_0002_W": [far],
    }.items():
        path, film = tmp_path / f"in/DJI_202506011200{name}.JPG", 360 if "Z" in name else 24
        shoot(path, objects, 0, 0, int(name[:2]), film=film)
    survey = linepatrol.inspect(tmp_path / "in", tmp_path / "survey", model)
    assert [one.photo.name[-10:] for one in survey.skipped] == ["0001_T.JPG"]
    assert [(one.photo.name[-10:], one.reason) for one in survey.too_poor] == [
        ("0002_W.JPG", "distant")
    ]
    (tower,) = survey.towers
    assert (tower.photos, tower.strings, survey.refly) == (3, 1, [])


def test_a_survey_is_told_where_its_photos_went(model, cli, tmp_path):
    save(tmp_path / "card/1.jpg", [STRING, CHIP])
    save(tmp_path / "card/2.jpg", [STRING])
    linepatrol.inspect(tmp_path / "card", tmp_path / "survey", model)
    (tmp_path / "archive").mkdir()
    (tmp_path / "card/1.jpg").rename(tmp_path / "archive/renamed.jpg")
    (tmp_path / "card/2.jpg").unlink()
    assert "1 moved photo. Still missing: 1" in cli("relink", "survey", "archive", code=3).stdout
    model.looked.clear()
    survey = linepatrol.inspect(tmp_path / "archive", tmp_path / "survey", model)
    assert (survey.findings[0].photo.name, survey.photos, model.looked) == ("renamed.jpg", 2, [])


@pytest.fixture
def video(tmp_path):
    """Two seconds of hovering, then a pan past a chip. Two frames in three are shaken."""
    blobs = np.random.default_rng(0).integers(0, 100, (60, 140, 3), np.uint8)
    ground = cv2.resize(blobs, (1400, 600), interpolation=cv2.INTER_NEAREST)
    painted = paint(
        [("insulator", (450, 200, 950, 330)), ("broken", (680, 240, 720, 280))], (1400, 600)
    )
    scene = np.where(painted.any(axis=2, keepdims=True), painted, ground)
    (tmp_path / "in").mkdir()
    path, lines = tmp_path / "in/DJI_0001.AVI", []
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), 6, (800, 600))
    for n in range(31):
        left = max(0, n - 12) * 30
        frame = scene[:, left : left + 800, ::-1].copy()
        writer.write(frame if n % 3 == 0 else cv2.blur(frame, (15, 1)))
    writer.release()
    for second in range(5):
        where = "[latitude: {}] [longitude: {}]".format(*place(second, -12))
        lines += [f"{second + 1}\n00:00:0{second},000 --> x\n2025-06-01 12:00:0{second}\n{where}\n"]
    path.with_suffix(".SRT").write_text("\n".join(lines))
    return path


def test_a_video_gives_a_few_sharp_placed_frames_and_one_finding(video, model, tmp_path):
    towers = tower_list(tmp_path / "t.csv", [("a", 0, 0)])
    survey = linepatrol.inspect(video.parent, tmp_path / "survey", model, towers=towers)
    seconds = [float(one.path.stem[-6:-1]) for one in survey.outcomes]
    assert 4 <= len(seconds) <= 6
    assert all(round(second * 6) % 3 == 0 for second in seconds)
    (finding,) = survey.findings
    assert (len(finding.sightings), finding.tower.name) == (len(seconds), "a")
    assert ([one.photo for one in survey.skipped], survey.not_inspected) == ([video], [])
    model.looked.clear()
    assert linepatrol.inspect(tmp_path, tmp_path / "survey", model).summary() == survey.summary()
    assert not model.looked


@pytest.mark.parametrize(("kept", "words"), [(0.5, "breaks off after"), (0.0001, "damaged")])
def test_half_a_video_is_not_called_inspected(video, model, tmp_path, kept, words):
    content = video.read_bytes()
    video.write_bytes(content[: int(len(content) * kept)])
    (unread,) = linepatrol.inspect(video, tmp_path / "survey", model).not_inspected
    assert (unread.photo, words in unread.reason) == (video, True)


def test_lost_frames_are_saved_again_and_a_thermal_video_is_skipped(video, model, tmp_path):
    shutil.copy(video, video.with_name("DJI_20250601120000_0002_T.AVI"))
    first = linepatrol.inspect(video.parent, tmp_path / "survey", model)
    first.outcomes[0].path.unlink()
    again = linepatrol.inspect(video.parent, tmp_path / "survey", model)
    assert again.summary() == first.summary()
    assert "thermal" in again.skipped[1].reason


def test_a_survey_that_was_cut_to_nothing_is_not_begun_again(run_line, tmp_path):
    (run_line().folder / "survey.sqlite").write_bytes(b"")
    with pytest.raises(linepatrol.InputError, match="it is empty"):
        run_line()
