"""`linepatrol details`"""

from typing import Annotated

import typer

from linepatrol.cli import console, options


def details(
    survey: options.SurveyFolder,
    client: Annotated[str | None, typer.Option(help="Whom the report is for.")] = None,
    line: Annotated[str | None, typer.Option(help="The line's name.")] = None,
    flown: Annotated[str | None, typer.Option(help="The flight's dates, in words.")] = None,
    contractor: Annotated[str | None, typer.Option(help="Who inspected it.")] = None,
    pilot: Annotated[str | None, typer.Option(help="Who flew.")] = None,
    aircraft: Annotated[str | None, typer.Option(help="What was flown.")] = None,
    reference: Annotated[str | None, typer.Option(help="The job's or order's number.")] = None,
) -> None:
    """Show or change what the report's first page says about the job.

    An empty text goes back to what the profile or the photos say.

    Example: linepatrol details survey --reference "PO 4471"
    """
    from linepatrol.api.surveys.details import report_details

    printed = report_details(
        survey,
        client=client,
        line=line,
        flown=flown,
        contractor=contractor,
        pilot=pilot,
        aircraft=aircraft,
        reference=reference,
    )
    for name, text in vars(printed).items():
        console.result(f"{name}: {text}".rstrip())
