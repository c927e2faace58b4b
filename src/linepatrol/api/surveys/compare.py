"""`compare`: what has changed between two surveys of one line."""

import logging
from collections import Counter
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from linepatrol.api.surveys.export import read_for_export
from linepatrol.core.errors import InputError
from linepatrol.model.loading import Place
from linepatrol.survey.exports.comparison import WRITERS, ChangeReport
from linepatrol.survey.exports.formats import export_file
from linepatrol.survey.exports.wording import standing
from linepatrol.survey.pipeline.years import link_years
from linepatrol.survey.record import compare as comparing
from linepatrol.survey.record.compare import KINDS, UNMATCHED, Change
from linepatrol.survey.store.conclusions import read_findings
from linepatrol.survey.store.contents import contents
from linepatrol.survey.store.opening import reading
from linepatrol.survey.store.union import add_earlier

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Comparison:
    """The `changes` by tower, the `file` that was written, and where an `earlier` one is kept."""

    changes: list[Change]
    file: Path | None = None
    earlier: Path | None = None

    @property
    def counts(self) -> dict[str, int]:
        """Of each kind: new, persisting, unmatched, gone and not seen again."""
        counts = Counter(change.kind for change in self.changes)
        return {kind: counts[kind] for kind in KINDS}

    def summary(self) -> dict[str, Any]:
        """The object that `compare --json` prints."""
        rows = [
            {
                "tower": change.tower,
                "change": change.kind,
                "label": change.finding.label,
                "status": change.finding.status,
                "old": change.old and change.old.id,
                "new": change.new and change.new.id,
                "why": change.why,
            }
            for change in self.changes
        ]
        return {kind.replace(" ", "_"): n for kind, n in self.counts.items()} | {"changes": rows}


def compare(
    old: Place, new: Place, output: Place | None = None, *, paper: str | None = None
) -> Comparison:
    """Say by tower which defects are new, persist, are unmatched, are gone or were not seen again.

    A defect is gone only once a person has fully checked the tower's new photos.

    Args:
        output: A .pdf, .html or .xlsx file with pictures from before and after, or a .csv file.
        paper: "a4" or "letter". Default: that of the later survey's profile.

    Example:
        print(linepatrol.compare("survey-2025", "survey-2026", "changes.pdf").counts["new"])
    """
    path = None if output is None else Path(output)
    if path and path.suffix.lower() not in WRITERS:
        raise InputError(f"{path}: the name must end in one of {', '.join(WRITERS)}.")
    report = compared(old, new, paper)
    if not path:
        return Comparison(report.changes)
    write = partial(WRITERS[path.suffix.lower()], report)
    return Comparison(report.changes, path, export_file(path, write))


def compared(old: Place, new: Place, paper: str | None = None) -> ChangeReport:
    later = read_for_export(new, None, paper, None)
    with reading(Path(old), scratch=True) as other, reading(Path(new), scratch=True) as db:
        earlier = contents(other, Path(old))
        add_earlier(db, other, Path(old), None)
        link_years(db, Path(new), Path(old))
        united = read_findings(db)
    for survey in (survey for survey in (earlier, later) if survey.is_draft):
        log.warning(f"{survey.name}: {standing(survey)}")
    if later.was_flown_before(earlier):
        log.warning(f"{new} was flown before {old}, so new and gone are the wrong way round.")
    changes = comparing.compare(earlier, later, united)
    if any(change.kind == UNMATCHED for change in changes):
        log.info(
            "Unmatched findings may be new damage. Carry the old survey over, and review asks of"
            " each whether it is the same defect."
        )
    return ChangeReport(earlier, later, changes)
