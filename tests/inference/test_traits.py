"""A perfect network would give the training targets, so reading those must give the traits back."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from linepatrol.core.axes import Axis
from linepatrol.core.boxes import KINDS, Detections
from linepatrol.core.visibility import Visibility
from linepatrol.datasets.sample import Truth
from linepatrol.inference.tracing import Maps
from linepatrol.inference.traits import framed, kind_in, with_visibility
from linepatrol.nets.layers.string_maps import KIND, TraitHead, map_targets, trait_loss

SIZE = (320, 64)
DISCS = np.column_stack([60 + 24.0 * np.arange(8), np.full(8, 32)])
STATES = ("shown", "covered", "covered", "shown", "shown", "end-on", "shown", "shown")
AXIS = Axis(np.array([[48.0, 32], [240, 32]]), 44, DISCS, Visibility(DISCS, STATES))
GREY = np.full((*SIZE[::-1], 3), 120, np.uint8)


def targets(kind, axis=AXIS):
    string = replace(Detections.of([AXIS.box()], ["insulator"]), kind=np.array([kind]))
    return map_targets(Truth(string.with_axes([axis])), ["insulator"], SIZE)


def perfect(wanted):
    traits = [channel == place for channel in wanted[KIND:] for place in (1, 2, 3)]
    return Maps.of(np.array([*wanted[:5], *traits], np.float32))


@pytest.mark.parametrize("axis", [AXIS, None])
@pytest.mark.parametrize("kind", KINDS)
def test_a_kind_is_learnt_with_or_without_an_axis(kind, axis):
    assert kind_in(perfect(targets(kind, axis)), AXIS.box()) == kind


def test_each_disc_gets_its_own_state():
    seen = with_visibility(replace(AXIS, visibility=None), perfect(targets("disc")), GREY)
    assert seen.visibility.states == STATES
    turned = seen.moved(np.array([[-1.0, 0, 320], [0, 1, 0]])).from_left()
    assert turned.visibility.states == STATES[::-1]
    assert np.array_equal(turned.visibility.points, turned.discs)


def test_uncounted_discs_get_points_a_pitch_apart():
    seen = with_visibility(Axis(AXIS.path, 44), perfect(targets("disc")), GREY).visibility
    assert (seen.states, seen.points) == (STATES, pytest.approx(DISCS))


@pytest.mark.parametrize(("discs", "end"), [(slice(3, 5), 0), (slice(0, 1), -1)])
def test_a_string_that_is_traced_only_up_to_steel_may_go_on_behind_it(discs, end):
    piece = Axis(DISCS[discs][[0, -1]] + [[-12, 0], [12, 0]], 44, DISCS[discs])
    wanted = ["shown"] * len(piece.discs)
    wanted[end] = "covered"
    assert list(with_visibility(piece, perfect(targets("disc")), GREY).visibility.states) == wanted


def test_a_black_disc_is_dark():
    pixels = GREY.copy()
    pixels[:, 216:] = 10
    seen = with_visibility(AXIS, perfect(targets("disc")), pixels)
    assert seen.visibility.states == (*STATES[:-1], "dark")


@pytest.mark.parametrize(
    ("photo", "cut"), [((320, 64), []), ((255, 64), [7]), ((320, 40), range(8))]
)
def test_the_frame_hides_what_it_cuts_and_what_may_lie_beyond(photo, cut):
    states = framed(AXIS, photo).visibility.states
    assert [i for i, state in enumerate(states) if state == "out-of-frame"] == list(cut)


def test_a_network_with_no_traits_says_nothing():
    maps, axis = Maps.of(targets("disc")[:5]), Axis(AXIS.path, 44)
    assert (kind_in(maps, AXIS.box()), with_visibility(axis, maps, GREY).visibility) == ("", None)


def test_the_loss_is_least_at_the_target_and_blind_where_nothing_is_known():
    wanted = targets("composite")
    maps = perfect(wanted)
    right = 20 * torch.from_numpy(np.vstack([maps.kinds, maps.sights]))[None]
    assert trait_loss(right, torch.from_numpy(wanted)[None]).max() < 1e-3
    assert trait_loss(-right, torch.from_numpy(wanted)[None]).min() > 10
    unknown = torch.from_numpy(targets("", Axis(AXIS.path, 44)))[None]
    assert trait_loss(-right, unknown).tolist() == [0, 0]


def test_the_graph_gives_the_probabilities_that_were_learnt():
    head, level = TraitHead(8), torch.randn(1, 8, 3, 4)
    learnt = torch.cat([logits.softmax(1) for logits in head(level).chunk(2, 1)], 1)
    assert torch.allclose(head.probabilities(level), learnt, atol=1e-6)
