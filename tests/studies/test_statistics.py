import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from painted import CLASSES
from scipy import stats

from linepatrol.core.boxes import Detections
from linepatrol.datasets.sample import Truth
from linepatrol.evaluation.scores import Scores
from linepatrol.pages.plots import pareto_front
from linepatrol.studies.statistics import holm, percentile, resampled, resamples, student


@given(st.integers(0, 1000), st.integers(2, 9))
def test_the_paired_test_equals_scipys(seed, count):
    a, b = np.random.default_rng(seed).random((2, count))
    ours, theirs = student(a - b), stats.ttest_rel(a, b)
    assert (ours.low, ours.high, ours.p) == pytest.approx(
        (*theirs.confidence_interval(), theirs.pvalue)
    )


def test_too_little_data_gives_no_p():
    assert np.isnan(student(np.array([0.3, np.nan])).p)
    assert np.isnan(student(np.array([0.25, 0.25])).p)
    assert student(np.zeros(3)).p == percentile(0, np.zeros(1000)).p == 1
    assert percentile(1, np.ones(999)).p == 0.002


@given(st.lists(st.floats(0, 1), max_size=8), st.floats(0.001, 0.5))
def test_holm_rejects_what_the_step_down_procedure_does(ps, alpha):
    rejected = []
    for rank, p in enumerate(sorted(ps)):
        if p * (len(ps) - rank) > alpha:
            break
        rejected.append(p)
    *adjusted, untested = holm([*ps, np.nan])
    assert sorted(p for p, x in zip(ps, adjusted, strict=True) if x <= alpha) == rejected
    assert np.isnan(untested)


def test_a_resample_takes_groups_whole_and_scores_as_its_photos_would():
    rng, box = np.random.default_rng(0), np.array([[10.0, 10, 50, 50]])
    truths = [Truth(Detections.of(box, ["broken"]), labelled=frozenset(["broken"]))] * 6
    found = [Detections.of(box + rng.normal(0, 6, 4), ["broken"], [rng.random()]) for _ in truths]
    weights, unused = resamples([4, 4, 9, 2, 2, 7]), dict.fromkeys(CLASSES.names, 1)
    assert np.array_equal(weights[:, [0, 3]], weights[:, [1, 4]])
    assert weights.mean(axis=0) == pytest.approx(1, abs=0.1)
    for metric in ("map50", "map50_95", "defect_map50"):
        draws = resampled(Scores(truths, found, CLASSES, unused), metric, weights[:10])
        for draw, counts in zip(draws, weights, strict=False):
            photos = np.repeat(range(6), counts.astype(int))
            again = Scores([truths[i] for i in photos], [found[i] for i in photos], CLASSES, unused)
            assert draw == pytest.approx(again.overall()[metric], abs=1e-5)


def test_a_resample_that_lacks_a_class_is_left_out():
    boxes = [Detections.of([[0, 0, 9, 9]], [name]) for name in ("broken", "flashover")]
    truths = [Truth(one, labelled=frozenset(CLASSES.names)) for one in boxes]
    scores = Scores(truths, boxes, CLASSES, dict.fromkeys(CLASSES.names, 1))
    draws = resampled(scores, "map50", np.array([[1.0, 1], [2, 0]]))
    assert draws == pytest.approx([1, np.nan], nan_ok=True)


@given(st.sets(st.tuples(st.integers(0, 5), st.integers(0, 5))), st.booleans())
def test_the_pareto_front_is_the_points_that_none_beats(points, less):
    def beats(a, b):
        return a != b and a[1] >= b[1] and (a[0] <= b[0] if less else a[0] >= b[0])

    unbeaten = {str(b) for b in points if not any(beats(a, b) for a in points)}
    assert set(pareto_front({str(point): point for point in points}, less)) == unbeaten
