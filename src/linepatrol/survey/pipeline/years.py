"""Linking this flight's findings to earlier flights' by how they look, where places have not."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image

from linepatrol.core.errors import PhotoError
from linepatrol.core.parallel import in_parallel
from linepatrol.survey.pipeline.joining import Shot, Sketches, links_between
from linepatrol.survey.pipeline.locating import shown_spots
from linepatrol.survey.store import concluding, matching
from linepatrol.survey.store.database import Db
from linepatrol.survey.store.observations import add_links, read_photos

LIKEST = 4
"""An earlier photo is compared with so many of this flight's, by their thumbnails."""
THUMBNAIL = (16, 12)


def link_years(
    db: Db, folder: Path, earlier: Path | None = None, near: Collection[int] | None = None
) -> None:
    """At all towers, or those of the photos `near`.

    With the `earlier` survey's folder, this is a scratch copy, and no file is written.
    """
    if not (towers := matching.unpaired_photos(db, near)):
        return
    ids = {row.id for both in towers for rows in both for row in rows}
    photos, shown = {p.id: p for p in read_photos(db, ids)}, matching.shown_boxes(db, ids)
    sketches = Sketches([folder, *filter(None, [earlier])], keep=not earlier)
    pairs = []
    for both in towers:
        old, new = (
            [Shot(row, photos[row.id], shown_spots(photos[row.id], shown)) for row in rows]
            for rows in both
        )
        pairs += _likely(old, new, sketches)
    found = in_parallel(lambda pair: links_between(*pair, sketches), pairs)
    if links := set().union(*found):
        add_links(db, links)
        concluding.refresh(db, ids)


def _likely(
    old: Sequence[Shot], new: Sequence[Shot], sketches: Sketches
) -> list[tuple[Shot, Shot]]:
    def thumbnail(shot: Shot) -> np.ndarray:
        with suppress(PhotoError):
            small = np.asarray(
                Image.fromarray(sketches.grey(shot)).resize(THUMBNAIL), float
            ).ravel()
            return np.asarray((small - small.mean()) / (small.std() + 1))
        return np.zeros(np.prod(THUMBNAIL))

    if len(new) <= LIKEST:
        return [(ours, theirs) for ours in old for theirs in new]
    likeness = np.array(list(map(thumbnail, old))) @ np.array(list(map(thumbnail, new))).T
    best = np.argsort(-likeness, axis=1, kind="stable")[:, :LIKEST].tolist()
    return [(ours, new[j]) for ours, row in zip(old, best, strict=True) for j in row]
