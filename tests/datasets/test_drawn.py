import csv
import json
import math
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

from linepatrol.core.boxes import Detections, areas, clip, inside, intersections
from linepatrol.datasets.drawn.flight import draw_flight

SIZE = (480, 360)


@pytest.fixture(scope="module")
def drawn(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("drawn")
    draw_flight(folder, size=SIZE)
    return folder


def labels(folder: Path) -> list[Detections]:
    coco = json.loads((folder / "photos/_annotations.coco.json").read_text())
    names = {category["id"]: category["name"] for category in coco["categories"]}
    truth = []
    for image in coco["images"]:
        assert (folder / "photos" / image["file_name"]).is_file()
        own = [item for item in coco["annotations"] if item["image_id"] == image["id"]]
        boxes = [(x, y, x + w, y + h) for x, y, w, h in (item["bbox"] for item in own)]
        truth.append(Detections.of(boxes, [names[item["category_id"]] for item in own]))
    return truth


def tags(path: Path) -> tuple[list[float], dict[str, float]]:
    """Latitude, longitude and altitude from EXIF, and the DJI values from XMP."""
    with Image.open(path) as photo:
        gps, xmp = photo.getexif().get_ifd(IFD.GPSInfo), photo.info["xmp"].decode()
    place = [
        sum(float(part) / 60**n for n, part in enumerate(gps[tag])) * (-1 if ref in "SW" else 1)
        for tag, ref in [
            (GPS.GPSLatitude, gps[GPS.GPSLatitudeRef]),
            (GPS.GPSLongitude, gps[GPS.GPSLongitudeRef]),
        ]
    ]
    values = re.findall(r'drone-dji:(\w+)="([+-][\d.]+)"', xmp)
    return [*place, float(gps[GPS.GPSAltitude])], {name: float(text) for name, text in values}


def test_a_seed_fixes_every_byte(tmp_path: Path) -> None:
    def contents(name: str, seed: int) -> list[bytes]:
        draw_flight(tmp_path / name, photos=1, seed=seed, size=SIZE)
        return [path.read_bytes() for path in sorted((tmp_path / name).rglob("*.*"))]

    assert contents("a", 1) == contents("b", 1) != contents("c", 2)


def test_labels_lie_in_the_photo_and_defects_in_their_string(drawn: Path) -> None:
    for truth in labels(drawn)[:11]:
        strings, defects = truth.only({"insulator"}), truth.only({"broken", "flashover"})
        assert np.array_equal(clip(truth.boxes, SIZE), truth.boxes)
        assert (areas(truth.boxes) > 0).all()
        assert (inside(defects.boxes, strings.boxes).max(axis=1) == 1).all()
        assert np.count_nonzero(intersections(strings.boxes, strings.boxes)) == len(strings)


def test_a_flight_has_both_defects_healthy_strings_and_bare_ground(drawn: Path) -> None:
    kinds = [set(truth.labels.tolist()) for truth in labels(drawn)]
    assert set().union(*kinds[:6]) == {"insulator", "broken", "flashover"}
    assert {"insulator"} in kinds
    assert kinds[11] == set()


def test_the_drone_is_near_its_tower_and_faces_it(drawn: Path) -> None:
    towers = list(csv.DictReader((drawn / "towers.csv").read_text().splitlines()))
    assert len(towers) == 5
    for index, path in enumerate(sorted(drawn.glob("photos/*.JPG"))):
        (latitude, longitude, _), dji = tags(path)
        tower = towers[index // 3]
        north = (float(tower["latitude"]) - latitude) * 111_195
        east = (float(tower["longitude"]) - longitude) * 111_195 * math.cos(math.radians(latitude))
        assert 8 <= math.hypot(north, east) <= 20
        assert math.degrees(math.atan2(east, north)) == pytest.approx(dji["GimbalYawDegree"], abs=1)


def test_xmp_agrees_with_exif(drawn: Path) -> None:
    place, dji = tags(drawn / "photos/DJI_0001.JPG")
    same = [dji["GpsLatitude"], dji["GpsLongitude"], dji["AbsoluteAltitude"]]
    assert place == pytest.approx(same, abs=1e-6)


def test_the_flight_says_that_it_is_drawn(drawn: Path) -> None:
    with Image.open(drawn / "photos/DJI_0001.JPG") as photo:
        assert "Drawn" in photo.getexif()[Base.ImageDescription]
        assert photo.getexif().get_ifd(IFD.Exif)[Base.DateTimeOriginal]
    assert "drawn" in (drawn / "README.txt").read_text()
