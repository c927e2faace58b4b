"""Learning from a survey's review."""

from dataclasses import replace
from itertools import groupby

import numpy as np
import pytest
import torch
from painted import CLASSES

import linepatrol
from linepatrol.calibration.fitting import fitted
from linepatrol.core.boxes import Detections, centres
from linepatrol.core.classes import assume_classes
from linepatrol.core.errors import InputError
from linepatrol.datasets.drawn.flight import draw_flight
from linepatrol.datasets.sample import Sample, Truth
from linepatrol.evaluation.seen import Seen
from linepatrol.nets.detectors.one_stage import OneStage
from linepatrol.recipes.load import load_recipe
from linepatrol.survey.exports.labels import reviewed_photos
from linepatrol.survey.store.contents import read_survey
from linepatrol.training.preparing.scarce import scarce
from linepatrol.training.review_trainer import review_gap
from linepatrol.training.views.sampler import ViewSampler
from linepatrol.training.views.verdicts import verdicts


def broken(*boxes):
    return Detections.of(boxes, ["broken"] * len(boxes))


def test_from_a_review_to_a_model_and_a_comparison(small_model, tmp_path, caplog):
    draw_flight(tmp_path / "new", photos=8, seed=4, size=(320, 240))  # the model knows `flight`
    flight = tmp_path / "new/photos"
    (profile := tmp_path / "client.toml").write_text("labels = ['nest', 'odd thing']")
    folder, towers, shown = tmp_path / "survey", flight.parent / "towers.csv", []
    survey = linepatrol.inspect(flight, folder, small_model, towers=towers, profile=profile)

    def draw(label, xs, photos):
        with linepatrol.open_survey(folder, who="ann") as opened:
            for x, photo in ((x, photo) for x in xs for photo in photos):
                opened.draw(*opened.photos_by_id([photo.id]), (x, 10, x + 40, 50), label)

    def train():
        options = {"start_from": small_model, "epochs": 1, "on_progress": shown.append}
        return linepatrol.train(folder, tmp_path / "mine", **options)

    draw("nest", [10], survey.outcomes[:1])
    with pytest.raises(InputError, match=r"Too little is confirmed.*\n  nest: .* it takes 10"):
        train()
    draw("broken", range(60, 300, 50), survey.outcomes)
    shown.clear()
    training = train()
    assert "Not learning nest" in caplog.text
    assert "assumed" not in caplog.text
    assert training.card.architecture.members == {
        "kept-1": ["flashover"],
        "learnt": ["broken", "insulator"],
    }
    assert training.card.thresholds == small_model.card.thresholds  # no photo is fully checked
    assert "review" in (training.folder / "training.csv").read_text().splitlines()[0]

    held_out = reviewed_photos(read_survey(folder)).splits["test"]
    assert not any(any(Seen([training.card]).of(sample)) for sample in held_out)
    assert (training.comparison.verdict, training.comparison.towers) == ("too few", 1)
    assert training.comparison.after["broken"].defects == 5 * len(held_out)
    assert [stage for stage, _ in groupby(progress.stage for progress in shown)][-6:] == [
        *("validating", "training", "exporting", "checking", "calibrating", "comparing")
    ]


def test_a_new_class_needs_boxes_and_photos_that_were_searched_for_it(flight):
    wanted, sample = assume_classes(["broken", "sign"]), linepatrol.load_dataset(flight).samples[0]
    truth = Truth(Detections.of([[0, 0, 9, 9]] * 2, wanted.names))
    partly = replace(sample, truth=truth)
    checked = replace(sample, truth=replace(truth, labelled=frozenset(wanted.names)))
    assert scarce([checked] * 9, wanted, CLASSES).keys() == {"broken", "sign"}
    assert scarce([partly] + [checked] * 9, wanted, CLASSES).keys() == {"sign"}
    assert not scarce([partly] + [checked] * 10, wanted, CLASSES)


@pytest.mark.parametrize(
    ("name", "changes"),
    [("patrol-strips", {}), ("patrol", {"augment": {"grid": 0.5, "mixup": 0.3, "graft": 0}})],
)
def test_a_rejected_box_follows_the_pixels_into_every_view(flight, name, changes):
    sample = linepatrol.load_dataset(flight).samples[0]
    boxes = sample.truth.objects
    sample = replace(sample, truth=Truth(boxes, absent=boxes.only(["broken"])))
    sampler = ViewSampler([sample], np.ones(1), CLASSES, load_recipe(name, changes), 0)
    truths = [view.truth for step in range(5) for view in sampler.batch(step)]
    pairs = [(box, t.absent.boxes) for t in truths for box in t.objects.only(["broken"]).boxes]
    assert len(pairs) > 10
    assert max(np.abs(centres(absent - box)).sum(axis=1).min() for box, absent in pairs) < 1


def test_only_rejected_boxes_teach_soundness_and_the_rest_is_held(tiny_recipe):
    before = OneStage(load_recipe(tiny_recipe), 3)(torch.rand(1, 3, 96, 128))
    before = before._replace(class_logits=torch.zeros_like(before.class_logits))
    truth = Truth(
        broken([0, 0, 32, 96]), labelled=frozenset(["insulator"]), absent=broken([16, 0, 64, 96])
    )
    said = torch.from_numpy(verdicts(truth, ["broken", "insulator", "sign"], (128, 96)))[None]

    def slope(logit):
        logits = torch.full_like(before.class_logits, logit).requires_grad_()
        now = before._replace(class_logits=logits)
        review_gap(now, before, said, torch.tensor([True, True, False])).backward()
        return logits.grad[0]

    x = before.centres[:, 0]
    assert torch.equal(slope(0)[:, 0] > 0, (x >= 32) & (x < 64))
    assert torch.equal(slope(1)[:, 0] > 0, x >= 32)
    assert torch.equal(slope(-1)[:, 0] < 0, x >= 64)
    assert not slope(1)[:, 1:].any()


def test_photos_that_nobody_searched_set_no_threshold_and_promise_no_recall(small_model, flight):
    box = [0, 0, 20, 20]
    found = [Detections.of([box], ["broken"], [0.9])] * 12

    def card(*labelled):
        sample = Sample(flight, (64, 64), Truth(broken(box), labelled=frozenset(labelled)))
        return fitted(small_model.card, [("a", [sample] * 12)], found, "val")

    assert (card().thresholds, card().catches) == (small_model.card.thresholds, [])
    assert card("broken").thresholds != small_model.card.thresholds
    assert len(card("broken").catches) == 12
