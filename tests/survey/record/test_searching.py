"""A search by example proposes. It decides nothing, and takes nothing from anyone."""

import shutil

import huggingface_hub.constants
import numpy as np
import pytest
from alike import DECOY, NEST, stand_in, with_things
from flown import CHIP, STRING, shoot

import linepatrol
from linepatrol.core.boxes import iou
from linepatrol.survey.record.searches import Search

BOXES = {"first": (100, 40, 220, 160), "second": (520, 400, 660, 520), "third": (40, 420, 150, 540)}
ASIDE = (400, 30, 520, 150)


def fly(crew, year=2025, **things):
    """A photo each of a string and a thing, two to a tower."""
    for n, (name, (colours, box)) in enumerate(things.items()):
        crew.see(name, STRING)
        pixels = with_things([STRING], (colours, box))
        second = (year - 2025) * 365 * 86400 + 100 * n
        shoot(crew.home / f"{year}/{name}.jpg", [], n // 2 * 300, -12, second, pixels=pixels)


def draw(crew, name, box, label="nest", survey="old"):
    with crew.open(survey) as opened:
        (photo,) = (photo for photo in opened.photos() if name in photo.name)
        opened.draw(photo, box, label)


def decide(crew, name, status, survey="old"):
    with crew.open(survey) as opened:
        (found,) = (f for f in opened.findings() if name in f.sightings[0].photo.name)
        return opened.decide(found, status=status)


def waiting(crew, survey="old"):
    return [f.photo.stem for f in crew.read(survey).findings if f.status == "unreviewed"]


def search(crew, survey="old", label="nest", **options):
    return linepatrol.search(crew.home / survey, label, **options)


@pytest.fixture
def line(crew):
    """Three nests, of which the first is drawn, and two decoys."""
    nests = {name: (NEST, box) for name, box in BOXES.items()}
    fly(crew, **nests, rag=(DECOY, ASIDE), kite=(DECOY, BOXES["second"]))
    crew.inspect(towers="ABC")
    draw(crew, "first", BOXES["first"])
    return crew


@pytest.fixture
def shown(monkeypatch):
    return stand_in(monkeypatch)


def test_the_likeliest_come_first_and_a_second_search_changes_nothing(line, shown):
    searched = search(line)
    assert (searched.examples, searched.photos, searched.proposed, searched.new) == (1, 5, 4, 4)
    assert set(waiting(line)[:2]) == {"second", "third"}
    survey = line.read()
    for finding in survey.findings[1:3]:
        assert iou(np.array([finding.box]), np.array([BOXES[finding.photo.stem]])) > 0.5
    assert survey.searches == [Search("nest", 1, 5, [])]
    shown.clear()
    before = (line.home / "old/survey.sqlite").read_bytes()
    assert (search(line).new, shown) == (0, [])
    assert (line.home / "old/survey.sqlite").read_bytes() == before


def test_the_report_names_it_and_does_not_take_it_for_a_look(line, shown):
    draw(line, "second", BOXES["second"], "slipped damper")
    search(line, label="slipped damper")
    report = " ".join(line.report().split())
    assert "a search by example, for slipped damper, from 1 example in 5 photos" in report
    assert "damper" in report.partition("No one has looked over these")[2].partition(".")[0]


def test_decisions_sharpen_it_and_stay_as_they_were_made(line, shown):
    search(line)
    decide(line, "second", "confirmed")
    rejection = decide(line, "rag", "rejected")
    decided = [f for f in line.read().findings if f.status == "confirmed"]
    searched = search(line)
    assert (searched.examples, searched.rejected, searched.withdrawn) == (2, 1, 1)
    survey = line.read()
    assert (waiting(line), survey.rejected, survey.superseded) == (["third"], 1, 0)
    assert [f for f in survey.findings if f.status == "confirmed"] == decided
    with line.open() as opened:
        opened.undo(rejection)
    assert "rag" in waiting(line)


def test_only_the_top_wait_and_the_rest_follow(line, shown):
    assert search(line, top=1).has_more
    (first,) = waiting(line)
    decide(line, first, "confirmed")
    search(line, top=1)
    assert {first, *waiting(line)} == {"second", "third"}


def test_a_confirmed_proposal_is_a_miss_of_the_model_and_covers_nothing(line, shown):
    covered = [tower.covered for tower in line.read().towers]
    search(line)
    decide(line, "second", "confirmed")
    with line.open() as opened:
        opened.check(opened.photos())
    survey = line.read()
    assert (survey.audit.caught, survey.audit.missed) == (0, 2)
    assert [tower.covered for tower in survey.towers] == covered


def test_a_proposal_leaves_a_rejected_finding_and_its_other_views_alone(crew, shown):
    """Matching would take the chip that only the search sees for the one that was rejected."""
    crew.shoot("2025/seen", CHIP, ground=1)
    crew.shoot("2025/missed", CHIP, ground=1)
    crew.shoot("2025/other", CHIP, at=300, ground=2)
    crew.shoot("2025/more", CHIP, at=600, ground=3)
    crew.see("missed", STRING)
    crew.inspect(towers="ABC")
    decide(crew, "other", "confirmed")
    decide(crew, "seen", "rejected")
    (of_the_model,) = (f for f in crew.read().findings if f.photo.stem == "more")
    search(crew, label="broken")
    survey = crew.inspect(towers="ABC")
    assert sorted(waiting(crew)) == ["missed", "more"]
    assert (survey.rejected, of_the_model in survey.findings) == (1, True)


def test_proposals_outlast_another_model_and_a_merge_in_either_order(line, shown):
    line.copy("old", "ann", "bo")
    search(line, "ann")
    line.copy("ann", "cy")
    search(line, "bo")
    decide(line, "rag", "rejected", "bo")
    search(line, "bo")
    decide(line, "kite", "confirmed", "cy")
    line.merge("old", "ann")
    line.change_model()
    assert line.inspect(towers="ABC").searches == [Search("nest", 1, 5, [])]
    assert sorted(waiting(line)) == ["kite", "rag", "second", "third"]
    line.merge("old", "bo", "cy")
    line.merge("cy", "bo")
    for survey in ("old", "cy"):
        assert sorted(waiting(line, survey)) == ["second", "third"]
        confirmed = (f for f in line.read(survey).findings if f.status == "confirmed")
        assert {f.photo.stem: f.score is None for f in confirmed} == {"first": True, "kite": False}


def test_a_saved_search_looks_through_the_next_flight(line, shown, command):
    search(line)
    decide(line, "second", "confirmed")
    decide(line, "rag", "rejected")
    assert "2 examples and 1 rejected" in command("search", "old", "--label", "nest", "--save", "n")
    assert "2 confirmed examples of nest" in command("model", "show", "n")
    fly(line, 2026, sound=(DECOY, ASIDE), plain=(DECOY, (0, 0, 0, 0)), built=(NEST, ASIDE))
    listed, saved = line.listing("ABC"), line.home / "n"
    linepatrol.inspect(line.home / "2026", "new", [line.model, saved], towers=listed)
    survey = line.carry()
    assert sorted(finding.photo.stem for finding in survey.carried) == ["first", "second"]
    assert (waiting(line, "new"), survey.searches) == (["built"], [Search("nest", 2, 3, ["n"])])
    decide(line, "built", "confirmed", "new")
    assert search(line, "new").examples == 3
    with pytest.raises(linepatrol.InputError, match="Only `inspect`"):
        linepatrol.load_model(saved)
    (saved / "examples.npy").write_bytes(b"")
    with pytest.raises(linepatrol.InputError, match="damaged"):
        linepatrol.inspect(line.home / "2026", "new")


def test_a_saved_search_alone_adds_to_the_surveys_model_and_is_kept(line, shown):
    search(line, save=line.home / "n")
    fly(line, 2026, built=(NEST, ASIDE))
    survey = linepatrol.inspect(line.home / "2026", line.home / "new", line.home / "n")
    assert [model["name"] for model in survey.models] == [line.model.card.name]
    fly(line, 2027, later=(NEST, BOXES["third"]))
    survey = linepatrol.inspect(line.home / "2027", line.home / "new")
    assert survey.searches == [Search("nest", 1, 2, ["n"])]
    assert "later" in waiting(line, "new")


def test_the_cache_can_be_lost_and_a_photo_that_has_gone_is_named(line, shown):
    search(line)
    before = waiting(line)
    next((line.home / "old/features").rglob("*.npy")).write_bytes(b"\x93NUMPY")
    assert (search(line).photos, waiting(line)) == (5, before)
    shutil.rmtree(line.home / "old/features")
    (line.home / "2025/third.jpg").unlink()
    searched = search(line)
    assert ([one.photo.stem for one in searched.not_searched], searched.photos) == (["third"], 4)
    assert "third" in waiting(line)


def test_what_it_cannot_search_for_is_refused_before_any_work(line, shown):
    for label, options, words in (
        ("nets", {}, "no label 'nets'"),
        ("broken", {}, "Draw or confirm one first"),
        ("nest", {"top": 0}, "`top=`"),
        ("nest", {"save": line.home / "2025"}, "new or empty folder"),
    ):
        with pytest.raises(linepatrol.InputError, match=words):
            search(line, label=label, **options)
    assert (shown, line.read().searches) == ([], [])


def test_the_network_is_downloaded_only_on_request(line, monkeypatch):
    from linepatrol.nets import patches

    asked = []
    monkeypatch.delenv(patches.VARIABLE, raising=False)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(line.home / "empty"))
    monkeypatch.setattr(patches, "hf_hub_download", lambda *names: asked.append(names) or "gone")
    with pytest.raises(linepatrol.InputError, match="`download=True`"):
        search(line)
    with pytest.raises(linepatrol.InputError, match=r"has no model\.safetensors"):
        search(line, backbone=line.home)
    assert not asked
    with pytest.raises(linepatrol.InputError, match="damaged"):
        search(line, download=True)
    assert asked == [(patches.REPOSITORY, patches.FILE)]


def test_dinov2_finds_a_real_nest_from_two(crew, shared):
    from linepatrol.nets.patches import find_weights

    try:
        weights = find_weights(None, download=False)
    except linepatrol.InputError:
        pytest.skip("DINOv2 is not on this computer")
    *examples, wanted = samples = linepatrol.load_dataset(shared / "data/nests/train").samples[:3]
    paths = [*(sample.path for sample in samples), shared / "data/dvdi/train/0079.jpg"]
    for path in paths:
        crew.see(path.stem)
    linepatrol.inspect(paths, crew.home / "old", crew.model)
    for sample in examples:
        draw(crew, sample.path.name, tuple(sample.truth.objects.boxes[0].tolist()))
    search(crew, backbone=weights.parent)
    best = next(finding for finding in crew.read().findings if finding.status == "unreviewed")
    assert best.photo == wanted.path
    assert iou(np.array([best.box]), wanted.truth.objects.boxes).max() > 0.3
