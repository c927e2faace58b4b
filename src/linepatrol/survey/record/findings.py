"""A finding is one defect, with a sighting in every photo that shows it."""

from dataclasses import dataclass, field
from datetime import date, datetime
from pathlib import Path
from typing import NamedTuple

from linepatrol.core.boxes import Box
from linepatrol.core.wording import counted
from linepatrol.survey.geometry.wording import NUMBERED, SIDES
from linepatrol.survey.record.details import in_words
from linepatrol.survey.record.observations import Point
from linepatrol.survey.record.statements import CONFIRMED, Clash, Evidence
from linepatrol.survey.record.states import Tower

_UNTIL_READ = Tower(None)


class Claims(NamedTuple):
    """The ids of all that has been `said` of a work order's name, and the `spots` that claim it."""

    said: list[str]
    spots: list[str]


@dataclass
class Sighting:
    """`score` is None if a person drew the box. The position and time are the camera's.

    `spot` is its number in this survey, and `key` its name in every survey.
    """

    spot: int
    key: str
    photo_id: int
    digest: str
    box: Box
    score: float | None
    latitude: float | None
    longitude: float | None
    taken: datetime | None
    photo: Path = Path()


@dataclass(frozen=True)
class OnString:
    """Where a defect is in space: `along` its string, from 0 at the tower end to 1.

    `height` is in metres above the take-off point, and `bearing` is from the tower's middle.
    `twins` gives the same string in each other batch of located strings that has it.
    """

    string: str = field(compare=False)
    batch: str = field(compare=False)
    along: float | None
    height: float | None
    bearing: float | None
    twins: dict[str, str] = field(default_factory=dict, compare=False)

    @property
    def side(self) -> str:
        return _side(self.bearing)

    def __str__(self) -> str:
        return where_of("", self.height, self.bearing)


@dataclass(frozen=True)
class OnTower:
    """Where a defect is that is on no string. `overview` is a photo's id, and its box there.

    `height` and `bearing` are as on a string, and it is `near` the string of that name. If its rays
    fix no point, the height is a guess, and it is `seen_from` that bearing. It lies between the two
    points of `plan`, in metres east and north of the middle of the strings of its `batch`.
    """

    batch: str = field(compare=False)
    overview: tuple[int, Box] = field(compare=False)
    height: float | None
    bearing: float | None
    seen_from: float | None
    near: str
    plan: tuple[Point, Point] | None

    @property
    def side(self) -> str:
        return _side(self.bearing)

    def __str__(self) -> str:
        height = where_of("", self.height, None)
        if self.seen_from is None:
            words = [f"{self.side} side" if self.side else "in the middle", height]
            near = f"near {self.near}"
        else:
            words = [f"seen from the {_side(self.seen_from)}", height and f"about {height}"]
            near = f"in line with {self.near}"
        return "; ".join(filter(None, [", ".join(filter(None, words)), self.near and near]))


def where_of(name: str, height: float | None, bearing: float | None) -> str:
    """A string in words. Its side of the tower is told unless its name does that better.

    >>> where_of("string 2", 22.6, 310)
    'string 2, north-west side, 23 m above take-off'
    """
    words = [name]
    if bearing is not None and (not name or NUMBERED.fullmatch(name)):
        words.append(f"{_side(bearing)} side")
    if height is not None:
        words.append(f"{abs(height):.0f} m {'below' if height < 0 else 'above'} take-off")
    return ", ".join(filter(None, words))


def _side(bearing: float | None) -> str:
    return "" if bearing is None else SIDES[round(bearing / 45) % 8]


