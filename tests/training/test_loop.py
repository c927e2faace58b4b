import numpy as np
import pytest
import torch
from painted import CLASSES

from linepatrol.core.errors import InputError
from linepatrol.datasets.load import load_dataset
from linepatrol.nets.detectors.one_stage import OneStage
from linepatrol.nets.hardware import Hardware
from linepatrol.recipes.load import load_recipe
from linepatrol.training.distributed import Team
from linepatrol.training.loop import Budget, fit
from linepatrol.training.trainer import Trainer
from linepatrol.training.views import sampler as sampling
from linepatrol.training.views.batches import batches
from linepatrol.training.views.sampler import ViewSampler
from linepatrol.training.views.whole import mosaic


@pytest.fixture
def parts(flight, tiny_recipe):
    """A new trainer and sampler."""

    def make(loaders=0, patience=5, seed=0, **changes):
        recipe = load_recipe(tiny_recipe, {"validation": {"patience": patience}, **changes})
        samples = load_dataset(flight).samples
        torch.manual_seed(0)
        hardware = Hardware(torch.device("cpu"), False, loaders, "test")
        trainer = Trainer(OneStage(recipe, 3), recipe, hardware)
        return trainer, ViewSampler(samples, np.ones(len(samples)), CLASSES, recipe, seed)

    return make


def run(parts, checkpoint, stop_at=None, plan="a", validate=lambda net: {"": (0.5, 0.5)}, steps=12):
    def show(progress):
        if progress.metrics["step"] == stop_at:
            raise KeyboardInterrupt

    return fit(*parts, Budget(steps=steps), {"seed": plan}, checkpoint, validate, show)


def same(a, b):
    return a.keys() == b.keys() and all(torch.equal(a[name], b[name]) for name in a)


def test_a_resumed_run_equals_an_unbroken_one(parts, tmp_path, caplog):
    caplog.set_level("INFO", "linepatrol")
    unbroken, record = run(parts(), tmp_path / "a")
    with pytest.raises(KeyboardInterrupt):
        run(parts(), tmp_path / "b", stop_at=8)
    with pytest.raises(InputError, match="differs in its seed"):
        run(parts(), tmp_path / "b", plan="b")
    resumed, again = run(parts(), tmp_path / "b")
    assert caplog.messages == ["Resuming at step 6."]
    assert again.losses == record.losses
    assert same(resumed, unbroken)
    assert not same(run(parts(seed=1), tmp_path / "c")[0], unbroken)


def test_it_stops_early_and_keeps_the_best_weights(parts, tmp_path):
    scores, seen = iter([0.6, 0.4, 0.5]), []

    def validate(net):
        seen.append({name: value.clone() for name, value in net.state_dict().items()})
        return {"": (next(scores),) * 2}

    weights, record = run(parts(patience=2), tmp_path / "a", validate=validate)
    assert record.step == 9
    assert same(weights, seen[0])
    assert not same(weights, seen[-1])


def test_a_short_run_validates_seldom_but_always_at_the_end(parts, tmp_path):
    budget = Budget(steps=8, gap=5)
    _, record = fit(*parts(), budget, {}, tmp_path / "a", lambda net: {"": (0, 0)}, lambda *_: None)
    assert [check.step for check in record.checks] == [6, 8]


@pytest.mark.parametrize(("gap", "scores"), [(0, [1, 1]), (9, [0])])
def test_a_glance_does_only_where_it_chooses_nothing(parts, tmp_path, gap, scores):
    validate, glance = (lambda net: {"": (1, 1)}), (lambda net: {"": (0, 0)})
    budget = Budget(steps=2, gap=gap)
    _, record = fit(*parts(), budget, {}, tmp_path / "a", validate, lambda *_: None, glance)
    assert [check.score for check in record.checks] == scores


def test_loader_processes_give_the_same_batches(parts):
    here, ahead = (next(batches(s, 5, t.hardware)) for t, s in (parts(), parts(loaders=1)))
    assert torch.equal(here[0], ahead[0])
    assert torch.equal(here[1].boxes, ahead[1].boxes)


def test_the_batch_is_halved_when_memory_runs_out(parts, tmp_path):
    trainer, sampler = parts()
    sizes = []

    def limit(module, inputs):
        sizes.append(len(inputs[0]))
        if len(inputs[0]) > 2:
            torch.empty(2**60, dtype=torch.uint8)  # the allocator's real error

    trainer.net.backbone.register_forward_pre_hook(limit)
    run((trainer, sampler), tmp_path / "a", steps=2)
    assert sizes == [4, 2, 2, 2, 2]


def test_a_step_adds_up_its_batches(parts, tmp_path):
    trainer, sampler = parts(optimiser={"accumulate": 3})
    sizes = []
    trainer.net.backbone.register_forward_pre_hook(lambda _, inputs: sizes.append(len(inputs[0])))
    run((trainer, sampler), tmp_path / "a", steps=1)
    assert sizes == [4, 4, 4]


def test_mosaics_stop_near_the_end(parts, tmp_path, monkeypatch):
    made = []
    monkeypatch.setattr(sampling, "mosaic", lambda *all: made.append(1) or mosaic(*all))
    whole = {"views": {"whole": True}, "looks": {"max_strings": 0}}
    run(parts(augment={"mosaic": 1, "mosaic_until": 0.5}, **whole), tmp_path / "a", steps=6)
    assert len(made) == 3 * 4


def test_the_loss_falls(parts, tmp_path):
    losses = np.sum(run(parts(), tmp_path / "a", steps=150)[1].losses, axis=1)
    assert losses[-20:].mean() < 0.8 * losses[:20].mean()


def test_a_team_adds_up_to_one_process_that_takes_the_batch_in_two_passes(parts):
    class Pair(Team):
        """Its first member hands its gradients to the second."""

        def add_up(self, tensors):
            for one in tensors:
                handed.append(one.clone()) if self.leads else one.add_(handed.pop(0))

    handed, (alone, sampler), (first, _), (second, _) = [], parts(), parts(), parts()
    first.team, second.team, alone.views_a_pass = Pair(0, 2), Pair(1, 2), 2
    pixels, targets = next(batches(sampler, 0, alone.hardware))
    order = [0, 2, 1, 3]
    wanted = alone.step(pixels[order], type(targets)(*(x[order] for x in targets)), 0, 0.5)
    _, terms = (one.step(pixels, targets, 0, 0.5) for one in (first, second))
    assert terms == pytest.approx(wanted)
    shared, own = (
        torch.cat([p.grad.flatten() for p in one.net.parameters() if p.grad is not None])
        for one in (second, alone)
    )
    assert (shared - own).norm() < 0.01 * own.norm()
