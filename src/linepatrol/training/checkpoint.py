"""A run's record, and saving it with its tensors in one atomic step."""

import os
from pathlib import Path

from pydantic import BaseModel
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from linepatrol.errors import InputError


class Check(BaseModel):
    """Validation scores after `step` steps."""

    step: int
    map50: float
    map50_95: float

    @property
    def score(self) -> float:
        return (self.map50 + self.map50_95) / 2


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


def save_checkpoint(path: Path, tensors: dict[str, Tensor], record: Record) -> None:
    packed = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    partial = path.with_suffix(".partial")
    with partial.open("wb") as file:
        file.write(save(packed, {"record": record.model_dump_json()}))
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)


def load_checkpoint(path: Path) -> tuple[dict[str, Tensor], Record]:
    try:
        with safe_open(path, "pt") as file:
            # Copies, so that the file is not held open when the next checkpoint replaces it.
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
            return tensors, Record.model_validate_json(file.metadata()["record"])
    except SafetensorError as error:
        raise InputError(f"{path} is damaged ({error}). Delete it to start again.") from None
