"""EXIF and XMP in the shape that a DJI camera writes."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime

from PIL import Image
from PIL.ExifTags import GPS, IFD, Base
from PIL.TiffImagePlugin import IFDRational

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
        GPS.GPSLatitude: _sexagesimal(shot.latitude),
        GPS.GPSLongitudeRef: "E" if shot.longitude >= 0 else "W",
        GPS.GPSLongitude: _sexagesimal(shot.longitude),
        GPS.GPSAltitudeRef: bytes(1),
        GPS.GPSAltitude: IFDRational(round((TAKE_OFF_ALTITUDE + shot.height) * 100), 100),
    }
    return tags


def xmp(shot: Shot) -> bytes:
    return (
        '<x:xmpmeta xmlns:x="adobe:ns:meta/">'
        '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        '<rdf:Description rdf:about="" xmlns:drone-dji="http://www.dji.com/drone-dji/1.0/"'
        f' drone-dji:GpsLatitude="{shot.latitude:+.8f}"'
        f' drone-dji:GpsLongitude="{shot.longitude:+.8f}"'
        f' drone-dji:AbsoluteAltitude="{TAKE_OFF_ALTITUDE + shot.height:+.2f}"'
        f' drone-dji:RelativeAltitude="{shot.height:+.2f}"'
        f' drone-dji:GimbalYawDegree="{shot.yaw:+.2f}"'
        f' drone-dji:GimbalPitchDegree="{shot.pitch:+.2f}"'
        "/></rdf:RDF></x:xmpmeta>"
    ).encode()


def _sexagesimal(angle: float) -> tuple[IFDRational, ...]:
    minutes, seconds = divmod(round(abs(angle) * 3600 * 10_000), 60 * 10_000)
    return IFDRational(minutes // 60), IFDRational(minutes % 60), IFDRational(seconds, 10_000)
