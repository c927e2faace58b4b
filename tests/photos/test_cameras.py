"""Other makers' tags and telemetry, and gimbals that don't count from north."""

import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from PIL.ExifTags import GPS, IFD, Base
from PIL.TiffImagePlugin import IFDRational

from linepatrol.photos.earth import bearing, turn
from linepatrol.photos.files import Problem, find_photos
from linepatrol.photos.mp4 import subtitle_cues
from linepatrol.photos.photo import Photo
from linepatrol.photos.subtitles import read_track, track_of


def photo(folder, xmp="", gps=None, make="", model="", size=(8, 8), name="a.jpg"):
    exif = Image.Exif()
    exif[Base.Make], exif[Base.Model], exif[IFD.GPSInfo] = make, model, gps or {}
    Image.new("RGB", size).save(folder / name, exif=exif, xmp=f"<d {xmp}></d>".encode())
    return Photo(folder / name)


def dji(yaw, pitch, roll, heading):
    names = ("GimbalYaw", "GimbalPitch", "GimbalRoll", "FlightYaw")
    pairs = zip(names, (yaw, pitch, roll, heading), strict=True)
    return " ".join(f'drone-dji:{name}Degree="{x:+.2f}"' for name, x in pairs)


def test_the_real_flight_faces_its_tower(shared):
    tags = [Photo(path).tags for path in (shared / "data/flight/test").glob("*.JPG")]
    towards = bearing(np.array([one.position for one in tags]), np.array([55.872558, 48.786471]))
    off = np.abs(turn(towards, np.array([one.yaw for one in tags])))
    assert len(off) == 12
    assert off.max() < 45


@pytest.mark.parametrize(
    ("model", "angles", "expected"),
    [
        ("FC7203", (-1, -40, 0, 146), (145, -40)),
        ("FC7303", (-12, -40, 0, 10), (358, -40)),
        ("FC9999", (0, -30, 0, -90), (270, -30)),
        ("FC6310", (2, -30, 0, 4), (2, -30)),
        ("ZH20T", (2, -30, 0, 90), (2, -30)),
        ("ZenmuseP1", (0, -30, 0, 90), (None, -30)),
        ("ZenmuseP1", (0, 0, 0, 179), (None, None)),
        ("", (0, 0, 0, 179), (None, None)),
    ],
)
def test_a_gimbal_yaw_that_is_zero_or_counts_from_the_nose(tmp_path, model, angles, expected):
    tags = photo(tmp_path, dji(*angles), model=model).tags
    assert (tags.yaw, tags.pitch) == expected


@pytest.mark.parametrize(
    "xmp",
    [
        'drone:GimbalYawDegree="-90" drone:GimbalPitchDegree="-10"',
        'Camera:Yaw="-90" Camera:Pitch="80"',
        'Camera:Yaw="5" drone-parrot:CameraYawDegree="-90" drone-parrot:CameraPitchDegree="-10"',
        '><drone-skydio:CameraOrientationFLU drone-skydio:Pitch="10" drone-skydio:Yaw="3"/>'
        '<drone-skydio:CameraOrientationNED drone-skydio:Pitch="-10" drone-skydio:Yaw="-90"/',
        '><drone-skydio:CameraOrientationNED rdf:parseType="Resource">\n<drone-skydio:Pitch>-10'
        "</drone-skydio:Pitch><drone-skydio:Yaw>270</drone-skydio:Yaw>"
        "</drone-skydio:CameraOrientationNED",
    ],
)
def test_other_makers_directions(tmp_path, xmp):
    tags = photo(tmp_path, xmp, {GPS.GPSImgDirection: 100.0}).tags
    assert (tags.yaw, tags.pitch) == (270, -10)


@pytest.mark.parametrize(
    ("xmp", "compass", "yaw"),
    [
        ("", IFDRational(541, 2), 270.5),
        ("", IFDRational(0, 0), None),
        (dji(0, 0, 0, 9), IFDRational(90), 90),
        (dji(0, 0, 0, 9), IFDRational(0), None),
    ],
)
def test_the_standard_direction_tag(tmp_path, xmp, compass, yaw):
    assert photo(tmp_path, xmp, {GPS.GPSImgDirection: compass}).tags.yaw == yaw


@pytest.mark.parametrize(
    ("seconds", "written", "expected"),
    [
        (37, 44.3103456, 44.3103456),
        (37.2442, 44.3103, 44.31034561),
        (37, 44.3203456, 44.31027778),  # a geotagging tool has moved it
    ],
)
def test_the_finer_position_is_taken(tmp_path, seconds, written, expected):
    gps = {GPS.GPSLatitudeRef: "N", GPS.GPSLatitude: (44.0, 18.0, float(seconds))}
    gps |= {GPS.GPSLongitudeRef: "W", GPS.GPSLongitude: (99.0, 43.0, 12.0)}
    xmp = f'drone-dji:GpsLatitude="{written}" drone-dji:GpsLongitude="-99.72"'
    assert photo(tmp_path, xmp, gps).tags.position == pytest.approx((expected, -99.72), abs=1e-8)


