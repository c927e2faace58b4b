"""Strings and defects in space, from cameras that are known exactly."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation
from towered import DISCS, PITCH, STRINGS, disc_at, orbit, sighted

from linepatrol.core.boxes import Detections
from linepatrol.survey.geometry.poses.cameras import Camera, Scene, about_up
from linepatrol.survey.geometry.poses.grounding import Fix, grounded
from linepatrol.survey.geometry.poses.posing import pairs_to_match
from linepatrol.survey.geometry.space.locating import Boxes, locate

seeds, few = st.integers(0, 10_000), settings(max_examples=12)
ROUND = range(50, 410, 36)


def scene_of(views, first=0):
    cameras = (Camera(v.rotation, v.centre, v.lens[0, 0], 0, v.size) for v in views)
    return Scene(dict(enumerate(cameras, first)), slack=3, has_height=True)


def located(views, defects, scenes=None, rng=None, **options):
    """`defects` may be a function of the view's number. With `rng` the model makes mistakes."""
    strings, parts, truth = {}, {}, []
    for photo, view in enumerate(views):
        found, names = sighted(view, defects(photo) if callable(defects) else defects, **options)
        if rng:
            sides = np.tile(found.boxes[:, 2:] - found.boxes[:, :2], 2)
            found = found.with_boxes(found.boxes + rng.normal(0, 0.03, sides.shape) * sides)
            kept, corner = rng.random(len(found)) > 0.15, rng.uniform(0, 500, 2)
            false = Detections.of([[*corner, *corner + rng.uniform(30, 180, 2)]], ["insulator"])
            found = Detections.join([found[kept], false])
            names = [*(name for name, is_kept in zip(names, kept, strict=True) if is_kept), None]
        ids, is_string = np.arange(len(names)) + len(truth), found.among(["insulator"])
        strings[photo] = Boxes(ids[is_string].tolist(), found[is_string])
        parts[photo] = Boxes(ids[~is_string].tolist(), found[~is_string])
        truth += names
    result = locate(scenes or [scene_of(views)], strings, parts)
    return result, [Counter(truth[i] for i in defect.sightings) for defect in result.defects]


def leading(groups):
    """The defects that have a finding of their own."""
    return {name for group in groups for name, n in group.items() if 2 * n > group.total()}


def counted(result):
    return sum(string.counted for string in result.strings)


@given(seeds, st.floats(-0.1, 0.1))
def test_a_ray_goes_back_through_its_pixel(seed, distortion):
    rng = np.random.default_rng(seed)
    camera = Camera(
        Rotation.random(rng=rng).as_matrix(), rng.normal(size=3), 700, distortion, (800, 600)
    )
    pixels = rng.uniform(0, (800, 600), (5, 2))
    assert camera.project(camera.centre + 9 * camera.rays(pixels)) == pytest.approx(
        pixels, abs=0.01
    )
    assert not camera.shows(camera.centre - 9 * camera.rays(pixels)).any()


@pytest.mark.parametrize("with_axes", [True, False])
def test_strings_and_defects_are_where_they_were_put(with_axes):
    result, groups = located(orbit(ROUND), [(1, 3), (4, 11)], with_axes=with_axes)
    assert counted(result) == len(STRINGS)
    for string in STRINGS:
        middle = disc_at(string, (DISCS + 1) / 2)
        rod = min((s.rod for s in result.strings), key=lambda r: np.linalg.norm(r.centre - middle))
        assert rod.centre == pytest.approx(middle, abs=0.15)
        assert (rod.direction @ string[1] > 0.98, rod.length) == (
            True,
            pytest.approx(DISCS * PITCH, rel=0.1),
        )
    found = {next(iter(group)): d for group, d in zip(groups, result.defects, strict=True)}
    assert (len(groups), set(found)) == (2, {(1, 3), (4, 11)})
    for (_, disc), defect in found.items():
        assert defect.along == pytest.approx((disc - 0.5) / DISCS, abs=0.04)
        assert defect.disc == (disc if with_axes else None)


@few
@given(seeds, st.booleans())
def test_a_model_that_errs_never_adds_a_string_nor_hides_a_defect(seed, with_axes):
    rng, defects = np.random.default_rng(seed), [(0, 5), (0, 6), (3, 5)]
    result, groups = located(orbit(ROUND, seed), defects, rng=rng, with_axes=with_axes)
    assert len(STRINGS) - 1 <= counted(result) <= len(STRINGS)
    assert leading(groups) == set(defects)


