"""Where the camera was, from a photo's EXIF tags."""

from PIL import ExifTags, Image

Position = tuple[float, float]
"""Latitude and longitude in degrees, WGS 84."""


def read_position(exif: Image.Exif) -> Position | None:
    """None if the tags are missing, damaged, or the zeros that a camera writes without a fix."""
    tags = ExifTags.GPS
    try:
        gps = exif.get_ifd(ExifTags.IFD.GPSInfo)
        latitude = _degrees(gps[tags.GPSLatitude]) * {"N": 1, "S": -1}[gps[tags.GPSLatitudeRef][0]]
        longitude = (
            _degrees(gps[tags.GPSLongitude]) * {"E": 1, "W": -1}[gps[tags.GPSLongitudeRef][0]]
        )
    except (LookupError, TypeError, ValueError, ZeroDivisionError):
        return None
    on_earth = abs(latitude) <= 90 and abs(longitude) <= 180
    return (latitude, longitude) if on_earth and (latitude or longitude) else None


def _degrees(parts: tuple[float, float, float]) -> float:
    degrees, minutes, seconds = map(float, parts)
    return degrees + minutes / 60 + seconds / 3600
