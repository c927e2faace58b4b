"""Position, time and direction from the subtitle file that a DJI drone writes beside a video."""

import re
from bisect import bisect_right
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path

from linepatrol.photos.tags import Tags, on_earth

MAX_BYTES = 200_000_000
STALE = 3
"""Seconds after which a subtitle no longer says where the drone is."""
_NUMBER = r"\s*([-+]?\d+(?:\.\d+)?)"
_START = re.compile(r"(\d+):(\d\d):(\d\d)[,.](\d{3})\s*-->")
_CLOCK = re.compile(r"(\d{4})[.-](\d\d?)[.-](\d\d?) (\d\d?):(\d\d):(\d\d)")
_NAMED = re.compile(rf"latitude\s*:{_NUMBER}\].*?longt?itude\s*:{_NUMBER}\]", re.DOTALL)
_PAIR = re.compile(rf"(?:GPS|RTK)\s*\({_NUMBER},{_NUMBER},[^)]*?(M?)\)")
_YAW = re.compile(rf"gb_yaw\s*:{_NUMBER}|G\.PRY\s*\([^,]*,[^,]*,{_NUMBER}")
_PITCH = re.compile(rf"gb_pitch\s*:{_NUMBER}|G\.PRY\s*\({_NUMBER}")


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
    """Empty if there is no such file, or nothing in it can be used."""
    for path in map(video.with_suffix, (".SRT", ".srt", ".Srt")):
        if path.is_file() and path.stat().st_size < MAX_BYTES:
            return read_track(path.read_text("utf-8-sig", errors="replace"))
    return Track([], [])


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


def _tags(block: str) -> Tags:
    position = None
    if named := _NAMED.search(block):
        position = on_earth(float(named[1]), float(named[2]))
    elif pair := _PAIR.search(block):
        # Longitude comes first, except on the Matrice 300, whose third value ends in M.
        latitude, longitude = (pair[1], pair[2]) if pair[3] else (pair[2], pair[1])
        position = on_earth(float(latitude), float(longitude))
    try:
        clock = _CLOCK.search(block)
        taken = datetime.strptime(" ".join(clock.groups()), "%Y %m %d %H %M %S") if clock else None
    except ValueError:
        taken = None
    yaw, pitch = (
        float(m[1] or m[2]) if (m := one.search(block)) else None for one in (_YAW, _PITCH)
    )
    return Tags(position, taken, yaw and yaw % 360, pitch)
