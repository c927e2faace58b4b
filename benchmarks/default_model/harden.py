"""Train a copy of the default model under attack, on the sets that make.sh makes.

It keeps the default's chances and thresholds. Only CPLID and bare ground are left to validate on,
and CPLID boxes a double string as one, so they would set the strings' threshold far too high.

    python benchmarks/default_model/harden.py SETS RUN
"""

import argparse
from pathlib import Path

import linepatrol

SHARES = {
    "rendered": 10,
    "idid": 50,
    "cplid": 5,
    "ground": 7,
    "dvdi": 20,
    "distribution": 4,
    "nests": 4,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path)
    parser.add_argument("run", type=Path)
    parser.add_argument("--minutes", type=float, default=70)
    options = parser.parse_args()
    hardened = linepatrol.train(
        [options.sets / name for name in SHARES],
        options.run,
        start_from="default",
        teacher="default",
        recipe="patrol-strips-hardened",
        classes=Path(__file__).with_name("classes.toml"),
        share=list(SHARES.values()),
        minutes=options.minutes,
        seed=6,
    ).model
    default = linepatrol.model_card("default")
    fits = {"classes": default.classes, "curves": default.curves, "catches": [], "measured": []}
    hardened.card.model_copy(update=fits).write(options.run)


if __name__ == "__main__":
    main()
