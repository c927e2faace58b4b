"""Geotagged photos and towers at known places: metres east and north of a point in Chile."""

import math
from datetime import datetime, timedelta

from painted import paint
from PIL import ExifTags, Image
from pyproj import Geod

from linepatrol.datasets.drawn.tags import Shot, exif, xmp

ORIGIN = (-33.5, -70.25)
STRING = ("insulator", (100, 200, 700, 330))
CHIP = ("broken", (300, 240, 340, 280))
BURN = ("flashover", (500, 240, 540, 280))


def place(east, north):
    way = math.degrees(math.atan2(east, north))
    longitude, latitude, _ = Geod(ellps="WGS84").fwd(*ORIGIN[::-1], way, math.hypot(east, north))
    return latitude, longitude


def shoot(path, objects, east, north, second, yaw=0, pixels=None, film=None):
    shot = Shot(datetime(2025, 6, 1) + timedelta(seconds=second), *place(east, north), 30, yaw, -20)
    path.parent.mkdir(parents=True, exist_ok=True)
    image = Image.fromarray(paint(objects, ground=60) if pixels is None else pixels)
    tags = exif(shot)
    if film:
        tags[ExifTags.IFD.Exif] |= {ExifTags.Base.FocalLengthIn35mmFilm: film}
    image.save(path, quality=95, subsampling=0, exif=tags, xmp=xmp(shot))
    return path


def tower_list(path, towers, header="tower,latitude,longitude"):
    """`towers` are (name, east, north, other cells...)."""
    rows = [[name, *place(east, north), *rest] for name, east, north, *rest in towers]
    path.write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]), "utf-8")
    return path
