import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from linepatrol.core.axes import BULGE, Axis
from linepatrol.core.boxes import Detections, hosts

seeds = st.integers(0, 10**6)


def any_axis(rng):
    turn, length = rng.uniform(0, 2 * np.pi), rng.uniform(60, 200)
    reach = np.array([np.cos(turn), np.sin(turn)]) * length / 2
    return Axis.of([150 - reach, 150 + reach], rng.uniform(15, 40))


@given(seeds)
def test_the_box_is_that_of_the_discs_as_drawn(seed):
    axis, picture = any_axis(np.random.default_rng(seed)), Image.new("1", (300, 300))
    turn = np.linspace(0, 2 * np.pi, 90)
    rim = np.column_stack([BULGE * np.cos(turn), np.sin(turn) / 2]) @ axis.frame * axis.width
    for share in np.linspace(0, 1, 9):
        inner = axis.ends + np.outer([1, -1], axis.frame[0]) * BULGE * axis.width
        centre = inner[0] + share * (inner[1] - inner[0])
        ImageDraw.Draw(picture).polygon((centre + rim).ravel().tolist(), 1)
    assert axis.box() == pytest.approx(picture.getbbox(), abs=1.6)


@given(seeds)
def test_places_along_a_string_survive_turning_mirroring_and_scaling(seed):
    rng = np.random.default_rng(seed)
    axis, points, scale = any_axis(rng), rng.uniform(0, 300, (5, 2)), rng.uniform(0.2, 5)
    matrix = np.column_stack([np.linalg.qr(rng.normal(size=(2, 2)))[0] * scale, rng.normal(size=2)])
    there = points @ matrix[:, :2].T + matrix[:, 2]
    assert axis.moved(matrix).distance(there) == pytest.approx(axis.distance(points))
    assert axis.moved(matrix).locate(there)[:, 0] == pytest.approx(
        axis.locate(points)[:, 0] * scale
    )


def test_a_string_is_cut_at_the_photos_edge():
    axis = Axis.of([[-50, 20], [50, 20]], 10, [[-25, 20], [5, 20], [35, 20]])
    shown = axis.within((100, 100))
    assert shown.ends.ravel() == pytest.approx([0, 20, 50, 20], abs=0.6)
    assert shown.discs[:, 0].tolist() == [5, 35]
    assert axis.within((100, 10)) is None


def test_the_first_end_is_the_left_or_the_upper_one():
    level = Axis.of([[90, 0], [0, 40]], 10, [[80, 4], [10, 36]]).from_left()
    assert (level.ends[0].tolist(), level.discs[0].tolist()) == ([0, 40], [10, 36])
    assert Axis.of([[0, 90], [40, 0]], 10).from_left().ends[0].tolist() == [40, 0]


def test_a_defect_belongs_to_the_nearer_of_a_double_string_and_not_to_its_boxs_corner():
    axes = [Axis.of([[0, y], [200, 200 + y]], 20) for y in (0, 30)]
    strings = Detections.of([axis.box() for axis in axes], ["insulator"] * 2)
    parts = Detections.of([[95, 95, 105, 105], [95, 120, 105, 130], [170, 40, 180, 50]], ["x"] * 3)
    assert hosts(parts, strings.with_axes(axes)).tolist() == [0, 1, -1]
    assert (hosts(parts, strings) >= 0).all()  # with no axis, the box is all there is to go by
    assert hosts(parts, strings[:0]).tolist() == [-1] * 3
