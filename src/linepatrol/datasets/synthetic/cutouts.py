"""Path-tracing a string with Mitsuba, as a picture on a clear ground with exact labels."""

from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator

from linepatrol.core.axes import Axis
from linepatrol.core.boxes import Detections, Floats, Mask, Pixels, areas
from linepatrol.core.visibility import Visibility
from linepatrol.datasets.synthetic.assembly import Assembly, Damage, assemble
from linepatrol.datasets.synthetic.meshes import Mesh, lathe

SAMPLES = 9
STEEPEST = 1.3
"""Radians by which a string may point toward the camera."""
END_ON, BEHIND = 0.4, 0.6
"""A disc is hidden if its neighbours leave less than this share of it in sight, or if a nearer
string's axis passes within this many disc widths."""
RAYS = 48
SHOWN, HIDDEN = 0.2, 0.02
"""Damage with a smaller share of its surface in sight is an ignore region, or has no label."""


@dataclass(frozen=True, eq=False)
class Cutout:
    """`pixels` are RGBA, not premultiplied. The strings run along x.

    Each of `outlines` holds points around one of `objects`, from which a turned box can be made.
    A score of 0 marks damage that barely shows. `leads` are the outer ends of the fittings.
    """

    pixels: Pixels
    objects: Detections
    outlines: list[Floats]
    leads: Floats
    is_glass: bool


@dataclass(frozen=True)
class Camera:
    """A pinhole at `eye`. The rows of `frame` point right, down and ahead."""

    eye: Floats
    frame: Floats
    focal: float
    centre: Floats

    def project(self, points: Floats) -> Floats:
        seen = (points - self.eye) @ self.frame.T
        return np.asarray(seen[:, :2] / seen[:, 2:] * self.focal + self.centre)


def render_cutout(seed: int, index: int) -> Cutout:
    """The same two numbers give the same string."""
    import drjit
    import mitsuba

    mitsuba.set_variant("scalar_rgb")
    mitsuba.set_log_level(mitsuba.LogLevel.Error)  # it warns of each sliver of a triangle
    drjit.set_thread_count(1)
    rng = np.random.default_rng([seed, 0, index])
    built = assemble(rng)
    shells, metal = Mesh.join(built.shells), Mesh.join(built.metal)
    everything = np.vstack([shells.vertices, metal.vertices])
    camera, sensor = _aim(rng, built, everything, mitsuba)
    scene = mitsuba.load_dict(
        {
            "type": "scene",
            "integrator": {"type": "path", "max_depth": 7, "hide_emitters": True},
            "sensor": sensor,
            "shells": _shape(mitsuba, _soiled(rng, shells, 0.1), _finish(rng, built)),
            "metal": _shape(mitsuba, _soiled(rng, metal, 0.15), _plastic(rng.uniform(0.2, 0.5))),
            **_light(rng, mitsuba),
        }
    )
    image = np.nan_to_num(mitsuba.render(scene, spp=SAMPLES, seed=int(rng.integers(2**30))))
    rows = [_string(camera, built, rims) for rims in built.rims]
    if built.kind == "pin":
        rows = [_pin(mitsuba, scene, camera, rows[0][0], shells.vertices)]
    rows += filter(None, (_sighting(mitsuba, scene, camera, damage) for damage in built.damage))
    leads = metal.vertices[[metal.vertices[:, 0].argmin(), metal.vertices[:, 0].argmax()]]
    return Cutout(
        _developed(image),
        Detections.join(row for row, _ in rows),
        [outline for _, outline in rows],
        camera.project(leads),
        built.material == "glass",
    )


def _aim(
    rng: Generator, built: Assembly, points: Floats, mitsuba: Any
) -> tuple[Camera, dict[str, Any]]:
    """A camera whose film just holds the points. Short strings get more pixels a disc."""
    spread = 0.9 if built.kind == "pin" else 0.65  # poles are often seen from right below or above
    tilt = (rng.normal(0, spread) + STEEPEST) % (2 * STEEPEST) - STEEPEST
    middle, length = (points.min(0) + points.max(0)) / 2, np.ptp(points[:, 0])
    distance = (1.3 * length + 4) * np.exp(rng.uniform(0, 2))
    ahead = -np.array([np.sin(tilt), 0, np.cos(tilt)])
    frame = np.array([np.cross(ahead, [0, 1, 0]), [0, -1, 0], ahead])
    total = sum(np.ptp(rims[:, 0]) + 1 for rims in built.rims)
    detail = np.clip(175 / np.sqrt(total), 44, 96) * (1.2 if built.material == "porcelain" else 1)
    camera = Camera(middle - distance * ahead, frame, detail * distance, np.zeros(2))
    half = np.ceil(np.abs(camera.project(points)).max(axis=0)) + 2
    width, height = (2 * half).astype(int).tolist()
    film = {"type": "hdrfilm", "width": width, "height": height, "pixel_format": "rgba"}
    return replace(camera, centre=half), {
        "type": "perspective",
        "fov": float(np.degrees(2 * np.arctan(half[0] / camera.focal))),
        "to_world": mitsuba.ScalarTransform4f().look_at(camera.eye, middle, [0, 1, 0]),
        "film": film | {"rfilter": {"type": "box"}},
        "sampler": {"type": "multijitter", "sample_count": SAMPLES},
    }


