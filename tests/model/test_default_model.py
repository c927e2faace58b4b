"""The shipped model must keep its targets, and score what its card says."""

import pytest

import linepatrol
from linepatrol.core.boxes import iou


@pytest.fixture(scope="module")
def model():
    return linepatrol.load_model()


def scored(model, data):
    """Rounding to INT8 magnifies small differences between processors."""
    summary = linepatrol.evaluate(data, model, split="test").model_dump()
    (stated,) = (m for m in model.card.measured if (m.data, m.split) == (summary["data"], "test"))
    for key in ("strings_found", "defects_found"):
        assert summary[key] == pytest.approx(stated.scores[key], abs=0.08)
    assert summary["trained_on"] == 0
    return summary


def test_real_defects(model, shared):
    summary = scored(model, shared / "data/idid")
    (stated,) = (m for m in model.card.measured if (m.data, m.split) == ("idid", "test"))
    assert summary["defect_map50"] == pytest.approx(stated.scores["defect_map50"], abs=0.02)
    assert summary["defect_map50"] >= 0.79
    assert summary["classes"]["insulator"]["ap50"] >= 0.95
    assert summary["strings_found"] >= 0.98
    assert summary["defective_flagged"] >= 0.94
    assert summary["stray_boxes"] <= 0.25


def test_a_real_flight(model, shared):
    summary = scored(model, shared / "data/flight")
    assert summary["strings_found"] >= 0.52
    assert summary["defects_found"] > 9.5 / 13
    assert summary["false_alarms"] <= 3 / 12
    assert summary["strings_counted"] >= 0.72
    assert summary["counted_within_one"] >= 0.9


def test_other_lines(model, shared):
    summary = scored(model, shared / "data/dvdi")
    assert summary["strings_found"] >= 0.81
    assert summary["defects_found"] >= 0.8
    assert summary["false_alarms"] < 4.5 / 53
    assert summary["strings_counted"] >= 0.68
    assert summary["counted_within_one"] >= 0.9


def test_healthy_lines(model, shared):
    assert scored(model, shared / "data/cplid/splits/unseen-defect.csv")["healthy_flagged"] <= 0.03


def test_nothing_on_bare_ground(model, shared):
    assert [len(model.detect(path)) for path in shared.glob("samples/drone/*.JPG")] == [0, 0]
    found = [model.detect(path) for path in shared.glob("data/ground/test/*.jpg")]
    assert len(found) == 58
    assert sum(one.among(model.classes.defects).any() for one in found) <= 1
    assert sum(one.among(model.classes.parents).any() for one in found) <= 1


def test_nests(model, shared):
    summary = scored(model, shared / "data/nests")
    assert summary["defects_found"] > 13.5 / 17
    assert summary["false_alarms"] < 3.5 / 17


def test_a_pin_on_a_pole_that_it_has_not_learnt(model, shared):
    samples = linepatrol.load_dataset(shared / "data/distribution").samples
    (sample,) = (one for one in samples if one.path.name == "A_F_33.jpg")
    assert sample.origin[:12] not in model.card.trained_on
    found = model.detect(sample.path)
    assert found.kind.tolist() == ["pin"]
    assert iou(found.boxes, sample.truth.objects.boxes).max() > 0.7


def test_only_damage_to_discs_is_measured(model):
    measured = [pair for pair, evidence in model.card.pairs.items() if evidence]
    assert (measured, len(model.card.pairs)) == ([("disc", "broken"), ("disc", "flashover")], 6)


def test_it_is_small_enough_to_ship(model):
    assert sum(path.stat().st_size for path in model.folder.iterdir()) <= 25_000_000
