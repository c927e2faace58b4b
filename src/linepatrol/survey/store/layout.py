"""The names in a survey's folder."""

from collections.abc import Collection

SURVEY_FILE = "survey.sqlite"
PREVIEWS, FRAMES = "previews", "frames"


def survey_pictures(files: Collection[str]) -> Collection[str]:
    """Beside these `files`, the subfolders that hold a survey's own pictures and no photos."""
    return (PREVIEWS, FRAMES) if SURVEY_FILE in files else ()
