"""The processes that train one model together under `torchrun`."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import TypeVar, cast

import torch
from torch import Tensor, distributed

from linepatrol.core.errors import LinepatrolError
from linepatrol.core.gpu import may_use_gpu

Value = TypeVar("Value")
PATIENCE = timedelta(hours=3)
"""The others wait while the leader validates."""


@dataclass(frozen=True)
class Team:
    """Each process learns from its share of every batch. Only the leader validates and writes."""

    rank: int = 0
    size: int = 1

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def share(self, views: Tensor) -> Tensor:
        return views[self.rank :: self.size]

    def add_up(self, tensors: Iterable[Tensor]) -> None:
        """Each of `tensors` becomes its sum over the team."""
        if self.size > 1:
            listed = list(tensors)
            with _together():
                distributed.all_reduce(flat := torch.cat([tensor.flatten() for tensor in listed]))
            for whole, part in zip(
                listed, flat.split([tensor.numel() for tensor in listed]), strict=True
            ):
                whole.copy_(part.view(whole.shape))

    def run_on_main(self, work: Callable[[], Value]) -> Value:
        """What `work` gives in the leader, which alone does it."""
        values = [work() if self.leads else None]
        if self.size > 1:
            with _together():
                distributed.broadcast_object_list(values)
        return cast(Value, values[0])


ALONE = Team()


@contextmanager
def joined_team() -> Iterator[Team]:
    if int(os.environ.get("WORLD_SIZE", 1)) < 2:
        yield ALONE
        return
    if has_gpu := may_use_gpu() and torch.cuda.is_available():
        torch.cuda.set_device(int(os.environ.get("LOCAL_RANK", 0)))
    distributed.init_process_group("nccl" if has_gpu else "gloo", timeout=PATIENCE)
    try:
        yield Team(distributed.get_rank(), distributed.get_world_size())
    finally:
        distributed.destroy_process_group()


@contextmanager
def _together() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        raise LinepatrolError(
            "Another training process has stopped. Run it again to resume."
        ) from error
