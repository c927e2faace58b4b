"""Finding the photos and unread files that a person names by their paths."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import sqlalchemy as sa

from linepatrol.core.errors import InputError
from linepatrol.photos.files import Problem, is_video
from linepatrol.survey.store.database import Db
from linepatrol.survey.store.layout import frames_home
from linepatrol.survey.store.ledger import absolute
from linepatrol.survey.store.schema import files, is_kept, photo_states, photos, with_states


class Entered(NamedTuple):
    """`key` is a photo's digest, or the key of a file that is not inspected."""

    path: Path
    is_replaced: bool
    key: str
    is_removed: bool

    @property
    def is_there(self) -> bool:
        return not self.is_replaced and self.path.exists()


def to_put_back(db: Db, survey: Path, given: Sequence[Path], only_unread: bool) -> list[Entered]:
    by_path = _by_path(db, survey, only_unread)
    return _once_each([one for path in given for one in _under(by_path, path) if one.is_removed])


def to_take_out(
    db: Db, survey: Path, given: Sequence[Path], only_unread: bool
) -> tuple[list[Entered], int]:
    """Each is a file or a folder, and means what it holds now, or if it is gone, what it held.

    A folder spares the photos that are also somewhere else. Gives how many those are.
    """
    by_path, chosen, named = _by_path(db, survey, only_unread), [], set()
    for path in given:
        under = _under(by_path, path)
        chosen += (now := [one for one in under if one.is_there] or under)
        named |= {one.key for one in now if one.path.name == path.name}
    others = {one for entered in by_path.values() for one in entered} - set(chosen)
    keys = {one.key for one in chosen if not one.is_removed}
    spared = {one.key for one in others if one.key in keys and one.is_there} - named
    return _once_each([one for one in chosen if one.key in keys and one.key not in spared]), len(
        spared
    )


def _by_path(db: Db, survey: Path, only_unread: bool) -> dict[Path, list[Entered]]:
    """Under each file and folder. A video stands for its frames."""
    where = files.c.path, files.c.replaced
    query = sa.select(*where, files.c.key, ~is_kept).where(files.c.problem.is_not(None))
    entered = [Entered(*row) for row in db.execute(query.where(~files.c.skipped))]
    if not only_unread:
        query = sa.select(*where, photos.c.digest, photo_states.c.is_removed)
        entered += [Entered(*row) for row in db.execute(query.select_from(with_states.join(files)))]
    by_path = defaultdict(list)
    for one in entered:
        for path in (one.path, *one.path.parents):
            by_path[path].append(one)
    sources = files.c.problem.in_((Problem.STOOD_FOR, Problem.UNREADABLE)), ~files.c.replaced
    for video in filter(Path.is_file, db.scalars(sa.select(files.c.path).where(*sources))):
        frames = by_path.get(frames_home(survey, video), []) if is_video(video) else []
        for path in (video, *video.parents) if frames else ():
            by_path[path] += frames
    return by_path


def _under(by_path: Mapping[Path, list[Entered]], path: Path) -> list[Entered]:
    """A path's last parts will do, if they fit only one."""
    exact, count = {absolute(path), path.resolve()} & by_path.keys(), len(path.parts)
    ends = exact or {known for known in by_path if count and known.parts[-count:] == path.parts}
    if not ends:
        raise InputError(f"The survey has no photo at {path}.")
    if not exact and len(ends) > 1:
        some = " or ".join(map(str, sorted(ends)[:3]))
        raise InputError(f"{path} may be {some}. Give its whole path.")
    return [one for end in ends for one in by_path[end]]


def _once_each(entered: Sequence[Entered]) -> list[Entered]:
    return list({one.key: one for one in entered}.values())