@pytest.mark.parametrize(
    ("xmp", "make", "size", "is_thermal"),
    [
        ('drone-skydio:CameraSource="INFRARED"', "", (8, 8), True),
        ('drone-skydio:CameraSource="COLOR"', "Skydio", (640, 512), False),
        ('drone-dji:ImageSource="InfraredCamera"', "", (8, 8), True),
        ("><Camera:BandName>\n<rdf:Seq>\n<rdf:li>LWIR</rdf:li", "", (8, 8), True),
        ("", "Autel Robotics", (640, 512), True),
        ("", "Autel Robotics", (640, 480), False),
        ("", "", (640, 512), False),
    ],
)
def test_other_makers_thermal_frames(tmp_path, xmp, make, size, is_thermal):
    assert photo(tmp_path, xmp, make=make, size=size).thermal == is_thermal


def test_screen_recordings_and_thermal_twins_need_no_look(tmp_path):
    names = [f"DJI_20260601100000_0001_{lens}.MP4" for lens in "STWZ"]
    for name in (*names, "DJI_0002_S.MP4", "IRX_0003.JPG", "MAX_0003.JPG"):
        (tmp_path / name).touch()
    skipped = {one.path.name: one.problem for one in find_photos([tmp_path]) if one.skipped}
    assert skipped == {
        names[0]: Problem.SCREEN,
        names[1]: Problem.THERMAL,
        "IRX_0003.JPG": Problem.THERMAL,
    }


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "HOME(W: 97.6, N: 30.4)\nGPS(W: 97.62, N: 30.46, 270)\nG.PRY (-20.0°, 0.0°, 45.0°)",
            ((30.46, -97.62), 45),
        ),
        ("GPS(S: 33.5, E: 151.25, 9) G.PRY (0.0°, 0.0°, 0.0°)", ((-33.5, 151.25), None)),
        ("GPS (8.5, 47.5, 9), F.PRY (1°, 2°, 100°), G.PRY (-9°, 0°, -1°)", ((47.5, 8.5), 99)),
        ("[latitude: 1.5] [longitude: 2] [gb_yaw: -90 gb_pitch: 0 gb_roll: 0]", ((1.5, 2), 270)),
    ],
)
def test_forms_of_subtitle(text, expected):
    tags = read_track(f"1\n00:00:00,000 --> 00:00:01,000\n{text}\n").at(0)
    assert (tags.position, tags.yaw) == expected


def box(kind, *parts):
    return struct.pack(">I4s", 8 + sum(map(len, parts)), kind) + b"".join(parts)


def movie(texts):
    """Two subtitles in the first chunk and one in each other, half a second apart."""
    samples = [struct.pack(">H", len(text)) + text for text in texts]
    starts = np.cumsum([8, *map(len, samples)])[[0, *range(2, len(samples))]]
    table = [
        box(b"stsd", struct.pack(">II", 0, 1), box(b"tx3g")),
        box(b"stts", struct.pack(">4I", 0, 1, len(samples), 300)),
        box(b"stsc", struct.pack(">8I", 0, 2, 1, 2, 1, 2, 1, 1)),
        box(b"stsz", struct.pack(f">{3 + len(samples)}I", 0, 0, len(samples), *map(len, samples))),
        box(b"co64", struct.pack(f">II{len(starts)}Q", 0, len(starts), *starts)),
    ]
    media = box(b"mdhd", struct.pack(">4I", 0, 0, 0, 600)), box(b"minf", box(b"stbl", *table))
    return box(b"mdat", *samples) + box(b"moov", box(b"trak"), box(b"trak", box(b"mdia", *media)))


MOVIE = movie([b"GPS (8.5, 47.%d, 9)" % i for i in range(1, 5)])


def test_subtitles_inside_a_video_yield_to_a_file_beside_it(tmp_path):
    (video := tmp_path / "a.mp4").write_bytes(MOVIE)
    video.with_suffix(".srt").touch()
    track = track_of(video)
    assert [track.at(second).position[0] for second in (0, 0.6, 1, 1.7)] == [47.1, 47.2, 47.3, 47.4]
    video.with_suffix(".srt").write_text("1\n00:00:00,000 --> 00:00:01,000\nGPS (2, 1, 9)")
    assert track_of(video).at(0).position == (1, 2)


@given(st.integers(0, len(MOVIE)), st.binary(max_size=8), st.booleans())
def test_a_damaged_video_never_crashes_the_search(tmp_path_factory, at, junk, is_cut):
    path = tmp_path_factory.getbasetemp() / "damaged.mp4"
    path.write_bytes(MOVIE[:at] + junk + (b"" if is_cut else MOVIE[at + len(junk) :]))
    assert len(subtitle_cues(path)) <= 4


def test_the_cases_of_cameras(shared):
    cases = shared / "cases/cameras"
    assert Photo(cases / "skydio-direction/photos/S1000000.JPG").tags.yaw == 270
    assert Photo(cases / "skydio-thermal/photos/S1000002.JPG").thermal
    assert {Photo(path).tags.yaw for path in cases.glob("gimbal-all-zero/photos/*")} == {None}
    autel = read_track((cases / "autel.srt").read_text("utf-8"))
    assert autel.at(0).position == (30.466148, -97.621475)
    inside = track_of(cases / "srt-added-later/video/DJI_0001.MP4")  # as FFmpeg writes the track
    assert inside == read_track((cases / "srt-added-later/DJI_0001.SRT").read_text("utf-8"))
