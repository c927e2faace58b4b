"""Dealing photos into parts, a group at a time."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from linepatrol.datasets.sample import Sample

RUNS_A_PART = 5
Groups = Mapping[Path, int]


def split(samples: Sequence[Sample], shares: Mapping[str, float]) -> dict[str, list[Sample]]:
    """Into the named parts, about by their `shares`. With few groups, a part can stay empty."""
    wanted = {name: share for name, share in shares.items() if share > 0}
    groups = find_groups(samples, {sample.path: "" for sample in samples})
    parts = stratify(samples, groups, len(wanted), list(wanted.values())).tolist()
    return {
        name: [s for s, part in zip(samples, parts, strict=True) if part == i]
        for i, name in enumerate(wanted)
    }


def find_groups(samples: Sequence[Sample], digests: Mapping[Path, str]) -> dict[Path, int]:
    """A number shared by exact copies, and by the photos that a split list puts in one group."""
    first: dict[tuple[str, str], int] = {}
    links = [
        (i, first.setdefault(key, i))
        for i, sample in enumerate(samples)
        for key in (("content", digests[sample.path]), ("group", sample.group))
        if key[1]
    ]
    links += [(i, i) for i in range(len(samples))]
    graph = coo_array((np.ones(len(links)), np.array(links).T), (len(samples),) * 2)
    numbers = connected_components(graph, directed=False)[1].tolist()
    return {sample.path: number for sample, number in zip(samples, numbers, strict=True)}


def stratify(
    samples: Sequence[Sample], groups: Groups, parts: int, sizes: Sequence[float] = ()
) -> NDArray[np.intp]:
    """Each photo's part, of equal or of these relative `sizes`.

    A group stays whole, and each mix of classes is spread evenly.
    """
    room = np.array(sizes or [1] * parts)
    mixes = ["\n".join(sorted(set(s.truth.objects.labels.tolist()))) for s in samples]
    stratum = np.unique(mixes, return_inverse=True)[1]
    group = np.unique(
        _bundles(samples, groups, round(room.sum() / room.min())), return_inverse=True
    )[1]
    counts = np.zeros((group.max() + 1, stratum.max() + 1))
    np.add.at(counts, (group, stratum), 1)
    shares = counts / counts.sum(axis=0)
    filled, chosen = np.zeros((parts, counts.shape[1])), np.zeros(len(counts), np.intp)
    shuffled = np.random.default_rng(0).permutation(len(counts))
    for i in shuffled[np.argsort(-shares[shuffled].max(axis=1), kind="stable")]:
        # The part that has least of this group's kinds of photo; of equals, the smallest.
        alike = filled @ (shares[i] / counts.sum(axis=0))
        chosen[i] = np.lexsort((filled.sum(axis=1) / room, alike / room))[0]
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
    match = re.fullmatch(r"(.*?)(\d{1,30})\D*", path.stem)
    return (path.parent, match[1], int(match[2])) if match else (path.parent, path.stem, 0)
