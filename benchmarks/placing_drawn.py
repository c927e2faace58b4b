"""Place and name the strings of simulated towers, whose truth is exact.

python benchmarks/placing_drawn.py --trials 30
"""

import argparse
import sys
from collections import Counter
from pathlib import Path

import numpy as np

from linepatrol.survey.geometry.names import name_strings
from linepatrol.survey.geometry.placing import place

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import structures  # type: ignore[import-not-found]

FLIGHTS = {
    "circling": ({}, {}),
    "two shots a string, 90 mm": ({"film": 90}, {}),
    "one shot a string, 90 mm": ({"film": 90, "each": 1}, {}),
    "two shots, 28 mm": ({"film": 28}, {}),
    "two shots, 600 mm": ({"film": 600}, {}),
    "the same, with a laser": ({"film": 600}, {"has_laser": True}),
    "compass 25 degrees off": ({"film": 90}, {"compass": 25}),
    "take-offs 8 m apart": ({"film": 90}, {"hill": 8}),
    "take-offs 25 m apart, no altitude": ({"film": 90}, {"hill": 25, "has_altitude": False}),
    "focal length tagged twice too long": ({"film": 90}, {"focal": 2}),
    "focal length tagged 10 times too long": ({"film": 90}, {"focal": 10}),
}
"""How each is flown, and what is wrong with its tags."""
WORDS = "left", "right", "top", "middle", "bottom", "tower 10", "tower 12", "inner", "outer"


def trial(seed: int, kind: str, flown: dict[str, int], faults: dict[str, int]) -> Counter[str]:
    rng = np.random.default_rng(seed)
    strings = structures.tower(rng, kind)
    views = structures.shot_by_shot(rng, strings, **flown) if flown else structures.circling(rng)
    shots, truths = structures.tagged(rng, views, strings, **faults)
    structure = place(shots, rng.normal(0, 1.5, 2))
    counted = [string for string in structure.strings if string.counted]
    own = [Counter(truths[s.shot][s.index] for s in string.sightings) for string in counted]
    true = [strings[votes.most_common(1)[0][0]] for votes in own]
    tally = Counter(towers=1, strings=len({n for truth in truths for n in truth}))
    tally["counted"], tally["twice"] = len(set(true)), len(true) - len(set(true))
    tally["overcounted"] = int(len(counted) >= len(strings) and tally["twice"] > 0)
    tally["sightings"] = sum(votes.total() for votes in own)
    tally["astray"] = sum(votes.total() - max(votes.values()) for votes in own)
    if counted:
        named = name_strings(structure, structures.SPANS)
        pairs = (pair for pair in zip(named, structure.strings, strict=True) if pair[1].counted)
        for ((name, outward), placed), string in zip(pairs, true, strict=True):
            tally["named"] += name == string.name
            tally["misnamed"] += any(w in name and w not in string.name for w in WORDS)
            tally["backwards"] += outward * placed.half @ string.way < 0
    return tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=30, help="of each flight and kind of tower")
    parser.add_argument("--seed", type=int, default=1000)
    options = parser.parse_args()
    print("| Flight | Tower | Counted | Twice | Towers overcounted | Named rightly |", end="")
    print(" Named wrongly | Wrong tower end | Sightings on the wrong string |")
    for name, (flown, faults) in FLIGHTS.items():
        for kind in ("suspension", "tension", "double"):
            seeds = range(options.seed, options.seed + options.trials)
            n = sum((trial(seed, kind, flown, faults) for seed in seeds), Counter[str]())
            print(
                f"| {name} | {kind} | {n['counted'] / n['strings']:.0%} | {n['twice']} |"
                f" {n['overcounted']} | {n['named'] / max(n['counted'], 1):.0%} |"
                f" {n['misnamed']} | {n['backwards']} |"
                f" {n['astray'] / max(n['sightings'], 1):.1%} |"
            )


if __name__ == "__main__":
    main()