def _light(rng: Generator, mitsuba: Any) -> dict[str, Any]:
    """Sky above and mottled ground below, at any roll, and a sun that may be behind cloud."""
    sky = rng.uniform(0.6, 1.6) * rng.uniform((0.7, 0.9, 0.95), (1.05, 1, 1.25))
    ground = rng.uniform(0.1, 0.45) * rng.uniform((0.6, 0.8, 0.4), (1.2, 1, 0.9))
    dome = np.repeat([sky, ground], 8, axis=0)[:, None] * rng.uniform(0.6, 1.4, (16, 32, 1))
    roll = mitsuba.ScalarTransform4f().rotate([0, 0, 1], rng.choice([0, 90, -90, 45]))
    pitch = rng.uniform(-25, 75)
    sun = rng.normal(size=3)
    sun[2] = -abs(sun[2]) if rng.random() < 0.75 else sun[2]
    warmth = rng.uniform(0.5, 6) * (0.05 if rng.random() < 0.35 else 1)
    return {
        "sky": {
            "type": "envmap",
            "bitmap": mitsuba.Bitmap(dome.astype(np.float32)),
            "to_world": mitsuba.ScalarTransform4f().rotate([1, 0, 0], pitch) @ roll,
        },
        "sun": {
            "type": "directional",
            "direction": sun.tolist(),
            "irradiance": _rgb(warmth * np.array([1, 0.95, rng.uniform(0.75, 1)])),
        },
    }


def _finish(rng: Generator, built: Assembly) -> dict[str, Any]:
    """Clear glass takes no light from a sun, so it is blended with some that scatters."""
    if built.material != "glass":
        is_glazed = built.material in ("porcelain", "pin")
        return _plastic(rng.uniform(*(0.04, 0.2) if is_glazed else (0.25, 0.6)))
    clear = {"type": "roughdielectric", "alpha": rng.uniform(0.03, 0.2)}
    return {
        "type": "blendbsdf",
        "weight": rng.uniform(0.08, 0.6),
        "clear": clear | {"specular_transmittance": _rgb(built.colour.clip(0, 1) ** 0.45)},
        "cloudy": _plastic(0.15),
    }


def _plastic(roughness: float) -> dict[str, Any]:
    colour = {"type": "mesh_attribute", "name": "vertex_color"}
    surface = {"type": "principled", "roughness": roughness**0.5, "base_color": colour}
    return {"type": "twosided", "surface": surface}


def _rgb(colour: Floats) -> dict[str, Any]:
    return {"type": "rgb", "value": colour.tolist()}


def _soiled(rng: Generator, mesh: Mesh, most: float) -> Mesh:
    """With broad, soft patches of dirt."""
    waves = np.sin(mesh.vertices @ rng.normal(0, 5, (3, 4))).sum(axis=1, keepdims=True)
    return mesh.painted(1 + rng.uniform(0, most) * waves)


def _shape(mitsuba: Any, mesh: Mesh, finish: dict[str, Any]) -> Any:
    settings = mitsuba.Properties()
    settings["bsdf"] = mitsuba.load_dict(finish)
    shape = mitsuba.Mesh("", len(mesh.vertices), len(mesh.faces), settings, has_vertex_normals=True)
    shape.add_attribute("vertex_color", 3, mesh.colours.clip(0.005, 0.95).ravel().tolist())
    buffers = mitsuba.traverse(shape)
    buffers["vertex_positions"] = mesh.vertices.astype(np.float32).ravel()
    buffers["faces"] = mesh.faces.astype(np.uint32).ravel()
    buffers.update()
    return shape


def _developed(image: Floats) -> Pixels:
    """Highlights roll off as a camera's do, and the tracer's grain is smoothed."""
    alpha = image[..., 3:].clip(0, 1)
    linear = image[..., :3].clip(0, 3) / np.maximum(alpha, 0.05)
    toned = (np.tanh(linear) ** (1 / 2.0) * 255).astype(np.uint8)
    smooth = cv2.fastNlMeansDenoising(cv2.bilateralFilter(toned, 5, 40, 1.1), None, 11, 3, 7)
    return np.dstack([smooth, alpha * 255]).astype(np.uint8)


