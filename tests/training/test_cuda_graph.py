import numpy as np
import pytest
import torch
from painted import CLASSES

from linepatrol.datasets.load import load_dataset
from linepatrol.nets.detectors.one_stage import OneStage
from linepatrol.nets.hardware import Hardware
from linepatrol.recipes.load import load_recipe
from linepatrol.training.trainer import Trainer
from linepatrol.training.views.batches import batches
from linepatrol.training.views.sampler import ViewSampler


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
def test_recorded_steps_on_a_gpu_equal_plain_steps_on_a_cpu(flight, tiny_recipe, monkeypatch):
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", False)
    changes = {"net": {"drop_path": 0}, "optimiser": {"method": "sgd", "rate": 1e-3}}
    recipe, samples = load_recipe(tiny_recipe, changes), load_dataset(flight).samples
    sampler, losses = ViewSampler(samples, np.ones(len(samples)), CLASSES, recipe, 0), []
    for device in ("cpu", "cuda"):
        torch.manual_seed(0)
        hardware = Hardware(torch.device(device), False, 0, "test")
        trainer = Trainer(OneStage(recipe, 3), recipe, hardware)
        source = batches(sampler, 0, hardware)
        losses.append([trainer.step(*next(source), step, 0.5) for step in range(10)])
    assert np.array(losses[1]) == pytest.approx(np.array(losses[0]), rel=0.01, abs=0.01)
