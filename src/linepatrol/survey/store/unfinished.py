"""The folders and files whose inspection has begun and not ended, so that it can be resumed."""

from collections.abc import Iterable
from pathlib import Path

from linepatrol.survey.store.database import Db
from linepatrol.survey.store.settings import setting, store_setting

_NAME = "unfinished"


def begin(db: Db, survey: Path, inputs: Iterable[Path], by_folder: bool) -> None:
    begun = {_key(survey, path): by_folder for path in inputs}
    store_setting(db, _NAME, setting(db, _NAME, {}) | begun)


def end(db: Db, survey: Path, inputs: Iterable[Path]) -> None:
    """What is inside a folder that is done is done too, and what has gone can't be resumed."""
    done = [path.resolve() for path in inputs]
    left = {
        _key(survey, path): by_folder
        for path, by_folder in read(db, survey).items()
        if path.exists() and not any(map(path.resolve().is_relative_to, done))
    }
    store_setting(db, _NAME, left)


def read(db: Db, survey: Path) -> dict[Path, bool]:
    """For each, whether its folders name the towers."""
    return {survey.resolve() / key: by_folder for key, by_folder in setting(db, _NAME, {}).items()}


def _key(survey: Path, path: Path) -> str:
    """What is inside the survey must still be found once that has been renamed."""
    home, path = survey.resolve(), path.absolute()
    return str(path.relative_to(home) if path.is_relative_to(home) else path)
