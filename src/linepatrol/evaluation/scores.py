"""Every figure of an evaluation, with bootstrap intervals over photos."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from linepatrol.core.boxes import Detections, Floats
from linepatrol.core.classes import Classes
from linepatrol.datasets.sample import Truth
from linepatrol.evaluation.matching import SIZES, f_score, match_class
from linepatrol.evaluation.reliability import calibration_error
from linepatrol.evaluation.tallies import Tally, tally

RESAMPLES = 1000


class Scores:
    """A detector's `detections` in some photos, against their `truths`.

    A figure with nothing to measure, such as the AP of a class with no true box, is None and is
    left out of means.
    """

    def __init__(
        self,
        truths: Sequence[Truth],
        detections: Sequence[Detections],
        classes: Classes,
        thresholds: Mapping[str, float],
    ) -> None:
        self.truths, self.detections, self.classes, self.thresholds = (
            truths,
            detections,
            classes,
            thresholds,
        )
        self.matches = {name: match_class(truths, detections, name) for name in classes.names}
        self.once = np.ones(len(truths))
        self._tallies = np.array(
            [tally(*pair, classes, thresholds) for pair in zip(truths, detections, strict=True)]
        )
        self.total = Tally(*self._tallies.sum(axis=0).tolist())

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
        return {
            "photos": count,
            "defective_photos": self.total.defective,
            "healthy_photos": self.total.healthy,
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
        total = Tally(*weights @ self._tallies)
        overall = {
            "map50": mean(figures["ap50"] for figures in each.values()),
            "map75": mean(figures["ap75"] for figures in each.values()),
            "map50_95": mean(figures["ap50_95"] for figures in each.values()),
            "defect_map50": mean(each[name]["ap50"] for name in self.classes.defects),
            "defective_flagged": _share(total.caught, total.defective),
            "healthy_flagged": _share(total.alarmed, total.healthy),
            "stray_boxes": _share(total.strays, total.judged),
            "strings_found": _share(total.strings_found, total.strings),
            "defects_found": _share(total.defects_found, total.defects),
            "false_alarms": _share(total.false_alarms, total.judged),
            "strings_counted": _share(total.counted, total.countable),
            "counted_within_one": _share(total.counted_within_one, total.counted),
        }
        return {None: overall, **each}  # type: ignore[dict-item]

    def _map_of(self, size: tuple[float, float]) -> float:
        matches = (match_class(self.truths, self.detections, name, size) for name in self.matches)
        return mean(matched.precision_by_recall(self.once).mean() for matched in matches)


def mean(values: Iterable[float]) -> float:
    """Of those that could be measured."""
    known = [value for value in values if not np.isnan(value)]
    return float(np.mean(known)) if known else np.nan


def _share(part: float, whole: float) -> float:
    return part / whole if whole else np.nan


def _plain(value: float) -> float | None:
    return None if np.isnan(value) else round(float(value), 5)


def _interval(draws: list[float]) -> list[float | None] | None:
    known = [value for value in draws if not np.isnan(value)]
    return [_plain(end) for end in np.percentile(known, [2.5, 97.5])] if known else None
