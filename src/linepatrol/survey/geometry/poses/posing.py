"""Posing one tower's photos. It writes nothing that lasts, so it can be done on any machine."""

import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from itertools import combinations
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from linepatrol.core.boxes import Floats, Size
from linepatrol.core.errors import PhotoError
from linepatrol.core.parallel import in_parallel
from linepatrol.core.progress import OnProgress, Progress, quiet
from linepatrol.photos.photo import unchanged
from linepatrol.survey.geometry.poses.cameras import Camera, Scene
from linepatrol.survey.geometry.poses.features import FEWEST, Features, match
from linepatrol.survey.geometry.poses.grounding import Fix, grounded
from linepatrol.survey.geometry.poses.optics import Optics, read_optics

EVERY_PAIR = 13
"""Up to this many photos, each is matched with all the others."""
STRIDES, NEAREST = (1, 2, 4), 3
"""Else with those taken so many later, and with so many more that were taken nearest to it."""
FIRM, PLENTY = 120, 150
"""Matches between two photos."""
SECONDS_A_PHOTO = 30
"""The mapper is given up after a hundred times its usual time."""
Matches = dict[tuple[int, int], NDArray[np.intp]]
"""By the ids of two photos."""


@dataclass(frozen=True)
class Shot:
    """`place` is in metres east and north of the tower's first photo. Angles are in degrees."""

    photo: int
    path: Path
    digest: str
    place: tuple[float, float] | None
    yaw: float | None
    pitch: float | None


@dataclass(frozen=True)
class _Read:
    shot: Shot
    size: Size
    optics: Optics
    features: Features


def pose(shots: Sequence[Shot], on_progress: OnProgress = quiet) -> list[Scene] | str:
    """The scenes of `shots`, which are in the order taken, largest first; or what went wrong.

    A photo that is gone, or that shares too little with the others, is in none.
    """
    if not find_spec("pycolmap"):
        return "pycolmap is not installed"
    try:
        return _pose(shots, on_progress)
    except subprocess.CalledProcessError as error:
        said = error.stderr.decode(errors="replace").strip().splitlines()
        return said[-1] if said else f"the mapper ended with code {error.returncode}"
    except Exception as error:  # the findings stand without poses
        return repr(error)


def _pose(shots: Sequence[Shot], on_progress: OnProgress) -> list[Scene]:
    read: list[_Read] = []
    for done, result in enumerate(in_parallel(_read, shots), 1):
        read += [result] if result else []
        on_progress(Progress("posing", 0.5 * done / len(shots), 1))
    fixes = {
        r.shot.photo: Fix(r.shot.place, r.optics.height, r.shot.yaw, r.shot.pitch) for r in read
    }
    pairs = pairs_to_match(np.array([fix.position for fix in fixes.values()]).reshape(-1, 3))
    each = in_parallel(lambda pair: match(read[pair[0]].features, read[pair[1]].features), pairs)
    matches = {}
    for done, ((i, j), matched) in enumerate(zip(pairs, each, strict=True), 1):
        if len(matched) >= FEWEST:
            matches[read[i].shot.photo, read[j].shot.photo] = matched
        on_progress(Progress("posing", 0.5 + 0.4 * done / len(pairs), 1))
    scenes: list[Scene] = []
    for cameras in sorted(
        _mapped(read, _thinned(matches)) if matches else [], key=len, reverse=True
    ):
        taken = {photo for scene in scenes for photo in scene.cameras}
        scene = grounded(Scene(cameras), fixes)
        if own := {photo: camera for photo, camera in scene.cameras.items() if photo not in taken}:
            scenes.append(Scene(own, scene.slack, scene.has_height, _bunches(own, matches)))
    return scenes


def pairs_to_match(positions: Floats) -> list[tuple[int, int]]:
    """A few for each photo, so that the work is linear. `positions` (N, 3) are NaN if unknown."""
    count = len(positions)
    if count <= EVERY_PAIR:
        return list(combinations(range(count), 2))
    pairs = {(i, i + stride) for stride in STRIDES for i in range(count - stride)}
    for i in np.flatnonzero(~np.isnan(positions[:, 0])).tolist():
        away = np.nansum(np.square(positions - positions[i]), axis=1)
        away[np.isnan(positions[:, 0])] = np.inf
        away[max(0, i - STRIDES[1]) : i + STRIDES[1] + 1] = np.inf
        nearest = np.argsort(away, kind="stable")[:NEAREST].tolist()
        pairs |= {(min(i, j), max(i, j)) for j in nearest if np.isfinite(away[j])}
    return sorted(pairs)


def _bunches(photos: Collection[int], matches: Matches) -> dict[int, int]:
    """For each photo, the first of those that firm links join it to."""
    from scipy.cluster.hierarchy import DisjointSet

    bunches = DisjointSet(photos)
    for (a, b), matched in matches.items():
        if len(matched) >= FIRM and a in photos and b in photos:
            bunches.merge(a, b)
    return {photo: min(bunches.subset(photo)) for photo in photos}


def _thinned(matches: Matches) -> Matches:
    """Plenty of matches only slow the mapper. Those that a weak link may need are all kept."""
    needed: dict[int, set[int]] = defaultdict(set)
    for pair, matched in matches.items():
        for photo, features in zip(pair, matched.T.tolist(), strict=True):
            needed[photo].update(features if len(matched) <= PLENTY else ())
    thinned = {}
    for (a, b), matched in matches.items():
        # The strongest features come first, so that the pairs keep the same ones, in long tracks.
        kept = matched.sum(axis=1).argsort().argsort() < PLENTY
        kept |= np.isin(matched[:, 0], list(needed[a])) | np.isin(matched[:, 1], list(needed[b]))
        thinned[a, b] = matched[kept]
    return thinned


def _read(shot: Shot) -> _Read | None:
    try:
        photo, optics = unchanged(shot.path, shot.digest), read_optics(shot.path)
        return _Read(shot, photo.size, optics, Features.of(photo, optics.focal, shot.pitch))
    except PhotoError:
        return None


def _mapped(read: list[_Read], matches: Matches) -> list[dict[int, Camera]]:
    by_name = {str(r.shot.photo): r for r in read}
    lenses = {
        name: {"size": r.features.size, "focal": r.optics.focal, "zoom": r.optics.zoom}
        for name, r in by_name.items()
    }
    arrays: dict[str, np.ndarray] = {name: r.features.points for name, r in by_name.items()}
    arrays |= {f"{a} {b}": matched for (a, b), matched in matches.items()}
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "lenses.json").write_text(json.dumps(lenses))
        np.savez(Path(scratch, "matches.npz"), **arrays)  # type: ignore[arg-type]
        command = [sys.executable, "-P", str(Path(__file__).with_name("mapping.py")), scratch]
        subprocess.run(
            command, capture_output=True, check=True, timeout=SECONDS_A_PHOTO * len(read)
        )
        scenes = json.loads(Path(scratch, "scenes.json").read_text())
    return [
        {
            int(name): Camera(
                np.array(posed["rotation"]),
                np.array(posed["centre"]),
                posed["focal"] * max(by_name[name].size) / max(by_name[name].features.size),
                posed["distortion"],
                by_name[name].size,
            )
            for name, posed in sorted(scene.items())
        }
        for scene in scenes
    ]
