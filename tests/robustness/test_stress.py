import json
import shutil
import subprocess
import sys

import numpy as np
import pytest

import linepatrol
from linepatrol.core.errors import LinepatrolError
from linepatrol.datasets.load import load_dataset
from linepatrol.model.loading import model_folder
from linepatrol.robustness.attacks.attacker import Attacker
from linepatrol.robustness.attacks.victim import Victim
from linepatrol.robustness.conditions import attack_conditions
from linepatrol.robustness.page import write_stress
from linepatrol.robustness.stress import stress

FAILED = "attack failed: not evidence of robustness"


@pytest.fixture(scope="module")
def one_photo(flight):
    model, dataset = linepatrol.load_model(), load_dataset(flight)
    found = (s for s in dataset.samples if len(model.detect(s.path).only(model.classes.defects)))
    dataset.splits = {"test": [next(found)]}
    return dataset


def run(dataset, names, eps, steps=None, model="default", source=None):
    conditions = attack_conditions(names, eps, (), steps)
    return stress(linepatrol.load_model(model), dataset, conditions, source)


def failures(row):
    return {check["name"] for check in row["checks"] if not check["passed"]}


def test_weather_needs_no_torch_and_starts_from_the_score_of_evaluate(flight, cli, tmp_path):
    script = "import sys; sys.modules['torch'] = None; from linepatrol.cli.main import main; main()"
    asked = ["stress", flight, "--weather", "Snow,fog", "--level", 5, "--json", "-o", "page.html"]
    command = [sys.executable, "-c", script, *map(str, asked)]
    summary = json.loads(subprocess.check_output(command, cwd=tmp_path))
    scored = json.loads(cli("evaluate", flight, "--json").stdout)
    assert all(summary["clean"][key] == scored[key] for key in ("map50", "defect_map50"))
    assert summary["clean"]["ap50"] == {name: x["ap50"] for name, x in scored["classes"].items()}
    fog, snow = summary["conditions"]
    assert [(row["name"], row["level"]) for row in (fog, snow)] == [("fog", 5), ("snow", 5)]
    worst = summary["levels"][0]["worst"]["defect_map50"]
    assert worst <= min(fog["defect_map50"], snow["defect_map50"]) < scored["defect_map50"]
    assert "DJI_0008.JPG" in (tmp_path / "page.html").read_text("utf-8")


def test_pgd_defeats_the_default_model_and_passes_its_checks(one_photo):
    summary = run(one_photo, ["noise", "pgd"], [0, 16]).result.model_dump()
    _, noise, nothing, pgd = summary["conditions"]
    assert nothing["map50"] == summary["clean"]["map50"]
    assert pgd["defect_map50"] < 0.1 * noise["defect_map50"]
    assert len(pgd["checks"]) == 6
    assert not pgd["note"]
    assert summary["weights_unchanged"]


def test_an_attack_on_masked_gradients_is_marked_as_failed(one_photo, monkeypatch, tmp_path):
    monkeypatch.setattr(Victim, "slope", lambda _, goal, truth, x: (0.0, 0 * x))
    done = run(one_photo, ["fgsm"], [2])
    (row,) = done.result.model_dump()["conditions"]
    assert failures(row) == {"it beats noise", "a huge budget leaves about 0"}
    assert row["note"] == f"{FAILED}; upper bound: one step"
    write_stress(tmp_path / "page.html", done)
    assert FAILED in (tmp_path / "page.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("works", "failed"),
    [
        (lambda budget: True, {"the budget holds", "a budget of 0 changes nothing"}),
        (lambda budget: budget.name == "fgsm", {"it is as strong as FGSM"}),
        (lambda budget: budget.steps > 10, {"twice the steps add little"}),
    ],
)
def test_each_other_check_can_fail(one_photo, monkeypatch, works, failed):
    def attack(_, pixels, sample, budgets, seed):
        return (np.zeros_like(pixels) if works(budget) else pixels for budget in budgets)

    monkeypatch.setattr(Attacker, "attack", attack)
    summary = run(one_photo, ["fgsm", "pgd"], [2]).result.model_dump()
    assert failed <= failures(summary["conditions"][1])
    assert summary["levels"][0]["worst"]["attack_failed"]


def test_a_network_that_an_attack_changed_gives_no_figures(one_photo, monkeypatch):
    def attack(attacker, pixels, sample, budgets, seed):
        next(attacker.victims[0].net.buffers()).add_(1)
        return (pixels for _ in budgets)

    monkeypatch.setattr(Attacker, "attack", attack)
    with pytest.raises(LinepatrolError, match="changed the network"):
        run(one_photo, ["fgsm"], [2])


def test_a_model_without_weights_is_attacked_by_transfer(one_photo, tmp_path):
    bare = shutil.copytree(model_folder("default"), tmp_path / "bare")
    (bare / "weights.safetensors").unlink()
    with pytest.raises(LinepatrolError, match="`source=default`"):
        run(one_photo, ["fgsm"], [8], model=bare)
    summary = run(
        one_photo, ["noise", "pgd"], [16], None, bare, linepatrol.load_model()
    ).result.model_dump()
    noise, pgd = summary["conditions"]
    assert (noise["note"], "by transfer" in pgd["note"]) == ("", True)
    assert pgd["map50"] < noise["map50"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--attack", "pgd", "--eps", "0.03"], "255ths"),
        (["--attack", "pdg"], "Choose from"),
        (["--eps", "8"], "go with --attack"),
        (["--attack", "pgd", "--l2", "1"], "--attack cw"),
        (["-o", "labels.json"], ".html"),
    ],
)
def test_a_mistake_is_named(flight, cli, arguments, words):
    assert words in cli("stress", flight, *arguments, code=2).stderr
