"""What a reader must know of each row to judge whether the comparison is fair."""

from collections.abc import Sequence

from linepatrol.model.architecture import Diffusion, Ultralytics
from linepatrol.model.card import Card
from linepatrol.pages.tables import Value
from linepatrol.studies.cells import Cell
from linepatrol.studies.design import Design
from linepatrol.studies.reporting import cost

TIMED_PHOTOS = 6


def describe(design: Design, rows: Sequence[Sequence[Cell]]) -> dict[str, dict[str, Value]]:
    """By row name. Costs are those of a row's first cell, on this machine, whichever trained it."""
    scored = design.photos.holdout or design.photos.folds[0].scored
    photos = [s.path for s in scored[:: max(1, len(scored) // TIMED_PHOTOS)][:TIMED_PHOTOS]]
    models = [cells[0].model() for cells in rows]
    facts: dict[str, dict[str, Value]] = {}
    for cells, model, latency in zip(rows, models, cost.latencies(models, photos), strict=True):
        card, wiring = model.card, model.card.architecture
        # What the study trained, or else all that the finished model has had.
        first = -1 if any(cell.recipe for cell in cells[0].lineage) else 0
        stages = [stage for cell in cells for stage in cell.card().training[first:]]
        size = max(wiring.size) if isinstance(wiring, Ultralytics) else None
        facts[cells[0].row.name] = {
            "parameters": cost.parameters(model),
            "gflops": cost.gflops(model, photos),
            "latency_ms": latency,
            "pretraining": _pretraining(cells[0], card),
            "input_size": card.looks.size if card.looks else size,
            "looks": 2 if card.looks and card.looks.max_strings and model.classes.parts else 1,
            "sampling_steps": wiring.sampling.steps if isinstance(wiring, Diffusion) else None,
            "training_steps": sum(s.steps for s in stages) // len(cells) if stages else None,
            "training_minutes": sum(s.minutes for s in stages) / len(cells) if stages else None,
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
