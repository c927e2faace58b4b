"""Training ACR's refiner, an epoch between checkpoints."""

import logging
import math
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from linepatrol.core.progress import OnProgress
from linepatrol.inference.refining import MAX_OFFSET
from linepatrol.nets.detectors.refiner import Refiner
from linepatrol.recipes.schema import RefinerTraining
from linepatrol.training import checkpoint as store
from linepatrol.training.acr.pairs import Pair, mirrored
from linepatrol.training.job import Job

log = logging.getLogger(__name__)
TERMS = ("offsets",)


def fit_refiner(
    net: Refiner,
    pairs: tuple[Sequence[Pair], Sequence[Pair]],
    settings: RefinerTraining,
    job: Job,
    plan: dict[str, str],
    checkpoint: Path,
    on_progress: OnProgress,
) -> tuple[dict[str, Tensor], store.Record]:
    """The weights with the lowest loss on the second of `pairs`, which may be the untrained."""
    optimiser = torch.optim.Adam(
        net.parameters(), settings.rate, weight_decay=settings.weight_decay
    )
    record, best = store.Record(plan=plan), {}
    if checkpoint.exists():
        tensors, record = store.load_checkpoint(checkpoint, plan)
        net.load_state_dict(store.under("net", tensors))
        store.restore_optimiser(optimiser, tensors)
        best = store.under("best", tensors)
        log.info(f"Resuming at step {record.step}.")
    epochs = math.ceil(job.epochs) if math.isfinite(job.epochs) else settings.epochs
    while (spent := max((len(record.checks) - 1) / epochs, record.seconds / 60 / job.minutes)) < 1:
        on_progress(record.progress(spent, TERMS))
        if record.checks:
            optimiser.param_groups[0]["lr"] = settings.rate / 2 ** _halvings(record, settings)
            rng = np.random.default_rng([job.seed, len(record.checks)])
            _epoch(net, optimiser, pairs[0], settings.batch, rng, record)
        loss = _validate(net, pairs[1])
        record.checks.append(store.Check(step=record.step, figures={"loss": loss}, score=-loss))
        if record.best.step == record.step:
            best = {name: value.clone() for name, value in net.state_dict().items()}
        tensors = store.prefixed("net", net.state_dict()) | store.prefixed("best", best)
        store.save_checkpoint(checkpoint, tensors | store.optimiser_state(optimiser), record)
    on_progress(record.progress(1, TERMS))
    return best, record


def _epoch(
    net: Refiner,
    optimiser: torch.optim.Optimizer,
    pairs: Sequence[Pair],
    batch: int,
    rng: np.random.Generator,
    record: store.Record,
) -> None:
    started = time.monotonic()
    net.train()
    for chosen in np.array_split(rng.permutation(len(pairs)), max(1, len(pairs) // batch)):
        loss = _loss(net, [mirrored(pairs[i], *(rng.random(2) < 0.5).tolist()) for i in chosen])
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        record.losses.append([loss.item()])
    record.seconds += time.monotonic() - started


@torch.no_grad()
def _validate(net: Refiner, pairs: Sequence[Pair]) -> float:
    chunks = (pairs[start : start + 256] for start in range(0, len(pairs), 256))
    return sum(_loss(net.eval(), chunk).item() * len(chunk) for chunk in chunks) / len(pairs)


def _loss(net: Refiner, pairs: Sequence[Pair]) -> Tensor:
    """In units of the largest offset: on the raw ones, weight decay would outweigh the loss."""
    device = next(net.parameters()).device
    crops, corners, wanted = (
        torch.from_numpy(np.stack(column)).to(device) for column in zip(*pairs, strict=True)
    )
    (offsets,) = net(crops, corners.float())
    return functional.smooth_l1_loss(offsets / MAX_OFFSET, wanted.float() / MAX_OFFSET)


def _halvings(record: store.Record, settings: RefinerTraining) -> int:
    """How often `patience` epochs in a row have brought no lower loss."""
    count, stalled, best = 0, 0, -math.inf
    for check in record.checks:
        stalled, best = 0 if check.score > best else stalled + 1, max(best, check.score)
        if stalled == settings.patience:
            count, stalled = count + 1, 0
    return count
