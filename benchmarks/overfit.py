"""Show that each recipe can learn: train it on eight real photos, and score it on the same eight.

Networks and losses are the recipes' own. Views are small and unaugmented, and the optimiser is
AdamW on small batches, so that a processor can do it; `iddet` gets 100 boxes, not 500. Run it
again to resume.

    python benchmarks/overfit.py DATA/idid/train runs/overfit [RECIPE ...]
"""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

from PIL import Image

from linepatrol import evaluate
from linepatrol.core.boxes import sides
from linepatrol.core.classes import assume_classes
from linepatrol.core.settings import merged
from linepatrol.datasets.load import load_dataset
from linepatrol.datasets.sample import Dataset, Sample
from linepatrol.model.card import CARD_FILE
from linepatrol.model.loading import load_model
from linepatrol.photos.photo import Photo
from linepatrol.recipes.load import load_any_recipe, load_recipe, recipe_names
from linepatrol.recipes.schema import AcrRecipe, Augment, Recipe
from linepatrol.training.job import Job
from linepatrol.training.train import train

TARGET = 0.9
SHAPE = (320, 192)
SMALLEST = 10
"""Photos with a box of fewer pixels than this, at that shape, are passed over."""
VIEWS = {"rppva": 2400, "iddet": 2800, "iddet-small": 4000, "faster-rcnn": 400}
RATES = {"iddet": 2e-4, "faster-rcnn": 3e-4, "iddet-small": 1e-3, "patrol": 1e-3}


def eight_photos(data: Path, folder: Path) -> Dataset:
    """Spread over the set's 16:9 photos. They validate too, as lossless copies under new hashes."""
    wide = [s for s in load_dataset(data).samples if s.size[0] * 9 == s.size[1] * 16]
    clear = [
        s for s in wide if sides(s.truth.objects.boxes).min() * SHAPE[0] >= SMALLEST * s.size[0]
    ]
    chosen = clear[:: len(clear) // 8][:8]
    folder.mkdir(parents=True, exist_ok=True)

    def copy(sample: Sample) -> Sample:
        Image.fromarray(Photo(sample.path).view()).save(path := folder / f"{sample.path.stem}.png")
        return replace(sample, path=path)

    return Dataset("eight photos", splits={"train": chosen, "val": list(map(copy, chosen))})


def quick(name: str) -> Recipe | AcrRecipe:
    if isinstance(recipe := load_any_recipe(name), AcrRecipe):
        return recipe
    changes = {
        "net": {"side_prior": 0.4, "drop_path": 0},
        "views": {"rotation": 0, "colour": 0, "far": 0, "upright": True},
        "augment": Augment(flip=0).model_dump(),
        "optimiser": {"method": "adamw", "momentum": 0.9, "batch": 4, "accumulate": 1},
        "validation": {"times": 4, "by": "map50"},
    }
    speeds = {"rate": RATES.get(name, 3e-3), "averaging": 0.95, "averaging_ramp": 0}
    changes = merged(changes, {"optimiser": speeds})
    if recipe.views.whole:
        changes = merged(changes, {"views": {"shapes": [SHAPE]}, "looks": {"size": SHAPE[0]}})
    if name == "faster-rcnn":
        changes = merged(changes, {"optimiser": {"batch": 2}})
    if name == "iddet":
        changes["sampling"] = {"boxes": 100}
    return load_recipe(name, changes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("runs", type=Path)
    plain = [name for name in recipe_names() if not name.endswith(("-weather", "-hardened"))]
    parser.add_argument("recipes", nargs="*", default=plain[::-1])  # ACR needs patrol
    options = parser.parse_args()
    dataset, short = eight_photos(options.data, options.runs / "photos"), []
    for name in options.recipes:
        if not ((folder := options.runs / name) / CARD_FILE).exists():
            job = Job([dataset], assume_classes(dataset.labels), quick(name))
            if isinstance(job.recipe, AcrRecipe):
                job = replace(job, start=options.runs / "patrol")
            else:
                job = replace(job, views=VIEWS.get(name, 1200))
            train(job, folder)
        model = load_model(folder)
        map50, stage = evaluate(dataset, model, split="train").map50, model.card.training[-1]
        print(
            f"{name}: mAP50 {map50:.3f}, {stage.steps} steps, {stage.minutes} minutes", flush=True
        )
        short += [name] * (map50 < TARGET)
    if short:
        sys.exit(f"Under {TARGET}: {', '.join(short)}")


if __name__ == "__main__":
    main()
