"""`report_details`: what the first page of a survey's reports says about the job."""

from pathlib import Path

from linepatrol.model.loading import Place
from linepatrol.survey.exports.html_file import write_report
from linepatrol.survey.results.contents import read_survey
from linepatrol.survey.results.details import Details, read_details, store_details
from linepatrol.survey.store.database import open_database, writing
from linepatrol.survey.store.profile import stored_profile


def report_details(
    survey: Place,
    *,
    client: str | None = None,
    line: str | None = None,
    flown: str | None = None,
    contractor: str | None = None,
    pilot: str | None = None,
    aircraft: str | None = None,
    reference: str | None = None,
) -> Details:
    """Change those details that are given, and give all as reports will print them.

    An empty text goes back to what the profile or the photos say.

    Example:
        print(linepatrol.report_details("survey", reference="PO 4471").aircraft)
    """
    given = {"client": client, "line": line, "flown": flown, "contractor": contractor}
    given |= {"pilot": pilot, "aircraft": aircraft, "reference": reference}
    changes = {name: text for name, text in given.items() if text is not None}
    with open_database(folder := Path(survey), to_read=not changes) as engine:
        if not changes:
            with engine.begin() as db:
                return read_details(db, stored_profile(db))
        with writing(engine) as db:
            store_details(db, changes)
    write_report(contents := read_survey(folder))
    return contents.details
