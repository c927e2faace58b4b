"""How far a flight's tags can be trusted, and where they put a photo's strings.

A disc's width in pixels gives its range, and GPS and the gimbal give the ray. Each of east, north,
up, yaw, pitch and focal length is off by the sum of three errors: the photo's own, one that drifts,
and one that is fixed. With the sizes of the three kinds of insulator and the tower's place, those
are the first vectors of a `Belief`.
"""

from dataclasses import dataclass

import numpy as np

from linepatrol.core.boxes import Floats, Mask
from linepatrol.survey.geometry.belief import Belief
from linepatrol.survey.geometry.cameras import FOCAL, PITCH, YAW, axes_of, rays, stretch, unit
from linepatrol.survey.geometry.optics import LONG_SIDE
from linepatrol.survey.geometry.shots import Shot

OWN, DRIFT, FIXED, SIZES = slice(0, 6), slice(6, 12), slice(12, 18), slice(18, 21)
FIXED_UP, COMPASS, LENS = 14, 15, 17
TOWER, FIRST_STRING = 7, 8
"""Numbers of vectors."""
WIDTHS, WIDTH_ERRORS = np.array([0.27, 0.17, 0.16]), np.array([0.12, 0.25, 0.3])
"""Of each of `KINDS`, in metres, and as a share of that."""
RANGE, BOXED_RANGE = 0.07, 0.25
"""The error of one sighting's range, as a share of it: with an axis, and with only a box."""
LISTED, LASER = 4, 1
"""Metres that a list's position is off by, and that a laser's hit is from a string's middle."""
LANDING, HILL = 60, 15
"""Seconds in which a drone can land and take off again, and metres that the ground may differ."""
GUESSED_PITCH, GUESSED_FOCAL = -25, 28 / LONG_SIDE
DEGREE = np.pi / 180


@dataclass(frozen=True)
class Trust:
    """Standard errors: of each photo's `yaw` in degrees, and of the focal length as a share.

    Strings are `distinct` at so many standard errors of the gap between them.
    """

    yaw: float
    focal: float
    distinct: float


USUAL = Trust(yaw=0, focal=0.08, distinct=4.5)
ANY_LENS, ANY_AIM = Trust(yaw=0, focal=1, distinct=5.5), Trust(yaw=12, focal=1, distinct=np.inf)
NO_ERRORS = np.zeros(6)


def at_first(trust: Trust, tower: Floats | None, fixed: Floats = NO_ERRORS) -> Belief:
    """`fixed` are the errors that are expected of the whole flight."""
    errors = np.zeros(3 * FIRST_STRING)
    errors[FIXED] = 1.5, 1.5, 0, 13 * DEGREE, DEGREE, trust.focal * (1 + fixed[-1])
    errors[SIZES], errors[-3:] = WIDTH_ERRORS, 1000
    mean = np.zeros(len(errors))
    mean[FIXED] = fixed
    if tower is not None:
        mean[-3:-1], errors[-3:-1] = tower, LISTED
    return Belief(mean, np.diag(np.square(errors)))


def own_errors(shot: Shot, trust: Trust) -> Floats:
    """A wide photo may have been cropped off centre, which passes for an error of its angles."""
    optics = shot.optics
    aim = 0.3 + 1 / (optics.focal or GUESSED_FOCAL)
    up = 10 if optics.height is None and optics.altitude is None else 0.25
    yaw = np.hypot(aim, trust.yaw) if shot.yaw is not None else 15
    pitch = aim if shot.pitch is not None else 15
    zoom = np.log(max(optics.zoom or 1, 1)) / 2
    return np.array([0.35, 0.35, up, yaw * DEGREE, pitch * DEGREE, 0.02 + zoom])


def step(belief: Belief, last: Shot | None, shot: Shot, trust: Trust) -> bool:
    """On to the next photo: its own errors are new, and the drifting ones partly so.

    Gives whether the drone may have taken off from a new height, which no tag tells.
    """
    kept, seconds = np.zeros(12), np.inf
    if last and last.time is not None and shot.time is not None:
        seconds = abs(shot.time - last.time)
        turned = abs(((shot.yaw or 0) - (last.yaw or 0) + 180) % 360 - 180)
        kept[DRIFT] = np.exp(-seconds / 400 - np.eye(6)[YAW] * turned / 200)
    up = 0.8 if shot.optics.height is not None else 3
    errors = np.concatenate([own_errors(shot, trust), [1.2, 1.2, up, 4 * DEGREE, DEGREE / 2, 0]])
    belief.mean[:12] *= kept
    belief.covariance[:12] *= kept[:, None]
    belief.covariance[:, :12] *= kept
    belief.covariance[:12, :12] += np.diag(np.square(errors) * (1 - np.square(kept)))
    if not last or shot.optics.height is None:
        return False
    # Heights count from each take-off. Altitudes tell those apart, but the weather moves them.
    before, now = _take_off(last), _take_off(shot)
    if before is None or now is None:
        belief.covariance[FIXED_UP, FIXED_UP] += HILL**2 * (seconds > LANDING)
        return bool(seconds > LANDING)
    belief.mean[FIXED_UP] += now - before
    belief.covariance[FIXED_UP, FIXED_UP] += min(abs(now - before), 2.5) ** 2
    return False


