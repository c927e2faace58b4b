"""Saving a video's chosen frames in the survey, where they are inspected as photos."""

import re
from pathlib import Path

from PIL import Image

from linepatrol.core.errors import PhotoError
from linepatrol.core.folders import replacing
from linepatrol.core.progress import OnProgress
from linepatrol.photos.files import PhotoFile, Problem
from linepatrol.photos.subtitles import track_of
from linepatrol.photos.tags import as_exif, as_xmp
from linepatrol.survey.store.layout import frames_home

DONE = "frames.txt"


def frames_of(video: Path, survey: Path, on_progress: OnProgress) -> list[PhotoFile]:
    """The video's own entry, then its frames. Frames that were saved before are used again."""
    try:
        home = frames_home(survey, video)
    except OSError as error:
        return [PhotoFile.unreadable(video, error.strerror)]
    names, problem = (
        (home / DONE).read_text("utf-8").splitlines() if (home / DONE).exists() else [],
        None,
    )
    if not (names and all((home / name).exists() for name in names)):
        names, problem = _save(video, home, on_progress)
        if not problem:  # else it is tried again, since the card may only have been pulled
            with replacing(home / DONE) as draft:
                draft.write_text("\n".join(names), "utf-8")
    stands_for = PhotoFile(video, Problem.STOOD_FOR, f"{len(names)} of its frames stand for it")
    return [
        PhotoFile.unreadable(video, problem) if problem else stands_for,
        *(PhotoFile(home / n) for n in names),
    ]


def _save(video: Path, home: Path, on_progress: OnProgress) -> tuple[list[str], str | None]:
    from linepatrol.photos.video import sharp_frames  # OpenCV is slow to import

    home.mkdir(parents=True, exist_ok=True)
    track, stem, names = track_of(video), re.sub(r"[^\w.-]", "_", video.name)[-60:], []
    try:
        for frame in sharp_frames(video, on_progress):
            minutes, seconds = divmod(frame.second, 60)
            tags, name = track.at(frame.second), f"{stem} {minutes:03.0f}m{seconds:05.2f}s.jpg"
            image = Image.fromarray(frame.pixels)
            image.save(home / name, quality=95, subsampling=0, exif=as_exif(tags), xmp=as_xmp(tags))
            names.append(name)
    except PhotoError as error:
        return names, error.reason
    return names, None
