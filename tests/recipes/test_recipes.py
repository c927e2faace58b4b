import pytest

from linepatrol.core.classes import assume_classes, read_classes
from linepatrol.core.errors import InputError
from linepatrol.recipes.load import load_recipe


def test_a_recipe_file_changes_only_what_it_names(tmp_path):
    (path := tmp_path / "mine.toml").write_bytes(b"\xef\xbb\xbf[optimiser]\r\nbatch = 3\r\n")
    mine, patrol = load_recipe(path), load_recipe("patrol")
    assert (mine.name, mine.optimiser.batch) == ("mine", 3)
    assert (mine.optimiser.rate, mine.net) == (patrol.optimiser.rate, patrol.net)


def test_a_base_file_is_found_beside_the_recipe(tmp_path):
    (tmp_path / "first.toml").write_text("base = 'rppva'\noptimiser.batch = 3")
    (tmp_path / "second.toml").write_text("base = 'first.toml'\nnet.pg_ra = 'off'")
    recipe = load_recipe(tmp_path / "second.toml")
    assert (recipe.optimiser.batch, recipe.net.pg_ra, recipe.net.blocks) == (3, "off", "lr-relan")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[optimiser]\nbacth = 3", "optimiser.bacth: there is no such setting"),
        ("[looks]\nsize = 100", "looks.size.*multiple of 32"),
        ("base = 'other'", "base must be a file or one of acr"),
        ("base = 'mine.toml'", "is its own base"),
        ("net.backbone = 'fasternet'", "no pretrained weights"),
        ("net.int8_attention = true", "needs blocks"),
        ("net = {blocks = 'sgc2f', width = 48}", "multiple of 64"),
        ("base = 'iddet'\nnet.pg_ra = 'top'", "no neck, blocks or pg_ra"),
        ("base = 'iddet'\nloss.box_loss = 'siou'", "its own box loss"),
        ("augment.mosaic = 1", "augment.mosaic does nothing without views.whole"),
        ("sampling.steps = 4", "sampling.steps does nothing in a one-stage detector"),
        ("base = 'iddet'\nloss.focal = 2", "loss.focal does nothing"),
        ("loss.inner_ratio = 1", "does nothing with ciou"),
        ("refining.above = 0.5", "a refiner, not a detector"),
        ("views.whole = true", "max_strings = 0"),
        ("loss.box_loss = 'iou'", "'wise-shape-iou'"),
        ("base = 'acr'", "a refiner, not a detector"),
        ("[net", "not valid TOML"),
    ],
)
def test_a_fault_in_a_recipe_is_named(tmp_path, text, message):
    (path := tmp_path / "mine.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        load_recipe(path)


def test_labels_resolve_by_name_or_alias_in_any_case(tmp_path):
    (path := tmp_path / "classes.toml").write_text(
        "[insulator]\nrole = 'component'\n"
        "[broken]\nrole = 'defect'\npart_of = 'insulator'\naliases = ['missing disc']"
    )
    labels = ["Insulator", "Missing_Disc", "nest"]
    assert list(map(read_classes(path).resolve, labels)) == ["insulator", "broken", None]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no classes"),
        ("[a]\nrole = 'defect'\npart_of = 'b'", "part of 'b'"),
        ("[a]\nrole = 'defect'\n[b]\nrole = 'defect'\naliases = ['A']", "names both a and b"),
    ],
)
def test_contradictory_classes_are_refused(tmp_path, text, message):
    (path := tmp_path / "classes.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        read_classes(path)


def test_assumed_roles_report_what_they_do_not_know():
    classes = assume_classes(["insulator", "broken insulator", "good disc", "damper", "xyz"])
    assert classes.defects == classes.parts == ["broken insulator", "xyz"]
    assert classes.parents == ["insulator"]


def test_things_of_the_structure_are_not_taken_for_parts_of_a_string():
    others = ["nest", "Bird_Nests", "rust", "corrosion", "slipped damper", "sign", "vegetation"]
    parts = ["rusty cap", "missing shell", "pollution"]
    classes = assume_classes(["insulator", *others, *parts])
    assert (classes.defects, classes.parts) == ([*others, *parts], parts)


def test_a_recipe_in_another_letter_case_is_the_same(tmp_path):
    (tmp_path / "a.toml").write_text('\ufeff[Loss]\r\nBox_Loss = "SIoU"\r\n', "utf-8")
    assert (
        load_recipe(tmp_path / "a.toml").loss
        == load_recipe("patrol", {"loss": {"box_loss": "siou"}}).loss
    )


def test_only_a_network_that_learns_upside_down_takes_a_half_turn():
    assert load_recipe("patrol").looks.half_turn
    for changes in ({"views": {"upright": True}}, {"net": {"pg_ra": "top"}}):
        assert not load_recipe("patrol", changes).looks.half_turn
    assert not load_recipe("yolo12n").looks.half_turn