def _string(camera: Camera, built: Assembly, rims: Floats) -> tuple[Detections, Floats]:
    has_discs = built.kind == "disc"
    centres, skirt = camera.project(rims), lathe([(-0.2, 0.18), (0, 0.5), (0.1, 0.42)], 16).vertices
    outlines = camera.project((rims[:, None] + skirt).reshape(-1, 3)).reshape(len(rims), -1, 2)
    width = float(np.ptp(outlines[..., 1], axis=1).mean())
    inner = Axis(centres, width)
    along = inner.locate(outlines[[0, -1]])[:, 0]
    path = np.vstack([inner.at(along.min()), centres, inner.at(along.max())])
    axis = Axis(
        path, width, centres if has_discs else centres[:0], _visibility(camera, built, rims)
    )
    discs, kind = np.array([len(rims) * has_discs]), np.array([built.kind])
    row = replace(_row("insulator", outlines), discs=discs, kind=kind)
    return row.with_axes([axis]), outlines.reshape(-1, 2)


def _pin(
    mitsuba: Any, scene: Any, camera: Camera, row: Detections, surface: Floats
) -> tuple[Detections, Floats]:
    """Boxed where its cross-arm leaves it in sight."""
    points = surface[:: len(surface) // 300 | 1]
    shows, axis = _in_sight(mitsuba, scene, camera, points), row.axes[0]
    outline, whole = camera.project(points[shows] if shows.any() else points), row.boxes
    boxes = _row("", outline).boxes
    is_covered = np.full(len(axis.visibility.states), areas(boxes)[0] < 0.6 * areas(whole)[0])
    axis = replace(axis, visibility=axis.visibility.hiding(is_covered, "covered"))
    scores = np.array([float(shows.mean() > 0.08)])
    return replace(row, boxes=boxes, scores=scores).with_axes([axis]), outline


def _in_sight(mitsuba: Any, scene: Any, camera: Camera, points: Floats) -> Mask:
    shows = np.zeros(len(points), bool)
    for i, point in enumerate(points):
        back = (camera.eye - point) / np.linalg.norm(camera.eye - point)
        ray = mitsuba.Ray3f(mitsuba.Point3f(point + 0.03 * back), mitsuba.Vector3f(back))
        shows[i] = not scene.ray_test(ray)
    return shows


def _visibility(camera: Camera, built: Assembly, rims: Floats) -> Visibility:
    """Of each disc, or of points a disc's pitch apart on an insulator that has none."""
    pitch = rims[1, 0] - rims[0, 0] if built.kind == "disc" else 0.55
    count = len(rims) if built.kind == "disc" else max(1, round(np.ptp(rims[:, 0]) / pitch))
    spots = rims if built.kind == "disc" else np.linspace(rims[0], rims[-1], 2 * count + 1)[1::2]
    rays = (spots - camera.eye) / np.linalg.norm(spots - camera.eye, axis=1, keepdims=True)
    in_sight = 4 / np.pi * pitch * np.hypot(*rays[:, 1:].T) / np.abs(rays[:, 0]).clip(1e-6)
    in_sight[np.linalg.norm(spots - camera.eye, axis=1).argmin()] = 1
    seen = Visibility.all_shown(camera.project(spots))
    seen = seen.hiding(in_sight < END_ON, "end-on")
    for other in built.rims:
        offsets = np.linspace(other[0], other[-1], 100) - spots[:, None]
        ahead = (offsets * rays[:, None]).sum(axis=2)
        beside = np.linalg.norm(offsets - ahead[..., None] * rays[:, None], axis=2)
        is_behind = ((ahead < 0) & (beside < BEHIND)).any(axis=1)
        seen = seen.hiding(is_behind & (other is not rims), "covered")
    return seen


def _sighting(
    mitsuba: Any, scene: Any, camera: Camera, damage: Damage
) -> tuple[Detections, Floats] | None:
    """Rays to the damage say how much of it shows."""
    points = damage.surface[:: max(1, len(damage.surface) // RAYS) | 1]
    shows = _in_sight(mitsuba, scene, camera, points)
    if not len(points) or (shows.mean() < HIDDEN and damage.outline is None):
        return None
    if damage.outline is not None:
        around = damage.outline
    else:
        around = (points[shows][:, None] + 0.06 * np.vstack([np.eye(3), -np.eye(3)])).reshape(-1, 3)
    outline = camera.project(around)
    row = _row(damage.label, outline, float(shows.mean() >= SHOWN))
    return replace(row, disc=np.array([damage.disc])), outline


def _row(label: str, outline: Floats, score: float = 1.0) -> Detections:
    points = outline.reshape(-1, 2)
    return Detections.of([[*points.min(axis=0), *points.max(axis=0)]], [label], [score])
