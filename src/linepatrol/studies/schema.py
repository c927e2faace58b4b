"""A study file: the data, the budget, and a row for each detector to compare."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, StringConstraints, model_validator

from linepatrol.core.errors import InputError
from linepatrol.core.settings import Settings, read_toml, validated
from linepatrol.robustness.conditions import Condition, attack_conditions, weather_kinds

Metric = Literal["map50", "defect_map50", "map50_95"]
Split = Literal["train", "val", "test"]


class Row(Settings, coerce_numbers_to_str=True):
    name: Annotated[str, StringConstraints(strip_whitespace=True, max_length=80, pattern=r"\w")]
    recipe: str | None = None
    start: str | None = Field(None, alias="from")
    """An earlier row, or a finished model."""
    model: str | None = None
    like: str | None = None
    """An earlier row, whose models are run with other settings."""
    changes: dict[str, dict[str, Any]] = Field({}, alias="set")
    against: str | None = None
    optional: bool = False
    claimed: str = ""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if [self.recipe, self.model, self.like].count(None) != 2:
            raise ValueError("give exactly one of recipe, model and like")
        if (self.start and not self.recipe) or (self.changes and self.model):
            raise ValueError("from goes with a recipe, and set with a recipe or like")
        return self

    @property
    def slug(self) -> str:
        """Its folder's name. The prefix keeps clear of the names that Windows reserves."""
        return "row-" + "-".join(re.findall(r"\w+", self.name.casefold()))


class Budget(Settings):
    """For each trained cell."""

    views: PositiveInt | None = None
    minutes: PositiveFloat | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.views is None) == (self.minutes is None):
            raise ValueError("give either views or minutes")
        return self

    def __str__(self) -> str:
        return f"{self.views:,} training views" if self.views else f"{self.minutes:g} minutes"


class Under(Settings):
    """Weather or an attack in which the hold-out is scored too. Names may be lists with commas."""

    weather: str | None = None
    level: Annotated[int, Field(ge=1, le=5)] = 3
    attack: str | None = None
    eps: Annotated[int, Field(ge=1, le=255)] = 2
    steps: PositiveInt | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if bool(self.weather) == bool(self.attack):
            raise ValueError("give either weather or attack")
        return self

    @property
    def conditions(self) -> list[Condition]:
        if self.attack:
            return attack_conditions([self.attack], [self.eps], (), self.steps)
        return [
            Condition(kind, "weather", self.level) for kind in weather_kinds([self.weather or ""])
        ]


class Study(Settings):
    """`docs/studies.md` explains each setting."""

    title: str
    notes: str = ""
    data: str
    classes: str | None = None
    folds: Annotated[int, Field(ge=2, le=100)] | None = None
    pool: tuple[Split, ...] = ("train",)
    holdout: str | None = None
    seeds: tuple[Annotated[int, Field(ge=0, lt=2**32)], ...] = Field((0,), min_length=1)
    budget: Budget | None = None
    metric: Metric = "map50"
    recipes: dict[str, str] = Field({})
    """Recipes to use in place of those that the rows name."""
    under: tuple[Under, ...] = ()
    rows: list[Row] = Field(min_length=1)

    @property
    def conditions(self) -> dict[str, Condition]:
        """By the name of the part that holds a cell's detections under each."""
        every = (condition for under in self.under for condition in under.conditions)
        return {f"{c}, {c.steps} steps" if c.steps > 1 else str(c): c for c in every}

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(set(self.seeds)) < len(self.seeds):
            raise ValueError("a seed is given twice")
        if self.conditions and self.folds and not self.holdout:
            raise ValueError("under needs a holdout")
        if self.pool != ("train",) and not self.folds:
            raise ValueError("pool needs folds")
        if unused := self.recipes.keys() - {row.recipe for row in self.rows}:
            raise ValueError(f"recipes replaces '{min(unused)}', which no row names")
        names = [row.name for row in self.rows]
        for i, row in enumerate(self.rows):
            if twin := [other.name for other in self.rows[:i] if other.slug == row.slug]:
                raise ValueError(f"the rows '{twin[0]}' and '{row.name}' need more different names")
            for other in (row.like, row.against, row.start if row.start in names else None):
                if other is not None and other not in names[:i]:
                    raise ValueError(f"'{row.name}' refers to '{other}', which is no earlier row")
            is_finished = row.model or (row.start and row.start not in names)
            if is_finished and not self.holdout:
                raise ValueError(
                    f"'{row.name}' uses a finished model, which may have trained on any fold."
                    ' Declare photos that it has not seen, such as holdout = "test"'
                )
        return self


def load_study(path: Path) -> Study:
    return validated(Study, {"title": path.stem, **_values(path, ())}, path)


def _values(path: Path, children: tuple[Path, ...]) -> dict[str, Any]:
    """A file's settings replace those of its `base`, each as a whole."""
    values = read_toml(path)
    if (base := values.pop("base", None)) is None:
        return values
    if not isinstance(base, str) or Path(base).name != base or path in children:
        raise InputError(f"{path}: base must name another study file in the same folder.")
    return _values(path.with_name(base), (*children, path)) | values
