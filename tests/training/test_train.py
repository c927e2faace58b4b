import json

import numpy as np
import pytest
import torch

import linepatrol
from linepatrol.errors import LinepatrolError
from linepatrol.nets.graph import Graph
from linepatrol.nets.one_stage import OneStage
from linepatrol.nets.weights import load_weights
from linepatrol.photos.photo import Photo
from linepatrol.recipes.schema import Recipe
from linepatrol.runtime.engine import Engine
from linepatrol.training.export import check_agreement


def test_from_labels_to_a_model_that_is_scored_and_fine_tuned(cli, flight, tiny_recipe, tmp_path):
    done = cli("train", flight, "-o", "first", "--recipe", tiny_recipe, "--epochs", 4)
    assert "broken: defect, part of insulator" in done.stderr
    assert sorted(path.name for path in (tmp_path / "first").iterdir()) == [
        *("detector.onnx", "model.json", "training.csv", "training.html", "weights.safetensors")
    ]
    assert b"linepatrol/nets" not in (tmp_path / "first/detector.onnx").read_bytes()
    assert "finished model" in cli("train", flight, "-o", "first", code=2).stderr

    summary = json.loads(cli("evaluate", flight, "--model", "first", "--json").stdout)
    assert (summary["photos"], summary["trained_on"], summary["unseen"]["photos"]) == (8, 7, 1)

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
    assert (list(card.classes), len(card.training)) == (["damage"], 2)


@pytest.fixture(scope="module")
def default():
    model = linepatrol.load_model()
    return model, Engine((model.folder / "detector.onnx").read_bytes(), "default")


def graph_of(model, names):
    net = OneStage(Recipe(**model.card.recipe), len(names))
    load_weights(net, names, model.folder)
    return Graph(net).eval()


def test_the_shipped_weights_are_the_shipped_graph_and_a_change_is_caught(default, flight):
    model, engine = default
    graph, views = graph_of(model, model.classes.names), [Photo(flight / "DJI_0001.JPG").view()]
    assert check_agreement(graph, engine, views).score < 1e-4
    with torch.no_grad():
        graph.net.head.classes[2][4].bias += 0.1
    with pytest.raises(LinepatrolError, match="differs from the trained network"):
        check_agreement(graph, engine, views)


def test_fine_tuning_keeps_known_classes_by_name(default, flight):
    model, engine = default
    view = Photo(flight / "DJI_0001.JPG").view()
    _, scores = graph_of(model, ["nest", "defect", "Insulator"]).run(view)
    known = [model.classes.names.index(name) for name in ("broken", "insulator")]
    assert np.abs(scores[:, 1:] - engine(view)[1][:, known]).max() < 1e-4
