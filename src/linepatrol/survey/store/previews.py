"""Small pictures in the survey folder. Any can be made again from its photo."""

import io
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from linepatrol.core.boxes import Box
from linepatrol.core.errors import PhotoError
from linepatrol.core.folders import replacing
from linepatrol.pages.render import FOUND
from linepatrol.photos.photo import Photo, unchanged
from linepatrol.photos.pictures import close_up, overviews
from linepatrol.photos.warping import glance
from linepatrol.survey.record.findings import Finding
from linepatrol.survey.store.layout import PREVIEWS

SKETCH = 800
"""The long side of the grey copy that photos are matched by."""


def preview_names(digest: str, box: Box) -> tuple[str, str]:
    """The close-up and the whole photo, relative to the survey folder."""
    stem = f"{_stem(digest)}-{'-'.join(str(round(edge)) for edge in box)}"
    return f"{stem}-close.jpg", f"{stem}-whole.jpg"


def draw_previews(photo: Photo, boxes: Iterable[Box]) -> dict[str, bytes]:
    whole, pictures = overviews(photo), dict[str, bytes]()
    for box in boxes:
        both = close_up(photo, box, [(box, FOUND)]), whole([(box, FOUND)])
        pictures |= dict(zip(preview_names(photo.digest, box), both, strict=True))
    return pictures


def previews(
    folder: Path, path: Path, digest: str, box: Box, keep: bool = True
) -> tuple[bytes, bytes] | None:
    """Drawn again if they are not stored; None if the photo is gone too."""
    close, whole = (folder / name for name in preview_names(digest, box))
    with suppress(FileNotFoundError):
        return close.read_bytes(), whole.read_bytes()
    try:
        pictures = draw_previews(unchanged(path, digest), [box])
    except PhotoError:
        return None
    with suppress(OSError):  # the survey may be read-only
        store(folder, pictures if keep else {})
    first, second = pictures.values()
    return first, second


def copy_previews(source: Path, folder: Path, findings: Iterable[Finding]) -> None:
    """Another survey's pictures of its findings, so that it can be archived."""
    for finding in findings:
        for seen in finding.every_sighting:
            sketch = _sketch_name(seen.digest)
            if (source / sketch).exists() and not (folder / sketch).exists():
                store(folder, {sketch: (source / sketch).read_bytes()})
            names = preview_names(seen.digest, seen.box)
            is_needed = seen is finding.sightings[0] or (source / names[0]).exists()
            if is_needed and not (folder / names[1]).exists():
                made = previews(source, seen.photo, seen.digest, seen.box, keep=False)
                store(folder, dict(zip(names, made, strict=True)) if made else {})


def draw_sketch(photo: Photo) -> dict[str, bytes]:
    width, height = (max(1, round(side * min(1, SKETCH / max(photo.size)))) for side in photo.size)
    grey = Image.fromarray(glance(photo, (0, 0, *photo.size), (width, height))).convert("L")
    grey.save(encoded := io.BytesIO(), "JPEG", quality=85)
    return {_sketch_name(photo.digest): encoded.getvalue()}


def read_sketch(folders: Sequence[Path], digest: str, path: Path, keep: bool) -> NDArray[np.uint8]:
    """From the first survey that has it. Or else it is drawn, and the first may `keep` it."""
    name = _sketch_name(digest)
    content = next((file.read_bytes() for f in folders if (file := f / name).exists()), None)
    if content is None:
        content = draw_sketch(unchanged(path, digest))[name]
        store(folders[0], {name: content} if keep else {})
    try:
        return np.array(Image.open(io.BytesIO(content), formats=["JPEG"]))
    except OSError as error:
        raise PhotoError(str(path), "its sketch is damaged") from error


def _sketch_name(digest: str) -> str:
    return f"{_stem(digest)}-sketch.jpg"


def _stem(digest: str) -> str:
    return f"{PREVIEWS}/{digest[:2]}/{digest[:16]}"


def store(folder: Path, pictures: dict[str, bytes]) -> None:
    for name, content in pictures.items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        with replacing(path, shared=True) as draft:
            draft.write_bytes(content)
