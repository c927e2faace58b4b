"""`linepatrol review`"""

import threading
import webbrowser
from contextlib import closing, suppress
from pathlib import Path
from typing import Annotated

import typer

from linepatrol.cli import options
from linepatrol.cli.console import ModelOption, say


def review(
    survey: Annotated[
        Path | None, typer.Argument(help="A survey folder. Without one, start from the page.")
    ] = None,
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="Default: any that is free.")
    ] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser.")] = True,
    name: Annotated[
        str | None, typer.Option(help="Whose decisions these are. Default: your user name.")
    ] = None,
    profile: options.Profile = None,
    model: ModelOption = None,
    tiles: Annotated[
        str, typer.Option(metavar="URL", help="A map's tile server, with {z}, {x} and {y} in it.")
    ] = "",
) -> None:
    """Check a survey's findings in the browser. Each decision is saved at once.

    Example: linepatrol review survey
    """
    from linepatrol.api.review.opening import check_profile
    from linepatrol.api.surveys.signing import user_name
    from linepatrol.web.server import serve
    from linepatrol.web.workspace import Workspace

    def ready(address: str) -> None:
        print(address, flush=True)
        say("Open that address in a browser. Ctrl-C stops the review; nothing is lost.")
        if browser:
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()

    if profile:
        check_profile(profile)
    with closing(Workspace(name or user_name(), model or [], profile, tiles)) as work:
        if survey:
            work.first = work.open(survey)
        serve(work, port, ready)
        if not all(desk.survey.is_report_current for desk in work.desks.values()):
            with suppress(OSError):  # the terminal may have gone
                say("Bringing report.html up to date.")
