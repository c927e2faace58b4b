"""The photos that a person has fully checked, as a data set that is split by tower."""

import hashlib
from collections import defaultdict
from itertools import cycle

import numpy as np

from linepatrol.core.boxes import Detections, hosts
from linepatrol.core.errors import InputError, PhotoError
from linepatrol.datasets.sample import Dataset, Sample, Truth
from linepatrol.photos.photo import Photo, unchanged
from linepatrol.survey.record.coverage import UNFIT
from linepatrol.survey.record.survey import Inspected, Survey, defect_labels
from linepatrol.survey.store.contents import strings_in

TURNS = ("train", "val", "test", "train", "train")
NOTE = """\
A person checked every defect box in these photos, and searched them for missed defects.
The boxes of whole strings are model-labelled.
The photos of one tower are all in one split.
"""


def checked_photos(survey: Survey) -> Dataset:
    """Its warnings name the checked photos that are no longer there."""
    chosen = [
        checked for checked in survey.outcomes if checked.fully_checked and checked.flaw != UNFIT
    ]
    if not chosen:
        raise InputError(
            "No photo is fully checked. In review, decide on a photo's findings, draw what was"
            " missed, and mark it as checked."
        )
    defects: dict[int, list[Detections]] = defaultdict(list)
    for finding in survey.findings:
        for seen in finding.sightings:
            defects[seen.photo_id].append(Detections.of([seen.box], [finding.label]))
    parents = {s["part_of"] for model in survey.models for s in model["classes"].values()} - {None}
    drawn = {label for checked in chosen for boxes in defects[checked.id] for _, _, label in boxes}
    labelled = frozenset({*defect_labels(survey.models), *drawn, *parents})
    titles = {tower.id: tower.title for tower in survey.towers if tower.id}
    dataset, groups = Dataset(survey.name), defaultdict(list)
    strings = strings_in(survey.folder, [checked.id for checked in chosen])
    for checked in chosen:
        sure, faint = strings[checked.id]
        try:
            photo = unchanged(checked.path, checked.digest)
        except PhotoError as error:
            dataset.warnings.append(f"{error}; left out.")
            continue
        true = Detections.join(defects[checked.id])
        truth = Truth(
            Detections.join([sure, true]), _unsure(photo, true, sure, faint, parents), labelled
        )
        group = titles.get(checked.tower_id or 0) or _visit(checked)
        groups[group].append(Sample(checked.path, photo.size, truth, group=group))
    if not groups:
        raise InputError(f"None of the checked photos is still there: {dataset.warnings[0]}")

    def order(group: str) -> tuple[bool, bytes]:
        """Towers with defects are dealt out first, so that each split gets some."""
        is_sound = all(sample.truth.objects.among(parents).all() for sample in groups[group])
        return is_sound, hashlib.sha256(group.encode()).digest()

    for group, split in zip(sorted(groups, key=order), cycle(TURNS)):
        dataset.splits.setdefault(split, []).extend(groups[group])
    return dataset


def _visit(checked: Inspected) -> str:
    return f"visit {checked.visit}" if checked.visit else f"photo {checked.id}"


def _unsure(
    photo: Photo, defects: Detections, sure: Detections, faint: Detections, parents: set[str]
) -> Detections:
    """Where a string may be unlabelled: a defect off every string means that one was missed."""
    if -1 not in hosts(defects, sure):
        return faint
    return Detections.of(np.tile([0, 0, *photo.size], (len(parents), 1)), sorted(parents))
