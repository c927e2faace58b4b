"""A finding's two pictures in the survey folder. Either can be made again from the photo."""

import threading
from pathlib import Path

from linepatrol.boxes import Box
from linepatrol.pages.render import FOUND
from linepatrol.photos.photo import Photo
from linepatrol.photos.pictures import close_up, overview


def preview_names(digest: str, box: Box) -> tuple[str, str]:
    """The close-up and the whole photo, relative to the survey folder."""
    stem = f"previews/{digest[:2]}/{digest[:16]}-{'-'.join(str(round(edge)) for edge in box)}"
    return f"{stem}-close.jpg", f"{stem}-whole.jpg"


def write_previews(folder: Path, photo: Photo, box: Box) -> None:
    marks = [(box, FOUND)]
    pictures = (close_up(photo, box, marks), overview(photo, marks))
    for name, picture in zip(preview_names(photo.digest, box), pictures, strict=True):
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(f".{threading.get_ident()}.partial")
        partial.write_bytes(picture)
        partial.replace(path)
