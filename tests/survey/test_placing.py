"""Strings in space, from simulated flights whose truth is exact."""

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
import pytest
from flown import place as on_earth
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image
from structures import SPANS, aimed, circling, shot_by_shot, tagged, tower
from towered import View

from linepatrol.photos.tags import dji_xmp
from linepatrol.survey.geometry.cameras import project, rays
from linepatrol.survey.geometry.flights import pair_strings
from linepatrol.survey.geometry.meeting import meetings
from linepatrol.survey.geometry.names import name_strings
from linepatrol.survey.geometry.optics import read_optics
from linepatrol.survey.geometry.placing import place
from linepatrol.survey.towers.neighbours import sites
from linepatrol.survey.towers.register import LIST, TowerRow

seeds = st.integers(0, 10_000)


def camera_of(view):
    return np.array([*view.centre, *np.radians([view.yaw, view.pitch, 0]), np.log(view.lens[0, 0])])


def flown(seed, kind, flying, listed=True, **faults):
    """The strings that count, each with the true one that most of its sightings are of."""
    strings = tower(rng := np.random.default_rng(seed), kind)
    views = circling(rng) if flying is None else shot_by_shot(rng, strings, **flying)
    shots, truths = tagged(rng, views, strings, **faults)
    structure = place(shots, np.zeros(2) if listed else None)
    named = name_strings(structure, SPANS if listed else (None, None))
    assert len({name for name, _ in named}) == len(named)
    counted = []
    for one, name in zip(structure.strings, named, strict=True):
        ((true, _),) = Counter(truths[s.shot][s.index] for s in one.sightings).most_common(1)
        counted += [(one, name, strings[true])] * one.counted
    return counted, strings


@given(seeds)
def test_a_camera_projects_as_opencv_does_and_its_rays_lead_back(seed):
    rng = np.random.default_rng(seed)
    view = View(rng.normal(0, 9, 3), rng.uniform(0, 360), rng.uniform(-90, 30))
    points = view.centre + (rng.normal(0, 2, (5, 3)) + np.array([0, 0, 20])) @ view.rotation
    pixels, _ = project(camera := camera_of(view), points)
    assert pixels + np.divide(view.size, 2) == pytest.approx(view.pixels(points), abs=1e-4)
    ranges = np.linalg.norm(points - view.centre, axis=1, keepdims=True)
    assert view.centre + rays(camera, pixels) * ranges == pytest.approx(points)


@pytest.mark.parametrize("kind", ["suspension", "tension", "double"])
@pytest.mark.parametrize("flying", [None, {"film": 90}], ids=["circling", "shot by shot"])
def test_strings_are_where_they_were_put_and_named_as_a_lineman_would(kind, flying):
    counted, strings = flown(2, kind, flying)
    assert len({true for *_, true in counted}) == len(counted) >= 0.8 * len(strings)
    offset = np.mean([one.centre - true.at(0.5) for one, _, true in counted], axis=0)
    assert np.linalg.norm(offset) < 3
    for one, (name, outward), true in counted:
        assert np.linalg.norm(one.centre - offset - true.at(0.5)) < 2.5
        assert true.name.startswith(name)
        assert outward * one.half @ true.way > 0.85 * np.linalg.norm(one.half)


@pytest.mark.parametrize("listed", [True, False])
@pytest.mark.parametrize(
    ("flying", "faults", "least"),
    [
        ({"film": 90}, {"compass": 25}, 10),
        (None, {"compass": -25}, 12),
        ({"film": 90}, {"hill": 8}, 10),
        (None, {"hill": 25, "has_altitude": False}, 8),
        ({"film": 90}, {"focal": 10}, 8),
        (None, {"focal": 0.3}, 8),
        ({"film": 600}, {}, 2),
        ({"film": 90, "each": 1}, {}, 9),
    ],
    ids=str,
)
def test_wrong_tags_count_no_string_twice(flying, faults, least, listed):
    counted, _ = flown(3, "tension", flying, listed, **faults)
    assert len({true for *_, true in counted}) == len(counted) >= least