@few
@given(seeds, st.integers(2, 8), st.integers(1, 4), st.booleans())
def test_defects_that_no_photo_shows_together_stay_two(seed, count, discs, with_axes):
    """The drone flies along the string, so that rays through any two of its discs cross."""
    views = orbit(np.linspace(60, 120, count), seed)
    _, groups = located(views, lambda n: [(4, 5 + discs * (2 * n < count))], with_axes=with_axes)
    assert leading(groups) == {(4, 5), (4, 5 + discs)}


def test_two_views_need_agreeing_discs():
    views = orbit([70, 110])
    result, groups = located(views, [(4, 5)])
    assert (counted(result), groups) == (len(STRINGS), [{(4, 5): 2}])
    result, groups = located(views, [(4, 5)], with_axes=False)
    assert (counted(result), groups) == (0, [{(4, 5): 1}] * 2)


@pytest.mark.parametrize("with_axes", [True, False])
def test_a_double_string_is_two(with_axes):
    (start, direction), beside = STRINGS[4], np.array([0.6, 0, 0])
    double = [(start, direction), (start - beside, direction)]
    result, groups = located(orbit(ROUND), [(0, 5), (1, 5)], strings=double, with_axes=with_axes)
    assert (counted(result), sorted(map(len, groups))) == (2, [1, 1])


@few
@given(seeds)
def test_scenes_that_gps_left_a_metre_apart_are_put_together(seed):
    rng, views = np.random.default_rng(seed), orbit([50, 80, 110, 130, 230, 260, 290, 310], seed)
    turn, scale, middle = about_up(rng.normal(0, 0.06)), rng.normal(1, 0.04), np.array([0, 0, 20])
    astray = scene_of(views[4:], 4).moved(scale, turn, middle * (1 - scale) + rng.normal(0, 0.6, 3))
    result, groups = located(views, [(2, 5), (3, 9)], [scene_of(views[:4]), astray])
    assert (len(result.strings), sorted(map(len, groups))) == (len(STRINGS), [1, 1])


def test_scenes_that_nothing_relates_count_as_the_larger():
    views = orbit([50, 80, 110, 130, 230, 260, 290, 310])
    adrift = Scene(scene_of(views[4:], 4).moved(0.1, about_up(2), np.ones(3)).cameras)
    result, groups = located(views, [(2, 5)], [scene_of(views[:4]), adrift])
    assert (counted(result), len(result.strings), len(groups)) == (6, 12, 2)


@given(seeds, st.booleans())
def test_gps_and_the_gimbal_undo_any_motion_and_expose_a_misposed_camera(seed, has_pitch):
    rng, views = np.random.default_rng(seed), orbit(range(0, 200, 25), seed)
    fixes = {
        n: Fix(tuple(v.centre[:2]), v.centre[2], v.yaw, v.pitch if has_pitch else None)
        for n, v in enumerate(views)
    }
    fooled = scene_of([*views[:-1], *orbit([355])])
    turn = Rotation.random(rng=rng).as_matrix()
    placed = grounded(fooled.moved(rng.uniform(0.1, 9), turn, rng.normal(size=3)), fixes)
    assert list(placed.cameras) == list(range(7))
    for camera, view in zip(placed.cameras.values(), views, strict=False):
        assert camera.centre == pytest.approx(view.centre, abs=0.1)
        assert camera.rotation == pytest.approx(view.rotation, abs=0.01)


@pytest.mark.parametrize("count", [12, 30, 300])
def test_each_photo_is_matched_with_a_few_others(count):
    pairs = pairs_to_match(np.array([v.centre for v in orbit(np.linspace(0, 1080, count))]))
    assert {(n, n + 1) for n in range(count - 1)} <= set(pairs)
    assert len(pairs) <= 6 * count


def test_a_hinge_between_loosely_linked_photos_is_set_by_their_strings():
    views = orbit([50, 65, 80, 115, 130])
    pivot, turn = np.array([-60, 0, 0]), about_up(0.02)  # about some far features
    bent = scene_of(views[3:], 3).moved(1, turn, pivot - turn @ pivot)
    cameras = scene_of(views[:3]).cameras | bent.cameras
    scene = Scene(cameras, 3, True, {photo: photo // 3 for photo in cameras})
    result, groups = located(views, [(4, 5)], [scene], with_axes=False)
    assert (counted(result), groups) == (len(STRINGS), [{(4, 5): 5}])
