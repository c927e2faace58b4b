"""Drawing steelwork in front of a training view, since half of a tower's strings are behind it."""

from dataclasses import replace

import numpy as np

from linepatrol.core.boxes import centres, sides
from linepatrol.core.classes import Classes
from linepatrol.datasets.synthetic import steel
from linepatrol.training.augment.cutting import Cut


def behind_steel(rng: np.random.Generator, view: Cut, classes: Classes) -> Cut:
    """A lattice or a few bars across one string. What they mostly hide is ignored."""
    objects = view.truth.objects
    strings = objects.join([objects, view.truth.ignored]).only(classes.parents)
    spot, disc = rng.random(2) * view.size, rng.uniform(8, 50)
    if len(strings):
        string = strings[[int(rng.integers(len(strings)))]]
        box, axis = string.boxes[0], string.axes[0]
        spot, disc = centres(box), axis.width if axis else float(sides(box).min()) / 2
    layer = np.zeros((*view.pixels.shape[:2], 4), np.uint8)
    steel.draw_in_front(rng, layer, spot, disc, steel.steel_colour(rng))
    pixels = view.pixels.copy()
    covered = steel.lay(pixels, steel.weathered(rng, layer, 0))
    corners = objects.boxes.astype(int).tolist()
    hidden = np.array([covered[y1 : y2 + 1, x1 : x2 + 1].mean() for x1, y1, x2, y2 in corners])
    most = np.where(objects.among(classes.parts), steel.HIDES_DEFECT, steel.HIDES_STRING)
    objects, ignored = (
        boxed.with_axes([axis and steel.behind(axis, covered) for axis in boxed.axes])
        for boxed in (objects, view.truth.ignored)
    )
    truth = replace(view.truth, objects=objects, ignored=ignored)
    return replace(view, pixels=pixels, truth=truth).ignoring(hidden > most)
