"""`linepatrol inspect`"""

from pathlib import Path
from typing import Annotated

import typer

import linepatrol
from linepatrol.cli import console, options
from linepatrol.cli.console import JsonOption, ModelOption, result
from linepatrol.core.wording import LISTED, counted


def inspect(
    photos: Annotated[
        list[Path],
        typer.Argument(help="Photos and videos, or folders to search for them."),
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="The survey folder.")],
    model: ModelOption = None,
    recall: Annotated[
        float | None,
        typer.Option(
            metavar="SHARE", help="Lower thresholds to find this share, such as 0.8; 0 stops that."
        ),
    ] = None,
    confidence: Annotated[
        float | None,
        typer.Option(metavar="SHARE", help="How surely to reach --recall. Default: 0.9."),
    ] = None,
    towers: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="The tower list: CSV, XLSX, GeoJSON, KML, KMZ, GPX, GPKG or zipped SHP.",
        ),
    ] = None,
    tower_columns: Annotated[
        list[str] | None,
        typer.Option(metavar="PAIRS", help="Such as tower=Mast,line=Route,latitude=N,longitude=E."),
    ] = None,
    crs: Annotated[
        str | None,
        typer.Option(
            "--crs", metavar="CRS", help="The list's coordinate system, such as EPSG:32633."
        ),
    ] = None,
    encoding: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="The list's encoding, such as cp1252. Default: detected."
        ),
    ] = None,
    tower_reach: Annotated[
        float | None,
        typer.Option(metavar="METRES", help="How far a photo can be from its tower. Default: 100."),
    ] = None,
    towers_from_folders: Annotated[
        bool, typer.Option("--towers-from-folders", help="Each folder of photos is one tower.")
    ] = False,
    replace_towers: Annotated[
        bool, typer.Option("--replace-towers", help="The list replaces the survey's earlier ones.")
    ] = False,
    strings: Annotated[
        int | None, typer.Option(metavar="N", help="The strings of each tower that has no count.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Spread the work over this Dask cluster.")
    ] = None,
    profile: options.Profile = None,
    as_json: JsonOption = False,
    forget_missing: Annotated[
        bool,
        typer.Option("--forget-missing", help="Stop listing uninspected files that are gone."),
    ] = False,
) -> None:
    """Find defects in a flight's photos.

    Run it again to resume or to add photos: the survey keeps its model and recall.
    Exits with 3 if some photos could not be inspected.

    Example: linepatrol inspect flight-photos -o survey --towers towers.csv
    """
    with console.progress_bar(resumable=True) as on_progress:
        survey = linepatrol.inspect(
            photos,
            output,
            model,
            forget_missing=forget_missing,
            towers=towers,
            tower_columns=",".join(tower_columns or ()),
            crs=crs,
            encoding=encoding,
            tower_reach=tower_reach,
            towers_from_folders=towers_from_folders,
            replace_towers=replace_towers,
            strings=strings,
            profile=profile,
            scheduler=scheduler,
            recall=recall,
            confidence=confidence,
            on_progress=on_progress,
        )
    say_left_out(survey)
    if as_json:
        console.result_json(survey.summary())
    else:
        print_summary(survey)
    if survey.not_inspected:
        raise typer.Exit(console.SOME_NOT_INSPECTED)


def say_left_out(survey: "linepatrol.Survey") -> None:
    console.say_some(
        [f"Not inspected: {file.photo}: {file.reason}" for file in survey.not_inspected]
    )
    if survey.superseded:
        console.say(
            f"Not shown: {counted(survey.superseded, 'finding')} that only an earlier model made."
            " Inspect with that --model and --recall again to see them."
        )


def print_summary(survey: "linepatrol.Survey") -> None:
    result(f"Inspected {survey.inspected} of {counted(survey.photos, 'photo')}.")
    for count, what in (
        (len(survey.no_string), "with no string seen, where defects may be missed"),
        (len(survey.too_poor), "too poor to judge"),
        (len(survey.not_inspected), "not inspected"),
        (len(survey.thermal), "more thermal, kept with their captures and not inspected"),
        (len(survey.skipped) - len(survey.thermal), "more skipped"),
        (len(survey.removed), "more taken out of the survey; remove --undo puts them back"),
        (survey.copies, "more left out as exact copies"),
    ):
        if count:
            result(f"  {count} {what}")
    if survey.findings:
        photos = counted(
            len({s.digest for finding in survey.findings for s in finding.sightings}), "photo"
        )
        kinds = ", ".join(f"{count} {label}" for label, count in survey.labels)
        result(f"{counted(len(survey.findings), 'finding')} in {photos}: {kinds}.")
    elif survey.judged:
        result(f"No defect seen in the {counted(survey.judged, 'photo')} judged.")
    else:
        result("No findings, but no photo could be judged.")
    if states := survey.states:
        counts = (
            f"{n} {state.replace('needs', 'need') if n > 1 else state}"
            for state, n in states.items()
        )
        result(f"Towers: {', '.join(counts)}.")
    if refly := [tower.title for tower in survey.refly]:
        more = f" and {len(refly) - LISTED} more" * (len(refly) > LISTED)
        result(f"To fly again: {', '.join(refly[:LISTED])}{more}.")
    if unsure := [t for t in survey.unverified if not (t.waiting and t.expected)]:
        is_uncounted = any(tower.expected is None for tower in unsure)
        result(
            f"  {counted(len(unsure), 'tower')} not verified, so not cleared:"
            f" {'give --strings N' if is_uncounted else 'see the report'}, or sign off in review"
        )
    if survey.waiting:
        kinds = " or ".join(sorted({kind for t in survey.waiting for kind in t.covered.waiting}))
        result(
            f"  {counted(len(survey.waiting), 'tower')} not cleared, since the model is unmeasured"
            f" on {kinds} insulators: look along those in review"
        )
    structures = {min([t.title, *t.shared_with]): t.doubtful for t in survey.towers}
    for count, what in (
        (sum(structures.values()), "may be of another tower"),
        (sum(outcome.tower_id is None for outcome in survey.outcomes), "with no tower"),
    ):
        if count:
            result(f"  {counted(count, 'photo')} {what}; review can reassign them")
    result(f"Report: {survey.report}")
