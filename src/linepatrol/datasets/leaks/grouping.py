"""Putting photos in groups: by what they show, and by what the user knows of them."""

import logging
import tempfile
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath

import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from linepatrol.core.errors import InputError
from linepatrol.core.parallel import in_parallel
from linepatrol.core.progress import OnProgress, Progress, quiet, tracked
from linepatrol.core.table import read_records
from linepatrol.datasets.leaks.copies import Grey, copies, thumbnail
from linepatrol.datasets.leaks.objects import FeatureFile, Features, same_objects
from linepatrol.datasets.sample import Dataset, Sample
from linepatrol.photos.earth import in_space
from linepatrol.photos.photo import Photo

log = logging.getLogger(__name__)

MOST_MATCHED = 30_000
"""Larger sets are searched for copies only: matching objects takes 50 kB of disk a photo."""
SAME_PLACE = 50


def with_groups(
    dataset: Dataset, on_progress: OnProgress = quiet, keys: Sequence[Hashable] = ()
) -> Dataset:
    """The same set, with a `group` for every photo that shares a scene or an object with another.

    Photos that had a group, or that have one of `keys` in common, stay together too.
    """
    samples, warnings = dataset.samples, list(dataset.warnings)
    if not (matches := len(samples) <= MOST_MATCHED):
        warnings.append(f"With over {MOST_MATCHED:,} photos, pasted objects are not looked for.")

    origins, joined = [sample.origin for sample in samples], DisjointSet(range(len(samples)))
    for shared in (origins, [sample.group for sample in samples], keys):
        first: dict[Hashable, int] = {}
        for i, key in enumerate(shared):
            joined.merge(i, first.setdefault(key, i) if key else i)
    _join_alike(samples, joined, matches, on_progress)

    names: dict[Path, str] = {}
    for members in (sorted(subset) for subset in joined.subsets()):
        given = next(filter(None, (samples[i].group for i in members)), "")
        name = given or origins[members[0]][:16] * (len(members) > 1)
        names |= {samples[i].path: name for i in members}
    splits = {
        n: [replace(s, group=names[s.path]) for s in samples]
        for n, samples in dataset.splits.items()
    }
    return replace(dataset, splits=splits, warnings=warnings, is_grouped=True)


def _join_alike(
    samples: Sequence[Sample], joined: DisjointSet, matches: bool, on_progress: OnProgress
) -> None:
    """Copies of one picture; and with `matches`, photos of one object."""

    def describe(sample: Sample) -> tuple[Grey, Features]:
        photo, objects = Photo(sample.path), sample.truth.objects
        return thumbnail(photo), Features.of(photo, objects if matches else objects[:0])

    with tempfile.TemporaryFile() as scratch:
        thumbnails, features = [], FeatureFile(scratch)
        described = in_parallel(describe, samples)
        for small, own in tracked(described, "hashing", len(samples), on_progress):
            thumbnails.append(small)
            features.append(own)
        for pair in copies(thumbnails):
            joined.merge(*pair)
        for pair in same_objects(features, joined.connected):
            joined.merge(*pair)
            on_progress(Progress("grouping", pair[0], len(samples)))


def with_shared_groups(
    datasets: Sequence[Dataset], on_progress: OnProgress = quiet
) -> list[Dataset]:
    """As `with_groups`, for sets that are used together. Renders are not searched."""
    if not (real := [s for dataset in datasets for s in dataset.samples if not s.rendered]):
        return list(datasets)
    whole = with_groups(Dataset("", splits={"": real}), on_progress)
    grouped = iter(whole.samples)
    return [
        replace(
            dataset,
            splits={
                name: [s if s.rendered else next(grouped) for s in samples]
                for name, samples in dataset.splits.items()
            },
            warnings=dataset.warnings + whole.warnings,
            is_grouped=True,
        )
        for dataset in datasets
    ]


def keys_by(how: str, dataset: Dataset) -> list[Hashable]:
    """For each photo, what it shares with the rest of its group. `how` is folder, gps or a file."""
    if how.lower() == "folder":
        return [sample.path.parent for sample in dataset.samples]
    return _places(dataset.samples) if how.lower() == "gps" else _listed(Path(how), dataset)


def _places(samples: Sequence[Sample]) -> list[Hashable]:
    """Photos near each other share a place, and so do their neighbours in turn."""
    placed = {i: at for i, s in enumerate(samples) if (at := Photo(s.path).tags.position)}
    if not placed:
        raise InputError("No photo has a position, so they can't be grouped by gps.")
    pairs = KDTree(in_space(list(placed.values()))).query_pairs(SAME_PLACE, output_type="ndarray")
    graph = coo_array((np.ones(len(pairs)), pairs.T), (len(placed),) * 2)
    places = dict(zip(placed, (connected_components(graph)[1] + 1).tolist(), strict=True))
    return [places.get(i) for i in range(len(samples))]


def _listed(path: Path, dataset: Dataset) -> list[Hashable]:
    if not path.is_file():
        raise InputError(f"`group_by=` takes folder, gps or a CSV file; there is no file {path}.")
    groups: dict[tuple[str, ...], str | None] = {}
    for where, row in read_records(path, ("image", "group")):
        if not (parts := PureWindowsPath(row.get("image", "")).parts):
            raise InputError(f"{where} names no image.")
        if groups.setdefault(parts, row.get("group") or None) != (row.get("group") or None):
            raise InputError(f"{where}: {row['image']} is in two groups.")
    return _by_path(groups, dataset.samples, path)


def _by_path(
    groups: dict[tuple[str, ...], str | None],
    samples: Sequence[Sample],
    path: Path,
) -> list[Hashable]:
    """A row names a photo by the end of its path."""
    tails = [
        next((s.path.parts[i:] for i in range(len(s.path.parts)) if s.path.parts[i:] in groups), ())
        for s in samples
    ]
    counts = Counter(tails)
    if odd := next((tail for tail in groups if counts[tail] > 1), None):
        raise InputError(
            f"{path}: {'/'.join(odd)} names {counts[odd]} of the set's photos, not one."
        )
    if not any(tails):
        raise InputError(f"{path} names none of the set's photos.")
    if unused := ["/".join(tail) for tail in groups if not counts[tail]]:
        log.warning(
            f"{path}: {len(unused)} row(s) name no photo of the set: {', '.join(unused[:10])}."
        )
    return [groups.get(tail) for tail in tails]
