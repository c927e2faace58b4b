"""`train`: from labelled photos to a model folder."""

import logging
import math
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from linepatrol.api.arguments import (
    as_model,
    check_seed,
    choose_roles,
    require_train_extra,
    warn_of,
)
from linepatrol.api.datasets import Data, load_dataset
from linepatrol.core.classes import Classes, joined_classes
from linepatrol.core.errors import InputError
from linepatrol.core.progress import OnProgress, quiet
from linepatrol.core.settings import validated
from linepatrol.core.wording import counted
from linepatrol.datasets.leaks.grouping import with_shared_groups
from linepatrol.datasets.sample import Dataset, Sample
from linepatrol.model.card import Card, read_card
from linepatrol.model.loading import Model, Place
from linepatrol.recipes.load import load_any_recipe, load_recipe
from linepatrol.recipes.schema import AcrRecipe, Recipe
from linepatrol.studies.compare_models import ModelComparison, compare_models
from linepatrol.survey.exports.labels import reviewed_photos
from linepatrol.survey.store.contents import read_survey
from linepatrol.survey.store.opening import is_survey
from linepatrol.training.preparing.lesson import plan_lesson, starting_network
from linepatrol.training.preparing.scarce import scarce

if TYPE_CHECKING:
    from linepatrol.training.job import Job

log = logging.getLogger(__name__)
DEFAULT_MINUTES = 60


@dataclass(frozen=True)
class Training:
    """A finished run. `page` shows its curves, or after a preview, its views.

    `comparison` is with the starting model, if it learnt from a survey or the test photos are in
    groups such as towers. Print it, or read its `verdict` and the model to `use`.
    Under `torchrun`, only the process that `is_main` has written the model.
    """

    folder: Path
    page: Path
    comparison: ModelComparison | None = None
    is_main: bool = True

    @property
    def card(self) -> Card:
        return read_card(self.folder)

    @property
    def model(self) -> Model:
        return Model(self.folder)


def train(
    data: Data | Sequence[Data],
    output: Place,
    *,
    start_from: Model | Place | None = None,
    recipe: Place | None = None,
    minutes: float | None = None,
    epochs: float | None = None,
    keep: bool = True,
    teacher: Model | Place | None = None,
    classes: Place | None = None,
    share: Sequence[float] = (),
    seed: int = 0,
    preview: bool = False,
    on_progress: OnProgress = quiet,
) -> Training:
    """Train a detector on labelled sets, or on the review of surveys. Call it again to resume.

    Args:
        start_from: A model to add classes to, fine-tune or refine, such as "default".
        recipe: A built-in recipe's name, or a TOML file. By default "patrol", or that model's.
        minutes: The time budget; 60 if there are no `epochs` either.
        keep: Whether the classes that are not being taught stay exactly as that model has them.
        teacher: Also learn to imitate this larger model's outputs.
        classes: A TOML file of each class's role, parent and aliases.
        share: Each set's share of the views. By default, by its photos.
        preview: Draw what the model will see, and don't train.
        on_progress: In the stage "training", its `metrics` hold "step", "loss" and "val/map50".

    Example:
        model = linepatrol.train("my-labels", "my-model", start_from="default", minutes=5).model
    """
    if any(budget is not None and not 0 < budget < math.inf for budget in (minutes, epochs)):
        raise InputError("`minutes=` and `epochs=` must be above 0.")
    check_seed(seed)
    require_train_extra()
    parent, tutor = (_stored(model) if model else None for model in (start_from, teacher))
    asked = load_any_recipe(os.fspath(recipe)) if recipe else None
    if isinstance(asked, AcrRecipe) and not parent:
        raise InputError("ACR refines a finished model. Name one, such as `start_from=default`.")
    if isinstance(asked, AcrRecipe) and (classes or share or teacher):
        raise InputError(
            "ACR keeps the model's classes and takes no shares or teacher; leave those out."
        )
    given = [data] if isinstance(data, Dataset | str | os.PathLike) else data
    is_review = any(map(_is_survey, given))
    if is_review and not parent:
        raise InputError("A review improves a model. Name one, such as `start_from=default`.")
    datasets = [_load(place, on_progress) for place in given]
    has_towers = is_review or any(sample.group for sample in _in(datasets, "test"))
    if not preview:
        datasets = with_shared_groups(datasets, on_progress)
    _warn_of_faults(datasets, is_review)
    job = replace(
        _lesson(datasets, asked, parent, tutor, classes, keep, is_review),
        minutes=minutes or (math.inf if epochs else DEFAULT_MINUTES),
        epochs=epochs or math.inf,
        seed=seed,
        shares=share,
    )
    folder = Path(output)
    if preview:
        from linepatrol.training.views.preview import write_preview

        return Training(folder, write_preview(job, folder))

    from linepatrol.training import train as training
    from linepatrol.training.distributed import joined_team

    done = Training(folder, folder / "training.html")
    with joined_team() as team:
        if not team.leads:
            training.assist(job, folder, team)
            return replace(done, is_main=False)
        training.train(job, folder, on_progress, team)
    if not parent or not has_towers:
        return done
    # The search for leaks may have joined a test tower to one that trained or set thresholds.
    used = {"", *(sample.group for sample in _in(datasets, "train", "val", ""))}
    held_out = [sample for sample in _in(datasets, "test") if sample.group not in used]
    return replace(done, comparison=compare_models(parent, done.model, held_out, on_progress))


