"""Where the camera was, when, and which way it pointed, from EXIF and its maker's XMP."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from fractions import Fraction

from PIL import ExifTags, Image
from PIL.TiffImagePlugin import IFDRational

from linepatrol.photos.makers import MAKERS, PANS_FREELY, RELATIVE_YAW, xmp_value

Position = tuple[float, float]
"""Latitude and longitude in degrees, WGS 84."""
AHEAD, ASIDE = 5, 20
"""Degrees: a gimbal yaw within the first of zero, and over the second from the aircraft's
heading, counts from the nose and not from north."""
_Exact = tuple[Fraction, Fraction]
_DAMAGED = (LookupError, TypeError, ValueError, ArithmeticError)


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
    exif, xmp = image.getexif(), xmp_of(image)
    target = None
    if xmp_value(xmp, "drone-dji", "LRFStatus") == "Normal":
        target = on_earth(*(_number(xmp, "drone-dji", f"LRFTarget{x}") for x in ("Lat", "Lon")))
    position = _finer(_exif_position(exif), _xmp_position(xmp))
    return Tags(position, _time(exif), *_direction(exif, xmp), target)


def read_aircraft(image: Image.Image) -> str:
    """Its maker and model, or its camera's where only those are tagged."""
    maker, camera = _text(image, ExifTags.Base.Make), _text(image, ExifTags.Base.Model)
    named = re.search(r'drone-dji:DroneModel(?:="|>)([^"<]+)', xmp_of(image))
    model = named[1].strip() if named else camera
    return model if model.casefold().startswith(maker.casefold()) else f"{maker} {model}".strip()


def read_pilot(image: Image.Image) -> str:
    return _text(image, ExifTags.Base.Artist)


def _text(image: Image.Image, tag: int) -> str:
    """Pillow reads EXIF's text as Latin-1, but programs write UTF-8."""
    text = image.getexif().get(tag)
    text = text.partition("\0")[0].strip() if isinstance(text, str) else ""
    try:
        return text.encode("latin-1").decode()
    except UnicodeError:
        return text


def xmp_of(image: Image.Image) -> str:
    xmp = image.info.get("xmp", b"")
    return xmp.decode("latin-1") if isinstance(xmp, bytes) else str(xmp)


def direction(
    yaw: float | None,
    pitch: float | None,
    roll: float | None,
    heading: float | None,
    model: str = "",
) -> tuple[float | None, float | None]:
    """The camera's yaw from north and its pitch, from a gimbal's angles and the aircraft's heading.

    >>> direction(-90, -10, 0, -80), direction(-1, -40, 0, 146), direction(0, 0, 0, 179)
    ((270, -10), (145, -40), (None, None))
    """
    if yaw == pitch == roll == 0:  # a gimbal that reports nothing
        return None, None
    if yaw is None:
        return None, pitch
    if RELATIVE_YAW.fullmatch(model):
        return None if heading is None else (heading + yaw) % 360, pitch
    if abs(roll or 0) > 135:  # as a Mavic 3E can write it
        return (yaw + 180) % 360, pitch
    if heading is not None and _apart(yaw, 0) <= AHEAD and _apart(yaw, heading) > ASIDE:
        if not PANS_FREELY.fullmatch(model):
            return (heading + yaw) % 360, pitch
        if yaw == 0:  # it may be looking due north, but more likely it reports no yaw
            return None, pitch
    return yaw % 360, pitch


def directions_missing(tags: Sequence[Tags]) -> str:
    """A sentence for the user, or "" if every photo that has a position has a direction too."""
    placed = [tag for tag in tags if tag.position]
    if not (count := sum(shot.yaw is None for shot in placed)):
        return ""
    return (
        f" {count} of {len(placed)} give no camera direction, so they go to the nearest tower:"
        " check them where another line runs close by."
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


def _apart(angle: float, other: float) -> float:
    return abs((angle - other + 180) % 360 - 180)


def _number(xmp: str, prefix: str, name: str) -> float | None:
    try:
        value = float((name and xmp_value(xmp, prefix, name)) or "nan")
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def _direction(exif: Image.Exif, xmp: str) -> tuple[float | None, float | None]:
    """A maker's own tags come before EXIF's, which has no pitch."""
    model = str(exif.get(ExifTags.Base.Model, "")).strip("\0 ")
    compass = _compass(exif)
    for maker in (maker for maker in MAKERS if f"{maker.prefix}:" in xmp):
        yaw, pitch, roll = (
            _number(xmp, maker.prefix, maker.angles.format(angle))
            for angle in ("Yaw", "Pitch", "Roll")
        )
        if yaw is None and pitch is None:
            continue
        yaw, pitch = direction(yaw, pitch, roll, _number(xmp, maker.prefix, maker.heading), model)
        if yaw is None:
            yaw = compass or None  # where the gimbal's zero means nothing, neither does EXIF's
        return yaw, None if pitch is None else pitch - maker.level
    return compass, None


def _compass(exif: Image.Exif) -> float | None:
    try:
        degrees = float(exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSImgDirection])
    except _DAMAGED:
        return None
    return degrees % 360 if 0 <= degrees <= 360 else None


def _finer(exif: _Exact | None, xmp: _Exact | None) -> Position | None:
    """If they differ by more than rounding, EXIF's stands: geotagging tools correct only that."""
    if exif and xmp:
        exif_step, xmp_step = (
            Fraction(1, math.lcm(*(x.denominator for x in place))) for place in (exif, xmp)
        )
        agree = all(abs(a - b) <= exif_step for a, b in zip(exif, xmp, strict=True))
        exif = xmp if agree and xmp_step < exif_step else exif
    return (float(chosen[0]), float(chosen[1])) if (chosen := exif or xmp) else None


def _exif_position(exif: Image.Exif) -> _Exact | None:
    tags = ExifTags.GPS
    try:
        gps = exif.get_ifd(ExifTags.IFD.GPSInfo)
        north = _degrees(gps[tags.GPSLatitude]) * {"N": 1, "S": -1}[gps[tags.GPSLatitudeRef][0]]
        east = _degrees(gps[tags.GPSLongitude]) * {"E": 1, "W": -1}[gps[tags.GPSLongitudeRef][0]]
        return (north, east) if on_earth(float(north), float(east)) else None
    except _DAMAGED:
        return None


def _xmp_position(xmp: str) -> _Exact | None:
    for maker in (maker for maker in MAKERS if f"{maker.prefix}:" in xmp):
        names = (maker.latitude, maker.longitude)
        if place := on_earth(*(_number(xmp, maker.prefix, name) for name in names)):
            return Fraction(str(place[0])), Fraction(str(place[1]))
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


def _degrees(parts: tuple[IFDRational, ...]) -> Fraction:
    degrees, minutes, seconds = (Fraction(str(float(part))) for part in parts)
    return degrees + minutes / 60 + seconds / 3600
