"""`linepatrol review`"""

import getpass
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
    from linepatrol.survey.store.profile import read_profile
    from linepatrol.web.server import serve
    from linepatrol.web.workspace import Workspace

    def ready(address: str) -> None:
        print(address, flush=True)
        say("Open that address in a browser. Ctrl-C stops the review; nothing is lost.")
        if browser:
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()

    with suppress(KeyError, OSError):
        name = name or getpass.getuser()
    chosen = read_profile(profile) if profile else None
    with closing(Workspace(name or "reviewer", model or [], chosen, tiles)) as work:
        if survey:
            work.open(survey)
        serve(work, port, ready)
    if work.has_changed and (work.folder / "report.html").exists():
        from linepatrol.survey.exports.html_file import write_report
        from linepatrol.survey.results.contents import read_survey

        say("Bringing report.html up to date.")
        write_report(read_survey(work.folder))
