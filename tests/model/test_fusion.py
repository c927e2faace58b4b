import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from ensemble_boxes import weighted_boxes_fusion
from hypothesis import given
from hypothesis import strategies as st

import linepatrol
from linepatrol.core.axes import Axis
from linepatrol.core.boxes import Detections
from linepatrol.model.fusion import Fused, Member, fuse, fused_card
from linepatrol.model.loading import model_folder

BOX = [10, 10, 50, 50]


@given(st.integers(0, 10_000), st.integers(2, 4))
def test_fusion_equals_ensemble_boxes(seed, models):
    rng = np.random.default_rng(seed)
    objects = np.array([[0.1, 0.1, 0.4, 0.4], [0.2, 0.15, 0.5, 0.45], [0.6, 0.6, 0.9, 0.8]])
    boxes = objects[rng.integers(3, size=(models, 5))] + rng.uniform(-0.05, 0.05, (models, 5, 4))
    scores = rng.uniform(0.05, 1, (models, 5))
    expected = weighted_boxes_fusion(boxes, scores, np.zeros((models, 5)), iou_thr=0.55)
    found = Detections.of(boxes, ["a"] * 5 * models, scores.ravel())
    ours = fuse(found, models).ranked()
    assert ours.boxes == pytest.approx(expected[0], abs=1e-5)
    assert ours.scores == pytest.approx(expected[1], abs=1e-5)


def member(labels, scores, knows, threshold=0.9):
    found = Detections.of([BOX] * len(labels), labels, scores)
    return Member(lambda _: found, {n: n for n in knows}, dict.fromkeys(knows, threshold))


def fused(*members, threshold=0.9):
    return Fused(members, dict.fromkeys("ab", threshold))(None)


def test_a_faint_box_that_one_of_two_models_sees_gets_half_its_score():
    assert fused(member(["a"], [0.8], "a"), member([], [], "a")).scores.tolist() == [0.4]


@given(st.floats(0.01, 0.99), st.floats(0.01, 0.99), st.floats(0.01, 1), st.integers(1, 3))
def test_what_a_member_would_report_is_reported(own, joint, score, others):
    members = [member(["a"], [score], "a", own), *[member([], [], "a")] * others]
    reported = fused(*members, threshold=joint).above({"a": joint})
    assert len(reported) == (score >= own or score / (1 + others) >= joint)


def test_a_double_string_keeps_both_its_axes_and_their_discs():
    axes = [Axis.of([[10, 10 + n], [50, 40 + n]], 5) for n in (0, 10)]
    double = Detections.of([BOX] * 2, ["a"] * 2, [0.95, 0.92]).with_axes(axes)
    follows = Member(lambda _: replace(double, discs=np.array([7, 8])), {"a": "a"}, {"a": 0.5})
    found = fused(follows, member(["a"], [0.99], "a"), threshold=0.5)
    assert (list(found.axes), found.discs.tolist()) == (axes, [7, 8])


def test_a_model_has_no_vote_on_a_class_that_it_does_not_know():
    assert fused(member(["b"], [0.8], "ab"), member([], [], "a")).scores.tolist() == [0.8]


def test_a_faint_second_box_does_not_dilute_a_sure_one():
    found = fused(member(["a", "a"], [0.8, 0.002], "a"), member(["a"], [0.8], "a"))
    assert found.scores.tolist() == [0.8]


def renamed_default(tmp_path, **broken):
    folder = shutil.copytree(model_folder("default"), tmp_path / "other")
    card = json.loads((folder / "model.json").read_text())
    card["classes"]["Defect"] = card["classes"].pop("broken") | {"aliases": []} | broken
    card["curves"]["Defect"] = card["curves"].pop("broken")
    card["graphs"]["detector"]["classes"] = ["insulator", "Defect", "flashover", "nest"]
    (folder / "model.json").write_text(json.dumps(card))
    return folder


def test_models_are_joined_by_class_name_or_alias(tmp_path, flight):
    alone, photo = linepatrol.load_model(), flight / "DJI_0005.JPG"
    both = linepatrol.load_model(["default", renamed_default(tmp_path, threshold=0.31)])
    mean = pytest.approx((alone.card.thresholds["broken"] + 0.31) / 2)
    assert both.card.thresholds == alone.card.thresholds | {"broken": mean}
    assert both.digest != alone.digest
    fused, single = both.detect(photo, 0.1), alone.detect(photo, 0.1)
    assert fused.labels.tolist() == single.labels.tolist()
    assert fused.boxes == pytest.approx(single.boxes)


def test_a_fusion_knows_every_name_of_a_class_in_either_order(tmp_path):
    cards = [linepatrol.load_model(m).card for m in (renamed_default(tmp_path), "default")]
    for classes in (fused_card(order).roles for order in (cards, cards[::-1])):
        assert len(classes.names) == 4
        assert classes.resolve("broken") == classes.resolve("defect") is not None


def test_models_that_disagree_on_a_role_are_refused(tmp_path):
    models = ("default", renamed_default(tmp_path, role="component"))
    with pytest.raises(linepatrol.InputError, match="whether Defect is a defect"):
        fused_card([linepatrol.load_model(model).card for model in models])


def test_a_calibrated_fusion_is_a_model_folder(cli, flight, tmp_path):
    two = ("--model", "default", "--model", renamed_default(tmp_path))
    assert "Give --output" in cli("model", "calibrate", flight, *two, code=2).stderr
    cli("model", "calibrate", flight, *two, "-o", "fused")
    direct = cli("detect", flight / "DJI_0005.JPG", *two, "--min-score", 0.1).stdout
    shutil.rmtree(tmp_path / "other")
    assert (
        cli("detect", flight / "DJI_0005.JPG", "--model", "fused", "--min-score", 0.1).stdout
        == direct
    )
    assert linepatrol.inspect(flight, tmp_path / "survey", tmp_path / "fused").inspected == 8
