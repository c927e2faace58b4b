import numpy as np
import pytest
import torch
from scipy import special, stats

from linepatrol.nets.layers.head import BINS, Prediction
from linepatrol.nets.losses.distilling import TEMPERATURE, feature_gap, score_gap, side_gap


def prediction(seed):
    torch.manual_seed(seed)
    return Prediction(torch.randn(2, 7, 3), torch.randn(2, 7, 4, BINS), None, None)


def test_the_gaps_are_scipys_divergences():
    ours, theirs = prediction(0), prediction(1)
    q, p = (special.expit(one.class_logits.numpy()) for one in (ours, theirs))
    expected = stats.entropy([p, 1 - p], [q, 1 - q]).sum() / p.sum()
    assert score_gap(ours, theirs).item() == pytest.approx(expected, rel=1e-4)
    b, a = (special.softmax(one.side_logits.numpy() / TEMPERATURE, -1) for one in (ours, theirs))
    expected = np.average(stats.entropy(a, b, axis=-1).mean(-1), weights=p.max(-1))
    assert side_gap(ours, theirs).item() == pytest.approx(expected * TEMPERATURE**2, rel=1e-4)


def test_the_feature_gap_is_one_less_pearsons_r():
    torch.manual_seed(0)
    ours = torch.randn(2, 3, 5, 4)
    theirs = 7 * ours + 4 * torch.randn_like(ours) + 2
    each = [stats.pearsonr(ours[:, c].flatten(), theirs[:, c].flatten())[0] for c in range(3)]
    assert feature_gap(ours, theirs).item() == pytest.approx(1 - np.mean(each), abs=1e-4)
