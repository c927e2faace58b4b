"""Spending a budget: steps, validation, early stopping and checkpoints."""

import logging
import math
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from linepatrol.core.progress import OnProgress
from linepatrol.nets.base import DetectorNet
from linepatrol.recipes.schema import Validation
from linepatrol.training.checkpoint import (
    Check,
    Record,
    load_checkpoint,
    prefixed,
    save_checkpoint,
    under,
)
from linepatrol.training.job import Pause
from linepatrol.training.trainer import Trainer
from linepatrol.training.views.batches import batches
from linepatrol.training.views.sampler import ViewSampler

log = logging.getLogger(__name__)

CHECKPOINT_SECONDS = 60
Validate = Callable[[DetectorNet], dict[str, tuple[float, float]]]
"""Gives a network's mAP50 and mAP50-95 under each condition, and all count equally."""


@dataclass(frozen=True)
class Budget:
    """Training ends at whichever comes first. Time spent validating does not count.

    Validations are at least `gap` steps apart, except for the one at the end.
    """

    minutes: float = math.inf
    steps: float = math.inf
    gap: int = 0

    def spent(self, record: Record) -> float:
        return min(1.0, max(record.seconds / 60 / self.minutes, record.step / self.steps))


def fit(
    trainer: Trainer,
    sampler: ViewSampler,
    budget: Budget,
    plan: dict[str, str],
    checkpoint: Path,
    validate: Validate,
    on_progress: OnProgress,
    glance: Validate | None = None,
) -> tuple[dict[str, Tensor], Record]:
    """Train, from `checkpoint` if it exists, and give the averaged weights that validated best.

    A run that validates only at its end has no weights to choose among, so a quick `glance` does.
    """
    record, best = _resume(trainer, plan, checkpoint)
    rules, team = sampler.recipe.validation, trainer.team
    source = batches(sampler, record.step, trainer.hardware)
    saved = time.monotonic()
    while (spent := budget.spent(record)) < 1 and not _stalled(record, rules.patience):
        try:
            on_progress(record.progress(spent, trainer.terms))
        except Pause:
            save_checkpoint(checkpoint, trainer.state() | prefixed("best", best), record)
            raise
        started, augment = team.run_on_main(time.monotonic), sampler.recipe.augment
        if augment.mosaic and sampler.mosaics and spent >= augment.mosaic_until:
            sampler = replace(sampler, mosaics=False)
            source = batches(sampler, record.step, trainer.hardware)
        pixels, targets = next(source)
        torch.manual_seed(int(np.random.default_rng([sampler.seed, record.step]).integers(2**63)))
        record.losses.append(trainer.step(pixels, targets, record.step, spent))
        record.seconds += team.run_on_main(time.monotonic) - started

        now, last = budget.spent(record), record.checks[-1].step if record.checks else 0
        on_schedule = int(now * rules.times) > int(spent * rules.times)
        due = now == 1 or (on_schedule and record.step - last >= budget.gap)
        if due:
            score = glance if glance and now == 1 and not record.checks else validate
            results = team.run_on_main(partial(score, trainer.average))
            record.checks.append(_check(record.step, results, rules))
            if record.best.step == record.step:
                best = {name: value.clone() for name, value in trainer.average.state_dict().items()}
        if team.leads and (due or time.monotonic() - saved > CHECKPOINT_SECONDS):
            save_checkpoint(checkpoint, trainer.state() | prefixed("best", best), record)
            saved = time.monotonic()
    on_progress(record.progress(1, trainer.terms))
    if spent < 1:
        log.info(f"Stopped early: no better score in the last {rules.patience} validations.")
    return best, record


def _check(step: int, results: dict[str, tuple[float, float]], rules: Validation) -> Check:
    figures = dict(zip(("map50", "map50_95"), results[""], strict=True))
    figures |= {f"{name}_map50": pair[0] for name, pair in results.items() if name}
    map50, map50_95 = np.mean(list(results.values()), axis=0).tolist()
    score = map50 if rules.by == "map50" else (map50 + map50_95) / 2
    return Check(step=step, figures=figures, score=score)


def _resume(
    trainer: Trainer, plan: dict[str, str], checkpoint: Path
) -> tuple[Record, dict[str, Tensor]]:
    if not checkpoint.exists():
        return Record(plan=plan), {}
    tensors, record = load_checkpoint(checkpoint, plan)
    trainer.restore(tensors)
    log.info(f"Resuming at step {record.step}.")
    return record, under("best", tensors)


def _stalled(record: Record, patience: int) -> bool:
    return bool(record.checks) and sum(c.step > record.best.step for c in record.checks) >= patience
