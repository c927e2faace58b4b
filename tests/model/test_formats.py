"""Models as released versions stored them. Never change the files."""

import hashlib
import json
import shutil
from pathlib import Path

import pytest

import linepatrol
from linepatrol.model.card import read_card, with_thresholds
from linepatrol.model.loading import model_folder
from linepatrol.nets.layers.backbone import Backbone
from linepatrol.nets.trained import load_net
from linepatrol.photos.photo import Photo
from linepatrol.recipes.schema import Recipe

HERE = Path(__file__).parent
FOLLOWING = ["format_4.json", "format_5.json"]


def test_format_1_gives_the_digest_and_the_box_that_0_1_0_gave(flight):
    model, photo = linepatrol.load_model(HERE / "format_1"), flight / "DJI_0001.JPG"
    assert model.digest == "0f2df1512d6679ee0728912b338e3aac117f086d32d26be7707d545433efd842"
    (box, score, label), *_ = model.detect(photo, 0.05)
    assert box == pytest.approx((219.4, 24.9, 303.5, 371.0), abs=3)
    assert (score, label) == (pytest.approx(0.547, abs=0.03), "insulator")
    _, scores = load_net(model).runners()["detector"](model.looks.first(Photo(photo)).pixels[None])
    assert scores.max() == pytest.approx(score, abs=0.002)


@pytest.mark.parametrize("name", ["format_2.json", "format_3.json", *FOLLOWING])
def test_a_stored_card_opens_whole(name, tmp_path, flight):
    """Its graph is of the same form as format 1's or the default's, which stands in."""
    graphs = model_folder("default") if name in FOLLOWING else HERE / "format_1"
    folder = shutil.copytree(graphs, tmp_path / "model")
    stored = json.loads((HERE / name).read_text())
    own = json.loads((folder / "model.json").read_text())
    stored["graphs"] = own["graphs"]
    if name in FOLLOWING:  # the default's graph scores a class more than 0.5.0's
        stored["classes"].setdefault("nest", own["classes"]["nest"])
    (folder / "model.json").write_text(json.dumps(stored))
    model = linepatrol.load_model(folder)
    opened = model.card.model_dump(mode="json", exclude_unset=True)
    if name not in FOLLOWING:
        assert opened.pop("unfitted") == []
        had_all = stored["recipe"]["net"].pop("all_blocks", False)
        assert opened["recipe"]["net"].pop("single_block", None) == (None if had_all else 3)
    assert opened == stored
    assert len(model.detect(flight / "DJI_0001.JPG", 0.01))


def test_format_4_keeps_the_digest_that_0_5_0_gave_and_has_no_pair_measured(tmp_path):
    shutil.copy(HERE / "format_4.json", tmp_path / "model.json")
    card = read_card(tmp_path)
    digest = hashlib.sha256(card.identity.encode()).hexdigest()
    assert digest == "dd9e631d15a7f38ead1819d17c7d8b7c5e32a3ea74055e62155e59dcab62b035"
    assert (len(card.pairs), any(card.pairs.values())) == (6, False)


def test_what_old_cards_kept_in_a_sentence_or_by_omission_is_migrated(tmp_path):
    folder = shutil.copytree(HERE / "format_1", tmp_path / "model")
    stored = json.loads((folder / "model.json").read_text())
    unfitted = "Its threshold for broken is not fitted. `linepatrol model calibrate` fits it."
    stored["limits"] = ["It is small.", unfitted]
    stored["recipe"]["net"]["backbone"] = "vit_tiny_patch16_224"
    (folder / "model.json").write_text(json.dumps(stored))
    card = linepatrol.model_card(folder)
    assert (card.limits, card.unfitted) == (["It is small."], ["broken"])
    assert card.all_limits == stored["limits"]
    # Those releases built a plain transformer of three blocks, so its weights hold no more.
    backbone = Backbone(Recipe(**card.recipe), (8, 16, 32), False)
    assert len(backbone.model.model.blocks) == 3
    card.write(folder)
    assert linepatrol.model_card(folder).model_dump() == card.model_dump() | {"format": 5}


def test_an_old_model_keeps_its_digest_only_while_it_is_unchanged(small_model):
    lowered = with_thresholds(small_model.classes, dict.fromkeys(small_model.classes.names, 0.01))
    changed = small_model.card.model_copy(update={"classes": lowered})
    assert linepatrol.Model(small_model.folder, changed).digest != small_model.digest
