from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from linepatrol.core.boxes import Detections
from linepatrol.core.errors import InputError
from linepatrol.datasets.leaks.splitting import find_groups
from linepatrol.datasets.sample import Dataset, Sample, Truth
from linepatrol.studies.folds import make_folds
from linepatrol.studies.photos import load_photos
from linepatrol.studies.schema import Study


def study(**settings):
    return Study(
        **{"title": "", "data": "", "rows": [{"name": "a", "recipe": "patrol"}]} | settings
    )


def sample(i, label="a", group=""):
    return Sample(
        Path(f"{i}.jpg"), (9, 9), Truth(Detections.of([[0, 0, 5, 5]], [label])), group=group
    )


def test_copies_and_named_groups_chain_together():
    samples = [sample(i, group=group) for i, group in enumerate(["x", "x", "", "", ""])]
    digests = {s.path: digest for s, digest in zip(samples, "pqqrs", strict=True)}
    assert list(find_groups(samples, digests).values()) == [0, 0, 0, 1, 2]


@given(
    st.lists(st.tuples(st.sampled_from("ab"), st.integers(1, 5)), min_size=8, max_size=19),
    st.integers(2, 5),
)
def test_folds_score_each_photo_once_and_part_no_group(kinds, count):
    listed = [(label, group) for group, (label, size) in enumerate(kinds) for _ in range(size)]
    samples = [sample(i, label) for i, (label, _) in enumerate(listed)]
    groups = {s.path: group for s, (_, group) in zip(samples, listed, strict=True)}
    folds = make_folds(study(folds=count), Dataset("a", splits={"": samples}), groups)
    assert sorted(s.path for fold in folds for s in fold.scored) == sorted(groups)
    for fold in folds:
        parts = [{groups[s.path] for s in part} for part in (fold.train, fold.val, fold.scored)]
        assert all(parts)
        assert sum(map(len, parts)) == len(set.union(*parts)) == len(kinds)
    for label in "ab":
        sizes = [sum(label in s.truth.objects.labels for s in fold.scored) for fold in folds]
        assert max(sizes) - min(sizes) <= 5


def test_supplied_splits_are_kept():
    splits = {name: [sample(f"{name}{i}") for i in range(4)] for name in ("train", "val", "test")}
    dataset = Dataset("a", splits=splits)
    groups = {s.path: i for i, s in enumerate(dataset.samples)}
    (only,) = make_folds(study(), dataset, groups)
    assert (only.train, only.val, only.scored) == (splits["train"], splits["val"], [])
    for fold in make_folds(study(folds=2), dataset, groups):
        assert fold.val == splits["val"]
        assert {s.path for s in fold.train + fold.scored} == {s.path for s in splits["train"]}
    with pytest.raises(InputError, match="4 groups of photos to train on; this study needs 5"):
        make_folds(study(folds=5), dataset, groups)


def test_neighbours_in_a_flight_mostly_share_a_fold(shared):
    photos = load_photos(study(data="data/idid", folds=5, pool=["train", "val"]), shared)
    part = {
        int(s.path.stem): i
        for i, f in enumerate(photos.folds)
        for s in f.scored
        if s.path.stem.isdigit()
    }
    pairs = [part[number] == part[number + 1] for number in part if number + 1 in part]
    assert len(pairs) > 40
    assert np.mean(pairs) > 0.95
    assert [len(fold.scored) for fold in photos.folds] == pytest.approx([281 / 5] * 5, abs=12)


def test_a_folds_scored_groups_leave_the_supplied_validation_split():
    splits = {"train": [sample(i) for i in range(2)], "val": [sample(i) for i in (2, 3)]}
    dataset = Dataset("a", splits=splits)
    groups = {s.path: i % 2 for i, s in enumerate(dataset.samples)}
    for fold in make_folds(study(folds=2), dataset, groups):
        assert [groups[s.path] for s in fold.val] == [1 - groups[fold.scored[0].path]]


def test_cplids_pasted_strings_stay_in_one_fold_and_the_random_splits_leak_is_seen(
    shared, monkeypatch
):
    # By the list's own groups. test_leaks.py finds them from the pixels, which takes longer.
    monkeypatch.setattr("linepatrol.studies.photos.with_shared_groups", lambda sets: sets)
    data = "data/cplid/splits/random.csv"
    photos = load_photos(study(data=data, folds=5, pool=["train", "val", "test"]), shared)
    assert len(set(photos.groups.values())) == 600 - 3 + 8
    for fold in photos.folds:
        assert not any(photos.leaked(fold, fold.scored + fold.val))
        assert np.sum([not s.group for s in fold.scored]) == pytest.approx(120, abs=25)
        assert len({s.group for s in fold.scored} - {""}) in (1, 2)
        assert len({s.group for s in fold.val} - {""}) == 1
    photos = load_photos(study(data=data, holdout="test"), shared)
    assert sum(photos.leaked(photos.folds[0], photos.holdout)) == 25
