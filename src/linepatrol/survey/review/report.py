"""Keeping `report.html` true: it is either up to date, or says that it is not.

A decision withdraws it before it is committed, so even a killed program leaves no stale report.
"""

import threading
from contextlib import ExitStack
from pathlib import Path

import sqlalchemy as sa

from linepatrol.core.folders import replacing
from linepatrol.survey.exports.html_file import write_report
from linepatrol.survey.results.contents import Survey, read_survey
from linepatrol.survey.store.database import writing

REPORT = "report.html"
WITHDRAWN = b"""<!doctype html>
<html lang="en"><meta charset="utf-8"><meta http-equiv="refresh" content="5">
<title>This report is being brought up to date</title>
<body style="font: 18px/1.5 system-ui, sans-serif; max-width: 34em; margin: 15vh auto">
<h1>This report is being brought up to date</h1>
<p>The survey has changed since it was written. Every decision is saved.</p>
<p>The new report appears here soon after the last decision. If linepatrol is no longer running,
open the survey with <code>linepatrol review</code>, which writes it.</p>
"""


def is_current(folder: Path) -> bool:
    path = folder / REPORT
    return path.is_file() and path.stat().st_size != len(WITHDRAWN)


def withdraw_report(folder: Path) -> None:
    """Call it inside the writing transaction that makes the report untrue."""
    if is_current(folder):
        with replacing(folder / REPORT, shared=True) as draft:
            draft.write_bytes(WITHDRAWN)


def refresh_report(engine: sa.Engine, folder: Path) -> Survey:
    """Write the report, and give what it is of. A change made meanwhile leaves it withdrawn."""
    draft = folder / f"report.{threading.get_native_id()}.partial"
    with engine.connect() as watcher, ExitStack() as stack:
        stack.callback(draft.unlink, missing_ok=True)
        before = _changes(watcher)
        write_report(survey := read_survey(folder), draft)
        with writing(engine):  # no one can decide between the check and the rename
            if _changes(watcher) != before:
                draft.write_bytes(WITHDRAWN)
            draft.replace(folder / REPORT)
    return survey


def _changes(watcher: sa.Connection) -> int:
    """A number that differs once any other connection has committed."""
    with watcher.begin():
        return int(watcher.exec_driver_sql("PRAGMA data_version").scalar_one())
