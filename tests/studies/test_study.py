import csv
import json
import shutil
from pathlib import Path

import pytest
import torch
from torch.utils.flop_counter import FlopCounterMode

import linepatrol
from linepatrol.core.classes import assume_classes, read_classes
from linepatrol.core.errors import InputError
from linepatrol.datasets.drawn.flight import draw_flight
from linepatrol.model.loading import Model, model_folder
from linepatrol.nets.trained import load_net
from linepatrol.photos.photo import Photo
from linepatrol.recipes.load import load_any_recipe, load_recipe
from linepatrol.studies.design import design_study
from linepatrol.studies.photos import load_photos
from linepatrol.studies.reporting import cost
from linepatrol.studies.reporting.report import write_report
from linepatrol.studies.running import run_cells
from linepatrol.studies.schema import load_study

STUDIES = Path(__file__).parents[2] / "studies"
HEAD = "data = 'set'\nbudget = {views = 8}\n"


@pytest.fixture(scope="module")
def home(tmp_path_factory, tiny_recipe):
    folder = tmp_path_factory.mktemp("study")
    for split, photos in (("train", 16), ("val", 2), ("test", 4)):
        draw_flight(folder / split, photos=photos, seed=photos, size=(320, 240))
        shutil.copytree(folder / split / "photos", folder / "set" / split)
    known_to_export = tiny_recipe.read_text().replace("test_convnext", "convnext_atto.d2_in1k")
    (folder / "tiny.toml").write_text(known_to_export)
    return folder


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_a_study_is_shared_out_merged_resumed_and_reported(cli, home, tmp_path):
    (path := home / "main.toml").write_text(
        HEAD
        + """folds = 2
        holdout = 'test'
        rows = [
            {name = '=tiny | net', recipe = 'tiny.toml'},
            {name = 'same', like = '=tiny | net'},
            {name = 'default', model = 'default'},
            {name = 'not there', model = 'nowhere', optional = true},
        ]"""
    )
    assert "3 of 5 cells" in cli("study", path, "-o", "one", "--shard", "1/2").stdout
    assert [row["row"] for row in table(tmp_path / "one/results.csv")] == ["default"]
    cli("study", path, "-o", "two", "--shard", "2/2")
    done = cli("study", path, "-o", "one", "--merge", "two")
    assert "Took 2 cells" in done.stderr
    assert "Training" not in done.stderr

    rows = {(row["part"], row["row"]): row for row in table(tmp_path / "one/results.csv")}
    tiny = "'=tiny | net"
    assert list(rows) == [
        ("fold", tiny),
        ("fold", "same"),
        *(("holdout", n) for n in (tiny, "same", "default")),
    ]
    alone = json.loads(cli("evaluate", home / "set", "--json").stdout)
    assert float(rows["holdout", "default"]["map50"]) == pytest.approx(alone["map50"], abs=1e-5)
    assert (rows["fold", tiny]["training_steps"], rows["fold", tiny]["input_size"]) == ("2", "128")
    tests = {(t["part"], t["test"], t["row"]): t for t in table(tmp_path / "one/tests.csv")}
    assert tests["fold", "paired t-test over folds", "same"]["gain"] == "0.0"
    gain = tests["holdout", "paired bootstrap", "default"]
    assert float(gain["holm_p"]) == pytest.approx(2 * float(gain["p"]))
    assert float(gain["low"]) > 0
    report = (tmp_path / "one/results.md").read_text()
    assert r"| =tiny \| net | 2 |" in report
    assert "not there: left out" in report
    assert len(list((tmp_path / "one").glob("*.svg"))) == report.count(".svg)") == 4

    path.write_text(path.read_text().replace("views = 8", "views = 12"))
    assert "other photos, settings, budget" in cli("study", path, "-o", "one", code=2).stderr


