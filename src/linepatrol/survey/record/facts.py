"""All that one tower's conclusion rests on, and what follows from it for each photo and spot."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from linepatrol.core.boxes import Box
from linepatrol.survey.record import searches
from linepatrol.survey.record.observations import (
    Link,
    LocatedString,
    ModelBox,
    OnDisc,
    PhotoFacts,
    Spot,
)
from linepatrol.survey.record.profile import Profile
from linepatrol.survey.record.statements import (
    CONFIRMED,
    PLACE,
    REJECTED,
    SIGNING,
    UNREVIEWED,
    Clash,
    Said,
    Standing,
    Statement,
    values_of,
)
from linepatrol.survey.towers.register import TowerRef, TowerRow
from linepatrol.survey.towers.unknowns import Unknown

_VOUCHED = ("label", "disc", *PLACE)


class Flight(NamedTuple):
    """A survey, as the later ones of its line know it."""

    name: str
    profile: Profile


@dataclass(frozen=True)
class Setting:
    """What a survey's towers share. `own` is its key among the `flights`.

    `parts` are the labels of damage to a disc. `strings` is the count of a tower that has none,
    and `strings_before` the same as an earlier survey had it.
    """

    own: str
    flights: Mapping[str, Flight]
    parts: Collection[str]
    strings: int | None = None
    strings_before: int | None = None

    @property
    def profile(self) -> Profile:
        return self.flights[self.own].profile

    def is_of_strings(self, label: str) -> bool:
        """Whether it is a fault of an insulator, although perhaps of no one disc."""
        return label in self.parts or self.profile.entry(label).component == self.profile.of_strings


@dataclass(frozen=True)
class Facts:
    """One structure, with a row in `towers` for each circuit; or some photos that have no tower.

    `known_as` are the references to it that statements may use. `unknowns` are the files and
    photos that may be of it.
    """

    setting: Setting
    towers: Sequence[TowerRow]
    photos: Sequence[PhotoFacts]
    statements: Collection[Statement]
    links: Collection[Link] = ()
    strings: Mapping[str, LocatedString] = field(default_factory=dict)
    known_as: Collection[TowerRef] = ()
    unknowns: Collection[Unknown] = ()


@dataclass(slots=True, eq=False)
class SpotNow:
    """A spot as it stands by itself. `reported` is the standing model's box of it, if it has one.

    `signed` are the statements of those who have looked at it. `vouched` has the label, disc and
    string's name that they gave it, which no matching may contradict. `hosts` are the strings that
    it is on in its photo, as (model, index of the box). It is `kept_in` if one person confirmed it
    while another took its photo out. `on` is its place on the string that it is on in its photo.
    `likeness` is its score in a search by example, if any has proposed it.
    """

    spot: Spot
    photo: PhotoFacts
    is_own: bool
    is_shown: bool
    reported: ModelBox | None
    standing: Standing
    signed: list[Statement]
    status: str
    label: str
    box: Box
    vouched: dict[str, str]
    hosts: list[tuple[str, int]] = field(default_factory=list)
    kept_in: Clash | None = None
    on: OnDisc | None = None
    likeness: float | None = None

    @property
    def is_proposal(self) -> bool:
        """Whether only a search has anything to say of it."""
        return self.likeness is not None and not self.reported and not self.signed

    @property
    def is_apart(self) -> bool:
        """Whether a person has said that matching put it on the wrong string."""
        return "apart" in self.standing

    @property
    def score(self) -> float | None:
        """The standing model's, an earlier one's or a search's. None if a person drew it."""
        if self.reported:
            return self.reported.score
        boxes = (box for look in self.photo.looks.values() for box in look.boxes)
        own = (box.score for box in boxes if box.spot == self.spot.key)
        return max(own, default=self.likeness)

    @property
    def host(self) -> int | None:
        """In the standing look."""
        return next((index for run, index in self.hosts if run == self.photo.run), None)

    @property
    def located(self) -> OnDisc | None:
        """On a string that has a place."""
        on = self.photo.placing.spots.get(self.spot.key)
        if not on and self.host in self.photo.placing.strings:
            on = self.on
        return on if on and on.string and not self.is_apart else None


def is_removed(photo: PhotoFacts, said: Said) -> bool:
    """A confirmation that the remover did not know of keeps the photo in."""
    removals = said.standing(photo.digest).get("removed", ())
    if not removals or not all(removal.values["removed"] for removal in removals):
        return False
    return all(
        any(verdict.id in removal.seen for removal in removals)
        for spot in photo.spots
        for verdict in said.standing(spot.key).get("status", ())
        if verdict.values["status"] == CONFIRMED
    )


def spots_now(
    photo: PhotoFacts, said: Said, is_own: bool, is_out: bool, fit: Collection[str]
) -> Iterator[SpotNow]:
    """Of a photo that `is_out` of the survey, all that counts is which strings its spots are on.

    Other views overrule an alarm only while they are among the tower's `fit` photos.
    """
    reported = {box.spot: box for box in photo.look.boxes}
    removals, spots = said.standing(photo.digest).get("removed", ()), []
    proposed = searches.best_scores(searches.standing(photo.lookalikes))
    likeness = searches.best_scores(photo.lookalikes) | proposed
    for spot in photo.spots:
        about = said.about.get(spot.key, [])
        standing = said.standing(spot.key) if about else {}
        signed = [statement for statement in about if statement.kind in SIGNING and not is_out]
        if is_out:
            standing = {name: standing[name] for name in (*_VOUCHED, "apart") if name in standing}
        model = reported.get(spot.key)
        # Once a person has looked at it, no model moves its box.
        box = model.box if model else spot.box
        if signed:
            box = next(seen.box for seen in signed[0].spots if seen.spot == spot.key)
        x1, y1, x2, y2 = [box, *values_of(standing, "box")][-1]
        status, vouched = _status(standing), {}
        for name in _VOUCHED if standing else ():
            if given := [value for value in values_of(standing, name) if value]:
                vouched[name] = given[-1]
        if status != UNREVIEWED and "label" not in vouched:
            verdict = standing["status"][-1]
            vouched["label"] = next(seen.label for seen in verdict.spots if seen.spot == spot.key)
        doubt = photo.placing.doubts.get(spot.key)
        is_alarm = model and not (doubt and all(digest in fit for digest in doubt.photos))
        is_shown = not is_out and bool(is_alarm or signed or spot.key in proposed)
        label, alike = vouched.get("label", spot.label), likeness.get(spot.key)
        now = spot, photo, is_own, is_shown, model, standing, signed, status, label
        kept_in = _against(removals, standing) if status == CONFIRMED else None
        spots.append(SpotNow(*now, (x1, y1, x2, y2), vouched, kept_in=kept_in, likeness=alike))
    for run, look in sorted(photo.looks.items()) if spots else ():
        for one, host in zip(spots, look.hosts([one.box for one in spots]), strict=True):
            one.hosts += [] if host is None else [(run, host)]
    yield from spots


def _against(removals: Sequence[Statement], standing: Standing) -> Clash | None:
    verdict = [s for s in standing["status"] if s.values["status"] == CONFIRMED][-1]
    unseen = (one for one in removals if one.values["removed"] and one.id not in verdict.seen)
    sides = [(removal.who, "took its photo out") for removal in unseen]
    return Clash("status", sorted([*sides, (verdict.who, CONFIRMED)])) if sides else None


def _status(standing: Standing) -> str:
    """Of several, the one that makes the most work."""
    said = values_of(standing, "status")
    return next(
        (status for status in (CONFIRMED, UNREVIEWED, REJECTED) if status in said), UNREVIEWED
    )
