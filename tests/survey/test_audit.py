import pytest
from flown import CHIP, STRING, shoot
from painted import paint
from reviewed import survey_in

import linepatrol

pytestmark = pytest.mark.usefixtures("following")


@pytest.fixture
def photos(tmp_path, model):
    """Ids in the audit's order: of two flagged photos, of three sound ones, and of a dark one."""
    for n, objects in enumerate([[STRING, CHIP]] * 2 + [[STRING]] * 3):
        shoot(tmp_path / f"in/{n}.jpg", objects, 300 * n, -12, 99 * n)
    shoot(tmp_path / "in/5.jpg", [], 2000, -12, 999, pixels=paint([]))
    ranked = linepatrol.inspect(tmp_path / "in", tmp_path / "survey", model).outcomes
    parts = ranked[:2], ranked[2:5], ranked[5:]
    return [[one.id for one in sorted(part, key=lambda one: one.digest)] for part in parts]


@pytest.fixture
def audit(tmp_path):
    return lambda: survey_in(tmp_path / "survey").audit


def test_it_counts_only_an_unbroken_random_run_and_the_models_labels(photos, act, audit):
    _, (first, second, third), _ = photos
    act("decide", [1, 2], status="confirmed")
    act("check", [third])
    assert audit() is None
    act("check", [first])
    act("draw", first, (0, 0, 9, 9), "broken")
    act("draw", second, (0, 0, 9, 9), "nest")
    assert (audit().unflagged, audit().sample, audit().missed_in_all) == (3, 1, (3, 1, 3))
    assert audit().miss_rate == pytest.approx((3 / 5, 1 / 3, 3 / 5))
    act("check", [second])
    assert audit().missed_in_all == (1, 1, 1)
    assert "broken or flashover only" in str(audit())


def test_what_a_person_drew_is_no_catch(photos, act, audit):
    flagged, sound, _ = photos
    act("decide", [1, 2], status="rejected")
    for photo in flagged:
        act("draw", photo, (0, 0, 9, 9), "broken")
    act("check", sound)
    assert (audit().caught, audit().miss_rate) == (0, (1, 1, 1))


def test_no_rate_is_given_while_it_would_be_unsound(photos, act, audit):
    flagged, sound, _ = photos
    act("check", sound)
    act("draw", sound[0], (0, 0, 9, 9), "broken")
    assert (audit().miss_rate, "until every finding is reviewed" in str(audit())) == (None, True)
    act("decide", [1], status="confirmed")
    act("decide", [2], status="rejected")
    assert (audit().miss_rate, audit().withheld) == (None, "rejected unchecked")
    act("check", flagged)
    assert audit().miss_rate == (0.5, 0.5, 0.5)


def test_photos_that_cannot_be_judged_neither_block_it_nor_count_as_clean(photos, act, audit):
    _, (first, *rest), dark = photos
    act("judge", [first], False)
    act("check", [*rest, *dark])
    assert (audit().sample, audit().unflagged, audit().left_out) == (2, 2, 2)
