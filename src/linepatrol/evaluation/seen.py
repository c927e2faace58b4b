"""The one test of whether a model has seen a photo."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from linepatrol.datasets.sample import Dataset, Sample
from linepatrol.model.card import DIGEST_LENGTH, Card


class Exposure(NamedTuple):
    """What a photo has had to do with a model."""

    trained: bool
    tuned: bool
    """It chose weights or thresholds."""
    leaked: bool
    """It shows the scene or object of a training photo."""

    @property
    def is_clean(self) -> bool:
        return not (self.trained or self.leaked)


class Seen:
    """The photos of these models, by content. With a `dataset` in groups, their leaks too."""

    def __init__(self, cards: Iterable[Card], dataset: Dataset | None = None) -> None:
        self._trained, self._tuned = set[str](), set[str]()
        for card in cards:
            self._trained.update(card.trained_on.split())
            self._tuned.update(card.tuned_on.split())
        self._leaked = dataset.leaked if dataset else set()
        grouped = [sample for sample in dataset.samples if sample.group] if dataset else []
        self._groups = {sample.group for sample in grouped if self.trained_on(sample.origin)}

    def trained_on(self, origin: str) -> bool:
        return origin[:DIGEST_LENGTH] in self._trained

    def of(self, sample: Sample) -> Exposure:
        trained = self.trained_on(sample.origin)
        leaked = sample.path in self._leaked or (not trained and sample.group in self._groups)
        return Exposure(trained, sample.origin[:DIGEST_LENGTH] in self._tuned, leaked)

    def clean(self, samples: Sequence[Sample]) -> list[Sample]:
        return [sample for sample in samples if self.of(sample).is_clean]
