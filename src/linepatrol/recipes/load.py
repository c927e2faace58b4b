"""Reading recipes: the built-in ones, and files that change some settings of a base."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from linepatrol.core.errors import InputError
from linepatrol.core.settings import merged, read_toml, validated
from linepatrol.recipes.schema import AcrRecipe, Recipe

BUILT_IN = Path(__file__).with_name("built_in")
STANDALONE = ("patrol", "acr")


def recipe_names() -> list[str]:
    return sorted(path.stem for path in BUILT_IN.glob("*.toml"))


def load_any_recipe(
    recipe: str | Path, changes: Mapping[str, Any] | None = None, folder: Path = Path()
) -> Recipe | AcrRecipe:
    """A built-in recipe by name, or a TOML file in `folder`, with `changes` applied."""
    if (path := _find(recipe, folder)) is None:
        names = ", ".join(recipe_names())
        raise InputError(f"'{recipe}' is neither a file nor a built-in recipe ({names}).")
    values = merged(_values(path, ()), changes or {})
    if "refiner" in values and "net" not in values:
        return validated(AcrRecipe, values, recipe)
    return validated(Recipe, values, recipe)


def load_recipe(recipe: str | Path, changes: Mapping[str, Any] | None = None) -> Recipe:
    """As `load_any_recipe`, where only a detector's will do."""
    if not isinstance(loaded := load_any_recipe(recipe, changes), Recipe):
        raise InputError(f"{recipe} is a refiner, not a detector.")
    return loaded


def built_in_backbones() -> set[str]:
    """These are known to export to ONNX."""
    recipes = map(load_any_recipe, recipe_names())
    return {recipe.net.backbone for recipe in recipes if isinstance(recipe, Recipe)}


def _find(recipe: str | Path, folder: Path) -> Path | None:
    path = BUILT_IN / f"{recipe}.toml" if recipe in recipe_names() else folder / recipe
    return path if path.is_file() else None


def _values(path: Path, children: tuple[Path, ...]) -> dict[str, Any]:
    values = {"name": path.stem, **_lower(read_toml(path))}
    if path.parent == BUILT_IN and path.stem in STANDALONE:
        return values
    usual = "acr" if {"refiner", "refining"} & values.keys() else "patrol"
    if (base := _find(str(values.pop("base", usual)), path.parent)) is None:
        raise InputError(f"{path}: base must be a file or one of {', '.join(recipe_names())}.")
    if path.resolve() in children:
        raise InputError(f"{path} is its own base.")
    return merged(_values(base, (*children, path.resolve())), values)


def _lower(values: dict[str, Any]) -> dict[str, Any]:
    """Before merging, or `[Net]` would not change its base's `[net]`."""
    return {key.lower(): _lower(x) if isinstance(x, dict) else x for key, x in values.items()}
