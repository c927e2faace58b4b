from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from linepatrol.photos.photo import Photo
from linepatrol.photos.subtitles import read_track
from linepatrol.photos.tags import Tags, as_exif, as_xmp


def test_real_dji_tags(shared):
    tags = Photo(shared / "samples/drone/DJI_0018.JPG").tags
    assert (tags.yaw, tags.pitch, tags.taken) == (45, -89.9, datetime(2016, 6, 23, 16, 31, 59))
    laser = Photo(shared / "samples/thermal/H20N_DJI_0006_R.JPG").tags
    assert (laser.yaw, laser.target) == (pytest.approx(253.4), (22.5960255, 114.0066452))


def test_elements_a_misspelling_a_reversed_gimbal_and_a_missed_beam(tmp_path):
    values = {"GpsLatitude": "-33.5", "GpsLongtitude": "+70", "GimbalYawDegree": "-100"}
    values |= {"GimbalRollDegree": "+180.00", "GimbalPitchDegree": "nan"}
    values |= {"LRFStatus": "TooFar", "LRFTargetLat": "1", "LRFTargetLon": "2"}
    xmp = "".join(f"<drone-dji:{key}>{x}</drone-dji:{key}>" for key, x in values.items())
    Image.new("RGB", (8, 8)).save(tmp_path / "a.jpg", xmp=xmp.encode())
    assert Photo(tmp_path / "a.jpg").tags == Tags((-33.5, 70), yaw=80)


@given(st.floats(-90, 90), st.floats(1, 180), st.booleans(), st.integers(0, 359))
def test_tags_read_back_as_written(tmp_path_factory, latitude, longitude, west, yaw):
    tags = Tags(
        (latitude, -longitude if west else longitude), datetime(2025, 1, 2, 3, 4, 5), yaw, -9
    )
    path = tmp_path_factory.getbasetemp() / "tags.jpg"
    Image.new("RGB", (8, 8)).save(path, exif=as_exif(tags), xmp=as_xmp(tags))
    read = Photo(path).tags
    assert read.position == pytest.approx(tags.position, abs=1e-7)
    assert (read.taken, read.yaw, read.pitch) == (tags.taken, yaw, -9)


@pytest.mark.parametrize(
    ("name", "position"),
    [
        ("air2s.srt", (41.424724, 2.234156)),
        ("broken_empty.SRT", None),
        ("broken_incomplete.SRT", (-34.7383, -58.4563)),
        ("matrice_300.srt", (36.6146, -6.112)),
        ("mavic_2_style.SRT", (-20.2533, 149.0251)),
        ("mavic_air.SRT", None),
        ("mavic_pro.SRT", (-20.2533, 149.0251)),
        ("old_format.SRT", (-20.2533, 149.0251)),
        ("p4_rtk.SRT", (-34.237922, -58.851745)),
    ],
)
def test_real_subtitles(shared, name, position):
    track = read_track((shared / "samples/telemetry" / name).read_text("utf-8"))
    assert track.at(0).position == position
    assert track.at(10_000) == Tags()


@given(st.text("0123456789:,.()-> \nGPSM", max_size=80))
def test_damaged_subtitles_never_crash(junk):
    text = f"1\n00:00:01,000 --> 00:00:02,000\n2017.13.5 14:11:51 GPS({junk}\n\n{junk}"
    assert read_track(text).at(1).taken is None
