"""What people have decided in a survey's photos, as a data set that is split by tower."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import cycle

import numpy as np

from linepatrol.core.boxes import Detections, hosts
from linepatrol.core.classes import Classes, ClassSpec, joined_classes
from linepatrol.core.errors import InputError, PhotoError
from linepatrol.core.progress import OnProgress, quiet, tracked
from linepatrol.datasets.sample import Dataset, Sample, Truth
from linepatrol.photos.photo import Photo, unchanged
from linepatrol.survey.record.coverage import UNFIT
from linepatrol.survey.record.findings import Finding
from linepatrol.survey.record.statements import CONFIRMED, REJECTED
from linepatrol.survey.record.survey import Inspected, Survey
from linepatrol.survey.store.conclusions import read_findings
from linepatrol.survey.store.contents import strings_in
from linepatrol.survey.store.observations import read_photos
from linepatrol.survey.store.opening import reading

TURNS = ("train", "val", "test", "train", "train")
NOTE = """\
A person checked every defect box in these photos, and searched them for missed defects.
The boxes of whole strings are model-labelled.
The photos of one tower are all in one split.
"""


def checked_photos(survey: Survey) -> Dataset:
    """Those that are fully checked, since no label format can say that a photo is known in part."""
    chosen = [photo for photo in _fit(survey) if photo.fully_checked]
    if not chosen:
        raise InputError(
            "No photo is fully checked. In review, decide on a photo's findings, draw what was"
            " missed, and mark it as checked."
        )
    review, towers = _Review(survey), _towers(survey)
    groups = {photo.id: towers[photo.id] or f"photo {photo.id}" for photo in chosen}
    return review.dataset(chosen, groups, review.deal(chosen, groups), quiet)


def reviewed_photos(survey: Survey, on_progress: OnProgress = quiet) -> Dataset:
    """Every photo with a decision in it. One that is not fully checked is known only there.

    A test tower has its other photos too, or a new model's alarms in those would go uncounted.
    Photos with no tower only train: nothing says which of them show the same strings.
    """
    review, groups, fit = _Review(survey), _towers(survey), _fit(survey)
    decided = {*review.true, *review.absent, *(photo.id for photo in fit if photo.fully_checked)}
    if not (chosen := [photo for photo in fit if photo.id in decided]):
        raise InputError(
            f"Nothing in {survey.name} has been reviewed. Confirm or reject its findings, and draw"
            " what was missed."
        )
    splits = review.deal([photo for photo in chosen if groups[photo.id]], groups) | {"": "train"}
    chosen = [p for p in fit if p.id in decided or splits.get(groups[p.id]) == "test"]
    dataset = review.dataset(chosen, groups, splits, on_progress)
    # Strings are the old model's own boxes, so they must not set the new one's thresholds.
    for i, sample in enumerate(val := dataset.splits.get("val", [])):
        defects = sample.truth.labelled.intersection(review.classes.defects)
        val[i] = replace(sample, truth=replace(sample.truth, labelled=defects))
    return dataset


class _Review:
    """By photo id, the boxes that are `true`, and those that are `absent`: rejected or renamed."""

    def __init__(self, survey: Survey) -> None:
        self.survey = survey
        self.true: dict[int, list[Detections]] = defaultdict(list)
        self.absent: dict[int, list[Detections]] = defaultdict(list)
        confirmed = [finding for finding in survey.findings if finding.status == CONFIRMED]
        self.classes = _classes(survey, confirmed)
        with reading(survey.folder) as db:
            rejected = [finding for finding in read_findings(db) if finding.status == REJECTED]
            shown = read_photos(db, {seen.photo_id for f in confirmed for seen in f.sightings})
        first_called = {spot.key: spot.label for photo in shown for spot in photo.spots}
        for finding in (*confirmed, *rejected):
            said = self.true if finding.status == CONFIRMED else self.absent
            for seen in finding.sightings:
                said[seen.photo_id].append(Detections.of([seen.box], [finding.label]))
                if (label := first_called.get(seen.key, finding.label)) != finding.label:
                    self.absent[seen.photo_id].append(Detections.of([seen.box], [label]))

    def deal(self, photos: Sequence[Inspected], groups: dict[int, str]) -> dict[str, str]:
        """Each group's split. Those with defects are dealt first, so that each split gets some."""
        defective = {groups[photo.id] for photo in photos if photo.id in self.true}

        def order(group: str) -> tuple[bool, bytes]:
            return group not in defective, hashlib.sha256(group.encode()).digest()

        return dict(zip(sorted({groups[photo.id] for photo in photos}, key=order), cycle(TURNS)))

    def dataset(
        self,
        photos: Sequence[Inspected],
        groups: dict[int, str],
        splits: dict[str, str],
        on_progress: OnProgress,
    ) -> Dataset:
        """Its warnings name the photos that are no longer there."""
        dataset, classes = Dataset(self.survey.name, classes=self.classes), self.classes
        strings = strings_in(self.survey.folder, [photo.id for photo in photos])
        for one in tracked(photos, "loading", len(photos), on_progress):
            try:
                photo = unchanged(one.path, one.digest)
            except PhotoError as error:
                dataset.warnings.append(f"{error}; left out.")
                continue
            sure, faint = map(_as_labelled, strings[one.id])
            true = Detections.join(self.true.get(one.id, ()))
            truth = Truth(
                Detections.join([sure, true]),
                _unsure(photo, true.only(classes.parts), sure, faint, classes.parents),
                frozenset([*classes.parents, *classes.defects * one.fully_checked]),
                Detections.join(self.absent.get(one.id, ())),
            )
            group = groups[one.id]
            sample = Sample(one.path, photo.size, truth, group=group, known_origin=photo.origin)
            dataset.splits.setdefault(splits[group], []).append(sample)
        if not dataset.splits:
            raise InputError(f"None of the checked photos is still there: {dataset.warnings[0]}")
        return dataset


