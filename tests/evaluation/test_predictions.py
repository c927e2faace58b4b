import json
from dataclasses import replace

import numpy as np
import pytest
from painted import CLASSES
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from linepatrol.core.errors import InputError
from linepatrol.datasets.load import load_dataset
from linepatrol.datasets.predictions import Predictions, read_predictions
from linepatrol.datasets.sample import Dataset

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
        (path := tmp_path / "a.json").write_text(json.dumps(results))
        names = {key.lstrip("_"): name for key, name in categories.items()}
        return list(
            read_predictions(Predictions(path), dataset, dataset.samples[:2], CLASSES, names)[0]
        )

    return first_photo


@pytest.mark.parametrize(
    "photo",
    [
        {"image_id": 1.0, "file_name": None},
        {"image_id": "DJI_0001"},
        {"image_id": "photos/DJI_0001.JPG"},
        {"image_id": 7, "file_name": "a\\DJI_0001.JPG"},
    ],
)
def test_a_photo_is_found_by_id_or_name(read, photo):
    assert read([RESULT | photo], _1="broken") == [((1, 2, 4, 6), 0.5, "broken")]


def test_a_class_is_found_by_name_and_one_that_the_set_lacks_is_not_scored(read, caplog):
    caplog.set_level("INFO", "linepatrol")
    results = [RESULT | {"category_id": name} for name in ("Broken", "nest")]
    assert [label for *_, label in read(results)] == ["broken"]
    assert "nest (not scored)" in caplog.messages[0]
    assert read([]) == []


def test_the_folder_tells_apart_photos_of_one_name(flight, tmp_path):
    (sample, *_), path = load_dataset(flight).samples, tmp_path / "a.json"
    splits = {
        name: [replace(sample, path=tmp_path / name / "007.jpg")] for name in ("train", "test")
    }
    dataset = Dataset("a", splits=splits)
    for keys, count in (
        ([{"file_name": f"{n}/007.jpg"} for n in splits], 1),
        ([{"image_id": 7}] * 2, 2),
    ):
        path.write_text(json.dumps([RESULT | key for key in keys]))
        (found,) = read_predictions(
            Predictions(path), dataset, splits["test"], CLASSES, {"1": "broken"}
        )
        assert len(found) == count


def test_corners_given_as_sizes_are_pointed_out(read, caplog):
    read([RESULT | {"bbox": [400, 300, 500, 400]}])
    assert "run past the photo's edge" in caplog.messages[-1]


@pytest.mark.parametrize(
    ("results", "ids", "message"),
    [
        ([RESULT | {"image_id": 99}], True, "no photo of this split has the id or name '99'"),
        ([RESULT | {"image_id": 5}], True, "only for photos of another split"),
        ([RESULT | {"category_id": 0}], True, "which class category 0 is"),
        ([RESULT | {"image_id": "DJI_0001"}], False, "`category=ID=NAME`"),
        ([RESULT | {"score": 87}], True, "0.score"),
        ([RESULT | {"bbox": [9, 9, -1, 5]}], True, "0.bbox.2"),
        ([RESULT | {"bbox": [0.1, 0.2, 0.5, 0.5]}], True, "in shares of the photo"),
        ({"annotations": []}, True, "not COCO results"),
    ],
)
def test_results_that_cannot_be_placed_are_refused(read, results, ids, message):
    with pytest.raises(InputError, match=message):
        read(results, ids)
