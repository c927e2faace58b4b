from pathlib import Path

import numpy as np
import pytest
from scipy.special import expit, logit

import linepatrol
from linepatrol.calibration.fitting import fitted
from linepatrol.core.boxes import Detections
from linepatrol.datasets.sample import Sample, Truth
from linepatrol.evaluation.matching import match_class
from linepatrol.evaluation.reliability import calibration_error, fit_curve
from linepatrol.inference.platt import PlattScaler, scale_scores
from linepatrol.model.loading import Model


def photos(count, chance):
    """Each has 20 boxes, which are right as often as `chance` makes of their scores."""
    rng, truths, found = np.random.default_rng(0), [], []
    boxes = np.arange(20)[:, None] * 20.0 + [0, 0, 10, 10]
    for _ in range(count):
        found.append(Detections.of(boxes, ["broken"] * 20, rng.uniform(0.02, 0.9, 20)))
        right = rng.random(20) < chance(found[-1].scores)
        truths.append(Truth(found[-1][right], labelled=frozenset(["broken"])))
    return truths, found


def timid(scores):
    return expit(2 * logit(scores) + 1)


def test_the_curve_that_made_the_data_is_found_and_mends_the_scores():
    truths, found = photos(500, timid)
    curve = fit_curve(truths, found, "broken")
    assert (curve.slope, curve.shift) == pytest.approx((2, 1), abs=0.12)
    mended = [scale_scores(some, {"broken": curve}) for some in found]
    before, after = (
        calibration_error(match_class(truths, some, "broken"), np.ones(500))
        for some in (found, mended)
    )
    even = np.linspace(0.02, 0.9, 999)
    assert before == pytest.approx(np.abs(timid(even) - even).mean(), abs=0.015)
    assert after < 0.025


@pytest.mark.parametrize(
    ("count", "chance"), [(1, timid), (50, lambda scores: 1 - scores), (50, lambda _: 1)]
)
def test_no_curve_is_fitted_to_few_boxes_or_to_scores_that_tell_nothing(count, chance):
    assert fit_curve(*photos(count, chance), "broken") is None


def test_calibrating_again_builds_on_the_first_curve():
    truths, raw = photos(60, timid)
    sets = [("a", [Sample(Path(), (400, 10), truth) for truth in truths])]
    plain = linepatrol.load_model().card.model_copy(update={"curves": {}})
    direct = fitted(plain, sets, raw, "val")
    first = {"broken": PlattScaler(slope=0.8, shift=0.4)}
    found = [scale_scores(some, first) for some in raw]
    again = fitted(plain.model_copy(update={"curves": first}), sets, found, "val")
    assert again.curves["broken"]([0.2, 0.7]) == pytest.approx(
        direct.curves["broken"]([0.2, 0.7]), 0.01
    )
    assert again.thresholds == direct.thresholds


def test_a_model_reports_chances_and_still_looks_at_every_string_that_it_reports(flight):
    default, photo = linepatrol.load_model(), flight / "DJI_0005.JPG"
    plain = Model(default.folder, default.card.model_copy(update={"curves": {}}))
    curves = {"insulator": PlattScaler(slope=1, shift=4)}
    bold = Model(default.folder, default.card.model_copy(update={"curves": curves}))
    raw, chance = (one.detect(photo, 0).only(["insulator"]).scores for one in (plain, bold))
    assert chance == pytest.approx(expit(logit(raw) + 4))
    assert bold.looks.least == pytest.approx(expit(logit(bold.card.thresholds["insulator"]) - 4))
    assert bold.digest != plain.digest
