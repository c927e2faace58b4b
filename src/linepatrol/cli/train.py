"""`linepatrol train`"""

import math
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from linepatrol.cli.console import progress, result, say, say_some
from linepatrol.errors import InputError, LinepatrolError

if TYPE_CHECKING:
    from linepatrol.recipes.classes import Classes
    from linepatrol.training.checkpoint import Record

DEFAULT_MINUTES = 60


def train(
    data: Annotated[list[Path], typer.Argument(help="Data sets: folders or CSV split lists.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The model folder to write.")],
    recipe: Annotated[
        str | None,
        typer.Option(help="A recipe's name or TOML file. Default: patrol, or that of --from."),
    ] = None,
    minutes: Annotated[
        float | None,
        typer.Option(help=f"Time budget. Default without --epochs: {DEFAULT_MINUTES}."),
    ] = None,
    epochs: Annotated[
        float | None, typer.Option(help="Budget in epochs, each one view a training photo.")
    ] = None,
    start: Annotated[
        str | None,
        typer.Option("--from", metavar="MODEL", help="Fine-tune this model folder, or 'default'."),
    ] = None,
    classes: Annotated[
        Path | None, typer.Option(help="A TOML file of each class's role, parent and aliases.")
    ] = None,
    share: Annotated[
        list[float] | None,
        typer.Option(
            metavar="N", help="Each set's share of the views, once a set. Default: by photos."
        ),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, help="Seeds weights and views.")] = 0,
) -> None:
    """Train a detector on labelled photos.

    Run the same command again to resume.

    Example: linepatrol train my-labels -o my-model --from default --minutes 30
    """
    if any(budget is not None and not 0 < budget < math.inf for budget in (minutes, epochs)):
        raise InputError("--minutes and --epochs must be above 0.")
    if not all(map(find_spec, ("torch", "timm", "onnxscript", "safetensors"))):
        raise LinepatrolError("Training needs the train extra: pip install '.[train]'")

    from linepatrol.cli.model import print_measured
    from linepatrol.datasets.load import load_dataset
    from linepatrol.recipes.schema import Recipe, load_recipe
    from linepatrol.recipes.settings import validated
    from linepatrol.runtime.card import read_card
    from linepatrol.runtime.model import model_folder

    parent = read_card(model_folder(start)) if start else None
    if parent and not recipe:
        settings = validated(Recipe, parent.recipe, start)
    else:
        settings = load_recipe(recipe or "patrol")
    datasets = [load_dataset(path) for path in data]
    say_some([warning for dataset in datasets for warning in dataset.warnings])
    labels = sorted({label for dataset in datasets for label in dataset.labels})
    known = parent.roles if parent else None
    roles = _classes(classes, labels, known)
    if known and (lost := [n for n in known.names if n not in map(known.resolve, roles.names)]):
        say(f"Unlike {start}, the new model will not look for: {', '.join(lost)}.")

    from linepatrol.training import train as training

    job = training.Job(
        datasets,
        roles,
        settings,
        minutes=minutes or (math.inf if epochs else DEFAULT_MINUTES),
        epochs=epochs or math.inf,
        seed=seed,
        shares=share or (),
        start=model_folder(start) if start else None,
    )
    with progress("Training", resumable=True) as update:
        card = training.train(job, output, say, lambda done, record: update(done, _remark(record)))
    print_measured(card)
    result(f"Model: {output}\nCurves: {output / 'training.html'}")


def _classes(path: Path | None, labels: list[str], known: "Classes | None") -> "Classes":
    from linepatrol.recipes.classes import assume_classes, read_classes

    if path:
        classes = read_classes(path)
        if unknown := [label for label in labels if not classes.resolve(label)]:
            say(f"Not in {path}, so not learnt: {', '.join(unknown)}.")
        return classes
    classes = assume_classes(labels, known)
    say("No classes file, so these roles are assumed (set them with --classes):")
    for name, spec in classes.root.items():
        say(f"  {name}: {spec.role}" + (f", part of {spec.part_of}" if spec.part_of else ""))
    return classes


def _remark(record: "Record") -> str:
    remark = f"step {record.step}"
    if recent := record.losses[-20:]:
        remark += f", loss {sum(map(sum, recent)) / len(recent):.2f}"
    if record.checks:
        remark += f", val mAP50 {record.checks[-1].map50:.3f}"
    return remark
