"""Several models as one, by weighted boxes fusion (Solovyev, Wang and Gabruseva, 2021)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from linepatrol.boxes import Detections, iou, suppress
from linepatrol.errors import InputError
from linepatrol.photos.photo import Photo
from linepatrol.recipes.classes import Classes
from linepatrol.recipes.settings import validated
from linepatrol.runtime.card import Card, digests, with_thresholds
from linepatrol.runtime.kinds import Fusion
from linepatrol.runtime.network import MAX_DETECTIONS, Detector

SAME = 0.55


def fuse(found: Detections, models: int) -> Detections:
    """Fuse the boxes of one class that `models` models gave."""
    found, clusters = found.ranked(), 0
    weighted, totals, counts = np.zeros((len(found), 4)), *np.zeros((2, len(found)))
    for box, score in zip(found.boxes, found.scores, strict=True):
        overlap = iou(box[None], weighted[:clusters] / totals[:clusters, None])[0]
        i = int(overlap.argmax()) if (overlap > SAME).any() else clusters
        weighted[i] += box * score
        totals[i] += score
        counts[i] += 1
        clusters = max(clusters, i + 1)
    weighted, totals, counts = weighted[:clusters], totals[:clusters], counts[:clusters]
    scores = totals / counts * np.minimum(counts, models) / models
    return Detections(weighted / totals[:, None], scores, found.labels[:clusters])


@dataclass(frozen=True)
class Fused:
    """A detector. Each member comes with our name for each of its classes."""

    members: Sequence[tuple[Detector, Mapping[str, str]]]

    def __call__(self, photo: Photo) -> Detections:
        # One box an object from each, or a model's faint second box would halve its sure one.
        found = Detections.join(
            suppress(detector(photo).renamed(names), SAME) for detector, names in self.members
        )
        # A model that doesn't know a class has no vote on it.
        fused = (
            fuse(found.only([name]), sum(name in names.values() for _, names in self.members))
            for name in np.unique(found.labels).tolist()
        )
        return Detections.join(fused).ranked()[:MAX_DETECTIONS]


def fused_card(cards: Sequence[Card]) -> Card:
    """Classes are joined by name or alias. Each threshold is the mean of the members' own."""
    classes = cards[0].roles
    for card in cards[1:]:
        known, specs = classes.matching(card.roles), dict(classes.root)
        for name, spec in card.roles.root.items():
            if name not in known:
                parent = known.get(spec.part_of or "", spec.part_of)
                specs[name] = spec.model_copy(update={"part_of": parent})
            elif specs[known[name]].role != spec.role:
                raise InputError(f"The models disagree on whether {name} is a defect.")
            else:
                first = specs[known[name]]
                more = [alias for alias in (name, *spec.aliases) if not classes.resolve(alias)]
                specs[known[name]] = first.model_copy(update={"aliases": (*first.aliases, *more)})
        classes = validated(Classes, specs, "The models' classes")
    votes: dict[str, list[float]] = {name: [] for name in classes.names}
    for card in cards:
        for theirs, ours in classes.matching(card.roles).items():
            votes[ours].append(card.thresholds[theirs])
    return Card(
        name=" + ".join(card.name for card in cards),
        classes=with_thresholds(classes, {n: round(fmean(some), 4) for n, some in votes.items()}),
        looks=None,
        wiring=Fusion(members=[f"member-{i + 1}" for i in range(len(cards))]),
        graphs={},
        recipe={"name": "fusion"},
        training=[stage for card in cards for stage in card.training],
        agreement=None,
        measured=[],
        limits=[f"{card.name}: {limit}" for card in cards for limit in card.limits],
        trained_on=digests("", (one for card in cards for one in card.trained_on.split())),
        tuned_on=digests("", (one for card in cards for one in card.tuned_on.split())),
        trained_elsewhere=any(card.trained_elsewhere for card in cards),
    )
