"""Finding the photos and unread files that a person names by their paths."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import sqlalchemy as sa

from linepatrol.core.errors import InputError
from linepatrol.survey.store.database import Db
from linepatrol.survey.store.ledger import absolute
from linepatrol.survey.store.schema import files, is_kept, photo_states, photos, with_states


class Entered(NamedTuple):
    """`key` is a photo's digest, or the key of a file that is not inspected."""

    path: Path
    key: str
    is_removed: bool


def entered_under(db: Db, given: Sequence[Path], only_unread: bool = False) -> list[Entered]:
    """Each is a file or a folder, which may be gone. A path's last parts do if they fit one."""
    query = sa.select(files.c.path, files.c.key, ~is_kept).where(files.c.problem.is_not(None))
    entered = [Entered(*row) for row in db.execute(query.where(~files.c.skipped))]
    query = sa.select(files.c.path, photos.c.digest, photo_states.c.is_removed)
    if not only_unread:
        entered += [Entered(*row) for row in db.execute(query.select_from(with_states.join(files)))]
    by_path: dict[Path, list[Entered]] = {}
    for one in entered:
        for path in (one.path, *one.path.parents):
            by_path.setdefault(path, []).append(one)
    chosen = []
    for path in given:
        exact = {absolute(path), path.resolve()} & by_path.keys()
        ends = exact or {
            p for p in by_path if path.parts and p.parts[-len(path.parts) :] == path.parts
        }
        if not ends:
            raise InputError(f"The survey has no photo at {path}.")
        if not exact and len(ends) > 1:
            some = " or ".join(map(str, sorted(ends)[:3]))
            raise InputError(f"{path} may be {some}. Give its whole path.")
        chosen += [one for end in ends for one in by_path[end]]
    return list({one.key: one for one in chosen}.values())
