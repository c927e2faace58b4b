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
    assert summary["defect_map50"] >= 0.78
    assert summary["classes"]["insulator"]["ap50"] >= 0.95
    assert summary["strings_found"] >= 0.98
    assert summary["defective_flagged"] >= 0.94
    assert summary["stray_boxes"] <= 0.25


def test_a_real_flight(model, shared):
    summary = scored(model, shared / "data/flight")
    assert summary["strings_found"] > 54.5 / 79
    assert summary["defects_found"] > 10.5 / 13
    assert summary["false_alarms"] < 2.5 / 12
    assert summary["strings_counted"] >= 0.94
    assert summary["counted_within_one"] >= 0.9


def test_other_lines(model, shared):
    summary = scored(model, shared / "data/dvdi")
    assert summary["strings_found"] > 144.5 / 169
    assert summary["defects_found"] >= 0.8
    assert summary["false_alarms"] < 6.5 / 53
    assert summary["strings_counted"] >= 0.68
    assert summary["counted_within_one"] >= 0.9


def test_healthy_lines(model, shared):
    assert scored(model, shared / "data/cplid/splits/unseen-defect.csv")["healthy_flagged"] <= 0.03


def test_bare_ground_has_few_false_strings_and_none_that_could_clear_a_tower(model, shared):
    drone = [model.detect(path) for path in shared.glob("samples/drone/*.JPG")]
    assert [label for one in drone for label in one.labels] in ([], ["nest"])
    found = [model.detect(path) for path in shared.glob("data/ground/test/*.jpg")]
    assert (len(drone), len(found)) == (2, 58)
    assert sum(one.among(model.classes.defects).any() for one in found) <= 1
    strings = [one.only(model.classes.parents) for one in found]
    assert sum(len(one) > 0 for one in strings) <= 5
    discs = [axis for one in strings for axis in one[one.kind == "disc"].axes]
    assert not any(axis.visibility.shown.all() for axis in discs if axis)


def test_nests(model, shared):
    summary = scored(model, shared / "data/nests")
    assert summary["defects_found"] > 9.5 / 17
    assert summary["false_alarms"] < 2.5 / 17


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
