"""`linepatrol inspect`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from linepatrol.cli import console
from linepatrol.cli.console import JsonOption, ModelOption, counted, result

if TYPE_CHECKING:
    from linepatrol.survey.contents import Survey


def inspect(
    photos: Annotated[
        list[Path],
        typer.Argument(help="Photos, or folders to search for them."),
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="The survey folder.")],
    model: ModelOption = None,
    as_json: JsonOption = False,
    forget_missing: Annotated[
        bool,
        typer.Option("--forget-missing", help="Stop listing uninspected files that are gone."),
    ] = False,
) -> None:
    """Find defects in a flight's photos.

    Run it again to resume or to add photos. Exits with 3 if some photos could not be inspected.

    Example: linepatrol inspect flight-photos -o survey
    """
    survey = run(photos, output, model or [], forget_missing=forget_missing)
    if as_json:
        console.result_json(survey.summary())
    else:
        print_summary(survey)
    if survey.not_inspected:
        raise typer.Exit(console.SOME_NOT_INSPECTED)


def run(
    photos: list[Path],
    output: Path,
    model: list[str],
    notice: str = "",
    forget_missing: bool = False,
) -> "Survey":
    from linepatrol.survey import inspection

    with console.progress("Inspecting", resumable=True) as update:
        survey = inspection.inspect(
            photos,
            output,
            model,
            lambda n, of: update(n / max(of, 1), f"{n} of {of}"),
            notice,
            forget_missing,
        )
    console.say_some([f"Not inspected: {one.photo}: {one.reason}" for one in survey.not_inspected])
    if survey.superseded:
        console.say(
            f"Not shown: {counted(survey.superseded, 'finding')} that only an earlier model made."
            " Inspect with that model again to see them."
        )
    return survey


def print_summary(survey: "Survey") -> None:
    result(f"Inspected {survey.inspected} of {counted(survey.photos, 'photo')}.")
    for count, what in (
        (len(survey.no_string), "with no string seen, where defects may be missed"),
        (len(survey.not_inspected), "not inspected"),
        (len(survey.skipped), "more skipped"),
        (survey.copies, "more left out as exact copies"),
    ):
        if count:
            result(f"  {count} {what}")
    if survey.findings:
        photos = counted(len({finding.digest for finding in survey.findings}), "photo")
        kinds = ", ".join(f"{count} {label}" for label, count in survey.labels)
        result(f"{counted(len(survey.findings), 'finding')} in {photos}: {kinds}.")
    elif survey.with_strings:
        result(f"No defect seen in the {counted(len(survey.with_strings), 'photo')} judged.")
    else:
        result("No findings, but no photo could be judged.")
    result(f"Report: {survey.report}")