def test_a_laser_range_lets_a_long_lens_count_more_strings():
    without, ranged = (
        [flown(seed, "suspension", {"film": 600}, has_laser=has)[0] for seed in range(6)]
        for has in (False, True)
    )
    assert sum(map(len, ranged)) > 1.6 * sum(map(len, without))
    assert all(len({true for *_, true in counted}) == len(counted) for counted in ranged)
    heights = [one.centre[2] - true.at(0.5)[2] for counted in ranged for one, _, true in counted]
    assert np.median(np.abs(heights)) < 1


def test_with_no_list_the_compass_names_the_sides():
    counted, _ = flown(2, "tension", None, listed=False)
    words = {"left": "west", "right": "east", "tower 10": "the south", "tower 12": "the north"}
    for _, (name, _), true in counted:
        wanted = true.name
        for ours, theirs in words.items():
            wanted = wanted.replace(ours, theirs)
        assert name == wanted


def test_a_photo_with_no_focal_length_alone_is_not_placed():
    rng = np.random.default_rng(0)
    strings = tower(rng, "tension")
    shots, _ = tagged(rng, circling(rng, 1), strings)
    assert place(shots, np.zeros(2)).strings
    blind = replace(shots[0], optics=shots[0].optics._replace(focal=None))
    assert not place([blind], np.zeros(2)).strings


@pytest.mark.parametrize(("film", "focal"), [(24, 24 / 34.6), (0, None), (1, None), (65535, None)])
def test_an_absurd_focal_length_is_none(tmp_path, film, focal):
    exif = Image.Exif()
    exif[ExifTags.IFD.Exif] = {ExifTags.Base.FocalLengthIn35mmFilm: film}
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSAltitude: 12, ExifTags.GPS.GPSAltitudeRef: b"\1"}
    xmp = dji_xmp({"RelativeAltitude": "+30.5"})
    Image.new("RGB", (8, 8)).save(tmp_path / "a.jpg", exif=exif, xmp=xmp)
    assert read_optics(tmp_path / "a.jpg") == (focal, None, 30.5, -12)


@given(seeds, st.sampled_from(["tension", "double"]))
def test_another_years_strings_pair_with_themselves_or_not_at_all(seed, kind):
    strings = tower(rng := np.random.default_rng(seed), kind)

    def placed(some):
        shift = rng.normal(0, [1.5, 1.5, 15])
        noise = defaultdict(lambda: rng.normal(0, 0.3, 3))  # the two of a double share theirs
        for string in some:
            east, north, up = string.at(0.5) + shift + noise[string.way[2]]
            outward = {"outer": 0.23, "inner": -0.23}.get(string.name[-5:], 0)
            reach = tuple((string.at(1) - string.at(0.5)).tolist())
            yield *on_earth(east, north), up, reach, (outward * np.sign(string.start[0]), 0)

    order = rng.permutation(len(strings)).tolist()
    pairs = pair_strings(tuple(placed(strings)), tuple(placed([strings[i] for i in order])))
    assert all(order[j] == i for i, j in pairs.items())
    assert len(pairs) >= 0.8 * len(strings)


def test_boxes_of_one_nest_meet_and_those_of_two_do_not():
    nests, cameras, boxes = np.array([[0, 1, 30.0], [0, -2, 30.0]]), [], []
    for bearing in (60, 100, 140):
        view = aimed(np.array([0, 0, 30]), bearing, -30, 15, 28)
        for nest, middle in zip(nests, view.pixels(nests) - np.divide(view.size, 2), strict=True):
            reach = 0.3 * view.lens[0, 0] / np.linalg.norm(nest - view.centre)
            cameras.append(camera_of(view))
            boxes.append([*middle - reach, *middle + reach])
    pairs = meetings(np.array(cameras), np.array(boxes))
    assert sorted(pairs) == [(0, 2), (0, 4), (1, 3), (1, 5), (2, 4), (3, 5)]


def test_a_towers_neighbours_go_by_number_and_not_by_the_lists_order():
    listed = [("T10", 600), ("T9", 300), ("T8", 0), ("T40", 9000)]
    rows = [
        TowerRow(n, "", name, LIST, *on_earth(east, 0), None, None, {}, None)
        for n, (name, east) in enumerate(listed)
    ]
    names = {key: [other and other[0] for other in site[1:]] for key, site in sites(rows).items()}
    assert names == {0: ["T9", None], 1: ["T8", "T10"], 2: [None, "T9"], 3: [None, None]}
