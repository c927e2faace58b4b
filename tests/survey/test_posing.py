"""From photos round a drawn tower to its strings, findings and changes."""

import shutil
from pathlib import Path

import pytest
from flown import tower_list
from linepatrol.survey.geometry.poses import posing
from painted import painted_model
from reviewed import survey_in
from towered import orbit, photograph, sighted

import linepatrol
from linepatrol.api.review import Conflict
from linepatrol.datasets.load import load_dataset
from linepatrol.survey.exports.orders import work_orders
from linepatrol.survey.pipeline import matching

DEFECTS = [(4, 3), (4, 9), (5, 3)]
LONE, SIZE = (3, 7), (1600, 1200)
VIEWS = {f"{n}.jpg": view for n, view in enumerate(orbit(range(50, 150, 18), size=SIZE))}
LATER = {
    f"later {n}.jpg": view for n, view in enumerate(orbit(range(60, 140, 22), seed=1, size=SIZE))
}


@pytest.fixture(scope="module")
def flown(tmp_path_factory):
    """The photos, and a function that inspects some with a model that sees these defects."""
    home, model = tmp_path_factory.mktemp("tower"), painted_model()
    for second, (name, view) in enumerate(VIEWS.items()):
        photograph(home / "in" / name, view, 5 * second)
    for second, (name, view) in enumerate(LATER.items()):
        photograph(home / "later" / name, view, 9000 + 5 * second, drift=(1.5, -2))
    towers = tower_list(home / "towers.csv", [("T1", 0, 0)])

    def inspect(photos, survey, defects=DEFECTS, **options):
        def detector(photo):
            name = Path(photo.name).name
            return sighted((VIEWS | LATER)[name], [*defects, *[LONE] * (name == "2.jpg")])[0]

        model.detector = detector
        return linepatrol.inspect(photos, survey, model, towers=towers, **options)

    return home, inspect


@pytest.fixture(scope="module")
def posed(flown):
    home, inspect = flown
    return inspect(home / "in", home / "survey", strings=6)


@pytest.fixture
def copied(posed, tmp_path):
    return shutil.copytree(posed.folder, tmp_path / "survey")


def test_each_string_and_each_defect_counts_once(posed):
    (tower,) = posed.towers
    assert (tower.strings, tower.coverage) == (6, "seen")
    assert sorted(one.disc for one in posed.findings) == [3, 3, 7, 9]
    assert sorted(len(order.findings) for order in work_orders(posed)[tower.id]) == [1, 1, 2]
    first = next(one for one in posed.findings if one.disc == 9)
    assert first.whereabouts == "south-east side, 20 m above take-off, disc 9 from the tower end"
    assert first.seen == "seen in 6 of 6 views"
    assert first.seen in posed.report.read_text("utf-8")


def test_a_defect_that_other_views_do_not_show_ranks_last_and_stays(posed):
    assert (posed.findings[-1].disc, posed.findings[-1].score) == (7, pytest.approx(0.81))
    assert posed.findings[-1].seen.startswith("seen in 1 of ")
    assert posed.findings[-1].views >= 4


def test_a_second_run_poses_nothing_again(flown, copied, posed, monkeypatch):
    monkeypatch.setattr(matching, "pose", None)
    again = flown[1](flown[0] / "in", copied, strings=12)
    assert again.findings == posed.findings
    assert (again.towers[0].coverage, again.towers[0].remarks) == (
        "partly seen",
        "6 of 12 strings seen",
    )


def test_failing_to_pose_loses_no_finding_and_decided_ones_join_later(
    flown, tmp_path, monkeypatch, act, caplog
):
    home, inspect = flown
    with monkeypatch.context() as patch:
        patch.setattr(posing.sys, "executable", shutil.which("false"))
        patch.setattr(posing, "EVERY_PAIR", 0)
        patch.setattr(matching, "overlapping", lambda *_: [])
        apart = inspect(home / "in", tmp_path / "survey", DEFECTS[:1])
    assert "T1 could not be posed" in caplog.messages[-1]
    twins = [one.id for one in apart.findings if one.photo.name != "2.jpg"]
    assert len(apart.findings) == len(VIEWS) + 1
    decision = act("decide", twins[:1], status="confirmed", label="nest", note="a")
    act("decide", twins[1:2], status="rejected")
    joined = inspect(home / "in", tmp_path / "survey", DEFECTS[:1])
    one = next(one for one in joined.findings if one.status == "confirmed")
    assert (len(one.sightings), one.label, one.note, one.decided_by) == (5, "nest", "a", "ann")
    assert (len(joined.findings), joined.rejected) == (2, 1)
    with pytest.raises(Conflict) as refusal:  # it has gained sightings since
        act("undo", decision)
    act("undo", decision, overriding=refusal.value)
    undone = survey_in(tmp_path / "survey")
    assert [(f.status, f.label) for f in undone.findings] == [("unreviewed", "broken")] * 2
    assert undone.towers[0].confirmed == 0


def test_what_a_person_split_is_not_joined_again(flown, copied, posed, act):
    act("split", posed.findings[0].id, posed.findings[0].sightings[-1].spot)
    act("draw", 1, (5, 5, 30, 30), "nest")  # so that the tower is matched again
    assert len(flown[1](flown[0] / "in", copied).findings) == len(posed.findings) + 2


def test_new_damage_does_not_hide_behind_old(flown, posed, tmp_path):
    home, inspect = flown
    later = inspect(home / "later", tmp_path / "later", [(4, 3), (4, 12), (2, 3)])
    changes = [
        (c.kind, (c.old or c.new).disc)
        for c in linepatrol.compare(posed.folder, later.folder).changes
    ]
    assert sorted(changes) == [
        ("new", 3),
        ("new", 12),
        *(("not seen again", disc) for disc in (3, 7, 9)),
        ("persisting", 3),
    ]


def test_the_real_flight_with_its_labels_for_a_model(shared, tmp_path):
    flight, model = shared / "data/flight", painted_model()
    truth = {sample.path.name: sample.truth.objects for sample in load_dataset(flight).samples}
    model.detector = lambda photo: truth[Path(photo.name).name]
    survey = linepatrol.inspect(
        flight / "test", tmp_path / "s", model, towers=flight / "towers.csv"
    )
    (tower,) = survey.towers
    assert (tower.name, tower.photos, tower.doubtful, tower.strings in (7, 8)) == ("B", 12, 0, True)
    assert sorted(len(one.sightings) for one in survey.findings) == [4, 9]
