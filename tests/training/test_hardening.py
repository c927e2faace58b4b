from unittest.mock import patch

import pytest
import torch
from painted import CLASSES

import linepatrol
from linepatrol.core.boxes import Detections
from linepatrol.core.settings import merged, read_toml
from linepatrol.datasets.load import load_dataset
from linepatrol.datasets.sample import Dataset, Truth
from linepatrol.nets.build import build_net
from linepatrol.nets.targets import Targets
from linepatrol.recipes.load import load_recipe
from linepatrol.training.hardening import choose_attacks, mixed
from linepatrol.training.job import Job
from linepatrol.training.train import train

PAPER = load_recipe("faster-yolo12n-hardened")


def test_the_papers_batches_are_15_percent_each_of_pgd_and_fgsm():
    torch.manual_seed(0)
    batches = torch.stack([choose_attacks(16, PAPER.adversarial) for _ in range(500)])
    shares = [float((batches == i).float().mean()) for i in (-1, 0, 1)]
    assert shares == pytest.approx([0.7, 0.15, 0.15], abs=0.005)
    assert set((batches >= 0).sum(1).tolist()) == {4, 5}


def test_crafting_raises_the_loss_within_the_budget_and_leaves_the_network_alone():
    torch.manual_seed(0)
    net, images = build_net(PAPER, 3).train(), torch.rand(3, 3, 64, 64)
    truth = Truth(Detections.of([[8, 8, 40, 30]], ["broken"]), labelled=frozenset(CLASSES.names))
    targets = Targets.of([truth] * 3, CLASSES.names)
    with torch.no_grad():
        for _ in range(60):
            net(images)
    before = {name: value.clone() for name, value in net.state_dict().items()}
    attacked = mixed(net, images, targets, torch.tensor([-1, 0, 1]), PAPER.adversarial, 0)
    assert net.training
    assert all(torch.equal(value, before[name]) for name, value in net.state_dict().items())
    assert all(weight.grad is None for weight in net.parameters())
    moved = 255 * (attacked - images).abs().amax((1, 2, 3))
    assert moved.tolist() == pytest.approx([0, 16, 32], abs=1e-3)
    net.eval()
    assert net.loss(attacked, targets).sum() > net.loss(images, targets).sum()


def test_a_model_is_chosen_on_clean_weathered_and_attacked_photos(flight, tiny_recipe, tmp_path):
    weather = {"augment": load_recipe("patrol-weather").augment.model_dump()}
    recipe = load_recipe("patrol-hardened", merged(read_toml(tiny_recipe), weather))
    samples, records = load_dataset(flight).samples, []
    dataset = Dataset("drawn", splits={"train": samples[1:], "val": samples[:1]})
    job = Job([dataset], CLASSES, recipe, views=16)
    card = train(job, tmp_path / "model", records.append)
    assert card.recipe["adversarial"]["share"] == 0.67
    last = [progress for progress in records if progress.stage == "training"][-1]
    assert {"val/map50", "val/weather_map50", "val/attacked_map50"} <= last.metrics.keys()


def test_a_model_that_follows_strings_teaches_its_hardened_copy(flight, tmp_path):
    recipe = tmp_path / "small.toml"
    recipe.write_text(
        'base = "patrol-strips-hardened"\nlooks.size = 256\nviews.shapes = [[192, 128]]\n'
        "adversarial.check_steps = 1\nadversarial.ramp = 0"
    )
    samples = load_dataset(flight).samples
    dataset = Dataset("drawn", splits={"train": samples[1:3], "val": samples[:1]})
    models = {"start_from": "default", "teacher": "default"}
    with patch("linepatrol.training.trainer.mixed", side_effect=mixed) as attacked:
        model = linepatrol.train(
            dataset, tmp_path / "model", recipe=recipe, epochs=1, **models
        ).model
    assert attacked.call_count == model.card.training[-1].steps > 0
    assert "broken" in model.detect(samples[0].path).labels
