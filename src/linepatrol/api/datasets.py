"""Labelled data sets: loading, checking, splitting, converting and rendering them."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from linepatrol.api.arguments import (
    as_names,
    as_paths,
    check_label_format,
    check_seed,
    page_to_write,
    warn_of,
    weather_levels,
)
from linepatrol.core.errors import InputError, check_range
from linepatrol.core.progress import OnProgress, quiet
from linepatrol.datasets import checking, load
from linepatrol.datasets.checking import DataCheck
from linepatrol.datasets.formats.entries import split_named
from linepatrol.datasets.sample import Dataset, Sample
from linepatrol.datasets.writing import plain_copy, write_dataset
from linepatrol.evaluation.seen import Seen
from linepatrol.model.card import Card
from linepatrol.model.loading import Place
from linepatrol.survey.store.layout import survey_pictures

log = logging.getLogger(__name__)
Data = Dataset | Place
"""A loaded set, its folder, one split's folder, or a CSV split list."""


def load_dataset(data: Data, *, on_progress: OnProgress = quiet) -> Dataset:
    """The labelled photos in a folder, in any label format, or those that a CSV split list names.

    A label file that can't be understood is an error. A photo that can't be used is left out, and
    named in the set's `warnings`.

    Example:
        for sample in linepatrol.load_dataset("my-labels").splits["train"]:
            print(sample.path, sample.truth.objects.labels)
    """
    return (
        data
        if isinstance(data, Dataset)
        else load.load_dataset(Path(data), on_progress, survey_pictures)
    )


def load_to_score(data: Data, card: Card | None, on_progress: OnProgress) -> Dataset:
    """The set, searched for leaks if it has both photos that are trained on and others."""
    dataset = load_dataset(data, on_progress=on_progress)
    splits, seen = dataset.splits.keys(), Seen([card] if card else [])
    is_trained = {seen.of(sample).trained for sample in dataset.samples}
    can_leak = len(is_trained) > 1 or (splits & {"train", ""} and splits & {"val", "test"})
    beside = [] if dataset.is_grouped else _training_beside(dataset, on_progress)
    if (can_leak or beside) and not dataset.is_grouped:
        from linepatrol.datasets.leaks.grouping import with_shared_groups

        others = Dataset("", splits={"train": beside})
        dataset, others = with_shared_groups([dataset, others], on_progress)
        dataset.training_beside = others.samples
    warn_of(dataset.warnings)
    return dataset


def _training_beside(dataset: Dataset, on_progress: OnProgress) -> list[Sample]:
    """For a set's `val` or `test` folder, the photos of the `train` folder next to it."""
    folder, samples = dataset.folder.resolve(), []
    if split_named(folder.name) in ("val", "test"):
        for other in sorted(folder.parent.iterdir()):
            if other.is_dir() and split_named(other.name) == "train":
                try:
                    samples += load.load_dataset(other, on_progress, survey_pictures).samples
                except InputError as error:
                    log.warning(f"Leaks from {other} are not looked for: {error}")
    return samples


def check_dataset(
    data: Data, *, output: Place | None = None, on_progress: OnProgress = quiet
) -> DataCheck:
    """Count a set's boxes, and find its label faults and its leaks. `output` is an HTML page.

    Example:
        print(linepatrol.check_dataset("my-labels", output="check.html").leaked)
    """
    from linepatrol.datasets.leaks.grouping import with_groups

    page = page_to_write(output)
    dataset = with_groups(load_dataset(data, on_progress=on_progress), on_progress)
    checked = checking.check(dataset)
    if page:
        checking.write_check(page, dataset, checked)
    return checked


def split_dataset(
    data: Data,
    output: Place,
    *,
    val: float = 0.15,
    test: float = 0.15,
    group_by: Place | None = None,
    format: str = "coco",
    on_progress: OnProgress = quiet,
) -> Dataset:
    """Copy a set into new splits that keep the photos of each scene or object together.

    `group_by` also keeps these together: "folder", "gps", or the groups of a CSV file with the
    columns image and group.

    Example:
        dataset = linepatrol.split_dataset("my-labels", "my-split", group_by="gps")
    """
    from linepatrol.datasets.leaks.grouping import keys_by, with_groups
    from linepatrol.datasets.leaks.splitting import split

    if not (0 <= val < 1 and 0 <= test < 1 - val):
        raise InputError("`val=` and `test=` must be from 0 to 1, and leave some for training.")
    kind = check_label_format("format", format)
    dataset = _load_to_copy(data, Path(output), kind, on_progress)
    keys = keys_by(str(group_by), dataset) if group_by else []
    if loose := sum(not key for key in keys):
        log.warning(f"`group_by=` says nothing of {loose} photo{'s' * (loose > 1)}.")
    dataset = with_groups(dataset, on_progress, keys)
    splits = split(dataset.samples, {"train": 1 - val - test, "val": val, "test": test})
    if empty := [name for name, samples in splits.items() if not samples]:
        raise InputError(f"The photos form too few groups to leave any for {' and '.join(empty)}.")
    write_dataset(replace(dataset, splits=splits), Path(output), kind, plain_copy, on_progress)
    return load_dataset(output, on_progress=on_progress)


def convert_dataset(
    data: Data,
    output: Place,
    *,
    format: str = "coco",
    weather: str | Sequence[str] = (),
    level: float | Sequence[float] = (),
    seed: int = 0,
    on_progress: OnProgress = quiet,
) -> Dataset:
    """Copy a set with "coco", "yolo", "voc" or "cvat" labels, or make a copy in bad weather.

    Each photo gets a copy for every kind of `weather` and `level`; by default one at random.

    Example:
        linepatrol.convert_dataset("my-labels", "stormy", weather=["fog", "rain"])
    """
    from linepatrol.robustness.conditions import weather_kinds
    from linepatrol.robustness.weather_set import weather_copies

    kinds, levels = weather_kinds(as_names(weather)), weather_levels(level)
    if levels and not kinds:
        raise InputError("`level=` goes with `weather=`.")
    check_seed(seed)
    kind = check_label_format("format", format)
    copies = partial(weather_copies, kinds, levels, seed) if kinds else plain_copy
    dataset = _load_to_copy(data, Path(output), kind, on_progress)
    write_dataset(dataset, Path(output), kind, copies, on_progress)
    return load_dataset(output, on_progress=on_progress)


def render_dataset(
    backgrounds: Place | Iterable[Place],
    output: Place,
    *,
    photos: int = 1400,
    seed: int = 0,
    on_progress: OnProgress = quiet,
) -> Dataset:
    """Render strings on photos that show no insulator, as a set that is labelled disc by disc.

    Example:
        linepatrol.render_dataset("my-ground", "rendered", photos=200)
    """
    from linepatrol.datasets.synthetic.rendering import render_set

    check_range("photos", photos, 1, 100_000)
    check_seed(seed)
    render_set(as_paths(backgrounds), Path(output), photos, seed, on_progress, survey_pictures)
    return load_dataset(output, on_progress=on_progress)


def _load_to_copy(data: Data, output: Path, kind: str, on_progress: OnProgress) -> Dataset:
    dataset = load_dataset(data, on_progress=on_progress)
    if output.resolve().is_relative_to(dataset.folder.resolve()):
        raise InputError(f"{output} is inside the data set, so it would become part of it.")
    warn_of(dataset.warnings)
    if kind in ("yolo", "cvat") and any(len(sample.truth.ignored) for sample in dataset.samples):
        log.warning(f"{kind.upper()} has no ignore regions, so they are left out.")
    return dataset
