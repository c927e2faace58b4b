import numpy as np
import pytest
from painted import CLASSES, by_colour, save

from linepatrol.core.boxes import Detections, inside, iou
from linepatrol.datasets.sample import Sample, Truth
from linepatrol.recipes.load import load_recipe
from linepatrol.training.views.sampler import ViewSampler

OBJECTS = [("insulator", (100, 250, 700, 370)), ("broken", (130, 280, 180, 330))]


@pytest.fixture(scope="module")
def views(tmp_path_factory):
    labels, boxes = zip(*OBJECTS, strict=True)
    truth = Truth(Detections.of(boxes, labels), labelled=frozenset(CLASSES.names))
    sample = Sample(save(tmp_path_factory.mktemp("set") / "a.png", OBJECTS), (800, 600), truth)
    recipe = load_recipe("patrol")
    recipe = recipe.model_copy(update={"views": recipe.views.model_copy(update={"colour": 0})})
    sampler = ViewSampler([sample], np.ones(1), CLASSES, recipe, seed=0)
    return [view for step in range(20) for view in sampler.batch(step)]


def test_every_target_lies_on_its_pixels(views):
    for view in views:
        (seen,) = by_colour([view.pixels], smallest=1)
        for box, _, label in view.truth.objects:
            if min(box[2] - box[0], box[3] - box[1]) > 10:
                assert iou(np.array([box]), seen.only([label]).boxes).max() > 0.5


def test_every_visible_defect_is_a_target_or_ignored(views):
    for view in views:
        known = Detections.join([view.truth.objects, view.truth.ignored]).only(["broken"]).boxes
        for box in by_colour([view.pixels], smallest=8)[0].only(["broken"]).boxes:
            assert inside(box[None], known + np.array([-2, -2, 2, 2])).max() > 0.5


def test_views_include_healthy_stretches_and_distant_strings(views):
    def lengths(view):
        boxes = view.truth.objects.only(["insulator"]).boxes
        return (boxes[:, 2:] - boxes[:, :2]).max(axis=1).tolist()

    healthy = [
        v
        for v in views
        if "broken" not in v.truth.objects.labels and max(lengths(v), default=0) > 200
    ]
    assert len(healthy) > 10
    assert min(n for view in views for n in lengths(view)) < 0.04 * load_recipe("patrol").looks.size
