"""The short form of benchmarks/overfit.py: each recipe learns, resumes, exports and inspects."""

import json
from contextlib import nullcontext
from unittest.mock import patch

import numpy as np
import pytest
import torch
from painted import CLASSES
from safetensors.torch import load_file
from tiny import RECIPES, tiny

import linepatrol
from linepatrol.datasets.load import load_dataset
from linepatrol.datasets.sample import Dataset
from linepatrol.model.loading import model_folder
from linepatrol.nets.build import build_net
from linepatrol.nets.weights import load_weights
from linepatrol.recipes.load import load_any_recipe, recipe_names
from linepatrol.training.checkpoint import Record
from linepatrol.training.job import Job, Pause
from linepatrol.training.train import train


@pytest.fixture(scope="module")
def dataset(flight):
    samples = load_dataset(flight).samples
    return Dataset("drawn", splits={"train": samples[2:], "val": samples[:2]})


def run(job, folder, pause_at=None):
    """The losses of every step."""

    def show(progress):
        if pause_at is not None and progress.metrics.get("step", 0) >= pause_at:
            raise Pause

    spy = patch.object(Record, "progress", autospec=True, side_effect=Record.progress)
    with spy as shown, nullcontext() if pause_at is None else pytest.raises(Pause):
        train(job, folder, show)
    return np.array(shown.call_args.args[0].losses)


def test_no_recipe_is_left_untested():
    """`patrol` has test_loop.py and test_train.py, and `patrol-strips` test_following.py.

    `iddet` is `iddet-small` at full size.
    """
    in_test_hardening = {"patrol-weather", "patrol-hardened", "faster-yolo12n-hardened"}
    in_test_hardening.add("patrol-strips-hardened")
    assert {*RECIPES, "acr", "patrol", "patrol-strips", "iddet", *in_test_hardening} == set(
        recipe_names()
    )


@pytest.mark.parametrize("name", RECIPES)
def test_a_recipe_learns_resumes_exports_and_inspects(name, dataset, flight, tmp_path):
    recipe = tiny(name)
    job, folder = Job([dataset], CLASSES, recipe, views=160), tmp_path / "model"
    unbroken = run(job, tmp_path / "unbroken", pause_at=5)
    run(job, folder, pause_at=2)
    losses = run(job, folder)
    assert np.array_equal(losses[:5], unbroken)
    spans = np.lib.stride_tricks.sliding_window_view(losses, 15, axis=0).sum(axis=2)
    if recipe.loss.focal:
        # A class's target is its box's IoU, so a focal term starts near 0 and rises with the boxes.
        box, focal, dfl = spans.T
        assert box[-1] + dfl[-1] < 0.8 * (box[0] + dfl[0])
        assert focal[-1] < 0.6 * focal.max()
    else:
        assert spans[-1].sum() < 0.9 * spans[0].sum()

    model = linepatrol.load_model(folder)
    assert model.card.agreement.views >= 3
    assert linepatrol.inspect(flight, tmp_path / "survey", folder).inspected == 8
    first, again = (list(model.detect(flight / "DJI_0001.JPG", 0)) for _ in range(2))
    assert first
    assert first == again

    swapped = build_net(recipe, 2)
    load_weights(swapped, ["flashover", "insulator"], folder)
    key = swapped.class_outputs()[1]
    rows = [0, 3, 1] if swapped.background else [2, 0]
    assert torch.equal(
        swapped.state_dict()[key], load_file(folder / "weights.safetensors")[key][rows]
    )


def test_acr_learns_resumes_and_keeps_the_frozen_model(dataset, flight, tmp_path, cli):
    recipe = load_any_recipe(
        "acr", {"refiner": {"jitters": 20, "channel_gate": True, "rate": 2e-3}}
    )
    frozen, folder = linepatrol.load_model(), tmp_path / "model"
    job = Job([dataset], frozen.classes, recipe, epochs=20, start=model_folder("default"))
    unbroken = run(job, tmp_path / "unbroken", pause_at=20)
    run(job, folder, pause_at=1)
    losses = run(job, folder)
    assert np.array_equal(losses[: len(unbroken)], unbroken)
    assert losses[-10:].mean() < 0.8 * losses[:10].mean()

    refined, photo = linepatrol.load_model(folder), flight / "DJI_0005.JPG"
    assert refined.card.graphs["detector"] == frozen.card.graphs["detector"]
    assert refined.digest != frozen.digest
    before, after = (model.detect(photo, 0) for model in (frozen, refined))
    assert sorted(before.labels) == sorted(after.labels)
    assert after.scores[0] != before.scores[0]
    assert (
        json.loads(cli("inspect", flight, "-o", "s", "--model", folder, "--json").stdout)[
            "inspected"
        ]
        == 8
    )
    assert "with an ACR refiner" in cli("model", "show", folder).stdout
    assert "--from" in cli("train", flight, "-o", "x", "--recipe", "acr", code=2).stderr
