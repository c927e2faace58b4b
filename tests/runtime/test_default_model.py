"""The shipped model must keep its targets, and score what its card says."""

import pytest

import linepatrol
from linepatrol.datasets.load import load_dataset
from linepatrol.evaluation.run import evaluate


@pytest.fixture(scope="module")
def model():
    return linepatrol.load_model()


def scored(model, data):
    """Rounding to INT8 magnifies small differences between processors."""
    summary = evaluate(model, load_dataset(data), "test").summary
    (stated,) = (m for m in model.card.measured if (m.data, m.split) == (summary["data"], "test"))
    assert summary["defect_map50"] == pytest.approx(stated.scores["defect_map50"], abs=0.02)
    assert summary["trained_on"] == 0
    return summary


def test_real_defects(model, shared):
    summary = scored(model, shared / "data/idid")
    assert summary["defect_map50"] >= 0.8
    assert summary["classes"]["insulator"]["ap50"] >= 0.95
    assert summary["defective_flagged"] >= 0.9
    assert summary["stray_boxes"] <= 0.5


def test_healthy_lines(model, shared):
    assert scored(model, shared / "data/cplid/splits/unseen-defect.csv")["healthy_flagged"] <= 0.03


def test_nothing_on_bare_ground(model, shared):
    assert [len(model.detect(path)) for path in shared.glob("samples/drone/*.JPG")] == [0, 0]


def test_it_is_small_enough_to_ship(model):
    assert sum(path.stat().st_size for path in model.folder.iterdir()) <= 25_000_000
