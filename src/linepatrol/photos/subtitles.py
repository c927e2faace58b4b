"""Position, time and direction from the subtitles that a drone writes beside or inside a video."""

import re
from bisect import bisect_right
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path

from linepatrol.photos.mp4 import subtitle_cues
from linepatrol.photos.tags import Position, Tags, direction, on_earth

MAX_BYTES = 200_000_000
STALE = 3
"""Seconds after which a subtitle no longer says where the drone is."""
_NUMBER = r"\s*([-+]?\d+(?:\.\d+)?)"
_START = re.compile(r"(\d+):(\d\d):(\d\d)[,.](\d{3})\s*-->")
_CLOCK = re.compile(r"(\d{4})[.-](\d\d?)[.-](\d\d?) (\d\d?):(\d\d):(\d\d)")
_NAMED = re.compile(rf"latitude\s*:{_NUMBER}\].*?longt?itude\s*:{_NUMBER}\]", re.DOTALL)
_PAIR = re.compile(rf"(?:GPS|RTK)\s*\({_NUMBER},{_NUMBER},[^)]*?(M?)\)")
_LETTERED = re.compile(rf"GPS\s*\(\s*([NSEW])\s*:?{_NUMBER}\s*,\s*([NSEW])\s*:?{_NUMBER}")
_GIMBAL = [re.compile(rf"gb_{angle}\s*:{_NUMBER}") for angle in ("pitch", "roll", "yaw")]
_PRY = rf"\.PRY\s*\({_NUMBER}[^,)]*,{_NUMBER}[^,)]*,{_NUMBER}"
_GIMBAL_PRY, _AIRCRAFT_PRY = re.compile(f"G{_PRY}"), re.compile(f"F{_PRY}")


@dataclass(frozen=True)
class Track:
    """The tags at each of `seconds` into the video."""

    seconds: list[float]
    tags: list[Tags]

    def at(self, second: float) -> Tags:
        i = max(0, bisect_right(self.seconds, second) - 1)
        if not self.tags or abs(since := second - self.seconds[i]) > STALE:
            return Tags()
        tags = self.tags[i]
        return replace(tags, taken=tags.taken and tags.taken + timedelta(seconds=since))


def track_of(video: Path) -> Track:
    """From the SRT file of its name, or if that gives no position, the subtitles inside it."""
    beside = Track([], [])
    for path in map(video.with_suffix, (".SRT", ".srt", ".Srt")):
        if path.is_file() and path.stat().st_size < MAX_BYTES:
            beside = read_track(path.read_text("utf-8-sig", errors="replace"))
            break
    if any(tags.position for tags in beside.tags):
        return beside
    cues = [(second, text) for second, text in subtitle_cues(video) if text]
    inside = Track([second for second, _ in cues], [_tags(text) for _, text in cues])
    return inside if cues else beside


def read_track(text: str) -> Track:
    entries: list[tuple[float, Tags]] = []
    first: datetime | None = None
    for block in re.split(r"\n\s*\n", text):
        tags, start = _tags(block), _START.search(block)
        first = first or tags.taken
        if start:
            hours, minutes, seconds, thousandths = map(int, start.groups())
            entries.append((hours * 3600 + minutes * 60 + seconds + thousandths / 1000, tags))
        elif tags.taken and first:  # some have only the clock
            entries.append(((tags.taken - first).total_seconds(), tags))
    entries.sort(key=lambda entry: entry[0])
    return Track([second for second, _ in entries], [tags for _, tags in entries])


def _position(block: str) -> Position | None:
    if named := _NAMED.search(block):
        return on_earth(float(named[1]), float(named[2]))
    if lettered := _LETTERED.search(block):  # Autel
        parts = {
            letter in "NS": -abs(float(number)) if letter in "SW" else float(number)
            for letter, number in (lettered.group(1, 2), lettered.group(3, 4))
        }
        return on_earth(parts.get(True), parts.get(False))
    if pair := _PAIR.search(block):
        # Longitude comes first, except on the Matrice 300, whose third value ends in M.
        latitude, longitude = (pair[1], pair[2]) if pair[3] else (pair[2], pair[1])
        return on_earth(float(latitude), float(longitude))
    return None


def _tags(block: str) -> Tags:
    try:
        clock = _CLOCK.search(block)
        taken = datetime.strptime(" ".join(clock.groups()), "%Y %m %d %H %M %S") if clock else None
    except ValueError:
        taken = None
    gimbal, aircraft = _GIMBAL_PRY.search(block), _AIRCRAFT_PRY.search(block)
    angles = gimbal.groups() if gimbal else [(m := x.search(block)) and m[1] for x in _GIMBAL]
    pitch, roll, yaw = (float(angle) if angle else None for angle in angles)
    heading = float(aircraft[3]) if aircraft else None
    return Tags(_position(block), taken, *direction(yaw, pitch, roll, heading))
