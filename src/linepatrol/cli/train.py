"""`linepatrol train`"""

import math
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from linepatrol.cli.console import ClassesOption, progress, result, say, say_some
from linepatrol.cli.roles import choose_roles
from linepatrol.core.errors import InputError, LinepatrolError

if TYPE_CHECKING:
    from linepatrol.model.card import Card
    from linepatrol.recipes.schema import AcrRecipe, Recipe
    from linepatrol.training.checkpoint import Record

DEFAULT_MINUTES = 60


def train(
    data: Annotated[list[Path], typer.Argument(help="Data sets: folders or CSV split lists.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The model folder to write.")],
    recipe: Annotated[
        str | None,
        typer.Option(help="A name or TOML file. Default: patrol, or the --from folder's."),
    ] = None,
    minutes: Annotated[
        float | None,
        typer.Option(help=f"Time budget. Default without --epochs: {DEFAULT_MINUTES}."),
    ] = None,
    epochs: Annotated[
        float | None, typer.Option(help="Budget in passes over the training photos.")
    ] = None,
    start: Annotated[
        str | None,
        typer.Option(
            "--from", metavar="MODEL", help="Fine-tune or refine this folder, or 'default'."
        ),
    ] = None,
    teacher: Annotated[
        str | None,
        typer.Option(metavar="MODEL", help="Also learn to imitate this larger model's outputs."),
    ] = None,
    classes: ClassesOption = None,
    share: Annotated[
        list[float] | None,
        typer.Option(
            metavar="N", help="Each set's share of the views, once a set. Default: by photos."
        ),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, help="Seeds weights and views.")] = 0,
    preview: Annotated[
        bool, typer.Option("--preview", help="Draw what the model will see, and don't train.")
    ] = False,
) -> None:
    """Train a detector on labelled photos.

    Run the same command again to resume.

    Example: linepatrol train my-labels -o my-model --from default --minutes 30
    """
    if any(budget is not None and not 0 < budget < math.inf for budget in (minutes, epochs)):
        raise InputError("--minutes and --epochs must be above 0.")
    require_train_extra()

    from linepatrol.cli.models.show import print_measured
    from linepatrol.datasets.leaks.grouping import with_shared_groups
    from linepatrol.datasets.load import load_dataset
    from linepatrol.datasets.sample import Dataset
    from linepatrol.model.card import read_card
    from linepatrol.model.loading import load_model, model_folder
    from linepatrol.recipes.schema import AcrRecipe

    parent = read_card(model_folder(start)) if start else None
    settings = _recipe(recipe, parent)
    refines = isinstance(settings, AcrRecipe)
    if refines and not parent:
        raise InputError("ACR refines a finished model. Name one with --from, such as default.")
    if refines and (classes or share or teacher):
        raise InputError(
            "ACR keeps the model's classes and takes no shares or teacher; leave those out."
        )
    datasets = [load_dataset(path) for path in data]
    has_towers = any(sample.group for dataset in datasets for sample in dataset.samples)
    if not preview:
        with progress("Looking for leaks") as update:
            datasets = with_shared_groups(datasets, update)
    splits = {
        name: [s for d in datasets for s in d.splits.get(name, [])]
        for name in ("", "train", "val", "test")
    }
    if leaked := len(Dataset("", splits=splits).leaked):
        say(f"{leaked} validation and test photos show what training does. data split mends that.")
    say_some([warning for dataset in datasets for warning in dataset.warnings])
    labels = sorted({label for dataset in datasets for label in dataset.labels})
    source = parent or (read_card(model_folder(teacher)) if teacher else None)
    known = source.roles if source else None
    if known:  # a class that was looked for and not seen must not be dropped from the model
        boxed = set(map(known.resolve, labels))
        declared = {known.resolve(name) for dataset in datasets for name in dataset.declared}
        if unseen := [name for name in known.names if name in declared - boxed]:
            say(f"No photo has a box of {', '.join(unseen)}. The new model may find fewer of them.")
            labels = sorted([*labels, *unseen])
    roles = known if known and refines else choose_roles(classes, labels, "learnt", known)
    if not recipe and not roles.parents and _follows_strings(settings.model_dump()):
        settings = _recipe("patrol", parent)  # these labels give it no string to follow
    if (
        parent
        and not refines
        and _follows_strings(parent.recipe) > _follows_strings(settings.model_dump())
    ):
        say(f"Unlike {start}, the new model will not follow strings or count their discs.")
    if known and (lost := [n for n in known.names if n not in map(known.resolve, roles.names)]):
        say(f"Unlike {start or teacher}, the new model will not look for: {', '.join(lost)}.")

    from linepatrol.training import train as training
    from linepatrol.training.distributed import joined_team
    from linepatrol.training.job import Job
    from linepatrol.training.views.preview import write_preview

    job = Job(
        datasets,
        roles,
        settings,
        minutes=minutes or (math.inf if epochs else DEFAULT_MINUTES),
        epochs=epochs or math.inf,
        seed=seed,
        shares=share or (),
        start=model_folder(start) if start else None,
        teacher=model_folder(teacher) if teacher else None,
    )
    if preview:
        result(f"Preview: {write_preview(job, output, say)}")
        return
    with joined_team() as team:
        if not team.leads:
            training.assist(job, output, team)
            return
        with progress("Training", resumable=True) as update:
            card = training.train(
                job, output, say, lambda done, record: update(done, remark(record)), team
            )
    print_measured(card)
    result(f"Model: {output}\nCurves: {output / 'training.html'}")
    if start and has_towers:
        from linepatrol.studies.compare_models import verdict

        held_out = [s for dataset in datasets for s in dataset.splits.get("test", []) if s.group]
        result(verdict(load_model(start), load_model(output), held_out))


def require_train_extra() -> None:
    if not all(map(find_spec, ("torch", "timm", "onnxscript", "safetensors"))):
        raise LinepatrolError("This needs the train extra: pip install '.[train]'")


def _recipe(asked: str | None, parent: "Card | None") -> "Recipe | AcrRecipe":
    from linepatrol.core.settings import validated
    from linepatrol.recipes.load import load_any_recipe
    from linepatrol.recipes.schema import AcrRecipe, Recipe

    loaded = load_any_recipe(asked or "patrol")
    if not parent or isinstance(loaded, AcrRecipe):
        return loaded
    if "net" not in parent.recipe:
        raise InputError(f"{parent.name} has no weights to train on from. --recipe acr refines it.")
    stored = {key: value for key, value in parent.recipe.items() if key != "acr"}
    if parent.refining:
        say(f"The new model will not have the refiner of {parent.name}.")
    return loaded if asked else validated(Recipe, stored, parent.name)


def _follows_strings(recipe: dict[str, Any]) -> bool:
    return bool(recipe.get("net", {}).get("axes"))


def remark(record: "Record") -> str:
    text = f"step {record.step}"
    if recent := record.losses[-20:]:
        text += f", loss {sum(map(sum, recent)) / len(recent):.2f}"
    if record.checks and "map50" in (figures := record.checks[-1].figures):
        text += f", val mAP50 {figures['map50']:.3f}"
    return text