def _is_survey(data: Data) -> bool:
    return not isinstance(data, Dataset) and is_survey(Path(data))


def _load(data: Data, on_progress: OnProgress) -> Dataset:
    if isinstance(data, Dataset) or not _is_survey(data):
        return load_dataset(data, on_progress=on_progress)
    survey = read_survey(Path(data))
    dataset = reviewed_photos(survey, on_progress)
    confirmed = len(survey.findings) - survey.unreviewed
    checked = sum(photo.fully_checked for photo in survey.outcomes)
    train, val, test = (
        len({sample.group for sample in _in([dataset], split)} - {""})
        for split in ("train", "val", "test")
    )
    log.info(
        f"{survey.name} has {counted(confirmed, 'confirmed finding')}, {survey.rejected:,} rejected"
        f" and {counted(checked, 'fully checked photo')}. Towers: {train} to train on, {val} to"
        f" validate on, and {test} held out to compare the models on."
    )
    return dataset


def _in(datasets: Sequence[Dataset], *splits: str) -> list[Sample]:
    return [s for dataset in datasets for split in splits for s in dataset.splits.get(split, [])]


def _stored(given: Model | Place) -> Model:
    model = as_model(given)
    if len(model.places) > 1:
        raise InputError(
            "A fusion must be a folder to train from. `linepatrol model calibrate` saves one."
        )
    return model


def _warn_of_faults(datasets: Sequence[Dataset], is_review: bool) -> None:
    splits = {name: _in(datasets, name) for name in ("", "train", "val", "test")}
    if leaked := len(Dataset("", splits=splits).leaked):
        advice = "They won't judge the model." if is_review else "data split mends that."
        log.warning(f"{leaked} validation and test photos show what training does. {advice}")
    warn_of([warning for dataset in datasets for warning in dataset.warnings])


