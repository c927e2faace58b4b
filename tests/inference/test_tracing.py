"""A perfect network would give the training targets, so reading those must give the labels back."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from linepatrol.core.axes import Axis
from linepatrol.core.boxes import Detections
from linepatrol.datasets.sample import Truth
from linepatrol.inference.tracing import Maps, axis_in, trace
from linepatrol.nets.layers.string_maps import DISC_KNOWN, LINE_KNOWN, map_targets

STRIP = (640, 96)
GUESS = Axis.of([[70, 48], [560, 48]], 56)
seeds = st.integers(0, 10**6)


def targets(axes, size):
    strings = Detections.of([a.box() for a in axes], ["insulator"] * len(axes)).with_axes(axes)
    return map_targets(Truth(strings, labelled=frozenset(["insulator"])), ["insulator"], size)


def maps_of(axes, size=STRIP):
    return Maps(*targets(axes, size)[:5])


def level(count, pitch, y=48, slope=0, start=70):
    x = start + pitch * np.arange(count)
    path = np.r_[x[0] - 12, x, x[-1] + 12]
    points = np.column_stack([path, y + slope * (path - 320)])
    return Axis(points, 56, points[1:-1])


@given(seeds)
def test_the_axis_in_a_box_at_any_slant(seed):
    rng = np.random.default_rng(seed)
    turn, width = rng.uniform(0, np.pi), rng.uniform(8, 40)
    reach = np.array([np.cos(turn), np.sin(turn)]) * rng.uniform(1.5 * width, 170)
    true = Axis.of([200 - reach, 200 + reach], width)
    found = axis_in(true.box() + rng.normal(0, 0.04 * width, 4), maps_of([true], (400, 400)))
    assert found.width == pytest.approx(width, rel=0.05)
    assert true.distance(found.ends).max() < 0.3
    assert found.length == pytest.approx(true.length, abs=0.4 * width)


@given(seeds)
def test_discs_are_counted_and_placed(seed):
    rng = np.random.default_rng(seed)
    pitch = rng.uniform(14, 35)
    true = level(
        rng.integers(8, 500 // pitch), pitch, rng.uniform(40, 56), rng.uniform(-0.03, 0.03)
    )
    ((axis, support),) = trace(maps_of([true]), Axis(true.ends * [1, 0] + [0, 48], 50))
    assert support > 0.85
    assert np.abs(axis.ends - true.ends).max() < 5
    assert np.abs(axis.discs - true.discs).max() < 2.5


def test_the_two_of_a_double_string_are_told_apart():
    found = trace(maps_of([level(16, 30, y=52), level(16, 30, y=26, start=85)]), GUESS)
    assert [(round(axis.ends[0, 1] / 2) * 2, len(axis.discs)) for axis, _ in found] == [
        (52, 16),
        (26, 16),
    ]


def test_a_disc_behind_steel_is_still_counted_and_the_string_stays_one():
    maps = maps_of([level(16, 30)])
    maps.line[:, 66:74] = maps.disc[:, 66:74] = 0
    ((axis, _),) = trace(maps, GUESS)
    assert len(axis.discs) == 16


@pytest.mark.parametrize("hidden", [slice(0, 30), slice(40, 90)])
def test_there_is_no_count_when_an_end_or_many_discs_do_not_show(hidden):
    maps = maps_of([level(16, 30)])
    maps.disc[:, hidden] = 0
    assert trace(maps, GUESS)[0][0].discs is None


def test_an_empty_strip_holds_no_string():
    assert trace(maps_of([]), GUESS) == []


def test_what_a_label_does_not_say_is_not_learnt():
    boxed = Truth(
        Detections.of([[40, 40, 80, 80]], ["insulator"]), labelled=frozenset(["insulator"])
    )
    known = map_targets(boxed, ["insulator"], (128, 128))[LINE_KNOWN]
    assert (known[10:20, 10:20].max(), known[:8].min()) == (0, 1)
    uncounted = targets([GUESS], STRIP)
    assert (uncounted[LINE_KNOWN, 12, 80], uncounted[DISC_KNOWN, 12, 80]) == (1, 0)
