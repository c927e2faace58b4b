"""`stress`: a model's scores in bad weather and under attack."""

from collections.abc import Sequence

from linepatrol.api.arguments import (
    AnyModel,
    as_model,
    as_names,
    as_numbers,
    check_seed,
    page_to_write,
    require_train_extra,
    warn_of,
    weather_levels,
    whole_eps,
)
from linepatrol.api.datasets import Data, load_to_score
from linepatrol.core.errors import InputError, check_range
from linepatrol.core.progress import OnProgress, quiet
from linepatrol.model.loading import Place
from linepatrol.robustness import stress as stressing
from linepatrol.robustness.conditions import LEVELS, Condition, attack_conditions, weather_kinds
from linepatrol.robustness.results import StressResult


def stress(
    data: Data,
    model: AnyModel = None,
    *,
    weather: str | Sequence[str] = (),
    level: float | Sequence[float] = (),
    attack: str | Sequence[str] = (),
    eps: float | Sequence[float] = (),
    l2: float | Sequence[float] = (),
    steps: int | None = None,
    source: AnyModel = None,
    split: str | None = None,
    photos: int | None = None,
    seed: int = 0,
    output: Place | None = None,
    on_progress: OnProgress = quiet,
) -> StressResult:
    """Score a model on labelled photos in bad weather, or under attack. By default, all weather.

    Args:
        weather: Kinds such as "fog", or "all", at each `level` from 1 to 5.
        attack: Names such as "pgd", or "all", at each budget `eps`, in 255ths.
        l2: For "cw", bounds on the change's length.
        steps: An attack's steps, if not its own.
        source: Attack by transfer, with this model's gradients.
        photos: Use only this many, evenly spread.
        output: An HTML page to write.

    Example:
        for condition in linepatrol.stress("my-labels", weather="fog", level=3).conditions:
            print(condition.name, condition.kept)
    """
    levels, budgets, bounds = weather_levels(level), whole_eps(eps), as_numbers(l2)
    if not attack and (budgets or bounds or steps or source):
        raise InputError("`eps=`, `l2=`, `steps=` and `source=` go with `attack=`.")
    if attack and levels and not weather:
        raise InputError("`level=` goes with `weather=`. An attack's budget is `eps=`.")
    for bound in bounds:
        check_range("l2", bound, 0)
    check_range("photos", photos, 1)
    check_seed(seed)
    kinds = weather_kinds(as_names(weather or (() if attack else "all")))
    conditions = [Condition(kind, "weather", n) for kind in kinds for n in levels or LEVELS]
    conditions += attack_conditions(as_names(attack), budgets, bounds, steps)
    if any(condition.needs_gradients for condition in conditions):
        require_train_extra()
    page, loaded = page_to_write(output), as_model(model)
    other = as_model(source) if source else None
    dataset = load_to_score(data, loaded.card, on_progress)
    run = stressing.stress(loaded, dataset, conditions, other, split, photos, seed, on_progress)
    warn_of(run.result.cautions)
    if page:
        from linepatrol.robustness.page import write_stress

        write_stress(page, run)
    return run.result