def camera_of(shot: Shot, belief: Belief) -> Floats:
    """Where its tags put it, less the errors that are believed of them."""
    optics = shot.optics
    yaw = shot.yaw
    if yaw is None:
        yaw = np.degrees(np.arctan2(*(belief.vectors[TOWER, :2] - (shot.east, shot.north))))
    pitch = GUESSED_PITCH if shot.pitch is None else shot.pitch
    up = (optics.altitude or 0) if optics.height is None else optics.height
    focal = (optics.focal or GUESSED_FOCAL) * max(shot.size) * np.sqrt(max(optics.zoom or 1, 1))
    errors = belief.mean[:18].reshape(3, 6).sum(axis=0)
    camera = np.array([shot.east, shot.north, up, yaw * DEGREE, pitch * DEGREE, 0, 0])
    camera[: PITCH + 1] += errors[:5]
    camera[FOCAL] = np.log(focal * _lens(belief))
    return camera


def widths_of(belief: Belief) -> Floats:
    """Of each kind of insulator, in metres."""
    return np.asarray(WIDTHS * (1 + belief.mean[SIZES]).clip(0.3))


def add_strings(belief: Belief, shot: Shot) -> Floats:
    """Add the middle of each of its sets. Gives the way to each from the camera, (N, 3)."""
    seen, camera = shot.sets, camera_of(shot, belief)
    axes, widths = axes_of(camera), widths_of(belief)[seen.kinds]
    metres = widths * stretch(camera, seen.middles, seen.across) / seen.widths
    aside = metres[:, None] * seen.middles @ axes[:2]
    ahead = np.outer(metres * np.exp(camera[FOCAL]), axes[2])
    reach = aside + ahead
    of_camera = np.zeros((len(seen), 3, 6))
    of_camera[..., :3] = np.eye(3)
    of_camera[..., YAW] = np.cross(reach, [0, 0, 1])
    of_camera[..., PITCH] = np.cross(axes[0], reach)
    of_camera[..., 5] = ahead / _lens(belief)
    of_size = reach[..., None] * (np.eye(3)[seen.kinds] * WIDTHS / widths[:, None])[:, None]
    slopes = np.concatenate([*[of_camera] * 3, of_size], axis=2)

    # The middle of what shows is the string's only if all of it does.
    lengths = seen.lengths * widths
    is_whole = ~seen.is_cut.any(axis=1) & ((seen.discs > 0) | (seen.kinds > 0))
    slide = np.where(is_whole, 0.1, 0.2) * lengths + 0.7 * seen.is_cut.sum(axis=1)
    along = unit(np.diff(rays(camera, seen.ends), axis=1)[:, 0]) * slide[:, None]
    share = np.hypot(np.where(seen.is_boxed, BOXED_RANGE, RANGE), 1.5 / seen.widths)
    depth = unit(reach) * np.hypot(share * np.linalg.norm(reach, axis=1), slide / 2)[:, None]
    loose = 0.06 + 0.012 * np.linalg.norm(aside, axis=1) + 0.1 * lengths * seen.is_boxed
    noise = _outer(along) + _outer(depth) + np.square(loose)[:, None, None] * np.eye(3)
    belief.add(camera[:3] + reach, slopes, noise)
    return np.asarray(reach)


def use_laser(belief: Belief, shot: Shot, reach: Floats) -> Mask:
    """It hit the string in the middle of the photo or the steel beside it, unless it went past.

    Gives which strings it has ranged.
    """
    seen = shot.sets
    is_ranged = np.zeros(len(seen), bool)
    if not shot.laser or not len(seen):
        return is_ranged
    i = int((np.linalg.norm(seen.middles, axis=1) / seen.widths).argmin())
    ranged = float(np.linalg.norm(reach[i, :2]))
    if 0.65 < shot.laser / max(ranged, 0.1) < 1.35:
        way, slopes = unit(reach[i, :2]), np.zeros((1, len(belief.mean)))
        slopes[0, :18].reshape(3, 6)[:, :2] = -way
        slopes[0].reshape(-1, 3)[i - len(seen), :2] = way
        there = shot.laser + way @ (shot.east, shot.north)
        belief.observe(slopes, np.array([there]), np.array([[LASER**2]]))
        is_ranged[i] = True
    return is_ranged


def _lens(belief: Belief) -> float:
    return max(1 + float(belief.mean[5:18:6].sum()), 0.02)


def _take_off(shot: Shot) -> float | None:
    """Its altitude. Some cameras only repeat their height."""
    height, altitude = shot.optics.height, shot.optics.altitude
    return None if height is None or altitude in (None, 0, height) else (altitude or 0) - height


def _outer(vectors: Floats) -> Floats:
    return vectors[:, :, None] * vectors[:, None]
