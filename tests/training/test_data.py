import shutil
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from painted import CLASSES

from linepatrol.core.classes import assume_classes
from linepatrol.datasets.load import load_dataset
from linepatrol.datasets.sample import Dataset
from linepatrol.model.card import read_card
from linepatrol.model.loading import model_folder
from linepatrol.photos.photo import Photo
from linepatrol.recipes.load import load_recipe
from linepatrol.training.preparing.data import combine


@pytest.fixture
def samples(flight):
    """With their strings alone, so that any photo can validate."""
    return [
        sample.in_terms_of(assume_classes(["insulator"])) for sample in load_dataset(flight).samples
    ]


def test_test_photos_and_copies_of_them_never_train(samples, tmp_path, caplog):
    copy = replace(samples[7], path=shutil.copy(samples[7].path, tmp_path / "copy.jpg"))
    splits = {"train": [*samples[:6], copy], "val": samples[6:7], "test": samples[7:]}
    data = combine([Dataset("a", splits=splits)], (), CLASSES)
    assert [s.path for s in data.train] == [s.path for s in samples[:6]]
    assert "Leaving out 1" in caplog.text


def test_an_unsplit_set_holds_out_its_last_photos(samples):
    data = combine([Dataset("a", splits={"": samples})], (), CLASSES)
    assert [s.path for s in data.train + data.val[0][1]] == [s.path for s in samples]
    assert len(data.train) == 7


def test_shares_weigh_sets_not_photos(samples):
    first = Dataset("a", splits={"train": samples[:6], "val": samples[6:7]})
    data = combine([first, Dataset("b", splits={"": samples[7:]})], (3, 1), CLASSES)
    assert data.weights == pytest.approx([0.125] * 6 + [0.25])


def test_expansion_comes_after_splitting_and_gives_the_papers_count(shared):
    dataset = load_dataset(shared / "data/cplid/splits/random.csv")
    classes = assume_classes(dataset.labels)
    data = combine([dataset], (), classes, load_recipe("faster-yolo12n").augment)
    copies = np.rint(np.array(data.weights) * data.epoch)
    defective = np.array(["defect" in sample.truth.objects.labels for sample in data.train])
    assert (copies[~defective].sum(), copies[defective].sum()) == (1920, 1980)
    assert len(data.val[0][1]) == 85
    boxes = Counter(name for sample in dataset.samples for name in sample.truth.objects.labels)
    assert boxes == {"insulator": 1321, "defect": 248}


def test_photos_that_the_starting_model_trained_on_do_not_validate(samples):
    seen = {"trained_on": Photo(samples[7].path).digest[:12]}
    parent = read_card(model_folder("default")).model_copy(update=seen)
    dataset = Dataset("a", splits={"train": samples[:6], "val": samples[6:]})
    data = combine([dataset], (), CLASSES, earlier=[parent])
    assert [sample.path for sample in data.val[0][1]] == [samples[6].path]