def test_chosen_rows_are_scored_in_weather_and_under_attack_as_stress_does(
    home, small_model, tmp_path
):
    path, out = home / "under.toml", tmp_path / "out"
    rows = (
        f"{{name = 'Small', model = '{small_model.folder}'}}, {{name = 'b', recipe = 'tiny.toml'}}"
    )
    path.write_text(text := f"{HEAD}holdout = 'test'\nrows = [{rows}]\n")
    small, tiny = linepatrol.study(path, out, dry_run=True).estimates
    assert (small.minutes, tiny.cells, out.exists()) == (0, 1, False)
    assert tiny.minutes > 0
    with pytest.raises(InputError, match="They are: Small; b"):
        linepatrol.study(path, out, rows="c")
    assert linepatrol.study(path, out, rows="small").finished == 1

    path.write_text(text + "under = [{weather = 'snow', level = 4}, {attack = 'fgsm', eps = 8}]")
    assert len(linepatrol.study(path, out, rows="small").tables) == 3
    scores = [float(row["map50"]) for row in table(out / "results.csv")]
    settings = {"weather": "snow", "level": 4, "attack": "fgsm", "eps": 8}
    stressed = linepatrol.stress(home / "set", small_model, **settings)
    wanted = [figures.map50 for figures in (stressed.clean, *stressed.conditions)]
    assert scores == pytest.approx(wanted, abs=1e-5)
    assert len(set(wanted)) == 3


def designed(path, root):
    study = load_study(path)
    photos = load_photos(study, root)
    classes = assume_classes(photos.dataset.labels)
    return design_study(study, photos, classes, path.parent, root, Path("out"))


ROW = "{name = 'a', recipe = 'patrol'}"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("folds = 2\nrows = [{name = 'a', model = 'default'}]", "may have trained on any fold"),
        ("rows = [{name = 'a', recipe = 'acr', from = 'default'}]", "may have trained on any fold"),
        (f"holdout = 'train'\nrows = [{ROW}]", "can't be the holdout"),
        (f"rows = [{ROW}, {{name = 'A!', recipe = 'rppva'}}]", "more different names"),
        (f"rows = [{ROW}, {{name = 'b', like = 'c'}}]", "no earlier row"),
        (f"rows = [{ROW}, {{name = 'b', like = 'a', set.sampling.steps = 4}}]", "can set only"),
        ("rows = [{name = 'a', recipe = 'acr'}]", "needs from"),
        ("rows = [{name = 'a', recipe = 'patrol', set.net.widht = 3}]", "net.widht"),
        (f"seeds = [1, 1]\nrows = [{ROW}]", "given twice"),
        ("holdout = 'test'\nrows = [{name = 'a', model = 'x', optional = true}]", "None of the"),
        (f"recipes.patrl = 'rppva'\nrows = [{ROW}]", "which no row names"),
        (
            "rows = [{name='a', recipe='iddet'}, {name='b', like='a', set.sampling.steps=0}]",
            "steps: Input should be greater",
        ),
        ("base = 'bad.toml'", "another study file"),
        (
            "holdout = 'test'\nrows = [{name = 'a', model = 'leaky'}]",
            "trained on 1 of the hold-out",
        ),
    ],
)
def test_an_unfair_or_unclear_study_is_refused_before_any_training(home, text, message):
    if "leaky" in text:
        card = linepatrol.load_model().card
        seen = Photo(home / "set/test/DJI_0001.JPG").digest[:12]
        folder = shutil.copytree(model_folder("default"), home / "leaky")
        card.model_copy(update={"trained_on": seen}).write(folder)
    (path := home / "bad.toml").write_text(HEAD + text)
    with pytest.raises(InputError, match=message):
        designed(path, home)


def test_what_builds_on_a_finished_model_is_never_scored_on_folds(home):
    refined = "{name = 'b', recipe = 'acr', from = 'default'}, {name = 'c', like = 'b'}"
    rows = f"rows = [{ROW}, {refined}]"
    (path := home / "acr.toml").write_text(HEAD + "folds = 2\nholdout = 'test'\n" + rows)
    assert [cell.scores_fold for cell in designed(path, home).cells] == [True] * 2 + [False] * 4


