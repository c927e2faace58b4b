"""From photos round a drawn tower to its strings, findings and changes."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from flown import tower_list
from painted import painted_model
from reviewed import survey_in
from towered import STRINGS, disc_at, orbit, photograph, sighted

import linepatrol
from linepatrol.api.review import Conflict
from linepatrol.core.visibility import Visibility
from linepatrol.datasets.load import load_dataset
from linepatrol.survey.exports.orders import work_orders
from linepatrol.survey.pipeline import fusing, matching
from linepatrol.survey.record.sightings import middle_of

DEFECTS = [(4, 3), (4, 9), (5, 3)]
DAMAGED = "right phase, towards tower T0"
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
    towers = tower_list(home / "towers.csv", [("T0", 0, -300), ("T1", 0, 0), ("T2", 0, 300)])

    def inspect(photos, survey, defects=DEFECTS, **options):
        def detector(photo):
            name = Path(photo.name).name
            return sighted((VIEWS | LATER)[name], [*defects, *[LONE] * (name == "2.jpg")])[0]

        model.detector = detector
        return linepatrol.inspect(photos, survey, model, towers=towers, **options)

    return home, inspect


@pytest.fixture(scope="module")
def placed(flown):
    home, inspect = flown
    return inspect(home / "in", home / "survey", strings=6)


@pytest.fixture
def copied(placed, tmp_path):
    return shutil.copytree(placed.folder, tmp_path / "survey")


def test_each_string_and_each_defect_counts_once(placed):
    tower = placed.towers[1]
    assert (tower.strings, tower.coverage) == (6, "seen")
    assert sorted(one.disc for one in placed.findings) == [3, 3, 7, 9]
    assert sorted(len(order.findings) for order in work_orders(placed)[tower.id]) == [1, 1, 2]
    first = next(one for one in placed.findings if one.disc == 9)
    assert first.whereabouts == f"{DAMAGED}, 20 m above take-off, disc 9 from the tower end"
    assert first.seen == "seen in 6 of 6 views"
    assert first.seen in placed.report.read_text("utf-8")


def test_a_defect_that_other_views_do_not_show_ranks_last_and_stays(placed):
    assert (placed.findings[-1].disc, placed.findings[-1].score) == (7, pytest.approx(0.81))
    assert placed.findings[-1].seen.startswith("seen in 1 of ")
    assert placed.findings[-1].views >= 4


def test_a_second_run_places_nothing_again(flown, copied, placed, monkeypatch):
    monkeypatch.setattr(matching, "locate", None)
    again = flown[1](flown[0] / "in", copied, strings=12)
    assert again.findings == placed.findings
    assert (again.towers[1].coverage, again.towers[1].remarks) == (
        "partly seen",
        "6 of 12 strings seen",
    )


def test_failing_to_place_loses_no_finding_and_decided_ones_join_later(
    flown, tmp_path, monkeypatch, act, caplog
):
    home, inspect = flown
    with monkeypatch.context() as patch:
        patch.setattr(matching, "locate", lambda *_: 1 / 0)
        patch.setattr(matching, "overlapping", lambda *_: [])
        apart = inspect(home / "in", tmp_path / "survey", DEFECTS[:1])
    assert "T1 could not be placed" in caplog.text
    twins = [one.id for one in apart.findings if one.photo.name != "2.jpg"]
    assert len(apart.findings) == len(VIEWS) + 1
    decision = act("decide", twins[:1], status="confirmed", label="nest", note="a")
    act("decide", twins[1:2], status="rejected")
    act("draw", 1, (5, 5, 30, 30), "nest")  # so that the tower is matched again
    joined = inspect(home / "in", tmp_path / "survey", DEFECTS[:1])
    joined.findings[:] = [one for one in joined.findings if one.score]
    one = next(one for one in joined.findings if one.status == "confirmed")
    assert (len(one.sightings), one.label, one.note, one.decided_by) == (5, "nest", "a", "ann")
    assert (len(joined.findings), joined.rejected) == (2, 1)
    with pytest.raises(Conflict) as refusal:  # it has gained sightings since
        act("undo", decision)
    act("undo", decision, overriding=refusal.value)
    undone = survey_in(tmp_path / "survey")
    assert [(f.status, f.label) for f in undone.findings if f.score] == [
        ("unreviewed", "broken")
    ] * 2


def test_what_a_person_split_is_not_joined_again(flown, copied, placed, act):
    act("split", placed.findings[0].id, placed.findings[0].sightings[-1].spot)
    act("draw", 1, (5, 5, 30, 30), "nest")  # so that the tower is matched again
    assert len(flown[1](flown[0] / "in", copied).findings) == len(placed.findings) + 2


def test_new_damage_does_not_hide_behind_old(flown, placed, tmp_path):
    home, inspect = flown
    later = inspect(home / "later", tmp_path / "later", [(4, 3), (4, 12), (2, 3)])
    changes = [
        (c.kind, (c.old or c.new).disc)
        for c in linepatrol.compare(placed.folder, later.folder).changes
    ]
    assert sorted(changes) == [
        ("new", 3),
        ("new", 12),
        *(("not seen again", disc) for disc in (3, 7, 9)),
        ("persisting", 3),
    ]


def strings_of(survey):
    (tower,) = (tower for tower in survey.towers() if tower.photos)
    return tower, {string.name: string for string in survey.tower_contents(tower.id).strings}


def test_strings_are_named_from_the_lists_direction(placed):
    with linepatrol.open_survey(placed.folder) as survey:
        _, strings = strings_of(survey)
    sides, spans = ("left", "middle", "right"), ("T0", "T2")
    assert set(strings) == {f"{side} phase, towards tower {t}" for side in sides for t in spans}
    assert [(s.discs, s.seen, s.state) for s in strings.values()] == [(14, 14, "seen")] * 6
    (strip,) = strings[DAMAGED].strips
    middles = sorted((mark.start + mark.end) / 2 for mark in strip.marks)
    assert [c.number for x in middles for c in strip.cells if c.start < x < c.end] == [3, 9]


def test_a_disc_is_shown_in_the_views_that_have_no_box_of_it(placed):
    with linepatrol.open_survey(placed.folder) as survey:
        others = survey.finding_context(placed.findings[-1].id).other_views
    assert len(others) >= 3
    for other in others:
        (true,) = VIEWS[Path(other.name).name].pixels([disc_at(STRINGS[LONE[0]], LONE[1])])
        assert middle_of(other.box) == pytest.approx(true, abs=2)


def test_a_persons_name_and_count_last_into_the_next_year(flown, copied, tmp_path):
    with linepatrol.open_survey(copied, who="ann") as survey:
        tower, strings = strings_of(survey)
        with pytest.raises(linepatrol.InputError, match="Another string of this tower"):
            survey.name_string(tower, strings[DAMAGED].key, "LEFT phase,  towards tower T2")
        survey.name_string(tower, strings[DAMAGED].key, "=L3 south")
        with pytest.raises(Conflict):
            survey.count_discs(tower, strings[DAMAGED].key, 28)
        counted = survey.count_discs(strings_of(survey)[0], strings[DAMAGED].key, 28)
        on_it = [one for one in survey.contents().findings if one.string_name == "=L3 south"]
        assert {(one.discs, (one.disc + 1) // 2) for one in on_it} == {(28, 3), (28, 9)}
        survey.undo(counted)
    linepatrol.carry_over(copied, tmp_path / "later")
    later = flown[1](flown[0] / "later", tmp_path / "later", [(4, 12)])
    assert [(one.string_name, one.disc) for one in later.findings] == [("=L3 south", 12)]


def test_a_miss_that_is_drawn_joins_its_disc(copied, placed):
    view, before = VIEWS["0.jpg"], placed.findings[-1]
    ((x, y),) = view.pixels([disc_at(STRINGS[LONE[0]], LONE[1])])
    with linepatrol.open_survey(copied, who="ann") as survey:
        made = survey.draw(survey.photos()[0], (x - 9, y - 9, x + 9, y + 9), "broken")
        after = survey.finding(*made.findings)
    assert (after.id, after.at_disc, len(after.sightings)) == (before.id, 7, 2)


def hiding(view, string, discs, state="covered"):
    """As a model reports it that knows which discs show. `discs` count from the tower end."""
    found, truth = sighted(view, [])
    if string not in truth:
        return found
    i, axes = truth.index(string), list(found.axes)
    hidden = view.pixels([disc_at(STRINGS[string], disc) for disc in discs])
    is_hidden = np.linalg.norm(axes[i].discs[:, None] - hidden, axis=2).min(axis=1) < 0.1
    shown = Visibility.all_shown(axes[i].discs).hiding(is_hidden, state)
    axes[i] = replace(axes[i], visibility=shown)
    return found.with_axes(axes)


@pytest.fixture
def inspect_with(flown, tmp_path):
    """With a model that gives what a function makes of a photo's name and view."""

    def inspect(seeing, **options):
        model = painted_model()
        model.detector = lambda photo: seeing(name := Path(photo.name).name, VIEWS[name])
        towers, photos = flown[0] / "towers.csv", flown[0] / "in"
        return linepatrol.inspect(photos, tmp_path / "survey", model, towers=towers, **options)

    return inspect


