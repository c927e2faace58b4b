"""The photos, the models' boxes, and what matching had made of them."""

import json
import os
from pathlib import Path
from typing import Any

from linepatrol.survey.record.observations import spot_key
from linepatrol.survey.store.ledger import file_key
from linepatrol.survey.store.migrations.from_format_3.tables import (
    Form,
    Row,
    Tables,
    form_of,
    grouped,
    handed_on,
    picked,
)

_POSING = "pose", "posed_with"


def take_observations(tables: Tables) -> int:
    """Gives how many boxes a rejection of another label had hidden."""
    old, new = tables.old, tables.new
    new["towers"] = [_without(row, "counted", "signed") for row in old["towers"]]
    new["files"] = [
        row | {"key": file_key(Path(os.fsdecode(row["path"])), row["stamp"], row["head"])}
        for row in old["files"]
    ]
    runs = {row["id"]: row for row in old["runs"]}
    classes = {key: json.loads(run["card"])["classes"] for key, run in runs.items()}
    hidden = _take_spots(tables, runs)
    strings = {row["id"]: row for row in old["strings"]}
    batches = grouped(old["strings"], "batch")
    boxes, spots = grouped(old["sightings"], "photo_id"), grouped(old["spots"], "photo_id")
    outcomes, named = grouped(old["outcomes"], "photo_id"), {}
    for key, photo in tables.photos.items():
        seen, judged = grouped(boxes[key], "run_id"), grouped(outcomes[key], "run_id")
        models = {}
        for run in map(runs.__getitem__, {*seen, *judged}):
            # Formats 1 and 2 judged no string. As another run's, their looks are taken again.
            is_judged = photo["tagged"] and judged[run["id"]]
            models[run["id"]] = model = run["model"] + ("" if is_judged else " unjudged")
            named[model] = _without(run, "id") | {"model": model}
            own = [_box(tables, row, classes[run["id"]]) for row in seen[run["id"]]]
            look = {"photo": photo["digest"], "run": model, "boxes": json.dumps(own)}
            new["looks"].append(look | _without([{}, *judged[run["id"]]][-1], "photo_id", "run_id"))
        run = runs[photo["run_id"]]
        batch, placing = _placing(tables, seen[run["id"]], spots[key], strings)
        if batch := batch or (photo["matched_with"] if placing[1] else None):
            batches.setdefault(batch, [])
            body = json.dumps(placing)
            new["placings"].append({"photo": photo["digest"], "batch": batch, "body": body})
        new["photos"].append(
            _without(photo, "run_id", "tagged", "placed_by", "checked", "judgeable", *_POSING)
            | {"flight": tables.identity, "day": (photo["taken"] or run["started"])[:10]}
            | {"run": models[run["id"]], "looked_at": run["started"], "batch": batch}
            | {"matched_with": photo["matched_with"] if photo["tagged"] else None}
            | {"folder_tower": photo["tower_id"] if photo["placed_by"] == "folder" else None}
        )
    new["runs"] += named.values()
    for batch, rows in batches.items():
        new["batches"].append({"batch": batch, "strings": json.dumps(as_strings(batch, rows))})
    return hidden


def as_strings(batch: str, rows: list[Row]) -> list[list[Any]]:
    about = "discs", "latitude", "longitude", "height", "bearing"
    return [
        [f"{batch}/{row['id']}", batch, bool(row["counted"]), *picked(row, *about), reach]
        for row in rows
        for reach in [json.loads(row["reach"] or "null")]
    ]


def _take_spots(tables: Tables, runs: dict[int, Row]) -> int:
    def add(number: int, photo: str, first: Form, observed: str) -> str:
        key = spot_key(photo, first[0], tuple(first[1]))  # type: ignore[arg-type]
        return tables.add_spot(number, key, photo, first, observed=observed)

    seen, hidden = grouped(tables.old["sightings"], "spot_id"), 0
    free = max(tables.spots, default=0)
    heirs = {
        tables.spots.get(r["spot_id"], {}).get("finding") for r in tables.old["carried_defects"]
    }
    for number, spot in tables.spots.items():
        photo, lines = tables.photos[spot["photo_id"]], tables.log[number]
        digest, modelled = photo["digest"], [] if spot["drawn"] else seen[number][:1]
        forms = list(map(form_of, [*modelled, *(line["anchor"] or spot for line in lines), spot]))
        observed = runs[modelled[0]["run_id"]]["started"] if modelled else lines[0]["at"]
        key = add(number, digest, forms[0], observed)
        tables.evidence[number][2:], spot["first_label"] = forms[-1], forms[0][0]
        # A later survey may have been handed it in any of its forms.
        for form in forms if spot["status"] == "confirmed" or spot["finding"] in heirs else ():
            tables.add_link(True, (key, digest), handed_on(digest, form))
        for row in seen[number] if spot["status"] == "rejected" else ():
            if row["label"] not in (label for label, _ in forms):
                row["spot_id"] = free = free + 1
                add(free, digest, form_of(row), runs[row["run_id"]]["started"])
                hidden += row["run_id"] == photo["run_id"]
    return hidden


def _box(tables: Tables, row: Row, classes: dict[str, Row]) -> list[Any]:
    (label, box), axis = form_of(row), json.loads(row["axis"] or "null")
    flaw, certain = row["flaw"], None if row["certain"] is None else bool(row["certain"])
    if certain is None and any(spec.get("part_of") == label for spec in classes.values()):
        is_faint = row["score"] < classes[label]["threshold"]
        flaw, certain = "faint" if is_faint else "not judged", False
    traced = axis and [axis["path"], row["width"], axis["discs"]]
    spot = row["spot_id"] and tables.evidence[row["spot_id"]][0]
    return [label, row["score"], box, traced, row["discs"], row["disc"], flaw, certain, spot]


def _placing(
    tables: Tables, boxes: list[Row], spots: list[Row], strings: dict[int, Row]
) -> tuple[str | None, list[Any]]:
    ids = [*(row["string_id"] for row in boxes), *(spot["located_on"] for spot in spots)]
    known = [strings[key] for key in ids if key in strings]
    batch = known[0]["batch"] if known else None
    keys = {row["id"]: f"{batch}/{row['id']}" for row in known if row["batch"] == batch}
    on = {i: keys[row["string_id"]] for i, row in enumerate(boxes) if row["string_id"] in keys}
    located = {}
    for spot in spots:
        disc = picked(spot, "located_disc", "along", "views")
        located[tables.evidence[spot["id"]][0]] = [keys.get(spot["located_on"]), *disc]
    return batch, [on, [i for i, row in enumerate(boxes) if row["stray"]], located]


def _without(row: Row, *names: str) -> Row:
    return {name: value for name, value in row.items() if name not in names}
