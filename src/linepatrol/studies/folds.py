"""Which photos train, which validate and which are scored."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from linepatrol.datasets.sample import Dataset, Sample
from linepatrol.errors import InputError
from linepatrol.studies.schema import Study

VALIDATION_PARTS = 8
"""Where the set supplies no validation photos, one part in this many is taken for it."""
RUNS_A_PART = 5
Groups = Mapping[Path, int]


@dataclass(frozen=True)
class Fold:
    """`val` chooses weights and thresholds, so it is never the `scored` part of a fold."""

    train: list[Sample]
    val: list[Sample]
    scored: list[Sample]


def find_groups(samples: Sequence[Sample], digests: Mapping[Path, str]) -> dict[Path, int]:
    """A number shared by exact copies, and by the photos that a split list puts in one group."""
    first: dict[tuple[str, str], int] = {}
    links = [
        (i, first.setdefault(key, i))
        for i, sample in enumerate(samples)
        for key in (("content", digests[sample.path]), ("group", sample.group))
        if key[1]
    ]
    graph = coo_array((np.ones(len(links)), np.array(links).T), (len(samples),) * 2)
    numbers = connected_components(graph, directed=False)[1].tolist()
    return {sample.path: number for sample, number in zip(samples, numbers, strict=True)}


def stratify(samples: Sequence[Sample], groups: Groups, parts: int) -> NDArray[np.intp]:
    """Each photo's part. A group stays whole, and each mix of classes is spread evenly."""
    mixes = ["\n".join(sorted(set(s.truth.objects.labels.tolist()))) for s in samples]
    stratum = np.unique(mixes, return_inverse=True)[1]
    group = np.unique(_bundles(samples, groups, parts), return_inverse=True)[1]
    counts = np.zeros((group.max() + 1, stratum.max() + 1))
    np.add.at(counts, (group, stratum), 1)
    shares = counts / counts.sum(axis=0)
    filled, chosen = np.zeros((parts, counts.shape[1])), np.zeros(len(counts), np.intp)
    shuffled = np.random.default_rng(0).permutation(len(counts))
    for i in shuffled[np.argsort(-shares[shuffled].max(axis=1), kind="stable")]:
        # The part that has least of this group's kinds of photo; of equals, the smallest.
        chosen[i] = np.lexsort((filled.sum(axis=1), filled @ (shares[i] / counts.sum(axis=0))))[0]
        filled[chosen[i]] += counts[i]
    return chosen[group]


def _bundles(samples: Sequence[Sample], groups: Groups, parts: int) -> list[int]:
    """Each photo's group, with the ungrouped ones joined in runs by name.

    Neighbours in a flight often show one string, so parts drawn at random would leak. A run goes
    on to the next gap in the photos' numbers, unless that would double its length.
    """
    sizes = Counter(groups[sample.path] for sample in samples)
    length = len(sizes) // (RUNS_A_PART * parts)
    bundle: dict[Path, int] = {}
    run: list[Path] = []
    for path in sorted((s.path for s in samples if sizes[groups[s.path]] == 1), key=_numbered):
        if run:
            (*name, number), (*last_name, last) = _numbered(path), _numbered(run[-1])
            follows = name == last_name and number - last <= 1
            if path.parent != run[-1].parent or len(run) >= length * (1 + follows):
                run = []
        run.append(path)
        bundle[path] = groups[run[0]]
    return [bundle.get(sample.path, groups[sample.path]) for sample in samples]


def _numbered(path: Path) -> tuple[Path, str, int]:
    """Its folder, the start of its name, and the last number in that."""
    found = re.fullmatch(r"(.*?)(\d{1,30})\D*", path.stem)
    return (path.parent, found[1], int(found[2])) if found else (path.parent, path.stem, 0)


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

    def classes(some: list[Sample]) -> int:
        return len({name for s in some for name in s.truth.objects.labels.tolist()})

    numbers: list[int] = np.unique(part).tolist()
    return max(numbers, key=lambda i: tuple(map(classes, _apart(samples, part == i))))


def _apart(
    samples: Sequence[Sample], taken: NDArray[np.bool_]
) -> tuple[list[Sample], list[Sample]]:
    return list(compress(samples, ~taken)), list(compress(samples, taken))
