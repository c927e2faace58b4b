from dataclasses import replace

import pytest

import linepatrol
from linepatrol.datasets.load import load_dataset
from linepatrol.model.card import digests
from linepatrol.photos.photo import Photo
from linepatrol.studies.compare_models import compare_models


def verdict(*arguments):
    return str(compare_models(*arguments))


@pytest.fixture(scope="module")
def towers(flight):
    return [replace(s, group=s.path.stem) for s in load_dataset(flight).samples for _ in "ab"]


def knowing(samples, share):
    """A model that gives the true boxes of some photos, and nothing in the others."""
    model, truths = linepatrol.load_model(), {str(s.path): s.truth.objects for s in samples}
    model.detector = lambda photo: truths[photo.name][: 99 * share]
    return model


def test_it_says_which_is_better_only_when_the_towers_can_show_it(towers, monkeypatch):
    blind, perfect = knowing(towers, 0), knowing(towers, 1)
    assert "Too few to tell" in verdict(blind, perfect, towers)
    monkeypatch.setattr("linepatrol.studies.compare_models.FEWEST", 4)
    assert "1.000 for default and 0.000 for default: +1.000" in verdict(blind, perfect, towers)
    assert "The new model beats" in verdict(blind, perfect, towers)
    assert "is worse" in verdict(perfect, blind, towers)
    assert "may be chance" in verdict(perfect, perfect, towers)


def test_a_tower_that_a_model_trained_on_is_not_held_out(towers):
    old = knowing(towers, 1)
    old.card = old.card.model_copy(
        update={"trained_on": digests("", [Photo(towers[0].path).digest])}
    )
    assert "Held-out towers: 7, with 14 photos" in verdict(old, old, towers)
    assert "Can't tell" in verdict(old, old, [replace(s, group="one") for s in towers])
