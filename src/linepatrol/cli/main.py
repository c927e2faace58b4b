"""The `linepatrol` program: its commands, and errors as messages and exit codes."""

import io
import logging
import sys
import warnings
from typing import Annotated

import typer

import linepatrol
from linepatrol.cli import data, detect, evaluate, explain, stress, study, train
from linepatrol.cli.console import SayHandler, result, say
from linepatrol.cli.models import calibrate, importing, quantize, show
from linepatrol.cli.surveys import (
    carry_over,
    compare,
    deliver,
    demo,
    details,
    export,
    inspect,
    merge,
    relink,
    remove,
    repair,
    review,
    search,
)
from linepatrol.core.errors import LinepatrolError

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for command in (
    demo.demo,
    inspect.inspect,
    detect.detect,
    review.review,
    search.search,
    details.details,
    deliver.deliver,
    export.export,
    repair.repair,
    carry_over.carry_over,
    merge.merge,
    compare.compare,
    remove.remove,
    relink.relink,
    train.train,
    evaluate.evaluate,
    stress.stress,
    explain.explain,
    study.study,
):
    app.command()(command)
sets = typer.Typer(no_args_is_help=True, rich_markup_mode=None)
sets.command()(data.check)
sets.command()(data.split)
sets.command()(data.convert)
sets.command()(data.render)
sets.command()(data.pick)
app.add_typer(
    sets,
    name="data",
    help="Labelled data sets.\n\nExample: linepatrol data check my-labels",
)
models = typer.Typer(no_args_is_help=True, rich_markup_mode=None)
models.command("list")(show.list_recipes)
models.command("show")(show.show)
models.command("import")(importing.import_onnx)
models.command("calibrate")(calibrate.calibrate)
models.command("quantize")(quantize.quantize)
app.add_typer(
    models,
    name="model",
    help="Recipes, model cards, importing, thresholds and INT8.\n\nExample: linepatrol model show",
)


def _print_version(asked: bool) -> None:
    if asked:
        result(f"linepatrol {linepatrol.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Find damaged insulators in drone photos of power lines, offline.

    Example: linepatrol inspect flight-photos -o survey
    """


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # Pillow's warnings name no file. A photo that can't be used is reported by name instead.
    warnings.filterwarnings("ignore", module="PIL")
    log = logging.getLogger("linepatrol")
    log.setLevel(logging.INFO)
    log.addHandler(SayHandler())
    log.propagate = False  # some libraries give the root logger a handler
    try:
        app()
    except LinepatrolError as error:
        say(f"Error: {error}")
        sys.exit(error.exit_code)
    except OSError as error:
        say(f"Error: {error.filename}: {error.strerror}" if error.filename else f"Error: {error}")
        sys.exit(1)
