"""Defect mAP50 of each finished trial on the photos that its folds left out, against its base.

python benchmarks/default_model/compare.py DATA runs
"""

import argparse
import json
import tomllib
from collections.abc import Sequence
from pathlib import Path

from trials import CLASSES, FOLDS, HERE, RESULT_FILE, Sets, finished, load_sets

from linepatrol.boxes import Detections, Floats
from linepatrol.evaluation.scores import Scores
from linepatrol.studies.statistics import percentile, resampled, resamples


class Table:
    """Prints each row as it is added. Intervals are from a paired bootstrap of groups of photos."""

    def __init__(self, sets: Sets, folds: Sequence[str] = FOLDS) -> None:
        samples = [sample for fold in folds for sample in sets.scored(fold)]
        groups = [sample.group or sample.path.name for sample in samples]
        self.truths = [sample.truth for sample in samples]
        self.weights = resamples(list(map(groups.index, groups)))
        self.rows: dict[str, tuple[float, Floats]] = {}

    def add(self, name: str, found: list[Detections], base: str) -> None:
        scores = Scores(self.truths, found, CLASSES, dict.fromkeys(CLASSES.names, 1.0))
        figures, draws = scores.overall(), resampled(scores, "defect_map50", self.weights)
        mean = figures["defect_map50"]
        row = f"{name}: defect mAP50 {mean:.3f}, mAP50-95 {figures['map50_95']:.3f}"
        if base in self.rows:
            gain = percentile(mean - self.rows[base][0], draws - self.rows[base][1])
            row += f"; {gain.mean:+.3f} ({gain.low:+.3f} to {gain.high:+.3f}) on {base}"
        self.rows[name] = mean, draws
        print(row, flush=True)


def found_by(runs: Path, name: str, folds: Sequence[str]) -> list[Detections]:
    return [
        Detections.of([d[0] for d in some], [d[2] for d in some], [d[1] for d in some])
        for fold in folds
        for some in json.loads((runs / name / fold / RESULT_FILE).read_text())["found"]
    ]


def compare(sets: Sets, runs: Path) -> None:
    for name, trial in tomllib.loads((HERE / "trials.toml").read_text()).items():
        base = trial["base"]
        if folds := [f for f in finished(runs, name) if f in finished(runs, base)]:
            table = Table(sets, folds)
            print(f"On {len(table.truths)} photos:")
            for one in (base, name):
                table.add(one, found_by(runs, one, folds), base)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("runs", type=Path)
    options = parser.parse_args()
    compare(load_sets(options.data, options.runs), options.runs)
