"""Time a training step with and without adversarial batches, in turn, on the same views.

python benchmarks/hardening_cost.py DATA/idid [RECIPE ...]
"""

import statistics
import sys
import time
from pathlib import Path

import numpy as np

from linepatrol.core.classes import assume_classes
from linepatrol.datasets.load import load_dataset
from linepatrol.nets.build import build_net
from linepatrol.nets.hardware import choose_hardware
from linepatrol.recipes.load import load_recipe
from linepatrol.training.trainer import Trainer
from linepatrol.training.views.batches import batches
from linepatrol.training.views.sampler import ViewSampler

STEPS = 12


def main() -> None:
    dataset, hardware = load_dataset(Path(sys.argv[1])), choose_hardware()
    classes = assume_classes(dataset.labels)
    samples = [sample.in_terms_of(classes) for sample in dataset.splits["train"]]
    print(hardware)
    for name in sys.argv[2:] or ["patrol-hardened"]:
        recipes = [load_recipe(name, {"adversarial": {"share": 0}}), load_recipe(name)]
        trainers = [Trainer(build_net(r, len(classes.names)), r, hardware) for r in recipes]
        evenly = np.full(len(samples), 1 / len(samples))
        source = batches(ViewSampler(samples, evenly, classes, recipes[0], 0), 0, hardware)
        ratios = []
        for step in range(STEPS):
            batch, seconds = next(source), []
            for trainer in trainers:
                started = time.perf_counter()
                trainer.step(*batch, step, 0.5)
                seconds.append(time.perf_counter() - started)
            ratios.append(seconds[1] / seconds[0])
        print(f"{name}: a step takes {statistics.median(ratios[2:]):.1f} times as long")


if __name__ == "__main__":
    main()
