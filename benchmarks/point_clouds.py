"""Filter the cloud of every true defect in a set, and check each result against Open3D's.

Open3D is not one of linepatrol's dependencies: pip install open3d.

    python benchmarks/point_clouds.py DATA/idid/test
"""

import sys
import tempfile
import timeit
from pathlib import Path

import numpy as np
import open3d

from linepatrol.core.boxes import Floats
from linepatrol.core.classes import assume_classes
from linepatrol.datasets.load import load_dataset
from linepatrol.explanation.clouds import Cloud, Filters, radius_inliers
from linepatrol.photos.photo import Photo

FILTERS = Filters()


def theirs(points: Floats) -> dict[str, list[int]]:
    """Open3D counts a point among its own neighbours, and its radius is strict."""
    cloud = open3d.geometry.PointCloud(open3d.utility.Vector3dVector(points))
    _, sor = cloud.remove_statistical_outlier(FILTERS.neighbours + 1, FILTERS.deviations)
    _, ror = cloud.remove_radius_outlier(FILTERS.within, FILTERS.radius + 1e-9)
    return {"sor": sor, "ror": ror}


def main() -> None:
    dataset = load_dataset(Path(sys.argv[1]))
    defects = assume_classes(dataset.labels).defects
    clouds = [
        Cloud.of(Photo(sample.path), box, FILTERS)
        for sample in dataset.samples
        for box, _, _ in sample.truth.objects.only(defects)
    ]
    differing = sum(
        len(set(kept) ^ set(np.flatnonzero(cloud.kept[kind]).tolist()))
        for cloud in clouds
        for kind, kept in theirs(cloud.points).items()
    )
    points = sum(len(cloud.points) for cloud in clouds)
    print(f"{len(clouds)} defects, {points} points; Open3D differs on {differing}")
    removed = {kind: [1 - cloud.kept[kind].mean() for cloud in clouds] for kind in ("sor", "ror")}
    removed["ror, r = 0.5"] = [1 - radius_inliers(c.points, 0.5, 5).mean() for c in clouds]
    for kind, shares in removed.items():
        low, middle, high = np.percentile(shares, [10, 50, 90])
        print(f"{kind} removes {middle:.1%} (10th to 90th percentile: {low:.1%} to {high:.1%})")

    photo, box = Photo(Photo(dataset.samples[0].path).view()), (0, 0, 200, 100)
    large = Cloud.of(photo, box, FILTERS)
    with tempfile.TemporaryDirectory() as folder:
        large.save("raw", Path(folder, "a.npy"), ply := Path(folder, "a.ply"))
        read = np.asarray(open3d.io.read_point_cloud(str(ply)).points)
    ours, peer = (
        min(timeit.repeat(work, number=1))
        for work in (lambda: Cloud.of(photo, box, FILTERS), lambda: theirs(large.points))
    )
    print(f"{len(large.points)} points, both filters: {ours:.3f} s; Open3D {peer:.3f} s")
    if differing or not np.allclose(read, large.points, atol=1e-5):
        sys.exit("Open3D disagrees.")


if __name__ == "__main__":
    main()
