"""Giving a video's frames the telemetry that came after they were saved."""

import re
from collections.abc import Sequence
from pathlib import Path

from linepatrol.photos.subtitles import track_of
from linepatrol.survey.store.database import Engine, writing
from linepatrol.survey.store.observations import retag

_MOMENT = re.compile(r" (\d+)m([\d.]+)s$")


def retag_frames(engine: Engine, video: Path, frames: Sequence[Path]) -> None:
    """The files stay as they are: rewritten, they would be new photos, without their decisions."""
    track = track_of(video)
    with writing(engine) as db:
        for frame in frames:
            moment = _MOMENT.search(frame.stem)
            tags = track.at(60 * int(moment[1]) + float(moment[2])) if moment else None
            if tags and tags.position:
                retag(db, frame, tags)
