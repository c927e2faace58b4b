"""A recipe: everything about a detector and its training except the data and the budget."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from linepatrol.errors import InputError
from linepatrol.recipes.settings import Settings, read_toml, validated

Share = Annotated[float, Field(ge=0, le=1)]
Side = Annotated[int, Field(ge=32, le=4096, multiple_of=32)]


class Net(Settings):
    backbone: str
    pretrained: bool
    width: PositiveInt
    frozen: tuple[str, ...]
    drop_path: Share


class Looks(Settings):
    size: Side
    zoom_score: Share
    max_strings: PositiveInt
    string_diagonal: PositiveInt
    string_width: PositiveInt
    piece: Annotated[Side, Field(ge=64)]


class Views(Settings):
    shapes: tuple[tuple[Side, Side], ...] = Field(min_length=1)
    close: Share
    far: Share
    on_defect: Share
    smallest_string: Annotated[float, Field(gt=0, le=0.3)]
    rotation: Annotated[float, Field(ge=0, le=45)]
    colour: Annotated[float, Field(ge=0, le=2)]


class Loss(Settings):
    box: NonNegativeFloat
    classes: NonNegativeFloat
    dfl: NonNegativeFloat


class Optimiser(Settings):
    batch: PositiveInt
    rate: PositiveFloat
    backbone_rate: NonNegativeFloat
    weight_decay: NonNegativeFloat
    warm_up: Share
    averaging: Annotated[float, Field(ge=0, lt=1)]


class Validation(Settings):
    times: PositiveInt
    patience: PositiveInt


class Recipe(Settings):
    """`patrol.toml` beside this file explains each setting."""

    name: str
    net: Net
    looks: Looks
    views: Views
    loss: Loss
    optimiser: Optimiser
    validation: Validation


def recipe_names() -> list[str]:
    return sorted(path.stem for path in Path(__file__).parent.glob("*.toml"))


def load_recipe(recipe: str | Path) -> Recipe:
    """A built-in recipe by name, or a TOML file that changes some settings of its `base`."""
    if recipe in recipe_names():
        path = Path(__file__).with_name(f"{recipe}.toml")
        return validated(Recipe, {"name": recipe, **read_toml(path)}, path)
    path = Path(recipe)
    if not path.is_file():
        names = ", ".join(recipe_names())
        raise InputError(f"'{recipe}' is neither a file nor a built-in recipe ({names}).")
    changes = {"name": path.stem, **read_toml(path)}
    base = changes.pop("base", "patrol")
    if base not in recipe_names():
        raise InputError(f"{path}: base must be one of {', '.join(recipe_names())}.")
    values: dict[str, Any] = load_recipe(base).model_dump()
    for key, change in changes.items():
        is_table = isinstance(change, dict) and isinstance(values.get(key), dict)
        values[key] = values[key] | change if is_table else change
    return validated(Recipe, values, path)
