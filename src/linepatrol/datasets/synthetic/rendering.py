"""`data render`: a training set of rendered strings on the user's backgrounds."""

from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib.util import find_spec
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from PIL import Image

from linepatrol.core.errors import InputError, LinepatrolError
from linepatrol.core.folders import new_folder
from linepatrol.core.parallel import cores, in_parallel
from linepatrol.core.progress import OnProgress, tracked
from linepatrol.datasets.formats import coco
from linepatrol.datasets.sample import Dataset, Sample
from linepatrol.datasets.synthetic.cutouts import Cutout, render_cutout
from linepatrol.datasets.synthetic.scenes import SIZE, compose
from linepatrol.photos.files import Skip, find_photos
from linepatrol.photos.photo import Photo

MOST_STRINGS = 4000
"""Each is held in memory, at about 0.5 MB. A larger set shows each more often."""
LICENCE = "rendered by linepatrol; the backgrounds keep their own terms"


def render_set(
    backgrounds: Sequence[Path],
    folder: Path,
    photos: int,
    seed: int,
    on_progress: OnProgress,
    skip: Skip,
) -> Dataset:
    """Write `photos` scenes with COCO labels into the new `folder`, all as training photos.

    The backgrounds must show no insulator, or a model would learn to overlook those.
    """
    if not find_spec("mitsuba"):
        raise LinepatrolError("This needs the render extra: pip install '.[render]'")
    if any(folder.resolve().is_relative_to(place.resolve()) for place in backgrounds):
        raise InputError(f"{folder} is among the backgrounds, so it would become part of them.")
    paths = [file.path for file in find_photos(backgrounds, skip) if not file.skipped]
    paths = [path for path in paths if not Photo(path).thermal]
    if not paths:
        raise InputError("There is no photo to use as a background.")
    list(in_parallel(lambda path: Photo(path).view(size=(8, 8)), paths))  # fail before rendering
    with new_folder(folder) as draft:
        cutouts = _render_cutouts(min(photos, MOST_STRINGS), seed, on_progress)
        (home := draft / "train").mkdir()

        def write(index: int) -> Sample:
            rng = np.random.default_rng([seed, 1, index])
            pixels, truth = compose(rng, cutouts, paths)
            path = home / f"{index:05}.jpg"
            Image.fromarray(pixels).save(path, quality=int(rng.integers(70, 95)))
            return Sample(path, SIZE, truth, rendered=True)

        samples = list(tracked(in_parallel(write, range(photos)), "composing", photos, on_progress))
        coco.write(dataset := Dataset(folder.name, LICENCE, {"train": samples}))
    return dataset


def _render_cutouts(count: int, seed: int, on_progress: OnProgress) -> list[Cutout]:
    pool = ProcessPoolExecutor(min(cores(), count), get_context("spawn"))
    try:
        cutouts = pool.map(partial(render_cutout, seed), range(count))
        return list(tracked(cutouts, "rendering", count, on_progress))
    finally:
        pool.shutdown(cancel_futures=True)
