from dataclasses import replace

import pytest

import linepatrol
from linepatrol.calibration.fitting import calibrate, fitted
from linepatrol.core.errors import InputError
from linepatrol.datasets.load import load_dataset
from linepatrol.datasets.sample import Dataset
from linepatrol.model.loading import Model
from linepatrol.photos.photo import Photo


@pytest.fixture(scope="module")
def samples(flight):
    return load_dataset(flight).samples


@pytest.fixture(scope="module")
def model(samples):
    """The default model, as if it had trained on all but two of the photos."""
    default = linepatrol.load_model()
    seen = " ".join(Photo(sample.path).digest[:12] for sample in samples[:6])
    return Model(default.folder, default.card.model_copy(update={"trained_on": seen}))


def test_calibration_keeps_off_test_and_training_photos(model, samples):
    with pytest.raises(InputError, match="no validation split"):
        calibrate(model, Dataset("a", splits={"test": samples}), None)
    with pytest.raises(InputError, match="trained on all"):
        calibrate(model, Dataset("a", splits={"val": samples[:6]}), None)


def test_the_card_keeps_the_scores_that_still_hold_and_notes_the_photos(model, samples):
    dataset = Dataset("a", splits={"test": samples})
    card = calibrate(model, dataset, "test")
    *earlier, new = card.measured
    assert new.photos == 2
    assert [m.scores["map50"] for m in earlier] == [m.scores["map50"] for m in model.card.measured]
    assert not any("stray_boxes" in one.scores for one in earlier)
    assert linepatrol.evaluate(dataset, Model(model.folder, card)).tuned_on == 2


def test_photos_that_all_show_strings_do_not_make_faint_strings_count(flight):
    card, samples = linepatrol.load_model().card, load_dataset(flight).samples
    found = [sample.truth.objects for sample in samples]
    for curves, least in ((card.curves, 0.5), ({}, 0.25)):
        draft = card.model_copy(update={"curves": curves})
        thresholds = fitted(draft, [("a", samples * 5)], found * 5, "val").thresholds
        unboxed = {"nest": card.thresholds["nest"]}
        assert thresholds == {"insulator": least, "broken": 0.05, "flashover": 0.05} | unboxed


def test_a_few_boxes_move_no_fitted_threshold_and_another_only_as_far_as_they_must(samples):
    card = linepatrol.load_model().card
    faint = [replace(s.truth.objects, scores=s.truth.objects.scores * 0.2) for s in samples]
    draft = card.model_copy(update={"unfitted": ["flashover"]})
    thresholds = fitted(draft, [("a", samples)], faint, "val").thresholds
    assert thresholds["broken"] == card.thresholds["broken"]
    assert 0.05 < thresholds["flashover"] <= 0.2 < card.thresholds["flashover"]
