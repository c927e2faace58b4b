"""Insulator strings and the steel that holds them."""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from linepatrol.core.boxes import Detections, Floats, Mask, Pixels, clip
from linepatrol.datasets.drawn.discs import Look, draw_disc

BROWNS = [(112, 54, 42), (168, 82, 38), (84, 46, 48), (142, 88, 78)]
GLAZES = [*BROWNS, (142, 158, 178), (168, 174, 180), (218, 218, 212)]
STEELS = [(168, 174, 180), (136, 144, 152), (190, 190, 186), (138, 98, 82)]


def draw_strings(rng: Generator, photo: Pixels, defects: Sequence[str]) -> Detections:
    """Draw one or two strings on the photo, with these defects among them."""
    size = np.array(photo.shape[1::-1], dtype=np.float64)
    strings = 1 + int(rng.random() < 0.4)
    turn = rng.choice([0, np.pi / 2, np.pi / 2, np.pi]) + rng.normal(0, 0.1)
    if strings == 1 and rng.random() < 0.5:
        turn = rng.uniform(0, np.pi)
    down = np.array([np.cos(turn), np.sin(turn)])
    across = np.array([down[1], -down[0]])

    # Each string keeps to its own part of the photo, so their boxes cannot overlap.
    split = np.eye(2)[int(abs(down[0]) > abs(down[1]))]
    room = size / (1 + split * (strings - 1))
    discs, squash = int(rng.integers(7, 15)), rng.uniform(0.34, 0.6)
    pitch = 1.08 * np.sqrt(1 - squash**2)
    extent = np.abs(down) * (discs * pitch + 1.4) + np.abs(across) * 2.2
    wanted = rng.uniform(0.38, 0.75) * size[0] / (discs * pitch)
    radius = min(wanted, 0.065 * size[0], (0.88 * room / extent).min())
    glaze = rng.choice(GLAZES) * rng.uniform(0.9, 1.1)
    look = Look(radius, squash, glaze, rng.choice(STEELS[:3]) * 1.1, rng.uniform(-1, 1))
    step = down * pitch * radius
    middle = room / 2 + rng.uniform(-0.35, 0.35, 2) * (room - extent * radius)
    heads = [middle + split * room * n - step * (discs - 1) / 2 for n in range(strings)]

    steel = rng.choice(STEELS) * rng.uniform(0.85, 1.1)
    arm = heads[0] - down * radius * 2.2
    if strings == 2:
        arm += down * min((heads[1] - heads[0]) @ down, 0)
    _lattice(photo, arm, across, down, radius, steel)
    wire = (across + down * rng.uniform(-0.7, 0.7)) * size.sum()
    for head in heads:
        _rod(photo, head + down * ((arm - head) @ down), head, radius * 0.2, look.metal * 0.7)
        _fittings(photo, head + step * (discs - 1), down, wire, look)

    damage = dict(zip(rng.permutation(strings * discs).tolist(), defects, strict=False))
    healthy = draw_disc(rng, look)
    frame = np.column_stack([across, down])
    boxes, labels = [], []
    for n, head in enumerate(heads):
        outline = []
        for disc in reversed(range(discs)):
            defect = damage.get(n * discs + disc)
            picture, mark = draw_disc(rng, look, defect) if defect else healthy
            centre = head + step * disc + rng.normal(0, 0.015 * radius, 2)
            origin = centre - frame @ np.full(2, (len(picture) - 1) / 2)
            _paste(photo, picture * [*[rng.uniform(0.93, 1.05)] * 3, 1], frame, origin)
            outline.append(_places(picture[..., 3] > 0.5, frame, origin))
            if defect:
                outline.append(_places(mark, frame, origin))
                boxes.append(_around(outline[-1]))
                labels.append(defect)
        boxes.append(_around(np.concatenate(outline)))
        labels.append("insulator")
    return Detections.of(clip(np.array(boxes), (photo.shape[1], photo.shape[0])), labels)


def _places(mask: Mask, frame: Floats, origin: Floats) -> Floats:
    """Where the marked pixels of a disc's picture land in the photo."""
    return np.asarray(np.argwhere(mask)[:, ::-1] @ frame.T + origin)


def _around(points: Floats) -> Floats:
    return np.concatenate([points.min(axis=0), points.max(axis=0) + 1]).round()


def _paste(photo: Pixels, picture: Floats, frame: Floats, origin: Floats) -> None:
    corners = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]) * len(picture) @ frame.T + origin
    x1, y1, x2, y2 = _around(corners).clip(0).astype(int)
    patch = photo[y1:y2, x1:x2]
    move = np.column_stack([frame, origin - (x1, y1)])
    turned = cv2.warpAffine(picture.astype(np.float32), move, (patch.shape[1], patch.shape[0]))
    patch[...] = np.clip(patch * (1 - turned[..., 3:]) + turned[..., :3], 0, 255)


def _rod(photo: Pixels, start: Floats, end: Floats, width: float, colour: Floats) -> None:
    """A bar with a dark side and a lit side."""
    for share, light in (1, 0.5), (0.7, 0.85), (0.3, 1.08):
        x1, y1, x2, y2 = (np.concatenate([start, end]) - (1 - share) * width * 0.3).astype(int)
        thickness = max(round(width * share), 1)
        cv2.line(photo, (x1, y1), (x2, y2), (colour * light).tolist(), thickness, cv2.LINE_AA)


def _lattice(
    photo: Pixels, arm: Floats, across: Floats, down: Floats, radius: float, steel: Floats
) -> None:
    """A cross-arm: two chords with zigzag bracing."""
    bay, rise = across * radius * 3.2, -down * radius * 3.6
    for n in range(-20, 20, 2):
        for foot in n - 1, n + 1:
            _rod(photo, arm + bay * foot, arm + bay * n + rise, radius * 0.28, steel * 0.85)
    for chord in arm + rise, arm:
        _rod(photo, chord - bay * 20, chord + bay * 20, radius * 0.62, steel)
    for n in range(-21, 20, 2):
        for offset in -0.1, 0, 0.1:
            bolt = arm + bay * (n + offset)
            _rod(photo, bolt, bolt, radius * 0.14, steel * 0.7)


def _fittings(photo: Pixels, foot: Floats, down: Floats, wire: Floats, look: Look) -> None:
    """The link under the last disc, the clamp and the conductor."""
    clamp = foot + down * look.radius * 1.7
    jaw = wire / np.linalg.norm(wire) * look.radius * 0.65
    _rod(photo, clamp - wire, clamp + wire, look.radius * 0.16, np.array([205.0, 207, 210]))
    _rod(photo, foot, clamp, look.radius * 0.22, look.metal * 0.7)
    _rod(photo, clamp - jaw, clamp + jaw, look.radius * 0.34, look.metal * 0.8)
    for bolt in clamp - jaw * 0.5, clamp + jaw * 0.5:
        half = down * look.radius * 0.24
        _rod(photo, bolt - half, bolt + half, look.radius * 0.1, look.metal * 0.6)
