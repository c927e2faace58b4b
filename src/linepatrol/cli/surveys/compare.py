"""`linepatrol compare`"""

from pathlib import Path
from typing import Annotated, Any

import typer

from linepatrol.cli import console
from linepatrol.cli.console import JsonOption


def compare(
    old: Annotated[Path, typer.Argument(help="The earlier survey.")],
    new: Annotated[Path, typer.Argument(help="The later survey.")],
    as_json: JsonOption = False,
) -> None:
    """Say by tower which defects are new, persist, are unmatched, are gone or were not seen again.

    A defect is gone only once a person has fully checked the tower's new photos.

    Example: linepatrol compare survey-2025 survey-2026
    """
    from linepatrol.survey.exports.statements import standing
    from linepatrol.survey.results import compare as comparing
    from linepatrol.survey.results.contents import read_survey

    surveys = read_survey(old), read_survey(new)
    rows: list[dict[str, Any]] = [
        {"tower": one.tower, "change": one.kind, "label": finding.label, "status": finding.status}
        | {"old": one.old and one.old.id, "new": one.new and one.new.id, "why": one.why}
        for one in comparing.compare(*surveys)
        if (finding := one.new or one.old)
    ]
    counts = {kind: sum(row["change"] == kind for row in rows) for kind in comparing.KINDS}
    for survey in (survey for survey in surveys if survey.unreviewed):
        console.say(f"{survey.name}: {standing(survey)}")
    if as_json:
        totals = {kind.replace(" ", "_"): count for kind, count in counts.items()}
        console.result_json(totals | {"changes": rows})
        return
    if rows:
        header = ["tower", "change", "label", "status", "old finding", "new finding", ""]
        console.result_table(header, [[str(cell or "") for cell in row.values()] for row in rows])
    console.result(", ".join(f"{count} {kind}" for kind, count in counts.items()) + ".")
    if counts[comparing.UNMATCHED]:
        console.say(
            "Unmatched findings may be new damage. To pair two, give both the same circuit, phase,"
            " position and disc in review."
        )
