"""Train the default model, score it on the test splits, and put it in the package.

DATA holds `idid` and `cplid`. It takes over two hours; run it again to resume.

    python benchmarks/default_model.py DATA runs
"""

import argparse
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

from linepatrol.datasets.drawn.flight import draw_flight
from linepatrol.datasets.load import load_dataset
from linepatrol.evaluation.run import evaluate
from linepatrol.runtime.card import CARD_FILE, WEIGHTS_FILE, Card, Measured
from linepatrol.runtime.model import DEFAULT, load_model, model_folder

HERE = Path(__file__).parent


def train(folder: Path, shares: dict[Path, float], *options: object) -> None:
    if not (folder / CARD_FILE).exists():
        program = Path(sys.executable).with_name("linepatrol")
        command = [program, "train", *shares, "-o", folder, "--classes", HERE / "classes.toml"]
        command += [f"--share={share}" for share in shares.values()]
        subprocess.run([*command, *map(str, options)], check=True)


def publish(folder: Path, sets: list[Path]) -> None:
    """Copy the model into the package, with credits, limits and test scores on its card."""
    model = load_model(folder)
    notes = tomllib.loads((HERE / "default-card.toml").read_text(encoding="utf-8"))
    card = model.card.model_dump() | {"name": DEFAULT, "limits": notes["limits"]}
    for source in (source for stage in card["training"] for source in stage["data"]):
        source |= notes["data"][source["name"]]
    for dataset in map(load_dataset, sets):
        done = evaluate(model, dataset, "test")
        scores = done.scores.overall()
        card["measured"].append(
            Measured(data=dataset.name, split="test", photos=len(done.samples), scores=scores)
        )
    home = model_folder(DEFAULT)
    home.mkdir(exist_ok=True)
    for name in (WEIGHTS_FILE, model.card.graphs["detector"].file):
        shutil.copyfile(folder / name, home / name)
    Card.model_validate(card).write(home)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("runs", type=Path)
    options = parser.parse_args()
    idid, cplid = options.data / "idid", options.data / "cplid/splits/unseen-defect.csv"
    drawn, warm, final = (options.runs / name for name in ("drawn", "warm", "default"))
    if not drawn.exists():
        draw_flight(drawn, photos=60, seed=1)  # the demo's seed is 0
    first = ("--recipe", HERE / "warm-up.toml", "--minutes", 15, "--seed", 1)
    train(warm, {idid: 0.78, cplid: 0.22}, *first)
    second = ("--recipe", "patrol", "--from", warm, "--minutes", 110, "--seed", 2)
    train(final, {idid: 0.77, cplid: 0.20, drawn: 0.03}, *second)
    publish(final, [idid, cplid])


if __name__ == "__main__":
    main()
