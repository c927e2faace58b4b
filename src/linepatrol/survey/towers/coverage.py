"""Whether the evidence clears a tower. It is one pure function: `cover`."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from linepatrol.survey.store.schema import BLIND, NO_STRING, UNFIT, WIDE

NOT_PHOTOGRAPHED, UNJUDGED, PARTLY, UNVERIFIED, SEEN = COVERAGES = (
    *("not photographed", "could not judge", "partly seen", "not verified", "seen"),
)
DOUBTFUL, UNREAD, UNPLACED, UNREACHED, UNMATCHED = (
    *("doubtful", "unread", "unplaced", "unreached", "unmatched"),
)
"""Reasons, besides the flaws of photos."""


class PhotoEvidence(NamedTuple):
    """`strings` is how many distinct ones it alone shows well enough to judge.

    `located` names those of them that were placed in space, as (batch, string). Strings of one
    batch are distinct. Until it `is_matched` with the tower's other photos, more may come of it.
    """

    flaw: str | None = None
    strings: int = 0
    located: frozenset[tuple[str, int]] = frozenset()
    is_doubtful: bool = False
    is_matched: bool = True


@dataclass(frozen=True)
class SignOff:
    """A person's word, given for so many photos, in spite of so many unknowns and unfit photos."""

    who: str
    photos: int
    unknowns: int
    unfit: int = 0


@dataclass(frozen=True)
class Evidence:
    """The counts are of what may be of this tower, and is not among its `photos`.

    Files that are `unread` could not be inspected, and a run has yet to come to the `unreached`.
    Photos that are `unplaced` have no sure tower.
    """

    photos: Collection[PhotoEvidence] = ()
    expected: int | None = None
    unread: int = 0
    unreached: int = 0
    unplaced: int = 0
    signed: SignOff | None = None

    @property
    def unknowns(self) -> int:
        return self.unread + self.unreached + self.unplaced


@dataclass(frozen=True)
class Coverage:
    """`judged` counts photos and `strings` distinct strings. `reasons` counts what stood against.

    `signed_by` is set while a sign-off holds.
    """

    code: str = NOT_PHOTOGRAPHED
    judged: int = 0
    strings: int = 0
    reasons: Mapping[str, int] = field(default_factory=dict)
    signed_by: str | None = None


def cover(evidence: Evidence) -> Coverage:
    """More unknowns never clear a tower, and the order of its photos never matters.

    >>> good = [PhotoEvidence(strings=2), PhotoEvidence(strings=1)]
    >>> [cover(Evidence(good, expected)).code for expected in (2, 3, None)]
    ['seen', 'partly seen', 'not verified']
    """
    photos = evidence.photos
    good = [photo for photo in photos if not photo.flaw and not photo.is_doubtful]
    batches = Counter(batch for batch, _ in frozenset().union(*(photo.located for photo in good)))
    # Photos that space does not relate may all show the same strings, so the most in one counts.
    strings = max([0, *batches.values(), *(photo.strings for photo in good)])
    reasons = Counter(photo.flaw for photo in photos if photo.flaw and photo.flaw != WIDE)
    spoilt = reasons.total() - reasons[NO_STRING] - reasons[BLIND]
    reasons[DOUBTFUL] = sum(photo.is_doubtful and not photo.flaw for photo in photos)
    reasons[UNMATCHED] = sum(not photo.is_matched for photo in good)
    reasons.update({UNREAD: evidence.unread, UNREACHED: evidence.unreached})
    reasons[UNPLACED] = evidence.unplaced

    signed = evidence.signed
    if signed and (
        len(photos) < signed.photos
        or evidence.unknowns > signed.unknowns
        or reasons[UNFIT] > signed.unfit
    ):
        signed = None
    if signed and photos:
        code = SEEN
    elif evidence.unreached:
        code = UNVERIFIED
    elif not good and not reasons[BLIND]:
        code = UNJUDGED if photos or evidence.unknowns else NOT_PHOTOGRAPHED
    elif evidence.unknowns:
        code = PARTLY
    elif reasons[UNMATCHED] or not good:
        code = UNVERIFIED
    elif evidence.expected:
        code = SEEN if strings >= evidence.expected else PARTLY
    else:
        code = PARTLY if spoilt > len(good) else UNVERIFIED
    signed_by = signed.who if signed and photos else None
    return Coverage(code, len(good), strings, dict(sorted((+reasons).items())), signed_by)
