"""A run's record, and saving it with its tensors in one atomic step."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import torch
from pydantic import BaseModel, ValidationError
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor
from torch.optim import Optimizer

from linepatrol.core.errors import InputError
from linepatrol.core.folders import replacing
from linepatrol.core.progress import Progress


class Check(BaseModel):
    """Validation scores after `step` steps."""

    step: int
    figures: dict[str, float]
    score: float
    """What chooses among checks."""


class Record(BaseModel):
    """`plan` has a digest of each thing that must stay the same for a run to resume."""

    plan: dict[str, str]
    seconds: float = 0.0
    losses: list[list[float]] = []
    checks: list[Check] = []

    @property
    def step(self) -> int:
        return len(self.losses)

    @property
    def best(self) -> Check:
        """The check with the highest score; of equals, the one that trained longest."""
        return max(reversed(self.checks), key=lambda check: check.score)

    def progress(self, spent: float, terms: Sequence[str]) -> Progress:
        """`terms` names the losses. Validation's figures come only at the step that made them."""
        metrics: dict[str, float] = {"step": self.step}
        detail = f"step {self.step}"
        if recent := self.losses[-20:]:
            metrics["loss"] = sum(recent[-1])
            metrics |= {f"loss/{term}": x for term, x in zip(terms, recent[-1], strict=True)}
            detail += f", loss {sum(map(sum, recent)) / len(recent):.2f}"
        for check in self.checks[-1:]:
            if "map50" in check.figures:
                detail += f", val mAP50 {check.figures['map50']:.3f}"
            if check.step == self.step:
                metrics |= {f"val/{name}": x for name, x in check.figures.items()}
        return Progress("training", spent, 1, detail, metrics)


def save_checkpoint(path: Path, tensors: dict[str, Tensor], record: Record) -> None:
    packed = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    with replacing(path) as draft, draft.open("wb") as file:
        file.write(save(packed, {"record": record.model_dump_json()}))
        file.flush()
        os.fsync(file.fileno())


def load_checkpoint(path: Path, plan: dict[str, str]) -> tuple[dict[str, Tensor], Record]:
    try:
        with safe_open(path, "pt") as file:
            # Copies, so that the file is not held open when the next checkpoint replaces it.
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
            record = Record.model_validate_json(file.metadata()["record"])
    except SafetensorError as error:
        raise InputError(f"{path} is damaged ({error}). Delete it to start again.") from None
    except ValidationError:
        raise InputError(f"{path} is from another version. Delete it to start again.") from None
    if changed := [part for part in plan if plan[part] != record.plan.get(part)]:
        raise InputError(
            f"{path.parent} holds an unfinished run that differs in its"
            f" {' and '.join(changed)}. Repeat its command to resume it, or choose another folder."
        )
    return tensors, record


def prefixed(prefix: str, tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {f"{prefix}/{name}": value for name, value in tensors.items()}


def under(prefix: str, tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """The tensors named `prefix/...`, without that prefix."""
    start = f"{prefix}/"
    return {key[len(start) :]: value for key, value in tensors.items() if key.startswith(start)}


def optimiser_state(optimiser: Optimizer) -> dict[str, Tensor]:
    tensors: dict[str, Tensor] = {}
    for index, moments in optimiser.state_dict()["state"].items():
        tensors |= prefixed(f"optimiser/{index}", moments)
    return tensors


def restore_optimiser(optimiser: Optimizer, tensors: Mapping[str, Tensor]) -> None:
    state = optimiser.state_dict()
    for key, value in under("optimiser", tensors).items():
        index, name = key.split("/")
        state["state"].setdefault(int(index), {})[name] = value
    optimiser.load_state_dict(state)
    # A fused optimiser pairs elements by their place in memory, and the file's are row-major.
    for parameter, moments in optimiser.state.items():
        for name, value in moments.items():
            if value.shape == parameter.shape:
                moments[name] = torch.empty_like(parameter).copy_(value)
