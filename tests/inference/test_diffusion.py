import numpy as np
import pytest

from linepatrol.core.boxes import sides
from linepatrol.inference.diffusion import T, mixture, sample, to_boxes, to_state
from linepatrol.recipes.schema import Sampling

SIZE = (640, 480)
TRUE = np.array([[100.0, 120, 300, 200]])


def test_the_residual_schedule():
    signal, spread = mixture(500, "residual")
    assert (1 - signal, spread) == pytest.approx((0.74975, 0.50025), abs=1e-5)
    assert mixture(500, "residual-only") == pytest.approx((0.25025, 0.74975), abs=1e-5)
    assert sum(np.square(mixture(500, "cosine"))) == pytest.approx(1)
    assert mixture(500, "cosine")[0] ** 2 == pytest.approx(0.4938, abs=1e-4)


@pytest.mark.parametrize("schedule", ["residual", "residual-only", "cosine"])
def test_each_schedule_runs_from_the_truth_to_noise(schedule):
    assert mixture(0, schedule) == (1, 0)
    assert mixture(T, schedule) == pytest.approx((0, 1))


def test_noise_never_gives_an_empty_box():
    boxes = to_boxes(np.random.default_rng(0).standard_normal((20_000, 4)), SIZE, 1)
    assert sides(boxes).min() == pytest.approx(1)
    assert (sides(boxes).min(axis=1) < 1.001).mean() == pytest.approx(0.29, abs=0.01)
    assert to_boxes(to_state(TRUE, SIZE, 2), SIZE, 2) == pytest.approx(TRUE)


def shown(score, **settings):
    """What a predictor that always answers with the true box is given, by time."""
    seen = {}

    def predict(boxes, time):
        seen[time] = boxes
        return TRUE.repeat(len(boxes), 0), np.full((len(boxes), 1), score)

    boxes, _ = sample(predict, SIZE, Sampling(boxes=50, steps=4, **settings))
    assert len(boxes) == 200
    return seen


@pytest.mark.parametrize("schedule", ["residual", "residual-only", "cosine"])
def test_a_perfect_predictor_follows_the_forward_formula(schedule):
    noise = np.random.default_rng(7).standard_normal((50, 4))
    seen = shown(0.9, schedule=schedule, scale=2, seed=7)
    assert list(seen) == [1000, 750, 500, 250]
    for time, boxes in seen.items():
        signal, spread = mixture(time, schedule)
        expected = to_boxes(signal * to_state(TRUE, SIZE, 2) + spread * noise, SIZE, 2)
        assert boxes == pytest.approx(expected)


def test_unlikely_boxes_are_renewed_and_the_seed_fixes_all_noise():
    kept, renewed = shown(0.9)[250], shown(0.5)[250]
    assert renewed.std(axis=0).mean() > 2 * kept.std(axis=0).mean()
    assert np.array_equal(shown(0.5)[250], renewed)
    assert not np.array_equal(shown(0.5, seed=1)[250], renewed)
