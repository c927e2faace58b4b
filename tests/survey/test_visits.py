"""Two parallel lines, 30 m apart, flown in simulation with a compass that is 25 degrees off."""

import numpy as np
import pytest
from flown import place
from hypothesis import given
from hypothesis import strategies as st
from pyproj import Geod

from linepatrol.photos.earth import bearing, metres, middle
from linepatrol.survey.towers.visits import Flight, sites, visits

AT = np.array([(0, 0), (0, 30), (300, 30), (300, 0), (600, 0), (600, 30)])
TOWERS = np.array([place(*one) for one in AT])
NOWHERE = (np.nan, np.nan)


def flight(cameras, yaws=None, targets=None, seconds=None):
    count = len(cameras)
    return Flight(
        [""] * count,
        np.arange(count) * 5.0 if seconds is None else np.array(seconds, float),
        np.array([place(*one) for one in cameras]),
        np.full(count, np.nan) if yaws is None else np.array(yaws, float),
        np.full(count, -20.0),
        np.array([place(*one) for one in targets] if targets else [NOWHERE] * count),
    )


def orbits(seed, with_yaw, with_laser):
    """Each tower is circled at up to 20 m, so many photos are nearer to the other line."""
    rng, cameras, yaws, targets, truth = np.random.default_rng(seed), [], [], [], []
    error = rng.choice([-25, 25])
    for tower, centre in enumerate(AT):
        for turn in rng.uniform(0, 360) + np.arange(0, 360, 30):
            radius, yaw = rng.uniform(9, 20), turn + 180 + error + rng.normal(0, 8)
            camera = centre + radius * np.array(
                [np.sin(np.radians(turn)), np.cos(np.radians(turn))]
            )
            reach = radius if rng.random() < 0.6 else rng.uniform(30, 90)  # the beam passes by
            targets.append(
                camera + reach * np.array([np.sin(np.radians(yaw)), np.cos(np.radians(yaw))])
            )
            cameras.append(camera + rng.normal(0, 1.5, 2))
            yaws.append(yaw)
            truth.append(tower)
    return flight(cameras, yaws if with_yaw else None, targets if with_laser else None), truth


@pytest.mark.parametrize(("yaw", "laser", "least"), [(1, 1, 0.98), (1, 0, 0.98), (0, 0, 0.9)])
def test_circling_keeps_to_its_tower(yaw, laser, least):
    right, nearest = [], []
    for seed in range(20):
        flown, truth = orbits(seed, yaw, laser)
        found = list(visits(flown, TOWERS, 100))
        assert len(found) <= 7
        right += [visit.tower == truth[i] for visit in found for i in visit.photos]
        nearest += list(metres(flown.places[:, None], TOWERS).argmin(axis=1) == truth)
    assert np.mean(right) >= least > np.mean(nearest) - 0.05
    assert np.mean(right) > np.mean(nearest)


def only(*arguments):
    (visit,) = visits(flight(*arguments), TOWERS, 100)
    return visit.tower, visit.doubt and visit.doubt.format(visit.rival)


def test_between_the_lines_the_direction_decides_and_without_it_there_is_doubt():
    between = [(0, 13), (1, 14), (-1, 13)]
    assert only(between, [20, -20, 0]) == (1, None)
    assert only(between, [180, 160, 200]) == (0, None)
    assert only(between) == (0, "it could as well be 1")


def test_a_beam_that_passes_the_string_does_not_win_the_visit():
    cameras, behind = [(0, -12), (1, -12), (2, -12)], (0, 30)
    assert only(cameras, [0] * 3, [(0, 0), (0, 0), behind]) == (0, None)
    assert only(cameras, [0] * 3, [behind] * 3) == (0, "the laser hit 1")


def test_a_direction_and_a_laser_that_disagree_are_both_ignored():
    between = [(0, 13), (1, 14), (-1, 13)]
    assert only(between, [0] * 3, [(0, 0)] * 3) == only(between)


def test_far_photos_are_doubted_or_left_without_a_tower():
    assert only([(0, -80)], [0]) == (0, "the camera came no closer than 80 m")
    assert only([(0, -15)], [180]) == (0, "the camera looks away from the tower")
    assert only([(150, 0)]) == (None, "no listed tower is within 100 m")


def test_without_a_list_a_pause_a_jump_or_a_drift_ends_a_visit():
    cameras = [(0, 0), (9, 0), (9, 0), (200, 0), (240, 0), (280, 0)]
    found = sites(flight(cameras, seconds=[0, 5, 900, 905, 910, 915]))
    assert [visit.photos for visit in found] == [[0, 1], [2], [3, 4], [5]]


@given(st.floats(-80, 80), st.floats(-180, 180), st.floats(-179, 179), st.floats(1, 300))
def test_distance_and_bearing_agree_with_a_geodesic(latitude, longitude, way, far):
    start = np.array([latitude, longitude])
    end = np.array(Geod(ellps="WGS84").fwd(longitude, latitude, way, far)[1::-1])
    assert metres(start, end) == pytest.approx(far, rel=0.006)
    assert bearing(start, end) == pytest.approx(way, abs=0.3)
    assert metres(middle([start, end]), start) == pytest.approx(far / 2, rel=0.006)
