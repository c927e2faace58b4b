"""Opening a survey, and making an empty one."""

from contextlib import ExitStack
from pathlib import Path

from linepatrol.api.review.deciding import OpenSurvey
from linepatrol.api.review.places import require_parent
from linepatrol.api.surveys.carry_over import CarriedOver, carry_over
from linepatrol.api.surveys.signing import user_name
from linepatrol.core.errors import InputError
from linepatrol.model.loading import Place
from linepatrol.survey.store.opening import claim_survey, is_survey, open_database
from linepatrol.survey.store.profiles import read_profile


def open_survey(
    survey: Place, *, who: str | None = None, profile: Place | None = None
) -> OpenSurvey:
    """Open a survey's folder, to read it and to decide on its findings.

    Each decision is saved at once. Closing it, as `with` does, brings `report.html` up to date.

    Args:
        who: Whose decisions these are. Default: your user name.
        profile: A client's TOML file, which the survey then keeps.

    Example:
        with linepatrol.open_survey("survey", who="reviewer") as survey:
            for finding in survey.findings(status="unreviewed", least=0.9):
                survey.confirm(finding, severity="high")
    """
    chosen = read_profile(Path(profile)) if profile else None
    with ExitStack() as stack:
        engine = stack.enter_context(open_database(Path(survey)))
        opened = OpenSurvey(Path(survey).resolve(), engine, stack.pop_all(), who or user_name())
    if chosen:
        opened.use_profile(chosen)
    return opened


def create_survey(survey: Place, *, earlier: Place | None = None) -> CarriedOver | None:
    """Make an empty survey in a folder that exists, so that a mistyped path makes nothing.

    Args:
        earlier: Last year's survey, to start from as `carry_over` does. Its result is returned.

    Example:
        linepatrol.api.review.create_survey("surveys/north-line")
    """
    folder = Path(survey)
    require_parent(folder)
    if is_survey(folder):
        raise InputError(f"{folder} is a survey already. Open it, or choose another name.")
    if earlier:
        return carry_over(earlier, folder)
    claim_survey(folder)
    with open_database(folder, create=True):
        return None


def check_profile(profile: Place) -> None:
    """Raises what `open_survey` would about this file."""
    read_profile(Path(profile))
