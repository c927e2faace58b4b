"""What people have said. Statements are only added, and each names its evidence.

A statement overrules only those that its author had `seen`. So any copies can be merged, in any
order: what they say without knowing of each other stands side by side, as a clash.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

from linepatrol.core.boxes import Box
from linepatrol.survey.towers.register import TowerRef

UNREVIEWED, CONFIRMED, REJECTED = STATUSES = "unreviewed", "confirmed", "rejected"
PLACE = ("circuit", "phase", "position")


class Kind(StrEnum):
    """Each is followed by the `values` that it may have."""

    DECIDE = "decide"  # status, severity with the damage seen, label, note, disc, PLACE
    DRAW = "draw"  # status
    ADJUST = "adjust"  # box
    SAME = "same"  # parts: the spots of each finding that is joined
    DIFFERENT = "different"  # from: the spots that its own are not; apart: off its string too
    STRING = "string"  # PLACE, for the findings that only share a string with the one in hand
    NAME = "name"  # name: its spots claim it for their work order
    REPAIR = "repair"  # repaired: a day, or None to open it again; repair_note
    MARK = "mark"  # checked, judgeable
    MOVE = "move"  # moved, to its `tower`
    REMOVE = "remove"  # removed
    COUNT = "count"  # count
    LOOK = "look"  # views: a string's box by photo; and sound, named or discs
    SIGN_OFF = "sign off"  # signed, component; despite unfit, unknowns, expected
    UNDO = "undo"  # undoes: a statement's id; of: the kind that was first undone
    REMARK = "remark"  # remark: it is only shown in histories


SIGNING = frozenset({Kind.DECIDE, Kind.DRAW, Kind.ADJUST, Kind.SAME, Kind.DIFFERENT})
"""The author of these has looked at the spots."""


class Evidence(NamedTuple):
    """A spot's key and its photo's digest, with the label and box that the author saw."""

    spot: str
    photo: str
    label: str
    box: Box


@dataclass(frozen=True)
class Statement:
    """It is about `spots`, whole `photos` or a `tower`. A file that can't be read is a photo too.

    The store fills in the rest as it adds one: `seen` gains all that was said before of the photos
    that it names, or that were `beside` them. `flight` is the survey in which it was made.
    """

    kind: Kind
    values: Mapping[str, Any]
    spots: Sequence[Evidence] = ()
    photos: Sequence[str] = ()
    tower: TowerRef | None = None
    beside: Sequence[str] = ()
    seen: Sequence[str] = ()
    id: str = ""
    who: str = ""
    at: str = ""
    flight: str = ""

    @property
    def digests(self) -> set[str]:
        return {*self.photos, *(seen.photo for seen in self.spots)}

    @property
    def subject_kind(self) -> str:
        """Its own kind, or that of what it undoes."""
        return str(self.values["of"] if self.kind == Kind.UNDO else self.kind)

    @property
    def is_about_tower(self) -> bool:
        """Its photos are then only its evidence."""
        return self.subject_kind in (Kind.COUNT, Kind.SIGN_OFF)

    @property
    def second(self) -> str:
        """When it was made, in UTC, as people read it."""
        return f"{self.at[:19]}+00:00"


Standing = Mapping[str, Sequence[Statement]]
"""For each value of one spot or photo, the statements that no other has overruled, oldest first."""


@dataclass
class Said:
    """The statements that are not undone, oldest first, and those `about` each spot and photo."""

    statements: list[Statement]
    about: dict[str, list[Statement]] = field(default_factory=dict)

    @classmethod
    def of(cls, statements: Iterable[Statement]) -> "Said":
        every = sorted(statements, key=lambda statement: (statement.at, statement.id))
        undoing = defaultdict(list)
        for undo in (statement for statement in every if statement.kind == Kind.UNDO):
            undoing[undo.values["undoes"]].append(undo)

        def holds(statement: Statement) -> bool:
            return not any(map(holds, undoing.get(statement.id, ())))

        said = cls([statement for statement in every if holds(statement)])
        for statement in said.statements:
            for subject in (*statement.photos, *(seen.spot for seen in statement.spots)):
                said.about.setdefault(subject, []).append(statement)
        return said

    def standing(self, subject: str) -> Standing:
        giving = defaultdict(list)
        for statement in self.about.get(subject, ()):
            for name in statement.values:
                giving[name].append(statement)
        return {name: not_overruled(statements) for name, statements in giving.items()}

    def of_kind(self, *kinds: Kind) -> list[Statement]:
        return [statement for statement in self.statements if statement.kind in kinds]


def not_overruled(rivals: Sequence[Statement]) -> Sequence[Statement]:
    if len(rivals) < 2:
        return rivals
    seen = {key for statement in rivals for key in statement.seen}
    return [statement for statement in rivals if statement.id not in seen]


def values_of(standing: Standing, name: str) -> list[Any]:
    return [statement.values[name] for statement in standing.get(name, ())]


class Clash(NamedTuple):
    """People who did not know of each other gave these values, each as (who, value)."""

    about: str
    sides: list[tuple[str, str]]

    @classmethod
    def among(cls, name: str, rivals: Sequence[Statement]) -> "list[Clash]":
        sides = sorted((rival.who, str(rival.values[name] or "none")) for rival in rivals)
        return [cls(name, sides)] if len({value for _, value in sides}) > 1 else []

    def __str__(self) -> str:
        sides = "; ".join(f"{who}: {value}" for who, value in self.sides)
        return f"reviewers differ on its {self.about.replace('repaired', 'repair')} ({sides})"
