"""What a model finds of each defect on each kind of insulator, without which it clears none."""

from collections import Counter

import numpy as np

from linepatrol.calibration.thresholds import FEWEST
from linepatrol.core.boxes import Detections, hosts, iou
from linepatrol.evaluation.scores import Scores
from linepatrol.evaluation.tallies import NEAR_DEFECT
from linepatrol.model.card import Evidence


def evidence(data: str, scores: Scores) -> list[Evidence]:
    """A defect counts as found under any class. Its kind is its labelled string's, or else that of
    the string that the model reports there.

    A pair needs `FEWEST` defects, of which the model finds at least half.
    """
    classes = scores.classes
    true, found = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for truth, detections in zip(scores.truths, scores.detections, strict=True):
        reported, defects = detections.above(scores.thresholds), truth.objects.only(classes.parts)
        overlaps = iou(defects.boxes, reported.only(classes.parts).boxes)
        labelled, said = (
            _kinds(defects, boxes.only(classes.parents)) for boxes in (truth.objects, reported)
        )
        for i, label in enumerate(defects.labels.tolist()):
            if kind := labelled[i] or said[i]:
                true[kind, label] += 1
                found[kind, label] += int((overlaps[i] >= NEAR_DEFECT).any())
    return [
        Evidence(kind=kind, defect=defect, data=data, defects=count, found=found[kind, defect])
        for (kind, defect), count in sorted(true.items())
        if count >= FEWEST and found[kind, defect] >= count / 2
    ]


def _kinds(defects: Detections, strings: Detections) -> list[str]:
    return list(np.append(strings.kind, "")[hosts(defects, strings)].tolist())
