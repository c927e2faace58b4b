"""Every verb that scores or fits knows of leaks, from Python as from the command."""

from dataclasses import replace

import pytest
from PIL import Image, ImageOps

import linepatrol
from linepatrol.calibration import quantizing
from linepatrol.datasets.sample import Dataset, Truth
from linepatrol.datasets.writing import plain_copy, write_dataset
from linepatrol.model.card import digests
from linepatrol.photos.photo import Photo


@pytest.fixture(scope="module")
def leaky(flight, tmp_path_factory):
    """Validation holds three mirrored training photos, and two others."""
    samples, mirrors = linepatrol.load_dataset(flight).samples, []
    for sample in samples[:3]:
        path = tmp_path_factory.mktemp("mirror") / "a.jpg"
        ImageOps.mirror(Image.open(sample.path)).save(path, quality=92)
        objects = sample.truth.objects
        boxes = objects.boxes[:, [2, 1, 0, 3]] * [-1, 1, -1, 1] + [640, 0, 640, 0]
        truth = Truth(objects.with_boxes(boxes), labelled=sample.truth.labelled)
        mirrors.append(replace(sample, path=path, truth=truth, known_origin=""))
    return Dataset("leaky", splits={"train": samples[:4], "val": mirrors + samples[4:6]})


@pytest.fixture
def small_model(small_model):
    """It trained on this flight, which is to be new to it here."""
    card = small_model.card.model_copy(update={"trained_on": ""})
    return linepatrol.Model(small_model.folder, card)


def test_evaluate_and_stress_count_them(leaky, small_model, caplog):
    scores = linepatrol.evaluate(leaky, small_model)
    assert (scores.leaked, scores.unseen.photos) == (3, 2)
    assert "3 of these photos show" in caplog.text
    assert linepatrol.stress(leaky, small_model, weather="jpeg", level=1).leaked == 3


def test_one_splits_folder_is_checked_against_the_training_folder_beside_it(
    leaky, small_model, tmp_path
):
    write_dataset(leaky, tmp_path / "set", "yolo", plain_copy)
    scores = linepatrol.evaluate(tmp_path / "set/val", small_model, split="all")
    assert (scores.photos, scores.leaked) == (5, 3)


def test_calibration_promises_nothing_on_them(leaky, tmp_path):
    card = linepatrol.calibrate(leaky, output=tmp_path / "tuned").card
    assert (card.measured[-1].photos, len(card.catches)) == (2, 2)
    only = replace(leaky, splits=leaky.splits | {"val": leaky.splits["val"][:3]})
    with pytest.raises(linepatrol.InputError, match="or they are leaked"):
        linepatrol.calibrate(only, output=tmp_path / "none")
    assert not (tmp_path / "none").exists()


def test_a_mirror_of_what_the_model_trained_on_leaks_in_a_set_with_no_split(leaky, small_model):
    trained_on = digests("", [Photo(leaky.samples[0].path).digest])
    card = small_model.card.model_copy(update={"trained_on": trained_on})
    unsplit = Dataset("all", splits={"": leaky.samples})
    scores = linepatrol.evaluate(unsplit, linepatrol.Model(small_model.folder, card))
    assert (scores.trained_on, scores.leaked, scores.unseen.photos) == (1, 1, 7)


def test_quantizing_is_checked_without_them(leaky, small_model, tmp_path, monkeypatch):
    monkeypatch.setattr(quantizing, "MOST_LOST", 1)
    done = linepatrol.quantize(leaky, tmp_path / "small", small_model)
    assert done.card.measured[-1].photos == 2
    assert done.before == linepatrol.evaluate(leaky, small_model).unseen.map50
