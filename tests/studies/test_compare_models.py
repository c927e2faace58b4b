from dataclasses import replace

import pytest
from painted import painted_model

from linepatrol.core.boxes import Detections
from linepatrol.datasets.load import load_dataset
from linepatrol.datasets.sample import Truth
from linepatrol.model.card import digests
from linepatrol.studies.compare_models import Counts, compare_models

REAL, REJECTED, ELSEWHERE = ([x, 0, x + 20, 20] for x in (0, 100, 200))


def broken(*boxes):
    return Detections.of(boxes, ["broken"] * len(boxes))


@pytest.fixture(scope="module")
def reviewed(flight):
    """Eight towers of two photos, each with a confirmed finding and a rejected one."""
    truth, samples = Truth(broken(REAL), absent=broken(REJECTED)), load_dataset(flight).samples
    return [replace(s, truth=truth, group=s.path.stem) for s in samples for _ in "ab"]


@pytest.fixture(scope="module")
def checked(reviewed):
    return [replace(s, truth=replace(s.truth, labelled=frozenset(["broken"]))) for s in reviewed]


def saying(*boxes, folder=None):
    model = painted_model()
    model.detector, model.folder = lambda photo: broken(*boxes), folder or model.folder
    return model


def test_it_counts_what_each_finds_and_gives_the_command_for_the_better(checked, tmp_path):
    old, new = saying(REJECTED, ELSEWHERE), saying(REAL, ELSEWHERE, folder=tmp_path / "my model")
    compared = compare_models(old, new, checked)
    assert compared.before == {"broken": Counts(16, found=0, false_alarms=32)}
    assert compared.after == {"broken": Counts(16, found=16, false_alarms=16)}
    assert (compared.verdict, compared.wins, compared.chance) == ("better", 8, 1 / 2**8)
    assert str(compared).splitlines()[2].split() == ["broken", "16", "0", "16", "32", "16"]
    assert str(compared).endswith(f"--model '{tmp_path / 'my model'}'")
    backwards = compare_models(new, old, checked)
    assert (backwards.verdict, backwards.use) == ("worse", compared.use)
    assert compare_models(old, old, checked).verdict == "chance"


def test_a_missed_defect_outweighs_a_few_false_alarms(checked):
    assert compare_models(saying(REAL, REJECTED, ELSEWHERE), saying(), checked).verdict == "worse"


def test_alarms_that_nobody_judged_neither_win_nor_condemn(reviewed, checked):
    old, other = saying(REAL, REJECTED), saying(REAL, ELSEWHERE)
    assert compare_models(old, saying(REAL), reviewed).verdict == "better"
    compared = compare_models(old, other, reviewed)
    assert compared.after["broken"] == Counts(16, found=16, false_alarms=0, unjudged=16)
    assert compared.verdict == "chance"
    assert compare_models(saying(REAL), other, reviewed).verdict == "unjudged"
    assert compare_models(saying(REAL), other, checked).verdict == "worse"


def test_many_photos_of_few_towers_settle_nothing(checked, tmp_path):
    old, new = saying(), saying(REAL, folder=tmp_path)
    compared = compare_models(old, new, checked[:8] * 5)
    assert (compared.verdict, compared.use) == ("too few", "default")
    assert "Too few to tell" in str(compared)
    assert compare_models(old, new, checked[:10]).verdict == "better"


@pytest.mark.parametrize("how", ["trained_on", "tuned_on"])
def test_a_tower_that_a_model_has_seen_is_not_held_out(checked, how):
    old = saying(REAL)
    old.card = old.card.model_copy(update={how: digests("", [checked[0].origin])})
    assert "Held-out towers: 7, with 14 photos" in str(compare_models(old, saying(), checked))
    one = compare_models(old, old, [replace(s, group="one") for s in checked])
    assert (one.verdict, one.before) == ("too few", {})
