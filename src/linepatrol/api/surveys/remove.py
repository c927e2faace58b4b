"""`remove`: taking photos out of a survey, and putting them back."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from linepatrol.api.arguments import as_paths
from linepatrol.api.review.opening import open_survey
from linepatrol.model.loading import Place


@dataclass(frozen=True)
class Removed:
    """The `photos` that were taken out or put back, and the decision's `summary`."""

    photos: list[Path]
    summary: str


def remove(
    survey: Place, photos: Place | Iterable[Place], *, undo: bool = False, name: str | None = None
) -> Removed:
    """Take photos out of a survey, with the findings that only they show. No file is deleted.

    They stay out if they are inspected again. A file that can't be read can be taken out too.

    Args:
        photos: Their files or folders, where the survey has them. Those may be gone.
        undo: Put them back, with all that was decided on them.
        name: Who says so. Default: the user's name.

    Example:
        linepatrol.remove("survey", "flight-photos/wrong-line")
        linepatrol.remove("survey", "flight-photos/wrong-line", undo=True)
    """
    with open_survey(survey, who=name) as opened:
        decision, paths = opened.remove_files(as_paths(photos), removed=not undo)
    return Removed(paths, decision.summary)