@pytest.mark.parametrize(
    ("elsewhere", "missing"), [([1, 2, 3, 4], "discs 2 to 4 are behind steel"), ([1, 9], "")]
)
def test_a_string_is_seen_once_each_disc_shows_in_some_view(inspect_with, elsewhere, missing):
    def seeing(name, view):
        return hiding(view, 4, [2, 3, 4, 5] if name == "3.jpg" else elsewhere)

    tower = inspect_with(seeing, strings=5).towers[1]
    assert tower.state == ("partly seen" if missing else "no defect seen")
    assert tower.missing == (missing and f"{DAMAGED}: {missing}")


def test_a_look_clears_an_unmeasured_kind_but_not_what_is_out_of_frame(inspect_with, tmp_path):
    def seeing(_, view):
        found = hiding(view, 4, [14], "out-of-frame")
        return replace(found, kind=np.full(len(found), "composite"))

    tower = inspect_with(seeing, strings=6).towers[1]
    assert (tower.strings, tower.coverage) == (0, "partly seen")
    assert tower.waiting.startswith("a person must look along 5 composite insulators")
    with linepatrol.open_survey(tmp_path / "survey", who="ann") as survey:
        looked = survey.look_along(strings_of(survey)[0])
        tower, strings = strings_of(survey)
        assert (tower.strings, tower.waiting, strings[DAMAGED].looked_by) == (5, "", "ann")
        assert tower.missing == f"{DAMAGED}: disc 14 is out of frame"
        survey.undo(looked)
        assert strings_of(survey)[0].strings == 0


