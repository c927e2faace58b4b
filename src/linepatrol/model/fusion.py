"""Several models as one, by weighted boxes fusion (Solovyev, Wang and Gabruseva, 2021)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np

from linepatrol.core.boxes import Detections, Floats, iou, suppress
from linepatrol.core.classes import Classes
from linepatrol.core.errors import InputError
from linepatrol.core.settings import validated
from linepatrol.inference.network import MAX_DETECTIONS, Detector
from linepatrol.model.architecture import Fusion
from linepatrol.model.card import Card, digests, with_thresholds
from linepatrol.photos.photo import Photo

SAME = 0.55
LIFT = 0.1


def fuse(detections: Detections, models: int, floors: Floats | None = None) -> Detections:
    """Fuse the boxes of one class that `models` models gave.

    A fused box scores at least the `floors` of its boxes. It has the axis and discs of the best of
    them that has any.
    """
    order = np.argsort(-detections.scores, kind="stable")
    detections, floors = (
        detections[order],
        np.zeros(len(detections)) if floors is None else floors[order],
    )
    weighted, totals, counts, least = (
        np.zeros((len(detections), 4)),
        *np.zeros((3, len(detections))),
    )
    is_detailed = [axis is not None for axis in detections.axes] | (detections.disc > 0)
    leaders: list[int] = []
    for n, (box, score) in enumerate(zip(detections.boxes, detections.scores, strict=True)):
        clusters = len(leaders)
        overlap = iou(box[None], weighted[:clusters] / totals[:clusters, None])[0]
        # One model gives the two of a double string much the same box, and an axis each.
        overlap[
            [detections.axes[n] is not None and _is_beside(detections, n, k) for k in leaders]
        ] = 0
        i = int(overlap.argmax()) if (overlap > SAME).any() else clusters
        weighted[i] += box * score
        totals[i] += score
        counts[i] += 1
        least[i] = max(least[i], floors[n])
        if i == clusters:
            leaders.append(n)
        elif is_detailed[n] and not is_detailed[leaders[i]]:
            leaders[i] = n
    weighted, totals, counts, least = (x[: len(leaders)] for x in (weighted, totals, counts, least))
    scores = np.maximum(totals / counts * np.minimum(counts, models) / models, least)
    return replace(detections[leaders], boxes=weighted / totals[:, None], scores=scores)


def _is_beside(detections: Detections, i: int, j: int) -> bool:
    axis, other = detections.axes[i], detections.axes[j]
    return other is not None and bool(other.distance(axis.ends.mean(axis=0))[0] > 0.5)


@dataclass(frozen=True)
class Member:
    """`names` gives our name for each of its classes, and `thresholds` are by its own."""

    detector: Detector
    names: Mapping[str, str]
    thresholds: Mapping[str, float]


@dataclass(frozen=True)
class Fused:
    """A detector. What a member would report alone reaches the fusion's own `thresholds`."""

    members: Sequence[Member]
    thresholds: Mapping[str, float]

    def __call__(self, photo: Photo) -> Detections:
        parts, floors = zip(*(self._of(member, photo) for member in self.members), strict=True)
        joined, floor, fused = Detections.join(parts), np.concatenate(floors), []
        for name in np.unique(joined.labels).tolist():
            # A model that doesn't know a class has no vote on it.
            voters = sum(name in member.names.values() for member in self.members)
            fused.append(fuse(joined[own := joined.labels == name], voters, floor[own]))
        ranked = Detections.join(fused).ranked()
        is_reported = ranked.scores >= [self.thresholds[name] for name in ranked.labels.tolist()]
        return ranked[is_reported | (np.arange(len(ranked)) < MAX_DETECTIONS)]

    def _of(self, member: Member, photo: Photo) -> tuple[Detections, Floats]:
        """A member's boxes, and the least that each may score once fused."""
        detections = member.detector(photo).only(member.names)
        reported = detections.above(member.thresholds)
        # One box an object from each, or a model's faint second box would halve its sure one.
        faint = suppress(detections, SAME)
        faint = faint[faint.scores < [member.thresholds[name] for name in faint.labels.tolist()]]
        theirs = np.array([member.thresholds[name] for name in reported.labels.tolist()])
        ours = np.array([self.thresholds[member.names[n]] for n in reported.labels.tolist()])
        # Just over the threshold, in the member's own order, and under what all of them agree on.
        lead = (reported.scores - theirs) / np.maximum(1 - theirs, 1e-9)
        floors = ours + (1 - ours) * (1e-6 + lead * LIFT)
        both = Detections.join([reported, faint]).renamed(member.names)
        return both, np.concatenate([floors, np.zeros(len(faint))])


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
        classes=with_thresholds(
            classes, {n: round(fmean(values), 4) for n, values in votes.items()}
        ),
        looks=None,
        architecture=Fusion(members=[f"member-{i + 1}" for i in range(len(cards))]),
        graphs={},
        recipe={"name": "fusion"},
        training=[stage for card in cards for stage in card.training],
        agreement=None,
        measured=[],
        limits=[f"{card.name}: {limit}" for card in cards for limit in card.limits],
        unfitted=list(
            {
                ours: None
                for card in cards
                for theirs, ours in classes.matching(card.roles).items()
                if theirs in card.unfitted
            }
        ),
        trained_on=digests("", (start for card in cards for start in card.trained_on.split())),
        tuned_on=digests("", (start for card in cards for start in card.tuned_on.split())),
        trained_elsewhere=any(card.trained_elsewhere for card in cards),
        # It reports whatever a member would.
        evidence=[
            entry.model_copy(update={"defect": classes.matching(card.roles)[entry.defect]})
            for card in cards
            for entries in card.pairs.values()
            for entry in entries
        ],
    )
