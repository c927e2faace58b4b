import numpy as np
import pytest
from scipy import stats

import linepatrol
from linepatrol.calibration.recall import catches, for_recall, least_recall
from linepatrol.core.boxes import Detections
from linepatrol.datasets.sample import Truth


def card_with(caught):
    return linepatrol.load_model().card.model_copy(update={"catches": caught})


def test_a_defect_is_caught_by_the_best_defect_box_on_it():
    true = Detections.of([[0, 0, 10, 10], [50, 0, 60, 10], [0, 0, 99, 10]], ["a", "a", "string"])
    boxes = [[0, 0, 10, 10], [3, 0, 13, 10], [57, 0, 67, 10], [50, 0, 60, 10]]
    found = Detections.of(boxes, ["a", "b", "a", "string"], [0.2, 0.55559, 0.9, 0.9])
    every = frozenset(["a", "b", "string"])
    # No one has searched the last photo, so its boxes can't show a miss.
    truths = [
        Truth(true, labelled=every),
        Truth(true.only(["string"]), labelled=every),
        Truth(true),
    ]
    assert catches(truths, [found] * 3, ["a", "b"]) == [[0.5555, 0]]


@pytest.mark.parametrize("hits", [1, 150, 199, 200])
def test_with_one_defect_a_photo_the_bound_is_clopper_and_pearsons(hits):
    exact = stats.binomtest(hits, 200, alternative="greater").proportion_ci(0.9).low
    caught = (np.arange(200) < hits).astype(float)
    assert least_recall(caught, np.ones(200), 0.9) == pytest.approx(exact, abs=0.001)


def test_defects_that_are_missed_together_count_as_one():
    caught = (np.arange(50) < 45).astype(float)
    alone = least_recall(caught, np.ones(50), 0.9)
    assert least_recall(8 * caught, np.full(50, 8.0), 0.9) == pytest.approx(alone)


def test_the_promise_holds_as_often_as_it_says():
    """Scores are uniform, so the true recall at threshold t is 1 - t. A photo's are alike."""
    rng, card, kept = np.random.default_rng(0), card_with([]), []
    for _ in range(150):
        shared = (rng.normal() * 0.8 + rng.normal(size=n) * 0.6 for n in rng.integers(1, 5, 60))
        caught = [stats.norm.cdf(photo).round(2).tolist() for photo in shared]
        promised = for_recall(card.model_copy(update={"catches": caught}), 0.8, 0.9)
        kept.append(1 - promised.thresholds["broken"] + 0.005 >= 0.8)
    assert 0.86 <= np.mean(kept) <= 0.99


@pytest.mark.parametrize(
    ("caught", "recall", "message"),
    [
        ([], 0.5, "no calibration data"),
        ([[0.9]] * 44, 0.95, r"too little data.*at most 0\.949"),
        ([[0.9]] * 900 + [[0.0]] * 100, 0.95, r"boxed 900 at any score"),
        ([[0.9]] * 99, 95, "under 1"),
        ([[0.9]] * 99, float("nan"), "under 1"),
    ],
)
def test_what_cannot_be_promised_is_refused(caught, recall, message):
    with pytest.raises(linepatrol.InputError, match=message):
        for_recall(card_with(caught), recall)


def test_a_survey_is_made_at_the_promised_threshold_and_says_so(flight, tmp_path):
    default = linepatrol.load_model()
    model = type(default)(default.folder, card_with([[0.0123]] * 45))
    survey = linepatrol.inspect(flight, tmp_path / "survey", model, recall=0.95)
    expected = [
        model.detect(path, 0.0123).only(model.classes.defects) for path in flight.glob("*.JPG")
    ]
    scores = sorted(one.score for finding in survey.findings for one in finding.sightings)
    assert scores == pytest.approx(sorted(np.concatenate([one.scores for one in expected])))
    assert "at least 95% with 90% confidence" in survey.report.read_text()
    with pytest.raises(linepatrol.InputError, match="too little data"):
        linepatrol.inspect(flight, tmp_path / "other", model, recall=0.95, confidence=0.99)
    assert not (tmp_path / "other").exists()


def test_a_low_recall_raises_no_threshold():
    card = card_with([[0.99]] * 50)
    assert for_recall(card, 0.3).thresholds == card.thresholds
