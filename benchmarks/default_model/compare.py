"""Defect mAP50 of each finished trial on the photos that its folds left out, against its base.

python benchmarks/default_model/compare.py DATA runs
"""

import argparse
import json
import tomllib
from pathlib import Path

from trials import CLASSES, FOLDS, HERE, RESULT_FILE, Sets, load_sets, trial_of

from linepatrol.boxes import Detections
from linepatrol.evaluation.scores import Scores
from linepatrol.studies.statistics import percentile, resampled, resamples


def scores_of(sets: Sets, runs: Path, name: str) -> Scores | None:
    if not all((path := [runs / name / f / RESULT_FILE for f in FOLDS]) and map(Path.exists, path)):
        return None
    found = [
        Detections.of([d[0] for d in some], [d[2] for d in some], [d[1] for d in some])
        for one in path
        for some in json.loads(one.read_text())["found"]
    ]
    truths = [sample.truth for fold in FOLDS for sample in sets.scored(fold)]
    return Scores(truths, found, CLASSES, dict.fromkeys(CLASSES.names, 1.0))


def compare(sets: Sets, runs: Path) -> None:
    samples = [sample for fold in FOLDS for sample in sets.scored(fold)]
    weights = resamples([hash(sample.group or sample.path) for sample in samples])
    means, draws = {}, {}
    for name in tomllib.loads((HERE / "trials.toml").read_text()):
        if scores := scores_of(sets, runs, name):
            figures, trial = scores.figures(scores.once), trial_of(name)
            means[name] = figures[None]["defect_map50"]
            draws[name] = resampled(scores, "defect_map50", weights)
            each = ", ".join(f"{figures[one]['ap50']:.3f}" for one in CLASSES.names)
            row = f"| {name} | {trial['views']:,} | {means[name]:.3f} | {each} |"
            if (base := trial["base"]) in means:
                gain = percentile(means[name] - means[base], draws[name] - draws[base])
                row += f" {gain.mean:+.3f} ({gain.low:+.3f} to {gain.high:+.3f}) on {base} |"
            print(row)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("runs", type=Path)
    options = parser.parse_args()
    compare(load_sets(options.data, options.runs), options.runs)
