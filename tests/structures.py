"""Whole towers as utilities fly them, and what a model that errs sees: a known right answer.

The line runs north, towards the higher numbers, so the right circuit is the east one.
"""

from dataclasses import dataclass, replace

import numpy as np
from towered import View

from linepatrol.core.axes import Axis
from linepatrol.core.boxes import Detections
from linepatrol.survey.geometry.names import Span
from linepatrol.survey.geometry.optics import Optics
from linepatrol.survey.geometry.shots import Shot

SPANS = Span((0, -300), "10"), Span((0, 300), "12")
ARMS = {"top arm": (5, 40), "middle arm": (7, 32), "bottom arm": (5.5, 24)}
SIZE = (4000, 3000)


@dataclass(frozen=True, eq=False)
class String:
    name: str
    start: np.ndarray
    """Its tower end."""
    way: np.ndarray
    discs: int
    width: float

    def at(self, share):
        return self.start + np.multiply.outer(share, self.way * self.discs * self.width * 0.54)


def tower(rng, kind):
    """Of two circuits: "suspension", "tension", or tension with "double" strings."""
    strings, width, discs = [], rng.uniform(0.255, 0.32), int(rng.integers(14, 29))
    for side, circuit in ((-1, "left circuit"), (1, "right circuit")):
        for arm, (out, up) in ARMS.items():
            tip, where = np.array([side * out, 0, up]), f"{circuit}, {arm}"
            if kind == "suspension":
                down = np.array([0, 0, -1.0])
                strings.append(String(f"{where}, suspension string", tip, down, discs, width))
                continue
            for sign, span in zip((-1, 1), SPANS, strict=True):
                way = np.array([rng.normal(0, 0.04), sign, -rng.uniform(0.05, 0.25)])
                members = {", inner": -0.23, ", outer": 0.23} if kind == "double" else {"": 0}
                for member, aside in members.items():
                    start = tip + np.array([side * aside, sign * 1.2, 0])
                    name = f"{where}, towards tower {span.tower}{member}"
                    strings.append(String(name, start, way / np.linalg.norm(way), discs, width))
    return strings


def aimed(target, bearing, pitch, away, film):
    yaw, dip = np.radians([bearing, pitch])
    ahead = np.array([np.sin(yaw) * np.cos(dip), np.cos(yaw) * np.cos(dip), np.sin(dip)])
    return View(target - away * ahead, bearing, pitch, SIZE, film)


def shot_by_shot(rng, strings, film=90, each=2):
    """So many shots of each string or double, from outside it, with the string filling half."""
    views = []
    for string in (string for string in strings if "outer" not in string.name):
        away = min(2 * string.discs * string.width * 0.54 * film / 34.6, 90)
        for _ in range(each):
            bearing = (270 if string.start[0] > 0 else 90) + rng.uniform(-30, 30)
            target = string.at(0.5) + rng.normal(0, 0.15, 3)
            views.append(aimed(target, bearing, -rng.uniform(15, 40), away, film))
    return views


def circling(rng, count=14):
    bearings = np.linspace(0, 360, count, endpoint=False) + rng.uniform(0, 360)
    return [aimed(np.array([0, 0, 32]), b, -rng.uniform(15, 30), 28, 28) for b in bearings]


def seen_in(rng, view, strings):
    """A tenth of the strings are missed, and steel hides the tower end of a tenth of the rest."""
    parts, truth = [], []
    for number, string in enumerate(strings):
        shares = np.linspace(rng.uniform(0.1, 0.4) * (rng.random() < 0.1), 1, 40)
        depths = (string.at(shares) - view.centre) @ view.rotation[2]
        points = view.pixels(string.at(shares))
        inside = ((points > 0) & (points < view.size)).all(axis=1) & (depths > 1)
        if inside.sum() < 10 or rng.random() < 0.1:
            continue
        width = string.width * view.lens[0, 0] / depths[inside].mean() * rng.normal(1, 0.05)
        ends = points[inside][[0, -1]] + rng.normal(0, 0.07 * width, (2, 2))
        axis = Axis.of(ends, width).from_left()
        if width > 16 and axis.length > 2 * width:
            is_counted = inside.all() and rng.random() < 0.7
            discs = round(string.discs * (1 - shares[0])) * is_counted
            box = Detections.of([axis.box(view.size)], ["insulator"], [0.9])
            parts.append(replace(box, discs=np.array([discs])).with_axes([axis]))
            truth.append(number)
    return Detections.join(parts), truth


def tagged(rng, views, strings, compass=0, hill=0, focal=1, has_altitude=True, has_laser=False):
    """The shots, and for each of their boxes its string. Half way, a take-off is `hill` higher."""
    shots, truths, drift = [], [], rng.normal(0, 1, 3) * [1, 1, 0]
    for number, view in enumerate(views):
        is_later = 2 * number >= len(views)
        drift = drift + rng.normal(0, [0.25, 0.25, 0.1])
        east, north, up = view.centre + drift + rng.normal(0, [0.3, 0.3, 0.15])
        altitude = up + 100 + 1.5 * is_later if has_altitude else None
        optics = Optics(view.film * focal / 34.6, None, up - hill * is_later, altitude)
        # A compass is also off by an amount that depends on the heading.
        yaw = view.yaw + compass + 3 * np.sin(np.radians(view.yaw)) + rng.normal(0, 0.5)
        found, truth = seen_in(rng, view, strings)
        sure, pitch = np.ones(len(found), bool), view.pitch + rng.normal(0, 0.3)
        ways = np.array([string.at(0.5) for string in strings]) - view.centre
        hit = ways[(ways @ view.rotation[2] / np.linalg.norm(ways, axis=1)).argmax()]
        laser = np.hypot(*hit[:2]) + rng.normal(0, 0.3) if has_laser else None
        time = 15 * number + 400 * is_later
        shots.append(Shot(SIZE, east, north, yaw, pitch, optics, found, sure, sure, time, laser))
        truths.append(truth)
    return shots, truths
