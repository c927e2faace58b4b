"""How many of the model's mistakes are in the photos that `pick` chooses, against a random choice.

python benchmarks/picking.py DATA/dvdi/test DATA/idid/test
"""

import argparse
from pathlib import Path

import numpy as np

import linepatrol
from linepatrol.evaluation.run import judged, score

SHARE = 0.2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, nargs="+")
    model = linepatrol.load_model()
    for place in parser.parse_args().sets:
        dataset, mistakes = linepatrol.load_dataset(place), {}
        for sample in judged(dataset, dataset.samples, model.classes):
            total = score(model, [sample]).total
            missed = total.defects - total.defects_found + total.strings - total.strings_found
            mistakes[sample.path] = missed + total.false_alarms + total.false_strings
        count, counts = round(SHARE * len(mistakes)), list(mistakes.values())
        picked = sum(mistakes[result.photo] for result in linepatrol.pick(list(mistakes), count))
        rng = np.random.default_rng(0)
        draws = [rng.choice(counts, count, replace=False).sum() for _ in range(2000)]
        low, middle, high = np.percentile(draws, [2.5, 50, 97.5])
        print(
            f"{dataset.name}: {count} of {len(counts)} photos hold {picked} of {sum(counts)}"
            f" mistakes; at random {middle:.0f} ({low:.0f} to {high:.0f})"
        )


if __name__ == "__main__":
    main()
