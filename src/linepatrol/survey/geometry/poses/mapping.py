"""COLMAP's mapper (Schönberger and Frahm, 2016), run as a program so that no crash ends a run.

It reads `lenses.json` and `matches.npz` in the folder that it is given, and writes `scenes.json`.
"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np


def main(folder: Path) -> None:
    import pycolmap

    pycolmap.logging.minloglevel = 3
    pycolmap.logging.logtostderr = True
    pycolmap.set_random_seed(0)
    _enter(pycolmap, folder)
    # Few and loose adjustments keep the time linear, and are exact enough to tell discs apart.
    options = pycolmap.IncrementalPipelineOptions()
    options.min_model_size, options.extract_colors = 2, False
    options.num_threads, options.random_seed = 1, 0
    options.init_num_trials = 20
    options.ba_global_frames_ratio = options.ba_global_points_ratio = 1.6
    options.ba_local_max_num_iterations, options.ba_global_max_num_iterations = 8, 20
    options.ba_local_max_refinements = options.ba_global_max_refinements = 1
    options.ba_local_function_tolerance, options.ba_global_function_tolerance = 1e-3, 1e-4
    options.triangulation.ignore_two_view_tracks = False
    options.mapper.init_min_tri_angle, options.mapper.init_min_num_inliers = 6, 50
    options.mapper.abs_pose_min_num_inliers, options.mapper.abs_pose_max_error = 15, 6
    options.mapper.filter_max_reproj_error = 2
    models = pycolmap.incremental_mapping(folder / "colmap.db", folder, folder, options)
    scenes = [
        {
            image.name: {
                "rotation": image.cam_from_world().rotation.matrix().tolist(),
                "centre": image.projection_center().tolist(),
                "focal": image.camera.params[0],
                "distortion": image.camera.params[3],
            }
            for image in model.images.values()
            if image.has_pose
        }
        for model in models.values()
    ]
    (folder / "scenes.json").write_text(json.dumps(scenes))


def _enter(pycolmap: Any, folder: Path) -> None:
    """Writes the photos, and the matches that agree on a geometry, to COLMAP's database."""
    arrays = dict(np.load(folder / "matches.npz"))
    options = pycolmap.TwoViewGeometryOptions()
    options.detect_watermark = False
    options.ransac.random_seed, options.ransac.max_num_trials, options.ransac.max_error = 0, 500, 2
    lenses, cameras, ids = {}, {}, {}
    with pycolmap.Database.open(folder / "colmap.db") as db, pycolmap.DatabaseTransaction(db):
        for name, lens in json.loads((folder / "lenses.json").read_text()).items():
            if (key := str(lens)) not in lenses:
                (width, height), focal = lens["size"], lens["focal"]
                camera = pycolmap.Camera(model="SIMPLE_RADIAL", width=width, height=height)
                camera.params = [(focal or 0.8) * max(width, height), width / 2, height / 2, 0]
                camera.has_prior_focal_length = focal is not None
                camera.camera_id = db.write_camera(camera)
                lenses[key] = camera
            cameras[name] = lenses[key]
            ids[name] = db.write_image(pycolmap.Image(name=name, camera_id=lenses[key].camera_id))
            db.write_keypoints(ids[name], arrays[name].astype(np.float32))
        for a, b in (key.split() for key in arrays if " " in key):
            pairs = arrays[f"{a} {b}"].astype(np.uint32)
            geometry = pycolmap.estimate_two_view_geometry(
                cameras[a], arrays[a], cameras[b], arrays[b], pairs, options
            )
            db.write_two_view_geometry(ids[a], ids[b], geometry)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
