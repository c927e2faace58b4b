"""One optimisation step, and the state that it changes."""

import copy
import logging
import math

import torch
from torch import Tensor

from linepatrol.core.errors import LinepatrolError
from linepatrol.nets.base import DetectorNet, as_images
from linepatrol.nets.detectors.one_stage import OneStage
from linepatrol.nets.hardware import Hardware, is_out_of_memory
from linepatrol.nets.losses.distilling import taught_loss
from linepatrol.nets.targets import Targets
from linepatrol.recipes.schema import Recipe
from linepatrol.training.checkpoint import optimiser_state, prefixed, restore_optimiser, under
from linepatrol.training.cuda_graph import CudaGraphStep
from linepatrol.training.distributed import ALONE, Team
from linepatrol.training.hardening import choose_attacks, mixed
from linepatrol.training.views.sampler import MOST_SMALL

log = logging.getLogger(__name__)

CPU_PIXELS = 4 * 640 * 640
"""In one pass on a CPU, where running out of memory gets a program killed, not told."""
BOXES = 24
"""Labels are padded to a multiple of this, since each shape needs its own CUDA graph."""


class Trainer:
    """A network, the moving average of its weights, and their optimiser."""

    def __init__(
        self,
        net: DetectorNet,
        recipe: Recipe,
        hardware: Hardware,
        team: Team = ALONE,
        teacher: OneStage | None = None,
    ) -> None:
        self.team, self.teacher, self.distilling = team, teacher, recipe.distilling
        self.terms = (*net.terms, *["teacher"] * bool(teacher))
        self.settings = settings = recipe.optimiser
        self.adversarial, self.hardware = recipe.adversarial, hardware
        self.net = hardware.place(net).train()
        self.average = copy.deepcopy(self.net).eval().requires_grad_(False)
        self._weights = [
            list(version.state_dict().values()) for version in (self.average, self.net)
        ]
        self.small = MOST_SMALL if recipe.net.axes else 1
        self.views_a_pass = settings.batch * self.small
        can_replay = isinstance(net, OneStage) and not net.box_loss.wise
        on_gpu = hardware.device.type == "cuda" and team.size == 1
        self._replayed = CudaGraphStep(self._learn) if can_replay and on_gpu else None
        groups: dict[tuple[float, float], list[Tensor]] = {}
        for name, parameter in self.net.named_parameters():
            share = settings.backbone_rate if name.startswith("backbone.") else 1.0
            decay = settings.weight_decay if parameter.ndim > 1 else 0.0
            groups.setdefault((share, decay), []).append(parameter)
        listed = [{"params": p, "share": s, "weight_decay": d} for (s, d), p in groups.items()]
        self.optimiser = (
            torch.optim.SGD(listed, momentum=settings.momentum, nesterov=True, foreach=True)
            if settings.method == "sgd"
            else torch.optim.AdamW(listed, betas=(settings.momentum, 0.99), fused=True)
        )

    def step(self, pixels: Tensor, targets: Targets, step: int, progress: float) -> list[float]:
        """Learn from one batch, `progress` (0 to 1) through the budget. Gives the loss terms."""
        warmth = min(1.0, 0.02 + progress / max(self.settings.warm_up, 1e-9))
        final = self.settings.final_rate
        cosine = final + (1 - final) * (1 + math.cos(math.pi * progress)) / 2
        for group in self.optimiser.param_groups:
            group["lr"] = self.settings.rate * group["share"] * warmth * cosine

        if self.hardware.device.type == "cpu":
            fitting = max(2, CPU_PIXELS // pixels[0, ..., 0].numel())
            self.views_a_pass = min(self.views_a_pass, fitting * self.small)
        mine, labels = self.team.share(pixels), Targets(*map(self.team.share, targets))
        while (terms := self._gradients(mine, labels, progress)) is None:
            self.views_a_pass = math.ceil(self.views_a_pass / 2)
            torch.cuda.empty_cache()
            log.warning(f"Out of memory: going on with {self.views_a_pass} views at a time.")
        learning = [weight for weight in self.net.parameters() if weight.requires_grad]
        for unreached in (
            weight for weight in learning if weight.grad is None and self.team.size > 1
        ):
            unreached.grad = torch.zeros_like(
                unreached
            )  # another process's views may have reached it
        self.team.add_up([terms, *(weight.grad for weight in learning if weight.grad is not None)])
        norm = torch.nn.utils.clip_grad_norm_(self.net.parameters(), self.settings.max_gradient)
        if not norm.isfinite():
            raise LinepatrolError(f"Training diverged at step {step}. Lower the recipe's rate.")
        self.optimiser.step()

        # The average starts short, so that it forgets the random start even in a brief run.
        decay = min(self.settings.averaging, step / (step + 10))
        if ramp := self.settings.averaging_ramp:
            decay = self.settings.averaging * (1 - math.exp(-(step + 1) / ramp))
        kept, now = ([x for x in state if x.is_floating_point()] for state in self._weights)
        torch._foreach_lerp_(kept, now, 1 - decay)
        return (terms / len(pixels)).tolist()

    def _gradients(self, pixels: Tensor, targets: Targets, progress: float) -> Tensor | None:
        """Add up the batch's gradients in as many passes as it takes; None if memory ran out."""
        self.optimiser.zero_grad(set_to_none=not self._replayed)
        device = self.hardware.device
        total = torch.zeros(len(self.terms), device=device)
        attacks = choose_attacks(len(pixels), self.adversarial) if self.adversarial.share else None
        targets = targets.padded(BOXES) if self._replayed else targets
        try:
            for start in range(0, len(pixels), self.views_a_pass):
                rows = slice(start, start + self.views_a_pass)
                views, *parts = (x[rows].to(device, non_blocking=True) for x in (pixels, *targets))
                images = as_images(views)
                if attacks is not None:
                    labels, chosen = Targets(*parts), attacks[rows].to(device)
                    with self.hardware.precision():
                        images = mixed(self.net, images, labels, chosen, self.adversarial, progress)
                total += (self._replayed or self._learn)(images, *parts)
        except (RuntimeError, MemoryError) as error:
            if self._replayed:  # recordings hold memory, and not every backbone can be recorded
                self._replayed = None
                log.warning(f"Going on without CUDA graphs: {str(error).splitlines()[0]}")
                return self._gradients(pixels, targets, progress)
            if not is_out_of_memory(error):
                raise
            if self.views_a_pass == 1:
                raise LinepatrolError(
                    "One view does not fit in memory. Choose smaller shapes or a smaller backbone."
                ) from error
            return None
        return total

    def _learn(self, images: Tensor, *parts: Tensor) -> Tensor:
        """Add one pass's gradients, and give its loss terms."""
        with self.hardware.precision():
            terms = self._loss(images, Targets(*parts))
        terms = terms * len(images)
        terms.sum().backward()
        return terms.detach()

    def _loss(self, images: Tensor, targets: Targets) -> Tensor:
        if self.teacher and isinstance(self.net, OneStage):
            return taught_loss(self.net, self.teacher, images, targets, self.distilling)
        return self.net.loss(images, targets)

    def state(self) -> dict[str, Tensor]:
        """Everything that a step changes, by name."""
        weights = prefixed("net", self.net.state_dict())
        average = prefixed("average", self.average.state_dict())
        return weights | average | optimiser_state(self.optimiser)

    def restore(self, tensors: dict[str, Tensor]) -> None:
        self.net.load_state_dict(under("net", tensors))
        self.average.load_state_dict(under("average", tensors))
        restore_optimiser(self.optimiser, tensors)
