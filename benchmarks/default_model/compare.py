"""Score models on the `val` photos that they have not learnt, by figures that need no threshold.

python benchmarks/default_model/compare.py SETS MODEL [MODEL ...]
"""

import argparse
from pathlib import Path

from thresholds import LABELS, val_photos

from linepatrol.evaluation.run import score
from linepatrol.evaluation.seen import Seen
from linepatrol.model.loading import load_model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path)
    parser.add_argument("models", nargs="+")
    options = parser.parse_args()
    for place in options.models:
        model, said = load_model(place), []
        for name in ("idid", "dvdi", *LABELS):
            samples = val_photos(model, options.sets, name)
            if Seen([model.card]).clean(samples) == samples:
                scores = score(model, samples)
                each = scores.figures(scores.once)
                known = [x for x in model.classes.names if scores.matches[x].truths.sum()]
                said += [f"{name} {label} {each[label]['ap50']:.3f}" for label in known]
        print(f"{place}, AP50: {'; '.join(said)}", flush=True)


if __name__ == "__main__":
    main()
