"""What a review gives to train on."""

import pytest
from flown import BURN, CHIP, STRING, shoot, tower_list

import linepatrol
from linepatrol.core.errors import InputError
from linepatrol.survey.exports.labels import reviewed_photos
from linepatrol.survey.store.contents import read_survey


def known(sample):
    truth = sample.truth
    return sorted(truth.objects.labels), sorted(truth.absent.labels), sorted(truth.labelled)


def test_a_photo_that_is_not_fully_checked_is_known_only_in_its_decided_boxes(run_line, act):
    survey = run_line()
    chip, burn = (f.id for f in sorted(survey.findings, key=lambda finding: finding.label))

    def samples():
        return reviewed_photos(read_survey(survey.folder)).samples

    with pytest.raises(InputError, match="Nothing in survey has been reviewed"):
        samples()
    act("reject", [burn])
    assert list(map(known, samples())) == [(["insulator"], ["flashover"], ["insulator"])]
    act("decide", [chip], status="confirmed", label="flashover")
    act("adjust", chip, chip, (290, 230, 350, 290))
    act("check", [2])
    partly, checked = samples()
    assert known(partly) == (["flashover", "insulator"], ["broken", "flashover"], ["insulator"])
    assert partly.truth.objects.only(["flashover"]).boxes.tolist() == [[290, 230, 350, 290]]
    assert known(checked) == (["insulator"], [], ["broken", "flashover", "insulator"])


def test_a_held_out_tower_has_all_its_photos_and_strings_set_no_threshold(model, act, tmp_path):
    for n in range(10):
        objects = [STRING, BURN, CHIP][: 1 + n % 2 * 2]
        shoot(tmp_path / f"line/{n}.jpg", objects, n // 2 * 300, -12, 9 * n)
    towers = tower_list(tmp_path / "t.csv", [(n, n * 300, 0) for n in range(5)])
    survey = linepatrol.inspect(tmp_path / "line", tmp_path / "survey", model, towers=towers)
    act("confirm", [finding.id for finding in survey.findings])
    splits = reviewed_photos(read_survey(survey.folder)).splits
    counts = {name: (len(part), len({s.group for s in part})) for name, part in splits.items()}
    assert counts == {"train": (3, 3), "val": (1, 1), "test": (2, 1)}
    assert len({sample.group for part in splits.values() for sample in part}) == 5
    assert not splits["val"][0].truth.labelled


def test_a_label_is_part_of_a_string_only_if_the_survey_treats_it_so(run_line, act, tmp_path):
    (profile := tmp_path / "client.toml").write_text("labels = ['odd glaze', 'odd thing']")
    survey = run_line(profile=profile)
    act("draw", 2, (300, 240, 340, 280), "odd glaze")
    act("draw", 2, (10, 10, 90, 90), "odd thing")
    (glaze,) = (f.id for f in read_survey(survey.folder).findings if f.label == "odd glaze")
    act("decide", [glaze], disc=6)
    act("check", [2])
    dataset = reviewed_photos(read_survey(survey.folder))
    assert dataset.classes.parts == ["broken", "flashover", "odd glaze"]
    assert "odd thing" in dataset.classes.defects
    assert not len(dataset.samples[0].truth.ignored)  # it is no sign of a missed string
    linepatrol.export(survey.folder, output=tmp_path / "set", labels="coco")
    assert linepatrol.load_dataset(tmp_path / "set").classes == dataset.classes