@dataclass
class Finding:
    """One defect. `photo` and `box` are its best sighting's, and `score` is the highest."""

    id: int
    label: str
    score: float | None
    status: str
    severity: str
    """A person's, in this survey or an earlier one, or "unrated"."""
    suggested: str
    """By the profile's rules: until a person rates it, or if the damage has grown since."""
    note: str
    work_order: str
    """The name of its string's order, which stays the same from year to year."""
    circuit: str
    phase: str
    position: str
    decided_by: str | None
    decided_at: str | None
    sightings: list[Sighting]
    """The best first, in the latest flight that shows it."""
    earlier: list[Sighting]
    """Those in the flights before."""
    is_carried: bool
    """Whether only an earlier survey has seen it."""
    carried_from: str
    """The name of the earlier survey in which it was first confirmed."""
    views: int | None
    """How many photos show its place clearly, if that is known."""
    located: OnString | None
    on_tower: OnTower | None
    string_name: str
    """Empty if its string has none."""
    disc: int | None
    """From the tower end."""
    discs: int | None
    damaged_discs: int
    first_seen: date
    due: date | None
    repaired_on: date | None
    repair_note: str
    seen_after_repair: date | None
    """The day on which its string was marked as repaired, if a later photo still shows it."""
    rejected_by: list[str]
    """Who rejected some of its sightings, without having seen the others."""
    clashes: list[Clash]
    tower_id: int | None
    is_listed: bool
    """What earlier surveys left unconfirmed, or closed, is kept only to be recognised."""
    version: int = field(compare=False)
    repair_version: int = field(compare=False)
    """Of all that a repair of its work order would cover."""
    typed: dict[str, str] = field(compare=False)
    """The values that a person has given to all of its `sightings`."""
    damage_counts: tuple[tuple[int, int], tuple[int, int]] = field(compare=False)
    """Damaged discs with its label and with any: as a suggestion counts them, and as shown."""
    names: dict[str, Claims] = field(compare=False)
    """Those that its work order holds for good."""
    apart_from: list[str] = field(compare=False)
    """The keys of sightings that a person has said it is not."""
    tower: Tower = field(default_factory=lambda: _UNTIL_READ, compare=False)

    @property
    def every_sighting(self) -> list[Sighting]:
        return [*self.sightings, *self.earlier]

    def evidence(self, with_earlier: bool = False) -> list[Evidence]:
        """What a person who decides on it has been shown."""
        shown = self.every_sighting if with_earlier else self.sightings
        return [Evidence(seen.key, seen.digest, self.label, seen.box) for seen in shown]

    @property
    def photo(self) -> Path:
        return self.sightings[0].photo

    @property
    def box(self) -> Box:
        return self.sightings[0].box

    @property
    def taken_at(self) -> datetime | None:
        """Of its best sighting, by the camera's clock."""
        return self.sightings[0].taken

    @property
    def position_of(self) -> str:
        """Whose the `latitude` and `longitude` are: "tower" or "camera"."""
        if self.tower.position_of == "tower":
            return "tower"
        return "" if self.sightings[0].latitude is None else "camera"

    @property
    def latitude(self) -> float | None:
        return self.tower.latitude if self.position_of == "tower" else self.sightings[0].latitude

    @property
    def longitude(self) -> float | None:
        return self.tower.longitude if self.position_of == "tower" else self.sightings[0].longitude

    @property
    def rating(self) -> str:
        """The severity that is suggested, or else a person's."""
        return self.suggested or self.severity

    @property
    def rating_in_words(self) -> str:
        return f"{self.suggested} (suggested)" if self.suggested else self.severity

    @property
    def is_vouched_for(self) -> bool:
        """Whether a person has confirmed it, in this survey or an earlier one."""
        return self.status == CONFIRMED

    @property
    def damage(self) -> str:
        """How much of its string is damaged, in words."""
        if not (count := self.damaged_discs):
            return ""
        if self.discs:
            return f"{count} of {self.discs} discs damaged"
        return f"{counted(count, 'disc')} damaged, total not counted"

    @property
    def seen(self) -> str:
        """How many views show it, in words."""
        count = len(self.sightings)
        of = f" of {self.views}" if self.views else ""
        return f"seen in {count}{of} view{'s' * ((self.views or count) > 1)}"

    @property
    def where(self) -> str:
        """Where on the tower it is, or its string, in words."""
        on, name = self.located, self.string_name
        return where_of(name, on.height, on.bearing) if on else name or str(self.on_tower or "")

    @property
    def in_space(self) -> OnString | OnTower | None:
        return self.located or self.on_tower

    @property
    def whereabouts(self) -> str:
        """`where`, with its disc."""
        disc = f"disc {self.disc} from the tower end" if self.disc else ""
        return ", ".join(filter(None, [self.where, disc]))

    @property
    def place(self) -> str:
        """Its string, in words."""
        parts = {"circuit": self.circuit, "phase": self.phase, "": self.position}
        return ", ".join(f"{key} {text}".strip() for key, text in parts.items() if text)

    @property
    def remarks(self) -> str:
        """What its reader must know of its past."""
        said = list(map(str, self.clashes))
        if self.seen_after_repair:
            said.insert(0, f"seen again after repair on {in_words(self.seen_after_repair)}")
        if self.rejected_by:
            said.append(f"rejected by {' and '.join(self.rejected_by)} in only some of these views")
        return "; ".join(said)
