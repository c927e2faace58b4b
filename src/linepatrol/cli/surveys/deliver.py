"""`linepatrol deliver`"""

from pathlib import Path
from typing import Annotated

import typer

from linepatrol.cli import console, options
from linepatrol.cli.surveys.export import PaperOption, SeverityOption, end_if_missing, say_kept
from linepatrol.core.wording import counted


def deliver(
    survey: options.SurveyFolder,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="A new folder, or an earlier delivery's.")
    ],
    severity: SeverityOption = None,
    paper: PaperOption = None,
    profile: options.Profile = None,
) -> None:
    """Write all that the client gets into one folder: report, workbook, map files and photos.

    Exits with 3 if some photos are no longer there.

    Example: linepatrol deliver survey -o delivery
    """
    from linepatrol.api.surveys.deliver import deliver

    with console.progress_bar() as on_progress:
        delivery = deliver(
            survey, output, severity=severity, paper=paper, profile=profile, on_progress=on_progress
        )
    say_kept(delivery.earlier)
    contents = f"{counted(len(delivery.files), 'file')} and {counted(delivery.photos, 'photo')}"
    console.result(f"Wrote {contents} to {output}{', as a draft' if delivery.is_draft else ''}.")
    end_if_missing(delivery.not_copied)
