"""EXIF and XMP in the shape that a DJI camera writes."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime

from PIL import Image
from PIL.ExifTags import GPS, IFD, Base
from PIL.TiffImagePlugin import IFDRational

from linepatrol.photos.tags import dji_xmp, sexagesimal

TAKE_OFF_ALTITUDE = 212.0


@dataclass(frozen=True)
class Shot:
    """When and where a photo is taken. Angles are degrees; `height` is metres above take-off."""

    time: datetime
    latitude: float
    longitude: float
    height: float
    yaw: float
    pitch: float


def exif(shot: Shot) -> Image.Exif:
    tags = Image.Exif()
    tags[Base.Make] = "linepatrol"
    tags[Base.Model] = "drawn flight"
    tags[Base.ImageDescription] = "Drawn by linepatrol. Not a photograph; the place is made up."
    tags[IFD.Exif] = {Base.DateTimeOriginal: f"{shot.time:%Y:%m:%d %H:%M:%S}"}
    tags[IFD.GPSInfo] = {
        GPS.GPSVersionID: bytes([2, 3, 0, 0]),
        GPS.GPSLatitudeRef: "N" if shot.latitude >= 0 else "S",
        GPS.GPSLatitude: sexagesimal(shot.latitude),
        GPS.GPSLongitudeRef: "E" if shot.longitude >= 0 else "W",
        GPS.GPSLongitude: sexagesimal(shot.longitude),
        GPS.GPSAltitudeRef: bytes(1),
        GPS.GPSAltitude: IFDRational(round((TAKE_OFF_ALTITUDE + shot.height) * 100), 100),
    }
    return tags


def xmp(shot: Shot) -> bytes:
    return dji_xmp(
        {
            "GpsLatitude": f"{shot.latitude:+.8f}",
            "GpsLongitude": f"{shot.longitude:+.8f}",
            "AbsoluteAltitude": f"{TAKE_OFF_ALTITUDE + shot.height:+.2f}",
            "RelativeAltitude": f"{shot.height:+.2f}",
            "GimbalYawDegree": f"{shot.yaw:+.2f}",
            "GimbalPitchDegree": f"{shot.pitch:+.2f}",
        }
    )
