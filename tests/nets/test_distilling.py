import numpy as np
import pytest
import torch
from scipy import special, stats

from linepatrol.core.classes import assume_classes
from linepatrol.datasets.load import load_dataset
from linepatrol.nets.base import as_images
from linepatrol.nets.build import build_net
from linepatrol.nets.hardware import choose_hardware
from linepatrol.nets.layers.head import BINS, Prediction
from linepatrol.nets.losses.distilling import TEMPERATURE, feature_gap, score_gap, side_gap
from linepatrol.recipes.load import load_recipe
from linepatrol.training.trainer import Trainer
from linepatrol.training.views.batches import batches
from linepatrol.training.views.sampler import ViewSampler


def prediction(seed):
    torch.manual_seed(seed)
    return Prediction(torch.randn(2, 7, 3), torch.randn(2, 7, 4, BINS), None, None)


def test_the_gaps_are_scipys_divergences():
    ours, theirs = prediction(0), prediction(1)
    q, p = (special.expit(one.class_logits.numpy()) for one in (ours, theirs))
    expected = stats.entropy([p, 1 - p], [q, 1 - q]).sum() / p.sum()
    assert score_gap(ours, theirs).item() == pytest.approx(expected, rel=1e-4)
    b, a = (special.softmax(one.side_logits.numpy() / TEMPERATURE, -1) for one in (ours, theirs))
    expected = np.average(stats.entropy(a, b, axis=-1).mean(-1), weights=p.max(-1))
    assert side_gap(ours, theirs).item() == pytest.approx(expected * TEMPERATURE**2, rel=1e-4)


def test_the_feature_gap_is_one_less_pearsons_r():
    torch.manual_seed(0)
    ours = torch.randn(2, 3, 5, 4)
    theirs = 7 * ours + 4 * torch.randn_like(ours) + 2
    each = [stats.pearsonr(ours[:, c].flatten(), theirs[:, c].flatten())[0] for c in range(3)]
    assert feature_gap(ours, theirs).item() == pytest.approx(1 - np.mean(each), abs=1e-4)


def test_the_teacher_sees_each_view_before_its_weather_and_its_attack(flight, tiny_recipe):
    dataset = load_dataset(flight)
    classes, hardware = assume_classes(dataset.labels, None), choose_hardware(False)
    samples = [sample.in_terms_of(classes) for sample in dataset.samples]
    attack = {"eps": 8, "steps": 1, "step": 8, "random_start": False}
    spoiling = {
        "augment": {"weather": 1, "weather_kinds": ["noise"]},
        "adversarial": {"share": 1, "attacks": [attack]},
    }

    def first_batch(recipe):
        one_view = recipe.model_copy(
            update={"optimiser": recipe.optimiser.model_copy(update={"batch": 1})}
        )
        sampler = ViewSampler(samples, np.ones(len(samples)), classes, one_view, 0, taught=True)
        return next(batches(sampler, 0, hardware))

    recipe, seen = load_recipe(tiny_recipe, spoiling), {}
    student, teacher = (build_net(recipe, len(classes.names)) for _ in range(2))
    trainer = Trainer(student, recipe, hardware, teacher=teacher.eval())
    for name, net in {"student": student, "teacher": teacher}.items():
        net.backbone.register_forward_pre_hook(lambda _, x, name=name: seen.update({name: x[0]}))
    trainer.step(*first_batch(recipe), 0, 0.5)
    clean = as_images(first_batch(load_recipe(tiny_recipe))[0])
    assert torch.equal(seen["teacher"], clean)
    assert (seen["student"] - clean).abs().mean() > 0.02
