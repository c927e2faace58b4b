"""Copy the real training photos into the sets that the default model and its twins learn from.

No test photo is copied. `val` holds what a model leaves out, to be calibrated on.

    python benchmarks/default_model/sets.py DATA SETS
"""

import argparse
from dataclasses import replace
from pathlib import Path

from linepatrol.datasets.load import load_dataset
from linepatrol.datasets.writing import plain_copy, write_dataset

HELD_VIDEOS = ("18", "26", "48", "59", "62")
RUN = 4
"""dvdi's neighbouring numbers show one tower, so its folds take turns by runs of this gap."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("sets", type=Path)
    options = parser.parse_args()
    places = ("idid", "dvdi/train", "ground/train", "cplid/splits/unseen-defect.csv")
    idid, dvdi, ground, cplid = (load_dataset(options.data / place) for place in places)
    held = [s for s in ground.samples if s.path.name.split("_")[0] in HELD_VIDEOS]
    folds, fold, last = ([], []), 0, 0
    for sample in dvdi.samples:
        fold ^= (number := int(sample.path.stem)) - last > RUN
        folds[fold].append(sample)
        last = number
    sets = {
        "idid": (idid, idid.splits["train"] + idid.splits["val"], []),
        "twin/idid": (idid, idid.splits["train"], idid.splits["val"]),
        "dvdi": (dvdi, dvdi.samples, []),
        "fold-1/dvdi": (dvdi, *folds),
        "fold-2/dvdi": (dvdi, *folds[::-1]),
        "ground": (ground, [s for s in ground.samples if s not in held], held),
        "cplid": (cplid, cplid.splits["train"], cplid.splits["val"][::2]),
    }
    for name, (source, train, val) in sets.items():
        splits = {"train": train} | ({"val": val} if val else {})
        chosen = replace(source, splits=splits)
        write_dataset(chosen, options.sets / name, "coco", plain_copy)
        print(f"{name}: {len(train)} to train on, {len(val)} left out")


if __name__ == "__main__":
    main()
