"""A tower, and the state that its defects and its coverage leave it in."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from linepatrol.core.wording import counted
from linepatrol.survey.record import coverage
from linepatrol.survey.record.coverage import (
    NOT_PHOTOGRAPHED,
    PARTLY,
    SEEN,
    UNJUDGED,
    UNVERIFIED,
    Coverage,
)
from linepatrol.survey.record.profile import Profile
from linepatrol.survey.record.statements import CONFIRMED, UNREVIEWED, Clash
from linepatrol.survey.towers import unknowns
from linepatrol.survey.towers.register import FORMER, LIST, TowerRef, title

NEEDS_CREW, TO_REVIEW, NO_DEFECT = "needs a crew", "to review", "no defect seen"
TO_WATCH, REPAIRED = "to watch", "repaired"
STATES = (
    *(NEEDS_CREW, TO_REVIEW, NOT_PHOTOGRAPHED, UNJUDGED, PARTLY),
    *(TO_WATCH, UNVERIFIED, REPAIRED, NO_DEFECT),
)
"""A tower has the first that applies."""
NO_TOWER = "no tower"
_NO_STRINGS = "it has no strings, so a person must sign it off"
_REASONS = coverage.FLAWS | {
    coverage.NO_STRING: "with no string seen",
    coverage.BLIND: "inspected by a model that looks for no strings",
    unknowns.UNREAD: "not inspected",
    unknowns.UNPLACED: "nearby with no sure tower",
    unknowns.UNREACHED: "not yet reached; run inspect again",
    coverage.UNMATCHED: "not yet matched; run inspect again",
}


class Lapse(StrEnum):
    """Why a sign-off no longer holds."""

    UNRECORDED = "unrecorded"
    PHOTOS = "photos"
    UNFIT = "unfit"
    UNKNOWNS = "unknowns"
    COUNT = "count"


_LAPSES = {
    Lapse.UNRECORDED: "it does not say which photos were seen",
    Lapse.PHOTOS: "photos that it rests on have left the tower",
    Lapse.UNFIT: "a photo has been marked unfit since",
    Lapse.UNKNOWNS: "other files near the tower are now unknown",
    Lapse.COUNT: "the count of strings has been raised since",
}


@dataclass
class Tower:
    """With no `id`, the photos that have no tower.

    Listed towers at one position are one structure, as a double circuit's are. Each has the
    evidence and the state of the whole, and names the others in `shared_with`.

    `work` counts its own defects by the state that each calls for, carried ones too.
    `signed_for` has who signed off each component. `lapsed_for` has whose sign-off of one no longer
    holds, and why.
    """

    id: int | None
    line: str = ""
    name: str = ""
    source: str = ""
    latitude: float | None = None
    longitude: float | None = None
    extra: dict[str, str] = field(default_factory=dict)
    expected: int | None = None
    photos: int = 0
    checked: int = 0
    confirmed: int = 0
    unreviewed: int = 0
    work: dict[str, int] = field(default_factory=dict)
    covered: Coverage = field(default_factory=Coverage)
    state: str = NOT_PHOTOGRAPHED
    shared_with: list[str] = field(default_factory=list)
    signed_for: dict[str, str] = field(default_factory=dict)
    lapsed_for: dict[str, tuple[str, Lapse]] = field(default_factory=dict)
    clashes: list[Clash] = field(default_factory=list)
    version: int = field(default=0, compare=False)

    def add(self, status: str, is_carried: bool, work: str, count: int = 1) -> None:
        """Count so many findings that call for this `work`."""
        self.confirmed += count * (status == CONFIRMED and not is_carried)
        self.unreviewed += count * (status == UNREVIEWED)
        if work:
            self.work[work] = self.work.get(work, 0) + count

    @property
    def ref(self) -> TowerRef:
        return TowerRef(self.line, self.name, self.source, self.latitude, self.longitude)

    @property
    def title(self) -> str:
        return title(self.line, self.name) if self.id else NO_TOWER

    @property
    def position_of(self) -> str:
        if self.latitude is None:
            return ""
        return "tower" if self.source in (LIST, FORMER) else "camera"

    @property
    def coverage(self) -> str:
        return self.covered.code

    @property
    def judged(self) -> int:
        """Photos that are good enough, and surely of this tower."""
        return self.covered.judged

    @property
    def doubtful(self) -> int:
        return self.covered.reasons.get(coverage.DOUBTFUL, 0)

    @property
    def strings(self) -> int | None:
        """Distinct strings that are seen. There may have been more, but not fewer."""
        return self.covered.strings if self.id and self.judged else None

    @property
    def needs_flying(self) -> bool:
        return self.id is not None and self.coverage not in (SEEN, UNVERIFIED)

    @property
    def lapsed(self) -> tuple[str, Lapse] | None:
        return next(iter(self.lapsed_for.values()), None)

    @property
    def lapse(self) -> str:
        """`lapsed`, in words."""
        if not self.lapsed:
            return ""
        return f"the sign-off by {self.lapsed[0]} has lapsed: {_LAPSES[self.lapsed[1]]}"

    @property
    def remarks(self) -> str:
        """Why it has its coverage."""
        reasons, said = self.covered.reasons, []
        if self.signed_for:
            said.append(self._signed)
        if self.strings is not None and not self.covered.signed_by and not self.expected:
            is_given = self.expected is not None
            said.append(_NO_STRINGS if is_given else "no count of its strings is given")
        if self.lapsed:
            said.append(self.lapse)
        said += map(str, self.clashes)
        if self.strings is not None and self.strings < (self.expected or 0):
            said += [] if coverage.UNMATCHED in reasons else [self._short]
        said += filter(None, [self.missing, self.waiting])
        for lack, photos in self.covered.unplaced.items():
            said.append(f"{counted(photos, 'photo')} not placed, with {coverage.LACKS[lack]}")
        for reason, words in _REASONS.items():
            if count := reasons.get(reason):
                said.append(f"{count} photo{'s' * (count > 1)} {words}")
        if self.shared_with:
            said.append(f"one structure with {', '.join(self.shared_with)}")
        return "; ".join(said)

    @property
    def missing(self) -> str:
        """What no view shows of its strings, in words."""
        named = (
            f"{name or 'a string with no place'}: {what}" for name, what in self.covered.missing
        )
        return "; ".join(named)

    @property
    def waiting(self) -> str:
        """Which strings wait for a person's look, in words."""
        if not (kinds := self.covered.waiting):
            return ""
        subject = " and ".join(counted(count, f"{kind} insulator") for kind, count in kinds.items())
        return f"a person must look along {subject}: the model is unmeasured on that kind"

    @property
    def _signed(self) -> str:
        """A sign-off of the strings alone needs no more words."""
        if self.covered.signed_by and self.expected != 0 and len(self.signed_for) == 1:
            return f"signed off by {self.covered.signed_by}"
        by = defaultdict(list)
        for component, who in self.signed_for.items():
            by[who].append(component)
        return "; ".join(f"signed off by {who} for {', '.join(own)}" for who, own in by.items())

    @property
    def _short(self) -> str:
        return f"{self.strings} of {self.expected} strings seen"


def work_state(profile: Profile, severity: str, is_repaired: bool, suggested: str = "") -> str:
    """What a confirmed defect calls for. A suggestion can call for a crew, but not call it off."""
    if is_repaired:
        return REPAIRED
    is_urgent = any(profile.severity(code).crew for code in (severity, suggested or severity))
    return NEEDS_CREW if is_urgent else TO_WATCH


def state_of(structure: Sequence[Tower]) -> str:
    applying = {state for tower in structure for state in tower.work}
    applying.add(NO_DEFECT if structure[0].coverage == SEEN else structure[0].coverage)
    return min(applying, key=STATES.index)
