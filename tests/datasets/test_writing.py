import shutil
from dataclasses import replace

import numpy as np
import pytest
from pycocotools.coco import COCO

from linepatrol.core.classes import assume_classes
from linepatrol.datasets.load import load_dataset
from linepatrol.datasets.sample import Dataset
from linepatrol.datasets.writing import plain_copy, write_dataset
from linepatrol.photos.photo import Photo
from linepatrol.training.preparing.data import combine


def labels(sample):
    boxes = [sample.truth.objects, sample.truth.ignored]
    listed = [[(np.round(box, 6).tolist(), name) for box, _, name in some] for some in boxes]
    return sample.size, listed, sample.truth.labelled, sample.no_other_defects


@pytest.mark.parametrize("name", ["idid", "cplid/splits/random.csv"])
def test_a_real_set_reads_back_as_it_was(name, shared, tmp_path):
    before = load_dataset(shared / "data" / name)
    before.splits = {split: samples[::9] for split, samples in before.splits.items()}
    write_dataset(before, tmp_path / "copy", "coco", plain_copy)
    after = load_dataset(tmp_path / "copy")

    def content(dataset):
        splits = dataset.splits.items()
        return {(n, Photo(s.path).digest): (labels(s), s.group) for n, some in splits for s in some}

    assert content(after) == content(before)
    assert after.licence == before.licence
    theirs = COCO(tmp_path / "copy/test/_annotations.coco.json")
    assert len(theirs.getImgIds()) == len(before.splits["test"])


def test_a_weather_set_keeps_the_boxes_and_keeps_copies_together(flight, cli, tmp_path):
    cli("data", "convert", flight, "-o", "wet", "--weather", "rain,fog,glare", "--level", 2)
    clean, wet = load_dataset(flight), load_dataset(tmp_path / "wet")
    assert [labels(s) for s in wet.samples] == [labels(s) for s in clean.samples for _ in range(3)]
    assert wet.samples[0].path.name == "DJI_0001_fog-2.jpg"
    fog, before = (Photo(one.samples[0].path).view().astype(int) for one in (wet, clean))
    assert Photo(wet.samples[0].path).origin == Photo(clean.samples[0].path).digest
    assert np.abs(fog - before).mean() > 5

    data = combine([Dataset("wet", splits=wet.splits)], (), assume_classes(wet.labels))
    assert len({s.group for s in wet.samples}) == 8
    assert not {s.group for s in data.train} & {s.group for s in data.val[0][1]}


def test_it_never_writes_into_the_set_or_among_other_files(flight, cli, tmp_path):
    shutil.copytree(flight, tmp_path / "set")
    assert "inside" in cli("data", "convert", "set", "-o", "set/copy", code=2).stderr
    assert "in use" in cli("data", "convert", flight, "-o", "set", code=2).stderr


@pytest.mark.parametrize("kind", ["yolo", "voc", "cvat"])
def test_other_formats_keep_boxes_splits_and_groups(kind, flight, tmp_path):
    samples = [replace(s, group=f"塔 {i // 2}") for i, s in enumerate(load_dataset(flight).samples)]
    before = Dataset(
        "drawn", splits={"train": samples[:4], "val": samples[4:6], "test": samples[6:]}
    )
    write_dataset(before, tmp_path / "copy", kind, plain_copy)
    after = load_dataset(tmp_path / "copy")
    assert not after.warnings
    for split, some in before.splits.items():
        assert [(labels(s), s.group) for s in after.splits[split]] == [
            (labels(s), s.group) for s in some
        ]
