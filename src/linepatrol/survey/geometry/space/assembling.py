"""Putting a tower's scenes together. GPS brings them within metres, and their strings the rest."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from linepatrol.core.boxes import Floats
from linepatrol.survey.geometry.poses.cameras import Camera, Scene, unit
from linepatrol.survey.geometry.space.rays import Indices, Rays, meetings
from linepatrol.survey.geometry.space.rods import Rod, fit_rod
from linepatrol.survey.geometry.space.strings import MEET

AGREEING, BENT = 3, 3
REACH = 0.75
"""Two scenes' strings pair up within this many of their lengths."""
FIT = 0.1
"""After fitting, a string must show in both within this share of its boxes' diagonals."""


def assemble(scenes: Sequence[Scene], rays_of: Callable[[Scene], Rays]) -> list[Scene]:
    """Each scene joins an earlier one if they share enough strings, in one way only."""
    done: list[Scene] = []
    for scene in (_straightened(scene, rays_of) for scene in scenes):
        for number, base in enumerate(done):
            if fitted := _fitted(scene, base, rays_of):
                done[number] = replace(base, cameras=base.cameras | fitted.cameras)
                break
        else:
            done.append(scene)
    return done


def _straightened(scene: Scene, rays_of: Callable[[Scene], Rays]) -> Scene:
    """A few matches on distant ground leave a hinge between two bunches. Their strings set it."""
    bunches: dict[int, dict[int, Camera]] = defaultdict(dict)
    for photo, camera in scene.cameras.items():
        bunches[scene.bunches.get(photo, 0)][photo] = camera
    base, *others = sorted(bunches.values(), key=len, reverse=True)
    loose: dict[int, Camera] = {}
    for cameras in others:
        bunch, rest = replace(scene, cameras=cameras), replace(scene, cameras=base)
        if len(cameras) > 1 and (fitted := _fitted(bunch, rest, rays_of, is_posed=True)):
            base = base | fitted.cameras
        else:
            loose |= cameras
    return replace(scene, cameras=base | loose)


def pair_up(
    ours: Sequence[Rod], theirs: Sequence[Rod], slack: float, any_height: bool = False
) -> dict[int, int]:
    """Which of `theirs` each of `ours` is, after the shift within `slack` that pairs up the most.

    It is empty if too few pair up, or if another pairing does as well, as phases in a row can.
    """
    if min(len(ours), len(theirs)) < 2:
        return {}
    shifts = np.array([[b.centre - a.centre for b in theirs] for a in ours])
    reach = REACH * float(np.median([rod.length for rod in theirs]))
    pairings = []
    for shift in shifts[np.linalg.norm(shifts[..., : 2 if any_height else 3], axis=2) <= slack]:
        for _ in range(2):
            gaps = np.linalg.norm(shifts - shift, axis=2)
            pairs = {
                i: j
                for i, j in enumerate(gaps.argmin(axis=1).tolist())
                if gaps[i, j] < reach and gaps[:, j].argmin() == i
            }
            shift = np.mean([shifts[i, j] for i, j in pairs.items()] or [shift], axis=0)
        pairings.append(pairs)
    best = max(pairings, key=len, default={})
    rivals = (p for p in pairings if any(best.get(i, j) != j for i, j in p.items()))
    is_clear = len(best) >= AGREEING and all(len(rival) < len(best) for rival in rivals)
    return best if is_clear else {}


def _fitted(
    scene: Scene, base: Scene, rays_of: Callable[[Scene], Rays], is_posed: bool = False
) -> Scene | None:
    """`scene` sized, turned and shifted until its rays and those of `base` meet at the strings.

    One that `is_posed` with `base` stays unless that is far better, since boxes are coarse.
    """
    from scipy.optimize import least_squares
    from scipy.spatial.transform import Rotation

    if scene.slack is None or base.slack is None:
        return None
    rays = rays_of(scene), rays_of(base)
    # That they pair up is the evidence here, so two views of a string will do.
    ours, theirs = ([(fit_rod(r, group), group) for group in meetings(r, MEET)] for r in rays)
    rods = [rod for rod, _ in ours], [rod for rod, _ in theirs]
    if not (pairs := pair_up(*rods, max(scene.slack, base.slack))):
        return None
    own = _Bundle(rays[0], [ours[i] for i in pairs])
    fixed = _Bundle(rays[1], [theirs[j] for j in pairs.values()])
    pivot, target = own.centres.mean(axis=0), fixed.centres.mean(axis=0)

    def motion(x: Floats) -> tuple[float, Floats, Floats]:
        scale, turn = np.exp(x[0]), Rotation.from_rotvec(x[1:4]).as_matrix()
        return scale, turn, target + x[4:7] - scale * turn @ pivot

    def errors(x: Floats) -> Floats:
        (scale, turn, shift), points = motion(x), fixed.centres + x[7:].reshape(-1, 3)
        misses = own.misses((points - shift) @ turn / scale), fixed.misses(points)
        # Strings in a row leave a turn open, which the gimbal and GPS then settle.
        return np.concatenate([*(miss.ravel() for miss in misses), x[:4] * [0.1, 0.5, 0.5, 0.1]])

    start = np.zeros(7 + 3 * len(pairs))
    fit = least_squares(errors, start, loss="soft_l1", f_scale=0.02, max_nfev=40)
    misses = np.linalg.norm(fit.fun[:-4].reshape(-1, 3), axis=1)
    sides = np.concatenate([own.string, fixed.string + len(pairs)])
    fits = [(misses[sides == side] < FIT).sum() >= 2 for side in range(2 * len(pairs))]
    agreeing = np.reshape(fits, (2, -1)).all(axis=0).sum()
    if is_posed:
        unmoved = np.concatenate([np.zeros(4), pivot - target])
        as_posed = least_squares(
            lambda x: errors(np.concatenate([unmoved, x])), start[7:], loss="soft_l1", f_scale=0.02
        )
        if as_posed.cost < BENT * fit.cost:
            return scene
    return scene.moved(*motion(fit.x)) if agreeing >= AGREEING else None


class _Bundle:
    """The rays of some strings."""

    def __init__(self, rays: Rays, strings: Sequence[tuple[Rod, Indices]]) -> None:
        groups = [group for _, group in strings]
        self.rays, self.used = rays, np.concatenate(groups)
        self.string = np.repeat(np.arange(len(groups)), list(map(len, groups)))
        self.centres = np.array([rod.centre for rod, _ in strings])

    def misses(self, centres: Floats) -> Floats:
        """(rays, 3), in diagonals of their boxes."""
        rays, used = self.rays, self.used
        toward = unit(centres[self.string] - rays.origins[used])
        return np.asarray((toward - rays.directions[used]) / rays.spans[used, None])
