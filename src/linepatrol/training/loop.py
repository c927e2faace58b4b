"""Spending a budget: steps, validation, early stopping and checkpoints."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from linepatrol.errors import InputError
from linepatrol.nets.one_stage import OneStage
from linepatrol.training.batches import batches
from linepatrol.training.checkpoint import Check, Record, load_checkpoint, save_checkpoint
from linepatrol.training.sampler import ViewSampler
from linepatrol.training.trainer import Trainer, under

CHECKPOINT_SECONDS = 60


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
    validate: Callable[[OneStage], tuple[float, float]],
    show: Callable[[float, Record], None],
) -> tuple[dict[str, Tensor], Record]:
    """Train, from `checkpoint` if it exists, and give the averaged weights that validated best.

    `validate` gives a network's mAP50 and mAP50-95; `show` gets the share of the budget spent.
    """
    record, best = _resume(trainer, plan, checkpoint)
    rules = sampler.recipe.validation
    source = batches(sampler, record.step, trainer.hardware)
    saved = time.monotonic()
    while (spent := budget.spent(record)) < 1 and not _stalled(record, rules.patience):
        show(spent, record)
        started = time.monotonic()
        pixels, targets = next(source)
        torch.manual_seed(int(np.random.default_rng([sampler.seed, record.step]).integers(2**63)))
        record.losses.append(trainer.step(pixels, targets, record.step, spent))
        record.seconds += time.monotonic() - started

        now, last = budget.spent(record), record.checks[-1].step if record.checks else 0
        on_schedule = int(now * rules.times) > int(spent * rules.times)
        due = now == 1 or (on_schedule and record.step - last >= budget.gap)
        if due:
            map50, map50_95 = validate(trainer.average)
            record.checks.append(Check(step=record.step, map50=map50, map50_95=map50_95))
            if record.best.step == record.step:
                best = {name: value.clone() for name, value in trainer.average.state_dict().items()}
        if due or time.monotonic() - saved > CHECKPOINT_SECONDS:
            kept = {f"best/{name}": value for name, value in best.items()}
            save_checkpoint(checkpoint, trainer.state() | kept, record)
            saved = time.monotonic()
    show(spent, record)
    if spent < 1:
        trainer.say(f"Stopped early: no better score in the last {rules.patience} validations.")
    return best, record


def _resume(
    trainer: Trainer, plan: dict[str, str], checkpoint: Path
) -> tuple[Record, dict[str, Tensor]]:
    if not checkpoint.exists():
        return Record(plan=plan), {}
    tensors, record = load_checkpoint(checkpoint)
    if changed := [part for part in plan if plan[part] != record.plan.get(part)]:
        raise InputError(
            f"{checkpoint.parent} holds an unfinished run that differs in its"
            f" {' and '.join(changed)}. Repeat its command to resume it, or choose another folder."
        )
    trainer.restore(tensors)
    trainer.say(f"Resuming at step {record.step}.")
    return record, under("best", tensors)


def _stalled(record: Record, patience: int) -> bool:
    return bool(record.checks) and sum(c.step > record.best.step for c in record.checks) >= patience
