"""Telemetry that comes late, and photos that don't say which way they look."""

import cv2
from flown import CHIP, STRING, place, tower_list
from painted import paint

import linepatrol


def test_an_srt_that_arrives_later_places_the_same_frames(model, tmp_path, caplog):
    caplog.set_level("INFO", "linepatrol")
    (tmp_path / "in").mkdir()
    video = tmp_path / "in/DJI_0001.AVI"
    writer = cv2.VideoWriter(str(video), cv2.VideoWriter.fourcc(*"MJPG"), 6, (800, 600))
    for _ in range(3):
        writer.write(paint([STRING, CHIP], ground=60)[..., ::-1].copy())
    writer.release()
    towers = tower_list(tmp_path / "t.csv", [("a", 0, 0)])

    def inspect():
        return linepatrol.inspect(video, tmp_path / "s", model, towers=towers)

    (before,) = inspect().findings
    assert before.tower is None or before.tower.name != "a"
    where = "[latitude: {}] [longitude: {}]".format(*place(0, -12))
    video.with_suffix(".SRT").write_text(f"1\n00:00:00,000 --> 00:00:01,000\n{where}\n")
    model.looked.clear()
    (after,) = inspect().findings
    assert (after.id, after.tower.name, model.looked) == (before.id, "a", [])
    assert "1 of 1 give no camera direction" in caplog.text
