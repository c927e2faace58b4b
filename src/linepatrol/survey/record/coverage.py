"""Whether the evidence clears a tower. It is one pure function: `cover`."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from linepatrol.survey.towers.unknowns import UNPLACED, UNREACHED, UNREAD

NO_STRING, UNFIT, WIDE = "no string", "marked unfit", "its zoom twin stands for it"
BLIND = "the model looks for no strings"
"""Why a photo can't be judged, besides the flaws of its pixels."""
NOT_SPOILT = (WIDE, NO_STRING, BLIND)
"""A person could still judge such a photo."""
DARK, GLARE, HAZY, DISTANT, BLURRED = "dark", "overexposed", "hazy", "distant", "blurred"
NOT_PHOTOGRAPHED, UNJUDGED, PARTLY, UNVERIFIED, SEEN = (
    *("not photographed", "could not judge", "partly seen", "not verified", "seen"),
)
DOUBTFUL, UNMATCHED = "doubtful", "unmatched"
"""Reasons, besides the flaws of photos and the kinds of unknowns."""
FLAWS = {
    DARK: "too dark",
    GLARE: "overexposed",
    HAZY: "too hazy",
    DISTANT: "too distant",
    BLURRED: "too blurred",
    UNFIT: "marked unfit",
    DOUBTFUL: "in a doubtful visit",
}
NO_POSITION, NO_AIM, NO_HEIGHT, NO_LENS, NO_FIT = "position", "aim", "height", "lens", "fit"
NO_FILE = "file"
LACKS = {
    NO_POSITION: "no position",
    NO_AIM: "no camera direction",
    NO_FILE: "no file at hand to read the lens from",
    NO_HEIGHT: "no height",
    NO_LENS: "no likely focal length",
    NO_FIT: "tags that put its strings far from the tower",
}
"""Why a photo's strings can't be placed."""


class PhotoEvidence(NamedTuple):
    """`strings` is how many distinct ones it shows that are seen, in it or with other views.

    `located` names those of them that were placed in space, as (batch, string). Strings of one
    batch are distinct. Until it `is_matched` with the tower's other photos, more may come of it.
    """

    flaw: str | None = None
    strings: int = 0
    located: frozenset[tuple[str, str]] = frozenset()
    is_doubtful: bool = False
    is_matched: bool = True


@dataclass(frozen=True)
class Coverage:
    """`judged` counts photos and `strings` distinct strings. `reasons` counts what stood against.

    `signed_by` is set while a sign-off holds. `missing` has each string's name with what no view
    shows of it. `waiting` counts by kind those that wait for a person's look, and `unplaced` the
    photos by what they lack.
    """

    code: str = NOT_PHOTOGRAPHED
    judged: int = 0
    strings: int = 0
    reasons: Mapping[str, int] = field(default_factory=dict)
    signed_by: str | None = None
    missing: Sequence[tuple[str, str]] = ()
    waiting: Mapping[str, int] = field(default_factory=dict)
    unplaced: Mapping[str, int] = field(default_factory=dict)


def cover(
    photos: Collection[PhotoEvidence],
    expected: int | None = None,
    unknowns: Mapping[str, int] | None = None,
    signed_by: str | None = None,
    is_short: bool = False,
) -> Coverage:
    """More unknowns never clear a tower, and the order of its photos never matters.

    `unknowns` count, by kind, what may be of this tower and is not among its `photos`. It
    `is_short` if a string that it surely has is not seen, whatever the count.

    >>> good = [PhotoEvidence(strings=2), PhotoEvidence(strings=1)]
    >>> [cover(good, expected).code for expected in (2, 3, None)]
    ['seen', 'partly seen', 'not verified']
    """
    good = [photo for photo in photos if not photo.flaw and not photo.is_doubtful]
    batches = Counter(batch for batch, _ in frozenset().union(*(photo.located for photo in good)))
    # Photos that space does not relate may all show the same strings, so the most in one counts.
    strings = max([0, *batches.values(), *(photo.strings for photo in good)])
    reasons = Counter(photo.flaw for photo in photos if photo.flaw and photo.flaw != WIDE)
    spoilt = reasons.total() - reasons[NO_STRING] - reasons[BLIND]
    reasons[DOUBTFUL] = sum(photo.is_doubtful and not photo.flaw for photo in photos)
    reasons[UNMATCHED] = sum(not photo.is_matched for photo in good)
    reasons.update(unknowns or {})
    unknown = reasons[UNREAD] + reasons[UNREACHED] + reasons[UNPLACED]
    if signed_by:
        code = SEEN
    elif reasons[UNREACHED]:
        code = UNVERIFIED
    elif not good and not reasons[BLIND]:
        code = UNJUDGED if photos or unknown else NOT_PHOTOGRAPHED
    elif unknown:
        code = PARTLY
    elif reasons[UNMATCHED] or not good:
        code = UNVERIFIED
    elif expected:
        code = SEEN if strings >= expected and not is_short else PARTLY
    else:
        code = PARTLY if spoilt > len(good) or is_short else UNVERIFIED
    return Coverage(code, len(good), strings, dict(sorted((+reasons).items())), signed_by)
