"""AP50 of models on the `val` photos that none of them has learnt, and on any other sets.

python benchmarks/default_model/compare.py SETS MODEL [MODEL ...] [--also SET ...]
"""

import argparse
from pathlib import Path

from thresholds import left_out

from linepatrol.datasets.load import load_dataset
from linepatrol.evaluation.run import judged, score
from linepatrol.model.loading import load_model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path)
    parser.add_argument("models", nargs="+")
    parser.add_argument("--also", type=Path, nargs="*", default=[])
    options = parser.parse_args()
    for place in options.models:
        model = load_model(place)
        sets = {name: left_out(model, options.sets, name) for name in ("distribution", "nests")}
        cplid = load_dataset(options.sets / "cplid")
        sets["cplid"] = judged(cplid, cplid.splits["val"], model.classes)
        for dataset in map(load_dataset, options.also):
            sets[dataset.name] = judged(dataset, dataset.samples, model.classes)
        for name, samples in sets.items():
            scores = score(model, samples)
            each = scores.figures(scores.once)
            boxed = [x for x in model.classes.names if scores.matches[x].truths.sum()]
            said = ", ".join(f"{label} {each[label]['ap50']:.3f}" for label in boxed)
            print(f"{place}, {name}: {said}", flush=True)


if __name__ == "__main__":
    main()
