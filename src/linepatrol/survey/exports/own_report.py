"""Keeping `report.html` true: it is either up to date, or says that it is not.

A decision withdraws it before it is committed, so even a killed program leaves no stale report.
"""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from linepatrol.core.folders import replacing
from linepatrol.survey.exports.html_file import write_report
from linepatrol.survey.record.survey import Survey
from linepatrol.survey.store.contents import read_survey
from linepatrol.survey.store.database import Db, Engine, commits_by_others, writes_so_far, writing
from linepatrol.survey.store.layout import REPORT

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


@contextmanager
def changing(engine: Engine, folder: Path) -> Iterator[Db]:
    """A transaction that withdraws the report if it writes anything."""
    with writing(engine) as db:
        before = writes_so_far(db)
        yield db
        if writes_so_far(db) != before and is_current(folder):
            with replacing(folder / REPORT, shared=True) as draft:
                draft.write_bytes(WITHDRAWN)


def refresh_report(engine: Engine, folder: Path) -> Survey:
    """Write the report, and give what it is of. A change made meanwhile leaves it to its maker."""
    draft = folder / f"report.{threading.get_native_id()}.partial"
    with engine.connect() as watcher, ExitStack() as stack:
        stack.callback(draft.unlink, missing_ok=True)
        before = commits_by_others(watcher)
        write_report(survey := read_survey(folder), draft)
        with writing(engine):  # no one can decide between the check and the rename
            if commits_by_others(watcher) == before:
                draft.replace(folder / REPORT)
            elif not is_current(folder):
                draft.write_bytes(WITHDRAWN)
                draft.replace(folder / REPORT)
    return survey
