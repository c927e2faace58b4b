"""`relink`: telling a survey where its photos have gone."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from linepatrol.api.arguments import as_paths
from linepatrol.core.progress import OnProgress, quiet
from linepatrol.model.loading import Place
from linepatrol.survey.exports.own_report import refresh_report
from linepatrol.survey.store import relinking
from linepatrol.survey.store.opening import open_database


@dataclass(frozen=True)
class Relinked:
    """How many of a survey's moved photos were found, and how many are still missing."""

    found: int
    missing: int


def relink(
    survey: Place, photos: Place | Iterable[Place], *, on_progress: OnProgress = quiet
) -> Relinked:
    """Search the folders `photos` for the survey's photos, by content. None is inspected again.

    Example:
        print(linepatrol.relink("survey", "/archive/flight-photos").missing)
    """
    counts = relinking.relink(Path(survey), as_paths(photos), on_progress)
    with open_database(Path(survey)) as engine:
        refresh_report(engine, Path(survey))
    return Relinked(*counts)
