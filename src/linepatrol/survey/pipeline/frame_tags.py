"""Giving a video's frames the telemetry that came after they were saved."""

import re
from collections.abc import Sequence
from pathlib import Path

import sqlalchemy as sa

from linepatrol.photos.subtitles import track_of
from linepatrol.survey.store.database import writing
from linepatrol.survey.store.schema import files, photos

_MOMENT = re.compile(r" (\d+)m([\d.]+)s$")


def retag_frames(engine: sa.Engine, video: Path, frames: Sequence[Path]) -> None:
    """The files stay as they are: rewritten, they would be new photos, without their decisions."""
    track = track_of(video)
    with writing(engine) as db:
        for frame in frames:
            moment = _MOMENT.search(frame.stem)
            tags = track.at(60 * int(moment[1]) + float(moment[2])) if moment else None
            if not (tags and tags.position):
                continue
            photo = sa.select(files.c.photo_id).where(files.c.path == frame, ~files.c.replaced)
            latitude, longitude = tags.position
            change = photos.update().where(photos.c.id.in_(photo))
            change = change.values(latitude=latitude, longitude=longitude, taken=tags.taken)
            db.execute(change.values(yaw=tags.yaw, pitch=tags.pitch))
