"""Batches as tensors, prepared ahead in other processes where there are cores to spare."""

import itertools
from collections.abc import Iterator

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from linepatrol.core.errors import LinepatrolError, PhotoError
from linepatrol.nets.hardware import Hardware
from linepatrol.nets.layers.string_maps import map_targets
from linepatrol.nets.targets import Targets
from linepatrol.training.views.photo_cache import BYTES, PHOTO_CACHE
from linepatrol.training.views.sampler import ViewSampler
from linepatrol.training.views.verdicts import verdicts

Batch = tuple[Tensor, Targets]
"""8-bit views (B, H, W, 3) and their labels."""


class _Steps(Dataset[Batch | PhotoError]):
    def __init__(self, sampler: ViewSampler, loaders: int) -> None:
        self.sampler, self.loaders = sampler, loaders

    def __getitem__(self, step: int) -> Batch | PhotoError:
        cv2.setNumThreads(0)  # its pool would fight torch's, and does not survive a fork
        PHOTO_CACHE.room = BYTES / max(self.loaders, 1)
        try:
            views = self.sampler.batch(step)
        except PhotoError as error:
            return error  # raised in a worker, it would reach the user inside a traceback
        pixels = torch.from_numpy(np.stack([view.pixels for view in views]))
        classes = self.sampler.classes
        targets = Targets.of([view.truth for view in views], classes.names)
        if self.sampler.recipe.net.axes:
            maps = [map_targets(view.truth, classes.parents, view.size) for view in views]
            targets = targets._replace(maps=torch.from_numpy(np.stack(maps)))
        if self.sampler.taught:
            clear = [view.pixels if view.clear is None else view.clear for view in views]
            targets = targets._replace(clear=torch.from_numpy(np.stack(clear)))
        if self.sampler.reviewed:
            said = [verdicts(view.truth, classes.names, view.size) for view in views]
            targets = targets._replace(verdicts=torch.from_numpy(np.stack(said)))
        return pixels, targets


def batches(sampler: ViewSampler, first_step: int, hardware: Hardware) -> Iterator[Batch]:
    """The batches of `first_step` and every later step, in order."""
    for batch in DataLoader(
        _Steps(sampler, hardware.loaders),
        batch_size=None,
        sampler=itertools.count(first_step),
        num_workers=hardware.loaders,
        pin_memory=hardware.device.type == "cuda",
    ):
        if isinstance(batch, PhotoError):
            raise LinepatrolError(f"{batch}. Restore it, then run the same command to resume.")
        yield batch
