import numpy as np
import pytest
from painted import CLASSES
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from scipy.stats import binom

from linepatrol.calibration.thresholds import fit_threshold
from linepatrol.core.boxes import Detections
from linepatrol.datasets.sample import Truth
from linepatrol.evaluation.matching import match_class
from linepatrol.evaluation.mistakes import pairs
from linepatrol.evaluation.scores import Scores

EVERY = frozenset(CLASSES.names)
HALF = dict.fromkeys(EVERY, 0.5)
A, B, C = [0, 0, 10, 10], [20, 0, 30, 10], [40, 0, 50, 10]


def truth(boxes=(), labels=(), ignored=(), labelled=EVERY):
    regions = Detections.of(ignored, ["broken"] * len(ignored))
    return Truth(Detections.of(boxes, labels), regions, labelled)


def random_photos(seed):
    """Boxes of every size, crowds, tied scores, empty photos and one with over 100 detections."""
    rng = np.random.default_rng(seed)

    def some(count):
        corner, sides = (
            rng.integers(150, size=(count, 2)),
            rng.choice([12, 32, 60, 130], (count, 2)),
        )
        return Detections.of(np.hstack([corner, corner + sides]), rng.choice(CLASSES.names, count))

    truths = [Truth(some(rng.integers(7)), some(rng.integers(2)), EVERY) for _ in range(12)]
    found = []
    for i, one in enumerate(truths):
        guess = Detections.join([one.objects, one.objects, one.ignored, some(3 if i else 400)])
        boxes = guess.boxes + rng.integers(-5, 6, guess.boxes.shape)
        guess = Detections.of(boxes, guess.labels, rng.random(len(guess)).round(2))
        found.append(guess[rng.random(len(guess)) < 0.8])
    return truths, found


def reference(truths, found):
    def rows(image, some, **extra):
        return [
            {"image_id": image, "category_id": CLASSES.names.index(label), "score": score}
            | {"bbox": [a, b, c - a, d - b], "area": (c - a) * (d - b), **extra}
            for (a, b, c, d), score, label in some
        ]

    annotations = [
        row
        for i, one in enumerate(truths)
        for row in rows(i, one.objects, iscrowd=0) + rows(i, one.ignored, iscrowd=1)
    ]
    coco = COCO()
    coco.dataset = {
        "info": {},
        "images": [{"id": i} for i in range(len(truths))],
        "categories": [{"id": i} for i in range(3)],
        "annotations": [row | {"id": i} for i, row in enumerate(annotations, 1)],
    }
    coco.createIndex()
    run = COCOeval(coco, coco.loadRes([r for i, f in enumerate(found) for r in rows(i, f)]), "bbox")
    run.evaluate()
    run.accumulate()
    run.summarize()
    return run


@pytest.mark.parametrize("seed", range(8))
def test_scores_equal_pycocotools(seed):
    truths, found = random_photos(seed)
    ours, theirs = Scores(truths, found, CLASSES, HALF).summary(0), reference(truths, found)
    figures = [ours["map50_95"], ours["map50"], ours["map75"], *ours["map50_95_by_size"].values()]
    assert [-1 if x is None else x for x in figures] == pytest.approx(theirs.stats[:6], abs=1e-5)
    by_class = theirs.eval["precision"][0, :, :, 0, 2].mean(axis=0)
    assert [c["ap50"] for c in ours["classes"].values()] == pytest.approx(by_class, abs=1e-5)


def test_a_bootstrap_draw_scores_as_the_repeated_photos_do():
    truths, found = random_photos(0)
    found = [
        Detections(f.boxes, f.scores + np.random.default_rng(i).random(len(f)) / 999, f.labels)
        for i, f in enumerate(found)
    ]
    draw = np.random.default_rng(0).integers(12, size=12)
    weighted = match_class(truths, found, "broken").precision_by_recall(
        np.bincount(draw, minlength=12)
    )
    theirs = reference([truths[i] for i in draw], [found[i] for i in draw])
    assert weighted == pytest.approx(theirs.eval["precision"][:, :, 1, 0, 2], abs=1e-9)


def test_the_interval_of_a_share_is_the_binomial_one():
    found = [Detections.of([A], ["broken"], [0.9 if i < 70 else 0.1]) for i in range(100)]
    summary = Scores([truth([A], ["broken"])] * 100, found, CLASSES, HALF).summary()
    expected = np.array(binom.interval(0.95, 100, 0.7)) / 100
    assert summary["intervals"]["defective_flagged"] == pytest.approx(expected, abs=0.015)


def test_photo_level_figures_and_confusions():
    photos = [
        (truth([A], ["broken"]), Detections.of([A, B], ["flashover", "broken"])),  # caught, 1 stray
        (truth([A], ["broken"]), Detections.of([A], ["broken"], [0.4])),  # missed
        (truth([A], ["broken"], [C]), Detections.of([A, C], ["broken"] * 2)),  # caught
        (truth(), Detections.of([A], ["broken"])),  # healthy, 1 stray
        (truth(), Detections.of()),
        (truth(labelled=frozenset(["insulator"])), Detections.of([A], ["broken"])),  # unknown
    ]
    scores = Scores(*zip(*photos, strict=True), CLASSES, HALF)
    summary, keys = scores.summary(0), ("defective_flagged", "healthy_flagged", "stray_boxes")
    assert [summary[key] for key in keys] == pytest.approx([2 / 3, 1 / 2, 2 / 5], abs=1e-4)
    broken = summary["classes"]["broken"]
    assert [broken[k] for k in ("precision", "recall", "f1")] == pytest.approx(
        [1 / 3] * 3, abs=1e-4
    )
    assert summary["classes"]["flashover"]["ap50"] is None
    assert [(p.photo, p.true, p.said) for p in pairs(scores)] == [
        (0, None, "broken"),
        (0, "broken", "flashover"),
        (1, "broken", None),
        (2, "broken", "broken"),
        (3, None, "broken"),
    ]


def test_a_model_that_finds_nothing_scores_zero():
    summary = Scores([truth([A], ["broken"])], [Detections.of()], CLASSES, HALF).summary()
    assert (summary["map50"], summary["classes"]["broken"]["recall"]) == (0, 0)


def test_a_threshold_favours_recall():
    """Going from 0.8 down to 0.4 adds 5 defects and 15 false alarms: worse F1, better F2."""
    truths = [truth([A], ["broken"])] * 10 + [truth()] * 115
    scores = [0.8] * 5 + [0.4] * 20 + [0.15] * 100
    found = [Detections.of([A], ["broken"], [score]) for score in scores]
    assert 0.15 < fit_threshold(truths, found, "broken") < 0.4
    assert fit_threshold(truths, found, "flashover") is None


def test_boxes_of_a_class_that_a_photo_does_not_label_are_not_missed():
    both = Detections.of([A, B], ["broken", "insulator"])
    partly = truth([A, B], ["broken", "insulator"], labelled=frozenset(["broken"]))
    summary = Scores([partly], [both], CLASSES, HALF).summary(0)
    assert summary["classes"]["insulator"]["ap50"] is None
    assert summary["map50"] == 1
