"""From one tower's photos to its strings in space, and which of those are surely distinct."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from linepatrol.core.boxes import Floats
from linepatrol.survey.geometry import tags
from linepatrol.survey.geometry.cameras import project
from linepatrol.survey.geometry.fitting import Fit, Seen
from linepatrol.survey.geometry.refining import ends_of
from linepatrol.survey.geometry.shots import Shot
from linepatrol.survey.geometry.tracking import Tracker

PROOF = 10.0
"""The log odds by which the strings must speak against the tags, or make up for missing ones.

A free aim lets any string pass for its neighbour, so it needs more for each photo.
"""
BORNE_OUT, IN_VIEW = 0.25, 24
"""A string must be seen in this share of the photos that have its discs so many pixels wide."""
POOR = 0.15
"""The share of sightings that may miss their strings."""
PIECE = 0.4
"""Of the usual length of its tower's strings, in disc widths."""


@dataclass(frozen=True, eq=False)
class Placed:
    """`half` leads from its `centre` to one end. It is `counted` if it is surely no other that is.

    Places are in metres east, north and up from the first photo's take-off point. The two of a
    double have one `set`.
    """

    centre: Floats
    half: Floats
    discs: int | None
    counted: bool
    set: int
    sightings: list[Seen]


@dataclass(frozen=True, eq=False)
class Structure:
    """`tower` is where the list's tower is among the strings, which are off by about `error` m.

    `cameras` are those that the strings hold, by their shots' numbers.
    """

    strings: list[Placed]
    tower: Floats | None = None
    error: float = 0
    cameras: dict[int, Floats] = field(default_factory=dict)


def place(shots: Sequence[Shot], tower: Floats | None) -> Structure:
    """`shots` are in the order taken, and `tower` is its list's position, in their metres."""
    numbers, tracker = _tracked(shots, tower)
    if not tracker or not tracker.tracks:
        return Structure([])
    fit, strings = Fit([shots[number] for number in numbers], tracker), []
    for string, is_counted in counted(fit).items():
        sightings = [replace(seen, shot=numbers[seen.shot]) for seen in fit.sightings(string)]
        rod, discs = fit.rods[string], int(fit.discs[string]) or None
        strings.append(Placed(rod[:3], rod[3:6], discs, is_counted, fit.sets[string], sightings))
    listed = None if tower is None else tracker.belief.vectors[tags.TOWER, :2]
    error = tracker.error({string.set for string in strings if string.counted})
    held = {numbers[photo]: fit.cameras[photo] for photo in np.flatnonzero(fit.ties > 1)}
    return Structure(strings, listed, error, held if strings else {})


def counted(fit: Fit) -> dict[int, bool]:
    """The strings that some photo reports, best seen first, and whether each counts."""
    shown, widths = np.zeros((3, len(fit.rods), len(fit.shots)), int), np.zeros(fit.shape)
    for some, table in zip(
        (fit.strings >= 0, fit.reported, fit.certain & fit.is_on), shown, strict=True
    ):
        used = some & (fit.strings >= 0)
        table[fit.strings[used], fit.photos[used]] = 1
        widths[fit.strings[used], fit.photos[used]] = fit.seen.widths[used]
    views, reported, certain = shown.sum(axis=2)
    pixels, scale = project(fit.cameras[:, None], ends_of(fit.rods))
    frames = np.array([shot.size for shot in fit.shots])[:, None, None] / 2
    is_in_view = (np.abs(pixels) < frames).all(axis=(2, 3))
    is_in_view &= scale.min(axis=2) * np.exp(fit.rods[:, 6]) > IN_VIEW
    is_looked_at = (is_in_view & (fit.ties[:, None] > 1)).T | shown[0]
    is_real = (certain > 0) | (reported > 1)
    is_real &= (views > 2) | (views > BORNE_OUT * is_looked_at.sum(axis=1))
    # A glimpse from afar, or of a piece, tells too little of where a string is.
    lengths = np.linalg.norm(fit.rods[:, 3:6], axis=1) / np.exp(fit.rods[:, 6])
    usual = np.average(lengths, weights=np.square(widths).sum(axis=1) * lengths + 1e-9)
    is_real &= (widths.max(axis=1) >= IN_VIEW) & (lengths > PIECE * usual)

    tracker, pairs = fit.tracker, np.ix_(fit.sets, fit.sets)
    # Two alike that photos of each should show together, and never do, are one that is misplaced.
    is_due = shown[0] @ is_in_view > 0
    is_apart = tracker.apart()[pairs] & ~(is_due & is_due.T & ~tracker.unlike[pairs])
    # If sightings may be on the wrong strings, one photo that shows two together proves little.
    is_sound = fit.is_on[fit.views[fit.strings] > 1].tolist().count(False) <= POOR * fit.views.sum()
    fullest = shown[2, :, shown[2].sum(axis=0).argmax()]
    together = shown[2] @ shown[2].T + np.outer(fullest, fullest) * len(fit.shots)
    if not is_sound or tracker.trust == tags.ANY_AIM:
        is_apart = together > 2
    else:
        is_apart |= together > 0
    is_apart |= np.equal.outer(fit.sets, fit.sets)
    if tracker.is_new_height.any():
        # Arms look alike, so far views can't be trusted to tell how much higher a take-off was.
        take_offs = np.eye(len(fit.shots) + 1, dtype=int)[tracker.is_new_height.cumsum()]
        is_near = (widths > 0.7 * widths.max(axis=1, keepdims=True)) @ take_offs
        is_apart &= (is_near @ is_near.T > 0) | tracker.apart(axes=2)[pairs]

    counts: dict[int, bool] = {}
    for string in np.lexsort((-reported, -np.square(widths).sum(axis=1))).tolist():
        if reported[string]:
            others = [other for other, is_counted in counts.items() if is_counted]
            counts[string] = bool(is_real[string] and is_apart[string, others].all())
    return counts


def _tracked(shots: Sequence[Shot], tower: Floats | None) -> tuple[list[int], Tracker | None]:
    """By the tags, unless doubting them explains the photos far better. With the shots used."""

    def run(numbers: list[int], trust: tags.Trust) -> Tracker:
        own, fixed = [shots[number] for number in numbers], tags.NO_ERRORS
        for _ in range(3):  # the filter takes errors for small, so it starts again at large ones
            tracker = Tracker(own, tower, trust, fixed)
            turn, zoom = tracker.belief.mean[[tags.COMPASS, tags.LENS]] - fixed[[3, 5]]
            if abs(turn) < 0.12 and abs(zoom) < 0.25 * (1 + fixed[5]):
                break
            fixed = fixed + np.array([0, 0, 0, turn, 0, max(zoom, -0.8 * (1 + fixed[5]))])
        return tracker

    showing = [number for number, shot in enumerate(shots) if len(shot.strings)]
    tagged = [number for number in showing if shots[number].is_tagged]
    aimed = [n for n in showing if tower is not None or shots[n].yaw is not None]
    usual = run(tagged, tags.USUAL) if tagged else None
    # Wrong tags make more strings than any one photo shows.
    fullest = max((len(shots[number].members) for number in tagged), default=0)
    if usual and tagged == aimed and fullest <= len(usual.tracks) <= 1.25 * fullest:
        return tagged, usual
    best, most = (tagged, usual), usual.support if usual else 0
    for trust, proof in ((tags.ANY_LENS, PROOF), (tags.ANY_AIM, PROOF + 2 * len(aimed))):
        if len(aimed) > 1 and (doubting := run(aimed, trust)).support - proof > most:
            best, most = (aimed, doubting), doubting.support - proof
    return best
