"""Every figure of an evaluation, with bootstrap intervals over photos."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from linepatrol.boxes import Detections, Floats, inside, iou
from linepatrol.datasets.sample import Truth
from linepatrol.evaluation.matching import SIZES, f_score, match_class
from linepatrol.evaluation.reliability import calibration_error
from linepatrol.recipes.classes import Classes

ON_DEFECT = 0.3
"""The IoU at which a box of any defect class leads an inspector to a true defect."""
RESAMPLES = 1000


class Scores:
    """What a detector `found` in some photos, against their `truths`.

    A figure with nothing to measure, such as the AP of a class with no true box, is None and is
    left out of means.
    """

    def __init__(
        self,
        truths: Sequence[Truth],
        found: Sequence[Detections],
        classes: Classes,
        thresholds: Mapping[str, float],
    ) -> None:
        self.truths, self.found, self.classes, self.thresholds = truths, found, classes, thresholds
        self.matches = {name: match_class(truths, found, name) for name in classes.names}
        self.once = np.ones(len(truths))
        self._tallies = np.array([self._tally(*pair) for pair in zip(truths, found, strict=True)])

    def summary(self, resamples: int = RESAMPLES) -> dict[str, Any]:
        """The object that `evaluate --json` prints. Intervals are 95% percentile intervals."""
        rng, count = np.random.default_rng(0), len(self.truths)
        draws = [
            self.figures(rng.multinomial(count, self.once / count).astype(float))
            for _ in range(resamples if count > 1 else 0)  # one photo has no spread to show
        ]
        groups: dict[str | None, dict[str, Any]] = {}
        for group, figures in self.figures(self.once).items():
            groups[group] = {key: _plain(value) for key, value in figures.items()}
            groups[group]["intervals"] = {
                key: _interval([draw[group][key] for draw in draws]) for key in figures
            }
        for name, matches in self.matches.items():
            groups[name] |= {"boxes": int(matches.truths.sum()), "threshold": self.thresholds[name]}
        defective, _, healthy, *_ = self._tallies.sum(axis=0).tolist()
        return {
            "photos": count,
            "defective_photos": defective,
            "healthy_photos": healthy,
            **groups.pop(None),
            "map50_95_by_size": {name: _plain(self._map_of(size)) for name, size in SIZES.items()},
            "classes": groups,
        }

    def overall(self) -> dict[str, float | None]:
        """The figures that are not per class, without intervals."""
        return {key: _plain(value) for key, value in self.figures(self.once)[None].items()}

    def figures(self, weights: Floats) -> dict[str | None, dict[str, float]]:
        """By class, and under None for all classes."""
        each = {}
        for name, matches in self.matches.items():
            ap = matches.precision_by_recall(weights).mean(axis=1)
            precision, recall = matches.at(np.array([self.thresholds[name]]), weights)
            each[name] = {
                "ap50": ap[0],
                "ap75": ap[5],
                "ap50_95": ap.mean(),
                "precision": precision[0],
                "recall": recall[0],
                "f1": f_score(precision, recall)[0],
                "calibration_error": calibration_error(matches, weights),
            }
        defective, caught, healthy, alarmed, judged, strays = weights @ self._tallies
        overall = {
            "map50": mean(one["ap50"] for one in each.values()),
            "map75": mean(one["ap75"] for one in each.values()),
            "map50_95": mean(one["ap50_95"] for one in each.values()),
            "defect_map50": mean(each[name]["ap50"] for name in self.classes.defects),
            "defective_flagged": caught / defective if defective else np.nan,
            "healthy_flagged": alarmed / healthy if healthy else np.nan,
            "stray_boxes": strays / judged if judged else np.nan,
        }
        return {None: overall, **each}  # type: ignore[dict-item]

    def _tally(self, truth: Truth, found: Detections) -> list[int]:
        """Is the photo defective, caught, healthy, falsely flagged, judged; and its stray boxes."""
        defects = set(self.classes.defects) & truth.labelled
        true, ignored = truth.objects.only(defects).boxes, truth.ignored.only(defects).boxes
        boxes = found.only(defects).above(self.thresholds).boxes
        on_defect = (iou(boxes, true) >= ON_DEFECT).any(axis=1)
        excused = (inside(boxes, ignored) >= 0.5).any(axis=1)
        healthy = bool(defects) and not len(true) and not len(ignored)
        facts = (len(true), on_defect.any(), healthy, healthy and len(boxes), defects)
        return [*(int(bool(fact)) for fact in facts), int((~on_defect & ~excused).sum())]

    def _map_of(self, size: tuple[float, float]) -> float:
        matches = (match_class(self.truths, self.found, name, size) for name in self.matches)
        return mean(one.precision_by_recall(self.once).mean() for one in matches)


def mean(values: Iterable[float]) -> float:
    """Of those that could be measured."""
    known = [value for value in values if not np.isnan(value)]
    return float(np.mean(known)) if known else np.nan


def _plain(value: float) -> float | None:
    return None if np.isnan(value) else round(float(value), 5)


def _interval(draws: list[float]) -> list[float | None] | None:
    known = [value for value in draws if not np.isnan(value)]
    return [_plain(end) for end in np.percentile(known, [2.5, 97.5])] if known else None