def test_shares_do_not_depend_on_which_optional_models_a_machine_has(home):
    turns = []
    for model in ("default", "nowhere"):
        rows = f"rows = [{{name = 'm', model = '{model}', optional = true}}, {ROW}]"
        (path := home / "shares.toml").write_text(f"{HEAD}holdout = 'test'\n{rows}")
        turns.append(designed(path, home).cells[-1].turn)
    assert turns == [1, 1]


def test_a_failed_cell_holds_up_no_other_and_acr_is_judged_at_its_models_thresholds(
    home, tmp_path, monkeypatch
):
    monkeypatch.setattr("linepatrol.calibration.fitting.FEWEST", 1)  # so that two photos refit them
    (home / "classes.toml").write_text("insulator.role = 'component'\nrust.role = 'defect'")
    (path := home / "failing.toml").write_text(
        HEAD
        + """holdout = 'set/val'
        rows = [
            {name = 'typo', recipe = 'tiny.toml', set.net.backbone = 'resnet_18'},
            {name = 'frozen', model = 'default', claimed = 0.9},
            {name = 'acr', recipe = 'acr', from = 'frozen', set.refiner.epochs = 1},
        ]"""
    )
    study = load_study(path)
    photos, classes = load_photos(study, home), read_classes(home / "classes.toml")
    design = design_study(study, photos, classes, home, home, tmp_path)
    (failure,) = run_cells(design, design.pending())
    assert failure.startswith("typo, seed 0: ")
    _, frozen, refined = design.cells
    assert refined.card().thresholds != frozen.card().thresholds
    assert refined.result().thresholds == frozen.result().thresholds
    notes = "\n".join(write_report(design, tmp_path)[1])
    assert "2 of the 2 held-out photos are validation photos" in notes
    assert "frozen: it has no class rust" in notes
    assert [(t["row"], t["against"]) for t in table(tmp_path / "tests.csv")] == [("acr", "frozen")]


def test_a_plan_does_not_depend_on_where_the_files_are(home, tmp_path):
    (home / "moved.toml").write_text(HEAD + f"seeds = [0, 1]\nrows = [{ROW}]")
    there = shutil.copytree(home, tmp_path / "there")
    first, second = ([c.plan for c in designed(f / "moved.toml", f).cells] for f in (home, there))
    assert first == second
    assert len(set(first)) == 2


def test_operations_are_counted_as_torch_counts_them(flight):
    default = linepatrol.load_model()
    one_look = default.card.looks.model_copy(update={"max_strings": 0})
    model = Model(default.folder, default.card.model_copy(update={"looks": one_look}))
    net = load_net(default)
    with torch.no_grad(), FlopCounterMode(display=False) as counter:
        net.detect(torch.zeros(1, 576, 768, 3))
    photos = [flight / "DJI_0001.JPG"]
    assert cost.gflops(model, photos) == pytest.approx(counter.get_total_flops() / 1e9)
    assert cost.gflops(default, photos) > 1.1 * cost.gflops(model, photos)
    assert cost.parameters(model) == pytest.approx(sum(map(torch.numel, net.parameters())), 0.01)


@pytest.mark.parametrize(
    "path",
    [p for p in sorted(STUDIES.glob("*.toml")) if "classes" not in p.name],
    ids=lambda p: p.stem,
)
def test_each_shipped_study_is_valid(path):
    study = load_study(path)
    read_classes(STUDIES / study.classes)
    for row in (row for row in study.rows if row.recipe):
        load_any_recipe(study.recipes.get(row.recipe, row.recipe), row.changes, STUDIES)


@pytest.mark.parametrize("name", ["yolo12n", "faster-yolo12n", "rppva"])
def test_a_processors_recipe_has_the_papers_network_and_loss(name):
    small = load_recipe(STUDIES / f"recipes/{name}-cpu.toml")
    full = load_recipe(name, {"net": {"side_prior": small.net.side_prior}})
    assert (small.net, small.loss) == (full.net, full.loss)