def _lesson(
    datasets: Sequence[Dataset],
    asked: Recipe | AcrRecipe | None,
    parent: Model | None,
    teacher: Model | None,
    classes: Place | None,
    keep: bool,
    is_review: bool,
) -> "Job":
    """What is learnt, from which weights and by which recipe."""
    from linepatrol.training.job import Job

    if parent and isinstance(asked, AcrRecipe):
        return Job(datasets, parent.classes, asked, start=parent.folder)
    assert not isinstance(asked, AcrRecipe)
    source, kept = parent or teacher, None
    roles = _roles(datasets, classes, source, with_strings=bool(parent and keep))
    if parent and not classes:
        roles = _without_scarce(roles, datasets, parent, keep, is_review)
    if parent and keep:
        trained = _in(datasets, "train", "")
        boxed = {
            name for s in trained for name in s.in_terms_of(roles).truth.objects.labels.tolist()
        }
        roles, kept = plan_lesson(parent, roles, boxed)
    if (
        source
        and not kept
        and (lost := set(source.classes.names) - roles.matching(source.classes).keys())
    ):
        names = ", ".join(sorted(lost))
        log.warning(f"Unlike {source.card.name}, the new model will not look for: {names}.")
    start = starting_network(parent, kept.learnt if kept else roles.names) if parent else None
    recipe = _recipe(asked, start.card if start else None, roles)
    keeps_strings = start and kept and set(start.classes.parents) <= set(kept.names)
    if (
        start
        and start.card.architecture.kind == "strips"
        and not (recipe.net.axes or keeps_strings)
    ):
        log.warning(
            f"Unlike {start.card.name}, the new model will not follow strings or count their discs."
        )
    return Job(
        datasets,
        roles,
        recipe,
        start=start.folder if start else None,
        parent=parent.folder if parent else None,
        teacher=teacher.folder if teacher else None,
        kept=kept,
    )


def _without_scarce(
    roles: Classes, datasets: Sequence[Dataset], parent: Model, keep: bool, is_review: bool
) -> Classes:
    """A set that has little of everything is a trial, and is learnt whole. A review is refused."""
    reasons = scarce(_in(datasets, "train", ""), roles, parent.classes)
    truths = [sample.truth for dataset in datasets for sample in dataset.samples]
    labels = {name for t in truths for name in (*t.objects.labels, *t.absent.labels)}
    told = {name: why for name, why in reasons.items() if name in map(roles.resolve, labels)}
    if len(reasons) == len(roles.defects):
        if not is_review:
            return roles
        lines = [f"  {name}: {why}." for name, why in told.items()]
        raise InputError("\n".join(["Too little is confirmed to learn from. Review more.", *lines]))
    # Without `keep`, no other network would go on finding an old class.
    left_out = [name for name in reasons if keep or not parent.classes.resolve(name)]
    for name in (name for name in told if name in left_out):
        log.warning(f"Not learning {name}: {told[name]}.")
    return Classes({name: spec for name, spec in roles.root.items() if name not in left_out})


def _roles(
    datasets: Sequence[Dataset], classes: Place | None, source: Model | None, with_strings: bool
) -> Classes:
    """`with_strings`, a class that `source` seeks on a string stays so, though none is boxed."""
    labels = {label for dataset in datasets for label in dataset.labels}
    stated = [own for own in (source and source.classes, *(d.classes for d in datasets)) if own]
    known = joined_classes(spec for own in stated for spec in own.root.items()) if stated else None
    if source and known:
        boxed = set(filter(None, map(known.resolve, labels)))
        declared = {known.resolve(name) for dataset in datasets for name in dataset.declared}
        if with_strings:
            declared |= {known.root[name].part_of for name in boxed}
        # A class that was looked for and not seen must not be dropped from the model.
        unseen = [name for name in source.classes.names if name in declared - boxed]
        if unseen and not with_strings:
            log.warning(
                f"No photo has a box of {', '.join(unseen)}. The new model may find fewer of them."
            )
        labels.update(unseen)
    return choose_roles(classes, sorted(labels), "learnt", known)


def _recipe(asked: Recipe | None, start: Card | None, roles: Classes) -> Recipe:
    if not start:
        return asked or load_recipe("patrol")
    if "net" not in start.recipe:
        raise InputError(f"{start.name} has no weights to train on from. `recipe=acr` refines it.")
    if start.refining:
        log.warning(f"What is learnt will not have the refiner of {start.name}.")
    if asked:
        return asked
    own = validated(Recipe, {key: x for key, x in start.recipe.items() if key != "acr"}, start.name)
    if own.net.axes and not roles.parents:  # these labels give it no string to follow
        net = own.net.model_copy(update={"axes": False, "frozen_statistics": False})
        return load_recipe("patrol").model_copy(update={"net": net})
    return own
