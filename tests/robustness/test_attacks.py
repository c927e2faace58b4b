from functools import partial
from itertools import pairwise

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from painted import CLASSES
from PIL import Image
from tiny import RECIPES, tiny

import linepatrol
from linepatrol.datasets.load import load_dataset
from linepatrol.inference.engine import Engine
from linepatrol.inference.views import Framed, View
from linepatrol.inference.warped import Warp
from linepatrol.model.architecture import Following
from linepatrol.model.assembly import build_detector
from linepatrol.model.loading import Model
from linepatrol.nets.build import build_net
from linepatrol.photos.photo import Photo
from linepatrol.robustness.attacks.attacker import Attacker
from linepatrol.robustness.attacks.cw import carlini_wagner
from linepatrol.robustness.attacks.goals import GOALS
from linepatrol.robustness.attacks.resampling import add_to_photo, add_warped_to_photo
from linepatrol.robustness.attacks.signs import Ball, apgd, pgd
from linepatrol.robustness.attacks.victim import Victim
from linepatrol.robustness.budgets import noisy, within
from linepatrol.robustness.conditions import Condition


@pytest.fixture(scope="module")
def sample(flight):
    samples = load_dataset(flight).samples
    return next(s for s in samples if len(s.truth.objects.only(CLASSES.defects)))


@given(st.integers(0, 10**6), *[st.integers(1, 70)] * 2)
def test_a_views_gradient_is_the_transpose_of_pillows_resize(seed, width, height):
    rng = np.random.default_rng(seed)
    (x1, x2), (y1, y2) = (np.sort(rng.uniform(0, side - 1, 2)) + np.arange(2) for side in (50, 40))
    photo, weights = rng.random((40, 50), np.float32), rng.random((height, width, 3), np.float32)
    view = Image.fromarray(photo).resize((width, height), Image.BICUBIC, (x1, y1, x2, y2))
    total = torch.zeros(40, 50, 3)
    add_to_photo(total, torch.from_numpy(weights), View((x1, y1, x2, y2), (width, height)))
    carried = (total[..., 1].numpy() * photo).sum()
    assert carried == pytest.approx((np.asarray(view) * weights[..., 1]).sum(), rel=1e-3)


@given(st.integers(0, 10**6))
def test_a_strips_gradient_is_the_transpose_of_opencvs_warp(seed):
    rng = np.random.default_rng(seed)
    photo, weights = rng.integers(0, 256, (200, 240, 3), np.uint8), rng.normal(size=(12, 20, 3))
    linear = np.linalg.qr(rng.normal(size=(2, 2)))[0] * np.exp(rng.uniform(-1.7, 1))
    view, total = Warp.around(rng.uniform(90, 110, 2), linear, (20, 12)), torch.zeros(200, 240, 3)
    photo = photo // 2 + 64  # so that the cubic's overshoot is not clipped
    add_warped_to_photo(total, torch.from_numpy(weights).float(), view)
    wanted = (view.pixels(Photo(photo)) * weights).sum()
    assert (total.numpy() * photo).sum() == pytest.approx(
        wanted, abs=60
    )  # rounding, of about 1,000


def towards(point):
    return lambda x: (-float((x - point).square().sum()), 2 * (point - x))


def test_sign_attacks_reach_the_best_point_within_their_budget():
    clean, wanted = torch.tensor([100.0, 100, 252, 100]), torch.tensor([0.0, 200, 300, 101.3])
    ball, slope = Ball(clean, 8, white=255), towards(wanted)
    assert pgd(slope, ball, clean, 1, 8, best=False).tolist() == [92, 108, 255, 108]
    assert pgd(slope, ball, clean, 10, 2, best=True).tolist() == [92, 108, 255, 102]
    assert apgd(slope, ball, clean, 100).tolist() == pytest.approx([92, 108, 255, 101.3], abs=0.2)


def test_cw_finds_the_shortest_way_over_a_flat_boundary():
    clean, normal = torch.full((4,), 128.0), torch.tensor([3.0, 4, 0, 0]) / 5

    def slope(x):
        short = 20 - float((x - clean) @ normal)
        return -max(short, 0) / 100, normal * (short > 0) / 100

    change = carlini_wagner(slope, clean, 200) - clean
    assert float(change @ normal) >= 20
    assert float(change.norm()) == pytest.approx(20, rel=0.02)


@given(st.integers(0, 10**6), st.sampled_from(["eps", "l2"]), st.integers(0, 5))
def test_a_budget_holds_after_rounding(seed, unit, level):
    rng, budget = np.random.default_rng(seed), Condition("noise", unit, level)
    clean = rng.integers(0, 256, (20, 30, 3), np.uint8)
    change = rng.standard_normal(clean.shape, np.float32) * 50
    for changed in (within(clean, change, budget), noisy(clean, budget, rng)):
        moved = changed.astype(int) - clean
        size = np.abs(moved).max() if unit == "eps" else np.linalg.norm(moved) / 255
        assert 0.95 * level <= size <= level


