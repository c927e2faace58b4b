"""Where the camera was, when, and which way it pointed, from EXIF and DJI's XMP."""

import math
import re
from dataclasses import dataclass
from datetime import datetime

from PIL import ExifTags, Image
from PIL.TiffImagePlugin import IFDRational

Position = tuple[float, float]
"""Latitude and longitude in degrees, WGS 84."""
_DJI = re.compile(r"drone-dji:(\w+)\s*(?:=\s*[\"']|>)\s*([^\"'<\s]+)")
_DAMAGED = (LookupError, TypeError, ValueError, ZeroDivisionError)


@dataclass(frozen=True)
class Tags:
    """A tag that is missing or damaged is None. `taken` is by the camera's clock.

    `yaw` is in degrees from north, a `pitch` of -90 looks straight down, and `target` is where
    the laser range finder hit.
    """

    position: Position | None = None
    taken: datetime | None = None
    yaw: float | None = None
    pitch: float | None = None
    target: Position | None = None


def read_tags(image: Image.Image) -> Tags:
    exif, xmp = image.getexif(), image.info.get("xmp", b"")
    dji = dict(_DJI.findall(xmp.decode("latin-1") if isinstance(xmp, bytes) else str(xmp)))

    def number(*names: str) -> float | None:
        try:
            value = float(next((dji[name] for name in names if name in dji), "nan"))
        except ValueError:
            return None
        return value if math.isfinite(value) else None

    if (yaw := number("GimbalYawDegree")) is not None:
        is_reversed = abs(number("GimbalRollDegree") or 0) > 135  # as a Mavic 3E can write it
        yaw = (yaw + 180 * is_reversed) % 360
    written = on_earth(number("GpsLatitude"), number("GpsLongitude", "GpsLongtitude"))
    target = on_earth(number("LRFTargetLat"), number("LRFTargetLon"))
    return Tags(
        _position(exif) or written,
        _time(exif),
        yaw,
        number("GimbalPitchDegree"),
        target if dji.get("LRFStatus") == "Normal" else None,
    )


def as_exif(tags: Tags) -> Image.Exif:
    exif, gps = Image.Exif(), ExifTags.GPS
    if tags.taken:
        exif[ExifTags.IFD.Exif] = {
            ExifTags.Base.DateTimeOriginal: f"{tags.taken:%Y:%m:%d %H:%M:%S}"
        }
    if tags.position:
        latitude, longitude = tags.position
        exif[ExifTags.IFD.GPSInfo] = {
            gps.GPSLatitudeRef: "NS"[latitude < 0],
            gps.GPSLatitude: sexagesimal(latitude),
            gps.GPSLongitudeRef: "EW"[longitude < 0],
            gps.GPSLongitude: sexagesimal(longitude),
        }
    return exif


def as_xmp(tags: Tags) -> bytes:
    angles = {"GimbalYawDegree": tags.yaw, "GimbalPitchDegree": tags.pitch}
    return dji_xmp({name: f"{x:+.2f}" for name, x in angles.items() if x is not None})


def dji_xmp(values: dict[str, str]) -> bytes:
    listed = "".join(f' drone-dji:{name}="{text}"' for name, text in values.items())
    return (
        '<x:xmpmeta xmlns:x="adobe:ns:meta/">'
        '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        '<rdf:Description rdf:about="" xmlns:drone-dji="http://www.dji.com/drone-dji/1.0/"'
        f"{listed}/></rdf:RDF></x:xmpmeta>"
    ).encode()


def sexagesimal(angle: float) -> tuple[IFDRational, ...]:
    minutes, seconds = divmod(round(abs(angle) * 3600 * 10_000), 60 * 10_000)
    return IFDRational(minutes // 60), IFDRational(minutes % 60), IFDRational(seconds, 10_000)


def _position(exif: Image.Exif) -> Position | None:
    tags = ExifTags.GPS
    try:
        gps = exif.get_ifd(ExifTags.IFD.GPSInfo)
        return on_earth(
            _degrees(gps[tags.GPSLatitude]) * {"N": 1, "S": -1}[gps[tags.GPSLatitudeRef][0]],
            _degrees(gps[tags.GPSLongitude]) * {"E": 1, "W": -1}[gps[tags.GPSLongitudeRef][0]],
        )
    except _DAMAGED:
        return None


def _time(exif: Image.Exif) -> datetime | None:
    try:
        text = exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal]
        return datetime.strptime(str(text)[:19], "%Y:%m:%d %H:%M:%S")
    except _DAMAGED:
        return None


def on_earth(latitude: float | None, longitude: float | None) -> Position | None:
    """A camera without a fix writes zeros."""
    if latitude is None or longitude is None or not (latitude or longitude):
        return None
    return (latitude, longitude) if abs(latitude) <= 90 and abs(longitude) <= 180 else None


def _degrees(parts: tuple[float, float, float]) -> float:
    degrees, minutes, seconds = map(float, parts)
    return degrees + minutes / 60 + seconds / 3600
