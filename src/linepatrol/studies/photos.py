"""A study's photos: loaded, grouped, and cut into folds and a hold-out."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from linepatrol.core.errors import InputError
from linepatrol.datasets.formats.entries import split_named
from linepatrol.datasets.leaks.grouping import with_shared_groups
from linepatrol.datasets.leaks.splitting import find_groups
from linepatrol.datasets.load import load_dataset
from linepatrol.datasets.sample import Dataset, Sample
from linepatrol.studies.folds import Fold, make_folds
from linepatrol.studies.schema import Study
from linepatrol.survey.store.layout import survey_pictures


@dataclass(frozen=True)
class Photos:
    dataset: Dataset
    folds: list[Fold]
    holdout: list[Sample]
    holdout_name: str
    digests: dict[Path, str]
    groups: dict[Path, int]

    def digest(self, samples: Sequence[Sample]) -> str:
        """Of their content and labels, and so the same on every machine."""
        described = [
            (self.digests[s.path], list(s.truth.objects), list(s.truth.ignored)) for s in samples
        ]
        return hashlib.sha256(repr(described).encode()).hexdigest()

    def leaked(self, fold: Fold, scored: Sequence[Sample]) -> list[bool]:
        """Which of `scored` are in a group that the fold trains on, other than as a copy."""
        copies = {self.digests[sample.path] for sample in scored}
        seen = {self.groups[s.path] for s in fold.train if self.digests[s.path] not in copies}
        return [self.groups[sample.path] in seen for sample in scored]


def load_photos(study: Study, root: Path) -> Photos:
    """With neither folds nor a declared hold-out, the validation split is what is scored."""
    is_apart = study.holdout and not split_named(study.holdout)
    places = [study.data, *([study.holdout] if study.holdout and is_apart else [])]
    dataset, *others = with_shared_groups(
        [load_dataset(root / place, skip=survey_pictures) for place in places]
    )
    split = split_named(study.holdout or ("" if study.folds else "val"))
    name, holdout = split, dataset.splits.get(split, []) if split else []
    if split and not holdout:
        raise InputError(
            f"{dataset.name} has no {split} split to score on. Give the study folds, or a holdout"
            " that the set has."
        )
    if split in study.pool:
        raise InputError(f"The {split} split is trained on, so it can't be the holdout.")
    for other in others:
        name, holdout = other.name, other.samples
        dataset.warnings += other.warnings
    samples = [*dataset.samples, *holdout]
    digests = {sample.path: sample.origin for sample in samples}
    groups = find_groups(samples, digests)
    trains = any(row.recipe for row in study.rows)
    folds = make_folds(study, dataset, groups) if trains else []
    return Photos(dataset, folds, holdout, name, digests, groups)
