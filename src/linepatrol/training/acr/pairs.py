"""What ACR's refiner learns from: crops around imperfect boxes, and the moves that mend them."""

from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple

import numpy as np

from linepatrol.core.boxes import Floats, Pixels, areas, clip, iou, sides
from linepatrol.core.parallel import in_parallel
from linepatrol.datasets.sample import Sample
from linepatrol.inference import refining
from linepatrol.inference.network import Detector
from linepatrol.photos.photo import Photo
from linepatrol.recipes.schema import AcrRecipe

SAME = 0.5
MAX_BYTES = 1_500_000_000


class Pair(NamedTuple):
    """Corners and offsets are in shares of the crop."""

    crop: Pixels
    corners: Floats
    offsets: Floats


def make_pairs(
    detector: Detector, samples: Sequence[Sample], recipe: AcrRecipe, jitters: int, seed: int
) -> list[Pair]:
    """Of each detection that matches a true box, and of `jitters` shifted copies of each true box.

    Photos are taken in a random order until the crops fill `MAX_BYTES`.
    """

    def of_photo(i: int) -> list[Pair]:
        photo, true = Photo(samples[i].path), samples[i].truth.objects
        detections = detector(photo)
        detections = detections[detections.scores > recipe.refining.above]
        overlap = iou(detections.boxes, true.boxes) * (detections.labels[:, None] == true.labels)
        matched = [
            (box, true.boxes[row.argmax()])
            for box, row in zip(detections.boxes, overlap, strict=True)
            if row.max(initial=0) >= SAME
        ]
        wanted = true.boxes.repeat(jitters, axis=0)
        noise = np.random.default_rng([seed, i]).normal(0, recipe.refiner.jitter, wanted.shape)
        shifted = clip(wanted + noise * np.tile(sides(wanted), 2), photo.size)
        every = [*matched, *zip(shifted, wanted, strict=True)]
        return [_pair(photo, *two, recipe.refining.crop) for two in every if areas(two[0]) > 0]

    pairs: list[Pair] = []
    order = np.random.default_rng(seed).permutation(len(samples)).tolist()
    with closing(in_parallel(of_photo, order)) as results:
        for of_one_photo in results:
            pairs += of_one_photo
            if len(pairs) * 3 * recipe.refining.crop**2 > MAX_BYTES:
                break
    return pairs


def _pair(photo: Photo, box: Floats, true: Floats, side: int) -> Pair:
    place = refining.region(box, refining.context_scale(box, photo.size))
    corners, limit = refining.relative(box, place), refining.MAX_OFFSET
    offsets = np.clip(refining.relative(true, place) - corners, -limit, limit)
    return Pair(refining.crop(photo, place, side), corners, offsets)


def mirrored(pair: Pair, across: bool, down: bool) -> Pair:
    """The box is centred in its crop, so its corners stay as they are."""
    crop, corners, offsets = pair
    if across:
        crop, offsets = crop[:, ::-1], offsets[[2, 1, 0, 3]] * [-1, 1, -1, 1]
    if down:
        crop, offsets = crop[::-1], offsets[[0, 3, 2, 1]] * [1, -1, 1, -1]
    return Pair(crop, corners, offsets)
