"""Copies of a labelled photo in bad weather, as in IDDet's data set."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path

from PIL import Image

from linepatrol.datasets.sample import Sample
from linepatrol.photos.photo import COPY_OF, Photo
from linepatrol.recipes.schema import WeatherKind
from linepatrol.robustness.conditions import LEVELS
from linepatrol.robustness.weather import photo_rng, weathered

QUALITY = 95


def weather_copies(
    kinds: Sequence[WeatherKind], levels: Sequence[int], seed: int, sample: Sample, stem: Path
) -> list[Sample]:
    """One for each kind and level; with no `levels`, one for each kind at a random level."""
    photo = Photo(sample.path)
    drawn = photo_rng(photo.digest, seed).choice(LEVELS, len(kinds)).tolist()
    clean, copies = photo.view(), []
    for kind, level in product(kinds, levels) if levels else zip(kinds, drawn, strict=True):
        path = stem.with_name(f"{stem.name}_{kind}-{level}.jpg")
        pixels = weathered(clean, kind, level, photo_rng(photo.digest, seed))
        Image.fromarray(pixels).save(
            path, quality=QUALITY, subsampling=0, comment=COPY_OF + photo.origin
        )
        copies.append(replace(sample, path=path, group=sample.group or photo.digest[:16]))
    return copies
