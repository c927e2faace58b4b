import json

import numpy as np
import pytest
import torch

import linepatrol
from linepatrol.core.errors import LinepatrolError
from linepatrol.inference.engine import Engine
from linepatrol.nets.build import build_net
from linepatrol.nets.weights import load_weights
from linepatrol.photos.photo import Photo
from linepatrol.recipes.schema import Recipe
from linepatrol.training.job import claim
from linepatrol.training.output.export import Comparison, to_onnx


def test_from_labels_to_a_model_that_is_scored_and_fine_tuned(cli, flight, tiny_recipe, tmp_path):
    done = cli("train", flight, "-o", "first", "--recipe", tiny_recipe, "--epochs", 4)
    assert "broken: defect, part of insulator" in done.stderr
    assert sorted(path.name for path in (tmp_path / "first").iterdir()) == [
        *("detector.onnx", "model.json", "training.csv", "training.html", "weights.safetensors")
    ]
    assert b"linepatrol/nets" not in (tmp_path / "first/detector.onnx").read_bytes()
    assert "finished model" in cli("train", flight, "-o", "first", code=2).stderr

    summary = json.loads(cli("evaluate", flight, "--model", "first", "--json").stdout)
    assert (summary["photos"], summary["trained_on"], summary["unseen"]["photos"]) == (8, 6, 2)

    (tmp_path / "classes.toml").write_text(
        "[damage]\nrole='defect'\naliases=['broken','flashover']"
    )
    cli(
        "train",
        flight,
        "-o",
        "second",
        "--from",
        "first",
        "--classes",
        "classes.toml",
        "--minutes",
        0.01,
    )
    card = linepatrol.load_model(tmp_path / "second").card
    assert (list(card.classes), len(card.training)) == (["damage", "insulator"], 2)


def test_a_student_learns_from_a_teacher_and_owns_up_to_its_photos(
    cli, flight, tiny_recipe, tmp_path
):
    teacher = linepatrol.load_model()
    taught = ("train", flight, "-o", "student", "--teacher", "default", "--epochs", 1, "--recipe")
    assert "distilling.features = 0" in cli(*taught, tiny_recipe, code=2).stderr
    (tmp_path / "recipe.toml").write_text(f"base = '{tiny_recipe}'\ndistilling.features = 0")
    cli(*taught, "recipe.toml")
    card = linepatrol.load_model(tmp_path / "student").card
    assert set(card.trained_on.split()) > set(teacher.card.trained_on.split())
    assert "teacher" in (tmp_path / "student/training.csv").read_text().splitlines()[0]


def test_a_class_that_cannot_be_learnt_is_refused(cli, flight, tmp_path):
    (tmp_path / "classes.toml").write_text("[insulator]\nrole='component'\n[nest]\nrole='defect'")
    done = cli("train", flight, "-o", "model", "--classes", "classes.toml", code=2)
    assert "No training photo has a box of nest" in done.stderr


def test_a_preview_shows_views_and_leaves_the_folder_free_to_train_in(cli, flight, tmp_path):
    cli("train", flight, "-o", "model", "--recipe", "faster-yolo12n", "--preview")
    page = (tmp_path / "model/preview.html").read_text()
    assert page.count("data:image/jpeg") == page.count("640x640") == 36
    claim(tmp_path / "model")


def default_net(names):
    model = linepatrol.load_model()
    net = build_net(Recipe(**model.card.recipe), len(names))
    load_weights(net, names, model.folder)
    return net.eval(), model


def test_the_shipped_weights_are_the_shipped_graph_and_a_change_is_caught(flight):
    net, model = default_net(["insulator", "broken", "flashover", "nest"])
    both = Comparison(net.exports(), {"detector": to_onnx(net.exports()["detector"])})
    view = Photo(flight / "DJI_0001.JPG").view()[None]
    exact = both.runners["detector"](view)[1]
    rounded, for_gpus = (
        Engine((model.folder / name).read_bytes(), "")(view)[1]
        for name in ("detector.onnx", "detector-gpu.onnx")
    )
    # Both round the weights. The first also rounds every layer's output, which moves single cells.
    # A middling score moves most, so the usual cell is held tighter than the worst.
    assert for_gpus == pytest.approx(exact, abs=0.025)
    assert np.abs(for_gpus - exact)[exact > 0.1].mean() < 0.008
    assert rounded.max(axis=1) == pytest.approx(exact.max(axis=1), abs=0.04)
    assert np.abs(rounded - exact)[np.maximum(rounded, exact) > 0.1].mean() < 0.04
    assert rounded.max() > 0.5
    assert both.agreement().score < 1e-4
    with torch.no_grad():
        net.head.classes[2][4].bias += 0.1
    both.runners["detector"](view)
    with pytest.raises(LinepatrolError, match="differs from the trained network"):
        both.agreement()


def test_fine_tuning_keeps_known_classes_by_name(flight):
    view = Photo(flight / "DJI_0001.JPG").view()[None]
    old, new = (
        default_net(names)[0].exports()["detector"].graph.run(view)[1][0]
        for names in (["insulator", "broken", "flashover"], ["rust", "defect", "Insulator"])
    )
    assert np.abs(new[:, 1:] - old[:, [1, 0]]).max() < 1e-5
