"""Which photos train, which validate and which are scored."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from linepatrol.core.errors import InputError
from linepatrol.datasets.leaks.splitting import Groups, stratify
from linepatrol.datasets.sample import Dataset, Sample
from linepatrol.studies.schema import Study

VALIDATION_PARTS = 8
"""Where the set supplies no validation photos, one part in this many is taken for it."""


@dataclass(frozen=True)
class Fold:
    """`val` chooses weights and thresholds, so it is never the `scored` part of a fold."""

    train: list[Sample]
    val: list[Sample]
    scored: list[Sample]


def make_folds(study: Study, dataset: Dataset, groups: Groups) -> list[Fold]:
    """Only the splits in the study's pool are cut into folds. The others stay as supplied."""
    pool = [s for name in dict.fromkeys((*study.pool, "")) for s in dataset.splits.get(name, [])]
    val = [] if "val" in study.pool else dataset.splits.get("val", [])
    count = len({groups[sample.path] for sample in pool})
    if count < (needed := (study.folds or 1) + 2 * (not val)):
        raise InputError(
            f"{dataset.name} has {count} groups of photos to train on; this study needs {needed}."
        )
    cuts: list[tuple[list[Sample], list[Sample]]] = [(pool, [])]
    if study.folds:
        part = stratify(pool, groups, study.folds)
        cuts = [_apart(pool, part == i) for i in range(study.folds)]
    folds = []
    for rest, scored in cuts:
        taken = {groups[sample.path] for sample in scored}
        if apart := [sample for sample in val if groups[sample.path] not in taken]:
            folds.append(Fold(rest, apart, scored))
        else:
            part = stratify(rest, groups, VALIDATION_PARTS)
            folds.append(Fold(*_apart(rest, part == _best_covered(rest, part)), scored))
    return folds


def _best_covered(samples: Sequence[Sample], part: NDArray[np.intp]) -> int:
    """The part that shows the most classes while leaving every class to train on."""

    def classes(members: list[Sample]) -> int:
        return len({name for s in members for name in s.truth.objects.labels.tolist()})

    numbers: list[int] = np.unique(part).tolist()
    return max(numbers, key=lambda i: tuple(map(classes, _apart(samples, part == i))))


def _apart(
    samples: Sequence[Sample], taken: NDArray[np.bool_]
) -> tuple[list[Sample], list[Sample]]:
    return list(compress(samples, ~taken)), list(compress(samples, taken))