@pytest.mark.parametrize("name", RECIPES)
def test_every_recipe_gives_gradients_that_raise_each_goal(name, sample):
    torch.manual_seed(0)
    recipe, clean = tiny(name), torch.from_numpy(Photo(sample.path).view()).float()
    net = build_net(recipe, 3)
    with torch.no_grad():  # fresh statistics let every activation die away
        for _ in range(40):
            net(torch.rand(2, 3, 64, 64))
    net.eval().requires_grad_(False)
    looks = build_detector(net.architecture, net.runners(), CLASSES, recipe.looks)
    victim = Victim(net, looks, CLASSES, dict.fromkeys(CLASSES.names, 1e-5))
    for goal in ("loss", "own-loss", "vanishing", "fabrication", "margin", "hiding"):

        def slope(x, goal=goal):
            torch.manual_seed(0)
            return victim.slope(GOALS[goal], sample.truth, x)

        value, gradient = slope(clean)
        assert gradient.isfinite().all()
        if goal != "hiding":  # an untrained network may have nothing to hide
            assert gradient.any(), goal
        if goal in ("vanishing", "fabrication"):
            assert slope(Ball(clean, 1, 255).step(clean, gradient, 1))[0] > value, goal


def test_the_second_look_is_planned_on_the_pixels_as_they_are_now(sample):
    (victim,) = Attacker(linepatrol.load_model()).victims
    sizes, clean = [], torch.from_numpy(Photo(sample.path).view()).float()
    victim.net.register_forward_pre_hook(lambda _, images: sizes.append(images[0].shape))
    slope = partial(victim.slope, GOALS["loss"], sample.truth)
    slope(clean)
    assert len(sizes) > 1
    sizes.clear()
    slope(torch.full_like(clean, 128))
    assert len(sizes) == 1


@pytest.mark.parametrize("sure", [1, 0.45])
def test_an_attack_sees_the_views_that_the_detector_sees(sample, sure):
    """The defect is plain, so it is turned only by a model that is never sure."""

    def noting(graph, name):
        run = Engine(graph, name)
        return lambda pixels: seen.append(pixels[0]) or run(pixels)

    default, seen, attacked = linepatrol.load_model(), [], []
    wiring = Following(strips=default.looks.strips.model_copy(update={"sure": sure}))
    model = Model(default.folder, default.card.model_copy(update={"architecture": wiring}))
    Model(model.folder, model.card, engine=noting).detector(Photo(sample.path))
    (victim,) = Attacker(model).victims
    victim.net.register_forward_pre_hook(lambda _, images: attacked.append(images[0][0].detach()))
    victim.slope(GOALS["loss"], sample.truth, torch.from_numpy(Photo(sample.path).view()).float())
    views = [(255 * one).round().permute(1, 2, 0).numpy() for one in attacked]
    assert {view.shape[0] for view in views} == {576, 128, model.looks.strips.close_size}
    assert any(np.array_equal(b, a[::-1, ::-1]) for a, b in pairwise(views)) == (sure == 1)
    assert all(any(np.array_equal(view, other) for other in seen) for view in views)


def test_tog_hides_and_invents_on_the_default_model(sample):
    model, pixels = linepatrol.load_model(), Photo(sample.path).view()
    attacker = Attacker(model)
    before = {name: value.clone() for name, value in attacker.victims[0].net.state_dict().items()}
    hidden, invented = (
        next(attacker.attack(pixels, sample, [Condition(name, "eps", eps, steps)], 0))
        # At 8/255, ten steps hide the defect but not so plain a string.
        for name, eps, steps in (("tog-vanishing", 16, 30), ("tog-fabrication", 8, 10))
    )
    counts = [len(model.detect(x)) for x in (hidden, pixels, invented)]
    assert 2 * counts[0] < counts[1] < counts[2] / 3
    assert np.abs(invented.astype(int) - pixels).max() == 8
    after, fingerprint = attacker.victims[0].net.state_dict(), attacker.fingerprint()
    assert all(torch.equal(value, after[name]) for name, value in before.items())
    next(attacker.victims[0].net.buffers()).add_(1)
    assert attacker.fingerprint() != fingerprint


def test_the_gradient_reaches_a_large_photo_through_its_halved_copy():
    rng, view = np.random.default_rng(0), View((0, 0, 4101, 303), (448, 33))
    gradient, total = (
        torch.from_numpy(rng.standard_normal((33, 448, 3), np.float32)),
        torch.zeros(303, 4101, 3),
    )
    add_to_photo(total, gradient, view)
    change = np.sign(total.numpy()) * 60
    views = [Framed.of(Photo((128 + x * change).astype(np.uint8)), view) for x in (1, -1)]
    moved = np.subtract(*(framed.pixels[framed.window].astype(float) for framed in views))
    assert (moved * gradient.numpy()).sum() == pytest.approx(
        2 * (total.numpy() * change).sum(), rel=0.02
    )
