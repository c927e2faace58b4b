"""`stress`: a model's scores under weather and attacks, with the attacks checked."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import groupby
from statistics import fmean
from typing import Any

from linepatrol.core.errors import InputError, LinepatrolError
from linepatrol.core.progress import OnProgress, quiet
from linepatrol.datasets.sample import Dataset
from linepatrol.evaluation.run import choose_split, figures_on, judged, provenance
from linepatrol.evaluation.scores import Scores
from linepatrol.model.loading import Model
from linepatrol.robustness.bench import CLEAN, Bench, attacker_of
from linepatrol.robustness.checks import FAILED, Check, check_attack, spread, with_controls
from linepatrol.robustness.conditions import Condition, Unit
from linepatrol.robustness.results import StressResult
from linepatrol.robustness.worst import Case, case, worst_cases, worst_scores

RESAMPLES = 200


@dataclass(frozen=True)
class Stressed:
    """A stress run: its `result`, and what its page shows besides."""

    bench: Bench
    conditions: Sequence[Condition]
    worst: dict[tuple[Unit, float], list[Case]]
    result: StressResult


def stress(
    model: Model,
    dataset: Dataset,
    conditions: Sequence[Condition],
    source: Model | None = None,
    split: str | None = None,
    photos: int | None = None,
    seed: int = 0,
    on_progress: OnProgress = quiet,
) -> Stressed:
    """Attacks follow the gradients of `source`, or else of `model`. `photos` takes only some."""
    split, samples = choose_split(dataset, split)
    samples = [samples[i] for i in spread(range(len(samples)), photos or len(samples))]
    if not any(len(sample.truth.objects) for sample in judged(dataset, samples, model.classes)):
        raise InputError("These photos have no box of the model's classes, so there is no score.")
    if source:
        judged(dataset, samples, source.classes)
    needs_gradients = any(condition.needs_gradients for condition in conditions)
    attacker = attacker_of(source or model) if needs_gradients else None
    weights = attacker and attacker.fingerprint()
    bench = Bench(model, samples, attacker, seed, on_progress)
    bench.run([CLEAN], bench.everyone, "Clean")
    # The example is a photo with something to lose.
    bench.example = max(bench.everyone, key=lambda i: min(case(bench, CLEAN, i).found, 3))
    del bench.outcomes[CLEAN, bench.example]
    bench.run([CLEAN], [bench.example], "Clean")

    checks: dict[Condition, list[Check]] = {}
    groups = [list(group) for _, group in groupby(conditions, lambda c: (c.name, c.steps))]
    for number, group in enumerate(groups, 1):
        title, is_weather = f"{group[0].name} ({number} of {len(groups)})", not group[0].steps
        bench.run(group if is_weather else with_controls(group), bench.everyone, title)
        checks |= {} if is_weather else check_attack(bench, group)
    if attacker and attacker.fingerprint() != weights:
        raise LinepatrolError("Attacking changed the network, so the figures would be wrong.")

    is_transfer = not all(single.has_weights for single in model.singles) or bool(
        source and source.digest != model.digest
    )
    levels: dict[tuple[Unit, float], list[Condition]] = {}
    for asked in sorted(conditions, key=lambda condition: (condition.unit, condition.level)):
        levels.setdefault((asked.unit, asked.level), []).append(asked)
    worst = {level: worst_cases(bench, group) for level, group in levels.items()}
    facts, unseen = provenance(model.card, model.classes, dataset, split, samples)
    clean = _figures(bench.scores(bench.detections(CLEAN, bench.everyone), bench.everyone), unseen)
    rows = {
        condition: {
            "name": condition.name,
            "level": condition.level,
            "unit": condition.unit,
            "steps": condition.steps or None,
        }
        | _figures(
            bench.scores(bench.detections(condition, bench.everyone), bench.everyone), unseen, clean
        )
        | _verdict(condition, checks.get(condition, []), is_transfer)
        for condition in conditions
    }
    summary = {
        "source": source and source.card.name,
        "seed": seed,
        "by_transfer": is_transfer and needs_gradients,
        "clean": clean,
        "conditions": list(rows.values()),
        "levels": [
            _level(
                [rows[condition] for condition in group],
                worst_scores(bench, group, worst[level]),
                unseen,
                clean,
            )
            for level, group in levels.items()
            if len(group) > 1
        ],
        "weights_unchanged": True if attacker else None,
        **facts.model_dump(),
    }
    return Stressed(bench, conditions, worst, StressResult.model_validate(summary))


def _figures(
    scores: Scores, unseen: list[int], clean: dict[str, Any] | None = None
) -> dict[str, Any]:
    """With `clean`, also the share of its defect mAP50 that is kept."""
    summary = scores.summary(RESAMPLES)
    keys = ("map50", "defect_map50", "defective_flagged", "healthy_flagged", "stray_boxes")
    figures = {key: summary[key] for key in keys}
    figures["ap50"] = {name: own["ap50"] for name, own in summary["classes"].items()}
    figures["intervals"] = {key: summary["intervals"][key] for key in keys}
    figures["unseen"] = figures_on(unseen, scores)
    if clean:
        before = clean["defect_map50"]
        figures["kept"] = round(figures["defect_map50"] / before, 4) if before else None
    return figures


def _verdict(condition: Condition, checks: Sequence[Check], is_transfer: bool) -> dict[str, Any]:
    """One step can't show that more would add little, so FGSM's score only bounds the truth."""
    is_attack = condition.needs_gradients and condition.level > 0
    bounds = ["by transfer"] * is_transfer + ["one step"] * (condition.steps == 1)
    marks = _marks(not all(check.passed for check in checks), bounds * is_attack)
    return marks | {"checks": [asdict(check) for check in checks]}


def _marks(failed: bool, bounds: Sequence[str]) -> dict[str, Any]:
    bound = [f"upper bound: {', '.join(bounds)}"] * bool(bounds)
    note = "; ".join([FAILED] * failed + bound)
    return {"attack_failed": failed, "upper_bound": bool(bounds), "bounds": bounds, "note": note}


def _level(
    rows: Sequence[dict[str, Any]], worst: Scores, unseen: list[int], clean: dict[str, Any]
) -> dict[str, Any]:
    """The worst case is as sound as its strongest attack. Only weather has a meaningful mean."""
    attacks = [row for row in rows if row["name"] != "noise" and row["unit"] != "weather"]
    strong = [row for row in attacks if row["steps"] > 1] or attacks
    failed = bool(strong) and all(row["attack_failed"] for row in strong)
    has_mean = rows[0]["unit"] == "weather" and clean["defect_map50"]
    return {
        "level": rows[0]["level"],
        "unit": rows[0]["unit"],
        "mean_kept": round(fmean(row["kept"] for row in rows), 4) if has_mean else None,
        "worst": _figures(worst, unseen, clean)
        | _marks(failed, strong[0]["bounds"] if strong else []),
    }
