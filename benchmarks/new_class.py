"""Add `faulty` to the default model from 30 photos of distribution, and score old and new classes.

Neighbouring numbers show one structure, so the parts are ranges with gaps between them. Settings
were chosen on `val`; `test` only reports.

    python benchmarks/new_class.py DATA RUN --minutes 2
"""

import argparse
import logging
import time
from dataclasses import replace
from pathlib import Path

import linepatrol

PARTS = {
    "train": {"F": range(1, 25), "G": range(1, 11)},
    "val": {"F": range(28, 59), "G": range(13, 40)},
    "test": {"F": range(67, 121), "G": range(112, 121)},
}


def part(dataset: linepatrol.Dataset, name: str) -> linepatrol.Dataset:
    def is_in(sample: linepatrol.Sample) -> bool:
        _, series, number = sample.path.stem.split("_")
        return int(number) in PARTS[name][series]

    return replace(dataset, splits={"": list(filter(is_in, dataset.samples))})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("run", type=Path)
    for budget in ("--minutes", "--epochs"):
        parser.add_argument(budget, type=float)
    parser.add_argument("--recipe")
    parser.add_argument("--split", default="test", choices=["val", "test"])
    options = parser.parse_args()
    logging.basicConfig(level="WARNING", format="%(message)s")
    logging.getLogger("linepatrol").setLevel("INFO")
    whole, started = linepatrol.load_dataset(options.data / "distribution"), time.monotonic()
    settings = {name: getattr(options, name) for name in ("minutes", "epochs", "recipe")}
    model = linepatrol.train(
        part(whole, "train"), options.run, start_from="default", **settings
    ).model
    print(f"{model.card.training[-1].steps} steps; {time.monotonic() - started:.0f} s in all")
    scores = linepatrol.evaluate(part(whole, options.split), model)
    faulty = scores.classes["faulty"]
    print(f"faulty on {scores.photos} photos: AP50 {faulty.ap50} {faulty.intervals['ap50']}")
    print(f"precision {faulty.precision}, recall {faulty.recall} at {faulty.threshold}")
    for name in ("idid", "dvdi") if options.split == "test" else ():
        before, after = (linepatrol.evaluate(options.data / name, m) for m in ("default", model))
        for label, figures in before.classes.items():
            print(f"{name}, {label}: AP50 {figures.ap50}, then {after.classes[label].ap50}")
        print(f"{name}, false alarms a photo: {before.false_alarms}, then {after.false_alarms}")


if __name__ == "__main__":
    main()
