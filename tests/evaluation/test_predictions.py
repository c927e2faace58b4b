import json
from dataclasses import replace

import numpy as np
import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

import linepatrol
from linepatrol.datasets.load import load_dataset
from linepatrol.datasets.predictions import read_predictions
from linepatrol.datasets.sample import Dataset
from linepatrol.errors import InputError
from linepatrol.evaluation.calibration import calibrate
from linepatrol.photos.photo import Photo
from linepatrol.runtime.model import Model

RESULT = {"image_id": 1, "category_id": 1, "bbox": [1, 2, 3, 4], "score": 0.5}


def test_a_results_file_scores_as_in_pycocotools(cli, flight, tmp_path):
    truth, rng = COCO(next(flight.glob("*.json"))), np.random.default_rng(0)
    results = [
        {key: one[key] for key in ("image_id", "category_id")}
        | {"bbox": (one["bbox"] + rng.normal(0, 2, 4)).tolist(), "score": rng.random()}
        for one in list(truth.anns.values()) * 2
    ]
    (tmp_path / "results.json").write_text(json.dumps(results), encoding="utf-8-sig")
    done = cli("evaluate", flight, "--predictions", "results.json", "--json", "-o", "page.html")
    reference = COCOeval(truth, truth.loadRes(results), "bbox")
    for stage in (reference.evaluate, reference.accumulate, reference.summarize):
        stage()
    summary = json.loads(done.stdout)
    assert [summary["map50_95"], summary["map50"]] == pytest.approx(reference.stats[:2], abs=1e-4)
    assert 0.2 < summary["map50_95"] < 0.9
    assert "training photos are unknown" in done.stderr


@pytest.fixture
def read(flight, tmp_path):
    def first_photo(results, ids=True, **categories):
        dataset = load_dataset(flight)
        dataset.coco_ids *= ids
        (tmp_path / "a.json").write_text(json.dumps(results))
        names = {key.lstrip("_"): name for key, name in categories.items()}
        return list(read_predictions(tmp_path / "a.json", dataset, dataset.samples[:2], names)[0])

    return first_photo


def test_names_serve_a_set_that_has_no_ids(read):
    expected = [((1, 2, 4, 6), 0.5, "broken")]
    assert read([RESULT | {"image_id": "DJI_0001", "category_id": "Broken"}], False) == expected
    assert read([RESULT | {"image_id": 7, "file_name": "a\\DJI_0001.JPG"}], _1="broken") == expected
    assert read([]) == []


@pytest.mark.parametrize(
    ("results", "ids", "message"),
    [
        ([RESULT | {"image_id": 99}], True, "result 0: no photo of this split has the id"),
        ([RESULT | {"image_id": 5}], True, "only for photos of another split"),
        ([RESULT | {"category_id": 0}], True, "category 0 is not one of"),
        ([RESULT | {"image_id": "DJI_0001"}], False, "--category ID=NAME"),
        ([RESULT | {"score": 87}], True, "0.score"),
        ({"annotations": []}, True, "not COCO results"),
    ],
)
def test_results_that_cannot_be_placed_are_refused(read, results, ids, message):
    with pytest.raises(InputError, match=message):
        read(results, ids)


def test_calibration_keeps_off_test_and_training_photos(flight):
    samples, default = load_dataset(flight).samples, linepatrol.load_model()
    seen = " ".join(Photo(sample.path).digest[:12] for sample in samples[:6])
    model = Model(default.folder, default.card.model_copy(update={"trained_on": seen}))
    dataset = Dataset("a", splits={"test": samples})
    with pytest.raises(InputError, match="no validation split"):
        calibrate(model, dataset, None, print)
    with pytest.raises(InputError, match="trained on all"):
        calibrate(model, replace(dataset, splits={"val": samples[:6]}), None, print)
    assert calibrate(model, dataset, "test", print).measured[0].photos == 2
