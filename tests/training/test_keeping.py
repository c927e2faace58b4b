"""Teaching a model a new class costs it none of the old ones."""

from dataclasses import replace

import pytest

import linepatrol
from linepatrol.core.classes import assume_classes
from linepatrol.datasets.sample import Dataset, Truth
from linepatrol.training.preparing.data import combine
from linepatrol.training.preparing.lesson import plan_lesson, starting_network
from linepatrol.training.preparing.self_labelling import with_strings


def relabelled(flight, names):
    samples = [
        replace(s, truth=Truth(s.truth.objects.renamed(names), labelled=frozenset(names.values())))
        for s in linepatrol.load_dataset(flight).samples
    ]
    return Dataset("mine", splits={"": samples})


@pytest.fixture(scope="module")
def extended(flight, small_model, tmp_path_factory):
    folder, dataset = tmp_path_factory.mktemp("extended"), relabelled(flight, {"flashover": "nest"})
    return linepatrol.train(dataset, folder, start_from=small_model, epochs=2).model


def test_old_classes_give_the_same_boxes_at_the_same_thresholds(extended, small_model, flight):
    assert extended.classes.names == [*small_model.classes.names, "nest"]
    assert extended.card.thresholds.items() > small_model.card.thresholds.items()
    assert extended.card.limits[1:] == small_model.card.limits
    for path in sorted(flight.glob("*.JPG"))[:3]:
        before, after = (model.detect(path, 0) for model in (small_model, extended))
        assert list(after.only(small_model.classes.names)) == list(before)
        assert len(before)
    assert "nest" in after.labels


def test_teaching_a_class_again_replaces_its_network(extended, flight, tmp_path):
    dataset = relabelled(flight, {"broken": "nest"})
    again = linepatrol.train(
        dataset, tmp_path / "again", start_from=extended.folder, epochs=1
    ).model
    assert again.card.architecture == extended.card.architecture
    assert again.members[0].card.graphs == extended.members[0].card.graphs
    assert again.members[1].card.graphs != extended.members[1].card.graphs
    assert starting_network(extended, ["nest"]) is extended.members[1]
    assert starting_network(extended, ["broken"]) is extended.members[0]


def test_the_other_verbs_take_such_a_model(extended, flight, tmp_path):
    why = linepatrol.explain(flight / "DJI_0001.JPG", tmp_path / "why", extended, top=1, masks=4)
    assert len(why.detections) == 1
    stressed = linepatrol.stress(flight, extended, attack="fgsm", eps=2, photos=1)
    assert stressed.weights_unchanged
    tuned = linepatrol.calibrate(flight, extended, output=tmp_path / "tuned")
    assert tuned.card.architecture == extended.card.architecture
    assert linepatrol.inspect(flight / "DJI_0001.JPG", tmp_path / "survey", tuned).inspected == 1


@pytest.mark.parametrize(
    ("labels", "network", "kept"),
    [
        (["kite"], ["kite"], ["insulator", "broken", "flashover", "nest"]),
        (["nest"], ["nest"], ["insulator", "broken", "flashover"]),
        (
            ["insulator", "dirt"],
            ["insulator", "dirt"],
            ["insulator", "broken", "flashover", "nest"],
        ),
        (["insulator", "nest"], ["nest"], ["insulator", "broken", "flashover"]),
        (["insulator"], ["insulator"], ["broken", "flashover", "nest"]),
        (["insulator", "defect", "rust"], ["insulator", "broken", "rust"], ["flashover", "nest"]),
        (["insulator", "defect"], ["insulator", "broken"], ["flashover", "nest"]),
        (["insulator", "defect", "flashover"], ["insulator", "broken", "flashover"], ["nest"]),
        (
            ["insulator", "defect", "flashover", "nest"],
            ["insulator", "broken", "flashover", "nest"],
            None,
        ),
    ],
)
def test_what_is_boxed_is_learnt_but_strings_stay_with_their_parts(labels, network, kept):
    parent = linepatrol.load_model()
    wanted = assume_classes(labels, parent.classes)
    classes, keeping = plan_lesson(parent, wanted, wanted.names)
    assert (classes.names, keeping and keeping.names) == (network, kept)


def test_parts_with_no_string_boxed_get_the_parents_strings(flight):
    parent, true = linepatrol.load_model(), linepatrol.load_dataset(flight).samples[0].truth.objects
    (sample,) = with_strings(
        relabelled(flight, {"broken": "broken"}).samples[:1], parent, parent.classes
    )
    assert sample.truth.objects.labels.tolist() == ["broken", "insulator"]
    assert sample.truth.objects.boxes[1] == pytest.approx(true.only(["insulator"]).boxes[0], abs=30)


@pytest.mark.parametrize("splits", [{"": slice(8)}, {"train": slice(7), "val": slice(7, 8)}])
def test_validation_has_boxes_of_every_class_that_is_learnt(flight, splits):
    dataset = linepatrol.load_dataset(flight)
    parts = {name: dataset.samples[part] for name, part in splits.items()}
    data = combine([Dataset("a", splits=parts)], (), assume_classes(dataset.labels))
    for samples in (data.train, data.val[0][1]):
        assert Dataset("", splits={"": samples}).labels == dataset.labels
    assert len(data.train) + len(data.val[0][1]) == 8


def test_a_set_with_no_negatives_gets_a_warning(flight, caplog):
    dataset = relabelled(flight, {"flashover": "nest"})
    combine([dataset], (), classes := assume_classes(["nest"]))
    assert "Every training photo" not in caplog.text
    showing = [sample for sample in dataset.samples if len(sample.truth.objects)]
    combine([Dataset("a", splits={"": showing})], (), classes)
    assert "Every training photo shows nest" in caplog.text
