import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from linepatrol.explanation.clouds import Cloud, Filters, radius_inliers, statistical_inliers
from linepatrol.photos.photo import Photo


def test_only_the_lifted_point_of_a_grid_is_removed():
    points = np.array([[x, y, 10.0 * (x == y == 5)] for x in range(10) for y in range(10)])
    assert np.flatnonzero(~statistical_inliers(points, 8, 2)).tolist() == [55]
    assert np.flatnonzero(~radius_inliers(points, 2.5, 5)).tolist() == [55]
    assert not radius_inliers(points, 0.5, 5).any()


def test_the_radius_itself_counts_and_the_point_itself_does_not():
    line = np.array([[0.0, 0, 0], [1, 0, 0], [2, 0, 0]])
    assert radius_inliers(line, 1, 2).tolist() == [False, True, False]


@given(st.integers(0, 10**6), st.integers(1, 60), st.integers(1, 12))
def test_both_filters_agree_with_comparing_every_pair(seed, count, k):
    points = np.random.default_rng(seed).normal(0, 2, (count, 3))
    apart = np.sort(np.linalg.norm(points[:, None] - points, axis=2))[:, 1:]
    assert np.array_equal(radius_inliers(points, 2.5, k), (apart <= 2.5).sum(axis=1) >= k)
    wanted = np.ones(count, bool)
    if count > k:
        means = apart[:, :k].mean(axis=1)
        wanted = means <= means.mean() + 0.7 * means.std(ddof=1)
    assert np.array_equal(statistical_inliers(points, k, 0.7), wanted)


@pytest.mark.parametrize(
    ("box", "stride", "count"),
    [
        ((0, 0, 200, 100), 1, 20_000),
        ((0, 0, 201, 100), 2, 5050),
        ((0, 0, 30_000, 1), 2, 15_000),
        ((0, 0, 45_000, 1), 3, 15_000),
        ((5.5, 100, 5.5, 100), 1, 1),
    ],
)
def test_the_smallest_stride_that_leaves_20000_points_is_taken(box, stride, count):
    cloud = Cloud.of(Photo(np.zeros((100, 45_000, 3), np.uint8)), box, Filters())
    assert (cloud.stride, len(cloud.points)) == (stride, count)


def test_the_files_hold_column_row_and_brightness(tmp_path):
    pixels = np.zeros((20, 30, 3), np.uint8)
    pixels[7, 12] = 255
    cloud = Cloud.of(Photo(pixels), (10, 2, 20, 12), Filters())
    assert cloud.points[~cloud.kept["sor"]].tolist() == [[2, 5, 32]]
    cloud.save("raw", tmp_path / "a.npy", tmp_path / "a.ply")
    header, body = (tmp_path / "a.ply").read_bytes().split(b"end_header\n")
    stored = np.frombuffer(body, "<3f,3B")
    assert b"element vertex 100\n" in header
    assert np.array_equal(stored["f0"], np.load(tmp_path / "a.npy"))
    assert stored["f1"][[0, 52]].tolist() == [[68, 1, 84], [253, 231, 36]]  # the ends of viridis
