"""What each maker of drones calls its XMP tags. Another maker is one more line in a table."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Maker:
    """The names of its tags after `prefix`. `a/b` is the field `b` of the structure `a`.

    `angles` is a pattern for the camera's Yaw, Pitch and Roll, `heading` the aircraft's yaw, and
    `level` the pitch that looks at the horizon.
    """

    prefix: str
    angles: str
    heading: str = ""
    latitude: str = "GpsLatitude|Latitude"
    longitude: str = "GpsLongt?itude|Longitude"
    level: float = 0


MAKERS = (
    Maker("drone-dji", "Gimbal{}Degree", "FlightYawDegree"),
    Maker("DJI", "Gimbal{}Degree", "FlightYawDegree"),  # the Zenmuse XT S
    Maker("drone", "Gimbal{}Degree", "FlightYawDegree"),  # Autel
    Maker("drone-skydio", "CameraOrientationNED/{}"),
    Maker("drone-parrot", "Camera{}Degree"),
    Maker("Camera", "{}", level=90),  # Pix4D's tags, which older Autel firmware writes
)
RELATIVE_YAW = re.compile(r"FC7[2357]03")
"""EXIF models whose gimbal yaw counts from the aircraft's nose: the Mavic Mini and its kin."""
PANS_FREELY = re.compile(r"Z.*|X[TL].*|M30T?|[HLP]\d.*|FC(350|550|4280|65\d0).*")
"""Models that can look far to the side of the nose: the Zenmuse payloads and the Matrice 30."""
SPECTRA = {
    ("drone-dji", "ImageSource"): "infraredcamera",
    ("drone-skydio", "CameraSource"): "infrared",
    ("DJI", "BandName"): "lwir",
    ("Camera", "BandName"): "lwir",
}
"""Tags that name the sensor, each with its value on a thermal frame."""


def xmp_value(xmp: str, prefix: str, name: str) -> str | None:
    """A tag's text, be it an attribute, an element or a list's first item.

    Cameras write XMP that is not well-formed, so an XML parser would refuse it.

    >>> xmp_value('<a:Pose a:Yaw="-9"/><a:Yaw>5</a:Yaw>', "a", "Pose/Yaw")
    '-9'
    """
    structure, _, field = name.rpartition("/")
    if structure:
        tag = f"{prefix}:{structure}"
        inside = re.search(rf"<{tag}\b(?:[^<>]*/>|.*?(?:</{tag}>|\Z))", xmp, re.DOTALL)
        xmp = inside[0] if inside else ""
    start = r"""\s*(?:=\s*["']|>(?:\s*<rdf:\w+>){0,2})\s*"""
    match = re.search(rf"""[<\s]{prefix}:(?:{field}){start}([^"'<\s]+)""", xmp)
    return match[1] if match else None
