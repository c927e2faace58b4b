"""The one way in which long work tells how far it has come."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TypeVar

Item = TypeVar("Item")


@dataclass(frozen=True)
class Progress:
    """What an `on_progress` callback is given: `done` of `total` in one `stage` of the work.

    `stage` is one word, such as "inspecting" or "training", and `detail` says for a person what
    is in hand. `metrics` holds figures to log, such as a training step's loss.

    >>> Progress("inspecting", 3, 12).share
    0.25
    """

    stage: str
    done: float
    total: float
    detail: str = ""
    metrics: Mapping[str, float] = field(default_factory=dict)

    @property
    def share(self) -> float:
        return min(self.done / self.total, 1.0) if self.total else 1.0


OnProgress = Callable[[Progress], None]


def quiet(progress: Progress) -> None:
    """The default `on_progress`."""


def tracked(
    items: Iterable[Item], stage: str, total: int, on_progress: OnProgress, detail: str = ""
) -> Iterator[Item]:
    """`items`, with each reported once the caller is done with it."""
    for done, item in enumerate(items, 1):
        yield item
        on_progress(Progress(stage, done, total, detail))
