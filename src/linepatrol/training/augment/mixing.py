"""Making one training view of two."""

import cv2
import numpy as np

from linepatrol.core.boxes import Detections
from linepatrol.core.classes import Classes
from linepatrol.training.augment.cutting import Cut, free_place, together

FEATHER = 4


def mixup(rng: np.random.Generator, view: Cut, other: Cut) -> Cut:
    """About equal parts of both, so that each one's objects stay plain to see."""
    share = rng.beta(32, 32)
    pixels = cv2.addWeighted(view.pixels, share, other.pixels, 1 - share, 0)
    return Cut(np.asarray(pixels, np.uint8), together(view.truth, other.truth))


def copy_paste(rng: np.random.Generator, view: Cut, other: Cut, classes: Classes) -> Cut:
    """Paste each object of `other` that finds a free place, with the defects that it carries."""
    objects = other.truth.objects
    for box in rng.permutation(objects.boxes[~objects.among(classes.parts)]):
        patch = other.cropped(box + FEATHER * np.array([-1, -1, 1, 1]))
        taken = Detections.join([view.truth.objects, view.truth.ignored]).boxes
        if (place := free_place(rng, patch.size, view.size, taken, tries=16)) is not None:
            view = view.pasted(patch, int(place[0]), int(place[1]), FEATHER)
    return view
