"""Adjusting a tower's cameras and strings together, until each string lies on its sightings.

A rod is a string as seven numbers: its middle, the way from there to one end, and the log of its
width, all in metres.
"""

import numpy as np
from numpy.typing import NDArray

from linepatrol.core.boxes import Floats, Mask
from linepatrol.survey.geometry.cameras import project, rays, stretch, unit
from linepatrol.survey.geometry.shots import Sightings, mirrored

Indices = NDArray[np.intp]
BESIDE, AT_END, AT_HIDDEN_END, WIDTH = 0.1, 0.2, 2.0, 0.08
"""Standard errors of a sighting, in disc widths. The last is a share."""
SLACK = (30, 10, 4, 2, 1, 1, 1, 1)
"""Each round allows this many times those errors, so that it starts from coarse places."""
NUDGE = 1e-5


def ends_of(rods: Floats) -> Floats:
    """(..., 2, 3)."""
    return np.asarray(rods[..., None, :3] + np.array([[-1], [1]]) * rods[..., None, 3:6])


def misses(cameras: Floats, rods: Floats, seen: Sightings) -> Floats:
    """(..., sightings, 5): each end's miss beside the rod, then along it; and the width's.

    They are in disc widths. An end that falls short of the rod's is negative.
    """
    pixels, scale = project(cameras, ends_of(rods))
    along = unit(pixels[..., 1, :] - pixels[..., 0, :])
    across = along[..., ::-1] * [-1, 1]
    is_other = seen.is_boxed & (seen.spans.prod(-1) * along.prod(-1) < 0)
    ends = np.where(is_other[..., None, None], mirrored(seen.ends), seen.ends)
    is_back = ((ends[..., 1, :] - ends[..., 0, :]) * along).sum(-1) < 0
    off = np.where(is_back[..., None, None], ends[..., ::-1, :], ends) - pixels
    off = off / seen.widths[:, None, None]
    beside, beyond = ((off * way[..., None, :]).sum(-1) for way in (across, along))
    beyond = beyond * [-1, 1]
    width = np.exp(rods[..., 6]) * scale.mean(-1) * stretch(cameras, seen.middles, across)
    beyond = np.where(is_back[..., None], beyond[..., ::-1], beyond)
    return np.concatenate([beside, beyond, np.log(seen.widths / width)[..., None]], -1)


def refine(
    cameras: Floats,
    camera_errors: Floats,
    rods: Floats,
    seen: Sightings,
    photos: Indices,
    strings: Indices,
    is_whole: Mask,
) -> tuple[Floats, Floats]:
    """By Gauss-Newton with a Cauchy loss, from priors at the given cameras and rods.

    `photos` and `strings` give each sighting's. One that `is_whole` has all of its string's discs.
    """
    ends = np.where(is_whole, AT_END, AT_HIDDEN_END)[:, None] + 100 * seen.is_cut
    errors = np.column_stack([np.full((len(seen), 2), BESIDE), ends, np.full(len(seen), WIDTH)])
    errors *= np.where(seen.is_boxed, 3, 1)[:, None]
    reach = np.linalg.norm(rods[:, 3:6], axis=1, keepdims=True)
    rod_errors = np.hstack([np.full((len(rods), 3), 1.5), np.tile(reach, 3) / 3, 0 * reach + 0.1])
    given, stiffness = (cameras, rods), (camera_errors**-2.0, rod_errors**-2.0)
    nudges = np.vstack([np.zeros(14), np.eye(14) * NUDGE])[:, None]
    for slack in SLACK:
        tried = misses(cameras[photos] + nudges[..., :7], rods[strings] + nudges[..., 7:], seen)
        tried /= errors * slack
        tried *= (1 + np.square(tried[0] / 2)) ** -0.5
        slopes = np.moveaxis(tried[1:] - tried[0], 0, -1) / NUDGE
        # An end may change its side as a rod is nudged, if the rod is seen end on.
        slopes[np.abs(slopes).max(axis=(1, 2)) > 0.1 / NUDGE] = 0
        curves, pulls = slopes.swapaxes(1, 2) @ slopes, (slopes * tried[0, ..., None]).sum(axis=1)
        own = []
        for part, of, now, prior, stiff in zip(
            (slice(7), slice(7, 14)), (photos, strings), (cameras, rods), given, stiffness,
            strict=True,
        ):  # fmt: skip
            curve, pull = stiff[:, None] * np.eye(7), stiff * (now - prior)
            np.add.at(curve, of, curves[:, part, part])
            np.add.at(pull, of, pulls[:, part])
            own += [curve, pull]
        shared = np.zeros((len(cameras), len(rods), 7, 7))
        np.add.at(shared, (photos, strings), curves[:, :7, 7:])
        camera_steps, rod_steps = _solve(shared, *own)
        cameras, rods = cameras - camera_steps, rods - rod_steps
    return cameras, rods


def _solve(
    shared: Floats, of_cameras: Floats, camera_pull: Floats, of_rods: Floats, rod_pull: Floats
) -> tuple[Floats, Floats]:
    """By the Schur complement: cameras are many, but only rods tie one to another."""
    shared = shared.swapaxes(1, 2).reshape(len(shared), 7, -1)
    solved = np.linalg.solve(of_cameras, np.dstack([shared, camera_pull]))
    reduced = shared.reshape(-1, rod_pull.size).T @ solved.reshape(-1, rod_pull.size + 1)
    curve = np.einsum("ij,iab->iajb", np.eye(len(of_rods)), of_rods).reshape(rod_pull.size, -1)
    steps = np.linalg.solve(curve - reduced[:, :-1], rod_pull.ravel() - reduced[:, -1])
    return solved[..., -1] - solved[..., :-1] @ steps, steps.reshape(-1, 7)


def crossings(camera: Floats, rod: Floats, pixels: Floats) -> Floats:
    """Where the rays through pixels (N, 2) pass a rod: from 0 at its first end to 1."""
    ways, half, offset = rays(camera, pixels), rod[3:6], camera[:3] - rod[:3]
    flat = half - (ways @ half)[:, None] * ways
    return np.asarray(0.5 + flat @ offset / np.square(flat).sum(axis=1).clip(1e-9) / 2)
