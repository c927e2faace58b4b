"""What a crew would count in one photo: strings and defects found, false alarms, discs counted."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from linepatrol.core.boxes import Detections, inside, iou
from linepatrol.core.classes import Classes
from linepatrol.datasets.sample import Truth
from linepatrol.evaluation.matching import match_boxes

ON_DEFECT = 0.3
"""The IoU at which a box of any defect class leads an inspector to a true defect."""
NEAR_DEFECT = 0.1
"""The IoU at which it is on the right disc. Sets box a missing shell very differently."""


class Tally(NamedTuple):
    """The first five are 0 or 1, for the photo."""

    defective: int
    caught: int
    healthy: int
    alarmed: int
    judged: int
    strays: int
    defects: int
    defects_found: int
    false_alarms: int
    strings: int
    strings_found: int
    false_strings: int
    countable: int
    counted: int
    counted_within_one: int


def tally(
    truth: Truth, detections: Detections, classes: Classes, thresholds: Mapping[str, float]
) -> Tally:
    reported = detections.above(thresholds).ranked()
    defects = set(classes.defects) & truth.labelled
    true, ignored = truth.objects.only(defects).boxes, truth.ignored.only(defects).boxes
    boxes = reported.only(defects).boxes
    overlap, excused = iou(boxes, true), (inside(boxes, ignored) >= 0.5).any(axis=1)
    on_defect, near = (overlap >= ON_DEFECT).any(axis=1), overlap >= NEAR_DEFECT
    in_doubt = excused | (iou(boxes, ignored) >= NEAR_DEFECT).any(axis=1)
    healthy = bool(defects) and not len(true) and not len(ignored)
    facts = (len(true), on_defect.any(), healthy, healthy and len(boxes), defects)
    counts = [
        *map(bool, facts),
        (~on_defect & ~excused).sum(),
        len(true),
        near.any(axis=0).sum(),
        (~near.any(axis=1) & ~in_doubt).sum(),
        *_strings(truth, reported, set(classes.parents) & truth.labelled),
    ]
    return Tally(*map(int, counts))


def _strings(truth: Truth, reported: Detections, names: set[str]) -> list[int]:
    """A string is found at IoU 0.5, and one box finds only one."""
    true, said = truth.objects.only(names), reported.only(names)
    taken, excused = (
        by_iou[0]
        for by_iou in match_boxes(
            said.boxes, true.boxes, np.ones(len(true), bool), truth.ignored.only(names).boxes
        )
    )
    counts = np.zeros(len(true), int)
    counts[taken[taken >= 0]] = said.discs[taken >= 0]
    counted = (true.discs > 0) & (counts > 0)
    close = counted & (np.abs(counts - true.discs) <= 1)
    masks = (taken >= 0, (taken < 0) & ~excused, true.discs > 0, counted, close)
    return [len(true), *(int(mask.sum()) for mask in masks)]
