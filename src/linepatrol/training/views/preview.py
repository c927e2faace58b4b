"""`train --preview`: the first views of a run, as the network will get them."""

from itertools import count, islice
from pathlib import Path

import numpy as np

from linepatrol.core.boxes import Detections, Pixels
from linepatrol.pages.render import FOUND, IGNORED, TRUE, Picture, check_replaceable, write_page
from linepatrol.photos.pictures import marked
from linepatrol.recipes.schema import AcrRecipe, Recipe
from linepatrol.training.acr.pairs import make_pairs
from linepatrol.training.acr.train import frozen_model
from linepatrol.training.job import PREVIEW_FILE, Job, claim
from linepatrol.training.preparing.data import combine
from linepatrol.training.views.sampler import ViewSampler

VIEWS = 36
CROP_ZOOM = 4


def write_preview(job: Job, folder: Path) -> Path:
    if isinstance(job.recipe, AcrRecipe):
        key = "The box to refine is yellow, and where it should move is blue."
        pictures = _crops(job, job.recipe)
    else:
        key = "Defects are yellow and components blue. Nothing is learnt in a pink ignore region."
        pictures = _views(job, job.recipe)
    claim(folder)
    check_replaceable(path := folder / PREVIEW_FILE)
    write_page(path, "preview.html", recipe=job.recipe.name, key=key, pictures=pictures)
    return path


def _views(job: Job, recipe: Recipe) -> list[Picture]:
    data = combine(job.datasets, job.shares, job.classes, recipe.augment)
    sampler = ViewSampler(data.train, np.array(data.weights), job.classes, recipe, job.seed)
    pictures = []
    for view in islice((view for step in count() for view in sampler.batch(step)), VIEWS):
        objects, (width, height) = view.truth.objects, view.size
        layers = {
            IGNORED: view.truth.ignored,
            TRUE: objects.only(job.classes.components),
            FOUND: objects.only(job.classes.defects),
        }
        names, counts = np.unique(objects.labels, return_counts=True)
        listed = ", ".join(f"{n} {name}" for name, n in zip(names, counts, strict=True))
        pictures.append(_picture(view.pixels, layers, f"{width}x{height}: {listed or 'no target'}"))
    return pictures


def _crops(job: Job, recipe: AcrRecipe) -> list[Picture]:
    frozen, side = frozen_model(job), recipe.refining.crop
    samples = combine(job.datasets, (), frozen.classes).train
    shown = samples[:: max(1, len(samples) // VIEWS)]
    pairs = make_pairs(frozen.detector, shown, recipe, recipe.refiner.jitters, job.seed)
    pictures = []
    for crop, corners, offsets in pairs[:: max(1, len(pairs) // VIEWS)][:VIEWS]:
        boxes = {FOUND: corners, TRUE: corners + offsets}
        layers = {c: Detections.of([box * side * CROP_ZOOM], [""]) for c, box in boxes.items()}
        enlarged = crop.repeat(CROP_ZOOM, 0).repeat(CROP_ZOOM, 1)
        pictures.append(_picture(enlarged, layers, f"{side}x{side}"))
    return pictures


def _picture(pixels: Pixels, layers: dict[str, Detections], caption: str) -> Picture:
    marks = [(box, colour) for colour, boxed in layers.items() for box, _, _ in boxed]
    return Picture(marked(pixels, marks), "image/jpeg", caption)
