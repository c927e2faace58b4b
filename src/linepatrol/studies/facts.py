"""What a reader must know of each row to judge whether the comparison is fair."""

from collections.abc import Sequence
from statistics import fmean

from linepatrol.pages.tables import Value
from linepatrol.runtime.card import DIGEST_LENGTH, Card, Diffusion, Ultralytics
from linepatrol.studies import cost
from linepatrol.studies.cells import Cell, Design
from linepatrol.studies.schema import Study

TIMED_PHOTOS = 6


def describe(design: Design, rows: Sequence[Sequence[Cell]]) -> dict[str, dict[str, Value]]:
    """By row name. Costs are those of a row's first cell, on this machine, whichever trained it."""
    scored = design.photos.holdout or design.photos.folds[0].scored
    photos = [s.path for s in scored[:: max(1, len(scored) // TIMED_PHOTOS)][:TIMED_PHOTOS]]
    models = [cells[0].model() for cells in rows]
    facts: dict[str, dict[str, Value]] = {}
    for cells, model, latency in zip(rows, models, cost.latencies(models, photos), strict=True):
        card, wiring = model.card, model.card.wiring
        stages = [cell.card().training[-1] for cell in cells if card.training]
        size = max(wiring.size) if isinstance(wiring, Ultralytics) else None
        facts[cells[0].row.name] = {
            "parameters": cost.parameters(model),
            "gflops": cost.gflops(model, photos),
            "latency_ms": latency,
            "pretraining": _pretraining(cells[0], card),
            "input_size": card.looks.size if card.looks else size,
            "looks": 2 if card.looks and card.looks.max_strings and model.classes.parts else 1,
            "sampling_steps": wiring.sampling.steps if isinstance(wiring, Diffusion) else None,
            "training_steps": round(fmean(s.steps for s in stages)) if stages else None,
            "training_minutes": fmean(s.minutes for s in stages) if stages else None,
            "hardware": "; ".join(sorted({stage.hardware for stage in stages})),
        }
    return facts


def _pretraining(cell: Cell, card: Card) -> str:
    if cell.row.like and cell.parent:
        return _pretraining(cell.parent, card)
    if cell.row.start:
        return f"starts from {cell.row.start}"
    net = card.recipe.get("net")
    backbone = "unknown" if not net else net["backbone"] if net["pretrained"] else "none"
    return f"finished model; {backbone}" if cell.finished else backbone


def cautions(design: Design, finished: Sequence[Sequence[Cell]]) -> list[str]:
    """Whatever makes a figure too high, or a comparison unequal."""
    study, photos, lines = design.study, design.photos, []
    if photos.holdout_name == "val":
        lines.append(
            "The scored photos are the validation split, which also chose each model's weights and"
            " thresholds. Use these figures to choose settings, not to report."
        )
    if leaked := max((photos.leaked(fold, photos.holdout) for fold in photos.folds), default=0):
        lines.append(
            f"{leaked} of the {len(photos.holdout)} held-out photos are in a group that training"
            " also shows, so scores on them are too high."
        )
    held = {photos.digests[sample.path][:DIGEST_LENGTH] for sample in photos.holdout}
    for cell, *_ in finished:
        if not cell.lineage[0].finished:
            continue
        if (card := cell.card()).trained_elsewhere:
            lines.append(f"{cell.row.name}: its training photos are unknown, and may be these.")
        if count := len(held & set(card.tuned_on.split())):
            lines.append(f"{cell.row.name}: {count} held-out photos chose its thresholds.")
        if study.folds:
            lines.append(f"{cell.row.name}: scored only on the hold-out.")
    lines += _unequal(study, [cell for cells in finished for cell in cells])
    done = {cells[0].row.name for cells in finished}
    for row in (row for row in study.rows if row.name not in done):
        why = "its model is not there" if row in design.absent else "it is not finished"
        lines.append(f"{row.name}: left out, since {why}.")
    return lines


def _unequal(study: Study, cells: Sequence[Cell]) -> list[str]:
    trained = [cell for cell in cells if cell.recipe and not cell.refines]
    machines = {cell.card().training[-1].hardware for cell in trained}
    if study.budget and study.budget.minutes and len(machines) > 1:
        return ["The budget is in minutes, but the cells ran on different hardware: it is unequal."]
    return []
