"""A model clears a kind of insulator only once it has been seen to find damage on it."""

from dataclasses import replace

import numpy as np
import pytest

import linepatrol
from linepatrol.calibration.fitting import LEAKED, fitted
from linepatrol.core.boxes import Detections
from linepatrol.datasets.sample import Sample, Truth

BOXES, LABELS = [(0, 0, 400, 60), (100, 10, 140, 50)], ["insulator", "broken"]


def measured(tmp_path, defects, found, split="val", rendered=False):
    card = linepatrol.load_model().card.model_copy(update={"evidence": []})
    truth = Truth(Detections.of(BOXES, LABELS), labelled=frozenset(LABELS))
    samples = [Sample(tmp_path / "a.jpg", (400, 60), truth, rendered=rendered)] * defects
    said = replace(Detections.of(BOXES, LABELS, [0.9, 0.9]), kind=np.array(["pin", ""]))
    detections = [said] * found + [said[:1]] * (defects - found)
    card = fitted(card, [("poles", samples)], detections, split)
    return {pair: [(x.found, x.defects) for x in own] for pair, own in card.pairs.items() if own}


def test_calibrating_measures_the_kind_that_the_model_reports(tmp_path):
    assert measured(tmp_path, 12, 9) == {("pin", "broken"): [(9, 12)]}


@pytest.mark.parametrize(
    "case", [(9, 9), (12, 5), (12, 12, LEAKED), (12, 12, "val", True)], ids=str
)
def test_few_missed_leaked_or_rendered_defects_measure_nothing(tmp_path, case):
    assert measured(tmp_path, *case) == {}


def test_a_fusion_is_measured_where_a_member_is(small_model):
    default = linepatrol.load_model()
    fused = linepatrol.load_model([default.folder, small_model.folder])
    assert fused.card.pairs["disc", "broken"] == default.card.pairs["disc", "broken"] != []