def _fit(survey: Survey) -> list[Inspected]:
    return [photo for photo in survey.outcomes if photo.flaw != UNFIT]


def _towers(survey: Survey) -> dict[int, str]:
    """By photo id: its structure, which two circuits may share; or else its visit, or nothing."""
    titles = {tower.id: min([tower.title, *tower.shared_with]) for tower in survey.towers}
    return {
        photo.id: (photo.tower_id and titles.get(photo.tower_id))
        or (f"visit {photo.visit}" if photo.visit else "")
        for photo in survey.outcomes
    }


def _classes(survey: Survey, confirmed: Sequence[Finding]) -> Classes:
    """The models' classes. Any other label is part of a string if most of it counts as discs."""
    specs = [
        (name, ClassSpec(role=spec["role"], part_of=spec["part_of"]))
        for model in survey.models
        for name, spec in model["classes"].items()
    ]
    string = next((spec.part_of for _, spec in specs if spec.part_of), None)
    for label in sorted({finding.label for finding in confirmed}):
        on_discs = [bool(finding.damaged_discs) for finding in confirmed if finding.label == label]
        is_part = 2 * sum(on_discs) > len(on_discs)
        specs.append((label, ClassSpec(role="defect", part_of=string if is_part else None)))
    return joined_classes(specs)


def _as_labelled(strings: Detections) -> Detections:
    """A pin insulator has no line to follow, so training knows it by its box alone."""
    pairs = zip(strings.axes, strings.kind.tolist(), strict=True)
    return strings.with_axes([None if kind == "pin" else axis for axis, kind in pairs])


def _unsure(
    photo: Photo, parts: Detections, sure: Detections, faint: Detections, parents: Collection[str]
) -> Detections:
    """Where a string may be unlabelled: a part off every string means that one was missed."""
    if -1 not in hosts(parts, sure):
        return faint
    return Detections.of(np.tile([0, 0, *photo.size], (len(parents), 1)), sorted(parents))
