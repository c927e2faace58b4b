"""`report_details`: what the first page of a survey's reports says about the job."""

from pathlib import Path

from linepatrol.model.loading import Place
from linepatrol.survey.exports.own_report import changing, refresh_report
from linepatrol.survey.record.details import Details
from linepatrol.survey.store.details import read_details, store_details
from linepatrol.survey.store.opening import open_database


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
                return read_details(db)
        with changing(engine, folder) as db:
            store_details(db, changes)
        return refresh_report(engine, folder).details