def test_a_look_holds_only_for_the_photos_that_were_looked_at(inspect_with, tmp_path):
    def seeing(_, view):
        return replace(found := sighted(view, [])[0], kind=np.full(len(found), "composite"))

    assert inspect_with(seeing, strings=6).towers[1].state == "not verified"
    with linepatrol.open_survey(tmp_path / "survey", who="ann") as survey:
        survey.look_along(strings_of(survey)[0])
        tower, strings = strings_of(survey)
        assert tower.state == "no defect seen"
        survey.judge(survey.photos_by_id([strings[DAMAGED].strips[0].photo]), False)
        assert strings_of(survey)[0].state == "not verified"


@pytest.mark.parametrize(
    ("score", "closely", "findings"), [(0.4, 0, 0), (0.4, 0.3, 1), (0.8, 0, 1)]
)
def test_other_views_overrule_only_a_faint_alarm_that_they_do_not_bear_out(
    inspect_with, tmp_path, monkeypatch, score, closely, findings
):
    def seeing(name, view):
        found = sighted(view, [(4, 5)] * (name == "2.jpg"))[0]
        return replace(found, scores=np.where(found.labels == "broken", score, found.scores))

    monkeypatch.setattr(fusing, "look_closely", lambda *_: closely)
    inspected = inspect_with(seeing, strings=6)
    assert (len(inspected.findings), inspected.superseded) == (findings, 0)
    with linepatrol.open_survey(tmp_path / "survey", who="ann") as survey:
        (mark,) = strings_of(survey)[1][DAMAGED].strips[0].marks
        assert mark.status == ("unreviewed" if findings else "overruled")
        survey.judge([photo for photo in survey.photos() if "2.jpg" not in photo.name], False)
        assert len(survey.findings()) == 1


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


@pytest.fixture(scope="module")
def real(shared, tmp_path_factory):
    """Inspects some of the real flight's photos with the default model."""
    flight, home = shared / "data/flight", tmp_path_factory.mktemp("real")
    photos = sorted((flight / "test").glob("*.JPG"))
    return lambda name, some: linepatrol.inspect(
        photos[some], home / name, towers=flight / "towers.csv"
    )


def test_the_real_flight_split_in_two_finds_the_same_string_and_defect(real):
    old, new = real("odd", slice(0, None, 2)), real("even", slice(1, None, 2))
    for survey in (old, new):
        first = survey.findings[0]
        phase, span = first.string_name.split(", towards the ")
        assert (phase, first.disc) == ("north phase", 9)
        assert span in ("south", "west")  # it runs south-west, and the other span east
        assert len(first.sightings) >= 4
    changes = linepatrol.compare(old.folder, new.folder).changes
    assert [c.kind for c in changes if c.new == new.findings[0]] == ["persisting"]
