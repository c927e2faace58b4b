"""Which way a string points. One photo leaves that open, so every direction is weighed."""

import numpy as np

from linepatrol.core.boxes import Floats
from linepatrol.survey.geometry.cameras import rays, unit
from linepatrol.survey.geometry.shots import Sightings, mirrored

PITCH = 0.53
"""Between a string's discs, in their widths."""
ASTRAY = 0.01
"""The weight that is left to a direction that a sighting rules out."""


def _grid(count: int = 800) -> tuple[Floats, Floats]:
    """Evenly over the lower half of a sphere. Most strings are pulled about level, or hang."""
    steps = np.arange(count) + 0.5
    dip, turn = np.arcsin(steps / count), steps * np.pi * (3 - np.sqrt(5))
    ways = np.column_stack([np.cos(dip) * np.sin(turn), np.cos(dip) * np.cos(turn), -np.sin(dip)])
    level, hanging = np.exp(-0.5 * np.square([dip / 0.2, (np.pi / 2 - dip) / 0.14]))
    return ways, 0.55 * level / level.sum() + 0.3 * hanging / hanging.sum() + 0.15 / count


WAYS, USUAL = _grid()


def fits(camera: Floats, seen: Sightings, tilt: float) -> Floats:
    """(sightings, ways): how well each of `WAYS` explains the slant and the spacing of discs.

    `tilt` is the error of the camera's angles, in radians.
    """
    error = np.sqrt(0.05**2 + tilt**2 + np.square(0.2 / seen.lengths.clip(0.1)))
    error = (error + 0.08 * seen.is_boxed)[:, None]
    other = np.where(seen.is_boxed[:, None, None], mirrored(seen.ends), seen.ends)
    ends = rays(camera, np.stack([seen.ends, other]))
    along = unit(ends[..., 1, :] - ends[..., 0, :])
    off_plane = np.cross(along, unit(ends.sum(axis=-2))) @ WAYS.T
    fit = np.exp(-0.5 * np.square(off_plane / error)).mean(axis=0)
    broadside = np.abs(along[0] @ WAYS.T).clip(0.1)
    pitch = (seen.lengths / seen.discs.clip(1))[:, None] / broadside
    spacing = 0.1 + np.exp(-0.5 * np.square(np.log(pitch.clip(0.01) / PITCH) / 0.2))
    # A string that is seen end on looks stubby, if it is found at all.
    plausible = 0.05 + 1 / (1 + np.exp((0.35 - broadside) / 0.06))
    return np.asarray(fit * np.where(seen.discs[:, None] > 2, spacing, plausible) + ASTRAY)


def agreement(beliefs: Floats, fit: Floats) -> Floats:
    """(sightings, strings): the log odds that they are one, by direction alone."""
    odds = fit @ beliefs.T / (fit @ USUAL)[:, None]
    return np.asarray(np.log(odds.clip(np.finfo(float).tiny)))  # sure beliefs may share no way


def updated(belief: Floats, fit: Floats) -> Floats:
    return np.asarray(belief * fit / (belief @ fit))


def likeliest(belief: Floats) -> Floats:
    """The mean of the ways around the best."""
    closeness = WAYS @ WAYS[belief.argmax()]
    return unit((belief * np.sign(closeness) * (np.abs(closeness) > 0.94)) @ WAYS)
